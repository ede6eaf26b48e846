"""The shapes of results. The library returns these, and `--format json` prints them.

Keys that do not apply are null or absent. Times are ISO 8601 text in UTC.
"""

from typing import Any, Literal, NotRequired, TypedDict

Value = str | int | float | bool | None
End = Literal["source", "generated", "discarded", "gap", "limit"]
Effect = Literal["breaks", "changes", "safe", "unknown"]
Status = Literal["stale", "rewritten", "holds", "read", "cleaned", "pending"]
DifferenceType = Literal["column", "upstream", "edge", "influence", "owner", "tag"]
Cause = Literal[
    "temporary_object",
    "opaque_function",
    "external_system",
    "migration",
    "manual_handling",
    "not_recorded",
]


class Gap(TypedDict):
    code: str
    message: str
    at: str | None  # the id of the node that it concerns
    file: NotRequired[str | None]  # where the code that was not understood is
    line: NotRequired[int | None]


class Discard(TypedDict):
    job: str
    run: str | None
    reason: str
    missing_from: NotRequired[str]  # the dataset that it never reached, where the run was captured


class Node(TypedDict):
    """A cell is a row node with `column` set, and only that column in `values`."""

    id: str
    type: Literal["dataset", "column", "row", "rowset", "job", "test", "exposure"]
    namespace: str
    dataset: str | None
    column: str | None
    name: str  # a label for people: `orders`, `orders.total`, `orders[17]`, `orders[17].total`
    depth: int
    end: End | None
    version: NotRequired[int | None]
    key: NotRequired[str]
    count: NotRequired[int]  # of a row set's rows
    values: NotRequired[dict[str, Value]]
    current: NotRequired[bool]  # false for a row that a later load has superseded
    forgotten: NotRequired[bool]  # its values were erased, and each reads "[forgotten]"
    file: NotRequired[str | None]
    sheet: NotRequired[str | None]
    line: NotRequired[int | None]
    job: NotRequired[str | None]  # the job and run that loaded the row, or that a status is due to
    run: NotRequired[str | None]
    discards: NotRequired[list[Discard]]


class Step(TypedDict):
    """A step of a pipeline's normalized sequence."""

    position: int
    property: str
    transformations: list[str]
    input: str | None  # which of a function's several inputs it traces to
    keeps: str | None  # the dataset that holds its result, if that is kept


class Edge(TypedDict):
    """`source` is always the upstream end."""

    source: str
    target: str
    kind: Literal["direct", "indirect"]
    subtype: str | None
    basis: str
    confidence: float | None
    exact: bool
    expression: str | None
    masking: NotRequired[bool]  # the source's value cannot be read back from the target
    job: str | None
    run: str | None
    steps: NotRequired[list[Step]]  # between rows of a pipeline, in the order that they ran
    file: NotRequired[str | None]  # where the code says so
    line: NotRequired[int | None]


class Trace(TypedDict):
    """Nodes are in order of depth, and those at depth 0 are the start."""

    direction: Literal["upstream", "downstream"]
    grain: Literal["dataset", "column", "row", "cell"]
    nodes: list[Node]
    edges: list[Edge]
    exact: bool
    truncated: bool
    gaps: list[Gap]


class Affected(Node):
    """Its `file` and `line` are of the code that is affected, or for a row, of its data."""

    effect: Effect
    why: str
    path: list[str]  # ids, from a start to this entry; each is in `start` or `affected`
    owners: list[str]
    status: NotRequired[Status]  # in the impact of a run


class Proposed(TypedDict):
    """One change that a proposed source would make."""

    namespace: str
    dataset: str
    column: str | None
    change: str  # such as `drop` or `retype:INT`
    file: str | None
    line: int | None


class Impact(TypedDict):
    start: list[Node]
    change: str
    affected: list[Affected]
    truncated: bool
    gaps: list[Gap]
    proposed: NotRequired[list[Proposed]]


class Making(TypedDict, total=False):
    """One side of a difference: a column's `type`, or how an edge is made."""

    type: str | None
    job: str
    subtype: str | None
    expression: str | None
    masking: bool


