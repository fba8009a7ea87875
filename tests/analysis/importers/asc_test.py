import gzip
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from importing import read_one, remarks
from numpy.testing import assert_allclose

from gazerig.analysis.importers import asc
from gazerig.session.errors import GazerigError

NAN = np.nan
GAZE = ["left_x_px", "left_y_px", "left_pupil", "right_x_px", "right_y_px", "right_pupil"]


def block(lines, *, eyes="LEFT", options="", rate=500, units="GAZE", start=1000, end="1010"):
    return (
        f"START\t{start} \t{eyes}\tSAMPLES\tEVENTS\nPRESCALER\t1\nPUPIL\tAREA\n"
        f"SAMPLES\t{units}\t{eyes}\tRATE\t{rate}.00\tTRACKING\tCR\tFILTER\t2{options}\n"
        + "".join(f"{line}\n" for line in lines)
        + (f"END\t{end} \tSAMPLES\tEVENTS\tRES\t35.1\t35.1\n" if end else "")
    )


def steady(*stamps):
    return [f"{stamp}\t  100.5\t  200.5\t  900.0\t..." for stamp in stamps]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "p1.asc"


def test_real_files_have_the_counted_contents(shared_data):
    counts = json.loads((shared_data / "eyelink/counts.json").read_text(encoding="utf-8"))
    assert len(counts) >= 19
    for name, expected in counts.items():
        recording = read_one(shared_data / "eyelink" / name)
        samples, events = recording.samples, recording.events
        first = "right" if expected["eyes"] == ["RIGHT"] else "left"
        fixations = events.eye[events.kind == "fixation"]
        found = {
            "samples": len(samples),
            "samples_first_x_missing": samples[f"{first}_x_px"].isna().sum(),
            "efix_L": (fixations == "left").sum(),
            "efix_R": (fixations == "right").sum(),
            "esacc": (events.kind == "saccade").sum(),
            "eblink": (events.kind == "blink").sum(),
            "msg": len(recording.messages),
            "validation_summaries": recording.validation_points.groupby(
                ["validation", "eye"]
            ).ngroups,
        }
        assert found == {key: expected[key] for key in found}, name
        assert len(recording.trials) == (expected["trialid"] or expected["start"] or 1), name
        assert [recording.sample_rate_hz] == (expected["rate_hz"] or [500]), name
        assert recording.complete == (expected["start"] == expected["end"]), name
        assert (np.diff(samples.time_s) > 0).all(), name


def test_values_match_the_lines_of_a_real_remote_file(shared_data):
    path = shared_data / "eyelink/sr_monoRemote500.asc.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    rows = [line.split() for line in lines if line[:1].isdigit()]
    expected = [[NAN if row[at] == "." else float(row[at]) for at in (0, 1, 2, 7)] for row in rows]
    samples = read_one(path).samples
    found = samples[["time_s", "left_x_px", "left_y_px", "sticker_distance_mm"]] * [1000, 1, 1, 1]
    assert_allclose(found, expected, rtol=1e-7)


def test_real_2000_hz_samples_are_half_a_millisecond_apart(shared_data):
    steps = np.diff(read_one(shared_data / "eyelink/sr_mono2000.asc.gz").samples.time_s)
    assert np.isclose(steps, 0.0005).sum() == len(steps) - 3


