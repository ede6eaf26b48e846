"""The shapes of the results of `graph`, `plan`, `rows list` and `activity`."""

from typing import Any, Literal, TypedDict

from .shapes import Gap, Node, RunSummary, Step

Change = Literal["added", "removed", "changed"]  # from the time asked about to now
NodeType = Literal["dataset", "job", "test", "exposure", "group"]
State = Literal["failed", "stale", "dropped"]


class GraphColumn(TypedDict):
    id: str
    name: str
    type: str | None
    lit: bool
    gap: bool
    change: Change | None


class GraphNode(TypedDict):
    """A group stands for neighbours that are not shown. Its name is like `275 more datasets`."""

    id: str
    type: NodeType
    namespace: str
    name: str
    owners: list[str]
    tags: list[str]
    state: State | None
    gap_count: int
    column_count: int
    columns: list[GraphColumn] | None  # null: it is closed
    more_up: int  # the neighbours that one more step from here would add
    more_down: int
    count: int  # of a group's members, else 0
    lit: bool
    change: Change | None


class GraphEdge(TypedDict):
    """From a dataset to what reads it, or from a job to what it writes."""

    source: str
    target: str
    kind: Literal["direct", "indirect"]
    basis: str
    exact: bool
    lit: bool
    change: Change | None


class ColumnEdge(TypedDict):
    """From a listed column to a listed column, or to a dataset that it influences as a whole."""

    source: str
    target: str
    job_id: str  # of the job that makes it
    kind: Literal["direct", "indirect"]
    subtype: str | None
    basis: str
    exact: bool
    expression: str | None
    lit: bool
    change: Change | None


class Graph(TypedDict):
    start: str | None
    lit: bool  # a column was chosen
    truncated: bool  # the limit left nodes out
    gaps: list[Gap]
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    column_edges: list[ColumnEdge]


class PlanField(TypedDict):
    """A field has the same id in every operation that it passes through."""

    id: str
    name: str
    type: str | None
    expression: str | None
    lit: bool


class PlanOperation(TypedDict):
    """`OperationDetails`, with ids for its fields and what is lit."""

    position: int
    name: str
    type: Literal["read", "transform", "write"]
    namespace: str | None  # of its dataset
    dataset: str | None
    inputs: list[PlanField]
    outputs: list[PlanField]
    influence: str | None
    shape: Literal["simple", "aggregation", "expansion", "complex"]
    description: str | None
    expression: str | None
    time: str | None
    traced_as: list[str]
    follows: list[int]
    schema: list[PlanField]
    parameters: dict[str, Any] | None
    lit: bool


class Plan(TypedDict):
    job: str
    namespace: str
    run: str | None  # null: the plan is the job's code, not that of a run
    field: str | None  # the id of the field that is lit
    operations: list[PlanOperation]
    steps: list[Step]
    gaps: list[Gap]


class RowPage(TypedDict):
    namespace: str
    dataset: str
    version: int | None
    columns: list[str]  # with those whose values were left out
    omitted: list[str]
    key: list[str]
    total: int | None  # null: to count what matches would take reading all the rows
    offset: int
    more: bool
    rows: list[Node]


class Stale(TypedDict):
    namespace: str
    dataset: str
    updated: str | None
    why: str


class OpenGap(Gap):
    namespace: str
    dataset: str | None  # null: it concerns a job as a whole
    job: str | None


class Activity(TypedDict):
    """The lists stop at the limit, and the counts do not."""

    dataset_count: int
    job_count: int
    runs: list[RunSummary]  # the latest, newest first
    run_count: int
    failed: list[RunSummary]
    failed_count: int
    stale: list[Stale]
    stale_count: int
    gaps: list[OpenGap]
    gap_count: int
