"""Finds the header among the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from .limits import MAX_HEADER
from .names import fold

SAMPLE_ROWS = 200

_TITLE_ROWS = 40
_FIGURE = re.compile(r"[-+]?[.,]?\d[\d\s.,:/TZ+-]*")  # a number, a date or a time
_YEAR = re.compile(r"(19|20)\d\d")


class Line:
    """A row that is not empty, as text."""

    def __init__(self, number: int, cells: Sequence[str], after_gap: bool = False) -> None:
        self.number = number
        self.cells = cells
        self.after_gap = after_gap  # an empty row comes just before it

    @cached_property
    def filled(self) -> frozenset[int]:
        return frozenset(i for i, cell in enumerate(self.cells) if cell.strip())

    @cached_property
    def texts(self) -> list[str]:
        return [text for cell in self.cells if (text := cell.strip())]

    @cached_property
    def has_figures(self) -> bool:
        """Years are common as headers, so they count only in the first place."""
        return any(
            _FIGURE.fullmatch(text) and not (i and _YEAR.fullmatch(text))
            for i, text in enumerate(self.texts)
        )

    @cached_property
    def like_header(self) -> bool:
        return not self.has_figures and len(set(self.texts)) == len(self.texts)

    def hits(self, expect: Sequence[str]) -> int:
        names = {fold(text) for text in self.texts if len(text) <= MAX_HEADER}
        return len(names.intersection(map(fold, expect)))


class Header(NamedTuple):
    position: int  # in the sample
    rival: int | None = None  # the position of a later row that is as likely


def find_header(sample: Sequence[Line], expect: Sequence[str]) -> Header:
    """The first row, unless the rows' shapes or the expected names show it to be a title."""
    header = _by_shape(sample)
    hits = [line.hits(expect) for line in sample[:_TITLE_ROWS]]
    if not any(hits):
        return header
    if hits[header.position] == max(hits):
        return Header(header.position)
    best = hits.index(max(hits))
    above = sample[:best]
    # A value further down may happen to equal an expected name.
    if (
        best <= header.position
        or best == header.rival
        or sample[best].after_gap
        or all(len(line.filled) < len(sample[best].filled) for line in above)
        or (len(sample[best].filled) == 1 and " " in sample[0].texts[0])
    ):
        return Header(best)
    return header


def _by_shape(sample: Sequence[Line]) -> Header:
    position = 0
    while (wider := _next_wider(sample, position)) is not None:
        title, line, below = sample[position], sample[wider], sample[wider + 1 :]
        if not _heads_a_table(title, line, below):
            break
        if not _clearly_a_title(title, line, below) or (not below and wider > 2):
            return Header(position, wider)
        position = wider
    return _past_a_gap(sample, position)


def _next_wider(sample: Sequence[Line], position: int) -> int | None:
    filled = sample[position].filled
    named = filled | {min(filled) - 1}  # pandas leaves the header of its index blank
    for later in range(position + 1, min(len(sample), _TITLE_ROWS)):
        if len(sample[later].filled) > len(filled) and not sample[later].filled <= named:
            return later
    return None


def _heads_a_table(title: Line, line: Line, below: Sequence[Line]) -> bool:
    """Whether `line` is a header, and not one row with too many fields."""
    set_apart = line.after_gap and len(title.filled) == 1
    if not line.like_header and not (set_apart and not _FIGURE.fullmatch(line.texts[0])):
        return False
    if not below:
        padded = len(title.filled) == 1 and len(title.cells) > 1
        return padded or (line.after_gap and " " in title.texts[0])
    wider = sum(
        len(row.cells) > len(title.cells) or not row.filled <= title.filled for row in below
    )
    return 2 * wider >= len(below)


def _clearly_a_title(title: Line, line: Line, below: Sequence[Line]) -> bool:
    """The other reading is a narrow table whose values hold the delimiter: `Smith, John`."""
    if (
        line.after_gap
        or len(title.cells) >= len(line.cells)
        or len(line.filled) > 2 * len(title.filled)
    ):
        return len(title.filled) == 1 or line.after_gap or 2 * len(title.filled) <= len(line.filled)
    if len(title.filled) > 1:
        return False
    if below and all(row.has_figures for row in below):
        return True
    return " " in title.texts[0] and not line.cells[-1].startswith(" ")


def _past_a_gap(sample: Sequence[Line], position: int) -> Header:
    """A title as wide as the table shows only by the empty row that follows it."""
    first = sample[position]
    for later in range(position + 1, min(len(sample), position + 10)):
        line, below = sample[later], sample[later + 1 :]
        if not line.after_gap:
            continue
        if not line.like_header or len(line.filled) < len(first.filled) or not below:
            break
        if first.texts[0].endswith(":"):
            return Header(later)
        if later == position + 1 and all(row.has_figures for row in below):
            return Header(later) if first.has_figures else Header(position, later)
        break
    return Header(position)
