"""How fast does a file of events go in, beside a bare script? And do requests share commits?"""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from time import perf_counter
from typing import LiteralString, cast

import requests

from .. import hourly
from ..bench import Bench, require
from ..results import Result, Target
from ..timing import Run, interleaved

_JOBS = [f"job_{n}" for n in range(100)]
_CLIENTS = 16


def measure(bench: Bench) -> Iterator[Result]:
    hours, rounds = (30, 3) if bench.quick else (100, 3)
    bench.catalog.ingests()  # the database must be a catalog before it holds anything else
    for label in ("BareJob", "BareRun", "BareDataset", "BareColumn"):
        index = f"CREATE INDEX FOR (n:{label}) ON (n.id)"
        bench.driver.execute_query(cast(LiteralString, index))
    bench.driver.execute_query("CALL db.awaitIndexes()")
    starts = count(0, hours)

    def side(command: Callable[[str], Run]) -> Callable[[], Run]:
        def run() -> Run:
            first = next(starts)
            span = range(first, first + hours)
            events = (each for job in _JOBS for each in hourly.runs(job, span))
            return command(hourly.write("events.jsonl", events))

        return run

    ours, bare, barer = interleaved(
        side(lambda file: bench.headwater(f"ingest {file}")),
        side(lambda file: bench.script("unwind_events", file)),
        side(lambda file: bench.script("unwind_events", file, "--no-columns")),
        rounds=rounds,
        warm_ups=1,
    )
    runs = hours * len(_JOBS)
    stored = bench.value("RETURN [COUNT { (:Run) }, COUNT { (:BareRun) } / 2]")
    require(stored == [runs * (rounds + 1)] * 2, "some runs were not stored")
    yield Result(
        "Rate of `ingest` of events / bare UNWIND",
        bare.seconds / ours.seconds,
        Target("at least", 0.5),
        f"{runs:,} runs: {ours}, or {2 * runs / ours.seconds:,.0f} events a second; bare {bare}",
    )
    yield Result(
        "The same, if the script leaves out column edges",
        barer.seconds / ours.seconds,
        None,
        f"bare {barer}",
    )
    yield _over_http(bench, next(starts))


def _over_http(bench: Bench, hour: int) -> Result:
    events = [json.dumps(e) for job in _JOBS for e in hourly.runs(job, range(hour, hour + 5))]
    before = len(bench.catalog.ingests())
    with bench.serving() as url:

        def post(event: str) -> int:
            return requests.post(f"{url}/api/v1/lineage", event, timeout=60).status_code

        started = perf_counter()
        with ThreadPoolExecutor(_CLIENTS) as clients:
            codes = set(clients.map(post, events))
        seconds = perf_counter() - started
    require(codes == {201}, f"the server answered {codes}")
    return Result(
        f"Events in a transaction, from {_CLIENTS} clients",
        len(events) / (len(bench.catalog.ingests()) - before),
        Target("at least", 2),
        f"{len(events):,} requests, {len(events) / seconds:,.0f} a second",
    )
