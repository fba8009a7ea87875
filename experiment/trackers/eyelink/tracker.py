"""An EyeLink as a session's tracker: one recording from connect to close, on one thread."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from gazerig.experiment.clock import Clock
from gazerig.experiment.scenes import HeadPosition
from gazerig.experiment.trackers.base import (
    Batch,
    Calibration,
    Row,
    Stage,
    Tracker,
    TrackerError,
    TrackerInfo,
)
from gazerig.experiment.trackers.eyelink import camera_setup, edf, settings
from gazerig.experiment.trackers.eyelink.data_viewer import PAUSE_S, TrialMessages
from gazerig.experiment.trackers.eyelink.host import LINK_LOST, Host, pylink_errors
from gazerig.experiment.trackers.eyelink.link_data import LinkReader
from gazerig.experiment.trackers.eyelink.sdk import load_graphics, load_pylink
from gazerig.experiment.trackers.inbox import Inbox
from gazerig.session import edf_files
from gazerig.session.errors import GazerigError
from gazerig.session.hdf5 import read_session
from gazerig.session.rig import Rig

READING_EVERY_S = 1.0
FIRST_READINGS = 16
FIRST_SAMPLE_MS = 1000
_EYES = {0: "left", 1: "right", 2: "both"}


class EyeLinkTracker(Tracker):
    """`sdk` stands in for the `pylink` module, and `graphics` for the loader of SR's graphics."""

    host: Host

    def __init__(
        self, rig: Rig, clock: Clock, sdk: Any = None, graphics: Callable[[], type] = load_graphics
    ):
        self.rig, self.clock = rig, clock
        self.rate_hz = settings.wanted_rate_hz(rig)
        self.sdk = sdk or load_pylink()
        self._simulated, self._graphics = sdk is not None, graphics
        self._inbox = Inbox(clock, "EyeLink")
        self._session: Path | None = None
        self._files: list[str] = []
        self._connected = self._recording = self._file_unused = False
        self._next_reading_s = -math.inf

    def connect(self, session_file: Path | None = None) -> None:
        self._session = session_file
        self._open()
        try:
            self._start()
        except TrackerError:
            self.host.close()
            raise
        self._connected = True

    def poll(self) -> Batch:
        if self._recording:
            try:
                self._drain()
                self._watch()
            except (RuntimeError, TrackerError) as error:
                self._stopped(f"{LINK_LOST} ({error})")
        return self._inbox.take()

    def mark(self, event: str, time_s: float, trial: Row, paths: Sequence[Path] = ()) -> None:
        if self._connected:
            self._messages.mark(event, time_s, trial, paths)
        if self._recording:
            try:
                self._messages.flush(self.host.link.sendMessage)
            except RuntimeError as error:
                self._stopped(f"{LINK_LOST} ({error})")

    def head(self) -> HeadPosition | None:
        return self._reader.head() if self.rig.tracker.mode == "remote" else None

    def calibrate(self, stage: Stage, points: int) -> Calibration:
        points = settings.calibration_points(self.rig, points)
        if stage.window is None and not self._simulated:
            raise TrackerError("An EyeLink cannot be calibrated without a window.")
        graphics = None if stage.window is None else self._graphics()
        try:
            self._stop()
            stage.keep(self._inbox.take())
            self.host.command(f"calibration_type = HV{points}")
            link, drawn = self.host.link, None
            with pylink_errors("in camera set-up"):
                link.flushKeybuttons(0)
                if graphics:
                    size_px = self.rig.geometry.size_px
                    drawn = camera_setup.run_setup(self.sdk, link, graphics, stage.window, size_px)
                else:
                    link.doTrackerSetup()
                result = camera_setup.outcome(link, points, drawn)
                self._drain()
            # The operator may have changed the rate or the eye there.
            self._configure()
            self._start()
        except TrackerError as error:
            self._stopped(str(error))
            return Calibration(False, 0, str(error))
        return result

    def reconnect(self) -> None:
        # While the Host answers but sends nothing, each attempt would leave one more empty file.
        if not (self._file_unused and self.host.alive):
            self._let_go()
            self._open()
        self._start()

    def close(self) -> Batch:
        if not self._connected:
            return Batch()
        self._connected = False
        problems = []
        try:
            self._messages.abandon()
            try:
                self._stop()
            except TrackerError as error:
                self._inbox.say(str(error))
            if not self.host.alive:
                self.host.close()
                self.host = Host(self.sdk, self.rig.tracker.address, self.clock)
            self.host.close_file()
            problems = self._fetch_files()
        except GazerigError as error:
            problems = [str(error)]
        finally:
            self.host.close()
        batch = self._inbox.take()
        if problems:
            batch.fault = " ".join(problems)
            if self._session:
                batch.fault += (
                    " The session's own data is safe. Fetch the EDF later with: "
                    f'gazerig fetch-edf "{self._session}"'
                )
        return batch

    def _open(self) -> None:
        self.host = Host(self.sdk, self.rig.tracker.address, self.clock)
        try:
            self._files.append(edf.open_file(self.host))
            self._inbox.say(edf_files.opened_message(self._files[-1]))
            self._configure()
        except TrackerError:
            self.host.close()
            raise
        self._file_unused = True
        self._reader = LinkReader(self.sdk)
        folder = self._session.parent if self._session else None
        self._messages = TrialMessages(self.clock, self.rig.geometry.size_px, folder)

    def _configure(self) -> None:
        with pylink_errors("going offline"):
            self.host.link.setOfflineMode()
        found = settings.configure(self.host, self.rig)
        if found.differing:
            self._inbox.say(f"On the EyeLink Host, {'; '.join(found.differing)}.")
        if found.unconfirmed and not self._connected:
            self._inbox.say(f"The EyeLink Host did not confirm {', '.join(found.unconfirmed)}.")
        self.info = self._describe(found)

    def _start(self) -> None:
        link, tracker = self.host.link, self.rig.tracker
        with pylink_errors("starting to record"):
            if self._file_unused:
                link.setOfflineMode()
                self._inbox.restart()
                for _ in range(FIRST_READINGS):
                    self._read_clock()
                    self.clock.sleep(0.002)
            if code := link.startRecording(1, 1, 1, 1):
                raise RuntimeError(f"code {code}")
            if not link.waitForBlockStart(FIRST_SAMPLE_MS, 1, 0):
                raise RuntimeError("no samples came")
            eyes, rate_hz = _EYES.get(link.eyeAvailable(), "no"), link.getModeData()[1]
        if (eyes, rate_hz) != (tracker.eyes, self.rate_hz):
            raise TrackerError(
                f"The EyeLink records at {rate_hz} Hz (eyes: {eyes}), but the rig file asks for "
                f"{self.rate_hz} Hz (eyes: {tracker.eyes}). Change one to match the other."
            )
        self._recording, self._file_unused = True, False

    def _stop(self) -> None:
        """Stop recording, with every message sent and every sample drained."""
        if not self._recording:
            return
        self._recording = False
        link = self.host.link
        with pylink_errors("stopping"):
            self._drain()
            while self._messages and self.host.alive:
                self._messages.flush(link.sendMessage)
                self.clock.sleep(PAUSE_S)
            if not self.host.alive:
                raise TrackerError(LINK_LOST)
            self._drain()
            link.stopRecording()
            self._drain()

    def _let_go(self) -> None:
        try:
            self._messages.abandon()
            self._stop()
        except TrackerError as error:
            self._inbox.say(str(error))
        self._file_unused = False
        self.host.close()

    def _stopped(self, reason: str) -> None:
        self._recording = False
        self._inbox.fail(reason)

    def _drain(self) -> None:
        drained = self._reader.drain(self.host.link)
        due = self.clock.now() >= self._next_reading_s or self._inbox.breaks(drained.samples)
        if due and drained.error is None and self.host.alive:
            self._read_clock()
        self._inbox.add_samples(drained.samples)
        for event in drained.events:
            self._inbox.add_event(event)
        for message in drained.messages:
            self._inbox.say(message)
        if drained.error:
            raise drained.error

    def _watch(self) -> None:
        link = self.host.link
        if not self.host.alive:
            self._stopped(LINK_LOST)
        elif code := link.isRecording():  # 0 means that it is recording.
            self._stopped(f"The recording was stopped on the EyeLink Host PC (code {code}).")
        else:
            self._messages.flush(link.sendMessage)

    def _read_clock(self) -> None:
        link = self.host.link
        sent_s = self.clock.now()
        device_us = link.trackerTimeUsec()
        received_s = self.clock.now()
        self._inbox.add_reading(sent_s, device_us / 1e6, received_s)
        self._next_reading_s = received_s + self._inbox.map.pause_s(READING_EVERY_S)

    def _fetch_files(self) -> list[str]:
        """This run's files, and those that an earlier run of the session left on the Host."""
        if self._session is None:
            return []
        earlier, problems = [], []
        if self._session.exists():
            earlier = edf_files.names_in(read_session(self._session, tables=["messages"]))
        for name in edf_files.missing(self._session, [*earlier, *self._files]):
            target = edf_files.local_path(self._session, name)
            try:
                edf.fetch(self.host, name, target)
            except TrackerError as error:
                problems.append(str(error))
            else:
                self._inbox.say(f"Fetched and verified {target.name}.")
        return problems

    def _describe(self, found: settings.ReadBack) -> TrackerInfo:
        with pylink_errors("telling its version"):
            version = self.host.link.getTrackerVersionString().strip()
        major = version.rpartition(" ")[2].partition(".")[0]
        remote = self.rig.tracker.mode == "remote"
        limits = settings.numbers(found.values["remote_distance_warn_range"])
        diameter = settings.numbers(found.values["pupil_size_diameter"])
        measure = {0.0: " (area)", 1.0: " (diameter)"}.get(diameter[0], "") if diameter else ""
        return TrackerInfo(
            kind="sim-eyelink" if self._simulated else "eyelink",
            maker="SR Research",
            model={"4": "EyeLink 1000", "5": "EyeLink 1000 Plus"}.get(major, "EyeLink"),
            rate_hz=float(self.rate_hz),
            eyes=self.rig.tracker.eyes,
            simulated=self._simulated,
            firmware=version,
            sdk_version=self.sdk.__version__,
            method="P-CR",
            head_restraint="none" if remote else "chin rest",
            pupil_units=f"arbitrary{measure}",
            needs_sticker=remote,
            distance_range_mm=(limits[0], limits[1]) if remote and len(limits) == 2 else None,
            details={
                "address": self.host.address,
                "edf_files": list(self._files),
                "read_back": found.values,
                "differing": found.differing,
                "unconfirmed": found.unconfirmed,
            },
        )
