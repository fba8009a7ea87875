"""Timing against a model of a monitor, since a virtual X screen has no vsync."""

import math
from unittest import mock

import pytest

from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.display.base import Display, Refresh
from gazerig.experiment.display.refresh import measure_refresh
from gazerig.experiment.loop import FrameLoop, Shown
from gazerig.experiment.scenes import Target


class Monitor(Display):
    window = object()

    def __init__(self, rate_hz, late=()):
        self.clock = VirtualClock()
        self.clock.speed = 1
        self.refresh, self.step_s = Refresh(rate_hz, vsync=True), 1 / rate_hz
        self.late, self.flips = late, 0

    def flip(self, scene=None, *, at_s=None, draw=None):
        self.flips += 1
        refresh = math.floor(self.clock.now() / self.step_s + 1e-6) + 1 + (self.flips in self.late)
        self.clock.sleep(refresh * self.step_s - self.clock.now())
        return self.clock.now()


@pytest.mark.parametrize(
    ("rate_hz", "late", "frames"), [(60, [], 180), (59.94, [7, 50], 180), (143.86, [3], 432)]
)
def test_a_duration_is_whole_frames_even_when_some_are_dropped(rate_hz, late, frames):
    monitor, shown = Monitor(rate_hz, late), Shown()
    FrameLoop(monitor, mock.Mock(clock=monitor.clock, fault=None)).present(Target(0, 0), 3, shown)
    assert (shown.frames, shown.dropped_frames) == (frames, len(late))
    assert shown.onset_s == pytest.approx(1 / rate_hz)
    assert shown.offset_s - shown.onset_s == pytest.approx(frames / rate_hz)


def test_the_refresh_rate_is_measured():
    it = Monitor(74.97, late=[20])
    refresh = measure_refresh(it.flip, 60, now=it.clock.now, sleep=it.clock.sleep)
    assert refresh.vsync and refresh.rate_hz == pytest.approx(74.97)


@pytest.mark.parametrize("drawing_s", [0.0001, 1 / 60])
def test_a_steady_renderer_is_not_taken_for_vsync(drawing_s):
    clock = VirtualClock()
    refresh = measure_refresh(lambda: clock.sleep(drawing_s), 60, now=clock.now, sleep=clock.sleep)
    assert (refresh.vsync, refresh.rate_hz) == (False, 60)
