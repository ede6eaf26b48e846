"""How the names of columns are trimmed, compared and checked."""

import unicodedata
from collections.abc import Sequence

from ...errors import InputError, quoted
from .limits import MAX_COLUMNS, MAX_HEADER
from .values import clean_text

_INVISIBLE = "\ufeff\u200b"


def trim(name: str) -> str:
    return clean_text(name).strip().strip(_INVISIBLE).strip()


def fold(name: str) -> str:
    """The form in which two spellings of one header are equal."""
    return unicodedata.normalize("NFC", trim(name).casefold())


def check_width(count: int, place: str) -> None:
    if count > MAX_COLUMNS:
        raise InputError(
            f"{place}: {count:,} columns are more than the limit of {MAX_COLUMNS:,}. "
            "Leave some out."
        )


def check_headers(names: Sequence[str], place: str, hint: str = "") -> tuple[str, ...]:
    """The names, trimmed. `hint` is a further cure, for when the wrong row may be the header."""
    check_width(len(names), place)
    if not names:
        raise InputError(f"{place}: there are no columns. A table needs at least one.")
    seen: dict[str, str] = {}
    for number, name in enumerate(map(trim, names), 1):
        if not name:
            raise InputError(f"{place}: column {number} has no name. Give it one.{hint}")
        if len(name) > MAX_HEADER:
            raise InputError(
                f"{place}: the header {quoted(name)} is longer than the limit of {MAX_HEADER} "
                f"characters. Shorten it.{hint}"
            )
        if (folded := fold(name)) in seen:
            raise InputError(
                f"{place}: the headers {quoted(seen[folded])} and {quoted(name)} name the same "
                f"column, since case and outer spaces are ignored. Rename one.{hint}"
            )
        seen[folded] = name
    return tuple(seen.values())
