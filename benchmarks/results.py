"""What a benchmark reports, and the table that shows it."""

import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple

_COMPARISONS = {"at least": operator.ge, "at most": operator.le, "under": operator.lt}


class Target(NamedTuple):
    comparison: Literal["at least", "at most", "under"]
    bound: float

    def __str__(self) -> str:
        return f"{self.comparison} {self.bound:g}"


class Result(NamedTuple):
    """`figures` are the raw measurements behind `value`."""

    measure: str
    value: float
    target: Target | None
    figures: str

    @property
    def missed(self) -> bool:
        target = self.target
        return target is not None and not _COMPARISONS[target.comparison](self.value, target.bound)


def table(results: Sequence[Result]) -> str:
    """Aligned Markdown, which reads in a terminal and pastes into the docs."""
    lines = [("Measure", "Value", "Target", "Verdict", "Figures"), *map(_cells, results)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, tuple("-" * width for width in widths))
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cells(result: Result) -> tuple[str, ...]:
    verdict = "MISSED" if result.missed else "met" if result.target else ""
    target = str(result.target or "none")
    return result.measure, f"{result.value:.2f}", target, verdict, result.figures
