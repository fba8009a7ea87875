"""Small made-up sessions whose right answers are known."""

import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from gazerig.session.checksums import file_hash
from gazerig.session.geometry import Screen
from gazerig.session.hdf5 import save_session
from gazerig.session.recording import Recording, screen_attrs

SCREEN = Screen(640, 480, 320.0, 240.0, 573.0)  # 20 px per degree
PICTURE_SIZE = (320, 240)
CORNER = (160, 120)
LOOK_S = 0.3
"""How long each look lasts, the saccade to it included."""
LINGER_S = 0.2
"""How long gaze stays on the fixation target after the picture appears."""


def make_stimuli(folder, names=("a.png", "b.png"), *, masks=False, size=PICTURE_SIZE):
    """Plain pictures. With `masks`, each has a centred rectangle that is wider than the last."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names):
        Image.new("RGB", size, (40 + 20 * number % 200, 90, 120)).save(folder / name)
        if masks:
            mask = np.zeros(size[::-1], np.uint8)
            half = 30 + 10 * number
            mask[60:-60, size[0] // 2 - half : size[0] // 2 + half] = 255
            Image.fromarray(mask).save(folder / f"{Path(name).stem}.mask.png")
    return folder


def trial(stimulus, looks, *, lost=0.0, **columns):
    """Gaze visits `looks` (screen pixels). The last share `lost` of the trial is missing."""
    return {"stimulus": stimulus, "looks": looks, "lost": lost, **columns}


def make_recording(
    participant, trials, *, stimuli=None, screen=SCREEN, rate_hz=250, validations=None, **attrs
):
    """A binocular session of `trials` (from `trial`), each after a look at the screen's centre."""
    knots, rows, holes, now = [], [], [], 1.0
    for number, plan in enumerate(trials, 1):
        columns = dict(plan)
        looks, lost = columns.pop("looks"), columns.pop("lost")
        onset = now + 0.5
        knots += [(now + 0.03, *screen.centre_px), (onset + LINGER_S, *screen.centre_px)]
        now = onset + LINGER_S
        for x, y in looks:
            knots += [(now + 0.03, x, y), (now + LOOK_S, x, y)]
            now += LOOK_S
        holes.append((now - lost * (now - onset), now))
        rows.append(
            {
                "trial": number,
                "attempt": 1,
                "status": "complete",
                "onset_s": onset,
                "offset_s": now,
                "fixation_check": True,
                "left_px": CORNER[0],
                "top_px": CORNER[1],
                "width_px": PICTURE_SIZE[0],
                "height_px": PICTURE_SIZE[1],
                "picture_width_px": PICTURE_SIZE[0],
                "picture_height_px": PICTURE_SIZE[1],
                **_hashes(stimuli, columns),
                **columns,
            }
        )
    time = np.arange(1.0, now + 0.2, 1 / rate_hz)
    rng = np.random.default_rng(zlib.crc32(participant.encode()))
    at, *path = np.transpose(knots or [(0, *screen.centre_px)])
    samples = {"time_s": time}
    for eye in ("left", "right"):
        for axis, values in zip("xy", path, strict=True):
            gaze = np.interp(time, at, values) + rng.normal(0, 0.1, time.size)
            for start, stop in holes:
                gaze[np.searchsorted(time, start) : np.searchsorted(time, stop)] = np.nan
            samples[f"{eye}_{axis}_px"] = gaze
    if validations is None:
        validations = [{"time_s": 0.5, "mean_deg": 0.4, "worst_deg": 0.7, "outcome": "accepted"}]
    header = {
        "participant": participant,
        "protocol": "study",
        "simulated": False,
        "complete": True,
        "sample_rate_hz": rate_hz,
        **screen_attrs(screen),
        **({"stimuli_dir": str(stimuli)} if stimuli else {}),
        **attrs,
    }
    return Recording(header, samples=samples, trials=rows, validations=validations)


def write_recording(folder, participant, trials, **options):
    """`make_recording`, saved in `folder`."""
    return write(folder, make_recording(participant, trials, **options))


def write(folder, recording):
    return save_session(
        recording, Path(folder) / f"{recording.participant}_{recording.protocol}.h5"
    )


def _hashes(stimuli, columns):
    if stimuli is None:
        return {}
    picture = Path(stimuli) / columns["stimulus"]
    files = {
        "stimulus_sha256": picture,
        "mask_sha256": picture.with_suffix(".mask.png"),
        "input_sha256": Path(stimuli) / columns.get("input", ""),
    }
    return {column: file_hash(path) for column, path in files.items() if path.is_file()}
