import math

import pytest
from rehearsal import Cue, Rehearsal, each_trial_once

from gazerig.experiment.scenes import Pictures, Text, ValidationPlot
from gazerig.experiment.settings import CalibrationSettings
from gazerig.experiment.validation import Validation, measure_target
from gazerig.session import Screen
from gazerig.session.schema import blank_samples

SCREEN = Screen(1920, 1080, 576.0, 324.0, 1100.0)


def points(eye, errors, loss=0.0):
    fixed = {"eye": eye, "rms_s2s_deg": 0.1, "std_deg": 0.1, "data_loss": loss}
    return [fixed | {"accuracy_deg": error} for error in errors]


@pytest.mark.parametrize(
    ("left", "right", "both_eyes", "passed", "eyes"),
    [
        ([0.5, 1.5], [0.2, 0.3], False, True, "both"),
        ([0.1, 1.6], [0.2, 0.3], False, True, "right"),
        ([0.1, 1.6], [0.2, 0.3], True, False, "right"),
        ([1.1, 1.0], [1.2, 1.1], False, False, "both"),
        ([1.1, 1.0], [4.0, 4.0], False, False, "left"),
        ([0.1, math.nan], [math.nan, math.nan], False, False, "left"),
    ],
)
def test_the_gate(left, right, both_eyes, passed, eyes):
    limits = CalibrationSettings(both_eyes=both_eyes)
    validation = Validation(points("left", left) + points("right", right), limits)
    assert (validation.passed, validation.eyes) == (passed, eyes)


def test_accurate_gaze_with_much_loss_fails():
    assert not Validation(points("left", [0.1, 0.1], loss=0.3), CalibrationSettings()).passed


def test_a_known_offset_and_loss_are_measured():
    samples = blank_samples(200)  # of the 250 in a window
    samples["time_s"] = [number / 500 for number in range(200)]
    samples["left_x_px"], samples["left_y_px"] = 960 + 64, 540
    left, right = measure_target(SCREEN, samples, (960, 540), "both", 500)
    assert left["accuracy_deg"] == pytest.approx(math.degrees(math.atan(64 * 0.3 / 1100)))
    assert left["data_loss"] == pytest.approx(0.2) and left["std_deg"] == pytest.approx(0, abs=1e-6)
    assert math.isnan(right["accuracy_deg"]) and right["data_loss"] == 1


def settings(tmp_path, text):
    (tmp_path / "own.yaml").write_text(text, "utf-8")
    return tmp_path / "own.yaml"


STRICT = "calibration: {mean_deg: 0.001, worst_deg: 0.001}"


def test_a_failed_validation_cannot_be_accepted_and_an_override_needs_a_reason(tmp_path):
    cues = [
        Cue(ValidationPlot, ["space", "r"]),
        Cue(ValidationPlot, ["o"], nth=2),
        Cue(Text, ["return"], text="Why go on"),
        Cue(ValidationPlot, ["o"], nth=3),
        Cue(Text, [*"lashez", "backspace", "s", "return"], text="Why go on", nth=2),
    ]
    session = Rehearsal(tmp_path, *cues).run(settings(tmp_path, STRICT), trials=1)
    assert list(session.validations["outcome"]) == ["retried", "overridden", "recorded"]
    assert session.validations["reason"][1] == "lashes"
    assert session.complete and len(session.calibrations) == 2


def test_no_picture_is_shown_to_someone_who_never_passes(tmp_path):
    rehearsal = Rehearsal(tmp_path)
    session = rehearsal.run(settings(tmp_path, STRICT))
    assert session.trials.empty and not session.complete
    assert list(session.validations["outcome"]) == ["retried"] * 4 + ["ended"]
    assert rehearsal.outcome.status.state == "excluded"


def test_a_fixation_time_out_leads_to_recalibration(tmp_path):
    file = settings(tmp_path, "fixation_check: {radius_deg: 0.001}")
    session = Rehearsal(tmp_path).run(file, trials=1)
    checks = session.fixation_checks
    assert list(checks["passed"]) == [False, False]
    assert checks["offset_s"][0] < session.calibrations["time_s"].iloc[-1] < checks["onset_s"][1]
    assert not session.trials["fixation_check"][0]


def test_the_fixation_check_can_be_turned_off(tmp_path):
    session = Rehearsal(tmp_path).run(settings(tmp_path, "fixation_check: {enabled: false}"))
    assert session.fixation_checks.empty and each_trial_once(session)


def test_a_check_between_blocks_recalibrates_only_if_it_fails(tmp_path):
    def slip(rehearsal):
        measure = rehearsal.device.read
        calibrate = rehearsal.device.calibrate

        def shifted():
            samples = measure().copy()
            samples["left_x_px"] += 110
            samples["right_x_px"] += 110
            return samples

        def mended():
            rehearsal.device.read = measure
            return calibrate()

        rehearsal.device.read, rehearsal.device.calibrate = shifted, mended

    rehearsal = Rehearsal(tmp_path, Cue(Pictures, slip, nth=2))
    session = rehearsal.run(settings(tmp_path, "calibration: {worst_deg: 3}"))
    checks = session.validations.query("purpose == 'check'")
    assert list(checks["passed"]) == [False, True]
    later = session.calibrations["time_s"]
    assert later.between(*checks["time_s"]).any() and not (later > checks["time_s"].iloc[1]).any()
