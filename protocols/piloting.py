"""Simulated cohorts, through the same protocol code in virtual time."""

import math
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from joblib import Parallel, cpu_count, delayed

from gazerig.experiment.order import shuffled
from gazerig.experiment.runner import Outcome
from gazerig.experiment.study import Study
from gazerig.protocols.launching import Options, Setup, launch
from gazerig.protocols.loading import Protocol, load_protocol
from gazerig.protocols.rigs import choose_rig
from gazerig.protocols.running import anchored, refuse_used_code, stimulus_set
from gazerig.protocols.wiring import synthetic_participant
from gazerig.session.atomic import writable_folder
from gazerig.session.checksums import checksum_path
from gazerig.session.errors import GazerigError
from gazerig.session.paths import journal_path, partial_files, session_lock, session_path
from gazerig.session.progress import progress

MAX_PARTICIPANTS = 10_000
# Starting a process costs about as much as this many trials.
_TRIALS_WORTH_A_PROCESS = 300


@dataclass(frozen=True)
class Pilot:
    outcomes: list[Outcome]
    elapsed_s: float

    @property
    def paths(self) -> list[Path]:
        return [outcome.path for outcome in self.outcomes]

    @property
    def session_s(self) -> float:
        """The median length of a finished session; NaN if none finished."""
        lengths = [it.duration_s for it in self.outcomes if it.complete]
        return statistics.median(lengths) if lengths else math.nan

    @property
    def speed(self) -> float:
        """Times real time."""
        return sum(outcome.duration_s for outcome in self.outcomes) / self.elapsed_s

    def __repr__(self) -> str:
        return f"<Pilot: {len(self.outcomes)} simulated sessions of {self.session_s / 60:.1f} min>"


def run_pilot(
    protocol: Protocol | Path | str,
    *,
    participants: int,
    out: Path | str,
    stimuli: Path | str | None = None,
    rig: Path | str | None = None,
    seed: int | None = None,
    trials: int | None = None,
    untrackable: int | None = None,
) -> Pilot:
    """Record `participants` simulated sessions, `sim01` and so on, on all cores.

    `untrackable` of them never pass validation; by default one in ten, as in the texture study.
    """
    if not 1 <= participants <= MAX_PARTICIPANTS:
        raise GazerigError(f"--participants is {participants}. Give 1 to {MAX_PARTICIPANTS}.")
    untrackable = participants // 10 if untrackable is None else untrackable
    if not 0 <= untrackable <= participants:
        raise GazerigError(f"--untrackable is {untrackable}. Give 0 to {participants}.")
    out, stimuli, rig = Path(out).absolute(), anchored(stimuli), anchored(rig)
    loaded = protocol if isinstance(protocol, Protocol) else load_protocol(protocol, seed=seed)
    the_rig = choose_rig(rig, "sim", loaded.settings.based_on)
    codes = [f"sim{number:02}" for number in range(1, participants + 1)]
    paths = {code: session_path(out, code, loaded.settings.name) for code in codes}
    if taken := [path for path in paths.values() if path.exists() or journal_path(path).exists()]:
        raise GazerigError(f"{taken[0]} exists. Choose another folder with --out.")
    pictures = stimulus_set(stimuli, loaded, the_rig)
    started = time.perf_counter()
    study = Study(loaded.settings, the_rig, pictures, trials)
    setup = Setup(loaded, study, Path(rig).resolve() if rig else None)
    writable_folder(out)
    hopeless = set(shuffled(codes, f"{loaded.settings.seed}")[:untrackable])
    jobs = min(
        cpu_count(), participants, participants * len(study.pictures) // _TRIALS_WORTH_A_PROCESS
    )
    sessions = Parallel(max(1, jobs), return_as="generator")(
        delayed(_simulate)(setup, path, code, code not in hopeless) for code, path in paths.items()
    )
    try:
        outcomes = list(progress(sessions, "Piloting", total=participants))
    except BaseException:
        # Half a cohort is of no use, and would stand in the way of the next try.
        for path in paths.values():
            for file in (path, journal_path(path), checksum_path(path), *partial_files(path)):
                file.unlink(missing_ok=True)
        raise
    return Pilot(outcomes, time.perf_counter() - started)


def _simulate(setup: Setup, path: Path, code: str, trackable: bool) -> Outcome:
    study = setup.study
    person = synthetic_participant(study.rig, study.settings.seed, code, trackable=trackable)
    options = Options(auto=True, window=False, speed=math.inf, person=person)
    with session_lock(path):
        refuse_used_code(path, locked=True)
        outcome = launch(setup, path, code, options, verdict=False)
    if outcome.error:
        raise GazerigError(f"{outcome.error}.")
    return outcome
