"""The kinds of value that a catalog file or a recorder call may hold, as pydantic types."""

import re
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    GetJsonSchemaHandler,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, PydanticCustomError

from ..errors import InputError, quoted, suggest
from ..times import format_time, parse_time

MAX_NAME = 100_000
MAX_TEXT = 1_000_000

_NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_NOT_IN_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


class NullWord(str):
    """YAML's unquoted `null` or `~`: text where a name is required, and otherwise nothing."""


def kind_of(value: object) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, str):
        return f"the text {quoted(str(value))}"
    if isinstance(value, dict):
        return "a mapping"
    return "a list" if isinstance(value, list) else f"a value of type {type(value).__name__}"


def _checked(value: object, forbidden: re.Pattern[str], limit: int) -> str:
    if not isinstance(value, str):
        cure = " Put it in quotes if it is meant as text." if isinstance(value, dict | list) else ""
        raise ValueError(f"must be text, but is {kind_of(value)}.{cure}")
    if len(value) > limit:
        raise ValueError(f"is longer than the limit of {limit:,} characters. Shorten it.")
    if found := forbidden.search(value):
        kind = "control character" if found[0] < "\ud800" else "lone surrogate"
        raise ValueError(f"holds the {kind} U+{ord(found[0]):04X}: {quoted(value)}. Remove it.")
    return str(value)


def _name(value: object) -> str:
    if value is None or (isinstance(value, str) and not value.strip()):
        raise ValueError("is empty. Give it a name, or remove it.")
    return _checked(value, _NOT_IN_NAMES, MAX_NAME)


def _text(value: object) -> str:
    # YAML's block styles differ in their last line break, which carries no meaning.
    return _checked(value, _NOT_IN_TEXT, MAX_TEXT).strip()


def _moment(value: object) -> str:
    text = _text(value)
    try:
        # An age such as `2d` would give other records at each ingest.
        if re.match(r"\d{4}-?\d\d", text):
            return format_time(parse_time(text))
    except (InputError, OverflowError):
        pass
    raise ValueError(
        f"is not a time: {quoted(text)}. Write it as 2026-03-01 or as 2026-03-01T14:30:00Z."
    )


def lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _as_mapping(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str | None) else value)


@dataclass(frozen=True)
class _OrScalar:
    """Tells JSON Schema of a short form that a validator expands."""

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return {"anyOf": [handler(schema), dict(_SCALAR)]}


# An editor's YAML parser sees `2024` and `no` as a number and a boolean; we keep them as text.
_SCALAR = {"type": ["string", "number", "boolean"]}
_T = TypeVar("_T")

NameText = Annotated[str, BeforeValidator(_name), WithJsonSchema(_SCALAR | {"minLength": 1})]
Text = Annotated[str, BeforeValidator(_text), WithJsonSchema(_SCALAR)]
Moment = Annotated[str, BeforeValidator(_moment)]
AnyCase = Annotated[_T, BeforeValidator(lower_case)]
Many = Annotated[list[_T], BeforeValidator(_as_list), _OrScalar()]
OrName = Annotated[_T, _as_mapping("name"), _OrScalar()]
OrDataset = Annotated[_T, _as_mapping("dataset"), _OrScalar()]


class Spec(BaseModel):
    """A mapping with known keys. An optional key with no value counts as absent."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        # Raised here, a misspelt key is one error, and not also a missing key.
        if unknown := [key for key in given if key not in fields]:
            found = [(key, _about_unknown(key, given[key], list(fields))) for key in unknown[:5]]
            raise PydanticCustomError("unknown_keys", "unknown keys", {"found": found})
        return {
            key: value
            for key, value in given.items()
            if fields[key].is_required() or not isinstance(value, NullWord | None)
        }


def _about_unknown(key: object, value: object, known: list[str]) -> str:
    message = f"unknown key {quoted(str(key))}.{suggest(str(key), known, noun='keys here')}"
    if value is None and "Did you mean" not in message:  # as in {type: decimal(10,2)}
        message += " If it belongs to the value before it, put that value in quotes."
    return message
