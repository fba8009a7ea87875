"""Check what a browser sends, so that the session only ever sees well-formed commands."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

Line = Annotated[str, Field(max_length=2000)]


class _Command(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Plain(_Command):
    command: Literal["pause", "recalibrate", "stop", "typing"]


class _Redo(_Command):
    command: Literal["redo"]
    trial: int | None = None


class _Note(_Command):
    command: Literal["note"]
    text: Line = Field(min_length=1)


class _Answer(_Command):
    command: Literal["answer"]
    prompt: int
    choice: Line
    text: Line = ""
    values: dict[Line, Line] = Field(default_factory=dict, max_length=50)


_ANY: TypeAdapter[_Command] = TypeAdapter(_Plain | _Redo | _Note | _Answer)


def checked(message: str) -> bytes:
    """The command as one line of JSON. Raises ValueError if it is not a command."""
    return _ANY.validate_json(message).model_dump_json(exclude_none=True).encode() + b"\n"
