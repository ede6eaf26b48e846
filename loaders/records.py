"""The records that every loader yields, and that the store keeps as facts.

Records are stored as JSON without their default values, and are known by a hash of that
JSON. So a new field needs a default, and renaming a field or changing a default changes
the catalog's format.
"""

import hashlib
import json
from dataclasses import dataclass, fields, is_dataclass
from typing import Literal, NamedTuple

Basis = Literal["declared", "reported", "parsed", "captured", "inferred"]
Influence = Literal["join", "filter", "group_by", "sort", "window", "conditional", "other"]
WriteMode = Literal["overwrite", "append"]
RunState = Literal["declared", "running", "completed", "failed", "aborted", "unknown"]
JobKind = Literal["job", "test", "exposure"]
Shape = Literal["simple", "aggregation", "expansion", "complex"]

DEFAULT_NAMESPACE = "default"
FAILED_STATES = ("failed", "aborted")
STRONGEST_BASIS_FIRST = ("captured", "parsed", "reported", "declared", "inferred")
SUBTYPES = ("identity", "transformation", "aggregation")  # along a path, the last of these wins

_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"))


def digest(*parts: object) -> str:
    """A short, stable id for any JSON-like values."""
    return hashlib.sha256(_ENCODER.encode(parts).encode()).hexdigest()[:20]


def stated(value: object) -> object:
    """Dataclasses as the fields that are not at their defaults, so a new field changes no hash."""
    if is_dataclass(value):
        pairs = ((each, getattr(value, each.name)) for each in fields(value))
        return {each.name: stated(given) for each, given in pairs if given != each.default}
    return [stated(each) for each in value] if isinstance(value, tuple) else value


class Name(NamedTuple):
    """A dataset's or a job's name, as it was given."""

    namespace: str
    name: str


@dataclass(frozen=True)
class Gap:
    """Something that was not understood. `at` is a place for people, such as a file and line."""

    code: str
    message: str
    at: str | None = None
    column: str | None = None  # None: it concerns the whole dataset


@dataclass(frozen=True)
class Column:
    """A nested field is a column too: `name` is its dotted path and `parent` its holder's."""

    name: str
    type: str | None = None
    description: str | None = None
    tags: tuple[str, ...] = ()
    parent: str | None = None
    automatic: bool = False  # the database fills it, as it does an identity column


class ForeignKey(NamedTuple):
    columns: tuple[str, ...]
    references: Name
    referenced: tuple[str, ...]


@dataclass(frozen=True)
class Dataset:
    """What is known of a dataset apart from its lineage.

    `coverage` says how far `columns` can be trusted. `complete` is the whole schema. `adds`
    lists real columns, perhaps not all. `seen` lists names that a job referred to.
    """

    dataset: Name
    columns: tuple[Column, ...] = ()
    coverage: Literal["complete", "adds", "seen"] = "seen"
    headers: bool = False  # from a data file, so any other spelling of a column wins
    description: str | None = None
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()
    withdrawn: tuple[str, ...] = ()  # of description, owners and tags: what runs said is void
    column_tags: tuple[tuple[str, str], ...] = ()  # (column, tag), said along with `tags`
    without: tuple[str, ...] = ()  # columns that a script drops from what others define
    key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()


@dataclass(frozen=True)
class ColumnEdge:
    """Column `column` of `source` feeds, or influences, column `target` of the written dataset.

    Wildcards stay symbolic, so that they follow a schema that arrives later:

        column  target  influence
        name    name    any        one edge
        None    name    any        from every column but `excluding`
        None    None    None       every column but `excluding`, each to its own name
        any     None    given      influences the whole dataset
    """

    source: Name
    column: str | None
    target: str | None
    influence: Influence | None = None  # None: the value flows
    subtype: Literal["identity", "transformation", "aggregation"] | None = None
    expression: str | None = None
    via: str | None = None  # which read of `source`, where it is read more than once
    excluding: tuple[str, ...] = ()
    named: bool = True  # false: the job passes `column` on without naming it
    exact: bool = True
    masking: bool = False  # the value cannot be read back from the target, as with a hash
    file: str | None = None  # where the code says so
    line: int | None = None
    confidence: float | None = None  # of one that is inferred


@dataclass(frozen=True)
class Write:
    """All that one run of a job did to one dataset.

    No `inputs` means that it reports no lineage between datasets, and `edges=None` that it
    reports none between columns. With no `mode` it replaces the same job's earlier writes.
    One with an `outcome` put no data there, and has no lineage.
    """

    job: Name
    dataset: Name
    basis: Basis
    mode: WriteMode | None = None
    inputs: tuple[Name, ...] = ()
    possible_inputs: tuple[Name, ...] = ()  # accessed in an unknown way, so perhaps read
    partial: bool = False  # it may have read more than `inputs`, as a row load may
    edges: tuple[ColumnEdge, ...] | None = None
    generated: tuple[str, ...] = ()  # columns whose value comes from no input
    gaps: tuple[Gap, ...] = ()
    unexplained: tuple[str, ...] = ()  # columns that it fills from more than `edges` tell
    outcome: Literal["failed", "emptied", "dropped"] | None = None
    family: Name | None = None  # the parent job, if its children may each report this one write


@dataclass(frozen=True)
class Field:
    """A value inside a plan. `id` is its position in `Plan.fields`; a wildcard is named `*`."""

    id: int
    name: str
    type: str | None = None
    expression: str | None = None
    inputs: tuple[int, ...] = ()  # if given, which of its operation's inputs it is computed from


