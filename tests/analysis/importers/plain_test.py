import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from importing import read_all, read_one, remarks
from numpy.testing import assert_allclose

from gazerig.analysis.importers.stamps import sample_rate, spread_ties
from gazerig.session.errors import GazerigError


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p1.csv"


@pytest.mark.parametrize(("name", "rate_hz"), [("UH47_img_Europe", 200), ("UL23_img_Europe", 500)])
def test_real_samples(shared_data, name, rate_hz):
    path = shared_data / "lund2013" / f"{name}.csv"
    table, recording = pd.read_csv(path), read_one(path)
    assert (recording.participant, recording.sample_rate_hz) == (name, rate_hz)
    assert_allclose(recording.samples.time_s, table.time_ms / 1000)
    lost = (table.x_px == 0) & (table.y_px == 0)
    lost |= ~table.x_px.between(-2560, 3840) | ~table.y_px.between(-2048, 3072)
    assert_allclose(recording.samples.left_x_px, table.x_px.mask(lost), rtol=1e-6)


def test_real_fixations(shared_data):
    table = pd.read_csv(shared_data / "scenes/fixations.csv")
    recordings = read_all(shared_data / "scenes/fixations.csv", screen_px=(800, 600))
    assert len({it.attrs["session_id"] for it in recordings}) == 15
    assert sum(len(it.events) for it in recordings) == 84207
    own, events = table[table.observer == 2], recordings[1].events
    assert list(recordings[1].trials.stimulus) == list(own.image.unique())
    assert_allclose(events.x_px, own.x_px)
    assert_allclose(events.offset_s - events.onset_s, own.duration_ms / 1000, atol=1e-6)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_spreadsheets_samples(path, encoding):
    text = "Study 3\n\nTime (ms);X (px);Y (px);Stimulus\n"
    text += "0;1,5;2;é.png\n2;;3;é.png\n4;5;6;\n6;7;8;b.png\n"
    recording = read_one(path, text.encode(encoding))
    assert_allclose(recording.samples.left_y_px, [2, np.nan, 6, 8])
    assert list(recording.trials.stimulus) == ["é.png", "b.png"]
    assert_allclose(recording.trials[["onset_s", "offset_s"]], [[0, 0.004], [0.006, 0.008]])


def test_time_that_restarts_with_each_picture(path):
    recording = read_one(path, "time_ms,x_px,y_px,image\n0,1,1,a\n2,2,2,a\n0,3,3,b\n2,4,4,b\n")
    assert_allclose(recording.samples.time_s, [0, 0.002, 1.002, 1.004])
    assert_allclose(recording.samples.device_time_s, [0, 0.002, 0, 0.002])
    assert "laid end to end" in remarks(recording)


def test_rows_sorted_by_picture_keep_their_clock(path):
    recording = read_one(
        path, "time_ms,x_px,y_px,image\n4,3,3,x/a\n6,4,4,x/a\n0,1,1,y/a\n2,2,2,y/a\n"
    )
    assert list(recording.samples.left_x_px) == [1, 2, 3, 4]
    assert list(recording.trials.stimulus) == ["y/a", "x/a"]


def test_fixations_sorted_by_number_and_observers_by_name(path):
    text = "observer,image,x_px,y_px,duration_ms\n"
    text += "Ann,a,1,1,100\nAnn,b,2,2,100\nAnn,a,3,3,200\nBob,a,4,4,50\n"
    ann, bob = read_all(path, text)
    assert (ann.participant, bob.participant) == ("p1-1", "p1-2")
    assert list(ann.events.x_px) == [1, 3, 2]
    assert_allclose(ann.trials[["onset_s", "offset_s"]], [[0, 0.3], [1.3, 1.4]])


def test_gaze_in_other_units_is_remarked_on(path):
    assert "Only 0%" in remarks(read_one(path, "time_ms,x_px,y_px\n0,.5,.5\n2,.4,.6\n"))
    assert "Only 0%" in remarks(read_one(path, "duration_ms,x_px,y_px\n200,.5,.5\n200,-40,60\n"))


def test_trials_with_no_picture_are_remarked_on(path):
    text = "time_ms,x_px,y_px,trial,image\n0,5,5,1,a\n2,5,5,2,\n"
    assert "1 of its 2 trials name no picture" in remarks(read_one(path, text))


