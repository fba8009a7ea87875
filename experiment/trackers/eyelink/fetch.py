"""Fetch EDF files that a session could not fetch as it ended."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gazerig.experiment.clock import RealClock
from gazerig.experiment.trackers.base import TrackerError
from gazerig.experiment.trackers.eyelink import edf
from gazerig.experiment.trackers.eyelink.host import Host
from gazerig.experiment.trackers.eyelink.sdk import load_pylink
from gazerig.session import edf_files
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import read_session
from gazerig.session.progress import progress
from gazerig.session.recovery import list_sessions, recover

log = logging.getLogger(__name__)


def fetch_edf(
    paths: Sequence[Path | str] | Path | str,
    *,
    address: str | None = None,
    simulated_sdk: Any = None,
) -> list[Path]:
    """Copy the sessions' missing EDF files from the Host, and return the new files.

    `paths` are session files or folders; dead sessions are recovered first. `address` replaces
    the one stored in each session. Simulated sessions are fetched from `simulated_sdk`, never
    from a real Host. A file that fails does not stop the others, and is named in the error.
    """
    sessions = list_sessions(paths)
    for session in sessions:
        # This refuses a running session, whose link a second connection would take away.
        recover(session)
    wanted: dict[tuple[bool, str | None], list[tuple[Path, str]]] = {}
    for session in filter(Path.exists, sessions):
        recording = read_session(session, tables=["messages"])
        if names := edf_files.names_in(recording):
            stored = (recording.attrs.get("tracker_details") or {}).get("address")
            files = wanted.setdefault((recording.simulated, address or stored), [])
            files += [(session, name) for name in edf_files.missing(session, names)]
    if not wanted:
        raise GazerigError("None of these sessions was recorded with an EyeLink. Check the path.")

    fetched, problems = [], []
    for (simulated, host_address), files in wanted.items():
        if not files:
            continue
        if simulated and simulated_sdk is None:
            raise GazerigError(f"{files[0][0]} is simulated, so no real Host has its EDF files.")
        host = Host(simulated_sdk if simulated else load_pylink(), host_address, RealClock())
        try:
            host.close_file()  # After a crash the Host may still be recording.
            for session, name in progress(files, "Fetching"):
                target = edf_files.local_path(session, name)
                try:
                    edf.fetch(host, name, target)
                except TrackerError as error:
                    problems.append(f"{session.name}: {error}")
                else:
                    log.info("Fetched %s", target)
                    fetched.append(target)
        finally:
            host.close()
    if problems:
        raise TrackerError(
            "\n".join(problems) + "\nTry again, or copy the files with the Host's File Manager."
        )
    return fetched
