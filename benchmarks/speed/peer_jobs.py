"""Each piece of work as a careful user of the peers would write it. Nothing here uses gazerig."""

from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from job import Timer

Answer = dict[str, Any]


def store_iohub(source: Path, timer: "Timer") -> Answer:
    from psychopy.iohub.constants import EventConstants
    from psychopy.iohub.datastore import DataStoreFile
    from psychopy.iohub.devices.eyetracker import EyeTrackerDevice
    from psychopy.iohub.devices.eyetracker.eye_events import BinocularEyeSampleEvent as Sample

    columns = {"time_s": "time", "device_time_s": "device_time"}
    for eye in ("left", "right"):
        columns |= {f"{eye}_{axis}_px": f"{eye}_gaze_{axis}" for axis in "xy"}
        columns[f"{eye}_pupil"] = f"{eye}_pupil_measure1"
    with timer.untimed():
        samples = np.load(source)
        rows = np.zeros(len(samples), Sample.NUMPY_DTYPE)
        rows["type"] = Sample.EVENT_TYPE_ID
        for ours, theirs in columns.items():
            rows[theirs] = samples[ours]
        events = [list(row) for row in rows.tolist()]
    Sample.PARENT_DEVICE = EyeTrackerDevice
    EventConstants.addClassMappings([Sample.EVENT_TYPE_ID], {"sample": Sample})

    def work() -> None:
        store = DataStoreFile("events.hdf5", str(timer.out), "w", {"flush_interval": 32})
        store.active_experiment_id = store.active_session_id = 1
        store.updateDataStoreStructure(store, {"sample": Sample})
        for event in events:
            store._handleEvent(event)  # The call that ioHub's server makes for each sample.
        store.close()

    timer(work)
    import h5py

    path = timer.out / "events.hdf5"
    with h5py.File(path) as file:
        stored = file["data_collection/events/eyetracker/BinocularEyeSampleEvent"][:]
    return {"bytes": path.stat().st_size, **{ours: stored[it] for ours, it in columns.items()}}


def asc_mne(source: Path, timer: "Timer") -> Answer:
    from mne.io import read_raw_eyelink

    raw = timer(lambda: read_raw_eyelink(source, verbose="error"))
    return {"x_px": raw.get_data("xpos_left")[0]}


def asc_pymovements(source: Path, timer: "Timer") -> Answer:
    from pymovements.gaze import from_asc

    gaze = timer(lambda: from_asc(source, events=True))
    return {"x_px": gaze.samples["pixel"].list.get(0).to_numpy()}


def dispersion_pymovements(source: Path, timer: "Timer") -> Answer:
    from pymovements.events import idt

    signal = dict(np.load(source))
    pixels, time_ms = signal["px"], signal["time_ms"]
    # Its dispersion is width plus height, which is about 140 px for a group of radius 50 px.
    events = timer(lambda: idt(pixels, time_ms, minimum_duration=200, dispersion_threshold=140))
    return _places(events, time_ms)


def velocity_pymovements(source: Path, timer: "Timer") -> Answer:
    from pymovements.events import ivt
    from pymovements.transforms.numpy import pos2vel

    signal = dict(np.load(source))
    degrees, time_ms = signal["deg"], signal["time_ms"]

    def work() -> Any:
        velocities = pos2vel(degrees, sampling_rate=1000 / (time_ms[1] - time_ms[0]))
        return ivt(velocities, time_ms, minimum_duration=40, velocity_threshold=30)

    return _places(timer(work), time_ms)


def _places(events: Any, time_ms: np.ndarray) -> Answer:
    onsets, offsets = (events.frame[name].to_numpy() for name in ("onset", "offset"))
    return {
        "starts": np.searchsorted(time_ms, onsets),
        "stops": np.searchsorted(time_ms, offsets) + 1,
    }


def map_scipy(source: Path, timer: "Timer") -> Answer:
    from scipy.ndimage import gaussian_filter

    return _map(partial(gaussian_filter, mode="constant"), source, timer)


def map_opencv(source: Path, timer: "Timer") -> Answer:
    return _map(_blur, source, timer)


def map_opencv_fourier(source: Path, timer: "Timer") -> Answer:
    import cv2

    def blur(counts: np.ndarray, sigma: float) -> np.ndarray:
        kernel = cv2.getGaussianKernel(8 * round(sigma) + 1, sigma, cv2.CV_32F)
        return cv2.filter2D(counts, -1, kernel @ kernel.T, borderType=cv2.BORDER_CONSTANT)

    return _map(blur, source, timer)


def _map(blur: Any, source: Path, timer: "Timer") -> Answer:
    it = dict(np.load(source))
    sigma, points = float(it["sigma"]), (it["x"], it["y"], it["shape"])
    found = timer(lambda: blur(_counts(*points), sigma))
    places = map(np.arange, it["shape"])
    down, across = (np.exp(-0.5 * ((at[:, None] - at) / sigma) ** 2) for at in places)
    return {"map": found, "exact": down @ _counts(*points) @ across}