@pytest.mark.parametrize(
    ("step_ms", "duration_ms", "samples"),
    [(2, 10_000, 9), (2, 2, 9), (2, "", 9), (100, 3000, 9), (250, 200, 0), (100, 100, 0)],
)
def test_the_stamps_tell_samples_from_fixations(path, step_ms, duration_ms, samples):
    rows = "".join(f"{n * step_ms},50,60,{duration_ms}\n" for n in range(9))
    recording = read_one(path, "time_ms,x_px,y_px,duration_ms\n" + rows)
    assert (len(recording.samples), len(recording.events)) == (samples, 9 - samples)


@pytest.mark.parametrize("code", [1e8, -32768, 9999, -999])
def test_codes_for_lost_gaze(path, code):
    rows = f"x_px,y_px\n1,999,999\n2,{code},{code}\n3,-300,40\n"
    sampled, listed = (read_one(path, f"{name}_ms,{rows}") for name in ("time", "duration"))
    assert_allclose(sampled.samples.left_x_px, [999, np.nan, -300])
    assert list(listed.events.x_px) == [999, -300]
    assert "1 of its samples lie far off" in remarks(sampled)
    assert "1 of its fixations lie far off" in remarks(listed)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,x,y\n0,1,1\n", "time_ms, x_px, y_px"),
        ("time_ms,x_px,y_px\n", "no rows"),
        ("time_ms,x_px,y_px\n0,1,1\n4,1,1\n2,1,1\n", "line 4: time runs backwards"),
        ("time_ms,x_px,y_px\n0,1,1\n,1,1\n", "line 3: time_ms is empty"),
        ("time_ms,x_px,y_px\n" + "".join(f"{i / 500},1,1\n" for i in range(50)), "unit"),
        ("time_ms,x_px,y_px\n5,1,1\n5,2,2\n", "no two time stamps differ"),
        ("x_px,y_px,duration_ms\n1,1,-5\n", "line 2: the duration is negative"),
        ("observer,x_px,y_px,duration_ms\n1,1,1,5\n,1,1,5\n", "line 3: the participant is empty"),
        ("time_ms,x_px,y_px,left_x_px\n0,1,1,1\n", "lacks left_y_px"),
        ("time_ms,x_px,y_px,right_y_px\n0,1,1,1\n", "lacks right_x_px"),
        (b"PK\x03\x04", "spreadsheet"),
        (bytes(range(256)), "not an EyeLink"),
    ],
)
def test_refusals(path, text, message):
    with pytest.raises(GazerigError, match=message):
        read_one(path, text)


@pytest.mark.parametrize("rate_hz", [60, 120, 300, 600, 1200, 2000])
def test_rate_from_stamps_in_whole_milliseconds(rate_hz):
    time = np.rint(np.arange(3000) * 1000 / rate_hz) / 1000
    time[1500:] += 7
    assert sample_rate(time, None) == sample_rate(time, 500) == rate_hz


@given(st.lists(st.integers(0, 20), min_size=1))
def test_ties_are_spread_in_order(stamps):
    time = np.sort(stamps) / 1000
    spread = spread_ties(time, 0.002)
    assert (np.diff(spread) > 0).all()
    assert (spread >= time).all()
    assert set(time) <= set(spread)


@pytest.mark.parametrize(
    ("label", "code"),
    [
        *((it, it) for it in ("7", "P07", "sub-P03b", "sim01", "VP_12", "exp1_s04")),
        ("Participant 3", "Participant-3"),
        *((it, "p1") for it in ("anna.berg1985", "Anna Berg 2", "Jo 2", "tom1", "李伟2", "Rose")),
    ],
)
def test_only_codes_are_kept_and_pictures_keep_their_names(path, label, code):
    rows = "".join(f"{time},5,5,rose.jpg,{label},by {label}\n" for time in (0, 2))
    recording = read_one(path, "time_ms,x_px,y_px,stimulus,participant,trial\n" + rows)
    assert (recording.participant, recording.trials.stimulus[0]) == (code, "rose.jpg")
    assert ("[name]" in recording.variables.value[0]) == (code == "p1")


@pytest.mark.parametrize("none", ["", "NA", "."])
def test_a_mark_for_no_value_is_no_picture(path, none):
    rows = "".join(f"{n * 10},9,9,{'a.png' if 5 < n < 15 else none}\n" for n in range(20))
    assert list(read_one(path, f"time_ms,x_px,y_px,stimulus\n{rows}").trials.stimulus) == ["a.png"]


def test_a_distance_in_centimetres_is_refused(path):
    with pytest.raises(GazerigError, match="distance_mm is about 65"):
        read_one(path, "time_ms,x_px,y_px,distance_mm\n0,9,9,65\n10,9,9,65\n20,9,9,0\n")
