"""Lists, as a sentence says them."""

from collections.abc import Iterable

_MOST_LISTED = 5


def listed(words: Iterable[str], conjunction: str) -> str:
    """`a`, `a or b`, `a, b or c`. The end of a long list is only counted."""
    items = list(dict.fromkeys(words))
    if len(items) > _MOST_LISTED:
        items[_MOST_LISTED - 1 :] = [f"{len(items) - _MOST_LISTED + 1} others"]
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))
