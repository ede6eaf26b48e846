"""What is wrong with a spec, in words for the person who wrote it."""

import re
from collections.abc import Iterator
from typing import NamedTuple, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..errors import InputError, quoted, suggest
from ..records import Influence
from .values import kind_of

Path = tuple[str | int, ...]

_OPERATION_TYPES = ("read", "transform", "write")


class SpecError(InputError):
    """A fault of meaning. `word` is the name at fault, by which a file finds its line."""

    def __init__(self, message: str, word: str | None = None) -> None:
        super().__init__(message)
        self.word = word


class Problem(NamedTuple):
    path: Path
    message: str


def explain(error: ValidationError) -> Iterator[Problem]:
    for detail in error.errors(include_url=False):
        # pydantic puts an operation's type into the path, where the input has no such key.
        path = tuple(part for part in detail["loc"] if part not in _OPERATION_TYPES)
        if detail["type"] == "unknown_keys":
            for key, message in detail.get("ctx", {})["found"]:
                yield Problem((*path, key), message)
        elif detail["type"].startswith("union_tag"):
            yield Problem((*path, "type"), _about_operation(detail["input"]))
        else:
            yield Problem(path, f"{_subject(path)} {_fault(detail)}")


def _subject(path: Path) -> str:
    if not path:
        return "the document"
    if isinstance(path[-1], int):
        return f"item {path[-1] + 1} of `{path[-2]}`"
    return f"`{path[-1]}`" + (f" in {_subject(path[:-1])}" if len(path) > 1 else "")


def _fault(detail: ErrorDetails) -> str:
    given, context = detail["input"], detail.get("ctx", {})
    match detail["type"]:
        case "value_error":
            return str(context["error"])
        case "missing":
            return "is missing. Add it."
        case "list_type":
            return f"must be a list, but is {kind_of(given)}. Start each item with '- '."
        case "model_type":
            return f"must be a mapping, but is {kind_of(given)}. Write it as `key: value` pairs."
        case "bool_type" | "bool_parsing":
            return f"must be true or false, but is {kind_of(given)}."
        case "literal_error":
            choices = re.findall(r"'(\w+)'", context["expected"])
            hint = suggest(given, choices) if isinstance(given, str) else ""
            return f"must be {context['expected']}, but is {kind_of(given)}.{hint}"
        case _:
            return f"is not valid: {detail['msg']}."


def _about_operation(given: object) -> str:
    if not isinstance(given, dict):
        return f"an operation must be a mapping with a `type`, but this is {kind_of(given)}."
    if isinstance(kind := given.get("type"), str):
        hint = suggest(kind, _OPERATION_TYPES, noun="types")
        if kind in get_args(Influence):
            hint = f" Write `type: transform` with `indirect: {kind}`."
        return f"unknown type of operation {quoted(kind)}.{hint}"
    for key in given:
        if key != "type" and (hint := suggest(key, ["type"])):
            return f"unknown key {quoted(key)}.{hint}"
    return "this operation needs a `type`: read, transform or write."
