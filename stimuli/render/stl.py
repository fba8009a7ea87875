"""STL, parsed by trimesh, with the two conventions for face colours."""

from __future__ import annotations

import io
import warnings

import numpy as np
from trimesh.exchange.stl import load_stl

from gazerig.stimuli.render.assets import Assets
from gazerig.stimuli.render.model import PLASTER, Part, to_linear

_HEADER_BYTES, _FACE_BYTES = 84, 50


def read_stl(assets: Assets) -> list[Part]:
    """Triangles, with the 15-bit face colours of VisCAM or Materialise if the file has them."""
    content = assets.model.read_bytes()
    length = _HEADER_BYTES + _FACE_BYTES * int.from_bytes(content[80:_HEADER_BYTES], "little")
    if length <= len(content):
        content = content[:length]  # some programs pad a binary file
    elif b"endsolid" in content[-1000:].lower():
        content = content.decode("ascii", "ignore").replace(",", ".").replace("\r", "\n").encode()
    else:
        raise ValueError("the file is cut short")
    with warnings.catch_warnings():
        # NumPy only warns of a word that is no number, and drops all that follows it.
        warnings.simplefilter("error", DeprecationWarning)
        try:
            loaded = load_stl(io.BytesIO(content))
        except DeprecationWarning:
            raise ValueError("a vertex line holds something other than numbers") from None
    parts = []
    for solid in loaded.get("geometry", {"": loaded}).values():
        part = Part(solid["vertices"], solid["faces"], to_linear(PLASTER))
        if (bits := solid.get("face_attributes", {}).get("stl")) is not None:
            levels = (bits[:, None] >> np.array([10, 5, 0]) & 31) * (255 / 31)
            flagged = bits[:, None] > 32767
            # Materialise flags faces that take the header's colour, VisCAM those with their own.
            if (start := content.find(b"COLOR=", 0, 76)) >= 0:
                own = ~flagged & bits.any()
                levels = np.where(own, levels[:, ::-1], list(content[start + 6 : start + 9]))
                part.colours = to_linear(levels).repeat(3, axis=0)
            elif flagged.any():
                part.colours = to_linear(np.where(flagged, levels, PLASTER)).repeat(3, axis=0)
        parts.append(part)
    return parts
