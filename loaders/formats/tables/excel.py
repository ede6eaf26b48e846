"""Reads one sheet of an Excel workbook."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any

from openpyxl.utils import get_column_letter

from ...errors import InputError, quoted, suggest
from ...records import Column
from .cells import sheet_rows
from .header import SAMPLE_ROWS, Header, Line, find_header
from .layout import HEADER_HINT, Layout, lay_out
from .names import fold
from .options import ReadOptions
from .source import Source
from .table import Rows, Table
from .values import key_text, text_size
from .workbook import open_workbook


@contextmanager
def read_excel(source: Source, options: ReadOptions, expect: Sequence[str]) -> Iterator[Table]:
    notes: list[str] = []
    with open_workbook(source) as book:
        if options.sheet is None:
            sheet = _only_sheet(book.worksheets, source.label, notes)
        else:
            sheet = _named_sheet(book.worksheets, options.sheet, source.label)
        label = f"{source.label} sheet {quoted(sheet.title)}"
        first = options.header_line
        sample = _sample(sheet, label, first or 1, SAMPLE_ROWS)
        if first and not (sample and sample[0].number == first):
            raise InputError(f"{label} has nothing in row {first}. Check --header-line.")
        if not sample:
            raise InputError(f"{label} is empty. Name another with --sheet.")
        header = Header(0) if first else find_header(sample, expect)
        with closing(sheet_rows(sheet, label, first=sample[header.position].number)) as rows:
            next(rows)  # refuses a header that is a formula with no saved value
        layout = lay_out(sample, header, lambda number: f"{label} row {number}", notes)
        yield Table(
            file=source.name,
            label=label,
            checksum=source.checksum,
            headers=layout.headers,
            columns=tuple(map(Column, layout.headers)),
            read=lambda: _rows(sheet, label, layout),
            sheet=sheet.title,
            notes=notes,
        )


def _named_sheet(sheets: list[Any], name: str, label: str) -> Any:
    exact = [sheet for sheet in sheets if sheet.title == name]
    if matches := exact or [sheet for sheet in sheets if fold(sheet.title) == fold(name)]:
        return matches[0]
    raise InputError(
        f"{label} has no sheet {quoted(name)}."
        + suggest(name, [sheet.title for sheet in sheets], noun="sheets")
    )


def _only_sheet(sheets: list[Any], label: str, notes: list[str]) -> Any:
    """The one sheet with data. Hidden ones count only when no other has any."""
    filled = [sheet for sheet in sheets if _sample(sheet, label, 1, 1)]
    if not filled:
        raise InputError(f"{label} has no sheet with data. Check the step that wrote it.")
    likely = [sheet for sheet in filled if sheet.sheet_state == "visible"] or filled
    if len(likely) > 1:
        raise InputError(
            f"{label} has several sheets with data: {_titles(likely)}. Choose one with --sheet."
        )
    if hidden := [sheet for sheet in filled if sheet is not likely[0]]:
        notes.append(f"{label}: hidden sheets were ignored ({_titles(hidden)}). --sheet reads one.")
    return likely[0]


def _titles(sheets: list[Any]) -> str:
    more = f" and {len(sheets) - 20} more" if len(sheets) > 20 else ""
    return ", ".join(quoted(sheet.title) for sheet in sheets[:20]) + more


def _sample(sheet: Any, label: str, first: int, count: int) -> list[Line]:
    with closing(sheet_rows(sheet, label, first=first, lenient=True)) as rows:
        head = list(islice(rows, count))
    width = max((len(row) for _, row in head), default=0)
    sample: list[Line] = []
    for number, row in head:
        cells = [*map(key_text, row), *[""] * (width - len(row))]
        sample.append(Line(number, cells, bool(sample) and number > sample[-1].number + 1))
    return sample


def _rows(sheet: Any, label: str, layout: Layout) -> Rows:
    for number, cells in sheet_rows(sheet, label, first=layout.line + 1):
        if (stray := layout.stray(cells)) is not None:
            raise InputError(
                f"{label} row {number}: {get_column_letter(stray + 1)}{number} holds "
                f"{quoted(key_text(cells[stray]))}, but has no header in row {layout.line}. "
                f"Name the column, or clear the cell.{HEADER_HINT}"
            )
        row = layout.pick(cells)
        yield number, row, text_size(row)
