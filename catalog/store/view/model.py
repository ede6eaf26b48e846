"""What the view is made of."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ....loaders.records import ForeignKey, Gap, JobKind, Name


class Occasion(NamedTuple):
    at: int
    job: Name
    run: str


class DatasetInfo(NamedTuple):
    id: str
    name: Name
    aliases: tuple[Name, ...]
    description: str | None
    owners: tuple[str, ...]
    tags: tuple[str, ...]
    has_schema: bool
    generated: bool  # written by a job that reads nothing
    gaps: tuple[Gap, ...]
    dropped: bool = False
    updated: Occasion | None = None  # the latest write by a run
    failed: Occasion | None = None  # a later one that failed
    stops: tuple[str, ...] = ()  # tags that do not follow values into it
    key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()


class ColumnInfo(NamedTuple):
    """A column with no `position` is in no schema: it exists because lineage refers to it."""

    id: str
    name: str
    type: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    parent: str | None = None
    position: int | None = None
    declared: bool = False
    generated: bool = False
    stops: tuple[str, ...] = ()


class JobInfo(NamedTuple):
    id: str
    name: Name
    description: str | None
    owners: tuple[str, ...]
    tags: tuple[str, ...]
    kind: JobKind = "job"
    gaps: tuple[Gap, ...] = ()


class Edge(NamedTuple):
    """From `source`, upstream, to `target`. Each is a dataset's id or a column's."""

    source: str
    target: str
    job: str
    job_id: str
    basis: str
    exact: bool
    indirect: bool = False
    subtype: str | None = None
    expression: str | None = None
    via: str | None = None
    wildcard: bool = False  # the job takes the column without naming it
    opaque: bool = False  # between datasets: which columns it involves is not known
    write: str = ""  # the statement that says so
    run: str | None = None
    masking: bool = False
    family: str | None = None  # the parent job, if any of its children may have reported it
    unexplained: tuple[str, ...] = ()  # between datasets: columns that any of `source`'s may feed
    file: str | None = None
    line: int | None = None
    confidence: float | None = None
    guessed: bool = False  # opaque, but for inferred columns, which may not be all it reads

    @property
    def identity(self) -> tuple[str, str, str, bool, str, str]:
        """Edges that agree in this are one edge. It is also their order."""
        role = self.subtype if self.indirect else None
        return self.source, self.target, self.job_id, self.indirect, role or "", self.via or ""


class Use(NamedTuple):
    """A job reads, writes or somehow accesses a dataset, or refers to a column (`uses`)."""

    job: str
    node: str
    access: str


@dataclass
class DatasetView:
    info: DatasetInfo
    columns: list[ColumnInfo]
    edges: list[Edge]  # all that lead into the dataset or its columns
    strays: dict[str, ColumnInfo]  # other datasets' columns that only lineage knows of
    shape: str  # a hash of all that other datasets' views depend on
    columns_at: int | None  # when its column lineage was last stated


@dataclass
class JobView:
    info: JobInfo
    uses: list[Use]
    plans: list[str]
    strays: dict[str, ColumnInfo] = field(default_factory=dict)
