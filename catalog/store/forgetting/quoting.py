"""Telling whether a text quotes a value, whatever its case and punctuation."""

import re
from collections.abc import Iterable, Iterator
from typing import Protocol

ERASED = "[forgotten]"

_WORD = re.compile(r"[^\W_]+")
_AMOUNT_OR_TIME = re.compile(r"-?\d+\.\d+|\d{4}-\d\d-\d\d([T ][-+\d:.Z]+)?")
_SHORTEST_WORD = 3
_SHORTEST_NUMBER = 7


def phrase(text: str) -> str:
    return " ".join(_WORD.findall(text)).casefold()


def is_telling(text: str) -> bool:
    """Whether it is unlike a count, an amount, a time or a flag, as any aggregate may hold."""
    if _AMOUNT_OR_TIME.fullmatch(text) or text.casefold() in ("true", "false"):
        return False
    if any(map(str.isalpha, text)):
        return len(text.strip()) >= _SHORTEST_WORD
    return sum(map(str.isdigit, text)) >= _SHORTEST_NUMBER


class Sought(Protocol):
    """Phrases, which may be known only by their hashes."""

    @property
    def lengths(self) -> Iterable[int]: ...

    def __contains__(self, words: str, /) -> bool: ...


class Phrases(frozenset[str]):
    lengths: set[int]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Phrases":
        found = cls(filter(None, map(phrase, texts)))
        found.lengths = {each.count(" ") + 1 for each in found}
        return found


def quotes(text: str, sought: Sought) -> Iterator[tuple[str, int, int]]:
    """Each phrase that `text` holds, and where it starts and ends."""
    words = list(_WORD.finditer(text))
    folded = [each[0].casefold() for each in words]
    for length in sought.lengths:
        for first in range(len(words) - length + 1):
            if (found := " ".join(folded[first : first + length])) in sought:
                yield found, words[first].start(), words[first + length - 1].end()


def quoted_in(texts: Iterable[str], sought: Sought) -> set[str]:
    return {found for text in texts for found, _, _ in quotes(text, sought)}


def redacted(text: str, sought: Sought) -> str:
    if ERASED in text:  # it must not be taken for a quote of the word
        return ERASED.join(redacted(part, sought) for part in text.split(ERASED))
    parts, done = [], 0
    for _, start, end in sorted(quotes(text, sought), key=lambda quote: quote[1]):
        if start >= done:
            parts += text[done:start], ERASED
        done = max(done, end)
    return "".join([*parts, text[done:]])
