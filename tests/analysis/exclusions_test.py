import numpy as np
import pytest
from recordings import SCREEN, make_recording, trial

from gazerig.analysis import ExclusionRules, judge_session, trial_quality
from gazerig.analysis.events import gaze_stream

LOOKS = [(200, 200), (400, 300), (250, 330)]


def judged(*trials, rules=None, **options):
    trials = [trial("a.png", LOOKS, **columns) for columns in trials]
    return judge_session(make_recording("P1", trials, **options), rules and ExclusionRules(**rules))


@pytest.mark.parametrize(
    ("trials", "reason", "usable"),
    [
        ([{}, {}], "", 2),
        ([{}, {"lost": 0.45}], "", 2),
        ([{}, {}, {"lost": 0.6}], "", 2),
        ([{"lost": 0.45}] * 2, "data loss 4", 2),
        ([{}, {"lost": 0.55}, {"lost": 0.55}], "only 1 of 3 trials are usable", 1),
        ([{"practice": True, "lost": 1}, {"status": "superseded", "lost": 1}, {}], "", 1),
        ([{"status": "interrupted", "offset_s": np.nan}], "no complete trial", 0),
        ([], "no complete trial", 0),
    ],
)
def test_default_rules(trials, reason, usable):
    verdict = judged(*trials)
    assert verdict.included == (not reason)
    assert verdict.reason.startswith(reason)
    assert verdict.usable_trials == usable
    assert verdict.trials["included"].sum() == (0 if reason else usable)


def test_a_poor_validation_excludes_only_the_trials_recorded_under_it():
    validations = [
        {"time_s": 0.1, "mean_deg": 3.0, "outcome": "retried"},
        {"time_s": 0.5, "mean_deg": 0.5, "outcome": "accepted"},
        {"time_s": 4.3, "mean_deg": 1.9, "outcome": "overridden"},
        {"time_s": 9.0, "mean_deg": 0.8, "purpose": "final"},
    ]
    verdict = judged({}, {}, {}, validations=validations)
    assert list(verdict.trials["reason"]) == ["", "", "validation error 1.90° is over 1.5°"]
    assert verdict.quality["final_accuracy_deg"] == 0.8
    assert verdict.quality["overrides"] == 1


def test_what_was_not_measured_excludes_nobody():
    verdict = judged({}, validations=[])
    assert verdict.included
    assert np.isnan(verdict.quality["accuracy_deg"])


def test_limits_can_be_lifted_and_added():
    rules = {"max_trial_loss": None, "max_session_loss": None, "max_dropped_frames": 0}
    verdict = judged({"lost": 0.9}, {"dropped_frames": 2}, rules=rules)
    assert list(verdict.trials["reason"]) == ["", "2 dropped frames is over 0"]
    assert "lost" not in " ".join(ExclusionRules(**rules).describe())


def test_named_exclusions_keep_their_reasons():
    one = {"participant": "P1", "trial": 2, "reason": "sneezed"}
    assert list(judged({}, {}, rules={"named": [one]}).trials["reason"]) == ["", "sneezed"]
    assert judged({}, rules={"named": [{"participant": "P1", "reason": "slept"}]}).reason == "slept"


def test_samples_that_never_arrived_are_lost_too():
    recording = make_recording("P1", [trial("a.png", LOOKS)])
    onset, offset = recording.trials.loc[0, ["onset_s", "offset_s"]]
    recording.samples = recording.samples[recording.samples["time_s"] < (onset + 3 * offset) / 4]
    quality = judge_session(recording).quality
    assert quality["data_loss"] == pytest.approx(0.25, abs=0.01)
    assert quality["effective_rate_hz"] == pytest.approx(0.75 * 250, abs=2)


@pytest.mark.parametrize("block", [1 << 18, 200])
def test_precision_is_the_noise_and_not_the_saccades(block, monkeypatch):
    monkeypatch.setattr(trial_quality, "_BLOCK_SAMPLES", block)
    recording = make_recording("P1", [trial("a.png", LOOKS * 4, lost=0.1)])
    row = trial_quality.measure_trials(recording, gaze_stream(recording)).iloc[0]
    # 0.1 px on each axis of each eye: the mean of two eyes has a 2-D SD of 0.1 px.
    assert row["std_deg"] == pytest.approx(0.1 / SCREEN.px_per_deg, rel=0.2)
    assert row["rms_s2s_deg"] == pytest.approx(0.1 * 2**0.5 / SCREEN.px_per_deg, rel=0.2)
    assert row["data_loss"] == pytest.approx(0.1, abs=0.01)
