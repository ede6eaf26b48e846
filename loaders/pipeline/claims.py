"""Each declaration as a claim that some input can refute.

A claim is tested on an instance: an input, the real output for it, and a few rows to probe.
What needs no call of the function is tested on every row.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from .frames import NONE, Positions, Row, RowIndex, data, rows_of
from .graph import StepError
from .mappings import Same, evaluate, names_in
from .properties import Key, Properties
from .searches import Budget, Partitions, Subsets
from .tracers import sides, values_behind, widened

_GROUPS_PROBED = 10
_SEARCHED_ROWS = 6  # the search through a plain aggregator takes two to this power calls
_PAIRED_ROWS = 10
_PROCEDURE_PROBES = 4
_PILES, _DEALS = 8, 2  # two rows that belong together are parted 63 times in 64


class Refutation(NamedTuple):
    why: str
    rows: Sequence[int]  # the input rows that show it


class Instance:
    """`alone` is false if the function has other inputs, which may give outputs of their own."""

    def __init__(
        self,
        frame: pd.DataFrame,
        output: pd.DataFrame,
        transform: Callable[[pd.DataFrame], pd.DataFrame],
        probes: Sequence[int],
        *,
        alone: bool,
    ) -> None:
        self.frame, self.input, self.output = frame, data(frame), data(output)
        self.transform = transform
        self.probes = list(probes)
        self.alone = alone
        self._results: dict[tuple[int, ...], pd.DataFrame] = {}

    def part(self, positions: Sequence[int], probes: Sequence[int]) -> "Instance":
        """The instance that only these rows make."""
        positions = sorted(positions)
        frame, places = self.frame.take(positions), {row: n for n, row in enumerate(positions)}
        probed = [places[each] for each in probes if each in places]
        return Instance(frame, self.result(positions), self.transform, probed, alone=self.alone)

    def result(self, positions: Sequence[int]) -> pd.DataFrame:
        key = tuple(sorted(positions))
        if key not in self._results:
            try:
                self._results[key] = data(self.transform(self.frame.take(list(key))))
            except StepError:
                if key:
                    raise
                self._results[key] = self.output.iloc[:0]  # many functions fail on an empty frame
        return self._results[key]

    def rows(self, positions: Sequence[int]) -> list[Row]:
        """What the function makes of these rows alone."""
        if not positions and self.alone:
            return []
        return rows_of(self.result(positions), list(self.output.columns))

    def own(self, positions: Sequence[int]) -> set[Row]:
        """The same, less what the other inputs give by themselves."""
        return set(Counter(self.rows(positions)) - self._baseline)

    @cached_property
    def _baseline(self) -> Counter[Row]:
        return Counter(self.rows([]))

    @cached_property
    def without_input(self) -> "Instance":
        """What the other inputs give by themselves."""
        return self.part([], [])

    def items(self, positions: Sequence[int]) -> list[list[int]]:
        equal = defaultdict(list)
        for position, row in zip(positions, rows_of(self.input.take(positions)), strict=True):
            equal[row].append(position)
        return list(equal.values())

    def holds(self, rows: pd.DataFrame) -> bool:
        """Whether the real output has all these rows."""
        columns = [each for each in self.output.columns if each in rows.columns]
        found = self.output_index(tuple(columns)).find(
            evaluate(map(Same, columns), rows), len(rows)
        )
        rows = rows.take(np.flatnonzero(found < 0))
        if not len(rows):
            return True
        # The exact values narrow the output cheaply. Floats are then compared more loosely.
        exact = [each for each in columns if self.output[each].dtype.kind != "f"]
        index = self.output_index(tuple(exact))
        groups = index.find(evaluate(map(Same, exact), rows), len(rows))
        if (groups < 0).any():
            return False
        near = self.output.take(index.expand(np.unique(groups))[1])
        return set(rows_of(rows, columns)) <= set(rows_of(near, columns))

    @cached_property
    def output_index(self) -> Callable[[Key], RowIndex]:
        return cache(partial(RowIndex.of, self.output))


Test = Callable[[Instance], Refutation | None]


def claims_of(properties: Properties, *, alone: bool) -> Iterator[tuple[str, Test]]:
    """Each thing that the properties say, in words and as a test. The cheapest come first."""
    if properties.total:
        name = "a filter" if properties.filter else "a backward total-map"
        yield name, partial(mapped, properties)
    elif properties.forward or properties.backward:
        names = ", ".join(map(str, {**properties.backward, **properties.forward}))
        yield f"to map {names}", partial(mapped, properties)
    if properties.backward_key:
        yield "a backward key-map", partial(input_key, properties.backward_key)
    if properties.grouped_by:
        yield "a forward key-map", partial(output_key, properties.grouped_by)
    if properties.preserved_key:
        name = "a forward key-map" if properties.forward_key else "a key-preserving aggregator"
        yield name, partial(output_key, properties.preserved_key)
    # Only a function of one input is ever combined, and so traced as a dispatcher despite a map.
    if properties.dispatcher and (alone or not (properties.total or properties.backward_key)):
        yield "to take one row at a time", dispatches
    if alone and (properties.dispatcher or properties.forward or properties.backward):
        apart = (
            "one row at a time" if properties.dispatcher else "the rows of each mapped value apart"
        )
        yield f"to take {apart}", partial(divides, properties)
    if properties.complete:
        yield "to use every row", partial(is_complete, properties)
    if properties.preserved_key and not properties.forward_key:
        yield "a key-preserving aggregator", partial(preserves, properties.preserved_key)
    elif properties.context_free and not properties.forward_key:
        yield "a context-free aggregator", is_context_free
    elif properties.aggregator and not properties.forward_key:
        yield "an aggregator", aggregates
    if properties.procedure:
        yield "to be traced by its procedure", partial(is_traced, properties)


def _grouped(
    properties: Properties, case: Instance
) -> tuple[RowIndex, Callable[[pd.DataFrame], Positions]]:
    """The input's groups under all the mappings, and how to find the group of each output."""
    pairs = sides(properties, list(case.input.columns))
    evaluate(map(Same, properties.backward), case.input)  # refuses a column that it lacks
    index = RowIndex(evaluate((a for a, _ in pairs), case.input), len(case.input))

    def groups_of(output: pd.DataFrame) -> Positions:
        if not len(output):
            return NONE
        renamed = [b.name for _, b in pairs if isinstance(b, Same) and b.name not in output.columns]
        if renamed and properties.total:
            raise InputError(
                f"the output lacks the input's column {renamed[0]!r}. If it is renamed, "
                f"write backward_total_map={{{renamed[0]!r}: 'its new name'}}."
            )
        groups = index.find(evaluate((b for _, b in pairs), output), len(output))
        if properties.filter:
            groups[widened(output, list(case.input.columns))] = -1
        return groups

    return index, groups_of


