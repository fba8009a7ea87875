"""The frame loop. Every screen of a session goes through `frame`, so nothing waits unrecorded."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from gazerig.experiment.console.state import Command, Console
from gazerig.experiment.display.base import Display, Press
from gazerig.experiment.monitor import Monitor
from gazerig.experiment.recorder import Recorder
from gazerig.experiment.scenes import Blank, Pictures, Scene
from gazerig.session.errors import GazerigError

BLANK = Blank()
TYPING_S = 2.0
_NO_FOCUS = "Ratings wait until the participant's window has the keyboard. If need be, click on it."


# Not Exceptions, so that an `except Exception` in a lab's script cannot swallow them.
class Interrupted(BaseException):
    """The current step cannot go on. It is repeated once the cause has been seen to."""


class SessionEnded(BaseException):
    """The session stops early, for the reason given."""


class StandIn(Protocol):
    """A simulated person: sees each new scene, and may press keys."""

    def expect(self, pictures: Pictures) -> None:
        """Do any slow reading now, so that seeing `pictures` holds up no frame."""

    def see(self, scene: Scene, time_s: float) -> None: ...

    def presses(self, time_s: float) -> list[Press]: ...


@dataclass
class Requests:
    """What the operator has asked for. All but `stop` and `escape` wait for the trial's end."""

    stop: str | None = None
    escape: bool = False
    pause: bool = False
    recalibrate: bool = False
    redo: tuple[int | None, ...] = ()


@dataclass
class Shown:
    """The timing of one scene held for a duration."""

    onset_s: float = math.nan
    offset_s: float = math.nan
    frames: int = 0
    dropped_frames: int = 0


