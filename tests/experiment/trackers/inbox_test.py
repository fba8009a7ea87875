import pytest

from gazerig.experiment.clock import VirtualClock
from gazerig.experiment.trackers.inbox import Inbox
from gazerig.session.schema import blank_samples


def after(*device_s):
    inbox = Inbox(VirtualClock(1.0), "device")
    inbox.add_reading(1.0, 101.0, 1.0)
    for part in (device_s[:2], device_s[2:]):
        samples = blank_samples(len(part))
        samples["device_time_s"] = part
        inbox.add_samples(samples)
    return inbox.take()


@pytest.mark.parametrize(
    ("device_s", "kept_s", "fault", "said"),
    [
        ((100.10, 100.11, 100.90), [0.10, 0.11, 0.90], False, False),
        ((100.10, 100.11, 100.11, 100.105, 100.12), [0.10, 0.11, 0.12], False, True),
        ((100.10, 100.11, 100.12, 0.01, 0.02), [0.10, 0.11, 0.12], True, False),
        ((100.10, 100.11, 500.0), [0.10, 0.11], True, False),
        ((0.01, 0.02, 0.03), [], True, False),
    ],
    ids=["gap", "repeated and late", "restart", "leap into the future", "restart before the first"],
)
def test_only_samples_of_known_time_are_kept(device_s, kept_s, fault, said):
    batch = after(*device_s)
    assert list(batch.samples["time_s"]) == pytest.approx(kept_s)
    assert (bool(batch.fault), bool(batch.messages)) == (fault, said)
