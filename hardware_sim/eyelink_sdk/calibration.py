"""Camera set-up, as by an operator who presses C after a moment, and Esc when it is done."""

import random
from typing import Any

from gazerig.experiment.scenes import Blank, Target
from gazerig.hardware_sim.device import Device
from gazerig.hardware_sim.eyelink_sdk import constants as c
from gazerig.hardware_sim.eyelink_sdk.host import HostPC, MisuseError

_AREA = (0.88, 0.83)
_CROSS = [(0, -1), (0, 1), (-1, 0), (1, 0)]
_CORNERS = [(-1, -1), (1, -1), (-1, 1), (1, 1)]
_LAYOUTS: dict[str, list[Any]] = {
    "H3": _CROSS[2:],
    "HV3": _CORNERS[2:],
    "HV5": _CROSS,
    "HV9": _CROSS + _CORNERS,
    "HV13": _CROSS + _CORNERS + [(x / 2, y / 2) for x, y in _CORNERS],
}
_LOOKS_PER_TARGET = 10
_OPERATOR_S = 1.0


def calibrate(host: HostPC, device: Device, graphics: Any) -> int:
    """Show the targets through `graphics`, if there are any. Returns the Host's result code."""
    layout = host.settings["calibration_type"]
    if host.targets_stale:
        raise MisuseError("calibration_type must follow screen_pixel_coords, to place the targets.")
    if layout == "HV9" and host.remote:
        raise MisuseError("HV9 does not suit remote mode.")
    left, top, right, bottom = map(float, host.settings["screen_pixel_coords"].split(","))
    order = random.Random(f"{device.seed} {device.clock.now():.0f}")
    places = [(0, 0), *order.sample(_LAYOUTS[layout], len(_LAYOUTS[layout]))]
    pace_s = int(host.settings["automatic_calibration_pacing"]) / 1000

    def draw(method: str, *arguments: int) -> Any:
        return getattr(graphics, method)(*arguments) if graphics else None

    draw("setup_cal_display")
    draw("clear_cal_display")
    device.clock.sleep(_OPERATOR_S)
    try:
        for x, y in places:
            x_px = round((left + right + x * _AREA[0] * (right - left)) / 2)
            y_px = round((top + bottom + y * _AREA[1] * (bottom - top)) / 2)
            draw("draw_cal_target", x_px, y_px)
            device.participant.see(Target(x_px, y_px), device.clock.now())
            draw("play_beep", c.CAL_TARG_BEEP)
            until_s = device.clock.now() + pace_s
            while device.clock.now() < until_s:
                keys = [key.__key__ for key in draw("get_input_key") or ()]
                if c.ESC_KEY in keys or not device.connected:
                    return c.ESC_KEY
                device.clock.sleep(pace_s / _LOOKS_PER_TARGET)
            draw("erase_cal_target")
        succeeded = device.calibrate()
        draw("play_beep", c.CAL_GOOD_BEEP if succeeded else c.CAL_ERR_BEEP)
        return 0 if succeeded else -1
    finally:
        draw("exit_cal_display")
        device.participant.see(Blank(), device.clock.now())
