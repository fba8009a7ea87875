"""The compiled loops that find what each sample sees and shade each pixel.

Embree needs longer for the hits alone, at the same nine rays a pixel, than these loops need for a
finished view. It would also leave shading, cut-outs and point clouds to be written.

They stay in one file because Numba's cache notices changes only in the file of the function called.
Indices are unsigned where it matters: Numba then leaves out its test for negative ones.
`screen` holds each vertex's x and y in samples (sample i lies at i) and 1 / its depth.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numba import njit

from gazerig.stimuli.render.model import CLAMP, MIRROR, OPAQUE, Model, to_linear

# Samples along each side of a pixel.
SAMPLES = 3
LINEAR = to_linear(np.arange(256)[:, None].repeat(3, axis=1))[:, 0].copy()
_LIFT = 1.6
_STEPS = 16383
_SRGB = np.rint(np.interp(np.arange(_STEPS + 1) / _STEPS, LINEAR, np.arange(256))).astype(np.uint8)
# Nothing here allocates, so reference counting and C wrappers would only slow the compiler.
_LEAN: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_compiled = njit(cache=True, nogil=True, **_LEAN)
_INLINE: dict[str, Any] = _LEAN | {"forceinline": True, "no_cpython_wrapper": True}
_helper: Any = njit(**_INLINE)


@_compiled
def draw_triangles(
    model: Model,
    screen: np.ndarray,
    chosen: np.ndarray,
    top: int,
    cutoffs: np.ndarray | None,
    nearness: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Record in `seen` the nearest of the `chosen` faces, for the rows of samples from `top` on.

    `cutoffs` is None for an opaque model: the alpha test is then not compiled, and the innermost
    loop is vectorised.
    """
    for face in chosen:
        a, b, c = model.faces[face, 0], model.faces[face, 1], model.faces[face, 2]
        # Two faces walk their shared edge from the same end, so no sample falls between them.
        if screen[a, 1] > screen[b, 1]:
            a, b = b, a
        if screen[b, 1] > screen[c, 1]:
            b, c = c, b
        if screen[a, 1] > screen[b, 1]:
            a, b = b, a
        ax, ay, bx, by, cy = screen[a, 0], screen[a, 1], screen[b, 0], screen[b, 1], screen[c, 1]
        first, last = max(math.ceil(ay), top), min(math.ceil(cy), top + len(seen))
        if last <= first:
            continue
        long, upper = (screen[c, 0] - ax) / (cy - ay), (bx - ax) / (by - ay)
        lower = (screen[c, 0] - bx) / (cy - by)
        # Nearness changes evenly down the long edge, and along each row.
        fall = (screen[c, 2] - screen[a, 2]) / (cy - ay)
        slope = (screen[b, 2] - screen[a, 2] - fall * (by - ay)) / (bx - ax - long * (by - ay))
        for y in range(first, last):
            one = ax + long * (y - ay)
            other = ax + upper * (y - ay) if y < by else bx + lower * (y - by)
            start = np.uint32(max(math.ceil(min(one, other)), 0))
            count = min(math.ceil(max(one, other)), seen.shape[1]) - np.int64(start)
            row, step = np.uint32(y - top), np.float32(slope)
            edge = np.float32(screen[a, 2] + fall * (y - ay) + slope * (start - one))
            for i in range(count):
                near, x = edge + step * np.float32(np.int32(i)), np.uint64(start) + np.uint64(i)
                wins = near > nearness[row, x]
                if cutoffs is not None:
                    cutoff = cutoffs[model.part_of_face[face]]
                    if wins and cutoff != OPAQUE:
                        wins = _covers(model, screen, face, cutoff, start + i, y)
                seen[row, x] = np.int32(face) if wins else seen[row, x]
                nearness[row, x] = near if wins else nearness[row, x]


