"""The outcome of one check, and the report that holds them all."""

import json
import platform
import textwrap
from dataclasses import dataclass, field
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from gazerig.session.atomic import atomic_file, writable_folder

Status = Literal["pass", "fail", "warn", "skip", "info"]
_INDENT = 26


@dataclass(frozen=True)
class Check:
    """Only "fail" fails a rig. "info" is a finding with no right answer."""

    name: str
    status: Status
    finding: str
    remedy: str = ""

    def __str__(self) -> str:
        label = f"{self.status.upper():6}{self.name}".ljust(_INDENT)
        parts = [(label, self.finding)] + [(" " * _INDENT, f"Remedy: {self.remedy}")] * bool(
            self.remedy
        )
        return "\n".join(
            textwrap.fill(
                text,
                100,
                initial_indent=start,
                subsequent_indent=" " * _INDENT,
                break_long_words=False,
                break_on_hyphens=False,
            )
            for start, text in parts
        )


def judged(
    name: str, good: bool, finding: str, remedy: str, *, otherwise: Status = "fail"
) -> Check:
    return Check(name, "pass", finding) if good else Check(name, otherwise, finding, remedy)


@dataclass
class Report:
    checks: list[Check] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    simulated: bool = False

    @property
    def passed(self) -> bool:
        return not any(check.status == "fail" for check in self.checks)

    @property
    def verdict(self) -> str:
        failed, skipped = (
            ", ".join(check.name for check in self.checks if check.status == status)
            for status in ("fail", "skip")
        )
        return (
            (f"Not ready. Failed: {failed}." if failed else "Nothing failed.")
            + f" Not checked: {skipped}." * bool(skipped)
            + " The tracker was simulated." * self.simulated
        )

    def save(self, path: Path) -> None:
        """Write it as plain text, with the rig and the versions. It holds no gaze."""
        now = datetime.now(timezone.utc)
        heading = (
            f"gazerig {version('gazerig')} rig check, {now:%Y-%m-%d %H:%M} UTC\n"
            f"Python {platform.python_version()} on {platform.platform()}\n"
        )
        facts = json.dumps(self.facts, indent=2, ensure_ascii=False)
        text = "\n".join([heading, *map(str, self.checks), "", self.verdict, "", facts, ""])
        writable_folder(path.parent)
        with atomic_file(path) as partial:
            partial.write_text(text, encoding="utf-8")
