"""Capture agrees with brute force on random queries. HEADWATER_TEST_SEEDS=500 tries more."""

import os
from collections import Counter

import pytest
from capture import brute_force as model
from capture.comparing import columns_of, connected, rows_of, run_both_ways
from capture.generated_queries import COLUMNS, Generator

SEEDS = range(int(os.environ.get("HEADWATER_TEST_SEEDS", "7")))
DEPTHS = (1, 1, 2, 2, 3, 3)


@pytest.fixture
def url(dialect, request, tmp_path):
    if dialect == "duckdb":
        return f"duckdb:///{tmp_path / 'shop.duckdb'}"
    return request.getfixturevalue("postgres").url


def expected(row):
    """Its direct rows, all its source rows, and the source cells of each column."""
    parts = (row, *row.cells)
    return model.union(parts, "direct"), model.sources(parts), *(c.cells for c in row.cells)


def captured(asked, out, row):
    direct, indirect = (
        frozenset((table, n) for table, rows in found.items() for n in rows)
        for found in (asked.rows(out, row), asked.rows(out, row, indirect=True))
    )
    cells = (frozenset(c for c in asked.cells(out, row, name) if c[2]) for name in COLUMNS)
    return direct, direct | indirect, *cells


def check_sources(asked, out, query):
    # A snapshot holds PostgreSQL's numerics as text.
    stored = (tuple(v if v is None else int(v) for v in row) for row in asked.values(out))
    found = [(values, captured(asked, out, n)) for n, values in enumerate(stored)]
    wanted = [(row.values, expected(row)) for row in query.rows]
    if Counter(found) == Counter(wanted):
        return
    is_marked = not all(link.exact for link in asked.lineage[out].links)
    assert query.wide and is_marked, (
        f"{query.sql}\nonly captured: {shown(found, wanted)}\nonly expected: {shown(wanted, found)}"
    )
    for values, sets in wanted:
        alike = (theirs for same, theirs in found if same == values)
        assert any(all(map(frozenset.issubset, sets, each)) for each in alike), query.sql


def shown(rows, others):
    values, sets = min(Counter(rows) - Counter(others), key=lambda row: model.order(row[0]))
    return values, *(" ".join(sorted("".join(map(str, n)) for n in each)) for each in sets)


def check_reasons(asked, out, query, tables):
    arrived = model.union(query.rows, "direct")
    for table in query.reads:
        missing = {n for n in range(len(tables[table])) if (table, n) not in arrived}
        reasons = asked.dropped(out, table)
        assert reasons.keys() == missing, (table, query.sql)
        assert all(each.startswith("queries.sql line ") for each in reasons.values()), query.sql


@pytest.mark.parametrize("seed", SEEDS)
def test_results_sources_and_reasons_agree_with_brute_force(url, seed):
    generator = Generator(seed)
    queries = dict(enumerate(map(generator.query, DEPTHS)))
    with connected(url) as db:
        db.execute("; ".join(generator.setup))
    asked = run_both_ways(url, {number: query.sql for number, query in queries.items()})
    assert asked.capture.gaps == []
    with connected(url) as db:
        for number, query in queries.items():
            out, plain = f"out_{number}", f"plain_{number}"
            rows = Counter(row.values for row in query.rows)
            assert Counter(rows_of(db, plain)) == rows, f"the model is wrong: {query.sql}"
            assert Counter(rows_of(db, out)) == rows, query.sql
            assert columns_of(db, out) == columns_of(db, plain), query.sql
            check_sources(asked, out, query)
            check_reasons(asked, out, query, generator.tables)
