"""The shapes of results. The library returns these, and `--format json` prints them.

Keys that do not apply are null or absent. Times are ISO 8601 text in UTC.
"""

from typing import Literal, NotRequired, TypedDict

Value = str | int | float | bool | None
End = Literal["source", "generated", "discarded", "gap", "limit"]
Effect = Literal["breaks", "changes", "safe", "unknown"]


class Gap(TypedDict):
    code: str
    message: str
    at: str | None  # the id of the node that it concerns


class Discard(TypedDict):
    job: str
    run: str | None
    reason: str


class Node(TypedDict):
    """A cell is a row node with `column` set, and only that column in `values`."""

    id: str
    type: Literal["dataset", "column", "row", "rowset", "job"]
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
    file: NotRequired[str | None]
    sheet: NotRequired[str | None]
    line: NotRequired[int | None]
    job: NotRequired[str | None]  # the job and run that loaded the row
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
    job: str | None
    run: str | None
    steps: NotRequired[list[Step]]  # between rows of a pipeline, in the order that they ran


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
    effect: Effect
    why: str
    path: list[str]  # ids, from a start to this entry; each is in `start` or `affected`
    owners: list[str]


class Impact(TypedDict):
    start: list[Node]
    change: str
    affected: list[Affected]
    truncated: bool
    gaps: list[Gap]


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


class Audit(TypedDict):
    ok: bool
    loads: list[Reconciliation]
    unchecked: list[Unchecked]
    dangling: list[Dangling]
    dangling_count: int  # the lists stop at the limit; the counts do not
    disagreements: list[Disagreement]
    disagreement_count: int
    truncated: bool


class Match(TypedDict):
    id: str
    type: Literal["dataset", "column", "job"]
    namespace: str
    dataset: str | None
    column: str | None
    name: str
    matched: Literal["name", "alias", "tag", "owner", "description"]
    description: str | None
    tags: list[str]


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
    columns: int
    rows: int | None
    owners: list[str]


class JobSummary(Named):
    id: str
    owners: list[str]


class Overview(TypedDict):
    type: Literal["catalog"]
    datasets: list[DatasetSummary]
    jobs: list[JobSummary]


class ColumnDetails(TypedDict):
    name: str
    type: str | None
    description: str | None
    tags: list[str]
    declared: bool  # false: a job refers to it, but no schema lists it
    origin: Literal["source", "derived", "generated", "unknown"]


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


class DatasetDetails(Named):
    type: Literal["dataset"]
    id: str
    aliases: list[Named]
    description: str | None
    owners: list[str]
    tags: list[str]
    columns: list[ColumnDetails]
    key: list[str]
    rows: int | None  # current rows; null when none were ever loaded
    versions: list[Load]  # the latest ones, newest first
    version_count: int
    upstream: list[Named]
    downstream: list[Named]
    jobs: list[Accessor]
    gaps: list[Gap]


class FieldDetails(TypedDict):
    name: str
    type: str | None


class OperationDetails(TypedDict):
    name: str
    type: Literal["read", "transform", "write"]
    dataset: str | None
    inputs: list[FieldDetails]
    outputs: list[FieldDetails]
    influence: str | None
    shape: Literal["simple", "aggregation", "expansion", "complex"]
    description: str | None
    expression: str | None
    time: str | None
    traced_as: list[str]  # in a pipeline: its own best property, for each input and output


class RunSummary(TypedDict):
    id: str
    job: str
    namespace: str
    state: str
    started: str | None
    ended: str | None
    error: str | None


class JobDetails(Named):
    type: Literal["job"]
    id: str
    description: str | None
    owners: list[str]
    tags: list[str]
    datasets: list[Accessor]
    operations: list[OperationDetails]
    steps: list[Step]
    runs: list[RunSummary]  # the latest ones, newest first
    run_count: int


class RunDetails(RunSummary):
    type: Literal["run"]
    read: list[Named]
    wrote: list[Named]
    loads: list[Load]
    operations: list[OperationDetails]
    steps: list[Step]


Details = Overview | DatasetDetails | JobDetails | RunDetails
