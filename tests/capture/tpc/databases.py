"""TPC data in DuckDB and PostgreSQL, for the tests and the benchmark."""

import json
import subprocess
from contextlib import closing
from pathlib import Path

import duckdb
import psycopg

KEYS = {
    "customer": ("c_custkey",),
    "lineitem": ("l_orderkey", "l_linenumber"),
    "nation": ("n_nationkey",),
    "orders": ("o_orderkey",),
    "part": ("p_partkey",),
    "partsupp": ("ps_partkey", "ps_suppkey"),
    "region": ("r_regionkey",),
    "supplier": ("s_suppkey",),
}
_GENERATE = Path(__file__).resolve().with_name("generate.py")


def generate(python, suite, scale, folder):
    """A DuckDB file with a suite's tables, and its queries by number."""
    subprocess.run([python, _GENERATE, suite, str(scale)], cwd=folder, check=True)
    path = folder / f"{suite}.duckdb"
    with closing(duckdb.connect(path)) as db:
        for file in folder.glob("*.parquet"):
            db.execute(f"CREATE TABLE {file.stem} AS FROM read_parquet(?)", [str(file)])
        for table, key in KEYS.items() if suite == "tpch" else ():
            db.execute(f"ALTER TABLE {table} ADD PRIMARY KEY ({', '.join(key)})")
    return path, dict(enumerate(json.loads((folder / "queries.json").read_text()), 1))


def copy_tpch(path, url):
    """From that file to PostgreSQL, with the indexes that its correlated subqueries need."""
    with closing(duckdb.connect(path)) as source, psycopg.connect(url, autocommit=True) as db:
        for table, key in KEYS.items():
            file = path.with_name(f"{table}.csv")
            source.table(table).write_csv(str(file), header=False)
            described = source.execute(f"DESCRIBE {table}").fetchall()
            columns = ", ".join(" ".join(each[:2]) for each in described)
            db.execute(f"CREATE TABLE {table} ({columns}, PRIMARY KEY ({', '.join(key)}))")
            with db.cursor().copy(f"COPY {table} FROM STDIN (FORMAT csv)") as copy:
                copy.write(file.read_bytes())
        db.execute("CREATE INDEX ON lineitem (l_partkey); CREATE INDEX ON orders (o_custkey)")
        db.execute("VACUUM ANALYZE")