@_compiled
def draw_points(
    model: Model,
    screen: np.ndarray,
    chosen: np.ndarray,
    top: int,
    focal: float,
    nearness: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Like `draw_triangles`. Each point is a small dome, so it wins the samples nearest it."""
    for face in chosen:
        point = model.faces[face, 0]
        across, down, near = screen[point, 0], screen[point, 1], screen[point, 2]
        radius = max(model.radii[point] * focal * near, 1.0)
        fall = 2 * near * near * model.radii[point] / radius**2
        for y in range(
            max(math.ceil(down - radius), top), min(math.ceil(down + radius), top + len(seen))
        ):
            half = math.sqrt(max(radius**2 - (y - down) ** 2, 0.0))
            start, stop = max(math.ceil(across - half), 0), max(math.ceil(across + half), 0)
            nears, faces = nearness[y - top, start:stop], seen[y - top, start:stop]
            crest, offset = np.float32(near - fall * (y - down) ** 2), np.float32(start - across)
            for i in range(len(nears)):
                dome = crest - np.float32(fall) * (offset + np.float32(i)) ** 2
                faces[i] = np.int32(face) if dome > nears[i] else faces[i]
                nears[i] = max(dome, nears[i])


@_compiled
def shade(
    model: Model,
    screen: np.ndarray,
    lights: np.ndarray,
    ground: float,
    top: int,
    seen: np.ndarray,
    picture: np.ndarray,
    mask: np.ndarray,
) -> None:
    """Colour every pixel with a covered sample, lighting each face in it once. Clears `seen`."""
    for row in range(mask.shape[0]):
        for column in range(mask.shape[1]):
            top_y, left_x = row * SAMPLES, column * SAMPLES
            if _is_empty(seen, top_y, left_x):
                continue
            red = green = blue = covered = 0.0
            for first in range(SAMPLES**2):
                found = seen[top_y + first // SAMPLES, left_x + first % SAMPLES]
                if found < 0:
                    continue
                face = np.uint32(found)
                # A texture may be much finer than the pixels, so it is read at every sample,
                # unless it is only a ramp of colours one texel high.
                textured = model.materials[model.part_of_face[face], 2] > 1
                count = x_sum = y_sum = r = g = b = 0.0
                for down in range(SAMPLES):
                    for across in range(SAMPLES):
                        y, x = np.uint32(top_y + down), np.uint32(left_x + across)
                        if seen[y, x] == found:
                            seen[y, x] = -1
                            count, x_sum, y_sum = count + 1, x_sum + x, y_sum + y
                            if textured:
                                p, q, s, _ = _weights(model, screen, face, float(x), float(y + top))
                                colour = _albedo(model, face, p, q, s)
                                r, g, b = r + colour[0], g + colour[1], b + colour[2]
                p, q, s, area = _weights(model, screen, face, x_sum / count, y_sum / count + top)
                if not textured:
                    colour = _albedo(model, face, p, q, s)
                    r, g, b = count * colour[0], count * colour[1], count * colour[2]
                diffuse, gloss = _light(model, face, p, q, s, area, lights)
                # Dark materials are lifted, as by a longer exposure, and white stays white.
                diffuse *= _LIFT / (1 + (_LIFT - 1) * max(r, g, b) / count)
                red += min(r * diffuse + count * gloss, count)
                green += min(g * diffuse + count * gloss, count)
                blue += min(b * diffuse + count * gloss, count)
                covered += count
                if covered == SAMPLES**2:
                    break
            rest, scale = (SAMPLES**2 - covered) * ground, _STEPS / SAMPLES**2
            picture[row, column, 0] = _SRGB[int((red + rest) * scale + 0.5)]
            picture[row, column, 1] = _SRGB[int((green + rest) * scale + 0.5)]
            picture[row, column, 2] = _SRGB[int((blue + rest) * scale + 0.5)]
            mask[row, column] = True


@_helper
def _is_empty(seen: np.ndarray, top: int, left: int) -> bool:
    negative = -1
    for y in range(SAMPLES):
        for x in range(SAMPLES):
            negative &= seen[np.uint32(top + y), np.uint32(left + x)]
    return negative < 0


@_helper
def _covers(model: Model, screen: np.ndarray, face: int, cutoff: float, x: int, y: int) -> bool:
    """Whether a face with alpha is there at a sample. A see-through one takes a share of them."""
    p, q, r, _ = _weights(model, screen, face, float(x), float(y))
    rank = (y % SAMPLES * SAMPLES + x % SAMPLES) * 4 % SAMPLES**2
    bar = cutoff if cutoff > 0 else (rank + 0.5) / SAMPLES**2
    return _albedo(model, face, p, q, r)[3] >= bar


@_helper
def _weights(
    model: Model, screen: np.ndarray, face: int, x: float, y: float
) -> tuple[float, float, float, float]:
    """The three corners' shares at a place, corrected for perspective, and the signed area."""
    a, b, c = model.faces[face, 0], model.faces[face, 1], model.faces[face, 2]
    ax, ay, bx, by = screen[a, 0] - x, screen[a, 1] - y, screen[b, 0] - x, screen[b, 1] - y
    cx, cy = screen[c, 0] - x, screen[c, 1] - y
    p, q, r = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
    area = p + q + r
    p, q, r = abs(p) * screen[a, 2] + 1e-12, abs(q) * screen[b, 2], abs(r) * screen[c, 2]
    scale = 1 / (p + q + r)
    return p * scale, q * scale, r * scale, area


@_helper
def _albedo(
    model: Model, face: int, p: float, q: float, r: float
) -> tuple[float, float, float, float]:
    """Linear RGBA: the vertices' colours times the texture, read bilinearly."""
    a, b, c = model.faces[face, 0], model.faces[face, 1], model.faces[face, 2]
    tint, part = model.colours, model.part_of_face[face]
    red = green = blue = alpha = 1.0
    width, height = model.materials[part, 1], model.materials[part, 2]
    if width:
        x = (p * model.uv[a, 0] + q * model.uv[b, 0] + r * model.uv[c, 0]) * width - 0.5
        y = (p * model.uv[a, 1] + q * model.uv[b, 1] + r * model.uv[c, 1]) * height - 0.5
        red = green = blue = alpha = 0.0
        for corner in range(4):
            i, j = math.floor(x) + corner % 2, math.floor(y) + corner // 2
            share = (1 - abs(x - i)) * (1 - abs(y - j))
            texel = model.materials[part, 0] + _wrap(i, width, model.materials[part, 3])
            texel += _wrap(j, height, model.materials[part, 4]) * width
            red += share * LINEAR[model.texels[texel, 0]]
            green += share * LINEAR[model.texels[texel, 1]]
            blue += share * LINEAR[model.texels[texel, 2]]
            alpha += share * model.texels[texel, 3] * (1.0001 / 255)
    return (
        red * (p * tint[a, 0] + q * tint[b, 0] + r * tint[c, 0]),
        green * (p * tint[a, 1] + q * tint[b, 1] + r * tint[c, 1]),
        blue * (p * tint[a, 2] + q * tint[b, 2] + r * tint[c, 2]),
        alpha * (p * tint[a, 3] + q * tint[b, 3] + r * tint[c, 3]),
    )


@_helper
def _wrap(index: int, size: int, mode: int) -> int:
    if 0 <= index < size:
        return index
    if mode == CLAMP:
        return 0 if index < 0 else size - 1
    turns, index = divmod(index, size)
    return size - 1 - index if mode == MIRROR and turns % 2 else index


@_helper
def _light(
    model: Model, face: int, p: float, q: float, r: float, area: float, lights: np.ndarray
) -> tuple[float, float]:
    """Diffuse and glossy light. `lights` point to the camera, the highlight, key and fill."""
    normals = model.normals
    x = p * normals[face, 0, 0] + q * normals[face, 1, 0] + r * normals[face, 2, 0]
    y = p * normals[face, 0, 1] + q * normals[face, 1, 1] + r * normals[face, 2, 1]
    z = p * normals[face, 0, 2] + q * normals[face, 1, 2] + r * normals[face, 2, 2]
    facing = x * lights[0, 0] + z * lights[0, 2]
    # Both sides of a surface are lit. A point has no winding to tell them apart.
    is_point = model.faces[face, 0] == model.faces[face, 1]
    scale = math.copysign(
        1 / math.sqrt(x * x + y * y + z * z + 1e-30), facing if is_point else -area
    )
    x, y, z = x * scale, y * scale, z * scale
    shine = max(x * lights[1, 0] + y * lights[1, 1] + z * lights[1, 2], 0.0)
    key = max(x * lights[2, 0] + y * lights[2, 1] + z * lights[2, 2], 0.0)
    fill = max(x * lights[3, 0] + y * lights[3, 1] + z * lights[3, 2], 0.0)
    return 0.17 + 0.05 * y + 0.8 * key + 0.22 * fill, 0.035 * shine**48
