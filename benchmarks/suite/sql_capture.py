"""What does capture add to a TPC-H query, and how fast is what it saw stored?

Capture is tracing and composing. The snapshots, which copy out and hash the values of the tables
that a job reads and writes, are counted with storing. All is timed in one process.
"""

import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any, NamedTuple

# pyright does not follow the package-dir mapping that gives these their names.
from headwater.loaders.capture import composing, sql  # pyright: ignore[reportMissingImports]
from headwater.loaders.capture.sql import engines, tracker  # pyright: ignore[reportMissingImports]

from ..bench import Bench, require
from ..databases import connect, postgres_with_tpch, tpch
from ..results import Result, Target
from ..timing import Run, Timing, interleaved

_ORDERS = """
CREATE TABLE {table} (
    id VARCHAR PRIMARY KEY, customer VARCHAR, day DATE, product VARCHAR, quantity INTEGER,
    price DECIMAL(8, 2), status VARCHAR, note VARCHAR
);
INSERT INTO {table}
SELECT 'O' || n, 'C' || n // 10, DATE '2024-01-01' + (n % 366)::INTEGER, 'P' || n % 5000,
    1 + n % 20, n % 49999 / 100, ['open', 'paid', 'shipped'][1 + n % 3], 'leave at door ' || n % 100
FROM range({rows}) numbers (n)
"""
_PRICED = "SELECT id, customer, day, product, quantity, quantity * price AS total, status, note"
_serial = count()


def measure(bench: Bench) -> Iterator[Result]:
    scale, rounds = (0.01, 1) if bench.quick else (0.1, 3)
    url, queries = tpch(scale)
    yield from _capturing("DuckDB", url, queries, scale, rounds)
    with postgres_with_tpch() as url:
        yield from _capturing("PostgreSQL", url, queries, scale, rounds)
    yield from _storing(bench, 10_000 if bench.quick else 100_000, rounds)


class _Cost(NamedTuple):
    number: int
    plain: float
    capture: float
    with_snapshots: float

    @property
    def ratio(self) -> float:
        return self.capture / self.plain

    def __str__(self) -> str:
        return (
            f"query {self.number}: {self.capture * 1000:.0f} ms; plain {self.plain * 1000:.0f} ms"
        )


def _capturing(
    name: str, url: str, queries: list[str], scale: float, rounds: int
) -> Iterator[Result]:
    costs = []
    with closing(connect(url)) as db:
        for number, query in enumerate(queries, 1):
            statement, whole = f"CREATE TABLE result AS {query}", []
            sides = partial(_plain, db, statement), partial(_captured, db, statement, whole)
            plain, ours = interleaved(*sides, rounds=rounds, warm_ups=1)
            require(len({run.output for run in plain.runs + ours.runs}) == 1, "the counts differ")
            costs.append(_Cost(number, plain.seconds, ours.seconds, median(whole[1:])))
            print(f"{name}, {costs[-1]}", file=sys.stderr)
    worst = max(costs, key=lambda each: each.ratio)
    yield Result(
        f"Capture / plain query on {name}, median",
        median(each.ratio for each in costs),
        Target("at most", 3),
        f"TPC-H at scale {scale}, without snapshots: {sum(e.capture for e in costs):.2f} s in all; "
        f"plain {sum(each.plain for each in costs):.2f} s",
    )
    yield Result("The same, at worst", worst.ratio, Target("at most", 10), str(worst))
    yield Result(
        "The same with snapshots, median",
        median(each.with_snapshots / each.plain for each in costs),
        None,
        f"{sum(each.with_snapshots for each in costs):.2f} s in all",
    )


def _plain(db: Any, statement: str) -> Run:
    started = perf_counter()
    for each in ("BEGIN", statement, "COMMIT"):
        db.execute(each)
    return Run(perf_counter() - started, 0, _count_and_drop(db))


