"""Keep the console up to date, at a small and even cost per frame."""

import time
from collections import deque

from gazerig.experiment.console.state import Console, State
from gazerig.experiment.gaze import EYES
from gazerig.experiment.recorder import Recorder

LOSS_WINDOW_S = 2.0
LOSS_ALERT = 0.35
_GAZE_EVERY_S = 0.03
_LOSS_EVERY_S = 0.25
_LOOKS = round(LOSS_WINDOW_S / _GAZE_EVERY_S)


class Monitor:
    def __init__(self, recorder: Recorder, console: Console | None):
        self._recorder, self.console = recorder, console
        self.eyes = recorder.tracker.info.eyes
        self.alerts: dict[str, str] = {}
        self._gaze_due = self._loss_due = 0.0
        # Counting every sample of the window would cost more than all else in a frame.
        self._lost = deque([False] * _LOOKS, maxlen=_LOOKS)

    def tell(self, state: State) -> None:
        if self.console:
            self.console.update(state)

    def alert(self, kind: str, text: str | None) -> None:
        """Raise an alert, or with None withdraw it."""
        if self.alerts.get(kind) != text:
            others = {key: value for key, value in self.alerts.items() if key != kind}
            self.alerts = others | ({kind: text} if text else {})
            self.tell({"alerts": self.alerts})

    def gaze(self) -> tuple[float, float] | None:
        """The newest gaze in screen pixels; None in a blink or when the tracker is silent."""
        recorder = self._recorder
        if recorder.newest is None or recorder.clock.now() - recorder.last_sample_s > 0.25:
            return None
        it = recorder.newest
        seen = [(it[f"{eye}_x_px"], it[f"{eye}_y_px"]) for eye in EYES[self.eyes]]
        seen = [(float(x), float(y)) for x, y in seen if x == x and y == y]
        if not seen:
            return None
        return (seen[0][0] + seen[-1][0]) / 2, (seen[0][1] + seen[-1][1]) / 2

    def refresh(self, watching_gaze: bool) -> None:
        if not (self.console and self._recorder.storing_gaze):
            return
        real_s, recorder = time.perf_counter(), self._recorder
        if real_s >= self._gaze_due:
            self._gaze_due = real_s + _GAZE_EVERY_S
            gaze = self.gaze()
            self._lost.append(gaze is None)
            self.tell({"gaze": gaze, "time_s": recorder.clock.now()})
        if real_s >= self._loss_due:
            self._loss_due = real_s + _LOSS_EVERY_S
            loss = sum(self._lost) / len(self._lost)
            self.tell({"data_loss": loss, "head": recorder.tracker.head()})
            poor = watching_gaze and loss > LOSS_ALERT
            self.alert("tracking", "The tracker is losing the eyes." if poor else None)
