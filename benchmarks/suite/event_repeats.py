"""Do 10,000 runs of an hourly job make its next run, or a trace of its output, any slower?

The calls are made in this process, since the start of a command would hide the difference.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from time import perf_counter

from .. import hourly
from ..bench import Bench, require
from ..results import Result, Target
from ..timing import Run, Timing, interleaved

_SIZE = "RETURN COUNT { (:Column) } + COUNT { (:Column)<-[:DERIVED_FROM|INFLUENCED_BY]-() }"


def measure(bench: Bench) -> Iterator[Result]:
    catalog, repeats = bench.catalog, 2000 if bench.quick else 10_000
    for job in ("old", "young"):
        catalog.receive(hourly.runs(job, [0]))
    before = bench.value(_SIZE)
    for first in range(1, repeats + 1, 1000):
        catalog.receive(hourly.runs("old", range(first, first + 1000)))
    require(bench.value("RETURN COUNT { (:Run) }") == repeats + 2, "some runs were not stored")
    yield Result(
        f"Columns and column edges that {repeats:,} repeats add",
        bench.value(_SIZE) - before,
        Target("at most", 0),
        f"{before} before",
    )
    hours = count(repeats + 1)

    def ingest(job: str) -> None:
        for event in hourly.runs(job, [next(hours)]):
            catalog.receive([event])

    def trace(job: str) -> None:
        found = catalog.trace(f"{job}.out", column=hourly.COLUMNS[1], indirect=True)
        require(len(found["edges"]) == 3, "the trace is wrong")

    for what, work in (("A run's ingest", ingest), ("A trace", trace)):
        sides = (partial(_timed, partial(work, job)) for job in ("old", "young"))
        old, young = interleaved(*sides, rounds=60, warm_ups=40)
        yield Result(
            f"{what} after {repeats:,} runs / after a few",
            old.seconds / young.seconds,
            Target("at most", 1.2),
            f"{_milliseconds(old)} and {_milliseconds(young)}",
        )


def _timed(work: Callable[[], None]) -> Run:
    started = perf_counter()
    work()
    return Run(perf_counter() - started, 0, "")


def _milliseconds(timing: Timing) -> str:
    return f"{timing.seconds * 1000:.1f} ms"
