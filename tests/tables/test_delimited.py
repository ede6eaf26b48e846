import gzip
from pathlib import Path

import pytest
from headwater.loaders.formats.tables import open_table

CLEAN = "id,name\n01,Zoë\n2,Bo\n"
TABLE = [["id", "name"], ["01", "Zoë"], ["2", "Bo"]]
NORTHWIND = Path(__file__).parents[3] / "shared/data/tables/northwind"

DIRTY = {
    "semicolons": CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", "|"),
    "tabs": CLEAN.replace(",", "\t"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "bom": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "People\n" + CLEAN,
    "padded titles": "People,\nMarch,\n,\n" + CLEAN,
    "title with quotes": '"Our" people\n\n' + CLEAN,
    "title with another delimiter": "People, March\n" + CLEAN.replace(",", ";"),
    "labelled title": "Exported:,2024-01-31\n\n" + CLEAN,
    "empty rows": "\n\nid,name\n,\n01,Zoë\n \n\n2,Bo\n,,,\n\x1a",
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing delimiter in rows": "id,name\n01,Zoë,\n2,Bo,\n",
    "leading column": ",id,name\n,01,Zoë\n,2,Bo\n",
    "spaces in headers": " id\xa0, name \n01,Zoë\n2,Bo",
    "spaces after delimiters": CLEAN.replace(",", ", "),
    "pandas index": ",id,name\n0,01,Zoë\n1,2,Bo\n",
    "all quoted": '"id";"name"\n"01";"Zoë"\n"2";"Bo"\n',
}


@pytest.mark.parametrize("case", DIRTY)
@pytest.mark.parametrize("expect", [(), ("ID",)])
def test_dirty_files_read_as_the_clean_one(save, read, case, expect):
    assert read(save(DIRTY[case], "t.txt"), expect)[1] == TABLE


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a,b\n", {}, [["a", "b"]]),
        ("a\nx\n\ny|z\n", {}, [["a"], ["x"], ["y|z"]]),
        (",a\n0,x\n1,y\n", {}, [["a"], ["x"], ["y"]]),
        (",a\nx,1\n", {}, [["column_1", "a"], ["x", "1"]]),
        ("a,b,c,d\nNA,None, x ,\n", {}, [["a", "b", "c", "d"], ["NA", "None", " x ", None]]),
        ("a,b\nNA,na\n", {"nulls": ("NA",)}, [["a", "b"], [None, "na"]]),
        ("a;b\n1,5;2,5\n", {}, [["a", "b"], ["1,5", "2,5"]]),
        ('a;"b,c"\n1;2,5\n', {}, [["a", "b,c"], ["1", "2,5"]]),
        ('"a", "b"\n1, "x, y"\n', {}, [["a", "b"], ["1", "x, y"]]),
        ('a, b\n1,"x, y"\n2, z\n', {}, [["a", "b"], ["1", "x, y"], ["2", "z"]]),
        ("id,tags\n1,a|b\n2,c|d\n", {}, [["id", "tags"], ["1", "a|b"], ["2", "c|d"]]),
        ("a,b;c\n1,2;3\n", {"expect": ["c"]}, [["a,b", "c"], ["1,2", "3"]]),
        ("a,b;c\n1,2;3\n", {"delimiter": ","}, [["a", "b;c"], ["1", "2;3"]]),
        ("who\nLee, Al\nOh, Bo\n", {"expect": ["who"]}, [["who"], ["Lee, Al"], ["Oh, Bo"]]),
        ("People\na,b\nx,y\n", {"expect": ["a"]}, [["a", "b"], ["x", "y"]]),
        ("a,b\nx,id\n", {"expect": ["id"]}, [["a", "b"], ["x", "id"]]),
        ('"x,y\na\tb\n1\t2\n', {"header_line": 2}, [["a", "b"], ["1", "2"]]),
        ("Sales\nregion,2023\nN,1\n", {}, [["region", "2023"], ["N", "1"]]),
        ("PAR1,PAR2\n1,2\n", {}, [["PAR1", "PAR2"], ["1", "2"]]),
    ],
)
def test_reads(save, read, content, options, expected):
    assert read(save(content), **options)[1] == expected


