"""Combining neighbouring transformations, so that fewer results are kept and fewer steps traced.

Every rule here gives exactly the lineage that tracing the two in turn would give.
docs/pipelines.md has the reasons.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Generic, TypeVar

import pandas as pd

from .frames import data
from .mappings import Formula, chained, names_in
from .properties import GROUPS, Properties

T = TypeVar("T")

_BLACK_BOX = GROUPS["black_box"]


@dataclass(frozen=True)
class Step(Generic[T]):
    """One or more transformations, traced as one."""

    parts: tuple[T, ...]
    properties: Properties


def normalize(steps: Sequence[Step[T]]) -> list[Step[T]]:
    steps = list(steps)
    pairs = [_combined(*steps[k : k + 2]) for k in range(len(steps) - 1)]
    while (k := _best_combo(steps, pairs)) is not None:
        steps[k : k + 2] = [pairs.pop(k)]
        for neighbour in {k - 1, k} & set(range(len(pairs))):
            pairs[neighbour] = _combined(*steps[neighbour : neighbour + 2])
    return _absorbed_by_black_box(steps)


def _best_combo(steps: Sequence[Step[T]], pairs: Sequence[Step[T]]) -> int | None:
    """Which pair to combine: the one that leaves the fewest bad steps, and of equals the first.

    `pairs[k]` combines steps k and k + 1. All are compared with the same starting sequence,
    so it is enough to compare how each would change its count of steps in each group.
    """
    groups = [step.properties.group for step in steps]
    changes = map(_change, groups, groups[1:], (pair.properties.group for pair in pairs))
    candidates = [(change, k) for k, change in enumerate(changes) if change]
    return min(candidates)[1] if candidates else None


@cache
def _change(first: int, second: int, both: int) -> tuple[int, ...] | None:
    """How combining changes the count in each group, worst first. None if it is no gain."""
    if both == _BLACK_BOX or both > max(first, second):
        return None
    return tuple((both == n) - (first == n) - (second == n) for n in range(_BLACK_BOX, 0, -1))


def _combined(first: Step[T], second: Step[T]) -> Step[T]:
    return Step(first.parts + second.parts, combine(first.properties, second.properties))


def _absorbed_by_black_box(steps: list[Step[T]]) -> list[Step[T]]:
    """Whatever follows a black box leads back to all of its input, so need not be traced.

    That fails for a black box that mappings narrow, and for a procedure, which may find no rows.
    """
    kept: list[Step[T]] = []
    for step in steps:
        if kept and kept[-1].properties.is_opaque and not step.properties.is_provided:
            kept[-1] = replace(kept[-1], parts=kept[-1].parts + step.parts)
        else:
            kept.append(step)
    return kept


def combine(first: Properties, second: Properties) -> Properties:
    """The properties of `first` followed by `second`."""
    if first.is_provided or second.is_provided:
        return _combine_procedures(first, second)
    one_to_one = first.dispatcher and first.aggregator
    preserved_key = second.preserved_key if one_to_one else None
    if _regroups(first, second):
        preserved_key = second.forward_key
    context_free = bool(preserved_key or (one_to_one and second.context_free))
    # Where a total map lists no column, the column is itself: so chain the other's list too.
    inputs = [*first.backward, *(second.backward if first.total else ())]
    outputs = [*second.forward, *(first.forward if second.filter else ())]
    one_each = one_to_one and second.dispatcher and second.aggregator
    combined = Properties(
        filter=first.filter and second.filter,
        dispatcher=first.dispatcher and second.dispatcher,
        complete=first.complete and second.complete,
        aggregator=context_free or one_each,
        context_free=context_free,
        preserved_key=preserved_key,
        forward=_chain(outputs, second.forward_of, first.forward_of),
        backward=_chain(inputs, first.backward_of, second.backward_of),
        total=first.total and second.total,
        input_keys=first.input_keys,
        output_keys=second.output_keys,
    )
    return replace(combined, aggregator=True) if combined.forward_key else combined


def _regroups(first: Properties, second: Properties) -> bool:
    """Whether the second groups by nothing but the key that the first preserves."""
    if not (first.preserved_key and second.forward_key and second.complete):
        return False
    formulas = filter(None, map(second.forward_of, second.forward_key))
    return all(names_in(each) <= set(first.preserved_key) for each in formulas)


def _chain(
    names: Iterable[Hashable],
    near: Callable[[Hashable], Formula | None],
    far: Callable[[Hashable], Formula | None],
) -> dict[Hashable, Formula]:
    chains = {name: (formula := near(name)) and chained(formula, far) for name in names}
    return {name: formula for name, formula in chains.items() if formula}


def _combine_procedures(first: Properties, second: Properties) -> Properties:
    """Two tracing procedures make one, if the second can do without the result between them."""
    if second.best == "filter" and first.is_provided:
        return Properties(procedure=first.procedure, procedure_needs_input=first.needs_input)
    if first.best == "filter" and second.best == "procedure_without_input":
        return Properties(procedure=second.procedure)
    if first.is_provided and second.best == "procedure_without_input":
        earlier, later = first.procedure, second.procedure
        assert earlier and later

        def both(rows: pd.DataFrame, *given: pd.DataFrame) -> Any:
            between = later(rows)
            found = isinstance(between, pd.DataFrame) and len(between)
            return earlier(data(between), *given) if found else between

        return Properties(procedure=both, procedure_needs_input=first.needs_input)
    return Properties()
