"""The built-in set for `views3d`: 21 objects in four views each, and one more for practice."""

from functools import partial
from pathlib import Path

from gazerig.stimuli.procedural.objects import build_object, object_specs
from gazerig.stimuli.render.camera import Framing
from gazerig.stimuli.render.views import write_views

_PRACTICE = "balloon"


def write_view_set(folder: Path) -> None:
    specs = object_specs()
    models = [(name, partial(build_object, specs[name]), name == _PRACTICE) for name in specs]
    # Square on, a box looks flat; and the framing is close, for the paper's surface ratios.
    write_views(models, folder, Framing(fill=0.92, azimuth_deg=25))