def _counts(x: np.ndarray, y: np.ndarray, shape: Any) -> np.ndarray:
    counts = np.zeros(shape, np.float32)
    inside = (x >= 0) & (x < shape[1]) & (y >= 0) & (y < shape[0])
    np.add.at(counts, (y[inside].astype(int), x[inside].astype(int)), 1)
    return counts


def _blur(counts: np.ndarray, sigma: float) -> np.ndarray:
    import cv2

    return cv2.GaussianBlur(counts, (0, 0), sigma, borderType=cv2.BORDER_CONSTANT)


def error_opencv(source: Path, timer: "Timer") -> Answer:
    import cv2

    it = dict(np.load(source / "edges.npz"))
    size = int(it["patch"])

    def padded(values: np.ndarray) -> np.ndarray:
        return np.pad(values.astype(np.float32), (size // 2, size - size // 2 - 1))

    def work() -> np.ndarray:
        edges, valid = padded(it["input"]), padded(np.ones_like(it["input"]))
        target, inside = padded(it["synthesis"]), padded(np.ones_like(it["synthesis"]))
        signed = valid - 2 * edges

        @cache  # Only the patches on the border differ in these.
        def fixed_terms(mask: bytes) -> list[np.ndarray]:
            patch = np.frombuffer(mask, np.float32).reshape(size, size)
            return [cv2.matchTemplate(of, patch, cv2.TM_CCORR).round() for of in (edges, valid)]

        def least(y: int, x: int) -> float:
            part = np.s_[y : y + size, x : x + size]
            own, area = fixed_terms(inside[part].tobytes())
            differing = own + cv2.matchTemplate(signed, target[part], cv2.TM_CCORR).round()
            return (differing / area).min()

        height, width = it["synthesis"].shape
        return np.array([[least(y, x) for x in range(0, width, 10)] for y in range(0, height, 10)])

    return {"error": timer(work)}


def study_script(source: Path, timer: "Timer") -> Answer:
    """Sessions to fixations, maps and VAC. It leaves out quality, intervals and the report."""
    import cv2
    import h5py
    import pandas as pd
    from pymovements.events import ivt
    from pymovements.transforms.numpy import pix2deg, pos2vel

    def fixations_of(path: Path) -> pd.DataFrame:
        with h5py.File(path) as file:
            attrs, samples, trials = dict(file.attrs), file["samples"], file["trials"]
            time_s = samples["time_s"][:]
            pixel = np.array(
                [(samples[f"left_{it}_px"][:] + samples[f"right_{it}_px"][:]) / 2 for it in "xy"]
            )
            main = ~trials["practice"][:] & (trials["status"].asstr()[:] == "complete")
            names = trials["stimulus"].asstr()[:][main]
            starts, stops = (np.searchsorted(time_s, trials[it][:][main]) for it in _TRIAL_EDGES)
        rate_hz = float(attrs["sample_rate_hz"])
        degrees = pix2deg(
            pixel.T,
            (attrs["screen_width_px"], attrs["screen_height_px"]),
            (attrs["screen_width_mm"] / 10, attrs["screen_height_mm"] / 10),
            attrs["screen_distance_mm"] / 10,
            origin="upper left",
        )
        velocities = pos2vel(degrees, sampling_rate=rate_hz)
        rows = []
        for name, start, stop in zip(names, starts, stops, strict=True):
            events = ivt(
                velocities[start:stop],
                np.arange(start, stop),
                minimum_duration=round(0.04 * rate_hz),
                velocity_threshold=30,
            )
            for first, last in events.frame.select("onset", "offset").iter_rows():
                if first > start:  # The first was on the fixation target.
                    rows.append((path.stem, name, *pixel[:, first : last + 1].mean(axis=1)))
        return pd.DataFrame(rows, columns=["session", "stimulus", "x_px", "y_px"])

    def work() -> dict[str, float]:
        fixations = pd.concat(map(fixations_of, sorted((source / "sessions").glob("*.h5"))))
        fixations.to_csv(timer.out / "fixations.csv")
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (65, 65))
        vac = {}
        for name, own in fixations.groupby("stimulus"):
            stem = Path(name).stem
            mask = cv2.imread(str(source / "views" / f"{stem}.mask.png"), cv2.IMREAD_GRAYSCALE)
            saliency = _blur(_counts(own["x_px"].values, own["y_px"].values, mask.shape), 64)
            np.save(timer.out / f"{stem}.npy", saliency)
            levels = cv2.convertScaleAbs(saliency, alpha=255 / float(saliency.max()))
            shares = cv2.calcHist([levels], [0], None, [256], [0, 256]) / levels.size
            bits = -np.sum(shares[shares > 0] * np.log2(shares[shares > 0]))
            vac[name] = bits / (cv2.countNonZero(cv2.dilate(mask, disc)) / mask.size)
        return vac

    vac = timer(work)
    return {"stimulus": list(vac), "vac": list(vac.values())}


_TRIAL_EDGES = "onset_s", "offset_s"
