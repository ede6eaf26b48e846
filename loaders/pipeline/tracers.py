"""Tracing some output rows through one step, by the best property that it has."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import InputError
from .frames import NONE, Positions, Row, RowIndex, data, exact_rows, protected
from .graph import StepError
from .links import Links
from .mappings import Formula, Same, evaluate
from .properties import Properties
from .searches import Budget, Partitions, Scan, Search, Subsets


@dataclass
class Cost:
    """What tracing has taken so far, in the terms of the paper's Figure 8."""

    calls: int = 0
    input_rows: int = 0


def sides(properties: Properties, columns: Sequence[Hashable]) -> list[tuple[Formula, Formula]]:
    """Every mapping, as a formula over the input and one over the output that must be equal."""
    pairs = [(formula, Same(name)) for name, formula in properties.forward.items()]
    backward = ((Same(name), properties.backward_of(name)) for name in columns)
    return list(dict.fromkeys([*pairs, *((a, b) for a, b in backward if b is not None)]))


def widened(output: pd.DataFrame, columns: Sequence[Hashable]) -> NDArray[np.bool_]:
    """The rows with a value outside these columns. A union has them from its other inputs."""
    others = [name for name in output.columns if name not in columns]
    return np.asarray(output[others].notna(), bool).sum(axis=1) > 0


def values_behind(
    properties: Properties,
    wanted: pd.DataFrame,
    columns: Sequence[Hashable],
    whole: pd.DataFrame | None = None,
    *,
    apart: bool,
) -> tuple[Positions, pd.DataFrame]:
    """The input rows as values, for a filter, a total map or a procedure. Only one reads `whole`.

    With `apart`, it also tells which of the `wanted` rows each belongs to.
    """
    if properties.best == "filter":
        return np.arange(len(wanted)), wanted
    if properties.best == "backward_total_map":
        values = evaluate((properties.backward_of(name) or Same(name) for name in columns), wanted)
        frame = pd.DataFrame({n: each.array for n, each in enumerate(values)}, copy=False)
        return np.arange(len(wanted)), frame.set_axis(list(columns), axis=1)
    pieces = [wanted.iloc[[n]] for n in range(len(wanted))] if apart else [wanted]
    frames = [_provided(properties, piece, columns, whole) for piece in pieces if len(piece)]
    owners = np.repeat(np.arange(len(frames)), [len(each) for each in frames]).astype(np.intp)
    filled = [each for each in frames if len(each)]
    return owners, pd.concat(filled) if filled else pd.DataFrame(columns=pd.Index(columns))


def _provided(
    properties: Properties,
    rows: pd.DataFrame,
    columns: Sequence[Hashable],
    whole: pd.DataFrame | None,
) -> pd.DataFrame:
    assert properties.procedure
    given = [protected(whole)] if properties.procedure_needs_input and whole is not None else []
    try:
        result = properties.procedure(protected(rows), *given)
    except Exception as error:
        raise InputError(f"its tracing procedure raised {type(error).__name__}: {error}") from error
    if not isinstance(result, pd.DataFrame) or (
        len(result) and not set(columns) <= set(data(result).columns)
    ):
        raise InputError(
            "its tracing procedure must return a DataFrame of input rows, with the columns "
            f"{', '.join(map(str, columns))}."
        )
    return data(result)


