"""What a database says that it holds, before it is named for the catalog."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ...records import Column, Record


@dataclass(frozen=True)
class Live:
    name: str  # of the source: the URL, with no login or secrets
    records: tuple[Record, ...]
    warnings: tuple[str, ...] = ()


class Reference(NamedTuple):
    """A foreign key."""

    columns: tuple[str, ...]
    schema: str
    table: str
    referenced: tuple[str, ...]


@dataclass(frozen=True)
class Relation:
    """A table or a view."""

    schema: str
    name: str
    columns: tuple[Column, ...] | None  # None: the database cannot tell them
    comment: str | None = None
    key: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()
    is_view: bool = False
    definition: str | None = None  # a query, or a whole CREATE VIEW


@dataclass
class Inventory:
    database: str | None
    relations: list[Relation] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
