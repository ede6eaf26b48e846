"""What a loader yields when it has run a job itself, and so knows every row's lineage."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .formats.rows import RowFile
from .records import Name, Record

INTERMEDIATE = "intermediate"  # the tag of a dataset that exists only to be traced through


class RowSet(NamedTuple):
    """Each of `rows` comes from all of `parents`."""

    rows: Sequence[int]
    parents: Sequence[int]
    exact: bool


@dataclass
class RowLineage:
    """How a table's rows come from one other table's. Rows are positions, from 0."""

    parent: Name
    via: str | None = None
    steps: tuple[int, ...] = ()  # positions in the plan's normalized sequence, from 1
    influences: bool = False  # the parent decides which rows there are, but gives none
    edges: dict[bool, tuple[list[int], list[int]]] = field(default_factory=dict)  # by exactness
    sets: list[RowSet] = field(default_factory=list)
    dropped: list[int] = field(default_factory=list)  # the parent's rows that the job lost here
    reason: str = ""


@dataclass
class TracedTable:
    """With no `lineage` it is a source, which the job read and did not write."""

    dataset: Name
    file: RowFile
    lineage: list[RowLineage] | None = None
    lines: Sequence[int | None] | None = None  # where each row is in its file, if it has one


@dataclass
class TracedRun:
    """`records` holds one `Run`, to which the store adds the versions of `tables`."""

    records: list[Record]
    tables: list[TracedTable]  # each after its parents
