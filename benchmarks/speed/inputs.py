"""The inputs that gazerig and the peers share. Each function writes one at `path`."""

import gzip
import re
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from gazerig.analysis.importers.batch import read_recordings
from gazerig.analysis.texture.error import structural_error
from gazerig.protocols import run_pilot
from gazerig.session.schema import blank_samples
from gazerig.stimuli.builtin import builtin_set

_LUND = {"screen_px": (1024, 768), "screen_mm": (380, 300), "distance_mm": 670}
_STAMP = re.compile(rb"(?<![\d.])\d{6,7}(?=\s)")


def samples(data: Path, path: Path, count: int) -> None:
    """Real gaze, repeated to the length, under a drifting clock as a session's has."""
    source = data / "eyelink/sr_binoRemote500.asc.gz"
    real = read_recordings(source, screen_mm=(300, 225), distance_mm=600)[0].samples
    rows = blank_samples(count)
    for name in real:
        rows[name] = np.resize(real[name].to_numpy(), count)
    rows["device_time_s"] = (860_000 + 2 * np.arange(count)) / 1000
    rows["time_s"] = (rows["device_time_s"] - 847.123456) * (1 + 37e-6)
    with path.open("wb") as file:
        np.save(file, rows)


def asc(data: Path, path: Path, name: str, copies: int = 1) -> None:
    """A real file. For a longer one, its recording blocks are repeated at later times."""
    text = gzip.decompress((data / f"eyelink/{name}.asc.gz").read_bytes())
    body = text[text.index(b"\nSTART") + 1 :]
    stamps = [int(stamp) for stamp in re.findall(rb"\n(\d+)\t", body)]
    with path.open("wb") as file:
        file.write(text)
        for copy in range(1, copies):
            shift = copy * (stamps[-1] - stamps[0] + 2000)
            file.write(_STAMP.sub(lambda it, shift=shift: b"%d" % (int(it[0]) + shift), body))


def signal(data: Path, path: Path, count: int) -> None:
    """Real picture viewing, repeated to the length, less the lost samples."""
    parts = []
    for file in sorted((data / "lund2013").glob("*.csv")):
        [recording] = read_recordings(file, **_LUND)
        if recording.sample_rate_hz == 500:
            parts.append(recording.samples[["left_x_px", "left_y_px"]].dropna())
    pixels = np.resize(np.concatenate(parts, dtype=float), (count, 2))
    degrees = np.column_stack(recording.screen.to_degrees(*pixels.T))
    with path.open("wb") as file:
        np.savez(file, px=pixels, deg=degrees, time_ms=2 * np.arange(count))


def fixations(data: Path, path: Path, count: int, shape: tuple[int, int], sigma: float) -> None:
    """Real fixations on photographs of 800x600 px, stretched to `shape`."""
    table = np.genfromtxt(data / "scenes/fixations.csv", delimiter=",", names=True, max_rows=count)
    x, y = table["x_px"] * shape[1] / 800, table["y_px"] * shape[0] / 600
    with path.open("wb") as file:
        np.savez(file, x=x, y=y, shape=shape, sigma=sigma)


def texture_pair(data: Path, path: Path, side: int, patch: int) -> None:
    """Two crops of a real texture, one twice the other's side, and their edges."""
    path.mkdir()
    with Image.open(data / "textures/bricks019.jpg") as texture:
        texture.crop((0, 0, side, side)).save(path / "input.png")
        texture.crop((400, 400, 400 + 2 * side, 400 + 2 * side)).save(path / "synthesis.png")
    found = structural_error(path / "input.png", path / "synthesis.png")
    edges = {"input": found.input_edges, "synthesis": found.synthesis_edges}
    np.savez(path / "edges.npz", patch=patch, **edges)


def study(_: Path, path: Path, people: int, trials: int | None) -> None:
    """A simulated cohort of the 3D study: there is no public one."""
    options = {"trials": trials, "seed": 1, "untrackable": 0}
    run_pilot("views3d", participants=people, out=path / "sessions", **options)
    shutil.copytree(builtin_set("views3d"), path / "views")
