"""The questions that every engine answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple

from sqlglot import exp

from ....formats.tables import Value
from ....records import Column
from ....sql.dialects import quote
from ...model import Positions
from ..model import UntraceableError

HELPER = "_headwater_"  # starts the name of each table of our own
_NUMBERS = count(1)


@dataclass(frozen=True)
class Entry:
    """A table or a view in the database's catalog."""

    database: str
    schema: str
    name: str
    kind: Literal["table", "view", "foreign"] = field(compare=False)
    oid: int = field(compare=False)  # it outlasts a rename, but perhaps not the connection
    session: int = 0  # which connection's it is, if it is temporary
    stamp: str = field(default="", compare=False)  # if this changes, rows were written

    @property
    def dotted(self) -> str:
        return f"{self.database}.{self.schema}.{self.name}"

    @property
    def sql(self) -> str:
        return ".".join(map(quote, (self.database, self.schema, self.name)))


class Outcome(NamedTuple):
    """What the driver said of a statement. `rows` are there only if they were asked for."""

    rowcount: int = -1
    status: str | None = None  # PostgreSQL's, as in "INSERT 0 3"
    description: Any = None
    rows: Sequence[tuple[Any, ...]] = ()


class Contents(NamedTuple):
    """A table's rows, in the order of their ids."""

    ids: Positions
    hashes: Positions
    values: Callable[[], Iterator[list[list[Value]]]]  # blocks of rows, each column by column


class Engine(ABC):
    """The user's statements raise the driver's errors, and ours raise UntraceableError."""

    dialect: Literal["duckdb", "postgres"]
    error: type[Exception]
    id_columns: tuple[str, ...]  # the hidden columns that a row's id is made from

    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.session = next(_NUMBERS)
        self._helpers: list[str] = []
        self._entries: list[Entry] | None = None
        self._answers: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}

    @abstractmethod
    def run(self, text: str, *, fetch: bool = False) -> Outcome:
        """Run a statement as it stands."""

    @abstractmethod
    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]: ...

    @abstractmethod
    def in_transaction(self) -> bool: ...

    @abstractmethod
    def aborted(self) -> bool:
        """Whether an error has ended the transaction's use."""

    @abstractmethod
    def attempt(self) -> AbstractContextManager[None]:
        """Errors inside become UntraceableError, and spare the transaction where that can be."""

    @abstractmethod
    def describe(self, query: str) -> list[Column]: ...

    @abstractmethod
    def agree(self, query: str, other: str) -> bool:
        """Whether the database reads two queries as the same. Neither is run."""

    @abstractmethod
    def integers(self, query: str) -> Sequence[Positions]: ...

    @abstractmethod
    def find(self, table: exp.Table, within: Entry | None = None) -> Entry | None:
        """What a name stands for, in a statement or `within` a view."""

    @abstractmethod
    def columns(self, entry: Entry) -> tuple[Column, ...]: ...

    @abstractmethod
    def primary_key(self, entry: Entry) -> tuple[str, ...]: ...

    @abstractmethod
    def generated(self, entry: Entry) -> dict[str, str]:
        """The expression of each generated column."""

    @abstractmethod
    def definition(self, view: Entry) -> str:
        """A view's query, or its whole CREATE VIEW."""

    @abstractmethod
    def reactions(self, entry: Entry, *, inserting: bool) -> list[tuple[str, str]]:
        """What else a write to a table sets off: each one's kind, and text that names tables."""

    @abstractmethod
    def routines(self, words: set[str]) -> list[str]:
        """The code of the user's functions and procedures of these names."""

    @abstractmethod
    def volatile(self, words: set[str]) -> bool:
        """Whether a function of one of these names may answer differently when called again."""

    @abstractmethod
    def row_id(self, entry: Entry) -> Callable[[str], str]: ...

    @abstractmethod
    def hashed(self, values: Sequence[str]) -> str:
        """SQL for a BIGINT hash of some values. Ask for it through `fingerprints`."""

    @abstractmethod
    def cast(self, value: str, type: str) -> str: ...

    @abstractmethod
    def contents(self, entry: Entry, columns: Sequence[Column]) -> Contents: ...

    @abstractmethod
    def insert(self, statement: str, entry: Entry) -> tuple[Outcome, Positions | None]:
        """Run an INSERT. The new rows' ids in the order of its query, unless they rise with it."""

    @abstractmethod
    def _list(self) -> list[Entry]: ...

    def fingerprints(self, query: str) -> Sequence[Positions]:
        """As `integers`, for a query with hashes, which no setting of the session may sway."""
        return self.integers(query)

    def relatives(self, entry: Entry) -> list[int]:
        """The oids of the tables that share rows with one, as partitions do."""
        return []

    def shield(self, view: Entry) -> str | None:
        """Why a view's query, run as our own, might not give what the view does."""
        return None

    def hides_rows(self, entry: Entry) -> bool:
        """Whether a table may have rows that this login is not shown."""
        return False

    def horizon(self) -> object:
        """It changes when others commit. None if their work is hidden until we do."""
        return None

    def forget_functions(self) -> None:
        """One has been made or replaced."""
        return

    def is_violation(self, error: BaseException | None) -> bool:
        """Whether it is a constraint's error, which the user's own text would have met too."""
        return False

    def disorder(self, *, storing: bool) -> str | None:
        """The setting, if any, by which rows are sorted or stored in another order than usual."""
        return None

    def spent(self) -> object:
        """It changes with whatever a rollback would not give back."""
        return None

    def entries(self) -> list[Entry]:
        if self._entries is None:
            self._entries = self._list()
        return self._entries

    def forget(self) -> None:
        """The catalog may have changed."""
        self._entries, self._answers = None, {}

    def _ask(self, query: str, *parameters: str | bool) -> list[tuple[Any, ...]]:
        """As `rows`, for a question about the catalog, which is asked once until `forget`."""
        if (key := (query, *parameters)) not in self._answers:
            self._answers[key] = self.rows(query, *parameters)
        return self._answers[key]

    def materialize(self, query: str) -> str:
        name = quote(f"{HELPER}{next(_NUMBERS)}")
        self.rows(f"CREATE TEMPORARY TABLE {name} AS {query}")
        self._helpers.append(name)
        return name

    def helper(self, query: str) -> Entry:
        """As `materialize`, for a table that is then read as any other is."""
        name = self.materialize(query).strip('"')
        if self.dialect == "duckdb":
            return Entry("temp", "main", name, "table", 0, self.session)
        [(database,)] = self.rows("SELECT current_database()")
        return Entry(database, "pg_temp", name, "table", 0, self.session)

    @contextmanager
    def scratch(self) -> Iterator[None]:
        """What is materialized inside is dropped at the end."""
        try:
            yield
        finally:
            helpers, self._helpers = self._helpers, []
            try:
                if helpers:
                    self.rows(";".join(f"DROP TABLE IF EXISTS {name}" for name in helpers))
            except (UntraceableError, self.error):
                if not self.aborted():
                    raise

    def refusal(self, error: Exception) -> UntraceableError:
        """The message is left out, since it may quote a value, and gaps are stored."""
        return UntraceableError(f"the database refused to trace it ({type(error).__name__})")
