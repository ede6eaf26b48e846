"""What do normalizing and indexing gain in a lazy trace, and what does being ready for one cost?"""

from collections.abc import Callable, Iterator
from functools import reduce
from itertools import cycle
from time import perf_counter

import pandas as pd

from ..bench import Bench, require
from ..results import Result, Target
from ..sequence import as_pipeline, sales, sixty_steps, sum_by_customer
from ..timing import Run, Timing, interleaved


def measure(bench: Bench) -> Iterator[Result]:
    scale = 10 if bench.quick else 1
    yield _overhead(100_000 // scale, Target("at most", 1.3))
    yield _overhead(1_000_000 // scale, None)
    yield from _sequence(100_000 // scale)
    yield from _index(1_000_000 // scale)


def _overhead(rows: int, target: Target | None) -> Result:
    frame, functions = sales(rows), sixty_steps()
    plain, lazy = interleaved(
        _timed(lambda: reduce(lambda rows, function: function(rows), functions, frame)),
        _timed(as_pipeline(frame, functions).run),
        rounds=25,
        warm_ups=3,
    )
    figures = f"{_ms(lazy)}; plain {_ms(plain)}"
    return Result(
        f"Run ready to trace / plain, {rows:,} rows", lazy.seconds / plain.seconds, target, figures
    )


def _sequence(rows: int) -> Iterator[Result]:
    frame, functions = sales(rows), sixty_steps()
    pipeline = as_pipeline(frame, functions)
    plain = _timed(lambda: reduce(lambda rows, function: function(rows), functions, frame))

    normal, stepwise = (pipeline.run(check=False, normalize=each) for each in (True, False))
    kept = [rows + len(run["report"]) + run.kept_rows for run in (normal, stepwise)]
    figures = f"{kept[0]:,} in {len(normal.steps)} steps; {kept[1]:,} in {len(stepwise.steps)}"
    yield Result(
        "Rows kept, normalized / step by step", kept[0] / kept[1], Target("at most", 0.2), figures
    )

    first = [_timed(lambda run=run: run.trace("report", key=1))() for run in (normal, stepwise)]
    for key in (1, 500):
        answers = [run.trace("report", key=key)["sales"] for run in (normal, stepwise)]
        require(len(answers[0]) and answers[0].equals(answers[1]), "the two traces differ")
    keys = cycle(range(1, 1000, 7))
    fast, slow = interleaved(
        *(
            _timed(lambda run=run: run.trace("report", key=next(keys)))
            for run in (normal, stepwise)
        ),
        rounds=100,
        warm_ups=5,
    )
    figures = f"{_ms(fast)}; step by step {_ms(slow)}"
    yield Result(
        "Normalized trace, times faster",
        slow.seconds / fast.seconds,
        Target("at least", 5),
        figures,
    )
    figures = f"{first[0].seconds * 1000:.0f} ms; step by step {first[1].seconds * 1000:.0f} ms"
    yield Result(
        "The first, which builds indexes", first[1].seconds / first[0].seconds, None, figures
    )
    check = _timed(normal.check)()
    figures = f"{check.seconds:.2f} s, once, before the first trace"
    yield Result(
        "Checking declarations / plain run", check.seconds / plain().seconds, None, figures
    )


def _index(rows: int) -> Iterator[Result]:
    frame = sales(rows)
    run = as_pipeline(frame, [sum_by_customer]).run(check=False)
    wanted = {run["report"]["customer"].iloc[6]}

    def scan() -> pd.DataFrame:
        """The paper's TraceFM: look at each input item's key in turn."""
        return frame.take([n for n, key in enumerate(frame["customer"].tolist()) if key in wanted])

    require(run.trace("report", key=7)["sales"].equals(scan()), "the index and the scan differ")
    # Not interleaved: each scan empties the processor's caches, which one look-up cannot refill.
    indexed, scanned, vectorized = (
        interleaved(_timed(work), rounds=25, warm_ups=3)[0]
        for work in (
            lambda: run.trace("report", key=7),
            scan,
            lambda: frame[frame["customer"].isin([*wanted])],
        )
    )
    for name, base, target in (
        ("the paper's scan", scanned, Target("at least", 100)),
        ("a vectorized scan", vectorized, None),
    ):
        figures = f"{_ms(indexed)}; scan {_ms(base)}"
        yield Result(
            f"Indexed trace, times faster than {name}",
            base.seconds / indexed.seconds,
            target,
            figures,
        )


def _timed(work: Callable[[], object]) -> Callable[[], Run]:
    def run() -> Run:
        started = perf_counter()
        work()
        return Run(perf_counter() - started, 0, "")

    return run


def _ms(timing: Timing) -> str:
    return f"{timing.seconds * 1000:.3g} ms"
