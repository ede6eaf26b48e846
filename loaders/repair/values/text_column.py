"""A column of text, with the forms and indexes that comparisons look values up in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from .chance import coverage
from .decoys import crowding, splices
from .inverted import InvertedIndex
from .nearest import Finder

_SYMBOLS = re.compile(r"[^\w\0]|_")
_ACCENTS = re.compile("[\u0300-\u036f'\u2019]")
_ASCII_SYMBOLS = {code: None for code in range(1, 128) if not chr(code).isalnum()}
_ASCII_BREAKS = dict.fromkeys(_ASCII_SYMBOLS, " ")


class TextColumn:
    """`values` are the distinct texts that hold a letter or a digit. Anything else is left out."""

    def __init__(self, values: Iterable[object]) -> None:
        counts = Counter([value for value in values if isinstance(value, str)])
        texts = list(counts)
        letters = _without_symbols(texts)
        self.values = [text for text, kept in zip(texts, letters, strict=True) if kept]
        self.letters = [kept for kept in letters if kept]
        self._counts = counts

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def plain(self) -> list[str]:
        return _plain_forms(self.values)

    @cached_property
    def by_letters(self) -> InvertedIndex:
        """By the sequence of letters and digits, which no insertion of a symbol changes."""
        return InvertedIndex(self.letters)

    @cached_property
    def by_plain_letters(self) -> InvertedIndex:
        return InvertedIndex("\0".join(self.plain).replace(" ", "").split("\0"))

    @cached_property
    def by_initial(self) -> InvertedIndex:
        """`john t smith` is under `j smith`."""
        return InvertedIndex([f"{text[:1]} {text.rpartition(' ')[2]}" for text in self.plain])

    @cached_property
    def by_last_initial(self) -> InvertedIndex:
        """`john t smith` is under `john s`."""
        return InvertedIndex(
            [f"{t.partition(' ')[0]} {t.rpartition(' ')[2][:1]}" for t in self.plain]
        )

    @cached_property
    def words(self) -> set[str]:
        return set(" ".join(self.plain).split())

    @cached_property
    def fullness(self) -> float:
        """The chance that an unrelated value of the same kind is already here."""
        return max(coverage(list(self._counts.values())), crowding(self.values))

    @cached_property
    def finder(self) -> Finder:
        return Finder(without_middle_initials(self.plain))

    @cached_property
    def decoys(self) -> "TextColumn":
        return TextColumn(splices(self.values))


def _plain_forms(texts: list[str]) -> list[str]:
    """Lower-case words without accents or symbols, one space apart."""
    joined = _joined(texts)
    if joined.isascii():
        joined = joined.lower().replace("'", "").translate(_ASCII_BREAKS)
    else:
        joined = _ACCENTS.sub("", unicodedata.normalize("NFKD", joined).casefold())
        joined = _SYMBOLS.sub(" ", joined)
    joined = " ".join(joined.split()).replace(" \0", "\0").replace("\0 ", "\0")
    return joined.split("\0") if texts else []


def without_middle_initials(plain: list[str]) -> list[str]:
    return re.sub(r" [^\W\d](?= )", "", "\0".join(plain)).split("\0") if plain else []


def _without_symbols(texts: list[str]) -> list[str]:
    joined = _joined(texts)
    joined = joined.translate(_ASCII_SYMBOLS) if joined.isascii() else _SYMBOLS.sub("", joined)
    return joined.split("\0") if texts else []


def _joined(texts: list[str]) -> str:
    """One pass over a whole column is several times faster than one for each value."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        return "\0".join(text.replace("\0", " ") for text in texts)
    return joined