class Source(TypedDict):
    namespace: str
    dataset: str
    column: str | None


class Difference(TypedDict):
    type: DifferenceType
    change: Literal["added", "removed", "retyped", "changed"]
    name: str  # of the column, the upstream end, the owner or the tag
    column: str | None  # the dataset's own column that it concerns
    source: Source | None
    before: Making | None
    after: Making | None


Diff = TypedDict(
    "Diff",
    {
        "id": str,
        "namespace": str,
        "name": str,
        "from": str | None,  # null: it was not given, and the dataset had never existed
        "to": str | None,  # null: now
        "existed": bool,
        "exists": bool,
        "changes": list[Difference],
    },
)


class RowPlace(TypedDict):
    """Enough to find a row in the catalog and in its file."""

    dataset: str
    key: str | None
    file: str | None
    line: int | None


class Reconciliation(TypedDict):
    """One load against one dataset that it read: rows_in = used + discarded + unexplained."""

    namespace: str
    dataset: str
    version: int
    job: str
    run: str | None
    source: str
    source_version: int | None
    lookup: bool  # a dimension: its unused rows are in `unused`, and are no hole
    rows_in: int
    used: int
    discarded: int
    unexplained: int
    unused: int
    examples: list[RowPlace]  # the first few unexplained rows


class Dangling(RowPlace):
    """A pointer that matched no row. The row is the one that carries it."""

    points_to: str
    pointer: str


class Disagreement(RowPlace):
    """An absolute pointer that names another row than the relative walk reaches."""

    origin: str
    pointer: str
    walk_reaches: list[str]


class Unchecked(TypedDict):
    """A job makes `dataset` from `source`, but no pointers join their rows. It is no hole."""

    namespace: str
    dataset: str
    job: str
    source: str


class Break(TypedDict):
    """A dataset whose lineage ends in a gap, or nowhere."""

    namespace: str
    dataset: str
    ends: Literal["gap", "nowhere"]
    cause: Cause
    evidence: str
    command: str  # words in capitals are for the user to fill in


class Audit(TypedDict):
    ok: bool
    loads: list[Reconciliation]
    unchecked: list[Unchecked]
    dangling: list[Dangling]
    dangling_count: int  # the lists stop at the limit; the counts do not
    disagreements: list[Disagreement]
    disagreement_count: int
    breaks: list[Break]  # notes, which are no holes
    break_count: int
    truncated: bool


class InheritedTag(TypedDict):
    tag: str
    origin: Source  # the column, or the whole dataset, that is tagged
    path: list[str]  # names, from the origin to here
    exact: bool  # false: it may have come this way
    why: str | None  # what is not known, if it is not exact


class Match(TypedDict):
    id: str
    type: Literal["dataset", "column", "job", "test", "exposure"]
    namespace: str
    dataset: str | None
    column: str | None
    name: str
    matched: Literal["name", "alias", "tag", "owner", "description", "inherited"]
    description: str | None
    tags: list[str]
    inherited: list[InheritedTag]  # only those that match


class Search(TypedDict):
    matches: list[Match]
    truncated: bool


class Named(TypedDict):
    namespace: str
    name: str


class Accessor(Named):
    """A job that accesses a dataset, or a dataset that a job accesses."""

    access: Literal["read", "write", "unknown"]


class DatasetSummary(Named):
    id: str
    column_count: int
    rows: int | None
    owners: list[str]
    updated: str | None
    dropped: bool


class JobSummary(Named):
    id: str
    owners: list[str]


class Overview(TypedDict):
    type: Literal["catalog"]
    datasets: list[DatasetSummary]
    jobs: list[JobSummary]
    tests: list[JobSummary]
    exposures: list[JobSummary]


class ColumnDetails(TypedDict):
    name: str
    type: str | None
    description: str | None
    tags: list[str]
    inherited: list[InheritedTag]
    stops: list[str]  # the tags that are kept out
    declared: bool  # false: a job refers to it, but no schema lists it
    origin: Literal["source", "derived", "generated", "unknown"]


