"""The record of each load, and which batches make up a dataset at a given moment."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Literal

from ....loaders.formats.rows import Role
from ....loaders.records import Name, stated
from ....loaders.times import format_time
from ..facts.standing import LATEST
from ..ids import job_id, name_id
from ..names import Names
from ..transaction import Record, Transaction

Kind = Literal["rows", "link", "discard"]
Mode = Literal["replace", "append", "upsert"]


@dataclass(frozen=True)
class Read:
    """A load's pointers bound to the rows that `dataset` had when `batch` was its latest."""

    dataset: Name
    role: Role
    batch: str
    version: int
    into: Name | None = None  # for a link: the dataset of the rows that it gave these parents
    gap: str | None = None  # a step that was not followed may have used more of its rows


@dataclass
class Load:
    """One file of rows, links or discards. A load of rows is also called a batch."""

    id: str
    kind: Kind
    fingerprint: str  # a hash of the file, the options and the parents' versions
    job: Name
    run: str
    checksum: str
    file: str | None = None
    sheet: str | None = None
    dataset: Name | None = None
    mode: Mode | None = None
    version: int | None = None
    series: str | None = None  # for an append or upsert: the batch that the rows add to
    offset: int = 0  # rows before it in its series, where keys by position count on from
    key: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # those whose values are stored
    reads: tuple[Read, ...] = ()
    toward: str | None = None  # for discards: the batch of their job that they count toward
    plan: str | None = None  # for a traced run: the plan whose steps its edges name
    inferred: bool = False  # for links: `repair` found them in the data
    captured: bool = False  # its rows' edges and gaps are all that is to be said of their origin
    flows: str | None = None  # JSON: the columns that flow along its edges, by their `_flow`
    loose: bool = False  # its values are as pandas gave them
    partial: bool = False  # a job read just these of the table's rows or columns
    withheld: tuple[str, ...] = ()  # columns whose values later runs leave out too
    inherits: tuple[Name, ...] = ()  # what the rows that it has copies of point into
    job_given: bool = True
    run_given: bool = False
    rows: int = 0
    generated: int = 0
    dangling: int = 0
    ambiguous: int = 0
    blanked: int = 0  # rows that came with the values of someone who was forgotten
    ingest: int = 0
    at: int = 0

    @property
    def name(self) -> str | None:
        return self.dataset and name_id(self.dataset)

    @property
    def order(self) -> tuple[int, int]:
        """One ingest may hold a table as a run found it, and as the run left it."""
        return self.ingest, self.version or 0

    @property
    def summary(self) -> str:
        what = {"rows": "rows of", "link": "links", "discard": "discards from"}[self.kind]
        return f"{what} {self.dataset.name}" if self.dataset else f"{what} by {self.job.name}"

    def properties(self) -> Record:
        plain = {each: getattr(self, each) for each in _PLAIN}
        return plain | {
            "job": self.job.name,
            "at": format_time(self.at),
            "_at": self.at,
            "_job": job_id(self.job),
            "_name": self.name,
            "_details": json.dumps({each: stated(getattr(self, each)) for each in _DETAILS}),
        }

    @classmethod
    def of(cls, node: Record) -> "Load":
        known = {**node, **json.loads(node["_details"])}
        load = cls(**{each.name: known[each.name] for each in fields(cls) if each.name in known})
        load.at, load.key, load.columns = node["_at"], tuple(load.key), tuple(load.columns)
        load.withheld, load.inherits = tuple(load.withheld), tuple(Name(*e) for e in load.inherits)
        load.job, load.dataset = Name(*load.job), load.dataset and Name(*load.dataset)
        load.reads = tuple(
            Read(
                Name(*each["dataset"]),
                each["role"],
                each["batch"],
                each["version"],
                Name(*each["into"]) if "into" in each else None,
                each.get("gap"),
            )
            for each in known["reads"]
        )
        return load


_DETAILS = (
    "fingerprint",
    "job",
    "job_given",
    "run_given",
    "inferred",
    "captured",
    "flows",
    "loose",
    "partial",
    "withheld",
    "inherits",
    "blanked",
    "toward",
    "dataset",
    "series",
    "offset",
    "reads",
)
_PLAIN = tuple(each.name for each in fields(Load) if each.name not in (*_DETAILS, "at"))


def read_loads(tx: Transaction, query: str, /, **parameters: object) -> list[Load]:
    return [Load.of(node) for node in tx.values(query, **parameters)]


@dataclass(frozen=True)
class State:
    """The batches that make up a dataset at some moment: a replace, and all that followed it."""

    batches: tuple[Load, ...]

    @classmethod
    def after(cls, batches: Iterable[Load]) -> "State":
        """What a dataset is once all of these have been loaded."""
        ordered = sorted(batches, key=lambda batch: batch.order)
        first = max((n for n, batch in enumerate(ordered) if batch.mode == "replace"), default=0)
        return cls(tuple(ordered[first:]))

    @property
    def latest(self) -> Load:
        return self.batches[-1]

    @property
    def ids(self) -> list[str]:
        return [batch.id for batch in self.batches]

    def upserts_after(self, batch: Load) -> list[str]:
        """The batches whose rows supersede those of `batch` that have the same key."""
        return [b.id for b in self.batches if b.mode == "upsert" and b.order > batch.order]


def state_of(
    tx: Transaction, names: Names, dataset: Name | str, *, at: int = LATEST, ingest: int = LATEST
) -> State:
    """A dataset's batches as of a time, or as they were once an ingest was published."""
    return State.after(read_loads(tx, "rows/state", names=names.ids(dataset), at=at, ingest=ingest))


def next_version(tx: Transaction, names: Names, dataset: Name) -> int:
    found = tx.run("rows/versions", names=names.ids(dataset), at=LATEST, version=None, limit=0)
    return (found[0]["highest"] or 0) + 1


def mark_current(tx: Transaction, names: Names, touched: Iterable[str]) -> None:
    """Point the datasets that have these names at their current batches."""
    for dataset in sorted(set(map(names.dataset, touched))):
        tx.run("rows/mark_current", dataset=dataset, batches=state_of(tx, names, dataset).ids)
