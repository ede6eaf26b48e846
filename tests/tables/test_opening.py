import gzip
import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.formats.tables import is_table_file, key_text, open_table
from headwater.loaders.records import Column


def test_describes_the_file(save, tmp_path):
    content = gzip.compress(b"Id,Name\n1,a\n")
    path = tmp_path / save(content, "t.csv.gz")
    with open_table(path) as table:
        assert (table.file, table.label, table.sheet) == ("t.csv.gz", str(path), None)
        assert table.checksum == hashlib.sha256(content).hexdigest()
        assert table.columns == (Column("Id"), Column("Name"))
        assert table.index(" NAME ") == 1
        with pytest.raises(InputError, match=r"Did you mean 'Name'\? The columns are 'Id', 'Name'"):
            table.index("nme")


@pytest.mark.parametrize(
    ("name", "content", "options", "start"),
    [
        ("t.csv", b"", {}, "t.csv is empty"),
        ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1", {}, "t.xls is an old .xls workbook"),
        ("t.csv", b"<!DOCTYPE html><p>", {}, "t.csv is an HTML or XML document"),
        ("t.csv", b"PK\x03\x04", {}, "t.csv looks like an Excel workbook, not CSV"),
        ("t.csv", b'{"a": 1}', {}, "t.csv looks like JSON Lines, not CSV"),
        ("t.xlsx", b"a,b\n", {}, "t.xlsx is not an Excel workbook"),
        ("t.xlsx", b"PK\x03\x04...", {}, "t.xlsx is damaged"),
        ("t.parquet", b"PAR1\x15...", {}, "t.parquet cannot be read as Parquet"),
        (
            "t.csv.gz",
            gzip.compress(b"a,b\n", mtime=0)[:-3],
            {},
            "t.csv.gz is a damaged or incomplete gzip",
        ),
        ("t.csv", b"a\n", {"sheet": "x"}, "t.csv: --sheet does not apply to CSV"),
        ("t.csv", b"a\n", {"format": "exel"}, "t.csv: --as 'exel' is no format"),
        ("t.csv", b"a\n", {"header_line": 0}, "t.csv: --header-line takes"),
    ],
)
def test_refuses(save, refusal, name, content, options, start):
    assert refusal(save(content, name), **options).startswith(start)


def test_refuses_what_is_no_file(save, refusal):
    save("a\n", "orders.csv")
    assert refusal("ordrs.csv") == "ordrs.csv: there is no such file. Did you mean 'orders.csv'?"
    assert refusal(".") == ". is a folder. Name one file in it."
    assert refusal([{"a": 1}]).endswith("not from a list.")


def test_refuses_a_gzip_bomb(save, refusal):
    assert "200 times its size" in refusal(save(gzip.compress(b"\n" * 40_000_000), "t.csv.gz"))


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("t.csv", "a\n1\n", "a\n2\n"),
        ("t.csv", "a\n1\n", "a\n1,2\n"),
        ("t.csv", "a\n1\n", b"a\n\xff\n"),
        ("t.jsonl", '{"a":1}', '{"b":1}'),
    ],
)
def test_notices_a_change(save, name, before, after):
    with open_table(save(before, name)) as table:
        save(after, name)
        with pytest.raises(InputError, match="changed while it was being read"):
            list(table.chunks(10))


@pytest.mark.parametrize("source", ["-", "/dev/stdin"])
def test_reads_a_pipe_twice_and_imports_nothing_heavy(source):
    if source != "-" and os.name != "posix":
        pytest.skip("needs /dev/stdin")
    script = f"""
import sys
from headwater.loaders.formats.tables import open_table
with open_table({source!r}) as table:
    print([chunk.rows for _ in range(2) for chunk in table.chunks(9)])
print(sorted({{"pandas", "pyarrow", "openpyxl"}} & set(sys.modules)))
"""
    output = subprocess.check_output([sys.executable, "-c", script], input="a;b\n1;2\n", text=True)
    assert output == "[[['1', '2']], [['1', '2']]]\n[]\n"


def test_table_files():
    names = ["a.CSV", "a.tsv.gz", "a.xlsm", "a.pq", "a.ndjson", "a.json", "a.xlsx.gz", "a.gz", "a"]
    assert [name for name in names if is_table_file(Path(name))] == names[:5]


def test_key_text():
    values = ["0101", " x", 7, 7.0, 7.5, 1e17, None, True, False]
    expected = ["0101", " x", "7", "7", "7.5", "100000000000000000", "", "true", "false"]
    assert list(map(key_text, values)) == expected