class Referenced(TypedDict):
    namespace: str
    dataset: str
    columns: list[str]


class ForeignKey(TypedDict):
    columns: list[str]
    references: Referenced


class Unused(TypedDict):
    """The columns that no job, test or exposure refers to, and that feed nothing."""

    columns: list[str]
    unless: list[str]  # jobs that read the dataset, and may take any of them


class Load(TypedDict):
    """One load of rows. `link` and `discard` loads have no version."""

    id: str
    ingest: int
    kind: Literal["rows", "link", "discard"]
    namespace: str
    dataset: str | None
    version: int | None
    mode: str | None
    at: str
    job: str
    run: str | None
    file: str | None
    sheet: str | None
    checksum: str
    rows: int  # in the file
    generated: int
    dangling: int
    ambiguous: int
    blanked: int  # it brought them for someone who was forgotten


class RunName(TypedDict):
    id: str
    job: str
    namespace: str


class RunSummary(RunName):
    state: str
    started: str | None
    ended: str | None
    duration: float | None  # in seconds
    error: str | None
    failed_children: int  # at any depth
    rows_read: int | None  # over the datasets whose counts are known
    rows_written: int | None


class DatasetDetails(Named):
    type: Literal["dataset"]
    id: str
    aliases: list[Named]
    description: str | None
    owners: list[str]
    tags: list[str]
    inherited: list[InheritedTag]  # those that may be in any of its columns
    stops: list[str]
    columns: list[ColumnDetails]
    unused: Unused
    key: list[str]
    foreign_keys: list[ForeignKey]
    rows: int | None  # current rows; null when none were ever loaded
    versions: list[Load]  # the latest ones, newest first
    version_count: int
    upstream: list[Named]
    downstream: list[Named]
    jobs: list[Accessor]
    tests: list[Accessor]
    exposures: list[Accessor]
    updated: str | None  # when a run last wrote it
    updated_by: RunName | None
    last_failure: RunSummary | None  # an attempt to write it that failed since
    dropped: bool
    runs: list[RunSummary]  # the latest that wrote it, newest first, after any `last_failure`
    facets: dict[str, Any]
    gaps: list[Gap]


class FieldDetails(TypedDict):
    name: str
    type: str | None
    expression: str | None


class OperationDetails(TypedDict):
    position: int  # in its plan, from 1
    name: str
    type: Literal["read", "transform", "write"]
    namespace: str | None  # of its dataset
    dataset: str | None
    inputs: list[FieldDetails]
    outputs: list[FieldDetails]
    influence: str | None
    shape: Literal["simple", "aggregation", "expansion", "complex"]
    description: str | None
    expression: str | None
    time: str | None
    traced_as: list[str]  # in a pipeline: its own best property, for each input and output
    follows: list[int]  # the positions of the operations whose results it takes
    schema: list[FieldDetails]  # all the fields of its result, where that is known
    parameters: dict[str, Any] | None


class JobDetails(Named):
    type: Literal["job"]
    kind: Literal["job", "test", "exposure"]
    id: str
    description: str | None
    owners: list[str]
    tags: list[str]
    datasets: list[Accessor]
    operations: list[OperationDetails]
    steps: list[Step]
    runs: list[RunSummary]  # the latest ones, newest first
    run_count: int
    facets: dict[str, Any]
    gaps: list[Gap]


class Transfer(Named):
    """What a run read from a dataset, or wrote to it."""

    mode: str | None
    rows: int | None
    bytes: int | None
    partitions: list[str]


class RunDetails(RunSummary):
    type: Literal["run"]
    parent: RunName | None
    children: list[RunSummary]  # the first ones, with those that failed ahead
    child_count: int
    sql: str | None
    read: list[Transfer]
    wrote: list[Transfer]
    attempted: list[Named]  # what it set out to write, and has not
    facets: dict[str, Any]
    loads: list[Load]
    operations: list[OperationDetails]
    steps: list[Step]


Details = Overview | DatasetDetails | JobDetails | RunDetails
