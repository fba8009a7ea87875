"""Settings files: YAML checked against a strict model, with errors that name the line."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.composer import MaxDepthExceededError

from gazerig.session.errors import GazerigError

MAX_BYTES = 1 << 18
MAX_VALUES = 20_000
MAX_DEPTH = 20
# Not 1,100, which may be a thousand and a hundred.
_DECIMAL_COMMA = re.compile(r"(?![1-9]\d{0,2},\d{3}$)-?\d+,\d+")


class Settings(BaseModel):
    """Base of every settings model: an unknown key is an error, and values never change."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[info.field_name or ""].annotation
        kinds = (annotation, *get_args(annotation))
        if isinstance(value, bool) and bool not in kinds and (int in kinds or float in kinds):
            raise ValueError("a number is needed here")
        if isinstance(value, str) and float in kinds and _DECIMAL_COMMA.fullmatch(value):
            return value.replace(",", ".")
        if isinstance(value, str):
            # A choice may be typed in any letter case.
            choices = [choice for kind in kinds for choice in get_args(kind)]
            return value.strip().lower() if value.strip().lower() in choices else value
        return value


Model = TypeVar("Model", bound=BaseModel)


def load_yaml(
    path: Path | str, model: type[Model], *, defaults: Mapping[str, Any] | None = None
) -> Model:
    """Read `path` as a `model`. Keys that the file lacks come from `defaults`."""
    document = read_yaml(Path(path))
    _fold_keys(document, model)
    try:
        return model.model_validate(_merged(defaults or {}, document))
    except ValidationError as error:
        # A misspelt key also leaves the right one missing; the typo is the cause, so it leads.
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        lines = [_explain(Path(path), document, model, fault) for fault in faults]
        raise GazerigError("\n".join(lines)) from None


def read_yaml(path: Path) -> CommentedMap:
    """The mapping in a YAML file, with its line numbers."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GazerigError(f"{path} is over {MAX_BYTES >> 10} KiB. Is it a settings file?")
        reader = YAML()
        reader.max_depth = MAX_DEPTH
        document = reader.load(path.read_bytes())
    except OSError as error:
        raise GazerigError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except MaxDepthExceededError:
        raise GazerigError(f"{path} nests deeper than {MAX_DEPTH} levels. Flatten it.") from None
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise GazerigError(
            f"{place}: {cause}. Write `key: value`, indent with spaces, and save as UTF-8."
        ) from None
    if document is None:
        return CommentedMap()
    if not isinstance(document, CommentedMap):
        raise GazerigError(f"{path}, line 1: write the settings as `key: value` lines.")
    _check_size(path, document)
    return document


def _check_size(path: Path, document: CommentedMap) -> None:
    # Aliases let a small file expand without bound.
    level: list[Any] = [document]
    count = 0
    for _ in range(MAX_DEPTH):
        parents, level = level, []
        for node in parents:
            if isinstance(node, dict | list):
                level.extend(node.values() if isinstance(node, dict) else node)
            if count + len(level) > MAX_VALUES:
                raise GazerigError(f"{path} holds over {MAX_VALUES} values. Remove some.")
        count += len(level)
    if level:
        raise GazerigError(f"{path} nests deeper than {MAX_DEPTH} levels. Flatten it.")


def _fold_keys(node: Any, model: Any) -> None:
    """Give the model's keys their own letter case. One typed twice stays, and is refused."""
    fields = getattr(model, "model_fields", {})
    for typed in list(node) if isinstance(node, CommentedMap) else []:
        key = str(typed).lower()
        if key in fields and key not in node:
            node[key] = node.pop(typed)
            if place := (node.lc.data or {}).get(typed):
                node.lc.add_kv_line_col(key, place)
        if key in fields:
            _fold_keys(node[key], fields[key].annotation)


def _merged(defaults: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(defaults)
    for key, value in given.items():
        nested = isinstance(value, Mapping) and isinstance(merged.get(key, {}), Mapping)
        merged[key] = _merged(merged.get(key, {}), value) if nested else value
    return merged


def _explain(path: Path, node: Any, model: Any, fault: ErrorDetails) -> str:
    place, known = str(path), []
    for key in fault["loc"]:
        if isinstance(node, CommentedMap) and key in (node.lc.data or {}):
            place, node = f"{path}, line {node.lc.key(key)[0] + 1}", node[key]
        model_fields = getattr(model, "model_fields", {})
        known = list(model_fields)
        model = model_fields[key].annotation if key in model_fields else None
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        close = difflib.get_close_matches(str(fault["loc"][-1]).lower(), known, n=1)
        remedy = f"Did you mean `{close[0]}`?" if close else f"The keys are: {', '.join(known)}."
        return f"{place}: unknown key `{name}`. {remedy}"
    if fault["type"] == "missing":
        return f"{place}: `{name}` is missing. Add it."
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if isinstance(fault["input"], Mapping):
        return f"{place}: {cause}."
    if fault["input"] is None:
        return f"{place}: `{name}` is empty. Give it a value."
    comma = fault["type"].endswith("_parsing") and "," in str(fault["input"])
    remedy = "Write numbers with a decimal point and no commas" if comma else cause
    return f"{place}: `{name}` is {str(fault['input'])[:80]!r}. {remedy[0].upper()}{remedy[1:]}."
