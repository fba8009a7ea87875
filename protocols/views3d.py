"""Free viewing of rendered 3D objects, for visual attention complexity."""

from gazerig.experiment import Session


def run(session: Session) -> None:
    session.calibrate()
    session.instruct("instructions")
    # Practice, then the blocks, with a break and a calibration check between them.
    for trial in session.trials():
        session.check_fixation()
        session.show(trial, seconds=session.settings.viewing_s)
