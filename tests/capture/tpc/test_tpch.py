"""Each TPC-H query keeps its result, and has exactly the source rows of `tpch_lineage.sql`."""

import re
from collections import defaultdict
from contextlib import closing
from functools import cache
from pathlib import Path

import duckdb
import pytest
from capture.comparing import columns_of, connected, rows_of, run_both_ways
from capture.tpc.databases import KEYS, copy_tpch

_, *_PARTS = re.split(
    r"^-- (\d+ (?:in)?direct|views)$",
    Path(__file__).with_name("tpch_lineage.sql").read_text(),
    flags=re.MULTILINE,
)
LINEAGE = dict(zip(_PARTS[::2], _PARTS[1::2], strict=True))


@pytest.fixture(scope="module")
def tpch(generated):
    path, queries = generated("tpch")
    # At a small scale, no part has both the brand and the container.
    queries[17] = queries[17].replace("= 'MED BOX'", "LIKE 'MED%'")
    return path, queries


class Ran:
    """All 22 are one script, so that the tables' values are copied out once."""

    def __init__(self, url, queries):
        self.url, self.asked = url, run_both_ways(url, queries)
        self.keys = cache(self._keys)

    def _keys(self, table):
        captured = self.asked.tables[table]
        assert captured.key == KEYS[table]
        places = [captured.found.table.headers.index(name) for name in captured.key]
        return [tuple(row[place] for place in places) for row in self.asked.values(table)]

    def sources(self, table, row, *, indirect):
        found = self.asked.rows(table, row, indirect=indirect)
        return {(name, self.keys(name)[each]) for name, rows in found.items() for each in rows}


@pytest.fixture(scope="module", params=["duckdb", "postgres"])
def ran(request, tpch):
    path, queries = tpch
    if request.param == "duckdb":
        return Ran(f"duckdb:///{path}", queries)
    cluster = request.getfixturevalue("cluster")
    name = path.parent.name
    cluster.execute(f"CREATE DATABASE {name}")
    url = cluster._replace(database=name).url
    copy_tpch(path, url)
    return Ran(url, queries)


@pytest.fixture(scope="module")
def oracle(tpch):
    """For a part of the lineage file, a function from an output row to its sources."""
    db = duckdb.connect()
    for table in KEYS:
        file = str(tpch[0].with_name(f"{table}.parquet"))
        db.execute(f"CREATE TABLE {table} AS FROM read_parquet(?)", [file])
    db.execute(LINEAGE["views"])

    @cache
    def answer(part):
        if part not in LINEAGE:
            return lambda row: set()
        result = db.execute(LINEAGE[part])
        names = [each[0].rstrip("12") for each in result.description]
        by = [name.removeprefix("out.") for name in names if name not in KEYS]
        sources = defaultdict(set)
        for row in result.fetchall():
            sources[tuple(map(str, row[: len(by)]))].update(
                (table, tuple(key) if isinstance(key, list) else (key,))
                for table, key in zip(names[len(by) :], row[len(by) :], strict=True)
                if key is not None
            )
        return lambda row: sources[tuple(str(row[name]) for name in by)]

    with closing(db):
        yield answer


@pytest.mark.parametrize("number", range(1, 23))
def test_the_result_is_unchanged_and_its_sources_are_exact(ran, oracle, number):
    out = f"out_{number}"
    with connected(ran.url) as db:
        columns, rows = columns_of(db, out), rows_of(db, out)
        assert columns == columns_of(db, f"plain_{number}")
        plain = rows_of(db, f"plain_{number}")
    assert rows and sorted(rows) == sorted(plain)
    if number != 11:  # whose ORDER BY has ties
        assert rows == plain
    assert not ran.asked.lineage[out].holes
    assert len(ran.asked.values(out)) == len(rows)
    for position, values in enumerate(ran.asked.values(out)):
        row = dict(zip((name for name, _ in columns), values, strict=True))
        direct = oracle(f"{number} direct")(row)
        assert direct and ran.sources(out, position, indirect=False) == direct, row
        indirect = oracle(f"{number} indirect")(row) - direct
        assert ran.sources(out, position, indirect=True) == indirect, row
