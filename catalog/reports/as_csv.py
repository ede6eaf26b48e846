"""A sheet as CSV in which a spreadsheet finds no formula."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from .escapes import plain_lines
from .model import Sheet
from .streams import write_lines
from .wording import json_text

# Spreadsheets may trim leading spaces, and some read the full-width signs as the ordinary ones.
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
# Python 3.11's csv module leaves a lone CR unquoted when lines end in LF, so quoting is done here.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def write(sheet: Sheet, out: TextIO) -> None:
    if sheet.columns:
        write_lines(lines(sheet), out, utf8=True)


def lines(sheet: Sheet) -> Iterator[str]:
    rows = (map(row.get, sheet.columns) for row in sheet.rows)
    return map(_line, chain([sheet.columns], rows))


def _line(values: Iterable[object]) -> str:
    # Readers skip a blank line, so a row of one empty cell needs its quotes.
    return ",".join(["" if value is None else _field(value) for value in values]) or '""'


def _field(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return str(value)
    text = plain_lines(value if isinstance(value, str) else json_text(value))
    if _FORMULA.match(text) and not _NUMBER.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
