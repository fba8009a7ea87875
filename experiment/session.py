"""The vocabulary of a protocol script."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import count
from typing import Any, TypeVar

from gazerig.experiment.dialogs import choose
from gazerig.experiment.display.base import Press
from gazerig.experiment.inert import Inert, is_visual
from gazerig.experiment.ledger import Ledger
from gazerig.experiment.loop import BLANK, FrameLoop, Shown
from gazerig.experiment.responses import ASKED, await_response, key_name
from gazerig.experiment.scenes import Choice, Rating, Scene, Text
from gazerig.experiment.showing import TrialRunner
from gazerig.experiment.study import Study, Trial
from gazerig.experiment.supervisor import Supervisor
from gazerig.session.errors import GazerigError

Key = TypeVar("Key")
_FEEDBACK_S = 0.2


class Session:
    """What a protocol's `run(session)` is given.

    Every method keeps recording while it waits. If the operator or a fault interrupts one, the
    session sees to that and repeats the step, so a script has no error handling to write.
    """

    def __init__(
        self,
        loop: FrameLoop,
        study: Study,
        participant: str,
        ledger: Ledger,
        supervisor: Supervisor,
    ):
        self.settings, self.screen = study.settings, study.rig.geometry
        self.participant = participant
        self._loop, self._ledger, self._supervisor = loop, ledger, supervisor
        self._runner = TrialRunner(loop, study, ledger, self._supervisor)

    def calibrate(self) -> None:
        """Position the head, calibrate and validate, until the operator accepts the result."""
        self._supervisor.wanted = "calibration"
        self._supervisor.attend()

    def check_calibration(self) -> None:
        """Validate, and calibrate again only if that fails."""
        self._supervisor.want_check()
        self._supervisor.attend()

    def instruct(self, name: str) -> None:
        """Show the text of that name, from `texts` or `extra` in the YAML file, until SPACE."""
        texts = self.settings.texts.model_dump() | self.settings.extra
        if name not in texts:
            raise GazerigError(f"The protocol has no text `{name}`. Add it under `extra`.")
        self.say(str(texts[name]))

    def say(self, text: str) -> None:
        """Show `text` until SPACE."""
        scene = Text(text, (Choice("continue", "space", self.settings.texts.proceed),))
        self._supervisor.repeat(lambda: choose(self._loop, scene))

    def trials(self) -> Iterator[Trial]:
        """The trials still to do: practice, then each block, with breaks and calibration checks.

        A trial is finished, and synced to disk, when it is rated or when the loop's body ends.
        """
        self._runner.close()  # An earlier loop may have been left by `break`.
        self._ledger.offer_again()
        block = None
        while True:
            self._supervisor.attend()
            if not (waiting := self._ledger.waiting()):
                return
            trial = waiting[0]
            self._ledger.report(trial)
            if block is None or trial.block > block:
                self._open_block(trial.block, block)
                block = trial.block
                continue
            self._runner.prepare(*waiting[:2])
            yield trial
            self._runner.close()
            self._ledger.report(trial)

    def check_fixation(self) -> None:
        """Wait for gaze on a central target, unless the YAML file turns the check off."""
        self._runner.check_fixation()

    def show(
        self,
        trial: Trial,
        *,
        seconds: float | None = None,
        each_frame: Callable[[float], Any] | None = None,
    ) -> None:
        """Show the trial's picture or pair for `seconds` (default `viewing_s`), then a blank.

        `each_frame(seconds_since_onset)` may draw over it, and ends it by returning True.
        """
        self._runner.show(
            trial, self.settings.viewing_s if seconds is None else seconds, each_frame
        )

    def ask_rating(self, trial: Trial) -> int:
        """Ask for a rating by number row, keypad or mouse. Returns once it is on the disk."""
        row, texts = self._runner.shown(trial), self.settings.texts
        if "rating" in row:
            raise GazerigError(f"Trial {trial.number} is already rated. Use `ask` for more.")
        steps = self.settings.rating_steps
        labels = trial.stimulus, texts.rating, texts.rating_low, texts.rating_high, steps
        keys = [str(number) for number in range(1, steps + 1)]
        press, response_s = self._respond(Rating(*labels), keys)
        rating = int(press.key)
        self._ledger.finish(
            row, rating=rating, response_time_s=response_s, response_device=press.device
        )
        self._supervisor.commit()
        self._ledger.report(trial)
        self._supervisor.repeat(lambda: self._loop.hold(Rating(*labels, rating), _FEEDBACK_S))
        return rating

    def ask(self, name: str, text: str, keys: Iterable[Key]) -> Key:
        """Show `text` until one of `keys` is pressed; record that key as `name`, and return it."""
        given = {key_name(key): key for key in keys}
        if not given:
            raise GazerigError(f"The question `{name}` has no keys. List some.")
        scene = Text(text, tuple(Choice(key, key, "") for key in given))
        self.record(name + ASKED, self._loop.clock.now())
        press, response_s = self._respond(scene, given)
        self.record(name, given[press.key])
        self.record(f"{name}_response_time_s", response_s)
        self._supervisor.commit()
        return given[press.key]

    def present(self, each_frame: Callable[[float], Any], *, seconds: float) -> None:
        """A screen of the script's own, outside any trial; `each_frame` is as in `show`."""
        self._supervisor.repeat(
            lambda: self._loop.present(BLANK, seconds, Shown(), each_frame=each_frame),
            needs_gaze=True,
        )

    def wait(self, seconds: float) -> None:
        """Show the background for that long."""
        self._supervisor.repeat(lambda: self._loop.hold(BLANK, seconds))

    def record(self, name: str, value: Any) -> None:
        """Store a value in `/variables`, with the current trial or else as trial 0."""
        self._runner.record(str(name), str(value))

    def log(self, text: str) -> None:
        """Store `text` in `/messages`, with the time."""
        self._loop.recorder.message(str(text))

    def gaze(self) -> tuple[float, float] | None:
        """The newest gaze, in pixels from the top left; None while the eyes are not seen."""
        return self._loop.monitor.gaze()

    def to_window(self, x_px: float, y_px: float) -> tuple[float, float]:
        """A screen position as a PsychoPy `pos`: pixels from the centre, y up."""
        x0, y0 = self.screen.centre_px
        zoom = self.window.size[0] / self.screen.width_px if self.window else 1.0
        return (x_px - x0) * zoom, (y0 - y_px) * zoom

    def visual(self, name: str, *args: Any, **options: Any) -> Any:
        """Make `psychopy.visual.<name>` on the window; with no window, one that does nothing."""
        if not is_visual(name):
            raise GazerigError(f"psychopy.visual has no `{name}`. Check the spelling.")
        if self.window is None:
            return Inert()
        from psychopy import visual

        return getattr(visual, name)(self.window, *args, **options)

    @property
    def window(self) -> Any | None:
        """The PsychoPy window; None in a pilot."""
        return self._loop.display.window

    def finish(self) -> bool:
        """Measure drift and say thanks, after the script. False if a redo was asked meanwhile."""
        self._runner.close()
        self._ledger.report()
        left = len(self._ledger.waiting())
        if self.settings.calibration.final_validation:
            self._supervisor.measure_drift()
        self._supervisor.repeat(lambda: self._loop.hold(Text(self.settings.texts.thanks), 2.0))
        self._supervisor.queue_redos()
        return len(self._ledger.waiting()) == left

    def _respond(self, scene: Scene, keys: Collection[str]) -> tuple[Press, float]:
        tries = count()
        return self._supervisor.repeat(
            lambda: await_response(
                self._loop, scene, keys, self.settings.texts.wait, timed=not next(tries)
            )
        )

    def _open_block(self, block: int, previous: int | None) -> None:
        if block == 0:
            self.instruct("practice")
        elif previous == 0:
            self.instruct("begin")
        elif previous is not None:
            self.log(f"Break before block {block}")
            self.instruct("rest")
            self._supervisor.want_check()
