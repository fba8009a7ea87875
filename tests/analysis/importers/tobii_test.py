import numpy as np
import pandas as pd
import pytest
from importing import GEOMETRY, read_all, read_one
from numpy.testing import assert_allclose

from gazerig.analysis import import_files
from gazerig.session.errors import GazerigError

NAN = np.nan
COUNT = 24
X = 300 + 20.0 * np.arange(COUNT)
MS = np.rint(1000 + np.arange(COUNT) * 1000 / 120).astype(int)
SHOWN = (np.arange(COUNT) >= 4) & (np.arange(COUNT) < 20)
LOST = np.arange(COUNT) == 6
NO_SCREEN = {"screen_px": None, "screen_mm": None, "distance_mm": None}


def shown(value):
    return [value if it else "" for it in SHOWN]


def with_events(samples, events, stamp):
    table = pd.concat([pd.DataFrame(samples, dtype=object), pd.DataFrame(events, dtype=object)])
    return table.sort_values(stamp, kind="stable").reset_index(drop=True)


def studio_3(name="Jane Doe", recording="Rec 01"):
    samples = {
        "RecordingTimestamp": MS,
        "EyeTrackerTimestamp": 1_400_000_000_000_000 + MS * 1000,
        "GazePointIndex": np.arange(COUNT) + 1,
        "MediaName": shown("cat.png"),
        "MediaPosX (ADCSpx)": shown(240),
        "MediaPosY (ADCSpx)": shown(212),
        "MediaWidth": shown(800),
        "MediaHeight": shown(600),
        "GazePointX (ADCSpx)": X + 5,
        "GazePointY (ADCSpx)": X,
        "GazePointX (MCSpx)": np.where(SHOWN, X + 5 - 240, NAN),
        "GazePointY (MCSpx)": np.where(SHOWN, X - 212, NAN),
        "FixationIndex": [1] * 10 + [""] * 2 + [2] * 12,
        "GazeEventType": ["Fixation"] * 10 + ["Saccade"] * 2 + ["Fixation"] * 12,
    }
    for eye, shift in (("Left", 0), ("Right", 10)):
        samples |= {
            f"GazePoint{eye}X (ADCSmm)": (X + shift) * 0.25,
            f"GazePoint{eye}Y (ADCSmm)": (1024 - X) * 0.25,
            f"GazePoint{eye}X (ADCSpx)": X + shift,
            f"GazePoint{eye}Y (ADCSpx)": X,
            f"Distance{eye}": [620.5] * COUNT,
            f"Pupil{eye}": [3.25] * COUNT,
            f"Validity{eye}": np.where(LOST & (eye == "Left"), 3, np.arange(COUNT) % 2),
        }
    events = [
        {
            "RecordingTimestamp": MS[4] - 3,
            "StudioEvent": "ImageStart",
            "StudioEventData": "cat.png",
        },
        {"RecordingTimestamp": MS[9], "KeyPressEvent": "Space"},
        {"RecordingTimestamp": MS[20] - 2, "StudioEvent": "ImageEnd", "StudioEventData": "cat.png"},
    ]
    table = with_events(samples, events, "RecordingTimestamp")
    return table.assign(
        ParticipantName=name, RecordingName=recording, RecordingResolution="1280 x 1024"
    )


def pro_lab(unit="[ms]", per_ms=1):
    stamp = f"Recording timestamp {unit}".strip()
    samples = {
        stamp: MS * per_ms,
        "Sensor": ["Eye Tracker"] * COUNT,
        "Presented Stimulus name": shown("cat"),
        "Presented Media name": shown("cat.png"),
        "Presented Media position X [DACS px]": shown(240),
        "Presented Media position Y [DACS px]": shown(212),
        "Presented Media width [px]": shown(800),
        "Presented Media height [px]": shown(600),
        "Eye movement type": ["Fixation"] * 10 + ["Saccade"] * 2 + ["Fixation"] * 12,
    }
    for eye, shift in (("left", 0), ("right", 10)):
        lost = LOST & (eye == "left")
        for axis, values in (("X", X + shift), ("Y", X)):
            for name, scale in (("MCS norm", 0.001), ("DACS mm", 0.25), ("DACS px", 1)):
                samples[f"Gaze point {eye} {axis} [{name}]"] = np.where(lost, NAN, values * scale)
        samples[f"Pupil diameter {eye} [mm]"] = [3.25] * COUNT
        samples[f"Eye position {eye} Z [DACS mm]"] = [620.5] * COUNT
        samples[f"Validity {eye}"] = np.where(lost, "Invalid", "Valid")
    events = [
        {stamp: 0, "Event": "RecordingStart", "Event value": "Jane Doe"},
        {stamp: (MS[4] - 3) * per_ms, "Event": "ImageStimulusStart", "Event value": "cat"},
        {stamp: (MS[9] + 1) * per_ms, "Sensor": "Mouse"},
        {stamp: (MS[20] - 2) * per_ms, "Event": "ImageStimulusEnd", "Event value": "cat"},
    ]
    fixed = {"Recording resolution width": 1280, "Recording resolution height": 1024}
    return with_events(samples, events, stamp).assign(**fixed, **{"Participant name": "Jane Doe"})


