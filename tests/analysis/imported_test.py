"""What other software's recordings bring into the analysis."""

from dataclasses import replace

import numpy as np
import pytest
from recordings import SCREEN, make_recording, make_stimuli, trial, write, write_recording

from gazerig.analysis import analyze, load_cohort
from gazerig.analysis.events import detect_events
from gazerig.session import GazerigError
from gazerig.session.recording import conform

LOOKS = [(200, 200), (400, 300), (250, 250)]


def imported(participant="P1", **options):
    return make_recording(participant, [trial("a.png", LOOKS)], source={}, **options)


@pytest.mark.parametrize(("cause", "loss"), [("paused", 0), ("stream", 0.36)])
def test_a_pause_in_the_recording_is_no_loss(tmp_path, cause, loss):
    recording = imported()
    recording.samples = recording.samples[~recording.samples["time_s"].between(1.802, 2.198)]
    recording.gaps = conform("gaps", [{"start_s": 1.8, "end_s": 2.2, "cause": cause}])
    write(tmp_path, recording)
    assert load_cohort(tmp_path).all_trials["data_loss"][0] == pytest.approx(loss, abs=0.01)


def test_a_block_at_a_lower_rate_is_no_loss(tmp_path):
    write(tmp_path, imported(sample_rate_hz=500))
    assert load_cohort(tmp_path).trials["data_loss"][0] == pytest.approx(0, abs=0.01)


def test_people_who_sat_nearer_or_further_are_one_cohort(tmp_path):
    for number, distance_mm in enumerate([540, 650, 760]):
        recording = imported(f"P{number}", screen=replace(SCREEN, distance_mm=distance_mm))
        recording.samples["distance_mm"] = np.float32(distance_mm)
        write(tmp_path, recording)
    cohort = load_cohort(tmp_path)
    assert list(cohort.quality["distance_mm"]) == [540, 650, 760]
    assert cohort.screen.distance_mm == 650


def test_the_drift_checks_fixation_stays_out_when_recording_starts_with_the_picture(tmp_path):
    recording = imported()
    recording.trials["fixation_check"] = False
    recording.samples = recording.samples[recording.samples["time_s"] >= 1.5]
    write(tmp_path, recording)
    assert load_cohort(tmp_path).fixations["x_px"].round(-1).tolist() == [200, 400, 250]


def test_the_operators_distance_gives_the_degrees_where_the_tracker_has_none():
    def amplitude(**attrs):
        events = detect_events(make_recording("P1", [trial("a.png", LOOKS)], **attrs), "eyelink")
        return events["amplitude_deg"].max()

    assert amplitude(intake={"distance_mm": 500}) / amplitude() == pytest.approx(
        573 / 500, abs=0.01
    )


def test_a_picture_of_another_shape_and_gaze_off_it_are_noted(tmp_path):
    stimuli = make_stimuli(tmp_path / "set", size=(240, 240))
    write_recording(tmp_path, "P1", [trial("a.png", [(20, 20), (600, 30)])])
    notes = " ".join(load_cohort(tmp_path, stimuli=stimuli).notes)
    assert "another shape" in notes and "100% of the fixations lie off" in notes


def test_a_labs_own_file_in_the_output_folder_is_never_replaced(tmp_path):
    write(tmp_path / "data", imported())
    (own := tmp_path / "fixations.csv").write_text("raw", "utf-8")
    with pytest.raises(GazerigError, match="not from an earlier analysis"):
        analyze(tmp_path / "data", tmp_path, jobs=1)
    assert own.read_text("utf-8") == "raw" and not (tmp_path / "report.html").exists()


def test_a_bad_file_of_an_excluded_participant_stops_nothing(tmp_path):
    write(tmp_path / "data", imported())
    (tmp_path / "data/P2_study.h5").write_bytes(b"torn")
    settings = {"exclusions": {"named": [{"participant": "P2", "reason": "asleep"}]}}
    result = analyze(tmp_path / "data", tmp_path / "out", settings=settings, jobs=1)
    assert (result.participants, len(result.failed)) == (1, 1)
