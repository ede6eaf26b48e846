"""Reading a proposals file: a result of `repair` that a person has pruned or flipped."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ....loaders.errors import InputError, quoted
from ....loaders.text import decode
from ...questions.repair_shapes import FORMAT_VERSION, Repair
from .results import empty_result

_CURE = "`headwater repair SOURCE... --format json` writes such a file."

Text = Annotated[str, Field(min_length=1)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Confidence = Annotated[float, Field(ge=0, le=1)]


class _Model(BaseModel):
    model_config = ConfigDict(strict=True)


class _End(_Model):
    dataset: Text
    column: Text


class _Direction(_Model):
    known: bool
    why: str = "The file says so."
    first: str | None = None


class _Column(_Model):
    source: _End
    target: _End
    method: Text = "reviewed"
    confidence: Confidence
    direction: _Direction | None = None
    formula: str | None = None
    evidence: dict[str, Any] = {}


class _Rows(_Model):
    source: Text
    target: Text
    matched: Count = 0
    unmatched: Count = 0
    ambiguous: Count = 0
    confidence: Confidence
    direction: _Direction | None = None
    columns: list[dict[str, str]] = []
    examples: list[dict[str, dict[str, Any]]] = []
    pairs: dict[str, str] | None = None


class _Compared(_Model):
    dataset: Text
    namespace: Text
    name: Text
    kind: str
    origin: str
    columns: list[Text]
    rows: Count
    truncated: bool
    content: str


class _File(_Model):
    columns: list[_Column] = []
    rows: list[_Rows] = []
    datasets: list[_Compared] = []


def read_proposals(
    given: str | os.PathLike[str] | Mapping[str, Any], minimum: float
) -> tuple[Repair, str]:
    """The proposals that are left in it, and what to call it in messages."""
    label = "The proposals" if isinstance(given, Mapping) else os.fspath(given)
    content = dict(given) if isinstance(given, Mapping) else _parsed(Path(given))
    if not isinstance(content, dict) or not content.keys() & {"columns", "rows"}:
        raise InputError(f'{label} has no "columns" and no "rows" to apply. {_CURE}')
    if (version := content.get("format_version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise InputError(
            f"{label} has the format_version {quoted(str(version))}, and this Headwater reads "
            f"{FORMAT_VERSION}. {_CURE}"
        )
    try:
        file = _File.model_validate(content).model_dump(exclude_none=True)
    except ValidationError as error:
        raise InputError(f"{label}: {_problem(error.errors()[0])} {_CURE}") from None
    result = cast(dict[str, Any], empty_result(minimum))
    result["reviewed"], result["datasets"] = True, file["datasets"]
    for part in ("columns", "rows"):
        first: dict[str, int] = {}
        for number, entry in enumerate(file[part]):
            if entry["source"] == entry["target"]:
                raise InputError(
                    f"{label}: {part}[{number}] has the same source and target. "
                    "To flip it, swap the two."
                )
            earlier = first.setdefault(repr((entry["source"], entry["target"])), number)
            if earlier != number:
                raise InputError(f"{label}: {part}[{number}] repeats {part}[{earlier}]. Keep one.")
            holder = result if entry["confidence"] >= minimum else result["weaker"]
            holder[part].append(entry | {"direction": _direction(entry), "status": "proposed"})
    return cast(Repair, result), label


def _direction(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Leaving an entry in the file does not settle a direction that was not known."""
    given, source = entry.get("direction"), entry["source"]
    source = source if isinstance(source, str) else source["dataset"]
    if given and not given["known"] and given.get("first", source) == source:
        return given
    return {"known": True, "why": "It was reviewed."}


def _parsed(path: Path) -> object:
    try:
        return json.loads(decode(path.read_bytes(), str(path)))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. {_CURE}") from None
    except json.JSONDecodeError as error:
        hint = "Check the commas around any entry that you deleted." if error.pos else _CURE
        raise InputError(
            f"{path} line {error.lineno}, column {error.colno}: this is not JSON "
            f"({error.msg}). {hint}"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path} is not JSON that can be read. {_CURE}") from None


def _problem(error: Mapping[str, Any]) -> str:
    def place(parts: tuple[str | int, ...]) -> str:
        return "".join(f"[{e}]" if isinstance(e, int) else f".{e}" for e in parts).lstrip(".")

    if error["type"] == "missing":
        return f'{place(error["loc"][:-1])} lacks "{error["loc"][-1]}".'
    wanted = error["msg"].removeprefix("Input ").removeprefix("String ")
    wanted = "should be an object" if error["type"] == "model_type" else wanted
    return f"{place(error['loc'])} {wanted}, and is {quoted(str(error['input']))}."
