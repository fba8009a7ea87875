"""Small 3D models whose pictures are known, and ways to look at them."""

import io

import numpy as np
from PIL import Image

from gazerig.stimuli.render.camera import Framing, camera_distance, render_view
from gazerig.stimuli.render.loading import load_model

SMALL = Framing(size_px=(64, 48))
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
SQUARE_FACES = np.array([[0, 1, 2], [0, 2, 3]])
# What `quarters` gives for a square that shows `quarters_png` upright.
UPRIGHT = "red green blue yellow"
_COLOURS = {
    "red": (255, 0, 0),
    "green": (0, 255, 0),
    "blue": (0, 0, 255),
    "yellow": (255, 255, 0),
    "pale": (215, 210, 200),
    "ground": (128, 128, 128),
}


def quarters_png(alpha=(255, 255, 255, 255)):
    """A picture in the four colours of `UPRIGHT`, in reading order."""
    texels = [(*_COLOURS[name], a) for name, a in zip(UPRIGHT.split(), alpha, strict=True)]
    picture = Image.fromarray(np.uint8(texels).reshape(2, 2, 4).repeat(8, 0).repeat(8, 1))
    picture.save(file := io.BytesIO(), "png")
    return file.getvalue()


def view(model, degrees=0, framing=SMALL):
    return render_view(model, framing, camera_distance(model, framing), degrees)


def view_file(path, content, **options):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return view(load_model(path, **options))


def quarters(shot):
    """Name the colours in the four quarters of a `SMALL` view of a square, in reading order."""
    seen = shot[0][[13, 13, 35, 35], [21, 43, 21, 43]].astype(int)
    distances = abs(seen[:, None] - list(_COLOURS.values())).sum(axis=2)
    return " ".join(list(_COLOURS)[i] for i in distances.argmin(axis=1))


def plain(colour):
    return " ".join([colour] * 4)
