"""Find a protocol's script and settings from its name or from the path of either file."""

import logging
import re
from dataclasses import dataclass
from pathlib import Path

from gazerig.experiment.script import Script
from gazerig.experiment.settings import ProtocolSettings
from gazerig.session.config import load_yaml, read_yaml
from gazerig.session.errors import GazerigError

log = logging.getLogger(__name__)

BUILT_IN = ("views3d", "textures")
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Protocol:
    """`source` finds it again: a built-in name, or an absolute path."""

    source: str
    settings: ProtocolSettings
    script: Script

    def __repr__(self) -> str:
        return f"<Protocol {self.settings.name} from {self.source}>"


def load_protocol(protocol: Path | str, *, seed: int | None = None) -> Protocol:
    """Load "views3d", "textures", or a lab's script or YAML file; `seed` replaces the file's.

    A script and its YAML file share a name. Whichever is absent, and any key that the YAML file
    leaves out, comes from the built-in study in `based_on`.
    """
    built_in = isinstance(protocol, str) and protocol in BUILT_IN
    path = HERE / f"{protocol}.yaml" if built_in else Path(protocol)
    if path.suffix.lower() not in (".py", ".yaml", ".yml") or not path.is_file():
        raise GazerigError(
            f"There is no protocol {protocol}. Give {' or '.join(BUILT_IN)}, or the path of a .py "
            "or .yaml file; `gazerig init` makes one."
        )
    is_script = path.suffix.lower() == ".py"
    candidates = [path.with_suffix(end) for end in (".yaml", ".yml")] if is_script else [path]
    name = {"name": protocol_name(path.stem)}
    if file := next((it for it in candidates if it.is_file()), None):
        given = {str(key).lower(): value for key, value in read_yaml(file).items()}
        base = str(given.get("based_on", given.get("name"))).strip().lower()
        defaults = read_yaml(HERE / f"{base if base in BUILT_IN else BUILT_IN[0]}.yaml")
        settings = load_yaml(file, ProtocolSettings, defaults={**defaults, **name})
    else:
        log.warning("There is no %s, so the settings are those of views3d.", candidates[0])
        settings = load_yaml(HERE / "views3d.yaml", ProtocolSettings).model_copy(update=name)
    if seed is not None:
        if not 0 <= seed < 2**63:
            raise GazerigError(f"--seed is {seed}. Give a whole number from 0 up.")
        settings = settings.model_copy(update={"seed": seed})
    script = path.with_suffix(".py")
    if is_script or settings.script:
        script = path if is_script else path.parent / str(settings.script)
    elif not script.exists():
        if any(path.parent.glob("*.py")):
            log.warning("There is no %s, so the script is that of %s.", script, settings.based_on)
        script = HERE / f"{settings.based_on}.py"
    return Protocol(str(protocol if built_in else path.resolve()), settings, Script.read(script))


def protocol_name(text: str) -> str:
    """`text` as a name that suits a file name."""
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:64] or "study"
