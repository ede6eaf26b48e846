"""A query string as the arguments of a question, by the rules of the command line."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ...loaders.errors import InputError, quoted, suggest

Kind = Literal["text", "texts", "pairs", "flag", "count", "seconds"]

_FLAGS = {"": True, "true": True, "1": True, "false": False, "0": False}
_TEXTS = {"type": "array", "items": {"type": "string"}}
_SCHEMAS: dict[Kind, dict[str, Any]] = {
    "text": {"type": "string"},
    "texts": _TEXTS,
    "pairs": _TEXTS,
    "flag": {"type": "boolean"},
    "count": {"type": "integer", "minimum": 0},
    "seconds": {"type": "number", "minimum": 0},
}


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    kind: Kind = "text"
    default: object = None
    required: bool = False
    choices: Sequence[str] = ()

    def value(self, given: list[str]) -> object:
        if not given:
            if self.required:
                raise InputError(f"The parameter {self.name} is missing. {self.description}")
            return self.default
        if self.kind == "texts":
            return given
        if self.kind == "pairs":
            return self._pairs(given)
        if len(given) > 1:
            raise InputError(f"Give the parameter {self.name} once.")
        return self._single(given[0])

    def described(self) -> dict[str, Any]:
        """As OpenAPI has it."""
        schema = dict(_SCHEMAS[self.kind])
        if self.default is not None:
            schema["default"] = self.default
        if self.choices:
            schema["enum"] = list(self.choices)
        about = {"name": self.name, "description": self.description, "required": self.required}
        return about | {"in": "query", "schema": schema}

    def _single(self, text: str) -> object:
        match self.kind:
            case "flag" if text.lower() in _FLAGS:
                return _FLAGS[text.lower()]
            case "count" if re.fullmatch("[0-9]{1,18}", text):
                return int(text)
            case "seconds" if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", text):
                return float(text)
            case "text" if text in self.choices or not self.choices:
                return text
        wanted = {
            "flag": "true or false",
            "count": "a whole number, 0 or more",
            "seconds": "a number of seconds, 0 or more",
            "text": f"one of {', '.join(self.choices)}",
        }[self.kind]
        raise InputError(f"The parameter {self.name} is {wanted}, and not {quoted(text)}.")

    def _pairs(self, given: list[str]) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for text in given:
            name, sign, value = text.partition("=")
            if not (name and sign):
                raise InputError(f"Write {quoted(text)} as {self.name}=NAME=VALUE.")
            if name in pairs:
                raise InputError(f"The parameter {self.name} names {quoted(name)} twice.")
            pairs[name] = value
        return pairs


def arguments(parameters: Sequence[Parameter], query: Iterable[tuple[str, str]]) -> dict[str, Any]:
    """Those that are given or have a default. `as-of` and `as_of` are one name."""
    given: dict[str, list[str]] = {each.name: [] for each in parameters}
    for name, text in query:
        if (known := name.replace("-", "_")) not in given:
            hint = suggest(known, given, noun="parameters")
            raise InputError(f"There is no parameter {quoted(name)} here.{hint}")
        given[known].append(text)
    values = {each.name: each.value(given[each.name]) for each in parameters}
    return {name: value for name, value in values.items() if value is not None}
