"""The database as the tracing of one statement sees it."""

from collections.abc import Sequence
from typing import Literal

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from ...records import Column
from ..model import Positions
from .engines import Engine, Entry
from .ledger import Ledger, State
from .matching import located
from .model import BaseTable, UntraceableError, View


class Reading:
    """A `Database`. Use it inside a transaction, and inside the engine's `scratch`."""

    def __init__(self, engine: Engine, ledger: Ledger) -> None:
        self.engine, self.ledger = engine, ledger

    @property
    def dialect(self) -> Literal["duckdb", "postgres"]:
        return self.engine.dialect

    def resolve(self, table: exp.Table) -> BaseTable | View:
        entry = self.engine.find(table)
        if entry is None or entry.kind == "foreign":
            what = table.name or "a function"
            raise UntraceableError(f"it reads {what}, which is no table or view of the database")
        if entry.kind == "view":
            return self._view(entry)
        return self.base(self.ledger.current(self.engine, entry), entry)

    def base(self, state: State, entry: Entry) -> BaseTable:
        def positions(ids: Positions) -> Positions:
            found = located(ids, state.scan.ids)
            if ((found < 0) & (ids != -1)).any():
                raise UntraceableError(f"{entry.name} was changed by others while it ran")
            return found

        return BaseTable(state.relation, state.scan.columns, self.engine.row_id(entry), positions)

    def _view(self, entry: Entry) -> View:
        try:
            tree = sqlglot.parse_one(self.engine.definition(entry), read=self.dialect)
        except SqlglotError:
            raise UntraceableError(f"the view {entry.name} cannot be parsed") from None
        query = tree.expression if isinstance(tree, exp.Create) else tree
        local = {each.alias.lower() for each in query.find_all(exp.CTE)}
        for table in query.find_all(exp.Table):
            is_local = not table.db and table.name.lower() in local
            if not is_local and (found := self.engine.find(table, entry)):
                table.set("db", exp.to_identifier(found.schema, quoted=True))
                table.set("catalog", exp.to_identifier(found.database, quoted=True))
        self.ledger.books.views.pop(entry, None)
        name = None if entry.session else self.ledger.name(entry)
        return View(name, self.engine.columns(entry), query)

    def describe(self, query: str) -> list[Column]:
        return self.engine.describe(query)

    def materialize(self, query: str) -> str:
        return self.engine.materialize(query)

    def integers(self, query: str) -> Sequence[Positions]:
        return self.engine.integers(query)
