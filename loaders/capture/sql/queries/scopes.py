"""What names mean while a query is bound."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from sqlglot import Dialect, ErrorLevel, exp

from ....errors import shortened
from ....sql.text.redaction import redacted
from ...model import Flow
from ..model import Database, UntraceableError
from .functions import Functions
from .plans import Plan, Term

_LONGEST_TEXT = 300


class Bound(NamedTuple):
    """A query's plan, and its columns in order: each as the user knows it, and as the plan does."""

    plan: Plan
    labels: tuple[str, ...]
    columns: tuple[str, ...]


class Field(NamedTuple):
    """A column of a FROM clause."""

    table: str
    label: str
    value: exp.Expr
    starred: bool = True  # `*` gives it, and its bare name finds it
    system: bool = False  # as `rowid` is


class Nested(NamedTuple):
    """A subquery in an expression that has been bound, but not yet made a term."""

    bound: Bound
    test: str  # "", "ARRAY", "EXISTS", "IN", or a comparison with ANY or ALL
    reason: str


@dataclass
class CommonTable:
    node: exp.CTE
    scope: "Scope"
    reread: bool
    bound: Bound | None = None


@dataclass(frozen=True)
class Scope:
    fields: tuple[Field, ...] = ()
    outer: "Scope | None" = None
    tables: Mapping[str, CommonTable] = field(default_factory=dict)
    aliases: Mapping[str, exp.Expr] = field(default_factory=dict)  # of the SELECT list, in DuckDB
    windows: Mapping[str, exp.Window] = field(default_factory=dict)
    via: str | None = None  # the alias of the view that is being read
    repeated: bool = False  # within a subquery that is evaluated again to find its rows

    def find(self, table: str | None, label: str) -> exp.Expr | None:
        """At this level only."""
        named = [each for each in self.fields if each.label == label]
        if table is not None:
            found = [each for each in named if each.table == table]
        else:
            found = [each for each in named if each.starred]
            found = found or [each for each in named if each.system]
        if len({each.table for each in found}) > 1:
            raise UntraceableError(f"the column name {label} is ambiguous")
        return found[0].value if found else None

    def levels(self) -> Iterator["Scope"]:
        scope = self
        while scope:
            yield scope
            scope = scope.outer


class Context:
    """What lasts for the binding of one statement."""

    def __init__(
        self,
        db: Database,
        place: Callable[[exp.Expr], str],
        query: Callable[["Context", exp.Expr, Scope], Bound],
    ) -> None:
        self.db = db
        self.duckdb = db.dialect == "duckdb"
        self.functions = Functions(db)
        self.nested: dict[str, Nested] = {}
        self.flows: dict[str, tuple[Flow, ...]] = {}  # of each computed column
        self.untyped: dict[str, Term] = {}
        self.types: dict[str, str | None] = {}  # of the columns of tables
        self.spellings: dict[str, set[str]] = {}  # of each name that has been folded
        self.presumed = False  # the plan rests on what only the database can confirm
        self._place = place
        self._query = query
        self._numbers = count()
        self._generator = Dialect.get_or_raise(db.dialect).generator(
            comments=False, unsupported_level=ErrorLevel.RAISE
        )

    def query(self, node: exp.Expr, scope: Scope) -> Bound:
        return self._query(self, node, scope)

    def name(self, kind: str = "c") -> str:
        return f"_{kind}{next(self._numbers)}"

    def define(self, term: Term) -> str:
        name = self.name()
        self.flows[name] = term.flows
        if term.untyped:
            self.untyped[name] = term
        return name

    def fold(self, identifier: exp.Expr | str) -> str:
        """A name as the database compares it. Text is a name as the database spells it."""
        name = identifier if isinstance(identifier, str) else identifier.name
        self.spellings.setdefault(name.lower(), set()).add(name)
        exact = isinstance(identifier, str) or identifier.args.get("quoted")
        return name if exact and not self.duckdb else name.lower()

    def sql(self, node: exp.Expr, copy: bool = True) -> str:
        return self._generator.generate(node, copy=copy)

    def text(self, node: exp.Expr) -> str:
        """For people."""
        text = self.sql(node)
        return shortened(redacted(text) if "'" in text else text, _LONGEST_TEXT)

    def reason(self, node: exp.Expr, clause: str, text: str | None = None) -> str:
        said = f"{clause} {self.text(node) if text is None else text}"
        return f"{self._place(node)}: {said.strip()}"


def reference(name: str) -> exp.Column:
    return exp.Column(this=exp.Identifier(this=name, quoted=False))


def refuse_others(node: exp.Expr, *known: str) -> None:
    """A clause that is passed over would change the result."""
    for key, value in node.args.items():
        if value and key not in known:
            clause = {"locks": "FOR UPDATE", "sample": "a sample"}.get(key, key.strip("_").upper())
            raise UntraceableError(f"it uses {clause}")
