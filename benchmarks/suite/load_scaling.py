"""Does a load's time grow in step with its rows, and its memory not at all?"""

from collections.abc import Iterator

from ..bench import Bench
from ..orders import Orders
from ..results import Result, Target
from ..timing import interleaved


def measure(bench: Bench) -> Iterator[Result]:
    rows, rounds = (20_000, 1) if bench.quick else (100_000, 3)
    few, many = Orders(bench, rows), Orders(bench, 10 * rows)
    for _ in range(3):  # a cold server would slow the small load most, and flatter the ratio
        few.load()
    small, large = interleaved(few.load, many.load, rounds=rounds, warm_ups=0)
    yield Result(
        "Time of ten times the rows",
        large.seconds / small.seconds,
        Target("at most", 12),
        f"{10 * rows:,} rows: {large}; {rows:,} rows: {small}",
    )
    peak = max(run.peak_bytes for run in large.runs)
    yield Result(
        "Peak client memory, GB",
        peak / 1e9,
        Target("under", 1),
        f"{10 * rows:,} rows: {peak / 1e6:.0f} MB",
    )
