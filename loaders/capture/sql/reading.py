"""The database as the tracing of one statement sees it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from sqlglot import exp
from sqlglot.errors import SqlglotError

from ...records import Column
from ...sql.text.lexing import lex
from ...sql.text.scanning import find
from ..model import Hop, Positions, Relation, passed_on
from .engines import Engine, Entry
from .files import file_read, loaded
from .ledger import Ledger, State
from .matching import located
from .model import BaseTable, TracedQuery, UntraceableError, View
from .parsing import parse
from .queries import trace_query
from .statements import words_of

TARGET = "target"  # in a table's `meta`: its row's id may be selected
_CALL = re.compile(r"(\w+)\"?\(")
_TOKEN = re.compile(r"""(?:'[^']*')+|(?:"[^"]*")+|[\w.]+|[(),]|[^\w\s(),.'"]+""")


class Reading:
    """A `Database`. Use it inside a transaction, and inside the engine's `scratch`."""

    def __init__(self, engine: Engine, ledger: Ledger, at: str = "") -> None:
        self.engine, self.ledger, self._at = engine, ledger, at
        self._files: dict[str, BaseTable] = {}  # by the helper table that holds each one's rows
        self._copies: dict[str, Entry] = {}  # by the SQL that reads a file
        self._read: dict[Entry, State] = {}
        self._horizon = ledger.watch(engine)

    @property
    def dialect(self) -> Literal["duckdb", "postgres"]:
        return self.engine.dialect

    def trace(self, query: exp.Expr, place: Callable[[exp.Expr], str]) -> TracedQuery:
        """Its steps are several queries, so they must all have seen the same rows."""
        if setting := self.engine.disorder(storing=False):
            raise UntraceableError(setting)
        traced = trace_query(query, self, place)
        if self._horizon is not None and self.engine.horizon() != self._horizon:
            for entry, state in self._read.items():
                then, now = state.scan, self.ledger.scan(self.engine, entry)
                if not np.array_equal((then.ids, then.hashes), (now.ids, now.hashes)):
                    raise UntraceableError(f"{entry.name} was changed by others while it ran")
        return traced

    def check_meaning(self, text: str, query: exp.Expr) -> None:
        """Tracing runs a query as sqlglot writes it, and sqlglot may have misread the text."""
        again = query.sql(self.dialect, comments=False)
        is_verbatim = not re.search(r"[$\\]|--|/\*", text) and _tokens(text) == _tokens(again)
        if not (is_verbatim or self.engine.agree(text, again)):
            raise UntraceableError("part of its query could not be written out with its meaning")

    def resolve(self, table: exp.Table) -> BaseTable | View:
        if table.name in self._files:
            return self._files[table.name]
        entry = self.engine.find(table)
        if entry is None or entry.kind == "foreign":
            what = table.name or "a function"
            raise UntraceableError(f"it reads {what}, which is no table or view of the database")
        if entry.kind == "view":
            view = self.view(entry)
            self.ledger.books.views.pop(entry, None)
            return view
        self._read[entry] = self.ledger.current(self.engine, entry)
        base = self.base(self._read[entry], entry)
        return self._with_ids(base) if table.meta_get(TARGET) else base

    def _with_ids(self, base: BaseTable) -> BaseTable:
        own, hidden = base.relation, self.engine.id_columns
        hop = Hop(own, cells=passed_on(own.columns))
        relation = Relation(own.size, (*own.columns, *hidden), (hop,))
        return replace(base, relation=relation, columns=(*base.columns, *map(Column, hidden)))

    def base(self, state: State, entry: Entry) -> BaseTable:
        def positions(ids: Positions) -> Positions:
            found = located(ids, state.scan.ids)
            if ((found < 0) & (ids != -1)).any():
                raise UntraceableError(f"{entry.name} was changed by others while it ran")
            return found

        return BaseTable(state.relation, state.scan.columns, self.engine.row_id(entry), positions)

    def view(self, entry: Entry) -> View:
        if why := self.engine.shield(entry):
            raise UntraceableError(f"the view {entry.name} {why}")
        query = self._definition(entry, checked=True)
        self.check_calls(query)
        return View(self.engine.columns(entry), self.with_files(query))

    def with_files(self, query: exp.Expr) -> exp.Expr:
        """Files have no ids for their rows, so each is read into a table. It changes `query`."""
        for table in list(query.find_all(exp.Table)) if self.dialect == "duckdb" else ():
            if (read := file_read(table)) is None or self.engine.find(table):
                continue
            source = table.this.sql("duckdb")
            if source not in self._copies:
                helper = self._copies[source] = self.engine.helper(f"SELECT * FROM {source}")
                scan = self.ledger.scan(self.engine, helper)
                rows = self.ledger.rows(self.engine, helper, scan.columns)
                relation = loaded(self.ledger, read[1], scan.names, rows, self._at)
                self._files[helper.name] = self.base(State(relation, scan), helper)
            table.set("this", exp.to_identifier(self._copies[source].name))
            if not table.alias:
                table.set("alias", exp.TableAlias(this=exp.to_identifier(read[0], quoted=True)))
        return query

    def check_calls(self, tree: exp.Expr) -> None:
        """A function of the user's may read or write tables, and that would go unseen."""
        names = {each.name.lower() for each in tree.find_all(exp.Anonymous)}
        tables = {each.name.lower() for each in self.engine.entries()} | {"execute"}
        for name in sorted(names):
            seen, new = {name}, {name}
            while new := words_of(" ".join(self.engine.routines(new))) - seen:
                if new & tables:
                    raise UntraceableError(f"it calls {name}, which may read or write tables")
                seen |= new

    def is_volatile(self, tree: exp.Expr) -> bool:
        """Whether to evaluate it again may give another answer, or use up a sequence's values."""
        trees = self._with_views(tree)
        is_sampled = any(each.find(exp.TableSample) for each in trees)
        return is_sampled or self.engine.volatile(self._calls(trees))

    def advances_sequence(self, tree: exp.Expr) -> bool:
        return not self._calls(self._with_views(tree)).isdisjoint(("nextval", "setval"))

    def _calls(self, trees: Sequence[exp.Expr]) -> set[str]:
        texts = (each.sql(self.dialect) for each in trees if each.find(exp.Func))
        return {name.lower() for text in texts for name in _CALL.findall(text)}

    def _with_views(self, tree: exp.Expr) -> list[exp.Expr]:
        trees, seen = [tree], set()
        for each in trees:
            for entry in map(self.engine.find, each.find_all(exp.Table)):
                if entry and entry.kind == "view" and entry not in seen:
                    seen.add(entry)
                    trees.append(self._definition(entry))
        return trees

    def _definition(self, entry: Entry, *, checked: bool = False) -> exp.Expr:
        text = self.engine.definition(entry)
        lexemes = lex(text, self.dialect, 1, mends=False)
        if lexemes and lexemes[0].key == "CREATE":
            text = text[lexemes[find(lexemes, 0, ("AS",))].end :]
        text = text.strip().removesuffix(";")
        try:
            [query] = parse(text, self.dialect)
        except (SqlglotError, ValueError):
            raise UntraceableError(f"the view {entry.name} cannot be parsed") from None
        if checked:
            self.check_meaning(text, query)
        local = {each.alias.lower() for each in query.find_all(exp.CTE)}
        for table in query.find_all(exp.Table):
            is_local = not table.db and table.name.lower() in local
            if not is_local and (found := self.engine.find(table, entry)):
                table.set("db", exp.to_identifier(found.schema, quoted=True))
                table.set("catalog", exp.to_identifier(found.database, quoted=True))
        for node in query.walk():  # its lines are not the script's
            node.meta.pop("line", None)
        return query

    def describe(self, query: str) -> list[Column]:
        return self.engine.describe(query)

    def materialize(self, query: str) -> str:
        return self.engine.materialize(query)

    def integers(self, query: str) -> Sequence[Positions]:
        return self.engine.integers(query)


def _tokens(text: str) -> list[str]:
    found = _TOKEN.findall(text)
    return [each if each[0] in "'\"" or not each.isascii() else each.upper() for each in found]
