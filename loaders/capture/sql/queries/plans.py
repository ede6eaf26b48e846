"""A query as a tree of simple steps.

Every column in the tree has a name of its own, such as `_c7`, and keeps it from step to step. So
an expression's SQL holds wherever its columns are at hand: in a subquery, or in a stored table.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ....records import Influence
from ...model import Flow
from ..model import BaseTable

Names = frozenset[str]


@dataclass(frozen=True, eq=False)
class Term:
    """An expression. In `sql` a subquery is its name between NULs, and in `flows` a column."""

    sql: str
    flows: tuple[Flow, ...] = ()
    reads: Names = frozenset()
    subqueries: tuple["Subquery", ...] = ()
    volatile: bool = False
    expands: bool = False  # it may give several rows
    untyped: bool = False  # a bare NULL or string, which takes its type from where it stands


def column_term(name: str) -> Term:
    return Term(name, (Flow(name),), frozenset({name}))


def reads_of(terms: Iterable[Term]) -> Names:
    return frozenset().union(*(term.reads for term in terms))


@dataclass(frozen=True, eq=False)
class Subquery:
    """A subquery in an expression, with the test that is made of it."""

    name: str
    plan: "Plan"
    columns: tuple[str, ...]
    opening: str  # what stands before its bracket, as `EXISTS` or `_c1 IN` does
    matches: "Plan | None"  # the rows that an outer row comes from. None: it is negated
    operands: Mapping[str, Term]  # what `matches` needs of the outer row, beside its columns
    reason: str
    exact: bool = True


@dataclass(frozen=True, eq=False)
class Condition:
    term: Term
    reason: str
    influence: Influence = "filter"
    harmless: bool = False  # it cannot fail, whichever rows it is put to


@dataclass(frozen=True, eq=False)
class Plan:
    @property
    def inputs(self) -> tuple["Plan", ...]:
        return ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return ()

    @property
    def makes(self) -> Iterable[str]:
        return ()

    @cached_property
    def gives(self) -> Names:
        return frozenset(self.makes).union(*(each.gives for each in self.inputs))

    @cached_property
    def free(self) -> Names:
        """The columns that it takes from an outer query."""
        wanted = reads_of(self.terms).union(*(each.free for each in self.inputs))
        return wanted.difference(*(each.gives for each in self.inputs))

    @cached_property
    def volatile(self) -> bool:
        return any(each.volatile for each in (*self.terms, *self.inputs))


@dataclass(frozen=True, eq=False)
class Scan(Plan):
    table: BaseTable
    sql: str
    columns: Mapping[str, str]  # to the table's own names, those of system columns among them
    via: str

    @property
    def makes(self) -> Iterable[str]:
        return self.columns


@dataclass(frozen=True, eq=False)
class Generated(Plan):
    """VALUES, or a function that gives rows. Each column comes from the term at its place."""

    sql: str
    columns: Mapping[str, Term]
    reason: str = ""  # for a row that it gives nothing for

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(self.columns.values())

    @property
    def makes(self) -> Iterable[str]:
        return self.columns


@dataclass(frozen=True, eq=False)
class Shared(Plan):
    """One reading of a plan that is evaluated once, however often it is read."""

    plan: Plan
    columns: Mapping[str, str]  # to the plan's

    @property
    def makes(self) -> Iterable[str]:
        return self.columns


@dataclass(frozen=True, eq=False)
class Joined:
    plan: Plan
    side: Literal["", "LEFT", "RIGHT", "FULL"] = ""
    on: tuple[Condition, ...] = ()
    method: str = ""  # ASOF or POSITIONAL
    unpaired: str = ""  # why it drops a row, if no condition ties its two sides


@dataclass(frozen=True, eq=False)
class Select(Plan):
    """Joins, filters and computes. The columns of its inputs pass through."""

    items: tuple[Joined, ...]
    where: tuple[Condition, ...] = ()
    outputs: Mapping[str, Term] = field(default_factory=dict)

    @property
    def inputs(self) -> tuple[Plan, ...]:
        return tuple(item.plan for item in self.items)

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return (*(each for item in self.items for each in item.on), *self.where)

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*(each.term for each in self.conditions), *self.outputs.values())

    @property
    def makes(self) -> Iterable[str]:
        return self.outputs


@dataclass(frozen=True, eq=False)
class Step(Plan):
    input: Plan

    @property
    def inputs(self) -> tuple[Plan, ...]:
        return (self.input,)


@dataclass(frozen=True, eq=False)
class Aggregate:
    term: Term
    feeds: Mapping[str, tuple[Flow, ...]]  # by the test that a row must pass. "": every row
    counts: bool = False  # over no rows it is 0, not NULL


@dataclass(frozen=True, eq=False)
class Group(Step):
    keys: tuple[str, ...]
    aggregates: Mapping[str, Aggregate] = field(default_factory=dict)
    sets: str | None = None  # the clause, if it has ROLLUP, CUBE or GROUPING SETS

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(each.term for each in self.aggregates.values())

    @cached_property
    def gives(self) -> Names:
        return frozenset((*self.keys, *self.aggregates))


@dataclass(frozen=True, eq=False)
class WindowCall:
    term: Term  # its SQL stops before OVER
    partition: tuple[str, ...]
    frame: str  # what follows the partition
    # What a value comes from: the ranking of the partition, all of it, a frame of it, one row of
    # it, or nothing that counts as lineage.
    kind: Literal["rank", "whole", "frame", "row", "none"]
    pick: str = ""  # for `row`: the call that gives that row's id, with NUL for the id
    own: tuple[Flow, ...] = ()  # what it takes from the current row


@dataclass(frozen=True, eq=False)
class Window(Step):
    calls: Mapping[str, WindowCall]

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(each.term for each in self.calls.values())

    @property
    def makes(self) -> Iterable[str]:
        return self.calls


@dataclass(frozen=True, eq=False)
class Sort(Step):
    keys: tuple[str, ...]
    order: str  # the list after ORDER BY
    limit: str = ""  # the clauses
    reason: str = ""
    span: tuple[int, int | None] | None = None  # rows skipped and kept, if they are plain numbers


@dataclass(frozen=True, eq=False)
class Arm:
    plan: Plan
    terms: tuple[Term, ...]
    excludes: str | None = None  # its rows only keep others out, by this clause


@dataclass(frozen=True, eq=False)
class Union(Plan):
    """UNION ALL."""

    arms: tuple[Arm, ...]
    columns: tuple[str, ...]

    @property
    def inputs(self) -> tuple[Plan, ...]:
        return tuple(arm.plan for arm in self.arms)

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(term for arm in self.arms for term in arm.terms)

    @cached_property
    def gives(self) -> Names:
        return frozenset(self.columns)


def over(
    plan: Plan, where: Iterable[Condition] = (), outputs: Mapping[str, Term] | None = None
) -> Plan:
    where = tuple(where)
    return Select((Joined(plan),), where, outputs or {}) if where or outputs else plan


def shared(plan: Plan, columns: Iterable[str]) -> Plan:
    return plan if isinstance(plan, Shared) else Shared(plan, {name: name for name in columns})