class Tracer:
    """Finds the positions of the input rows. Indexes are built on first use, and kept."""

    def __init__(
        self,
        properties: Properties,
        frame: pd.DataFrame,
        transform: Callable[[pd.DataFrame], pd.DataFrame],
        outputs: Sequence[Hashable],
        *,
        alone: bool = True,
        cost: Cost | None = None,
    ) -> None:
        self._properties = properties
        self._frame = frame
        self._data = data(frame)
        self._columns = list(self._data.columns)
        self._transform = transform
        self._outputs = outputs
        self._alone = alone
        self._searches: dict[int, Search] = {}
        self._budget = Budget(0)
        self.cost = cost or Cost()

    def trace(self, wanted: pd.DataFrame, budget: int, *, apart: bool) -> Links:
        """Without `apart`, only the union of the rows' lineage is sure to be right."""
        properties, owners = self._properties, None
        if properties.group == 1 or properties.is_provided:
            owners, wanted = values_behind(
                properties, wanted, self._columns, self._data, apart=apart
            )
        groups = self._index.find(evaluate((b for _, b in self._sides), wanted), len(wanted))
        if properties.filter:
            groups[widened(wanted, self._columns)] = -1
        outputs = np.flatnonzero(groups >= 0)
        if properties.best in _SEARCHED:
            self._budget.left = budget
            return self._search(wanted, outputs, groups)
        reached = np.unique(groups[outputs])
        return Links(
            outputs if owners is None else owners[outputs],
            groups[outputs],
            *self._index.expand(reached),
            inexact=reached if properties.best == "black_box" else NONE,
        )

    @cached_property
    def _sides(self) -> list[tuple[Formula, Formula]]:
        properties = self._properties
        if properties.group == 1 or properties.is_provided:
            return [(Same(name), Same(name)) for name in self._columns]
        pairs = sides(properties, self._columns)
        if not self._alone:
            return pairs  # a row that another input gave may have the same key
        if properties.best == "backward_key_map":
            return [
                (Same(n), properties.backward_of(n) or Same(n))
                for n in properties.backward_key or ()
            ]
        if properties.best == "forward_key_map":
            return [
                (properties.forward_of(n) or Same(n), Same(n)) for n in properties.forward_key or ()
            ]
        return pairs  # they only narrow the input

    @cached_property
    def _index(self) -> RowIndex:
        self.cost.input_rows += len(self._data) if self._sides else 0
        return RowIndex(evaluate((a for a, _ in self._sides), self._data), len(self._data))

    def _search(self, wanted: pd.DataFrame, outputs: Positions, groups: Positions) -> Links:
        asked: dict[tuple[int, Row], list[int]] = defaultdict(list)
        rows = exact_rows(wanted, self._outputs)
        for position in outputs.tolist():
            asked[int(groups[position]), rows[position]].append(position)
        for group in {group for group, _ in asked} - self._searches.keys():
            self._searches[group] = self._start_search(self._index.members(group))
        return Links.of((own, *self._lineage(group, row)) for (group, row), own in asked.items())

    def _lineage(self, group: int, row: Row) -> tuple[Sequence[int], bool]:
        inputs, exact = self._searches[group].lineage(row)
        if self._alone and not inputs:
            # The row came from somewhere, so the declaration fails on a row that no check tried.
            return self._index.members(group).tolist(), False
        return inputs, exact

    def _start_search(self, members: Positions) -> Search:
        equal: dict[Row, list[int]] = defaultdict(list)
        for position, row in zip(
            members.tolist(), exact_rows(self._data.take(members)), strict=True
        ):
            equal[row].append(position)
        items, best = list(equal.values()), self._properties.best
        if best == "aggregator":
            return Subsets(items, self.results, self._budget)
        if best == "context_free_aggregator":
            return Partitions(items, self.results)
        if best == "dispatcher":
            return Scan(items, self.results, lambda row: row, self._baseline)
        key = [list(self._outputs).index(name) for name in self._properties.preserved_key or ()]
        return Scan(items, self.results, lambda row: tuple(row[n] for n in key), self._baseline)

    @cached_property
    def _baseline(self) -> Counter[Row]:
        try:
            return Counter() if self._alone else Counter(self.results([]))
        except StepError:  # many functions fail on an empty frame
            return Counter()

    def results(self, positions: Sequence[int]) -> list[Row]:
        """What the transformation makes of these rows alone."""
        self.cost.calls += 1
        self.cost.input_rows += len(positions)
        return exact_rows(self._transform(self._frame.take(list(positions))), self._outputs)


_SEARCHED = ("dispatcher", "key_preserving_aggregator", "context_free_aggregator", "aggregator")
