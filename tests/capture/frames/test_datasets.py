"""Files and tables that a script reads and writes."""

import gc
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from headwater.loaders.capture.sql import run_script
from headwater.loaders.formats.tables import open_table
from headwater.loaders.sql.live import read_database

ORDERS = pd.DataFrame({"id": [1, 2, 3, 4], "x": [10, 20, 30, 40]})


def parents(asked, dataset="out", source="orders"):
    count = len(asked.values(dataset))
    return [sorted(asked.rows(dataset, row).get(source, ())) for row in range(count)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", [[0], [1], [2], [3]]),
        (", usecols=['x'], nrows=2", [[0], [1]]),
        (", skiprows=[1, 3], index_col='id'", [[1], [3]]),
        (", dtype=str, skipfooter=1, engine='python'", [[0], [1], [2]]),
    ],
)
def test_a_csv_keeps_its_file_and_lines(run, arguments, expected):
    ORDERS.to_csv("orders.csv", index=False)
    asked = run(f"out = pd.read_csv('orders.csv'{arguments})\nopen('orders.csv', 'w').close()")
    gc.collect()
    found = asked.tables["orders"].found
    assert (found.loose, found.table.file) == (False, "orders.csv")
    assert next(found.table.chunks(9)).lines == [2, 3, 4, 5]
    assert parents(asked) == expected
    assert asked.cells("out", 0, "x") == {("orders", expected[0][0], "x")}


def test_titles_and_blank_rows_do_not_shift_the_lines(run):
    Path("orders.csv").write_text("Report\nid,x\n1,10\n,\n\n2,20\n")
    asked = run("out = pd.read_csv('orders.csv', skiprows=1)")
    assert parents(asked) == [[0], [], [1]]
    assert next(asked.tables["orders"].found.table.chunks(9)).lines == [3, 6]


def test_rows_that_may_not_be_the_files_are_taken_from_the_frame(run):
    Path("orders.csv").write_text("id,x\n#0,0\n1,10\n")
    asked = run("out = pd.read_csv('orders.csv', comment='#')")
    assert asked.tables["orders"].found.loose and asked.values("orders") == [(1, 10)]


def test_chunks_are_read_and_appended(run):
    ORDERS.to_csv("orders.csv", index=False)
    Path("big.csv").write_text("id,x\n0,99\n")
    asked = run("""
        for chunk in pd.read_csv("orders.csv", chunksize=2):
            chunk[chunk.x > 10].to_csv("big.csv", mode="a", header=False, index=False)
    """)
    assert not asked.tables["big"].left.loose
    assert parents(asked, "big") == [[], [1], [2], [3]]
    assert asked.lineage["big"].kept.tolist() == [0, -1, -1, -1]
    assert list(asked.dropped("big", "orders")) == [0]


@pytest.mark.parametrize(
    ("file", "write", "read"),
    [
        ("mid.csv", "to_csv('mid.csv')", "read_csv('mid.csv', index_col=0)"),
        ("mid.csv.gz", "to_csv('mid.csv.gz', sep=';')", "read_csv('mid.csv.gz', sep=';')"),
        ("mid.xlsx", "to_excel('mid.xlsx', index=False)", "read_excel('mid.xlsx')"),
        ("mid.parquet", "set_index('id').to_parquet('mid.parquet')", "read_parquet('mid.parquet')"),
        (
            "mid.jsonl",
            "to_json('mid.jsonl', orient='records', lines=True)",
            "read_json('mid.jsonl', lines=True)",
        ),
    ],
)
def test_a_written_file_is_what_ingest_reads_and_can_be_read_back(run, file, write, read):
    asked = run(f"orders[::-2].{write}\nout = pd.{read}", orders=ORDERS)
    name = file.removesuffix(".csv")
    short = name.rpartition(".")[2]
    [mid] = (each for each in asked.capture.tables if each.dataset.name == name)
    with open_table(file) as table:
        assert (mid.left.table.checksum, mid.left.table.headers) == (table.checksum, table.headers)
    assert mid.found is None and asked.capture.gaps == []
    assert asked.cells(short, 0, "id") == {("orders", 3, "id")}
    assert asked.cells("out", 1, "x") == {(short, 1, "x")}


def test_sheets_and_files_with_one_stem_have_names_of_their_own(run):
    code = """
        with pd.ExcelWriter("book.xlsx") as book:
            orders.head(1).to_excel(book, sheet_name="first")
            orders.tail(1).to_excel(book, sheet_name="last", columns=["x"], header=["y"])
        sheets = pd.read_excel("book.xlsx", sheet_name=None)
        sheets["last"].to_csv("copy.csv")
        sheets["first"].to_parquet("copy.parquet")
    """
    asked = run(code, orders=ORDERS)
    names = {each.dataset.name for each in asked.capture.tables}
    assert names == {"orders", "book.xlsx.first", "book.xlsx.last", "copy", "copy.parquet"}
    assert asked.cells("last", 0, "y") == {("orders", 3, "x")}
    assert asked.cells("copy", 0, "y") == {("last", 0, "y")}


def names(asked):
    return {each.dataset.name for each in asked.capture.tables}