def saved(table, decimal="."):
    cells = table.map(
        lambda cell: (
            ""
            if pd.isna(cell)
            else str(cell)
            if isinstance(cell, str)
            else str(cell).replace(".", decimal)
        )
    )
    rows = [list(cells), *cells.to_numpy()]
    return "".join("\t".join(row) + "\t\r\n" for row in rows).encode("utf-8-sig")


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize(
    "table", [studio_3(), pro_lab(), pro_lab("[μs]", 1000), pro_lab("", 1000), pro_lab("")]
)
def test_newer_layouts(tmp_path, table, decimal):
    recording = read_one(tmp_path / "export.tsv", saved(table, decimal), **NO_SCREEN)
    samples, trial = recording.samples, recording.trials.iloc[0]
    assert_allclose(samples.time_s, MS / 1000)
    assert_allclose(samples.left_x_px, np.where(LOST, NAN, X))
    assert_allclose(samples[["right_x_px", "right_y_px"]], np.column_stack([X + 10, X]))
    assert set(samples.right_pupil) == {3.25}
    assert vars(recording.screen) == pytest.approx(
        {"width_px": 1280, "height_px": 1024, "width_mm": 320, "height_mm": 256, "distance_mm": 620}
    )
    assert recording.attrs["tracker_kind"] == "tobii"
    assert (recording.sample_rate_hz, len(recording.trials)) == (120, 1)
    assert (trial.stimulus, trial.left_px, trial.height_px) == ("cat.png", 240, 600)
    assert (trial.onset_s, trial.offset_s) == pytest.approx((1.030, 1.165))
    assert list(recording.events.kind) == ["fixation", "saccade", "fixation"]
    assert recording.events.x_px[2] == X[12:].mean() + 5


@pytest.mark.parametrize(
    "ticked",
    [
        ["GazePointX (ADCSpx)", "GazePointY (ADCSpx)", "GazePointIndex"],
        ["GazePointX (MCSpx)", "GazePointY (MCSpx)", "MediaPosX (ADCSpx)", "MediaPosY (ADCSpx)"],
    ],
)
def test_studio_3_with_few_columns(tmp_path, ticked):
    table = studio_3()[
        ["RecordingTimestamp", "StudioEvent", "StudioEventData", "KeyPressEvent", *ticked]
    ]
    recording = read_one(tmp_path / "export.tsv", saved(table))
    assert_allclose(recording.samples.left_x_px[SHOWN], X[SHOWN] + 5)
    assert list(recording.trials.stimulus) == ["cat.png"]
    assert not recording.attrs["source"]["eye_stated"]


@pytest.mark.parametrize(
    ("ticked", "missing"),
    [
        (["GazePointLeftX (ADCSpx)", "GazePointLeftY (ADCSpx)"], "RecordingTimestamp"),
        (["RecordingTimestamp", "GazePointLeftX (ADCSmm)"], r"GazePointLeftX \(ADCSpx\)"),
        (["RecordingTimestamp", "GazePointX (MCSpx)", "GazePointY (MCSpx)"], "MediaPosX"),
        (
            ["RecordingTimestamp", "GazePointLeftY (ADCSpx)"]
            + [f"GazePointRight{axis} (ADCSpx)" for axis in "XY"],
            "lacks GazePointLeftX",
        ),
    ],
)
def test_missing_columns_are_named(tmp_path, ticked, missing):
    with pytest.raises(GazerigError, match=missing):
        read_one(tmp_path / "export.tsv", saved(studio_3()[["MediaName", *ticked]]))


