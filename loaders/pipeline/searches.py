"""The tracing procedures that must call the transformation to learn what it does.

Each takes some input rows and a way to transform any subset of them, and gives, for an output
row, the input rows behind it. Rows are positions, and outputs are tuples of values.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import Protocol

from .frames import Row, rounded

Transform = Callable[[Sequence[int]], list[Row]]


class Search(Protocol):
    def lineage(self, output: Row) -> tuple[Sequence[int], bool]:
        """The inputs behind an output, and whether they are exactly those."""
        ...


class _Makers:
    """The inputs behind each output. Floats are rounded only if nothing matches exactly."""

    def __init__(self) -> None:
        self._exact: dict[Row, list[int]] = defaultdict(list)
        self._near: dict[Row, list[int]] = defaultdict(list)

    def add(self, outputs: Iterable[Row], inputs: Sequence[int]) -> None:
        for output in set(outputs):
            self._exact[output] += inputs
            self._near[rounded(output)] += inputs

    def of(self, output: Row) -> list[int]:
        return self._exact.get(output) or sorted(set(self._near.get(rounded(output), ())))


class Scan:
    """TraceDS and TraceKP: transform each input alone, and see which outputs, or keys, it gives.

    `baseline` is what comes out with no input at all, from the function's other inputs.
    """

    def __init__(
        self,
        items: Sequence[Sequence[int]],
        transform: Transform,
        key: Callable[[Row], Row],
        baseline: Counter[Row],
    ) -> None:
        self._key = key
        self._makers = _Makers()
        for equal_rows in items:
            made = Counter(transform(equal_rows[:1])) - baseline
            self._makers.add(map(key, made), equal_rows)

    def lineage(self, output: Row) -> tuple[Sequence[int], bool]:
        return self._makers.of(self._key(output)), True


class Partitions:
    """TraceCF: two rows are in one partition if together they give one output."""

    def __init__(self, items: Sequence[Sequence[int]], transform: Transform) -> None:
        self._transform = transform
        self.partitions: list[list[int]] = []
        for equal_rows in items:
            # Context does not matter, so one row can speak for its whole partition.
            same = (
                each for each in self.partitions if len(transform([each[0], equal_rows[0]])) == 1
            )
            if partition := next(same, None):
                partition += equal_rows
            else:
                self.partitions.append(list(equal_rows))
        self._makers = _Makers()
        for partition in self.partitions:
            self._makers.add(transform(sorted(partition)), partition)

    def lineage(self, output: Row) -> tuple[Sequence[int], bool]:
        if self._splits_as_it_seems:
            return self._makers.of(output), True
        return sorted(row for partition in self.partitions for row in partition), False

    @cached_property
    def _splits_as_it_seems(self) -> bool:
        """Pairs cannot show a limit on the number of outputs, as a top ten has. The whole can."""
        rows = sorted(row for partition in self.partitions for row in partition)
        return len(self.partitions) < 3 or len(self._transform(rows)) == len(self.partitions)


class Budget:
    """How many more calls the exponential search may make in this trace."""

    def __init__(self, calls: int) -> None:
        self.left = calls


class _OutOfBudgetError(Exception):
    pass


class Subsets:
    """TraceAG: find the subset that gives an output while the rest gives the other outputs."""

    def __init__(
        self, items: Sequence[Sequence[int]], transform: Transform, budget: Budget
    ) -> None:
        self._items = items
        self._transform = transform
        self._budget = budget
        self._results: dict[frozenset[int], Counter[Row]] = {frozenset(): Counter()}
        self._found: dict[Row, frozenset[int]] = {}
        self._rest = frozenset(range(len(items)))  # what no output has claimed
        self._results[self._rest] = self._made(self._rest)

    def lineage(self, output: Row) -> tuple[Sequence[int], bool]:
        output = rounded(output)
        if output not in self._found:
            subset = self._search(output)
            if subset is None:
                return self._rows(self._rest), False
            made = self._results[self._rest]
            self._results[self._rest - subset] = made - Counter({output: made[output]})
            self._found[output] = subset
            self._rest -= subset
        return self._rows(self._found[output]), True

    def _search(self, output: Row) -> frozenset[int] | None:
        everything = self._results[self._rest]
        if output not in everything:
            return frozenset()
        wanted = Counter({output: everything[output]})
        others = everything - wanted
        if not others:
            return self._rest
        try:
            for subset in self._supersets(frozenset()):
                if self._result(subset) != wanted:
                    continue
                # A subset that gives the output is most likely part of the answer, so its
                # supersets come first. It may be chance, as 5 is beside 2 + 3, so the rest follow.
                for larger in self._supersets(subset):
                    if (
                        self._result(larger) == wanted
                        and self._result(self._rest - larger) == others
                    ):
                        return larger
        except _OutOfBudgetError:
            pass
        return None

    def _supersets(self, base: frozenset[int]) -> Iterator[frozenset[int]]:
        """In order of size, starting with `base` itself."""
        free = sorted(self._rest - base)
        for size in range(len(free)):
            yield from (base.union(more) for more in combinations(free, size))

    def _result(self, subset: frozenset[int]) -> Counter[Row]:
        if subset not in self._results:
            if self._budget.left <= 0:
                raise _OutOfBudgetError
            self._budget.left -= 1
            self._results[subset] = self._made(subset)
        return self._results[subset]

    def _made(self, subset: frozenset[int]) -> Counter[Row]:
        return Counter(map(rounded, self._transform(self._rows(subset))))

    def _rows(self, subset: frozenset[int]) -> list[int]:
        return sorted(row for item in subset for row in self._items[item])
