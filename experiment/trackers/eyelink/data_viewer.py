"""Messages that let SR's Data Viewer cut the EDF file into trials and show their pictures."""

import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import Row

MAX_CHARACTERS = 120
# The Host drops messages that come faster: SR's own scripts pause after every four or five.
BURST, PAUSE_S = 4, 0.001
_OFFSET_ROOM = len("9999999 ")
_VARIABLES = (
    *("trial", "attempt", "stimulus", "input", "object", "view", "method", "block", "practice"),
    *("status", "rating", "response_time_s", "dropped_frames"),
)


def plain(text: str, limit: int = MAX_CHARACTERS) -> str:
    """One line of printable ASCII, with anything else escaped and a cut marked."""
    text = text.encode("unicode_escape").decode("ascii")
    return text if len(text) <= limit else text[: limit - 3] + "..."


class TrialMessages:
    """The messages for one EDF file, queued so that the frame loop never waits for a burst."""

    def __init__(self, clock: Clock, size_px: tuple[int, int], folder: Path | None):
        self._clock, self._folder = clock, folder
        self._queue: deque[tuple[str, float | None]] = deque()
        self._next_s, self._in_trial = -math.inf, False
        self._queue.append((f"DISPLAY_COORDS 0 0 {size_px[0] - 1} {size_px[1] - 1}", None))

    def __len__(self) -> int:
        return len(self._queue)

    def mark(self, event: str, time_s: float, trial: Row, paths: Sequence[Path]) -> None:
        if event == "start":
            self.abandon()
            self._in_trial = True
            self._queue.append((f"TRIALID {trial['trial']}", None))
        elif not self._in_trial:
            return  # It began in an earlier file.
        elif event == "onset":
            self._queue.extend(
                (text, time_s) for text in ("stimulus_onset", *self._panels(trial, paths))
            )
        elif event == "offset":
            self._queue.extend(
                (text, time_s) for text in ("stimulus_offset", "!V CLEAR 128 128 128")
            )
        elif event == "end":
            for name in _VARIABLES:
                if (value := str(trial.get(name, ""))) not in ("", "nan", "None"):
                    self._queue.append((f"!V TRIAL_VAR {name} {value}", None))
            self._finish(0 if trial.get("status", "complete") == "complete" else -1)

    def abandon(self) -> None:
        """End an open trial as failed, so that it does not run into the next."""
        if self._in_trial:
            self._finish(-1)

    def flush(self, send: Callable[[str], object]) -> None:
        """Send the next few. A leading number tells how many ms ago the event happened."""
        if not self._queue or self._clock.now() < self._next_s:
            return
        for _ in range(min(BURST, len(self._queue))):
            text, time_s = self._queue.popleft()
            if time_s is not None:
                text = f"{round((self._clock.now() - time_s) * 1000)} {text}"
            send(plain(text))
        self._next_s = self._clock.now() + PAUSE_S

    def _finish(self, code: int) -> None:
        self._queue.append((f"TRIAL_RESULT {code}", None))
        self._in_trial = False

    def _panels(self, trial: Row, paths: Sequence[Path]) -> list[str]:
        messages = []
        for number, (label, prefix) in enumerate((("picture", ""), ("input", "input_"))):
            box = [
                trial.get(f"{prefix}{side}_px", math.nan)
                for side in ("left", "top", "width", "height")
            ]
            if math.isnan(sum(box)):
                continue
            left, top, width, height = map(round, box)
            place = f"{left + width // 2} {top + height // 2} {width} {height}"
            for name in self._names(paths[number]) if number < len(paths) else ():
                message = f"!V IMGLOAD CENTER {name} {place}"
                # A path that was cut, escaped or split at a space would name another file.
                if " " not in name and plain(message, MAX_CHARACTERS - _OFFSET_ROOM) == message:
                    messages.append(message)
                    break
            corners = f"{left} {top} {left + width} {top + height}"
            messages.append(f"!V IAREA RECTANGLE {number + 1} {corners} {label}")
        return messages

    def _names(self, path: Path) -> list[str]:
        """Relative to the EDF file; failing that, a name for Data Viewer's own picture folder."""
        if self._folder is None or path.absolute().drive != self._folder.absolute().drive:
            return [path.name]
        return [Path(os.path.relpath(path, self._folder)).as_posix(), path.name]
