"""Every column of TPC-H and TPC-DS is dropped from under every query, and DuckDB is the judge."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from headwater.loaders.records import Column, Job, Name, Script, Table
from headwater.loaders.sql.binding import analyse, outline, what_if
from headwater.loaders.sql.model import Alteration


@pytest.fixture(scope="module")
def oracle():
    python = os.environ.get("HEADWATER_TEST_TPC_PYTHON")
    if not python:
        pytest.skip("HEADWATER_TEST_TPC_PYTHON names no interpreter with the TPC extensions")
    script = Path(__file__).with_name("tpc_oracle.py")
    return json.loads(subprocess.run([python, script], capture_output=True, check=True).stdout)


@pytest.mark.parametrize(("suite", "pairs"), [("tpch", 222), ("tpcds", 1665)])
def test_a_drop_breaks_exactly_the_queries_that_duckdb_cannot_bind(oracle, suite, pairs):
    tables = {
        name: Table(Name("db", name), tuple(Column(*each) for each in columns.items()), True)
        for name, columns in oracle[suite]["tables"].items()
    }
    expected, found = set(), set()
    for number, query in enumerate(oracle[suite]["queries"], 1):
        script = Script(Name("db", "query"), query["sql"], f"{number}.sql", "db", "duckdb")
        analysis = analyse(script, {each: tables[each.name.name] for each in outline(script).wants})
        assert [each.gaps for each in analysis.records if isinstance(each, Job)] == [()], number
        expected.update((number, *each) for each in query["breaks"])
        for table in analysis.reading.tables:
            for column in table.columns:
                drop = Alteration(table.name, column.name, "drop")
                if what_if(analysis.reading, [drop])[0].effect == "breaks":
                    found.add((number, table.name.name, column.name))
    assert found == expected
    assert len(expected) == pairs
