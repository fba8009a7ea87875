"""Give each imported recording its place in the folder of sessions, overwriting nothing."""

import itertools
import logging
from pathlib import Path

from gazerig.analysis.importers.identity import identities
from gazerig.analysis.importers.privacy import is_code
from gazerig.analysis.importers.source import EYES
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import read_session, save_session
from gazerig.session.paths import session_path
from gazerig.session.recording import Recording

log = logging.getLogger(__name__)


class SessionFolder:
    def __init__(self, out: Path, protocol: str):
        self._out, self._protocol = out, protocol
        self._identities: dict[Path, set[str]] = {}
        self._codes: dict[str, str] = {}  # by name, which is why it is never stored

    def add(self, path: Path, recording: Recording, label: str, *, fixed: bool) -> Path:
        """Save what was read from `path`, unless it is here already.

        `label` is what the file calls the participant. A `fixed` code is the user's own.
        """
        code, person = recording.participant, label.casefold()
        if fixed:
            names = [(code, recording.protocol)]
        elif is_code(label) or person in self._codes:
            names = self._sittings(self._codes.get(person, code))
        else:
            other = f"{code}-{recording.attrs['session_id'][:6]}"
            names = [(code, recording.protocol), (other, recording.protocol)]
        places = {session_path(self._out, *name): name for name in names}
        own = identities(recording.attrs)
        if target := next((place for place in places if own & self._held(place)), None):
            _check_unchanged(path, recording, target)
            log.info("%s: this recording is in %s already, which is left as it is.", path, target)
        elif target := next((place for place in places if not place.exists()), None):
            recording.attrs["participant"], recording.attrs["protocol"] = places[target]
            if places[target] != names[0]:
                _say_why(path, recording, names[0][0])
            save_session(recording, target)
            log.info("%s -> %s", path, target)
        else:
            raise GazerigError(
                f"{path}: {next(iter(places))} holds another recording, and is never overwritten. "
                "Give another code with --participant, or choose another --out."
            )
        if person:
            self._codes[person] = places[target][0]
        return target

    def _sittings(self, code: str) -> list[tuple[str, str]]:
        """The person's sessions so far, and the next."""
        names = []
        for number in itertools.count(1):
            names.append((code, f"{self._protocol}-{number}" if number > 1 else self._protocol))
            if not self._held(session_path(self._out, *names[-1])):
                break
        return names

    def _held(self, place: Path) -> set[str]:
        if place not in self._identities and place.exists():
            self._identities[place] = identities(read_session(place, tables=()).attrs)
        return self._identities.get(place, set())


def _say_why(path: Path, recording: Recording, code: str) -> None:
    if recording.participant != code:
        text = f"another recording has the code {code}, so this is {recording.participant}."
    else:
        text = (
            f"{code} has a session already, so this is a further sitting, {recording.protocol}, "
            "which is analysed apart. If it is someone else's, delete it and give --participant."
        )
    log.warning("%s: %s", path, text)


def _check_unchanged(path: Path, recording: Recording, target: Path) -> None:
    earlier = read_session(target, tables=("samples", "events", "trials", "variables"))
    # Only what an EDF file and its ASC file agree on.
    table, prefixes = ("samples", [f"{eye}_" for eye in EYES])
    columns = ["time_s"]
    if recording.samples.empty:
        table, prefixes, columns = "events", [""], ["onset_s", "offset_s"]
    columns += [f"{prefix}{axis}_px" for prefix in prefixes for axis in "xy"]
    same = {
        "another screen geometry": earlier.screen == recording.screen,
        "other gaze": len(earlier.samples) == len(recording.samples)
        and getattr(earlier, table)[columns].equals(getattr(recording, table)[columns]),
        "other trials or pictures": earlier.trials.equals(recording.trials),
        "other variables": earlier.variables.equals(recording.variables),
    }
    if differs := next((what for what, alike in same.items() if not alike), None):
        raise GazerigError(
            f"{path}: {target} holds this recording with {differs}, and is never overwritten. "
            "To replace it, delete it and import again; or choose another --out."
        )
