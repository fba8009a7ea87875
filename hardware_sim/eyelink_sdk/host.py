"""The simulated Host PC: its settings and its disk, which outlive any one connection."""

import time
from pathlib import Path

from platformdirs import user_cache_path

from gazerig.hardware_sim.eyelink_sdk import commands
from gazerig.hardware_sim.eyelink_sdk import constants as c

KEEP_FILES_S = 7 * 24 * 3600
_HEADER = "SR_RESEARCH_1000FILE\nSIMULATED BY gazerig: messages as text, and no samples\n"


class MisuseError(AssertionError):
    """A call that a real EyeLink would punish in silence, or only sometimes.

    It is no RuntimeError, so that an adapter cannot mistake it for a broken link.
    """


class HostPC:
    """Its disk is a real folder, so that a file outlives the process that was recording it."""

    def __init__(self, disk: Path | None, mount: str, rates_hz: tuple[int, ...]):
        self.disk = disk or user_cache_path("gazerig") / "simulated-host"
        self.rates_hz = rates_hz
        self.settings = {name: start for name, (_, start) in commands.SETTINGS.items()}
        self.settings["elcl_select_configuration"] = mount
        self.mode = c.IN_IDLE_MODE
        self.file: Path | None = None
        self.targets_stale = False
        self._in_preamble = False

    @property
    def remote(self) -> bool:
        return self.settings["elcl_select_configuration"] in commands.REMOTE_MOUNTS

    @property
    def eyes(self) -> str:
        both = self.settings["binocular_enabled"] == "1"
        return "both" if both else self.settings["active_eye"].lower()

    def execute(self, text: str) -> str:
        """Carry out a command. Returns the Host's complaint, or "" if it has none."""
        name, value = commands.split(text)
        if name == "add_file_preamble_text":
            if not self._in_preamble:
                raise MisuseError("The preamble must follow openDataFile, before any data.")
            self._append(value.strip("'") + "\n")
            return ""
        if name not in commands.SETTINGS:
            return "Unknown command"
        if (held := commands.as_held(name, value)) is None:
            return "Bad value"
        if self.mode == c.IN_RECORD_MODE:
            raise MisuseError(f"`{text}` was sent while recording.")
        # What the camera cannot do is passed over without a word: only reading back shows it.
        monocular = self.settings["elcl_select_configuration"] in commands.MONOCULAR_MOUNTS
        if name == "sample_rate" and int(held) not in self.rates_hz:
            held = str(max(self.rates_hz))
        elif name == "binocular_enabled" and monocular:
            held = "0"
        elif name in ("screen_pixel_coords", "calibration_type"):
            self.targets_stale = name == "screen_pixel_coords"
        self.settings[name] = held
        return ""

    def open_file(self, name: str) -> None:
        """As on a real Host, a file of the same name is lost."""
        self.disk.mkdir(parents=True, exist_ok=True)
        self._forget_old_files()
        self.file, self._in_preamble = self.disk / name.upper(), True
        self.file.write_text(_HEADER, encoding="ascii")

    def close_file(self) -> None:
        self.file, self._in_preamble = None, False

    def write(self, line: str) -> None:
        self._append("ENDP:\n" * self._in_preamble + line + "\n")
        self._in_preamble = False

    def _append(self, text: str) -> None:
        if self.file:
            with self.file.open("a", encoding="ascii") as file:
                file.write(text)

    def _forget_old_files(self) -> None:
        for file in self.disk.glob("*.EDF"):
            try:
                if file.stat().st_mtime < time.time() - KEEP_FILES_S:
                    file.unlink()
            except FileNotFoundError:
                continue  # Another simulated session got there first.
