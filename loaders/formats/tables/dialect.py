"""Finds the delimiter of a text file, by reading its first lines with each likely one."""

import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ...errors import InputError, quoted
from .header import SAMPLE_ROWS, Header, Line, find_header
from .limits import MAX_COLUMNS

_DELIMITERS = ",;\t|"
_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t|]*\s*', re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """The first rows as one delimiter splits them."""

    delimiter: str
    sample: list[Line]
    header: Header
    spaced: bool  # a space follows each delimiter, as in `"a", "b"`

    @property
    def line(self) -> Line:
        return self.sample[self.header.position]

    @cached_property
    def fit(self) -> float:
        """The share of the rows that are as wide as the header."""
        width, rows = max(self.line.filled) + 1, self.sample[self.header.position + 1 :]
        fitting = sum(max(row.filled) < width <= len(row.cells) for row in rows)
        return fitting / len(rows) if rows else 1.0

    @property
    def cuts_quotes(self) -> bool:
        return any(cell.count('"') % 2 for cell in self.line.cells)


def given_delimiter(given: str, label: str) -> str:
    delimiter = _NAMES.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise InputError(
            f"{label}: {quoted(given)} cannot be a delimiter. Give --delimiter one character, "
            "such as ';', or the word tab."
        )
    return delimiter


def declared_delimiter(first_line: str) -> str | None:
    """The delimiter that Excel's `sep=;` line names."""
    match = _SEP_LINE.fullmatch(first_line)
    return match[1] if match else None


def _split(lines: Iterable[str], delimiter: str, first: int, spaced: bool) -> list[Line]:
    """The first rows that are not empty. It is lenient, since a title may hold stray quotes."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced)
    sample: list[Line] = []
    number, gap = first, False
    with suppress(csv.Error):
        for cells in reader:
            blank = not "".join(cells).strip()
            if not blank:
                sample.append(Line(number, cells[: 2 * MAX_COLUMNS], gap))
                if not sample[-1].filled:
                    sample.pop()
            number, gap = first + reader.line_num, blank
            if len(sample) == SAMPLE_ROWS:
                break
    return sample


def choose_reading(
    lines: Sequence[str],
    first: int,
    *,
    delimiter: str | None,
    usual: str,
    header_is_first: bool,
    expect: Sequence[str],
    label: str,
) -> Reading | None:
    """The best reading of `lines`, which start at line `first`. None if they hold no row."""
    readings: list[Reading] = []
    for candidate in delimiter or usual + _DELIMITERS.replace(usual, ""):
        reading = _read_with(candidate, lines, first, header_is_first, expect)
        if reading is None:  # nothing but this delimiter and white space
            return None
        readings.append(reading)
    hits = max(reading.line.hits(expect) for reading in readings)
    readings = [reading for reading in readings if reading.line.hits(expect) == hits]
    wide = [r for r in readings if len(r.sample[r.header.rival or r.header.position].cells) > 1]
    wide = [r for r in wide if not r.cuts_quotes] or wide
    wide = [r for r in wide if not any(_skips_the_header(r, other) for other in wide)]
    if not wide:  # one column
        return max(readings, key=lambda reading: reading.fit) if hits else readings[0]
    best = max(wide, key=lambda reading: (reading.fit, len(reading.line.filled)))
    close = [reading for reading in wide if reading.fit >= max(0.5, best.fit - 0.1)]
    if len(close) < 2:
        return best
    if usual == "\t" and close[0].delimiter == usual:  # the name says so, and tabs are rare in text
        return close[0]
    first_two = [reading.delimiter.replace("\t", "tab") for reading in close[:2]]
    raise InputError(
        f"{label} line {best.line.number}: both {first_two[0]!r} and {first_two[1]!r} split the "
        "rows evenly. Say which is the delimiter with --delimiter."
    )


def _read_with(
    delimiter: str, lines: Sequence[str], first: int, header_is_first: bool, expect: Sequence[str]
) -> Reading | None:
    reading = None
    for spaced in (False, True):
        if not (sample := _split(lines, delimiter, first, spaced)):
            break
        header = Header(0) if header_is_first else find_header(sample, expect)
        reading = Reading(delimiter, sample, header, spaced)
        if not _spaces_follow(sample[header.position :], delimiter):
            break
    return reading


def _spaces_follow(rows: Sequence[Line], delimiter: str) -> bool:
    """Whether the space after each delimiter is the writer's style, and no part of a value."""
    if any(cell.startswith(' "') for cell in rows[0].cells):
        return True
    # A space before a quote hides the quote, so such a row splits into too many cells.
    even = [row for row in rows if len(row.cells) == len(rows[0].cells)]
    # A cell that holds the delimiter was quoted, and writers put no space before its quote.
    later = [cell for row in even for cell in row.cells[1:] if cell and delimiter not in cell]
    return len(rows) > 1 and bool(later) and all(cell.startswith(" ") for cell in later)


def _skips_the_header(reading: Reading, other: Reading) -> bool:
    """In `id,tags` above `1,a|b`, a reading by `|` takes the header for a title."""
    return other.line.number < reading.line.number and any(
        line.number == reading.line.number and len(line.cells) >= len(other.line.cells) > 1
        for line in other.sample
    )