def test_several_recordings_in_one_export(tmp_path):
    parts = [studio_3(), studio_3("Li Wei", "Rec 02"), studio_3("Jane Doe", "Rec 03")]
    recordings = read_all(tmp_path / "study.tsv", saved(pd.concat(parts)))
    assert [(it.participant, it.protocol, len(it.samples)) for it in recordings] == [
        ("study-1", "imported", COUNT),
        ("study-2", "imported", COUNT),
        ("study-1", "imported-2", COUNT),
    ]
    unnamed = pd.concat(parts).drop(columns=["ParticipantName", "RecordingName"])
    with pytest.raises(GazerigError, match="time starts again"):
        read_all(tmp_path / "study.tsv", saved(unnamed))


@pytest.mark.parametrize("name", ["export.tsv", "Jane Doe-All-Data.tsv", "study_JaneDoe.tsv"])
@pytest.mark.parametrize("table", [studio_3(), pro_lab()])
def test_names_do_not_reach_the_session(tmp_path, table, name):
    (tmp_path / name).write_bytes(saved(table))
    [session] = import_files(tmp_path / name, tmp_path / "out", **GEOMETRY).sessions
    assert b"jane" not in (session.name.encode() + session.read_bytes()).lower()


def test_clearview_columns(tmp_path):
    header = "Timestamp\tNumber\tGazepointX (L)\tGazepointY (L)\tPupil (L)\tValidity (L)\n"
    rows = "0\t1\t10\t20\t3.1\t0\n20\t2\t-800\t-600\t-1\t0\n40\t3\t11\t21\t3.1\t2\n"
    recording = read_one(tmp_path / "GZD.txt", f"Screen resolution: 800 x 600\n\n{header}{rows}")
    assert_allclose(recording.samples.left_x_px, [10, NAN, NAN])
    assert recording.screen.size_px == (800, 600)


@pytest.mark.parametrize(
    ("name", "samples", "lost", "fixations", "rate_hz", "stimulus"),
    [
        ("studio2_rec01.tsv", 252, 0, 4, 50, "Augenblicke.jpg"),
        ("studio2_rec04_2stimuli.tsv", 1231, 23, 72, 50, "SMI Label.bmp"),
        ("studio2_noheader.tsv", 586, 0, 30, 50, ""),
        ("studio2_j07_quoted.tsv", 617, 0, 22, 50, "Augenblicke7.jpg"),
        ("studio2_preamble_stub.tsv", 8, 8, 0, 60, "ScreenRec"),
        ("studio2_fixations_only.tsv", 0, 0, 1482, NAN, ""),
        ("i2mc_p1_3.tsv.gz", 1207, 446, 0, 300, ""),
        ("i2mc_p2_1.tsv.gz", 1210, 113, 0, 300, ""),
    ],
)
def test_real_files(shared_data, name, samples, lost, fixations, rate_hz, stimulus):
    recording = read_one(shared_data / "tobii" / name)
    assert len(recording.samples) == samples
    assert recording.samples[["left_x_px", "right_x_px"]].isna().all(axis=1).sum() == lost
    assert len(recording.events) == fixations
    assert_allclose(recording.sample_rate_hz, rate_hz)
    assert list(recording.trials.stimulus) == [stimulus]


def test_real_values(shared_data):
    folder = shared_data / "tobii"
    quoted = read_one(folder / "studio2_j07_quoted.tsv")
    assert_allclose(quoted.samples.iloc[0, :4], [35.918887, 360.719314, 68.49, 344.57], rtol=1e-7)
    assert (quoted.events.x_px[0], quoted.events.y_px[0]) == (40 + 40, 346)
    relative = read_one(folder / "i2mc_p1_3.tsv.gz", screen_px=(1920, 1080))
    assert_allclose(relative.samples.iloc[0, 2:4], [0.5025 * 1920, 0.5226 * 1080], rtol=1e-6)
    assert read_one(folder / "studio2_rec01.tsv", screen_px=None).screen.size_px == (1280, 1024)
    with pytest.raises(GazerigError, match=r"time_ms, x_px, y_px.*Its columns are: timestamp"):
        read_one(folder / "spectrum_120hz_validation.tsv.gz")


def test_participant_codes_are_kept(tmp_path):
    for number, who in enumerate(["P07", "P03", "P07"], 1):
        table = studio_3(who, f"Rec {number}")
        table["GazePointLeftX (ADCSpx)"] += number
        (tmp_path / f"Rec{number}.tsv").write_bytes(saved(table))
    sessions = import_files(tmp_path, tmp_path / "out", **GEOMETRY).sessions
    assert [it.stem for it in sessions] == ["P07_imported", "P03_imported", "P07_imported-2"]
