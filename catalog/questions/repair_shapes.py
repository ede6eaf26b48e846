"""The shapes of what `repair` returns."""

from typing import Any, Literal, NotRequired, TypedDict

FORMAT_VERSION = 1  # of a result, which is read back as a proposals file

Fate = Literal["proposed", "stored", "already_stored", "skipped"]


class Compared(TypedDict):
    """A table that was searched."""

    dataset: str  # as the rest of the result calls it: NAMESPACE/NAME if its name is shared
    namespace: str
    name: str
    kind: str  # file, frame, database or catalog
    origin: str
    columns: list[str]
    rows: int
    truncated: bool
    content: str  # a hash, by which its rows are known again


class Columns(TypedDict):
    dataset: str
    columns: list[str]


class Key(Columns):
    known_by: str  # metadata, names or values


class ProposedForeignKey(Key):
    references: Columns
    confidence: float


class ColumnEnd(TypedDict):
    dataset: str
    column: str


class Direction(TypedDict):
    known: bool
    why: str
    first: NotRequired[str]  # if it is not known: the dataset written as the source, to tell a flip


class Proposal(TypedDict):
    confidence: float
    direction: Direction
    status: Fate
    reason: NotRequired[str]  # why it was skipped


class ColumnProposal(Proposal):
    source: ColumnEnd
    target: ColumnEnd
    method: str
    formula: NotRequired[str]  # of a linear one
    evidence: dict[str, Any]


class RowProposal(Proposal):
    """The counts are of the target's rows."""

    source: str
    target: str
    matched: int
    unmatched: int
    ambiguous: int
    columns: list[dict[str, str]]  # the source's and the target's, that paired the rows
    examples: list[dict[str, Any]]
    linked: NotRequired[int]  # how many pairs were stored
    pairs: NotRequired[dict[str, str]]  # by dataset, the positions of its paired rows, packed


class Weaker(TypedDict):
    """What is below the minimum confidence. It is never stored."""

    foreign_keys: list[ProposedForeignKey]
    columns: list[ColumnProposal]
    rows: list[RowProposal]


class Repair(TypedDict):
    format_version: int
    reviewed: bool  # the proposals were given, and not searched for
    status: Literal["stored", "unchanged", "dry_run"]
    ingest: int | None  # the number to give `undo`
    min_confidence: float
    keys: list[Key]
    foreign_keys: list[ProposedForeignKey]
    columns: list[ColumnProposal]
    rows: list[RowProposal]
    weaker: Weaker
    datasets: list[Compared]
    warnings: list[str]
    next: str | None  # the command to run next
