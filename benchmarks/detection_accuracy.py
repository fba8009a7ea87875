"""How well the event detectors agree with people and with the EyeLink Host.

    python benchmarks/detection_accuracy.py DATA_FOLDER [--only adaptive|eyelink]

The folder holds `lund2013/` and `eyelink/`. Each Lund2013 recording is labelled by a network fitted
to the other seven, which takes a few minutes. The figures are those of docs/events.md.
"""

import argparse
import gzip
import re
from pathlib import Path

import numpy as np
import pandas as pd
from fit_adaptive import Labelled, all_examples, fit, read_lund
from sklearn.metrics import cohen_kappa_score as kappa

from gazerig.analysis.events import Label, detect_events, label_adaptive, label_eyelink
from gazerig.analysis.events.adaptive import Network
from gazerig.analysis.events.labels import runs
from gazerig.analysis.importers.batch import read_recordings
from gazerig.session.progress import progress

DISTANCE_MM = 600.0
CODERS = ("RA", "MN")
FITTED_ON = (
    "sr_monoRemote500",
    "sr_binoRemote500",
    "syelink_left_eye",
    "fdbeye_reading",
    "opensesame_data1",
)
"""The files on which the `eyelink` detector's filters and times were chosen."""
HELD_OUT = ("sr_mono250", "sr_bino250", "sr_mono500", "sr_bino500", "sr_mono1000", "sr_mono2000")


def lund_tables(folder: Path) -> list[pd.DataFrame]:
    paths = sorted(folder.glob("*.csv"))
    recordings = [read_lund(path) for path in paths]
    sets = all_examples(recordings)
    folds = progress(range(len(paths)), "Leaving each recording out")
    networks = [fit(sets[:out] + sets[out + 1 :]) for out in folds]
    pairs = list(zip(recordings, networks, strict=True))
    found = [
        label_adaptive(r.time_s, r.gaze_deg.real, r.gaze_deg.imag, network=network)
        for r, network in pairs
    ]
    each = {
        path.stem: _against_coders(labels, recording.codes, Label.FIXATION)
        for path, recording, labels in zip(paths, recordings, found, strict=True)
    }
    codes = np.concatenate([recording.codes for recording in recordings], axis=1)
    # Lund's codes for these three are the same numbers as ours.
    pooled = {
        f"pooled, {label.name.lower()}": _against_coders(np.concatenate(found), codes, label)
        for label in (Label.FIXATION, Label.SACCADE, Label.PSO)
    }
    plain = [label_eyelink(r.time_s, r.gaze_deg.real, r.gaze_deg.imag) for r in recordings]
    pooled["pooled, fixation, by eyelink"] = _against_coders(
        np.concatenate(plain), codes, Label.FIXATION
    )
    slower = {
        f"{rate} Hz, noise {noise} deg": _when_degraded(pairs, rate, noise)
        for rate in (120, 60)
        for noise in (0.1, 0.3, 0.5)
    }
    return [pd.DataFrame.from_dict(rows, orient="index") for rows in (each | pooled, slower)]


def _against_coders(labels: np.ndarray, codes: np.ndarray, label: Label) -> dict[str, float]:
    scores = [kappa(labels == label, coder == label) for coder in codes]
    return {
        **dict(zip(CODERS, scores, strict=True)),
        "mean": float(np.mean(scores)),
        "between coders": kappa(*(codes == label)),
    }


def _when_degraded(
    pairs: list[tuple[Labelled, Network]], rate_hz: int, noise_deg: float
) -> dict[str, float]:
    """Fixation kappa, and fixations found per coded one, with white noise per axis."""
    rng = np.random.default_rng(0)
    found, coded, counts = [], [], np.zeros(2)
    for (time, gaze, codes), network in pairs:
        pick = np.searchsorted(time, np.arange(0, time[-1], 1 / rate_hz))
        x, y = rng.normal([gaze[pick].real, gaze[pick].imag], noise_deg)
        found.append(label_adaptive(time[pick], x, y, network=network))
        coded.append(codes[:, pick])
        # Coder MN labels no pursuit in these recordings, so that count is of all the looks.
        counts += [runs(labels == Label.FIXATION)[0].size for labels in (found[-1], codes[1])]
    scores = _against_coders(np.concatenate(found), np.concatenate(coded, axis=1), Label.FIXATION)
    return {**scores, "count ratio": counts[0] / counts[1]}


def host_screen_mm(path: Path) -> tuple[float, float]:
    """A size that gives the Host's own pixels per degree, since the files state no millimetres."""
    text = gzip.decompress(path.read_bytes())
    px_per_deg = np.array(re.findall(rb"\nEND.*RES\s+(\S+)\s+(\S+)", text), float).mean(axis=0)
    last_px = np.array(re.findall(rb"GAZE_COORDS \S+ \S+ (\S+) (\S+)", text)[0], float)
    return tuple(DISTANCE_MM * np.radians(last_px / px_per_deg))


def against_host(path: Path) -> dict[str, object]:
    """Per-sample fixation kappa and counts, against the Host's events for the eye that was used."""
    [recording] = read_recordings(path, screen_mm=host_screen_mm(path), distance_mm=DISTANCE_MM)
    time = recording.samples["time_s"].to_numpy()
    ours, host = detect_events(recording, "eyelink"), recording.events
    ours = ours[ours["kind"] == "fixation"]
    eye = ours["eye"].mode()[0]
    host = host[(host["kind"] == "fixation") & (host["eye"] == eye)]

    def within(events: pd.DataFrame) -> np.ndarray:
        begun = np.searchsorted(events["onset_s"], time + 1e-6)
        return begun > np.searchsorted(events["offset_s"], time - 1e-6)

    # A trial's edge cuts a fixation in two, which the Host counts as one.
    covered = within(ours)
    resumed = np.searchsorted(time, ours["onset_s"]).clip(1)
    return {
        "Hz": round(recording.sample_rate_hz),
        "eye": eye,
        "kappa": kappa(covered, within(host)),
        "fixations": int(np.sum(~covered[resumed - 1] | (ours["onset_s"] == time[0]))),
        "Host": len(host),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["adaptive", "eyelink"])
    args = parser.parse_args()
    for name in ("eyelink", "lund2013"):
        if not (args.folder / name).is_dir():
            parser.error(f"{args.folder} has no folder {name}")
    tables = []
    if args.only != "adaptive":
        for names in (FITTED_ON, HELD_OUT):
            rows = {name: against_host(args.folder / f"eyelink/{name}.asc.gz") for name in names}
            tables.append(pd.DataFrame.from_dict(rows, orient="index"))
    if args.only != "eyelink":
        tables += lund_tables(args.folder / "lund2013")
    for table in tables:
        print(table.to_string(float_format="{:.3f}".format), end="\n\n")


if __name__ == "__main__":
    main()