def test_a_files_name_depends_on_the_file_alone(run, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside").resolve() / "orders.csv"
    for folder in ("raw", "clean"):
        Path(folder).mkdir()
    ORDERS.to_csv("raw/orders.csv", index=False)
    first = run("pd.read_csv('raw/orders.csv').to_csv('clean/orders.csv', index=False)")
    second = run(f"import os; os.chdir('clean'); pd.read_csv('orders.csv').to_csv('{outside}')")
    assert names(first) == {"raw/orders", "clean/orders"}
    assert names(second) == {"clean/orders", outside.with_suffix("").as_posix()}
    sql = "CREATE TABLE t AS SELECT * FROM 'orders.csv'"
    third = run_script(sql, "job.sql", "duckdb:///t.duckdb", root=Path.cwd().parent)
    assert {each.dataset.name for each in third.tables if each.found} == {"clean/orders"}


@pytest.mark.parametrize(
    ("read", "partial"),
    [
        ("pd.read_sql('SELECT * FROM orders ORDER BY x', DB)", False),
        ("pd.read_sql('SELECT o.* FROM orders o', DB)", False),
        ("pd.read_sql_table('orders', DB)", False),
        ("list(pd.read_sql('orders', DB, chunksize=2))", False),
        ("pd.read_sql('SELECT * FROM orders WHERE x > 10', DB)", True),
        ("pd.read_sql('SELECT * FROM orders LIMIT 1', DB)", True),
        ("pd.read_sql('SELECT x FROM orders', DB)", True),
        ("pd.read_sql_table('orders', DB, columns=['x'])", True),
        ("next(pd.read_sql('orders', DB, chunksize=2))", True),
        ("pd.read_csv('orders.csv', nrows=1)", False),  # the whole file is kept
        ("pd.read_csv('orders.csv', header=0, names=['a', 'b'])", False),
        ("list(pd.read_csv('orders.csv', header=None, chunksize=2))", False),
        ("next(pd.read_csv('orders.csv', header=None, chunksize=2))", True),
        ("pd.read_csv('orders.csv', header=None, nrows=1)", True),
        ("pd.read_csv('orders.csv', header=None, usecols=[0])", True),
        ("pd.read_csv('orders.csv', skiprows=lambda n: n == 2)", True),
    ],
)
def test_a_read_that_may_lack_rows_or_columns_is_partial(run, shop, read, partial):
    ORDERS.to_csv("orders.csv", index=False)
    assert run(f"DB = 'sqlite:///shop.db'\n{read}").tables["orders"].found.partial == partial


@pytest.fixture
def shop():
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript(
            "CREATE TABLE orders (id INT PRIMARY KEY, x INT); CREATE TABLE log (id INT, x INT);"
            "INSERT INTO orders VALUES (1, 10), (2, 20), (3, 30); INSERT INTO log VALUES (0, 0)"
        )


@pytest.mark.parametrize(
    "connection",
    [
        "sqlite3.connect('shop.db')",
        "'sqlite:///shop.db'",
        "sqlalchemy.create_engine('sqlite:///shop.db').connect()",
    ],
)
def test_tables_are_named_as_ingest_names_them_and_appends_keep_rows(run, shop, connection):
    asked = run(f"""
        import sqlite3, sqlalchemy
        db = {connection}
        pd.DataFrame({{"id": [9], "x": [9]}}).to_sql("log", db, if_exists="append", index=False)
        for chunk in list(pd.read_sql("SELECT id, x FROM Orders WHERE x > 10", db, chunksize=1)):
            chunk.to_sql("log", db, if_exists="append", index=False)
    """)
    ingested = read_database("sqlite:///shop.db", namespace=None).records
    assert {each.dataset for each in asked.capture.tables} == {each.dataset for each in ingested}
    assert asked.tables["orders"].key == ("id",) and asked.capture.gaps == []
    assert asked.values("log") == [(0, 0), (9, 9), (2, 20), (3, 30)]
    assert parents(asked, "log") == [[], [], [0], [1]]
    assert asked.lineage["log"].kept.tolist() == [0, -1, -1, -1]
    with closing(sqlite3.connect("shop.db")) as db:
        assert (9, 9) in db.execute("SELECT * FROM log").fetchall()


def test_any_other_query_is_a_dataset_of_its_own(run, shop):
    asked = run("out = pd.read_sql('SELECT sum(x) AS x FROM orders', 'sqlite:///shop.db')")
    [query] = asked.rows("out", 0)
    assert query.startswith("query_")
    assert [gap.at for gap in asked.capture.gaps] == ["job.py line 1"]


def test_a_table_is_read_back_by_its_content(run, shop):
    code = """
        orders.to_sql("copy", "sqlite:///shop.db")
        out = pd.read_sql("SELECT x FROM copy ORDER BY x DESC LIMIT 2", "sqlite:///shop.db")
    """
    asked = run(code, orders=ORDERS)
    assert asked.tables["copy"].left.table.headers == ("index", "id", "x")
    assert parents(asked, source="copy") == [[3], [2]]


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_a_duckdb_connection_names_its_tables(run):
    asked = run("""
        import duckdb
        with duckdb.connect("shop.duckdb") as db:
            db.execute("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
            out = pd.read_sql("SELECT * FROM t", db)
    """)
    [ingested] = read_database("duckdb:///shop.duckdb", namespace=None).records
    assert (asked.tables["t"].dataset, asked.tables["t"].key) == (ingested.dataset, ("id",))
