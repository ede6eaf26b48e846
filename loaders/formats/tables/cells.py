"""The values of a sheet's cells, as the person who saved it sees them."""

import re
from collections.abc import Generator
from datetime import datetime, time
from functools import lru_cache
from itertools import islice
from typing import Any

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from ...errors import InputError
from .limits import MAX_SHEET_ROWS
from .values import Value, to_value
from .workbook import damage_reported

_PADDED = re.compile(r"0[0 -]*0")  # 0000, 00000-0000
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how a workbook spells a control character


class _Parser(WorkSheetParser):
    """openpyxl's public reader shows a formula with no saved value as an empty cell.

    It also trusts the size that a sheet declares, and makes up every missing row and cell.
    """

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell = super().parse_cell(element)
        if cell["value"] is None and element.find(FORMULA_TAG) is not None:
            empty_text = cell["data_type"] == "str" and element.find(VALUE_TAG) is not None
            if not empty_text:
                cell.update(value="(formula)", data_type="f")
        return cell


def sheet_rows(
    sheet: Any, label: str, *, first: int = 1, lenient: bool = False
) -> Generator[tuple[int, list[Value]], None, None]:
    """The rows that hold something, from row `first`, each up to its last value.

    `lenient` lets formulas with no saved value pass, for they do no harm in a title.
    """
    book = sheet.parent
    with damage_reported(label):
        stream = sheet._get_source()
    with stream:
        parsed = _Parser(
            stream,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        ).parse()
        while True:
            # In batches, so that the filter on warnings is not left on while the caller runs.
            with damage_reported(label):
                batch = list(islice(parsed, 32))
                rows = [
                    (number, _row(sheet, number, cells, label, lenient))
                    for number, cells in batch
                    if number >= first
                ]
            if not batch:
                return
            yield from ((number, row) for number, row in rows if row)


def _row(
    sheet: Any, number: int, cells: list[dict[str, Any]], label: str, lenient: bool
) -> list[Value]:
    if number > MAX_SHEET_ROWS:
        raise InputError(
            f"{label} row {number} is past a sheet's limit of {MAX_SHEET_ROWS:,} rows. "
            "Save the rows as CSV."
        )
    values: dict[int, Value] = {}
    for cell in cells:
        if cell["data_type"] == "f" and not lenient:
            raise InputError(
                f"{label} row {number}: the formula in {get_column_letter(cell['column'])}{number} "
                "has no saved value. Open the workbook in a spreadsheet program and save it."
            )
        if cell["value"] not in (None, ""):
            values[cell["column"]] = _value(sheet, cell)
    if all(isinstance(value, str) and not value.strip() for value in values.values()):
        return []
    get_column_letter(max(values))  # raises for a column that no sheet can have
    row: list[Value] = [None] * max(values)
    for column, value in values.items():
        row[column - 1] = value
    return row


def _value(sheet: Any, cell: dict[str, Any]) -> Value:
    raw = cell["value"]
    if isinstance(raw, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), raw) if "_x" in raw else raw
    if cell["style_id"] and not isinstance(raw, bool):
        shown = ReadOnlyCell(sheet, **cell).number_format or ""
        if isinstance(raw, datetime):
            if raw.time() == time() and _shows_only_a_date(shown):
                return raw.date().isoformat()
        elif isinstance(raw, int | float) and raw >= 0 and raw % 1 == 0 and (mask := _mask(shown)):
            return _padded(int(raw), mask)
    return to_value(raw)


@lru_cache(maxsize=256)
def _shows_only_a_date(number_format: str) -> bool:
    return is_datetime(re.sub(r'\[[^\]]*\]|"[^"]*"', "", number_format).lower()) == "date"


@lru_cache(maxsize=256)
def _mask(number_format: str) -> str | None:
    mask = re.sub(r'[\\"]', "", number_format.split(";")[0])
    return mask if _PADDED.fullmatch(mask) else None


def _padded(number: int, mask: str) -> str:
    places = mask.count("0")
    digits = str(number).zfill(places)
    rest = iter(digits[-places:])
    return digits[:-places] + "".join(next(rest) if mark == "0" else mark for mark in mask)
