"""Reads CSV, TSV and other delimited text."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TextIO

from ...errors import InputError, quoted
from ...records import Column
from ...text import Encoding
from .dialect import Reading, choose_reading, declared_delimiter, given_delimiter
from .layout import HEADER_HINT, Layout, lay_out
from .limits import MAX_FIELD
from .options import ReadOptions
from .source import Source
from .table import Rows, Table, add_note

_SAMPLE_TEXT = 500_000  # characters


def read_delimited(
    source: Source, options: ReadOptions, expect: Sequence[str], usual: str
) -> Table:
    # The csv module has one limit for the whole process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FIELD))
    notes: list[str] = []
    encoding = source.encoding(options.encoding, notes)
    reading = _survey(source, encoding, options, expect, usual)
    _check_quotes(source, encoding, reading)
    if reading.spaced:
        notes.append(f"{source.label} has spaces after its delimiters, which were left out.")
    layout = lay_out(reading.sample, reading.header, lambda n: f"{source.label} line {n}", notes)
    return Table(
        file=source.name,
        label=source.label,
        checksum=source.checksum,
        headers=layout.headers,
        columns=tuple(map(Column, layout.headers)),
        read=_Body(source, encoding, reading, layout, notes).rows,
        unit="line",
        notes=notes,
    )


def _survey(
    source: Source, encoding: Encoding, options: ReadOptions, expect: Sequence[str], usual: str
) -> Reading:
    with source.open_text(encoding) as text:
        delimiter = declared_delimiter(text.readline())
    first = options.header_line or (2 if delimiter else 1)
    if options.delimiter is not None:
        delimiter = given_delimiter(options.delimiter, source.label)
    with source.open_text(encoding) as text:
        lines = _head(text, first)
    reading = choose_reading(
        lines,
        first,
        delimiter=delimiter,
        usual=usual,
        header_is_first=options.header_line is not None,
        expect=expect,
        label=source.label,
    )
    if options.header_line and (reading is None or reading.line.number != first):
        raise InputError(f"{source.label} has nothing on line {first}. Check --header-line.")
    if reading is None:
        if any(len(line) > MAX_FIELD for line in lines):
            raise _unparsable(source.label, first, csv.Error("field limit"))
        raise InputError(f"{source.label} has no header and no rows. Check the step that wrote it.")
    return reading


def _head(text: TextIO, first: int) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in islice(text, first - 1, None):
        lines.append(line)
        size += len(line)
        if size > _SAMPLE_TEXT and (len(lines) > 5 or size > MAX_FIELD):
            break
    return lines


def _reader(text: TextIO, reading: Reading) -> Any:
    """The records from the header on."""
    lines = islice(text, reading.line.number - 1, None)
    return csv.reader(
        lines, delimiter=reading.delimiter, skipinitialspace=reading.spaced, strict=True
    )


def _check_quotes(source: Source, encoding: Encoding, reading: Reading) -> None:
    """An unclosed quote in the header would otherwise make one header of the whole file."""
    with source.open_text(encoding) as text:
        try:
            next(_reader(text, reading), None)
        except csv.Error as error:
            raise _unparsable(source.label, reading.line.number, error) from error


def _unparsable(label: str, line: int, error: csv.Error) -> InputError:
    if "field limit" in str(error):
        cause = (
            f"a field is longer than the limit of {MAX_FIELD:,} characters. "
            "Look for a quote that is never closed."
        )
    elif "end of data" in str(error):
        cause = "a quote is never closed. Close it, or check that the file is complete."
    else:
        cause = (
            "a quoted field is not closed, or text follows its closing quote. "
            'Put the whole field in quotes, and write each quote inside it as "".'
        )
    return InputError(f"{label} line {line}: {cause}")


@dataclass(frozen=True)
class _Body:
    """The rows below the header."""

    source: Source
    encoding: Encoding
    reading: Reading
    layout: Layout
    notes: list[str]

    def rows(self) -> Rows:
        layout, first, width = self.layout, self.layout.line, self.layout.width
        plain = len(layout.kept) == width
        short, repeats = _Tally(), _Tally()
        line = first
        with self.source.open_text(self.encoding) as text:
            reader = _reader(text, self.reading)
            try:
                header = next(reader, None)
                following = line = first + reader.line_num
                for cells in reader:
                    line, following = following, first + reader.line_num
                    joined = "".join(cells)
                    if joined.strip(" \t\xa0\x1a"):  # DOS tools end a file with Ctrl-Z
                        if cells == header:
                            repeats.add(line)
                        if len(cells) != width or not plain:
                            if len(cells) < width:
                                short.add(line)
                            cells = self._fit(cells, line)
                        if "" in cells:
                            cells = [cell or None for cell in cells]
                        yield line, cells, len(joined)
                    line = following
            except csv.Error as error:
                raise _unparsable(self.source.label, line, error) from error
        self._note(short, "fewer fields than the header. The missing values are empty.")
        self._note(repeats, "a copy of the header, which was read as a row.")

    def _fit(self, cells: list[str], line: int) -> list[Any]:
        layout = self.layout
        stray = layout.stray(cells)
        if stray is None:
            return layout.pick(cells)
        at, value = f"{self.source.label} line {line}", quoted(cells[stray])
        if stray < layout.width:
            raise InputError(
                f"{at}: field {stray + 1} holds {value}, but has no header on line "
                f"{layout.line}. Name the column.{HEADER_HINT}"
            )
        raise InputError(
            f"{at}: {len(cells)} fields, but the header on line {layout.line} has "
            f"{layout.width}, so {value} has no column. Put quotes around values that hold "
            f"{self.reading.delimiter!r}, or give --delimiter or --header-line."
        )

    def _note(self, tally: "_Tally", what: str) -> None:
        if tally.count:
            more = f" and {tally.count - 1:,} more" if tally.count > 1 else ""
            add_note(self.notes, f"{self.source.label} line {tally.first}{more}: {what}")


@dataclass
class _Tally:
    first: int = 0
    count: int = 0

    def add(self, line: int) -> None:
        self.first = self.first or line
        self.count += 1
