"""Rating of synthesized textures, each shown to the right of its input."""

from gazerig.experiment import Session


def run(session: Session) -> None:
    session.calibrate()
    session.instruct("instructions")
    # The sample pairs, then the others in random order.
    for trial in session.trials():
        session.check_fixation()
        session.show(trial, seconds=session.settings.viewing_s)
        session.ask_rating(trial)
