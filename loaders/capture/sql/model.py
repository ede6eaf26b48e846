"""What the tracing of one query needs of a database, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from sqlglot import exp

from ...records import Column
from ..model import Positions, Relation


class UntraceableError(Exception):
    """The statement is to run unchanged. The text says why, as in "it has a recursive CTE"."""


@dataclass(frozen=True)
class BaseTable:
    """A table, temporary or not, as it stands while one statement runs."""

    relation: Relation
    columns: tuple[Column, ...]  # as the database spells them, and as `relation` has them
    row_id: Callable[[str], str]  # SQL for the BIGINT id of a row, given the table's quoted alias
    positions: Callable[[Positions], Positions]  # from ids to rows of `relation`. -1 stays -1


@dataclass(frozen=True)
class View:
    columns: tuple[Column, ...]
    query: exp.Expr


class Database(Protocol):
    """An open transaction."""

    @property
    def dialect(self) -> Literal["duckdb", "postgres"]: ...

    def resolve(self, table: exp.Table) -> BaseTable | View:
        """Raises UntraceableError for anything else."""
        ...

    def describe(self, query: str) -> list[Column]:
        """The names and types of a query's columns. It is not run."""
        ...

    def materialize(self, query: str) -> str:
        """Run a query into a temporary table that lasts for this statement. Its quoted name."""
        ...

    def integers(self, query: str) -> Sequence[Positions]:
        """Run a query whose columns are all integers, and give each one. NULL is -1."""
        ...


@dataclass(frozen=True)
class TracedQuery:
    """A query that has been evaluated, once.

    `SELECT {columns} FROM {table} ORDER BY {position}` gives the user's result, with its types
    and in its order. `position` is a BIGINT column that holds each row's position in `relation`.
    """

    table: str
    columns: tuple[str, ...]  # quoted, and named as it suits the tracing
    position: str
    relation: Relation  # its columns go with `columns`, one for one