def test_real_validation_and_variables(shared_data):
    recording = read_one(shared_data / "eyelink/fdbeye_reading.asc.gz")
    [validation] = recording.validations.itertuples()
    assert (validation.mean_deg, validation.worst_deg) == pytest.approx((0.265, 0.55))
    assert (validation.eyes, validation.calibration) == ("both", 1)
    point = recording.validation_points.iloc[0]
    assert (point.gaze_x_px, point.gaze_y_px, point.accuracy_deg) == (626, 506, 0.37)
    assert list(recording.trials.stimulus) == ["story01.png", "story02.png", "story03.png"]
    assert list(recording.variables.query("name == 'trial_num'").value) == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("options", "tail", "distance"),
    [
        ("", "", NAN),
        ("", "\t...", NAN),
        ("\tINPUT", "\t  127.0\t...", NAN),
        ("\tHTARGET", "\t...", NAN),
        ("\tHTARGET\tVEL\tINPUT", "\t 1.0\t 2.0\t 127.0\t...", NAN),
        ("\tHTARGET", "\t... \t 5069.0\t 3637.0\t  577.5 .............", 577.5),
        ("\tHTARGET\tINPUT", "\t 0.0\tI.C \t 5069.0\t 3637.0\t  577.5\t.............", 577.5),
        ("\tHTARGET", "\t 5069.0\t 3637.0\t  577.5", 577.5),
    ],
)
@pytest.mark.parametrize(
    "change", [("", ""), ("\n", "\r\n"), ("\n", "\r"), ("\n", "\n\n"), ("\t", " ")]
)
def test_extra_columns_leave_gaze_in_place(path, options, tail, distance, change):
    lines = [f"1000\t   .\t   .\t    0.0{tail}", f"1002\t  100.5\t  200.5\t  900.0{tail}"]
    samples = read_one(path, block(lines, options=options).replace(*change)).samples
    assert_allclose(samples[GAZE[:3]], [[NAN] * 3, [100.5, 200.5, 900]])
    assert_allclose(samples.sticker_distance_mm, [distance] * 2)


def test_each_eye_is_lost_by_itself_and_eyes_may_change(path):
    both = [
        "1000\t .\t .\t 0.0\t 4.0\t 5.0\t 6.0\t.....",
        "1002\t 1.0\t 2.0\t 3.0\t .\t .\t 0.0\t.....",
    ]
    text = block(both, eyes="LEFT\tRIGHT") + block(steady(2000), eyes="RIGHT", start=2000, end=2002)
    recording = read_one(path, text)
    expected = [[NAN] * 3 + [4, 5, 6], [1, 2, 3] + [NAN] * 3, [NAN] * 3 + [100.5, 200.5, 900]]
    assert_allclose(recording.samples[GAZE], expected)
    assert list(recording.gaps.cause) == ["paused"]


@pytest.mark.parametrize(
    "stamps",
    [(1000, 1001, 1001, 1002, 1002, 1003), (1000.5, 1001.0, 1001.5, 1002.0, 1002.5, 1003.0)],
)
def test_2000_hz(path, stamps):
    samples = read_one(path, block(steady(*stamps), rate=2000)).samples
    assert_allclose(samples.time_s, 1.0005 + 0.0005 * np.arange(6))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_non_ascii_messages(path, encoding):
    text = block([*steady(1000), "MSG\t1001 Größe 5 €", *steady(1002)])
    recording = read_one(path, text.encode(encoding))
    assert list(recording.messages.text) == ["Größe 5 €"]
    assert list(recording.samples.left_x_px) == [100.5] * 2


def test_calibration_after_a_block_with_no_end_is_not_samples(path):
    calibration = (
        "MSG\t5000 !CAL\n>>>>>>> CALIBRATION (HV9,P-CR) FOR LEFT: <<<<<<<<<\n"
        "MSG\t5000 !CAL eye check box: (L,R,T,B)\n\t  -76     7   -83     8\n"
        "MSG\t5000 !CAL Cal coeff:\n   5276.9  200.85 -27.053  1.0835\n"
        "MSG\t5001 a list:\n1 2 3 4\n2nd line\nEND of it\n"
    )
    text = (
        block(steady(1000, 1002), end="") + calibration + block(steady(6000), start=6000, end=6002)
    )
    recording = read_one(path, text)
    assert_allclose(recording.samples.time_s, [1, 1.002, 6])
    assert_allclose(recording.trials[["onset_s", "offset_s"]], [[1, 1.004], [6, 6.002]])
    assert recording.messages.text.iloc[-1] == "a list:\n1 2 3 4\n2nd line\nEND of it"
    assert not recording.complete


@pytest.mark.parametrize("cut", ["1004\t  100.5\t  200.5\t  9", "1004\t  10", "EFIX L   1000\t10"])
def test_a_cut_last_line_is_left_out(path, cut):
    recording = read_one(path, block(steady(1000, 1002), end="") + cut)
    assert len(recording.samples) == 2
    assert "cut short" in remarks(recording)


