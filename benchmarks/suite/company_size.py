"""Do answers and ingests cost the same in a company's catalog as in one of a tenth the size?"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from time import perf_counter
from typing import Any

from .. import company
from ..bench import Bench, fresh_bench, require
from ..company import COLUMNS, LAYERS, table
from ..results import Result, Target
from ..timing import Run, Timing, interleaved, timed

Question = Callable[[Any, int, int], Any]  # of a catalog, in a domain, varied by a number

_TOP, _TOP_OF_ROWS = LAYERS - 1, company.LAYERS_WITH_ROWS - 1
_QUESTIONS: dict[str, Question] = {
    "dataset trace": lambda c, d, n: c.trace(table(d, _TOP, n)),
    "column trace": lambda c, d, n: c.trace(table(d, _TOP, n), column=COLUMNS[n % 30]),
    "row trace": lambda c, d, n: c.trace(table(d, _TOP_OF_ROWS), key=f"K{n}"),
    "column impact": lambda c, d, n: c.impact(table(d, 0, n), column=COLUMNS[n % 30]),
    "row impact": lambda c, d, n: c.impact(table(d, 0), key=f"K{n}"),
}


def measure(bench: Bench) -> Iterator[Result]:
    domains = 10 if bench.quick else 100
    with fresh_bench(quick=bench.quick) as tenth:
        build(bench, domains)
        build(tenth, domains // 10)
        yield from answers(bench, tenth, domains)
        yield from ingests(bench, tenth, domains)


def build(bench: Bench, domains: int) -> None:
    for domain in range(domains):
        for stage in company.STAGES:
            stage(bench.catalog, domain)
    found = bench.value(
        "RETURN [COUNT { (:Dataset) }, COUNT { (:Column) }, COUNT { (:Row) },"
        " COUNT { (:Column)-[:DERIVED_FROM]->() }, COUNT { (:Run) } >= $runs]",
        runs=domains * company.RUNS,
    )
    expected = [domains * each for each in (100, 3000, company.ROWS, company.EDGES)]
    require(found == [*expected, True], f"the company holds {found}")


def answers(whole: Bench, tenth: Bench, domains: int) -> Iterator[Result]:
    for name, question in _QUESTIONS.items():
        sides = _asker(question, whole, domains), _asker(question, tenth, domains // 10)
        large, small = interleaved(*sides, rounds=50 if whole.quick else 300, warm_ups=100)
        sizes = [[run.output for run in side.runs] for side in (large, small)]
        require(sizes[0] == sizes[1] and "0" not in sizes[0], f"the {name}s differ in size")
        yield Result(
            f"p95 of a {name}, company / a tenth",
            large.p95 / small.p95,
            Target("at most", 1.5),
            f"{sizes[0][0]} nodes: {_milliseconds(large)}; a tenth {_milliseconds(small)}",
        )


def ingests(whole: Bench, tenth: Bench, domains: int) -> Iterator[Result]:
    for stage, (items, item) in company.STAGES.items():

        def side(bench: Bench, stage: Any = stage) -> Callable[[], Run]:
            further = count(domains)
            return lambda: timed(partial(stage, bench.catalog, next(further)))

        large, small = interleaved(side(whole), side(tenth), rounds=3, warm_ups=0)
        yield Result(
            f"Ingest time of a {item}, company / a tenth",
            large.seconds / small.seconds,
            Target("at most", 1.3),
            f"{items:,} of them: {large}; a tenth {small}",
        )


def _asker(question: Question, bench: Bench, domains: int) -> Callable[[], Run]:
    """Both sides draw the same numbers, and each asks all over its own catalog."""
    choose = random.Random(0)

    def ask() -> Run:
        domain, number = int(choose.random() * domains), choose.randrange(company.KEYS)
        started = perf_counter()
        answer = question(bench.catalog, domain, number)
        seconds = perf_counter() - started
        return Run(seconds, 0, str(len(answer.get("nodes") or answer["affected"])))

    return ask


def _milliseconds(timing: Timing) -> str:
    return f"{timing.p95 * 1000:.1f} ms (median {timing.seconds * 1000:.1f})"
