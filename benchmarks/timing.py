"""Timing the sides of a ratio so that a busy machine slows them alike."""

from collections.abc import Callable
from statistics import median, quantiles
from time import perf_counter
from typing import NamedTuple


class Run(NamedTuple):
    """One whole process, from its start to its exit, or one call."""

    seconds: float
    peak_bytes: int
    output: str


class Timing(NamedTuple):
    runs: list[Run]

    @property
    def seconds(self) -> float:
        return median(run.seconds for run in self.runs)

    @property
    def p95(self) -> float:
        return quantiles([run.seconds for run in self.runs], n=20)[-1]

    def __str__(self) -> str:
        times = [run.seconds for run in self.runs]
        return f"{self.seconds:.2f} s ({min(times):.2f} to {max(times):.2f})"


def timed(work: Callable[[], object]) -> Run:
    started = perf_counter()
    work()
    return Run(perf_counter() - started, 0, "")


def interleaved(*sides: Callable[[], Run], rounds: int, warm_ups: int) -> list[Timing]:
    """Run each side once a round, in an order that reverses each time."""
    timings = [Timing([]) for _ in sides]
    turns = list(zip(sides, timings, strict=True))
    for number in range(-warm_ups, rounds):
        for side, timing in turns:
            run = side()
            if number >= 0:
                timing.runs.append(run)
        turns.reverse()
    return timings
