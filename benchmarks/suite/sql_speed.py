"""How long do the 99 TPC-DS queries take to full lineage, beside sqlglot's own `lineage()`?

Each turn is a new process, so that every cache is cold. Imports are not timed.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from time import perf_counter
from typing import NamedTuple, cast

import sqlglot

# pyright does not follow the package-dir mapping that gives these their names.
from headwater.loaders import records  # pyright: ignore[reportMissingImports]
from headwater.loaders.sql import binding  # pyright: ignore[reportMissingImports]
from sqlglot import exp
from sqlglot.lineage import lineage
from sqlglot.optimizer.qualify import qualify
from sqlglot.schema import MappingSchema

from ..bench import Bench, require
from ..results import Result, Target
from ..timing import Run, interleaved

_INTERPRETER = "HEADWATER_TEST_TPC_PYTHON"  # the extension's wheel loads in one DuckDB only
_DUMP = """
import json, pathlib, duckdb, duckdb_extension_tpcds as package
db = duckdb.connect()
db.load_extension(str(next(pathlib.Path(package.__file__).parent.rglob("*.duckdb_extension"))))
db.execute("CALL dsdgen(sf=0)")
schema = {}
for table, column, kind in db.execute(
    "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal "
    "ORDER BY table_name, column_index"
).fetchall():
    schema.setdefault(table, {})[column] = kind
queries = [query for query, in db.execute("SELECT query FROM tpcds_queries()").fetchall()]
print(json.dumps([schema, queries]))
"""


class Workload(NamedTuple):
    schema: dict[str, dict[str, str]]
    queries: list[str]
    outputs: list[list[str]]  # of each query


def measure(bench: Bench) -> Iterator[Result]:
    work = _workload(every=5 if bench.quick else 1)
    sides = (partial(_cold, side, work) for side in (_headwater, _by_column, _at_once))
    ours, by_column, at_once = interleaved(*sides, rounds=1 if bench.quick else 5, warm_ups=0)
    columns = sum(map(len, work.outputs))
    yield Result(
        "Time of SQL lineage / sqlglot's, column by column",
        ours.seconds / by_column.seconds,
        Target("at most", 0.5),
        f"{len(work.queries)} queries: {ours}; sqlglot, {columns} columns: {by_column}",
    )
    yield Result(
        "Time of SQL lineage / sqlglot's, all columns at once",
        ours.seconds / at_once.seconds,
        None,
        f"{ours}; sqlglot {at_once}",
    )


def _workload(every: int) -> Workload:
    command = [os.environ.get(_INTERPRETER, sys.executable), "-c", _DUMP]
    dumped = subprocess.run(command, capture_output=True, text=True, check=False)
    require(
        dumped.returncode == 0,
        f"set {_INTERPRETER} to a Python that has duckdb==1.5.5 and duckdb-extension-tpcds==1.5.5",
    )
    schema, queries = json.loads(dumped.stdout)
    require(len(queries) == 99, "TPC-DS has 99 queries")
    queries, known = queries[::every], MappingSchema(schema, dialect="duckdb")
    trees = (sqlglot.parse_one(each, "duckdb") for each in queries)
    named = (qualify(e, "duckdb", schema=known, validate_qualify_columns=False) for e in trees)
    return Workload(schema, queries, [cast(exp.Query, each).named_selects for each in named])


def _cold(side: Callable[[Workload], None], work: Workload) -> Run:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_timed, side, work).result()


def _timed(side: Callable[[Workload], None], work: Workload) -> Run:
    sqlglot.Dialect.get_or_raise("duckdb")  # imports it
    started = perf_counter()
    side(work)
    return Run(perf_counter() - started, 0, "")


def _headwater(work: Workload) -> None:
    name = partial(records.Name, "tpc")
    tables = {
        name(table): records.Table(
            name(table), tuple(records.Column(*each) for each in columns.items()), complete=True
        )
        for table, columns in work.schema.items()
    }
    for number, query in enumerate(work.queries):
        result = name(f"query_{number}")
        script = records.Script(
            result, query, "tpc.sql", "tpc", "duckdb", target=records.Table(result)
        )
        wanted = {each: tables.get(each.name) for each in binding.outline(script).wants}
        found = binding.analyse(script, {key: each for key, each in wanted.items() if each})
        [write] = (each for each in found.records if isinstance(each, records.Write))
        require(write.edges and not write.gaps, f"the lineage of {result.name} is not whole")


def _by_column(work: Workload) -> None:
    schema = MappingSchema(dict(work.schema), dialect="duckdb")
    for query, outputs in zip(work.queries, work.outputs, strict=True):
        tree = sqlglot.parse_one(query, "duckdb")
        for column in outputs:
            lineage(exp.column(column, quoted=True), tree, schema, dialect="duckdb")


def _at_once(work: Workload) -> None:
    schema = MappingSchema(dict(work.schema), dialect="duckdb")
    for query in work.queries:
        lineage(None, query, schema, dialect="duckdb")