class FrameLoop:
    def __init__(
        self,
        display: Display,
        recorder: Recorder,
        *,
        console: Console | None = None,
        stand_in: StandIn | None = None,
        requests: Requests | None = None,
    ):
        self.display, self.recorder, self.clock = display, recorder, recorder.clock
        self.monitor = Monitor(recorder, console)
        self.requests = requests or Requests()
        self.presses: list[Press] = []
        self.answers: list[Command] = []
        self.notes: list[dict[str, Any]] = []
        self.typed_ahead: list[Press] = []
        self.unfocused_s = -math.inf
        """When the window was last seen without the keyboard."""
        self._leave_focus_until_s = -math.inf
        self.current_trial: int | None = None
        self._stand_in = stand_in
        self._scene: Scene | None = None

    def frame(self, scene: Scene, *, needs_gaze: bool = False) -> float:
        """Show `scene` for one flip and record. `presses` and `answers` then hold what came in."""
        time_s = self.flip(scene)
        self.service(needs_gaze=needs_gaze)
        return time_s

    def flip(
        self, scene: Scene, *, at_s: float | None = None, draw: Callable[[], Any] | None = None
    ) -> float:
        time_s = self.display.flip(scene, at_s=at_s, draw=draw)
        if scene is not self._scene:
            self._scene = scene
            self.monitor.tell({"scene": scene})
            if self._stand_in:
                self._stand_in.see(scene, time_s)
        return time_s

    def service(self, *, needs_gaze: bool = False) -> None:
        """Drain the tracker, keyboard and console; raise if the current step has to stop."""
        self.recorder.pump()
        self.presses = self.display.presses()
        if self._stand_in:
            self.presses += self._stand_in.presses(self.clock.now())
        self.answers, self.typed_ahead = [], []
        if not self.display.focused:
            self.unfocused_s = self.clock.now()
        self.monitor.alert("focus", None if self.display.focused else _NO_FOCUS)
        if self.monitor.console:
            for command in self.monitor.console.commands():
                self._obey(command)
            self.monitor.refresh(needs_gaze)
        if self.display.closed:
            raise SessionEnded("the window was closed")
        if self.requests.stop:
            raise SessionEnded(self.requests.stop)
        if not self.requests.escape and any(press.key == "escape" for press in self.presses):
            self.requests.escape = True
            raise Interrupted
        if needs_gaze and self.recorder.fault:
            raise Interrupted

    def announce(self, pictures: Pictures) -> None:
        """Let the console and a simulated person get ready for the next pictures."""
        self.monitor.tell({"upcoming": pictures})
        if self._stand_in:
            self._stand_in.expect(pictures)

    def hold(self, scene: Scene, seconds: float, *, needs_gaze: bool = False) -> float:
        """Show `scene` for about `seconds`, and return its onset."""
        onset_s = self.frame(scene, needs_gaze=needs_gaze)
        while self.clock.now() + self.display.step_s / 2 < onset_s + seconds:
            self.frame(scene, needs_gaze=needs_gaze)
        return onset_s

    def present(
        self,
        scene: Scene,
        seconds: float,
        shown: Shown,
        *,
        on_onset: Callable[[], None] | None = None,
        each_frame: Callable[[float], Any] | None = None,
    ) -> None:
        """Show `scene` for exactly `seconds`, in whole frames where there is vsync, then blank.

        `shown` is filled in as it goes, so it is right even if the showing is cut short.
        `each_frame` gets the seconds since the onset, may draw, and ends it by returning True.
        """
        if not 0 < seconds < math.inf:
            raise GazerigError(f"`seconds` is {seconds}. Give the longest time that it may take.")
        display, done = self.display, False
        period_s = 1 / display.refresh.rate_hz
        shown.frames = max(1, round(seconds / period_s))
        duration_s = shown.frames * period_s if display.refresh.vsync else seconds
        counting = display.window is not None and self.clock.speed == 1

        def draw() -> None:
            nonlocal done
            elapsed_s = 0.0 if math.isnan(shown.onset_s) else self.clock.now() - shown.onset_s
            result = each_frame and each_frame(elapsed_s)
            done = result is True or result is np.True_

        def count(time_s: float) -> float:
            if counting:
                shown.dropped_frames += max(0, round((time_s - last_s) / period_s) - 1)
            return time_s

        drawing, end_s = draw if each_frame else None, None
        shown.onset_s = last_s = self.flip(scene, draw=drawing)
        try:
            if on_onset:
                on_onset()
            self.service(needs_gaze=True)
            # Counted from the onset, so that a dropped frame does not lengthen the trial.
            while not done and last_s + 1.5 * display.step_s < shown.onset_s + duration_s:
                last_s = count(self.flip(scene, draw=drawing))
                self.service(needs_gaze=True)
            end_s = None if done else shown.onset_s + duration_s
        finally:
            shown.offset_s = count(self.flip(BLANK, at_s=end_s))

    def keep_focus(self) -> None:
        """Take the keyboard back for the participant, unless the operator is in mid-sentence."""
        if not self.display.focused and self.clock.now() >= self._leave_focus_until_s:
            self._leave_focus_until_s = self.clock.now() + 0.5 * self.clock.speed
            self.display.take_focus()

    def note(self, text: str) -> None:
        self.notes = [*self.notes, {"time_s": self.clock.now(), "text": text}]
        self.recorder.write("notes", self.notes[-1])
        self.recorder.journal.sync()
        self.monitor.tell({"notes": self.notes})

    def _obey(self, command: Command) -> None:
        requests = self.requests
        match command["command"]:
            case "answer":
                self.answers.append(command)
            case "note":
                self.note(command["text"])
            case "typing":
                self._leave_focus_until_s = self.clock.now() + TYPING_S * self.clock.speed
            case "stop":
                requests.stop = "stopped from the console"
            case "pause":
                requests.pause = True
            case "recalibrate":
                requests.recalibrate = True
            case "redo":
                requests.redo += (command.get("trial", self.current_trial),)
        if command["command"] in ("pause", "recalibrate", "redo"):
            self.recorder.message(f"The operator asked for: {command['command']}")
            self.monitor.alert("request", f"Asked to {command['command']}, after this trial.")
