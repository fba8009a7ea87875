"""Find the lab's Tobii, and set its rate."""

from typing import Any

from gazerig.experiment.clock import Clock
from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.tobii.sdk import call

DEFAULT_RATE_HZ = 120.0
SEARCHES, SEARCH_PAUSE_S = 3, 1.0


def find_device(sdk: Any, clock: Clock, address: str | None, serial: str | None) -> Any:
    """The `EyeTracker` at `address`, or the one with `serial`, or the only one there is."""
    if address:
        uri = address if "://" in address else f"tet-tcp://{address}"
        device = call(sdk, f"connecting to {uri}", sdk.EyeTracker, uri)
        if serial and not _has_serial(device, serial):
            raise TrackerError(
                f"The Tobii at {uri} is {device.serial_number}, not {serial}. Correct "
                "tracker.address or tracker.serial in the rig file."
            )
        return device

    # One search can miss a device, so without a serial all are made before a lone one is trusted.
    seen: dict[str, Any] = {}
    for search in range(SEARCHES):
        clock.sleep(SEARCH_PAUSE_S if search else 0)
        for device in call(sdk, "searching the network", sdk.find_all_eyetrackers):
            if serial and _has_serial(device, serial):
                return device
            seen[device.serial_number] = device
    if len(seen) == 1 and not serial:
        return next(iter(seen.values()))
    listing = "; ".join(f"{it.model} {key} at {it.address}" for key, it in sorted(seen.items()))
    if not seen:
        raise TrackerError(
            f"No Tobii was found in {SEARCHES} searches. Check its power and cable, or give its "
            "IP address as tracker.address in the rig file, which needs no search."
        )
    problem = f"No Tobii has the serial {serial}" if serial else "There is more than one Tobii"
    raise TrackerError(f"{problem}. Found: {listing}. Put one in the rig file as tracker.serial.")


def set_rate(sdk: Any, device: Any, rate_hz: float) -> tuple[float, ...]:
    """Set the rate, read it back, and return all the rates on offer."""
    offered = tuple(call(sdk, "listing its rates", device.get_all_gaze_output_frequencies))
    if rate_hz not in offered:
        raise TrackerError(
            f"The {device.model} has no rate of {rate_hz:g} Hz. Set tracker.rate_hz in the rig "
            f"file to {' or '.join(f'{rate:g}' for rate in offered)}."
        )
    if call(sdk, "reading its rate", device.get_gaze_output_frequency) != rate_hz:
        call(sdk, "setting its rate", device.set_gaze_output_frequency, float(rate_hz))
    if (actual := call(sdk, "reading its rate", device.get_gaze_output_frequency)) != rate_hz:
        raise TrackerError(
            f"The {device.model} was set to {rate_hz:g} Hz but runs at {actual:g} Hz. Close other "
            "programs that use it, or set that rate in the rig file."
        )
    return offered


def _has_serial(device: Any, serial: str) -> bool:
    return bool(device.serial_number.casefold() == serial.strip().casefold())