@pytest.mark.parametrize(
    ("content", "options", "start", "cure"),
    [
        ("a,b;c\n1,2;3\n", {}, "t.csv line 1: both ',' and ';'", "--delimiter"),
        ("a,b\n1,2\n3,4,5\n", {}, "t.csv line 3: 3 fields, but the header", "quotes"),
        ("a,b\n1,2,3\n4,5,6\n", {}, "t.csv line 2: 3 fields", "--header-line"),
        ("a,b\nx,y,z\nu,v,w\n", {}, "t.csv line 1: 'a, b' may be the header", "--header-line 2"),
        ("who\nLee, Al\nOh, Bo\n", {}, "t.csv line 1: 'who' may be the header", "--header-line"),
        ("who,\nAl,\nBo,late\nCy,\n", {}, "t.csv line 3: 2 fields", "--header-line"),
        ("Sales, May\n\na,b\n1,2\n", {}, "t.csv line 1: 'Sales, May' may be", "--header-line 3"),
        ("a,,c\n1,2,3\n", {}, "t.csv line 2: field 2 holds '2'", "Name the column"),
        ('a,b\n1,"x\n2,y\n', {}, "t.csv line 2: a quote is never closed", "Close it"),
        ('a,"b\n1,2\n', {}, "t.csv line 1: a quote is never closed", "Close it"),
        ('a,b\n1,"x\n2,"y"\n', {}, "t.csv line 2: a quoted field is not closed", '""'),
        ("id,ID \n1,2\n", {}, "t.csv line 1: the headers 'id' and 'ID'", "Rename"),
        ("a," + "b" * 501, {}, "t.csv line 1: the header 'bbb", "limit of 500"),
        ("\n \n", {}, "t.csv has no header", "Check"),
        (",,\n,,\n", {}, "t.csv has no header", "Check"),
        ("a\n", {"header_line": 5}, "t.csv has nothing on line 5", "--header-line"),
        ("a\n", {"delimiter": "ab"}, "t.csv: 'ab' cannot be a delimiter", "--delimiter"),
    ],
)
def test_refuses(save, refusal, content, options, start, cure):
    message = refusal(save(content), **options)
    assert message.startswith(start)
    assert cure in message


def test_limits(save, refusal):
    assert "limit of 16,384" in refusal(save(",".join(f"c{i}" for i in range(16_385))))
    assert "line 2: a field is longer" in refusal(save("a,b\n1," + "x" * 16_000_001))


def test_lines_are_where_records_start(save):
    with open_table(save('sep=,\nOur list\n\na,b\n1,"x\r\ny"\n\n2,z\n3,w')) as table:
        expected = [([5, 8], [["1", "x\r\ny"], ["2", "z"]]), ([9], [["3", "w"]])]
        assert list(table.chunks(2)) == list(table.chunks(2)) == expected
        assert table.place(8) == "t.csv line 8"


def test_notes_tell_what_was_assumed(save, read):
    table, rows = read(save("Café list\n\na,b\n1\n2,3\na,b\nTotal\n".encode("cp1252")))
    assert rows == [["a", "b"], ["1", None], ["2", "3"], ["a", "b"], ["Total", None]]
    assert [note.split(". ")[0] for note in table.notes] == [
        "t.csv is not UTF-8, so it was read as Windows-1252",
        "t.csv line 3 was taken as the header, and the title above it ('Café list') was skipped",
        "t.csv line 4 and 1 more: fewer fields than the header",
        "t.csv line 6: a copy of the header, which was read as a row.",
        "t.csv line 7 looks like a total, and was read as a row.",
    ]


def test_a_late_windows_1252_byte(save, read):
    content = b"a,b\n" + (b"1," + b"x" * 1000 + b"\n") * 3000 + b"2,\xe9\n"
    assert read(save(content))[1][-1] == ["2", "é"]


def test_wide_rows_end_a_chunk_early(save):
    with open_table(save("a,b\n" + f"1,{'x' * 1_000_000}\n" * 20)) as table:
        assert [len(chunk.rows) for chunk in table.chunks(1000)] == [16, 4]


@pytest.mark.skipif(not NORTHWIND.is_dir(), reason="needs the shared Northwind files")
def test_northwind(read):
    table, rows = read(NORTHWIND / "orders.csv", nulls=("NULL",))
    assert (len(rows), table.notes) == (831, [])
    assert rows[1][-4:] == ["Reims", None, "51100", "France"]
