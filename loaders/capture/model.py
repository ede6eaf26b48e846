"""What an engine records while a job runs: relations, and the hops between their rows.

An engine makes a relation for each thing that has rows, be it a table at one moment, a query
block, a DataFrame or a set of groups, and says only how it comes from its immediate parents.
`composing.py` joins the hops up between the tables that are stored, so an engine never flattens
lineage. Where n rows each come from m, as in a window, it puts a relation of groups between them.

Rows are positions from 0. Nothing here is changed once it is made, arrays included.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..formats.tables import Table
from ..records import SUBTYPES, Gap, Influence, Name

Positions = NDArray[np.int64]


class Flow(NamedTuple):
    """One column of a parent's row, and what it does to a cell or to a row."""

    column: str | None  # None: the row itself, as `count(*)` takes it
    influence: Influence | None = None  # None: the value flows
    subtype: Literal["identity", "transformation", "aggregation"] = "identity"
    expression: str | None = None
    exact: bool = True  # false: it may not have, as with one branch of a CASE

    def after(self, earlier: "Flow") -> "Flow":
        """What `earlier`'s column does to a cell that takes its result in this way."""
        return Flow(
            earlier.column,
            self.influence or earlier.influence,
            max(self, earlier, key=lambda flow: SUBTYPES.index(flow.subtype)).subtype,
            self.expression or earlier.expression,
            self.exact and earlier.exact,
        )


def passed_on(columns: Iterable[str]) -> dict[str, tuple[Flow, ...]]:
    """The cells of a hop along which these columns keep their names and values."""
    return {name: (Flow(name),) for name in columns}


class Drop(NamedTuple):
    """Why rows of a parent gave no row. It is ignored for those that did give one."""

    reason: str  # with its place, as in "nightly.sql line 14: WHERE status = 'paid'"
    rows: Positions | None = None  # None: all that no earlier drop of the hop names


@dataclass(frozen=True, eq=False)
class Hop:
    """Row `rows[i]` of a relation comes from row `parents[i]` of `parent`.

    With no `rows`, `parents` has an entry for each row, and -1 where it has no parent here.
    With no `parents`, `rows` has an entry for each of the parent's, and -1 where it gave none.
    With neither, each row comes from the one at its own position.
    """

    parent: "Relation"
    rows: Positions | None = None
    parents: Positions | None = None
    cells: Mapping[str, tuple[Flow, ...]] = field(default_factory=dict)  # by the child's column
    decides: tuple[Flow, ...] = ()  # what chose or matched the rows. Each has an influence
    drops: tuple[Drop, ...] = ()
    influence: Influence | None = None  # the parent's rows only influence these, as with EXISTS
    incidental: bool = False  # it counts only while one of `cells` is used, as a window does
    exact: bool = True  # false: some of the pairs may be too many, as in a running frame
    via: str | None = None  # the alias under which a table is read
    # Between two states of one table. `kept`: it is the very same row, and `cells` is not read.
    # `updated`: it takes the place of its parent, and so has its key if that is a position.
    succession: Literal["kept", "updated"] | None = None


@dataclass(frozen=True, eq=False)
class Unknown:
    """Rows or cells that were made in a way that was not followed."""

    gap: Gap
    rows: Positions | None = None  # None: all
    columns: tuple[str, ...] | None = None  # None: the rows themselves, and so every column
    reads: tuple["Relation", ...] = ()  # what they may come from


@dataclass(frozen=True, eq=False, repr=False)
class Relation:
    """Some rows. Those that no hop and no unknown names came from nothing, as literals do."""

    size: int
    columns: tuple[str, ...]  # distinct
    hops: tuple[Hop, ...] = ()
    unknowns: tuple[Unknown, ...] = ()
    labels_from: tuple[tuple["Relation", str], ...] = ()  # their values name its columns: a pivot
    names_from_values: bool = False  # the same, where it is not known whose values


@dataclass(frozen=True)
class Snapshot:
    """A dataset's rows at one moment. `table` has the relation's rows and columns, in order.

    It must be readable several times, until the run is stored, whatever becomes of the dataset.
    """

    relation: Relation
    table: Table
    loose: bool = False  # as pandas gave them, so types may have changed
    partial: bool = False  # it may lack some of the dataset's rows or columns

    def header(self, column: str) -> str:
        """The table's name for a column of the relation."""
        columns = self.relation.columns
        return self.table.headers[columns.index(column)] if column in columns else column


class Origin(NamedTuple):
    """Some rows come from these datasets, and from which of their rows is not known."""

    gap: Gap
    inputs: tuple[Name, ...]


@dataclass(frozen=True)
class CapturedTable:
    """A dataset that a run read, wrote or both. Temporary tables and views are none.

    States between `found` and `left` are passed through, but for the rows that are kept in `left`.
    """

    dataset: Name
    found: Snapshot | None = None  # before the run, if any rows of then were read or kept
    left: Snapshot | None = None  # after the run, if it wrote it and did not drop it
    key: tuple[str, ...] = ()  # its primary key
    job: Name | None = None  # what wrote it, where a run has several jobs, as dbt's has
    origin: Origin | None = None  # of the rows that were found, if it is not itself a source


@dataclass
class Capture:
    """All that an engine saw of one run."""

    tables: list[CapturedTable] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)  # each thing that was not followed, in order
