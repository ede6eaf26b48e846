"""Inputs that once gave a traceback, or grew without end. The benchmark `limits` has more."""

import io
import json
import tracemalloc
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from headwater.loaders import payloads
from headwater.loaders.errors import InputError
from headwater.loaders.formats.tables import open_table, parquet, workbook
from headwater.loaders.sql.live.address import parse_url
from headwater.loaders.sql.text import lexing
from sql.binding.cases import analysed, codes, edges, job

from . import samples, targets
from .watch import no_hang


@pytest.fixture(autouse=True)
def _watched(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with no_hang():
        yield


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = " + "9" * 1990 + "x", "cannot be read"),
        ("a." * 50_000, "limit"),
        ("#\n" * 50_001, "limit"),
    ],
    ids=["number", "key", "size"],
)
def test_project_file(text, message):
    with pytest.raises(InputError, match=message):
        targets.project_file(text.encode())


@pytest.mark.parametrize(
    "url",
    [
        "postgres://u:\udcff@h/d",
        "postgres:///d?port=\udcff",
        "duckdb:///~\0",
        "duckdb:///~nobody-x/a",
    ],
)
def test_database_url(url):
    with pytest.raises(InputError):
        parse_url(url, may_be_new=True)


ALIASES = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dbt_project.yml", ALIASES + "name: shop\nprofile: *a12"),
        ("dbt_project.yml", "name: !!bool shop"),
        ("dbt_project.yml", "name: !!timestamp shop"),
        ("profiles.yml", ALIASES + "p: {outputs: {dev: {method: *a12}}}"),
        ("profiles.yml", 'p: {outputs: {dev: {path: "\\ud800/shop.duckdb"}}}'),
    ],
    ids=range(5),
)
def test_odd_dbt_settings_do_not_stop_an_ingest(name, text):
    files = {key: json.dumps(each).encode() for key, each in samples.dbt_projects()[0].items()}
    targets.dbt_project(files | {name: text.encode()})


def test_masking_takes_no_memory_for_each_character_of_a_secret():
    text = b'["?token=' + b"a:" * 100_000 + b'a b", "?pwd=hush\\\\hush"]'
    tracemalloc.start()
    try:
        assert payloads.masked(text) == b'["?token=***** b", "?pwd=*****"]'
        assert tracemalloc.get_traced_memory()[1] < 5 * len(text)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("indent", [None, 0])
def test_an_event_of_nothing_but_lists(indent, monkeypatch):
    monkeypatch.setattr(payloads, "_MOST_BRACKETS", 1000)
    event = samples.openlineage()[1][0] | {"x": [[]] * 1000}
    with pytest.raises(InputError, match=r"line 1: .* lists and objects"):
        targets.ingest("e.json")(json.dumps(event, indent=indent).encode())


def test_the_widest_file_does_not_cost_the_square_of_its_columns():
    header = ",".join(f"c{number}" for number in range(16_384))
    with open_table(targets.saved("r.csv", header.encode())) as table:
        assert list(map(table.index, table.headers)) == list(range(16_384))


def test_a_row_of_a_sheet_has_an_end(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROW_TAGS", 1000)
    sound = io.BytesIO(samples.workbooks()[0])
    with zipfile.ZipFile(sound) as old, zipfile.ZipFile("r.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</row>", b"<c/>" * 40_000 + b"</row>"))
    with pytest.raises(InputError, match="limit of 1,000 XML tags"), open_table("r.xlsx"):
        pass


@pytest.mark.parametrize("wrap", [lambda v: v, lambda v: v and [v], lambda v: {"x": 1, "y": v}])
def test_repeats_of_a_long_parquet_value_are_read_a_few_at_a_time(wrap, monkeypatch):
    values = [wrap(None), wrap("a"), *[wrap("a" * 10_000)] * 500]
    pq.write_table(pa.table({"a": values}), "r.parquet")
    monkeypatch.setattr(parquet, "_BATCH_TEXT", 100_000)
    with open_table(Path("r.parquet")) as table:
        rows, most, before = 0, 0, pa.total_allocated_bytes()
        for _ in table.read():
            rows, most = rows + 1, max(most, pa.total_allocated_bytes() - before)
    assert rows == 502
    assert most < 1_000_000


@pytest.mark.parametrize(
    "step",
    [
        "select *, * from {0}",
        "select * from {0} p, {0} q",
        "select * from {0} union all select * from {0}",
        "select {{'p': a, 'q': a}} a from {0}",
        "select p a, p b from {0} p",
    ],
)
def test_columns_that_double_meet_a_limit(step, monkeypatch):
    for module in ("values", "relations"):
        monkeypatch.setattr(f"headwater.loaders.sql.binding.{module}.MAX_WIDTH", 200)
    steps = ", ".join(f"t{n + 1} as ({step.format(f't{n}')})" for n in range(40))
    found = analysed(f"with t0 as (select a, * from s), {steps} select * from t40")
    assert "sql_limit" in codes(found)


def test_a_script_is_read_up_to_its_limit(monkeypatch):
    monkeypatch.setattr(lexing._Sampler, "most", 12)
    found = analysed("create table p as select a from t;\ncreate table q as\nselect c from u")
    assert edges(found) == {"t.a>a"}
    assert [(each.code, each.at) for each in job(found).gaps] == [("sql_limit", "job.sql:2")]


@pytest.mark.parametrize("ending", [";\n", "\nGO\n", "\n"])
def test_a_dump_does_not_count_toward_that_limit(ending, monkeypatch):
    monkeypatch.setattr(lexing._Sampler, "most", 400)
    dump = "".join(f"insert into w (x, y) values ({n}, 2){ending}" for n in range(500))
    found = analysed(f"{dump}insert into w (x, y) values (1, 2), ((select a from t), 2)", "tsql")
    assert (edges(found), codes(found)) == ({"t.a>x"}, [])


def test_an_endless_dotted_name_is_no_table():
    found = analysed(f"selct 1 from {'a.' * 20_000}a join t")
    assert [each.dataset.name for each in job(found).accesses] == ["t"]