def test_decimal_commas(path):
    lines = ["1000\t  100,5\t  200,5\t  900,0\t...", "EFIX L   1000\t1002\t4\t 100,5\t 200,5\t 900"]
    recording = read_one(path, block(lines))
    assert recording.samples.left_x_px[0] == recording.events.x_px[0] == 100.5


@pytest.mark.parametrize(
    "message",
    [
        "GAZE_COORDS 0.00 0.00 1024.00 768.00",
        "GAZE_COORDS 0.00 0.00 1023.00 767.00",
        "DISPLAY_COORDS = 0 0 1023 767",
        "0 DISPLAY_COORDS 0 0 1024 768",
    ],
)
def test_the_files_screen_outranks_the_option(path, message):
    recording = read_one(path, f"MSG\t1 {message}\n" + block(steady(1000)))
    assert recording.screen.size_px == (1024, 768)
    assert "--screen-px was not used" in remarks(recording)


def test_coordinates_from_the_centre_become_top_left(path):
    recording = read_one(path, "MSG\t1 GAZE_COORDS -512 384 512 -384\n" + block(steady(1000)))
    assert_allclose(recording.samples[GAZE[:2]], [[612.5, 183.5]])


def test_a_poor_eye_is_not_used(path):
    report = "MSG\t9 !CAL VALIDATION HV9 LR {} ERROR {} avg. 3.0 max  OFFSET 0.1 deg. 1,2 pix.\n"
    text = report.format("LEFT  POOR", 2.5) + report.format("RIGHT FAIR", 0.7) + block(steady(1000))
    [validation] = read_one(path, text).validations.itertuples()
    assert (validation.eyes, validation.mean_deg, validation.passed) == ("right", 0.7, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (block(steady(1000), units="HREF"), "line 4: its samples are in HREF"),
        (block(steady(1000), units="PUPIL"), "raw PUPIL"),
        (
            block([*steady(1000), "SFIX L 1", "1002\t 100.5\t 2x0\t 1.0\t..."]),
            "line 7: cannot read",
        ),
        (block([*steady(1000), "1002\t  100.5", *steady(1004)]), "line 6: cannot read"),
        (block(steady(1000, 1004, 1002)), "line 7: time runs backwards"),
        (block(["EFIX L 1000 x"]), "line 5: cannot read"),
        ("** CONVERTED\nMSG\t1 hello\n", "neither gaze samples nor fixations"),
        (
            "MSG\t1 GAZE_COORDS 0 0 799 599\nMSG\t2 GAZE_COORDS 0 0 1023 767\n",
            "1024x768 and 800x600",
        ),
        pytest.param("** CONVERTED\n" + "x" * 2**21, "1 MB", id="long line"),
    ],
)
def test_refusals(path, text, message):
    with pytest.raises(GazerigError, match=message):
        read_one(path, text)


def test_geometry_is_never_guessed(path):
    with pytest.raises(GazerigError, match="Add --screen-mm WxH --distance-mm D"):
        read_one(path, block(steady(1000)), screen_mm=None, distance_mm=None)


def test_a_cut_gzip_file_is_refused(tmp_path):
    packed = gzip.compress(block(steady(*range(1000, 3000))).encode())
    with pytest.raises(GazerigError, match="Copy it again"):
        read_one(tmp_path / "p1.asc.gz", packed[: len(packed) // 2])


@given(
    st.lists(st.one_of(st.none(), st.integers(-9999, 99999)), min_size=2, max_size=20),
    st.integers(60, 400),
)
def test_any_samples_in_pieces_of_any_size(values, size):
    lines = []
    for number, value in enumerate(values):
        gaze = "   .\t   .\t  0.0" if value is None else f"{value / 10:7.1f}\t  1.5\t 900.0"
        lines += [f"{1000 + number // 2}\t{gaze}\t...", *["MSG\t1000 note"] * (number % 3 == 0)]
    text = block(lines, rate=2000).encode()
    pieces = [text[start : start + size] for start in range(0, len(text), size)]
    samples = asc.parse_asc(pieces, "p1.asc", "EyeLink ASC").samples
    assert_allclose(samples["left_x_px"] * 10, pd.Series(values, dtype=float), rtol=1e-6)
    assert_allclose(samples["time_s"], 1 + 0.0005 * np.arange(len(values)))