def mapped(properties: Properties, case: Instance) -> Refutation | None:
    """Each output maps to a group of the input, and that group alone gives just those outputs."""
    reshaped = len(case.output) and set(case.input.columns) != set(case.output.columns)
    if properties.filter and case.alone and reshaped:
        return Refutation("it does not return the columns that it is given", case.probes[:1])
    index, groups_of = _grouped(properties, case)
    groups = groups_of(case.output)
    if case.alone and (groups < 0).any():
        pairs = sides(properties, list(case.input.columns))
        names = [n for n in case.output.columns if any(n in names_in(b) for _, b in pairs)]
        stray = _record(case.output, int(groups.argmin()), names)
        return Refutation(f"an output row, with {stray}, maps to no input row", [])
    for group in list(dict.fromkeys(index.groups[case.probes].tolist()))[:_GROUPS_PROBED]:
        members = index.members(group).tolist()
        made, real = case.result(members), case.output.take(np.flatnonzero(groups == group))
        if not case.alone:
            inside = groups_of(made) == group
            if not inside.all() and not case.without_input.holds(
                made.take(np.flatnonzero(~inside))
            ):
                return Refutation("some rows give an output that does not map to them", members)
            made = made.take(np.flatnonzero(inside))
        # A pivot of a few rows lacks the columns that only other rows fill.
        columns = [each for each in case.output.columns if each in made.columns or not len(made)]
        differing = set(rows_of(made, columns)) ^ set(rows_of(real, columns))
        if differing and not case.alone:
            differing -= set(rows_of(case.without_input.output, columns))
        if differing:
            return Refutation(_DEPENDS, members)
    return None


_DEPENDS = "what it makes of some rows depends on which other rows are there"


def input_key(key: Key, case: Instance) -> Refutation | None:
    clash = _clash(key, case.input)
    why = f"two different input rows have the same {_named(key)}"
    return Refutation(why, clash) if clash else None


def output_key(key: Key, case: Instance) -> Refutation | None:
    why = f"two different output rows have the same {_named(key)}"
    return Refutation(why, []) if len(case.output) and _clash(key, case.output) else None


def _clash(key: Key, frame: pd.DataFrame) -> list[int]:
    """Two rows that have the same key and yet differ, if there are any."""
    index = RowIndex(evaluate(map(Same, key), frame), len(frame))
    repeated = index.repeated()
    whole = RowIndex.of(frame.take(repeated)).groups
    _, firsts, places = np.unique(index.groups[repeated], return_index=True, return_inverse=True)
    odd = np.flatnonzero(whole != whole[firsts[places]])
    return repeated[[firsts[places[odd[0]]], odd[0]]].tolist() if len(odd) else []


def dispatches(case: Instance) -> Refutation | None:
    """Rows together give what they give one at a time."""
    apart = {row for probe in case.probes for row in case.own([probe])}
    together = set(case.rows(case.probes))
    # With `get_dummies` and the like, each row gives other columns, and `divides` judges it.
    shapes = {tuple(case.result([probe]).columns) for probe in case.probes if case.rows([probe])}
    is_ragged = case.alone and bool(shapes - {tuple(case.output.columns)})
    if not is_ragged and (not apart <= together or not case.own(case.probes) <= apart):
        return Refutation(_DEPENDS, case.probes)
    if case.alone and case.probes and not case.holds(case.result(case.probes)):
        return Refutation(_DEPENDS, case.probes)
    return None


