"""Is the tracker the one that the rig file describes, set up as it says?"""

from collections.abc import Iterator

from gazerig.experiment.preflight.results import Check, judged
from gazerig.experiment.trackers.base import TrackerInfo
from gazerig.session.rig import Rig

MODELS = ("EyeLink 1000 Plus", "Tobii T120")
SIZE_TOLERANCE = 0.02


def check_device(info: TrackerInfo, rig: Rig) -> Iterator[Check]:
    details = info.details
    where = f" at {details['address']}" if "address" in details else ""
    through = f", through SDK {info.sdk_version}" if info.sdk_version else ""
    yield Check("Connection", "pass", f"Connected{where}{through}.")
    yield judged(
        "Model",
        info.simulated or info.model in MODELS,
        ", ".join(filter(None, (info.model, info.serial, info.firmware, f"eyes: {info.eyes}."))),
        f"gazerig was written for the {' and the '.join(MODELS)}. Pilot this one with care.",
        otherwise="warn",
    )
    if details.get("differing"):
        finding = f"On the Host, {'; '.join(details['differing'])}."
        yield Check("Host settings", "fail", finding, "Look for these in the Host's FINAL.INI.")
    elif "read_back" in details:
        unconfirmed = ", ".join(details["unconfirmed"])
        yield judged(
            "Host settings",
            not unconfirmed,
            f"The Host did not confirm {unconfirmed}."
            if unconfirmed
            else "All were read back as sent.",
            "Compare them with the Host's own screens, and send us this report.",
            otherwise="warn",
        )
    if "display_area_mm" in details:
        (width, height), screen = details["display_area_mm"], rig.screen
        yield judged(
            "Display area",
            max(abs(width / screen.width_mm - 1), abs(height / screen.height_mm - 1))
            <= SIZE_TOLERANCE,
            f"The tracker's screen is {width:.0f} x {height:.0f} mm; the rig file says "
            f"{screen.width_mm:g} x {screen.height_mm:g} mm.",
            "Correct screen.width_mm and screen.height_mm, and use the Tobii's own screen.",
        )
