"""Both built-in studies, and a lab's own, from start to end."""

import numpy as np
import pytest
from rehearsal import Cue, Rehearsal, attempts, each_trial_once, make_pictures

from gazerig.experiment.scenes import Pictures, Rating
from gazerig.protocols import init_study, load_protocol, run_pilot
from gazerig.protocols.rigs import PAPER_RIGS
from gazerig.session import GazerigError, load_session


def test_the_built_in_studies_have_the_papers_numbers():
    views, textures = (load_protocol(name).settings for name in ("views3d", "textures"))
    assert (views.viewing_s, views.blocks, views.calibration.points) == (3, 3, 13)
    assert (views.calibration.mean_deg, views.calibration.worst_deg) == (1, 1.5)
    assert (textures.viewing_s, textures.rating_steps, textures.calibration.worst_deg) == (10, 5, 2)
    assert PAPER_RIGS["views3d"].geometry.px_per_deg == pytest.approx(64, abs=0.01)


def test_views3d_has_practice_blocks_checks_and_a_last_validation(tmp_path):
    make_pictures(tmp_path / "pictures", 6, practice=5)
    rehearsal = Rehearsal(tmp_path)
    session = rehearsal.run()
    trials = session.trials
    assert session.complete and session.simulated and each_trial_once(session)
    assert list(trials["block"]) == [0, 0, 0, 0, 1, 1, 2, 2, 3, 3]
    assert list(trials["practice"]) == [True] * 4 + [False] * 6
    assert (trials["offset_s"] - trials["onset_s"]).to_numpy() == pytest.approx(3)
    assert set(trials["timing"]) == {"clock"} and set(trials["frames"]) == {180}
    assert set(trials["left_px"]) == {800} and set(trials["top_px"]) == {420}
    assert list(session.validations["purpose"]).count("check") == 2
    assert session.validations["purpose"].iloc[-1] == "final"
    assert len(session.validation_points) == 2 * 13 * len(session.validations)
    assert np.median(np.diff(session.samples["time_s"])) == pytest.approx(0.002, rel=1e-3)
    assert session.attrs["intake"]["acuity"]
    assert any("sticker" in text for text in rehearsal.texts())
    assert sum("Take a break" in text for text in rehearsal.texts()) == 2
    assert rehearsal.outcome.status.state == "done"


def test_a_rating_counts_only_after_the_prompt(tmp_path):
    early = Cue(Pictures, ["1"], after_s=9.85)
    session = Rehearsal(tmp_path, early, Cue(Rating, ["7", "x", "4"], after_s=0.15)).run("textures")
    first = session.trials.iloc[0]
    assert (first["rating"], first["response_device"]) == (4, "keyboard")
    assert first["response_time_s"] == pytest.approx(0.2, abs=0.06)
    assert first["input_left_px"] + first["input_width_px"] + 64 == first["left_px"]
    assert session.trials["rating"].between(1, 5).all()


@pytest.mark.parametrize("tracker", ["sim-eyelink", "sim-tobii"])
@pytest.mark.parametrize("protocol", ["views3d", "textures"])
def test_either_study_runs_on_either_tracker(tmp_path, protocol, tracker):
    session = Rehearsal(tmp_path).run(protocol, tracker=tracker, trials=1)
    assert session.complete and attempts(session) == [(1, 1, "complete")]


SCRIPT = """
def run(session):
    session.calibrate()
    session.instruct("welcome")
    ring = session.visual("Circle", radius=20)
    for trial in session.trials():
        seen = []

        def follow(seconds):
            ring.draw()
            seen.append(session.gaze())
            return seconds > 1

        session.show(trial, each_frame=follow)
        session.record("frames_with_gaze", sum(gaze is not None for gaze in seen))
        session.ask("familiar", "Seen it before?", ["y", "n"])
"""


def test_a_labs_own_script_draws_reads_gaze_and_stores_its_answers(tmp_path):
    script, settings, rig = init_study(tmp_path / "my study")
    script.write_text(SCRIPT, "utf-8")
    with settings.open("a", encoding="utf-8") as file:
        file.write("extra:\n  welcome: ようこそ\n")
    rehearsal = Rehearsal(tmp_path)
    session = rehearsal.run(script, rig=rig, trials=2)
    assert rehearsal.outcome.path.name == "P01_my-study.h5" and "ようこそ" in rehearsal.texts()
    values = session.variables.groupby("name")["value"].agg(list)
    assert all(int(count) > 30 for count in values["frames_with_gaze"])
    assert len(values["familiar"]) == 2 and set(values["familiar"]) <= {"y", "n"}
    assert (session.trials["offset_s"] - session.trials["onset_s"]).between(1, 1.1).all()
    assert session.runs["script"][0] == SCRIPT


def test_init_overwrites_nothing_and_its_example_rig_runs_no_real_tracker(tmp_path):
    script, _, rig = init_study(tmp_path / "study", based_on="textures")
    assert load_protocol(script).settings.layout == "pair"
    with pytest.raises(GazerigError, match="exists"):
        init_study(tmp_path / "study")
    with pytest.raises(GazerigError, match="example numbers"):
        Rehearsal(tmp_path).run(script, rig=rig, tracker=None)


def test_a_pilot_is_seeded_and_has_someone_who_cannot_be_tracked(tmp_path):
    given = {"participants": 3, "stimuli": make_pictures(tmp_path / "pictures"), "untrackable": 1}
    first, again = (run_pilot("textures", out=tmp_path / name, **given) for name in "ab")
    other = run_pilot("textures", out=tmp_path / "c", seed=1, **given | {"untrackable": 0})
    assert sum(outcome.complete for outcome in first.outcomes) == 2
    assert 4 * 10 < first.session_s < 400
    for paths in zip(first.paths, again.paths, other.paths, strict=True):
        one, same, different = (load_session(path).samples for path in paths)
        assert one.equals(same) and not one.equals(different)
    with pytest.raises(GazerigError, match="Choose another folder"):
        run_pilot("textures", out=tmp_path / "a", **given)
