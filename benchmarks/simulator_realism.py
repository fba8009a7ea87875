"""The simulator beside real recordings: `python benchmarks/simulator_realism.py DATA_FOLDER`.

Each statistic is computed by one function, which is given both.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerig.analysis.events.labels import DROPOUT_S, runs, sample_interval, stretches
from gazerig.analysis.importers.asc import read_asc
from gazerig.analysis.importers.source import Source
from gazerig.analysis.metrics import inter_observer_congruency
from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.scenes import Blank, Panel, Pictures, Scene, Target
from gazerig.hardware_sim import EYELINK, T120, Device, DeviceModel, Participant, SimTracker
from gazerig.session.geometry import Screen
from gazerig.session.progress import progress
from gazerig.session.quality import gaze_quality
from gazerig.session.schema import Samples
from gazerig.stimuli.sets import Stimulus, load_stimuli

OSIE = Screen(800, 600, 332, 249, 570)  # 24 px per degree
LUND = Screen(1024, 768, 380, 300, 670)
VIEWS = Screen(1920, 1080, 576, 324, 1100)
TOBII = Screen(1280, 1024, 338, 270, 650)  # assumed for the Studio files, which give pixels only
FIXATION, SACCADE, OSCILLATION, BLINK = 1, 2, 3, 5
_CODES = {"fixation": FIXATION, "saccade": SACCADE, "oscillation": OSCILLATION, "blink": BLINK}
Figures = dict[str, float]


class Trace(NamedTuple):
    """One eye of one person. NaN is lost."""

    screen: Screen
    time_s: np.ndarray
    x_px: np.ndarray
    y_px: np.ndarray
    pupil: np.ndarray
    distance_mm: np.ndarray
    labels: np.ndarray | None = None


class Sitting:
    """One synthetic person in front of a device."""

    def __init__(self, model: DeviceModel, screen: Screen, seed: int, rate_hz: float | None = None):
        self.clock, self.person = VirtualClock(), Participant(screen, seed)
        self.device = Device(model, self.person, self.clock, seed, rate_hz=rate_hz)

    def show(self, scene: Scene, seconds: float) -> Samples:
        self.person.see(scene, self.clock.now())
        self.clock.sleep(seconds)
        return self.device.read()

    def view(self, picture: Stimulus) -> Samples:
        """Three seconds on an 800x600 picture that fills the screen's height."""
        width, height = self.person.screen.size_px
        wide = min(width, height * 4 // 3)
        panel = Panel(picture.path, (width - wide) // 2, 0, wide, height, height / 600)
        return self.show(Pictures(picture, panel), 3)

    def trace(self, pictures: Sequence[Stimulus]) -> Trace:
        samples = np.concatenate([self.view(picture) for picture in pictures])
        truth = self.person.truth(self.clock.now() + 60)
        kinds = truth["kind"].iloc[truth["onset_s"].searchsorted(samples["time_s"], "right") - 1]
        columns = (samples[name] for name in _LEFT)
        return Trace(self.person.screen, *columns, kinds.map(_CODES).to_numpy())

    def validate(self) -> list[tuple[float, float]]:
        """Calibrate; then each eye's mean and worst error over nine targets, if that succeeded."""
        if not self.device.calibrate():
            return []
        screen, errors = self.person.screen, []
        for x in np.array([0.5, 0.1, 0.9]) * screen.width_px:
            for y in np.array([0.5, 0.1, 0.9]) * screen.height_px:
                self.show(Target(x, y), 0.7)
                gaze = self.show(Target(x, y), 0.6)
                places = [
                    [_mean(gaze[f"{eye}_{axis}_px"]) for eye in ("left", "right")] for axis in "xy"
                ]
                errors.append(screen.angle_deg(*places, x, y))
        return list(zip(np.nanmean(errors, axis=0), np.nanmax(errors, axis=0), strict=True))


_LEFT = ("time_s", "left_x_px", "left_y_px", "left_pupil", "sticker_distance_mm")


def _mean(values: np.ndarray) -> float:
    seen = values[np.isfinite(values)]
    return seen.mean() if len(seen) else np.nan


def _spread(name: str, values: Sequence[float] | np.ndarray | pd.Series) -> Figures:
    labels = ("10th percentile", "median", "90th percentile")
    levels = np.nanpercentile(values, [10, 50, 90])
    return {f"{name}, {label}": level for label, level in zip(labels, levels, strict=True)}


def scanpath_figures(fixations: pd.DataFrame) -> Figures:
    steps = fixations.groupby(["image", "observer"])[["x_px", "y_px"]].diff()
    off_centre = np.hypot(fixations["x_px"] - 400, fixations["y_px"] - 300) / 24
    medians = np.log(fixations.groupby(["image", "observer"])["duration_ms"].median())
    congruency = [
        inter_observer_congruency(rows.x_px / 6, rows.y_px / 6, rows.observer, (100, 134), 4)
        for _, rows in list(fixations.groupby("image"))[:20]
    ]
    return {
        **_spread("Fixation (ms)", fixations["duration_ms"]),
        "Spread of people's median fixation on a picture (%)": 100
        * medians.groupby("image").std().mean(),
        **_spread("Saccade (deg)", np.hypot(steps["x_px"], steps["y_px"]) / 24),
        "Distance from the centre (deg), median": off_centre.median(),
        "Fixations in the other people's top quarter (%)": 100 * np.mean(congruency),
    }


def main_sequence_figures(saccades: pd.DataFrame) -> Figures:
    figures = {}
    for low, high in ((0.5, 2), (2, 5), (5, 10), (10, 20)):
        rows = saccades[saccades["deg"].between(low, high)]
        figures[f"Saccades of {low}-{high} deg: duration (ms)"] = rows["ms"].median()
        figures[f"Saccades of {low}-{high} deg: peak velocity (deg/s)"] = rows["peak"].median()
    return figures


def reported_figures(events: pd.DataFrame) -> Figures:
    """From the saccades that a 500 Hz EyeLink reports, leaving out those around a blink."""
    blinks_s = np.sort(events.loc[events["kind"] == "blink", "onset_s"])
    rows = events[events["kind"] == "saccade"]
    rows = rows[blinks_s.searchsorted(rows["onset_s"]) == blinks_s.searchsorted(rows["offset_s"])]
    rows = rows.rename(columns={"amplitude_deg": "deg", "peak_velocity_deg_s": "peak"})
    return main_sequence_figures(rows.assign(ms=1e3 * (rows["offset_s"] - rows["onset_s"]) + 2))


def movement_figures(traces: Sequence[Trace]) -> Figures:
    saccades, wobbles, drifts, blinks, minutes = [], [], [], 0, 0.0
    for trace in traces:
        x, y = trace.screen.to_degrees(trace.x_px, trace.y_px)
        gaze, step_s = x + 1j * y, sample_interval(trace.time_s)
        speed = np.abs(np.gradient(gaze, step_s))
        for a, b in zip(*runs(trace.labels == SACCADE), strict=True):
            if b < len(gaze):
                wobbled = trace.labels is not None and trace.labels[b] == OSCILLATION
                size = abs(gaze[b] - gaze[max(a - 1, 0)])
                saccades.append((size, (b - a) * step_s * 1e3, speed[a:b].max(), wobbled))
        for a, b in zip(*runs(trace.labels == OSCILLATION), strict=True):
            wobbles.append(((b - a) * step_s * 1e3, np.abs(gaze[a:b] - gaze[b - 1]).max()))
        starts, stops = runs(trace.labels == FIXATION)
        blinks += len(runs(trace.labels == BLINK)[0])
        minutes += len(gaze) * step_s / 60
        for a in starts[(stops - starts) * step_s >= 0.2]:
            drifts.append(abs(gaze[a + 85 : a + 95].mean() - gaze[a + 10 : a + 20].mean()))
    table = pd.DataFrame(saccades, columns=["deg", "ms", "peak", "wobbled"]).dropna()
    wobble_ms, wobble_deg = np.nanmedian(wobbles, axis=0)
    return main_sequence_figures(table) | {
        "Saccades with an oscillation (%)": 100 * table["wobbled"].mean(),
        "Oscillation (ms)": wobble_ms,
        "Oscillation (deg)": wobble_deg,
        "Drift in 150 ms of a fixation (deg)": np.nanmedian(drifts),
        "Blinks a minute": blinks / minutes,
    }


def signal_figures(traces: Sequence[Trace]) -> Figures:
    """Precision is the median over 80 ms windows. A loss of 75 ms or more counts as a blink."""
    precision, losses_s, pupils, heads, minutes = [], [], [], [], 0.0
    for trace in traces:
        step_s = sample_interval(trace.time_s)
        quality = gaze_quality(*trace[:4], rate_hz=1 / step_s, window_s=0.08)
        precision.append((quality.rms_s2s_deg, quality.std_deg))
        for part in stretches(trace.time_s, step_s):
            starts, stops = runs(np.isnan(trace.x_px[part]))
            losses_s += list((stops - starts) * step_s)
        minutes += len(trace.time_s) * step_s / 60
        seen = pd.DataFrame({"pupil": trace.pupil, "head": trace.distance_mm})[
            ~np.isnan(trace.x_px)
        ]
        tens = seen.groupby(seen.index * step_s // 10)
        pupils += list(tens["pupil"].std() / tens["pupil"].mean())
        heads += list(tens["head"].std())
    lost_s = np.array(losses_s)
    blinks_s = lost_s[lost_s >= DROPOUT_S]
    rms, std = np.median(precision, axis=0)
    return {
        "RMS-S2S (deg)": rms,
        "STD (deg)": std,
        "Samples lost (%)": 100 * lost_s.sum() / (60 * minutes),
        "Blinks a minute": len(blinks_s) / minutes,
        "Gaze lost in a blink (ms)": 1e3 * np.median(blinks_s),
        "Shorter dropouts a minute": (len(lost_s) - len(blinks_s)) / minutes,
        "Pupil's variation within 10 s (%)": 100 * np.nanmedian(pupils),
        "Distance's deviation within 10 s (mm)": np.nanmedian(heads),
    }


def validation_figures(errors: Sequence[tuple[float, float]]) -> Figures:
    mean, worst = np.transpose(errors)
    return {
        **_spread("Mean error (deg)", mean),
        "Worst error (deg), median": np.median(worst),
        "Eyes over 1.0 deg mean or 1.5 deg worst (%)": 100 * np.mean((mean > 1) | (worst > 1.5)),
    }


def simulated_events(pictures: Sequence[Stimulus], people: int) -> pd.DataFrame:
    """The left eye's events that begin and end on a picture, as the device reports them."""
    rows = []
    for seed in range(people):
        sitting = Sitting(EYELINK, OSIE, seed)
        for picture in pictures:
            sitting.show(Target(*OSIE.centre_px), 1)
            onset_s = sitting.device.device_time()
            sitting.view(picture)
            rows += [
                {"image": picture.name, "observer": seed, **row}
                for row in sitting.device.read_events()
                if row["eye"] == "left" and row["onset_s"] > onset_s
            ]
    table = pd.DataFrame(rows)
    return table.assign(duration_ms=1e3 * (table["offset_s"] - table["onset_s"]) + 2)


def lund_traces(data: Path) -> Iterator[Trace]:
    for path in sorted((data / "lund2013").glob("*.csv")):
        table = pd.read_csv(path)
        table.loc[(table["x_px"] == 0) & (table["y_px"] == 0), ["x_px", "y_px"]] = np.nan
        table["time_s"], table["distance_mm"] = table["time_ms"] / 1000, np.nan
        if sample_interval(table["time_s"].to_numpy()) < 0.003:
            names = ["time_s", "x_px", "y_px", "pupil", "distance_mm", "label_RA"]
            yield Trace(LUND, *(table[name].to_numpy() for name in names))


def eyelink_traces(sources: Sequence[Source]) -> Iterator[Trace]:
    """Pixels per degree follow from each file's own saccades."""
    for source in sources:
        events, samples = source.events, pd.DataFrame(source.samples).reindex(columns=_LEFT)
        moved = [events[f"end_{axis}_px"] - events[f"start_{axis}_px"] for axis in "xy"]
        large = events["amplitude_deg"] > 1
        px_per_deg = np.nanmedian(np.hypot(*moved)[large] / events["amplitude_deg"][large])
        width, height = int(source.stated["width_px"]), int(source.stated["height_px"])
        screen = Screen(width, height, width, height, np.degrees(px_per_deg))
        yield Trace(screen, *(samples[column].to_numpy() for column in _LEFT))


def eyelink_validations(data: Path) -> list[tuple[float, float]]:
    errors = []
    for path in sorted((data / "eyelink").glob("*.asc.gz")):
        points = pd.DataFrame(read_asc(path)[0].validation_points)
        if len(points):
            by_eye = points.groupby(["validation", "eye"])["accuracy_deg"]
            errors += zip(by_eye.mean(), by_eye.max(), strict=True)
    return errors


def tobii_traces(data: Path) -> Iterator[Trace]:
    names = ["GazePointXLeft", "GazePointYLeft", "PupilLeft", "DistanceLeft"]
    for name in ("rec01", "rec04_2stimuli", "noheader", "j07_quoted"):
        path = data / "tobii" / f"studio2_{name}.tsv"
        table = pd.read_csv(path, sep="\t", decimal=",", index_col=False).dropna(subset=names)
        table.loc[table["ValidityLeft"] > 1, names] = np.nan
        yield Trace(TOBII, table["Timestamp"].to_numpy() / 1000, *table[names].to_numpy().T)


def compare(data: Path, *, people: int = 30) -> pd.DataFrame:
    """A row for each statistic: its source, and its real and simulated values."""
    pictures = load_stimuli(data / "scenes" / "images").main[:40]

    def traces(model: DeviceModel, screen: Screen, rate_hz: float | None = None) -> list[Trace]:
        return [
            Sitting(model, screen, seed, rate_hz).trace(pictures[:20]) for seed in range(people)
        ]

    long_500_hz = ("sr_monoRemote500", "sr_binoRemote500", "syelink_left_eye")
    sources = [read_asc(data / "eyelink" / f"{name}.asc.gz")[0] for name in long_500_hz]
    parsed = pd.concat(pd.DataFrame(source.events) for source in sources)
    events = simulated_events(pictures, 15)
    osie = pd.read_csv(data / "scenes" / "fixations.csv")
    errors = [eye for seed in range(6 * people) for eye in Sitting(EYELINK, VIEWS, seed).validate()]
    comparisons: list[tuple[str, Callable[..., Figures], object, object]] = [
        ("OSIE", scanpath_figures, osie, events[events["kind"] == "fixation"]),
        ("Lund2013", movement_figures, [*lund_traces(data)], traces(EYELINK, LUND)),
        ("EyeLink", reported_figures, parsed, events),
        ("EyeLink", signal_figures, [*eyelink_traces(sources)], traces(EYELINK, VIEWS)),
        ("EyeLink", validation_figures, eyelink_validations(data), errors),
        ("Tobii", signal_figures, [*tobii_traces(data)], traces(T120, TOBII, 50)),
    ]
    rows = []
    for source, measure, real, simulated in progress(comparisons, "Comparing"):
        ours = measure(simulated)
        rows += [(source, name, value, ours[name]) for name, value in measure(real).items()]
    return pd.DataFrame(rows, columns=["source", "statistic", "real", "simulated"])


def cost_ms(picture: Stimulus, model: DeviceModel, poll_s: float, trials: int = 100) -> float:
    """CPU milliseconds for each second of 4.5 s trials, through `SimTracker.poll`."""
    sitting = Sitting(model, VIEWS, seed=0)
    tracker, shown = SimTracker(sitting.device, sitting.clock), Panel(picture.path, 0, 0, 800, 600)
    tracker.connect()
    sitting.person.prepare(picture)
    trial: list[tuple[Scene, float]] = [
        (Target(960, 540), 1),
        (Pictures(picture, shown), 3),
        (Blank(), 0.5),
    ]
    start = time.process_time()
    for scene, seconds in trial * trials:
        sitting.person.see(scene, sitting.clock.now())
        for _ in range(round(seconds / poll_s)):
            sitting.clock.sleep(poll_s)
            tracker.poll()
    return 1e3 * (time.process_time() - start) / sitting.clock.now()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds scenes/, lund2013/, eyelink/ and tobii/")
    data = parser.parse_args().data
    print("| Source | Statistic | Real | Simulated |\n|---|---|--:|--:|")
    for row in compare(data).itertuples(index=False):
        values = (np.format_float_positional(v, 3, fractional=False, trim="-") for v in row[2:])
        print(f"| {row.source} | {row.statistic} | {' | '.join(values)} |")
    print("\n| Device | Polls a second | CPU ms a simulated second |\n|---|--:|--:|")
    photograph = load_stimuli(data / "scenes" / "images").main[0]
    for device in (EYELINK, T120):
        for polls in (10, 60):
            print(f"| {device.name} | {polls} | {cost_ms(photograph, device, 1 / polls):.2f} |")
