import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from headwater.loaders.formats.tables import open_table

SHEET = "xl/worksheets/sheet1.xml"


def workbook(formats=None, hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


def edited(content, edit):
    """The workbook, with its first sheet's XML changed."""
    result = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, edit(old.read(name).decode()) if name == SHEET else old.read(name))
    return result.getvalue()


def with_cell(xml):
    """A workbook whose cell B2 is this XML. Its sheet still claims to end at row 1."""
    row = f'<row r="2"><c r="A2"><v>1</v></c>{xml}</row></sheetData>'
    return edited(workbook(Q1=[["a", "b"]]), lambda sheet: sheet.replace("</sheetData>", row))


@pytest.mark.parametrize(
    ("raw", "number_format", "expected"),
    [
        (7, "General", 7),
        (7.5, "0.00", 7.5),
        (True, "General", True),
        (" 007", "@", " 007"),
        (101, "0000", "0101"),
        (12345, "0000", "12345"),
        (21011234, "00000\\-0000", "02101-1234"),
        (date(2024, 1, 31), "DD/MM/YYYY", "2024-01-31"),
        (date(2024, 1, 31), "[$-x-sysdate]dddd, mmmm dd", "2024-01-31"),
        (datetime(2024, 1, 31), "yyyy-mm-dd hh:mm", "2024-01-31T00:00:00"),
        (datetime(2024, 1, 31, 9, 30), "yyyy-mm-dd", "2024-01-31T09:30:00"),
        (time(9, 30), "hh:mm", "09:30:00"),
        (timedelta(hours=26), "[h]:mm", "PT26H0M0S"),
        ("#N/A", "General", "#N/A"),
        ("x_x000D_\ny", "General", "x\r\ny"),
    ],
)
def test_values(save, read, raw, number_format, expected):
    rows = read(save(workbook({"A2": number_format}, Q1=[["a"], [raw]]), "t.xlsx"))[1]
    assert repr(rows) == repr([["a"], [expected]])


def test_a_dirty_sheet(save):
    rows = [[], [None, "Charges"], [None, "=TODAY()"], [], [None, " Id ", None, "Sum", " "]]
    rows += [[None, 1, None, 2.5], [" "], [None, 2]]
    with open_table(save(workbook(Blank=[], Q1=rows), "t.xlsx")) as table:
        assert (table.sheet, table.headers) == ("Q1", ("Id", "Sum"))
        assert list(table.chunks(9)) == [([6, 8], [[1, 2.5], [2, None]])]
        assert table.place(8) == "t.xlsx sheet 'Q1' row 8"


def test_choosing_a_sheet(save, read, refusal):
    name = save(workbook(Q1=[["a"]], Q2=[["b"]]), "t.xlsx")
    assert refusal(name).endswith("several sheets with data: 'Q1', 'Q2'. Choose one with --sheet.")
    assert refusal(name, sheet="Q22") == "t.xlsx has no sheet 'Q22'. Did you mean 'Q2'?"
    assert read(name, sheet="q2")[1] == [["b"]]
    table, rows = read(save(workbook(hidden=["Lists"], Q1=[["a"]], Lists=[["b"]]), "t.xlsx"))
    assert rows == [["a"]]
    assert table.notes == ["t.xlsx: hidden sheets were ignored ('Lists'). --sheet reads one."]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [('<c r="B2"><f>1+1</f><v>2</v></c>', 2), ('<c r="B2" t="str"><f>""</f><v></v></c>', None)],
)
def test_formulas_give_their_saved_values(save, read, cell, expected):
    assert read(save(with_cell(cell), "t.xlsx"))[1] == [["a", "b"], [1, expected]]


REFUSED = {
    "row 2: the formula in A2 has no saved value": lambda: workbook(Q1=[["a"], ["=1+1"]]),
    "row 1: the formula in A1 has no saved value": lambda: workbook(Q1=[["=1+1"], [1]]),
    "row 3: C3 holds 'x', but has no header": lambda: workbook(Q1=[["a", "b"], [1], [1, 2, "x"]]),
    "has no sheet with data": lambda: workbook(Q1=[]),
    "is damaged": lambda: with_cell('<c r="B2"><v>x</v></c>'),
    "declares XML entities": lambda: edited(
        workbook(Q1=[["a"]]), lambda sheet: '<!DOCTYPE x [<!ENTITY a "b">]>' + sheet
    ),
    "unpacks to 40,": lambda: with_cell(" " * 40_000_000),
}


@pytest.mark.parametrize("message", REFUSED)
def test_refuses(save, refusal, message):
    assert message in refusal(save(REFUSED[message](), "t.xlsx"))