def divides(properties: Properties, case: Instance) -> Refutation | None:
    """Dealt into piles, the whole input gives what it gives at once. It finds what probes miss."""
    groups = (
        np.arange(len(case.input))
        if properties.dispatcher
        else _grouped(properties, case)[0].groups
    )
    for deal in range(_DEALS if len(groups) else 0):
        piles = np.random.default_rng(deal).permutation(groups.max() + 1)[groups] % _PILES
        made = []
        for pile in np.unique(piles):
            rows = np.flatnonzero(piles == pile)
            made.append(data(case.transform(case.frame.take(rows))))
            if len(made[-1]) and not case.holds(made[-1]):
                return Refutation(_DEPENDS, rows.tolist())
        whole = pd.concat([each for each in made if len(each)] or made, join="inner")
        if len(case.output) and not (
            len(whole)
            and Instance(case.frame, whole, case.transform, [], alone=True).holds(case.output)
        ):
            return Refutation(_DEPENDS, [])
    return None


def is_complete(properties: Properties, case: Instance) -> Refutation | None:
    why = "a row gives no output"
    if properties.forward_key:
        why += ". If it drops whole groups, as a groupby drops null keys, add complete=False"
    if properties.forward or properties.backward or properties.total:
        index, groups_of = _grouped(properties, case)
        if len(unused := np.flatnonzero(~np.isin(index.groups, groups_of(case.output)))):
            return Refutation(why, unused[:1].tolist())
    return next((Refutation(why, [each]) for each in case.probes if not case.rows([each])), None)


def preserves(key: Key, case: Instance) -> Refutation | None:
    groups: dict[Row, list[int]] = defaultdict(list)
    for probe in case.probes:
        if len(case.own([probe])) != 1:
            return Refutation("one row alone does not give exactly one output row", [probe])
        if case.alone and not case.holds(case.result([probe]).reindex(columns=list(key))):
            return Refutation(
                f"a row's {_named(key)} depends on which other rows are there", [probe]
            )
        places = [list(case.output.columns).index(name) for name in key]
        groups[tuple(next(iter(case.own([probe])))[n] for n in places)].append(probe)
    return _partitioned(case, list(groups.values()))


def is_context_free(case: Instance) -> Refutation | None:
    # Every pair takes a call, so only a small input is tried whole.
    whole = len(case.probes) == len(case.input)
    rows = case.probes if whole else case.probes[:_PAIRED_ROWS]
    return _partitioned(case, Partitions(case.items(rows), case.rows).partitions)


def aggregates(case: Instance) -> Refutation | None:
    for start in range(0, min(len(case.probes), 2 * _SEARCHED_ROWS), _SEARCHED_ROWS):
        rows = case.probes[start : start + _SEARCHED_ROWS]
        search = Subsets(case.items(rows), case.rows, Budget(2**_SEARCHED_ROWS))
        if not all(search.lineage(output)[1] for output in case.rows(rows)):
            return Refutation("its input does not split into one group for each output row", rows)
    return next((Refutation(_ONE_EACH, [e]) for e in case.probes if len(case.own([e])) != 1), None)


_ONE_EACH = "a group of rows does not give exactly one output row"


def _partitioned(case: Instance, groups: list[list[int]]) -> Refutation | None:
    for group in groups:
        if len(case.own(group)) != 1:
            return Refutation(_ONE_EACH, group)
    rows = [each for group in groups for each in group]
    if case.own(rows) != {row for group in groups for row in case.own(group)}:
        return Refutation("which group a row is in depends on which other rows are there", rows)
    return None


def is_traced(properties: Properties, case: Instance) -> Refutation | None:
    """The rows that the procedure names are in the input, and are enough to give the output."""
    provided = Properties(
        procedure=properties.procedure, procedure_needs_input=properties.procedure_needs_input
    )
    columns, index = list(case.input.columns), RowIndex.of(case.input)
    count = len(case.output)
    for position in np.unique(np.linspace(0, count - 1, min(count, _PROCEDURE_PROBES), dtype=int)):
        output = case.output.iloc[[position]]
        _, named = values_behind(provided, output, columns, case.input, apart=False)
        groups = index.find(evaluate(map(Same, columns), named), len(named))
        rows = index.expand(np.unique(groups[groups >= 0]))[1].tolist()
        about = (
            f"for the output row {_record(output, 0, list(output.columns))}, the procedure names"
        )
        if case.alone and (groups < 0).any():
            return Refutation(f"{about} a row that is not in the input", rows)
        if rows_of(output)[0] not in case.rows(rows):
            return Refutation(f"{about} rows that do not give it", rows)
    return None


def _record(frame: pd.DataFrame, position: int, names: list[Hashable]) -> dict[Hashable, object]:
    return dict(zip(names, rows_of(frame.take([position]), names)[0], strict=True))


def _named(key: Sequence[Hashable]) -> str:
    return ", ".join(map(str, key))
