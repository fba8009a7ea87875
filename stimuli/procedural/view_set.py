"""The built-in set for `views3d`: 21 objects in four views each, and one more for practice."""

from functools import partial
from pathlib import Path

from gazerig.stimuli.procedural.objects import build_object, object_specs
from gazerig.stimuli.render.camera import Framing
from gazerig.stimuli.render.views import write_views

_PRACTICE = "balloon"
# Framings that spread the surface ratios over the paper's 0.12 to 0.45.
_FILLS = {"owl": 0.72, "gnome": 0.8, "knight": 0.74, "snowman": 0.8, "car": 0.88, "monk": 0.84}


def write_view_set(folder: Path) -> None:
    models = []
    for name, specs in object_specs().items():
        # Seen square on, a box looks flat.
        framing = Framing(fill=_FILLS.get(name, 0.92), azimuth_deg=25)
        models.append((name, partial(build_object, specs), framing, name == _PRACTICE))
    write_views(models, folder)