def _captured(db: Any, statement: str, with_snapshots: list[float]) -> Run:
    started = perf_counter()
    engine, run = engines.engine_of(db), tracker.Tracker("tpch", replays=True)
    engine.run("BEGIN")
    run.execute(engine, statement, "query.sql")
    capture = run.finish(engine)
    run.execute(engine, "COMMIT", "query.sql")
    composing.compose(capture)
    with_snapshots.append(perf_counter() - started)
    require(not capture.gaps, f"a query was not captured: {capture.gaps}")
    return Run(with_snapshots[-1] - run.ledger.snapshot_seconds, 0, _count_and_drop(db))


def _count_and_drop(db: Any) -> str:
    [(rows,)] = db.execute("SELECT count(*) FROM result").fetchall()
    db.execute("DROP TABLE result")
    return str(rows)


class _Job:
    """Prices each order. Every turn writes a new table, from new orders or from the last ones."""

    def __init__(self, bench: Bench, rows: int) -> None:
        self._bench, self._rows, self._url = bench, rows, "duckdb:///shop.duckdb"
        self._table = self._dataset = ""  # the last orders that were captured, and loaded
        with closing(connect(self._url)) as db:
            db.execute(_ORDERS.format(table="orders", rows=rows))
            db.execute("COPY orders TO 'orders.csv'")
            db.execute(f"COPY ({_PRICED} FROM orders) TO 'priced.csv'")

    def store(self, *, new_source: bool) -> Run:
        if new_source:
            self._table = f"orders_{next(_serial)}"
            with closing(connect(self._url)) as db:
                db.execute(_ORDERS.format(table=self._table, rows=self._rows))
        rehearsal, output = (f"priced_{next(_serial)}" for _ in range(2))
        query = f"{_PRICED} FROM {self._table}"
        started = perf_counter()
        capture = sql.run_script(f"CREATE TABLE {rehearsal} AS {query}", "job.sql", self._url)
        composing.compose(capture)
        capturing = perf_counter() - started - capture.snapshot_seconds
        file = Path(f"{output}.sql")
        file.write_text(f"CREATE TABLE {output} AS {query}", encoding="utf-8")
        before, started = self._counts(), perf_counter()
        self._bench.catalog.run(file, on=self._url, key={output: "id"})
        return self._checked(perf_counter() - started - capturing, before, new_source)

    def load(self, *, new_source: bool) -> Run:
        load, before, started = self._bench.catalog.rows.load, self._counts(), perf_counter()
        if new_source:
            self._dataset = f"loaded_{next(_serial)}"
            load("orders.csv", self._dataset, key="id")
        load("priced.csv", f"loaded_{next(_serial)}", key="id", from_={self._dataset: "id"})
        return self._checked(perf_counter() - started, before, new_source)

    def _counts(self) -> list[int]:
        return self._bench.value("RETURN [COUNT { (:Row) }, COUNT { (:Row)-->(:Row) }]")

    def _checked(self, seconds: float, before: list[int], new_source: bool) -> Run:
        added = [now - then for now, then in zip(self._counts(), before, strict=True)]
        wanted = [self._rows * (1 + new_source), self._rows]
        require(added == wanted, f"rows and edges rose by {added}, and not by {wanted}")
        return Run(seconds, 0, "")


def _storing(bench: Bench, rows: int, rounds: int) -> Iterator[Result]:
    job = _Job(bench, rows)
    for measured, new_source in (
        ("Rate of storing a capture / of `rows load`", True),
        ("The same, when the source is unchanged", False),
    ):
        sides = (partial(side, new_source=new_source) for side in (job.store, job.load))
        ours, loaded = interleaved(*sides, rounds=rounds, warm_ups=int(new_source))
        stored = rows * (1 + new_source)
        yield Result(
            measured,
            loaded.seconds / ours.seconds,
            Target("at least", 1),
            f"{stored:,} rows, with snapshots: {_rate(ours, stored)}; load {_rate(loaded, stored)}",
        )


def _rate(timing: Timing, rows: int) -> str:
    return f"{timing}, or {rows / timing.seconds:,.0f} a second"
