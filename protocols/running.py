"""Start a session, or continue one."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gazerig.experiment.runner import Outcome
from gazerig.experiment.status import could_not_be_tracked
from gazerig.experiment.storage import Earlier
from gazerig.experiment.study import Study
from gazerig.protocols.launching import Options, Setup, launch
from gazerig.protocols.loading import Protocol, load_protocol
from gazerig.protocols.rigs import choose_rig
from gazerig.session.atomic import writable_folder
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import read_session
from gazerig.session.paths import SessionRunningError, journal_path, session_lock, session_path
from gazerig.session.recovery import list_sessions, merge_journal, recover
from gazerig.session.rig import REAL_TRACKERS, Rig
from gazerig.stimuli.sets import StimulusSet, load_stimuli

log = logging.getLogger(__name__)
# Long enough for another command to finish recovering a session, or to look at its lock.
_LOCK_WAIT_S = 1.0


def run_session(
    protocol: Protocol | Path | str,
    *,
    participant: str,
    out: Path | str,
    stimuli: Path | str | None = None,
    rig: Path | str | None = None,
    tracker: str | None = None,
    seed: int | None = None,
    trials: int | None = None,
    **options: Any,
) -> Outcome:
    """Run one participant through `protocol`, into `<out>/<participant>_<protocol>.h5`.

    All input is checked before the window opens. A simulated tracker needs neither `rig` nor
    `stimuli`. `trials` keeps that many main trials and no practice. For `options`, see `Options`.
    """
    chosen = Options(**options)
    out, stimuli, rig = Path(out).absolute(), anchored(stimuli), anchored(rig)
    loaded = protocol if isinstance(protocol, Protocol) else load_protocol(protocol, seed=seed)
    path = session_path(out, participant, loaded.settings.name)
    the_rig = choose_rig(rig, tracker, loaded.settings.based_on)
    chosen.check(the_rig.tracker.kind)
    refuse_used_code(path)
    study = Study(loaded.settings, the_rig, stimulus_set(stimuli, loaded, the_rig), trials)
    writable_folder(out)
    with session_lock(path, timeout_s=_LOCK_WAIT_S):
        refuse_used_code(path, locked=True)
        return launch(
            Setup(loaded, study, Path(rig).resolve() if rig else None), path, participant, chosen
        )


def resume_session(
    path: Path | str,
    *,
    stimuli: Path | str | None = None,
    rig: Path | str | None = None,
    protocol: Path | str | None = None,
    redo: Iterable[int] = (),
    **options: Any,
) -> Outcome:
    """Recalibrate and continue the session at `path`, or the one unfinished in that folder.

    `stimuli`, `rig` and `protocol` say where those files are if they have moved; they must not
    have changed. `redo` names finished trials to show again, in a finished session too.
    """
    chosen, redo = Options(**options), tuple(redo)
    stimuli, rig = anchored(stimuli), anchored(rig)
    path, died = _resumable(Path(path).absolute(), redo=bool(redo))
    with session_lock(path, timeout_s=_LOCK_WAIT_S):
        died |= merge_journal(path)
        earlier = Earlier.read(path)
        attrs = earlier.attrs
        if attrs["complete"] and not redo:
            if died:
                return Outcome(path, "finished", 0.0)
            raise GazerigError(f"{path} is finished. To show trials again, name them with --redo.")
        finished = {row["trial"] for row in earlier.trials if row["status"] == "complete"}
        if unknown := sorted(set(redo) - finished):
            raise GazerigError(f"{path} has no finished trial {unknown[0]}. Correct --redo.")
        loaded = load_protocol(protocol or attrs["protocol_source"], seed=attrs["seed"])
        rig = rig or attrs["rig_file"] or None
        the_rig = choose_rig(rig, attrs["rig"]["tracker"]["kind"], loaded.settings.based_on)
        chosen.check(the_rig.tracker.kind)
        names = {row["stimulus"] for row in earlier.planned}
        found = load_stimuli(stimuli or attrs["stimuli_dir"])
        if missing := sorted(names - set(found.by_name)):
            raise GazerigError(f"{found.folder} no longer has {', '.join(missing)}. Put it back.")
        kept = StimulusSet(found.folder, {name: found[name] for name in sorted(names)})
        study = Study(loaded.settings, the_rig, kept)
        earlier.plan(study)
        if loaded.script.source != earlier.script:
            log.warning("%s has changed. The session keeps both versions.", loaded.script.path)
        log.info(
            "Resuming %s, with %d of %d trials done.",
            attrs["participant"],
            len(finished - set(redo)),
            len(earlier.planned),
        )
        setup = Setup(loaded, study, Path(rig).resolve() if rig else None)
        return launch(setup, path, attrs["participant"], chosen, earlier=earlier, redo=redo)


def anchored(path: Path | str | None) -> Path | None:
    """An absolute path, since a lab's script may change the working folder."""
    return Path(path).absolute() if path else None


def stimulus_set(folder: Path | str | None, protocol: Protocol, rig: Rig) -> StimulusSet:
    if folder is None:
        if rig.tracker.kind in REAL_TRACKERS:
            raise GazerigError("Name the folder of pictures with --stimuli.")
        from gazerig.stimuli.builtin import builtin_set

        folder = builtin_set("textures" if protocol.settings.layout == "pair" else "views3d")
    return load_stimuli(folder)


def refuse_used_code(path: Path, *, locked: bool = False) -> None:
    """Letter case does not make a code new: on Windows and macOS it would be the same file."""
    names = {path.name.casefold(), journal_path(path).name.casefold()}
    for file in list(path.parent.iterdir()) if path.parent.is_dir() else []:
        if file.name.casefold() in names:
            used = file.with_suffix(".h5")
            (merge_journal if locked else recover)(used)
            if used.exists():
                raise GazerigError(
                    f"The participant code is already used by {used}. Give a new code or, if "
                    "that session is unfinished, continue it with `gazerig resume`."
                )


def _resumable(path: Path, *, redo: bool) -> tuple[Path, bool]:
    """The session to resume, and whether it had to be recovered."""
    sessions = list_sessions(path)
    if not path.is_dir():
        return sessions[0], False
    if redo and len(sessions) > 1:
        raise GazerigError(f"{path} holds several sessions. With --redo, name the file.")
    recovered, unfinished, passed_over = [], [], []
    for session in sessions:
        try:
            if recover(session):
                recovered.append(session)
            found = read_session(session, tables=["trials", "runs"]) if session.exists() else None
            if found and not found.complete:
                if len(sessions) > 1 and could_not_be_tracked(found):
                    passed_over.append(f" {session.name} failed calibration; name it to try again.")
                else:
                    unfinished.append(session)
        except SessionRunningError:
            passed_over.append(f" {session.name} is being recorded by another process.")
        except GazerigError as error:
            passed_over.append(f" {error}")
    candidates = unfinished or recovered or sessions[: len(sessions) == 1 and not passed_over]
    if not candidates:
        raise GazerigError(f"No session in {path} is waiting to be resumed.{''.join(passed_over)}")
    if len(candidates) > 1:
        names = ", ".join(session.name for session in candidates)
        raise GazerigError(f"Several sessions in {path} are unfinished: {names}. Name one.")
    return candidates[0], candidates[0] in recovered
