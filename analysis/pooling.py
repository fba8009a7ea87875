"""Which sessions may share a result."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path

from pathvalidate import sanitize_filename

from gazerig.analysis.exclusions import ExclusionRules
from gazerig.analysis.importers.identity import identities
from gazerig.analysis.measures import Session
from gazerig.analysis.trial_quality import median
from gazerig.analysis.wording import some
from gazerig.session.errors import GazerigError

DEGREE_TOLERANCE = 0.1
"""Screens whose pixels per degree differ by less than this share count as one: a head moves so."""
# A remote tracker works from about 50 to 80 cm.
_SEATING_TOLERANCE = 0.35


def find_copies(sessions: Sequence[Session]) -> dict[Session, Session]:
    """Each session that repeats another, with the one that counts in its place: the fuller.

    A copy has the other's bytes, session id or gaze. The gaze shows a recording that was imported
    twice under two codes, and its opening shows an import of a part of it.
    """
    owners: dict[str, Session] = {}
    copies = {}

    def fullest(session: Session) -> tuple[int, int, int]:
        # Of equals, `P01_views3d.h5` is the original and `P01_views3d (copy).h5` is not.
        done = int((session.trials["status"] == "complete").sum())
        return -done, -session.summary["samples"], len(str(session.path))

    for session in sorted(sessions, key=fullest):
        marks = {session.sha256, session.gaze_hash, *identities(session.attrs)} - {""}
        if known := sorted(marks & owners.keys()):
            copies[session] = owners[known[0]]
        owners = dict.fromkeys(marks, copies.get(session, session)) | owners
    return copies


def group_sessions(sessions: Sequence[Session]) -> dict[str, list[Session]]:
    """Sessions by protocol and screen, under names fit for a folder, in order of participant."""
    simulated = [session.path for session in sessions if session.simulated]
    if 0 < len(simulated) < len(sessions):
        real = [session.path for session in sessions if not session.simulated]
        raise GazerigError(
            f"Simulated sessions ({some(simulated, 2)}) and real ones ({some(real, 2)}) are never "
            "pooled. Move one kind to another folder, or name only the files that you want."
        )

    def kind(session: Session) -> tuple[str, tuple[int, int]]:
        return session.protocol, session.screen.size_px

    groups: list[list[Session]] = []
    degree_px = _degrees_px(sessions)
    for session in sorted(sessions, key=lambda it: (kind(it), degree_px[it])):
        first = groups[-1][0] if groups else session
        wider = degree_px[session] / degree_px[first] - 1
        if not groups or kind(session) != kind(first) or wider > DEGREE_TOLERANCE:
            groups.append([])
        groups[-1].append(session)

    protocols = Counter(group[0].protocol.casefold() for group in groups)
    named: dict[str, list[Session]] = {}
    for group in groups:
        name, screen = group[0].protocol, group[0].screen
        if protocols[name.casefold()] > 1:
            name += f"_{screen.width_px}x{screen.height_px}_{screen.px_per_deg:.0f}ppd"
        name = sanitize_filename(name, "_").strip(". ") or "sessions"
        while name.casefold() in map(str.casefold, named):
            name += "_"
        named[name] = sorted(group, key=lambda it: it.participant)
        _check_codes(named[name])
    return named


def _degrees_px(sessions: Sequence[Session]) -> dict[Session, float]:
    """Each screen's degree. An import's distance may be only where that person happened to sit."""
    degree_px = {session: session.screen.px_per_deg for session in sessions}
    seated = [it for it in sessions if "source" in it.attrs and it.summary["distance_mm"] > 0]
    usual_mm = median([session.screen.distance_mm for session in seated])
    for session in seated:
        if abs(session.screen.distance_mm / usual_mm - 1) < _SEATING_TOLERANCE:
            degree_px[session] *= usual_mm / session.screen.distance_mm
    return degree_px


def _check_codes(group: list[Session]) -> None:
    for first, second in pairwise(group):
        if first.participant == second.participant:
            raise GazerigError(
                f"{first.path} and {second.path} are different recordings with the one participant "
                f"code {first.participant}. Leave one out, or analyse them separately."
            )


def check_named_exclusions(
    sessions: Sequence[Session], rules: ExclusionRules, unread: Collection[Path] = ()
) -> None:
    """Refuse an exclusion that matches nothing: with a typo in it, someone would wrongly count."""
    for named in rules.named:
        if any(path.name.startswith(f"{named.participant}_") for path in unread):
            continue
        own = [it.trials["trial"] for it in sessions if it.participant == named.participant]
        if not any(named.trial is None or (trials == named.trial).any() for trials in own):
            trial = "" if named.trial is None else f"trial {named.trial} of "
            raise GazerigError(
                f"The settings exclude {trial}{named.participant}, which is in no session that "
                "was read. Correct `exclusions.named`."
            )
