"""What the methods that write return. `--format json` prints the same."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from ...loaders.records import Dataset, Job, Record, Write
from ...loaders.times import format_time
from ..questions.shapes import Gap, Load, Step
from ..store.transaction import Record as Stored

Status = Literal["stored", "unchanged", "dry_run"]


class Receipt(TypedDict):
    status: Status
    ingest: int | None  # the number to give `undo`
    warnings: list[str]


class SourceReceipt(TypedDict):
    name: str
    status: str  # new, replaced, unchanged or retired


class EventReceipt(Receipt):
    events: int  # a Spline plan counts as one
    new_events: int


class IngestReceipt(EventReceipt):
    """The last counts are of what was newly read, before wildcards are expanded."""

    skipped: int  # bad events
    scripts: int  # how many were parsed: the new ones, and those whose tables changed
    sources: list[SourceReceipt]
    namespaces: list[str]
    datasets: int
    columns: int
    jobs: int
    column_edges: int


class LoadReceipt(Receipt):
    load: Load


class RunTable(TypedDict):
    namespace: str
    dataset: str
    access: Literal["read", "write"]
    rows: int


class RunReceipt(Receipt):
    namespace: str
    job: str
    run: str
    steps: list[Step]  # of a declared pipeline
    tables: list[RunTable]
    loads: list[Load]  # each table's version, which an earlier ingest may have stored
    gaps: list[Gap]  # what was not followed


class Ingest(TypedDict):
    id: int
    kind: str  # sources, events, run, rows, link, discard, repair, tag, alias, prune and so on
    what: list[str]
    at: str  # the time of its facts
    ingested: str
    undone: str | None


class Alias(TypedDict):
    namespace: str
    name: str
    preferred_namespace: str
    preferred_name: str
    why: str  # given, spelling, symlink or mapping


class TemplateParameter(TypedDict):
    name: str
    required: bool
    description: str


class Template(TypedDict):
    name: str
    question: str
    parameters: list[TemplateParameter]
    cypher: str


def counts(records: Iterable[Record]) -> tuple[int, int, int, int]:
    """How many datasets, columns, jobs and column edges some records state."""
    records = list(records)
    datasets = [each for each in records if isinstance(each, Dataset)]
    writes = [each for each in records if isinstance(each, Write)]
    return (
        len({each.dataset for each in (*datasets, *writes)}),
        len({(each.dataset, column.name) for each in datasets for column in each.columns}),
        len({each.job for each in records if isinstance(each, Job)}),
        sum(len(each.edges or ()) for each in writes),
    )


def namespaces(records: Iterable[Record]) -> list[str]:
    return sorted({each.dataset.namespace for each in records if isinstance(each, Dataset | Write)})


def ingest(stored: Stored) -> Ingest:
    return {
        "id": stored["id"],
        "kind": stored["kind"],
        "what": stored["what"],
        "at": format_time(stored["at"]),
        "ingested": format_time(stored["ingested"]),
        "undone": format_time(stored["undone"]) if "undone" in stored else None,
    }
