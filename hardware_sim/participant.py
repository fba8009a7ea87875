"""A synthetic person who looks at what is shown, and rates it."""

import math
import threading
from bisect import bisect_right
from collections import Counter
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from gazerig.experiment.scenes import Blank, Pictures, Positioning, Rating, Scene, Target, Text
from gazerig.hardware_sim.chance import Floats, Points, Wander, dice
from gazerig.hardware_sim.interest import defects_of, interest_of
from gazerig.hardware_sim.looking import Looks, Viewer
from gazerig.hardware_sim.opinion import give_rating, visible_quality
from gazerig.hardware_sim.scanpath import KINDS, Scanpath, Segment
from gazerig.hardware_sim.traits import draw_traits
from gazerig.session.geometry import Screen
from gazerig.stimuli.sets import Stimulus

if TYPE_CHECKING:
    import pandas as pd

_POINT_OF_NO_RETURN_S = 0.07
_PUPIL_LATENCY_S, _PUPIL_SETTLING_S = 0.25, 0.6


class Participant:
    """Who this is follows from `seed` alone, so a resumed session meets the same person.

    `trackable=None` leaves it to the seed: 1 person in 25 can't be tracked. Two options serve
    tests. With `spot_px`, gaze rests on that (x, y) of every picture, in the file's own pixels.
    `steady` takes away drift, blinks, head movement and errors of aim on targets.
    Safe from any thread.
    """

    def __init__(
        self,
        screen: Screen,
        seed: int,
        *,
        trackable: bool | None = True,
        spot_px: tuple[float, float] | None = None,
        steady: bool = False,
    ):
        self.screen, self.seed = screen, seed
        self.traits = draw_traits(seed, trackable)
        self.revision = 0
        """Rises whenever gaze that was worked out ahead of time is no longer true."""
        self.observed_s = -math.inf
        """A device has delivered gaze up to here, so that part can no longer change."""
        self.scene_end_s = math.inf
        """A guess, from the last scene of the kind, at how far it pays to work ahead."""
        self.lock = threading.RLock()
        self._spot_px, self._steady = spot_px, steady
        self._drift = Wander(0.25, seed, "drift")
        self._drift_px = 0 if steady else self.traits.drift_deg * screen.px_per_deg
        self._hippus = Wander(3.0, seed, "pupil")
        self._sway, self._lean = Wander(12.0, seed, "sway"), Wander(10.0, seed, "lean")
        self._seat_mm = (0.0, 0.0, 0.0) if steady else self.traits.seat_mm
        self._sway_mm = 0 if steady else self.traits.sway_mm
        self._scanpath: Scanpath | None = None
        self._scene: Scene = Blank()
        self._scene_onset_s = -math.inf
        self._lasted_s: dict[type, float] = {}
        self._times_met: Counter[str] = Counter()
        # When the light changed, and the pupil's relative size then and in the end.
        self._light = [(-1e9, 1.0, 1.0)]

    def __repr__(self) -> str:
        return f"<Participant seed {self.seed}{'' if self.trackable else ', untrackable'}>"

    @property
    def trackable(self) -> bool:
        return self.traits.trackable

    def arrive(self, time_s: float) -> Scanpath:
        """Sit down before a blank screen, unless already seated."""
        with self.lock:
            if self._scanpath is None:
                centre = complex(*self.screen.centre_px)
                self._scanpath = Scanpath(self.traits, self.screen.px_per_deg, time_s, centre)
                self._visit = time_s // 60  # a resumed session must not replay the first one
                draw = dice(self.seed, "arrival", self._visit)
                looks = Viewer(self.screen, self.traits, draw, centre).looks(Blank())
                self._scanpath.follow(looks, draw, self._blinks_per_s(Blank()))
            return self._scanpath

    def prepare(self, stimulus: Stimulus) -> None:
        """Read a stimulus's files beforehand, on any thread, so that `see` holds up no frame."""
        interest_of(stimulus.path, stimulus.mask)
        defects_of(stimulus)
        if stimulus.input_path:
            interest_of(stimulus.input_path)

    def see(self, scene: Scene, time_s: float) -> None:
        """The screen changed at `time_s`. The eyes respond after a saccadic latency."""
        with self.lock:
            scanpath = self.arrive(time_s)
            if _gist(scene) == _gist(self._scene):
                return
            self._lasted_s[type(self._scene)] = time_s - self._scene_onset_s
            self.scene_end_s = time_s + 1.1 * self._lasted_s.get(type(scene), math.inf)
            self._scene, self._scene_onset_s = scene, time_s
            name = scene.stimulus.name if isinstance(scene, Pictures) else f"visit {self._visit}"
            draw = dice(self.seed, "see", name, self._meet(f"see {name}"))
            committed_s = max(time_s + _POINT_OF_NO_RETURN_S, self.observed_s + 1e-3)
            latency_s = self.traits.latency_s * (1.25 if isinstance(scene, Pictures) else 1)
            leave_s = committed_s + draw.skewed(latency_s - _POINT_OF_NO_RETURN_S, 0.28)
            gaze = scanpath.interrupt(committed_s, leave_s)
            self.revision += 1
            looks = self._looks(scene, Viewer(self.screen, self.traits, draw, gaze))
            scanpath.follow(looks, draw, self._blinks_per_s(scene))
            self._adapt_pupil(scene, max(time_s + _PUPIL_LATENCY_S, committed_s))

    def rate(self, stimulus: Stimulus, steps: int) -> tuple[int, float]:
        """A rating from 1 to `steps`, and the response time in seconds."""
        draw = dice(self.seed, "rate", stimulus.name, self._meet(f"rate {stimulus.name}"))
        return give_rating(visible_quality(stimulus), steps, self.traits, draw)

    def reading_time_s(self, text: str) -> float:
        # Chinese, Japanese and Thai have no spaces to count.
        words = max(len(text.split()), len(text.encode("utf-8", "replace")) / 6)
        return 1.0 + words / self.traits.words_per_s

    def intake(self) -> dict[str, str]:
        """Answers to the operator's vision check."""
        draw = dice(self.seed, "intake")
        return {
            "acuity": draw.choices(["20/16", "20/20", "20/25"], [2, 7, 1])[0],
            "colour_vision": "normal",
            "glasses": draw.choices(["none", "glasses", "lenses"], [6, 3, 1])[0],
        }

    def gaze_px(self, time_s: Floats) -> Points:
        """True gaze as x + iy at rising times; NaN while the eyes are closed."""
        with self.lock:
            return self.arrive(time_s[0]).gaze(time_s) + self._drift_px * self._drift(time_s)

    def pupil_mm(self, time_s: Floats) -> Floats:
        """True pupil diameter at rising times: a response to light, and slow unrest."""
        with self.lock:
            return self._light_response(time_s) * (
                self.traits.pupil_mm * (1 + 0.05 * self._hippus(time_s).real)
            )

    def head_mm(self, time_s: Floats) -> Points:
        """The head's offset from the middle of the tracker's range, as x + iy."""
        return complex(*self._seat_mm[:2]) + self._sway_mm * self._sway(time_s)

    def distance_mm(self, time_s: Floats) -> Floats:
        """From the eyes to the screen."""
        return self.screen.distance_mm + self._seat_mm[2] + self._sway_mm * self._lean(time_s).real

    def truth(self, until_s: float | None = None) -> "pd.DataFrame":
        """Every fixation, saccade, post-saccadic oscillation and blink that has ended.

        By default, as far as a device has delivered. A fixation's place is the one aimed at, about
        which gaze drifts. A blink includes the lid's closing and opening.
        """
        import pandas as pd

        until_s = self.observed_s if until_s is None else until_s
        with self.lock:
            path = self._scanpath
            ended: list[Segment] = [path[i] for i in range(path.index_at(until_s))] if path else []
        start = np.array([segment.start for segment in ended], complex)
        end = np.array([segment.end for segment in ended], complex)
        return pd.DataFrame(
            {
                "kind": [KINDS[segment.kind] for segment in ended],
                "onset_s": [segment.onset_s for segment in ended],
                "offset_s": [segment.offset_s for segment in ended],
                "x_px": start.real,
                "y_px": start.imag,
                "end_x_px": end.real,
                "end_y_px": end.imag,
                "amplitude_deg": self.screen.angle_deg(start.real, start.imag, end.real, end.imag),
            }
        )

    def _meet(self, what: str) -> int:
        self._times_met[what] += 1
        return self._times_met[what]

    def _looks(self, scene: Scene, viewer: Viewer) -> Looks:
        if isinstance(scene, Pictures) and self._spot_px is not None:
            corner = complex(scene.panel.left_px, scene.panel.top_px)
            return repeat((corner + complex(*self._spot_px) * scene.panel.scale, 1.0))
        if isinstance(scene, Target) and self._steady:
            return repeat((complex(scene.x_px, scene.y_px), 1.0))
        return viewer.looks(scene)

    def _blinks_per_s(self, scene: Scene) -> float:
        # People hold their blinks while a task needs their eyes, and catch up afterwards.
        ratio = 0.25 if isinstance(scene, Target) else 1 if isinstance(scene, Pictures) else 2
        return 0 if self._steady else ratio * self.traits.blinks_per_s

    def _adapt_pupil(self, scene: Scene, time_s: float) -> None:
        goal = 1.0
        if isinstance(scene, Pictures):
            goal = 1.08 - 0.3 * interest_of(scene.panel.path, scene.stimulus.mask).brightness
        if goal != self._light[-1][2]:
            time_s = max(time_s, self._light[-1][0])
            self._light.append((time_s, self._light_response(np.array([time_s])).item(), goal))

    def _light_response(self, time_s: Floats) -> Floats:
        first = max(bisect_right(self._light, (time_s[0], math.inf)) - 1, 0)
        last = bisect_right(self._light, (time_s[-1], math.inf))
        size = np.empty(len(time_s))
        for onset_s, start, goal in self._light[first:last]:
            begun = time_s.searchsorted(onset_s)
            fading = np.exp((onset_s - time_s[begun:]) / _PUPIL_SETTLING_S)
            size[begun:] = goal + (start - goal) * fading
        return size


def _gist(scene: Scene) -> object:
    """What must change for the eyes to start afresh: a moving head marker or a tick does not."""
    if isinstance(scene, Positioning | Text):
        return type(scene), scene.text
    return (Rating, scene.stimulus) if isinstance(scene, Rating) else scene
