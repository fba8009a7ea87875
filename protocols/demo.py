"""A tour of gazerig that needs no tracker and no pictures."""

import logging
import math
from dataclasses import replace
from itertools import count
from pathlib import Path

from gazerig.analysis import analyze
from gazerig.experiment.display.window import NoDisplayError
from gazerig.protocols.loading import BUILT_IN, load_protocol
from gazerig.protocols.piloting import run_pilot
from gazerig.protocols.running import run_session
from gazerig.session.atomic import writable_folder
from gazerig.session.errors import GazerigError

log = logging.getLogger(__name__)
_COHORT = 6
_TRIALS = {"views3d": 24, "textures": 12}


def run_demo(out: Path | str | None = None) -> list[Path]:
    """Run a short simulated session, pilot both studies, analyse them, and return the reports.

    `out` defaults to a new folder `gazerig-demo`, numbered if that exists.
    """
    if out is None:
        names = (f"gazerig-demo-{n}" if n > 1 else "gazerig-demo" for n in count(1))
        out = next(name for name in names if not Path(name).exists())
    out = writable_folder(out)
    if any(out.rglob("*.h5")):
        raise GazerigError(f"{out} already holds sessions. Choose a new folder with --out.")
    log.info("1/3 A short session with a simulated participant. Escape stops it.")
    _short_session(out / "session")
    reports = []
    for step, name in enumerate(BUILT_IN, 2):
        log.info("%d/3 %d simulated participants in %s, and their report.", step, _COHORT, name)
        sessions, results = out / name / "sessions", out / name / "results"
        run_pilot(name, participants=_COHORT, out=sessions, trials=_TRIALS[name])
        analyze([sessions], out=results)
        reports.append(results / "report.html")
    return reports


def _short_session(out: Path) -> None:
    protocol = load_protocol("textures", seed=1)  # Somebody whose first calibration passes.
    brief = {"points": 5, "validation_points": 5, "target_s": 1.1, "final_validation": False}
    changes = {
        "viewing_s": 3.0,
        "calibration": protocol.settings.calibration.model_copy(update=brief),
    }
    protocol = replace(protocol, settings=protocol.settings.model_copy(update=changes))
    same = {"participant": "demo", "out": out, "tracker": "sim", "trials": 2, "auto": True}
    try:
        outcome = run_session(protocol, **same, hurry=True)  # type: ignore[arg-type]
    except NoDisplayError:
        log.info("There is no display, so the same session runs without a window.")
        outcome = run_session(protocol, **same, window=False, speed=math.inf)  # type: ignore[arg-type]
    if outcome.error:
        raise GazerigError(f"{outcome.error}.")
    if outcome.ending == "Ctrl-C":
        raise KeyboardInterrupt
    log.info("%s", "\n".join(outcome.status.lines if outcome.status else []))