@dataclass(frozen=True)
class Operation:
    """One step of a plan. `inputs` and `outputs` are ids of fields."""

    name: str
    type: Literal["read", "transform", "write"]
    inputs: tuple[int, ...] = ()
    outputs: tuple[int, ...] = ()
    dataset: Name | None = None
    description: str | None = None
    expression: str | None = None
    influence: Influence | None = None
    stage: str | None = None
    traced_as: tuple[str, ...] = ()  # its best property for each input and output, by itself
    follows: tuple[int, ...] = ()  # the operations whose results it takes, by position from 0
    schema: tuple[int, ...] = ()  # all the fields of its result, in order, where that is known
    parameters: str | None = None  # a JSON object

    @property
    def shape(self) -> Shape:
        """One field to one, many to one, one to many, or anything else."""
        ins, outs = len(self.inputs), len(self.outputs)
        if outs == 1 and ins >= 1:
            return "simple" if ins == 1 else "aggregation"
        return "expansion" if ins == 1 and outs > 1 else "complex"


@dataclass(frozen=True)
class Step:
    """Operations that are traced as one. They are given by position in the plan, from 0."""

    property: str
    operations: tuple[int, ...]
    input: str | None = None  # which of the first one's several inputs it traces to
    keeps: str | None = None  # the dataset that holds its result, if that is kept


@dataclass(frozen=True)
class Plan:
    """A job's operations in order. It holds no time, so that identical runs share it."""

    operations: tuple[Operation, ...]
    fields: tuple[Field, ...]
    steps: tuple[Step, ...] = ()  # the normalized sequence

    @property
    def id(self) -> str:
        return "p" + digest(stated(self))


class Access(NamedTuple):
    dataset: Name
    type: Literal["read", "write", "unknown"]


class ColumnName(NamedTuple):
    dataset: Name
    column: str


@dataclass(frozen=True)
class Job:
    """What a job does. Among a job's runs, the latest record of each `part` stands."""

    job: Name
    part: str = ""
    description: str | None = None
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    accesses: tuple[Access, ...] = ()
    uses: tuple[ColumnName, ...] = ()
    plan: str | None = None  # a Plan's id; the Plan is a record of its own
    withdrawn: tuple[str, ...] = ()  # as for a dataset
    kind: JobKind = "job"
    gaps: tuple[Gap, ...] = ()  # what was not understood of its code


class Version(NamedTuple):
    """The state of a dataset that a run read or wrote.

    With no `id`, a write makes a new one, and a read is of the latest when the run began.
    """

    dataset: Name
    id: str | None = None
    mode: WriteMode | None = None
    rows: int | None = None
    bytes: int | None = None
    partitions: tuple[str, ...] = ()  # the parts of it that were named, such as `day=2026-03-01`


class RunName(NamedTuple):
    job: Name
    id: str


@dataclass(frozen=True)
class Run:
    """One execution of a job. A job that a source only describes has one `declared` run.

    Times are ISO 8601 text in UTC. `operation_times` goes with the plan's operations, and
    a blank in it stands for the time of the fact.
    """

    job: Name
    id: str
    state: RunState  # `unknown`: it has only been named, as the parent of another
    started: str | None = None
    ended: str | None = None
    error: str | None = None
    reads: tuple[Version, ...] = ()
    writes: tuple[Version, ...] = ()
    plan: str | None = None
    operation_times: tuple[str | None, ...] = ()
    attempted: tuple[Version, ...] = ()  # what it set out to write, and has not
    parent: RunName | None = None
    sql: str | None = None


@dataclass(frozen=True)
class Alias:
    """A symlink: two names of one dataset. It holds for all time, unless a user has removed it."""

    other: Name
    preferred: Name


@dataclass(frozen=True)
class Tagging:
    """A user's word on one tag. A `stop` keeps it from following values to here and beyond."""

    dataset: Name
    column: str | None
    tag: str
    action: Literal["add", "remove", "stop"]


@dataclass(frozen=True)
class Table:
    """What a script may take a table's columns to be. Unless `complete`, there may be others."""

    name: Name
    columns: tuple[Column, ...] = ()
    complete: bool = False


@dataclass(frozen=True)
class Script:
    """SQL, as a source gives it. The store reads it again whenever its tables' columns change.

    With a `target`, the text is one query whose result fills that table, as a view's or a dbt
    model's does. The target's columns are what others say of it: they lend types and descriptions
    to the query's columns, and stand in for them where the query does not tell.
    """

    job: Name
    text: str
    file: str
    namespace: str  # of the tables that it names
    dialect: str | None = None
    database: str | None = None  # for the names that leave them out
    schema: str | None = None
    first_line: int = 1
    target: Table | None = None
    mode: WriteMode | None = None  # of the write to `target`
    inputs: tuple[Name, ...] = ()  # it is known to read these, even if it cannot be parsed
    at: str | None = None  # when it ran, if it is from a log
    files: tuple[tuple[str, Name], ...] = ()  # paths in the text, as a run of it named them


@dataclass(frozen=True)
class Reading:
    """A script, with the tables of others as they were when its lineage was worked out."""

    script: Script
    tables: tuple[Table, ...] = ()
    any_case: tuple[Name, ...] = ()  # those that it named in a way that ignores case


Record = Dataset | Write | Plan | Job | Run | Alias | Tagging | Script | Reading
