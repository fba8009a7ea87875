import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazerig.experiment.trackers.clock_map import ClockMap
from gazerig.session.schema import blank_samples


def stamped(clock_map, device_s):
    samples = blank_samples(len(device_s))
    samples["device_time_s"] = device_s
    clock_map.stamp(samples)
    return samples["time_s"]


def followed(seconds, seed, trips_known):
    """The map of a clock that is 100 ppm fast, give or take 5, and its worst error."""

    def device(time_s):
        return 5000 + time_s * (1 + 100e-6) + 5e-6 * 600 * np.sin(time_s / 600)

    random, clock_map, errors, time_s = np.random.default_rng(seed), ClockMap(), [], 0.0
    while time_s < seconds:
        out_s, back_s = random.lognormal(np.log(0.0004), 0.5, 2)
        back_s += random.uniform(0, 0.03) * (random.random() < 0.1)
        if trips_known:
            clock_map.add(time_s - out_s, device(time_s), time_s + back_s)
        else:
            clock_map.add(time_s, device(time_s) + (out_s - back_s) / 2, time_s)
        time_s += 0.002 if len(errors) < 16 else clock_map.pause_s(1.0)
        errors.append(clock_map.to_session(device(time_s)) - time_s)
    return clock_map, np.abs(errors[15:]).max()


@pytest.mark.parametrize("trips_known", [True, False])
def test_error_stays_under_half_a_millisecond_for_an_hour(trips_known):
    clock_map, worst_s = followed(3600, 0, trips_known)
    assert worst_s < 0.0005 and clock_map.drift_ppm == pytest.approx(104, abs=2)


@pytest.mark.parametrize("trips_known", [True, False])
def test_and_in_the_first_seconds_while_the_drift_is_unknown(trips_known):
    assert max(followed(15, seed, trips_known)[1] for seed in range(40)) < 0.0005


def test_a_row_holds_the_raw_reading_and_its_residual():
    clock_map = ClockMap()
    for second in range(20):
        clock_map.add(second, 100.0 + second, second)
    row = clock_map.add(20.0, 120.0, 20.02)
    wanted = {"time_s": 20.01, "device_time_s": 120, "round_trip_s": 0.02, "residual_s": 0.01}
    assert row == pytest.approx(wanted, abs=1e-5)


def test_a_new_fit_is_slewed_in_but_is_complete_after_a_gap():
    clock_map = ClockMap()
    clock_map.add(0, 0, 0.01)
    first = stamped(clock_map, np.arange(10) / 2000)
    clock_map.add(0.01, 0.01, 0.01)
    second = stamped(clock_map, np.arange(10, 20) / 2000)
    assert np.diff([*first, *second]) == pytest.approx(0.0005, rel=0.06)
    assert stamped(clock_map, [1.0]) == pytest.approx(1.0, abs=1e-5)


def test_a_jump_is_told_from_drift_and_from_a_slow_reply():
    clock_map = ClockMap()
    clock_map.add(0, 50, 0)
    assert not clock_map.jumped(600, 650.1, 600)
    assert not clock_map.jumped(1, 51, 3)
    assert clock_map.jumped(1, 0.2, 1) and clock_map.jumped(1, 52, 1)


@given(
    st.lists(
        st.tuples(st.floats(0, 100), st.floats(0, 100), st.booleans()), min_size=1, max_size=12
    )
)
def test_times_rise_strictly_whatever_the_device_says(steps):
    clock_map, times = ClockMap(), []
    for time_s, device_s, restart in steps:
        if restart:
            clock_map.restart()
        clock_map.add(time_s, device_s, time_s)
        times += list(stamped(clock_map, [device_s, device_s, device_s + 0.01]))
    assert (np.diff(times) > 0).all()
