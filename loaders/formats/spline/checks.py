"""Taking values out of parsed JSON, with errors that name the place."""

from collections.abc import Iterator
from typing import Any, NoReturn

from ...errors import InputError, quoted

Json = dict[str, Any]

_KINDS = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


def refuse(place: str, value: Any, wanted: str) -> NoReturn:
    if value is None or value == "":
        raise InputError(f"`{place}` is missing. Give {wanted}.")
    raise InputError(f"`{place}` is {_KINDS.get(type(value), 'a number')}. Make it {wanted}.")


def mapping(value: Any, place: str, *, required: bool = False) -> Json:
    if value is None and not required:
        return {}
    return value if isinstance(value, dict) else refuse(place, value, "an object")


def items(value: Any, place: str) -> Iterator[tuple[Any, str]]:
    """The members of a list that may be left out, each with its place."""
    if value is not None and not isinstance(value, list):
        refuse(place, value, "a list")
    return ((each, f"{place}[{index}]") for index, each in enumerate(value or ()))


def objects(value: Any, place: str) -> Iterator[tuple[Json, str]]:
    return ((mapping(each, at, required=True), at) for each, at in items(value, place))


def text(value: Any, place: str, default: str | None = None) -> str:
    if isinstance(value, str) and value.strip():
        return value
    if default is not None and (value is None or isinstance(value, str)):
        return value or default
    return refuse(place, None if isinstance(value, str) else value, "text")


def identifier(value: Any, place: str) -> str:
    """Version 1 numbers its operations, and later versions name them."""
    return str(value) if type(value) is int else text(value, place)


def new_identifier(value: Json, place: str, taken: dict[str, Any]) -> str:
    key = identifier(value.get("id"), f"{place}.id")
    if key in taken:
        raise InputError(f"`{place}.id` repeats the id {quoted(key)}. Give each an id of its own.")
    return key


def loose(value: Any, *path: str) -> Any:
    """What lies at `path` in a part that has no fixed shape, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def loose_text(value: Any, *path: str) -> str:
    found = loose(value, *path)
    return found if isinstance(found, str) else ""
