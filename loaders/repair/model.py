"""The tables that are searched for lineage, and what is found."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from ..records import ColumnName, ForeignKey, Name

if TYPE_CHECKING:
    import numpy as np
    from pandas import DataFrame

DEFAULT_CONFIDENCE = 0.8

KnownBy = Literal["metadata", "names", "values"]


@dataclass(frozen=True, eq=False)
class Input:
    """One table. `written` orders tables in time: a greater number was written later."""

    name: Name
    frame: DataFrame
    key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    written: int | None = None
    role: Literal["source", "target"] | None = None


@dataclass(frozen=True)
class FoundKey:
    dataset: Name
    columns: tuple[str, ...]
    known_by: KnownBy


@dataclass(frozen=True)
class FoundForeignKey:
    dataset: Name
    columns: tuple[str, ...]
    references: Name
    referenced: tuple[str, ...]
    confidence: float
    known_by: KnownBy


@dataclass(frozen=True)
class Direction:
    """Whether the source is known to be the source, and the reason in words for people."""

    known: bool
    why: str


@dataclass(frozen=True)
class FoundColumn:
    """`evidence` is plain JSON. Its `examples` are a few `{"source": ..., "target": ...}` values.

    `method` is key, foreign_key, copy, linear, symbols or edits. `confidence` is that the two
    columns are related, whether or not the direction is known.
    """

    source: ColumnName
    target: ColumnName
    method: str
    confidence: float
    evidence: dict[str, Any]
    direction: Direction


@dataclass(frozen=True)
class FoundRows:
    """The counts are of the target's rows, and add up to all of them.

    `columns` are the (source, target) columns that paired the rows. `pairs` is two arrays of
    positions from 0, the source's and the target's, for the rows with one best match. Each
    example is `{"source": {column: value}, "target": {column: value}}`, in plain JSON.
    """

    source: Name
    target: Name
    confidence: float
    columns: tuple[tuple[str, str], ...]
    pairs: tuple[np.ndarray, np.ndarray] = field(compare=False)
    matched: int
    unmatched: int
    ambiguous: int
    examples: tuple[dict[str, Any], ...]
    direction: Direction


@dataclass(frozen=True)
class Findings:
    """Proposals below `DEFAULT_CONFIDENCE` are here too. `notes` are sentences for people."""

    keys: tuple[FoundKey, ...] = ()
    foreign_keys: tuple[FoundForeignKey, ...] = ()
    columns: tuple[FoundColumn, ...] = ()
    rows: tuple[FoundRows, ...] = ()
    notes: tuple[str, ...] = ()
