"""PostgreSQL, through psycopg or psycopg2."""

import io
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from sqlglot import exp

from ....records import Column
from ....sql.dialects import quote
from ...model import Positions
from . import postgres_catalog as catalog
from .base import HELPER, Contents, Engine, Entry, Outcome
from .postgres_values import SETTINGS, exported, read_contents

_IDLE, _FAILED = 0, 3  # libpq's states of a transaction
_EXPLAIN = "EXPLAIN (VERBOSE, COSTS OFF)"
# An operand's value has been cut to these fields already.
_FIELDS = re.compile(r"(?<='::interval)( (year|month|day|hour|minute|second|to))+(?=\))")


class Postgres(Engine):
    dialect = "postgres"
    id_columns = ("ctid", "tableoid")

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._is_psycopg2 = not hasattr(connection, "pgconn")
        self.error = sys.modules["psycopg2" if self._is_psycopg2 else "psycopg"].Error
        self._types: dict[int, str] = {}

    def _execute(self, text: str, parameters: Sequence[Any] = (), fetch: bool = True) -> Outcome:
        options = {} if self._is_psycopg2 else {"prepare": False}
        with self.connection.cursor() as cursor:
            cursor.execute(text, parameters or None, **options)
            rows = cursor.fetchall() if fetch and cursor.description is not None else ()
            return Outcome(cursor.rowcount, cursor.statusmessage, cursor.description, rows)

    def run(self, text: str, *, fetch: bool = False) -> Outcome:
        self.forget()
        return self._execute(text, fetch=fetch)

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        with self.attempt():
            return list(self._execute(query, parameters).rows)

    def in_transaction(self) -> bool:
        if self.connection.info.transaction_status == _IDLE and not self.connection.autocommit:
            self._execute("SELECT 1")  # the driver may begin one now
        return self.connection.info.transaction_status != _IDLE

    def aborted(self) -> bool:
        return bool(self.connection.closed) or self.connection.info.transaction_status == _FAILED

    @contextmanager
    def attempt(self, *, undo: bool = False) -> Iterator[None]:
        begin, keep = f"SAVEPOINT {HELPER}", f"RELEASE {HELPER}"
        revert = f"ROLLBACK TO {HELPER}; {keep}"
        if not self.in_transaction():
            begin, keep, revert = "BEGIN", "COMMIT", "ROLLBACK"
        self._execute(begin)
        try:
            yield
        except Exception as error:
            if self.connection.closed:
                raise
            self._execute(revert)
            self.forget()
            if isinstance(error, self.error):
                raise self.refusal(error) from error
            raise
        self._execute(revert if undo else keep)

    def _header(self, query: str) -> Any:
        return self._execute(f"SELECT * FROM ({query}\n) AS q LIMIT 0").description

    def describe(self, query: str) -> list[Column]:
        with self.attempt():
            found = [(each.name, each.type_code) for each in self._header(query)]
        if new := list({oid for _, oid in found} - self._types.keys()):
            self._types.update(self.rows(catalog.TYPES, new))
        return [Column(name, self._types[oid]) for name, oid in found]

    def agree(self, query: str, other: str) -> bool:
        with self.attempt(undo=True):
            if self._deparsed(query) == self._deparsed(other):
                return True
            # A plan evens out more, such as NOT IN, but leaves lists of VALUES and frames out.
            ours, theirs = (self._execute(f"{_EXPLAIN} {each}").rows for each in (query, other))
        plan = " ".join(line for (line,) in ours)
        is_framed = "WindowAgg" in plan and "range" in query.lower()
        return ours == theirs and "Values Scan" not in plan and not is_framed

    def _deparsed(self, query: str) -> str:
        self._execute(f"CREATE OR REPLACE TEMP VIEW {HELPER} AS SELECT FROM ({query}\n) AS q")
        [(text,)] = self._execute(f"SELECT pg_get_viewdef('{HELPER}'::regclass)").rows
        return _FIELDS.sub("", text)

    def integers(self, query: str) -> Sequence[Positions]:
        with self.attempt():
            return self._integers(query)

    def _integers(self, query: str) -> Sequence[Positions]:
        """They come as one value, which is many times quicker than as rows."""
        names = [f"c{index}" for index, _ in enumerate(self._header(query))]
        packed = " || ".join(f"int8send(coalesce({name}::bigint, -1))" for name in names)
        whole = f"SELECT string_agg({packed}, '') FROM ({query}\n) AS q({', '.join(names)})"
        [(data,)] = self._execute(whole).rows
        matrix = np.frombuffer(data or b"", ">i8").reshape(-1, len(names))
        return [column.astype(np.int64) for column in matrix.T]

    def fingerprints(self, query: str) -> Sequence[Positions]:
        with self.attempt(undo=True):
            self._execute(SETTINGS)
            return self._integers(query)

    def materialize(self, query: str) -> str:
        name = super().materialize(query)
        # Nothing else tells the planner of a temporary table. Arrays of ids are slow to sample.
        columns = self.rows(catalog.COLUMNS, name)
        if plain := [quote(column) for column, type in columns if not type.endswith("[]")]:
            self.rows(f"ANALYZE {name} ({', '.join(plain)})")
        return name

    def _list(self) -> list[Entry]:
        return [
            Entry(database, schema, name, kind, oid, self.session * temporary, stamp)
            for database, schema, name, kind, oid, temporary, stamp in self.rows(catalog.ENTRIES)
            if not name.startswith(HELPER)
        ]

    def find(self, table: exp.Table, within: Entry | None = None) -> Entry | None:
        if not all(isinstance(each, exp.Identifier) for each in table.parts) or not table.parts:
            return None
        name = ".".join(each.sql("postgres", comments=False) for each in table.parts)
        [(oid,)] = self._ask("SELECT to_regclass(%s)::oid", name)
        return next((each for each in self.entries() if each.oid == oid), None)

    def columns(self, entry: Entry) -> tuple[Column, ...]:
        return tuple(Column(*each) for each in self._ask(catalog.COLUMNS, entry.sql))

    def primary_key(self, entry: Entry) -> tuple[str, ...]:
        return tuple(name for (name,) in self._ask(catalog.KEY, entry.sql))

    def generated(self, entry: Entry) -> dict[str, str]:
        return dict(self._ask(catalog.GENERATED, entry.sql))

    def relatives(self, entry: Entry) -> list[int]:
        return [oid for (oid,) in self._ask(catalog.RELATIVES, entry.sql) if oid != entry.oid]

    def definition(self, view: Entry) -> str:
        return self._ask("SELECT pg_get_viewdef(%s::regclass)", view.sql)[0][0] or ""

    def shield(self, view: Entry) -> str | None:
        return next((why for (why,) in self._ask(catalog.SHIELD, view.sql)), None)

    def hides_rows(self, entry: Entry) -> bool:
        return self._ask("SELECT row_security_active(%s::regclass)", entry.sql)[0][0]

    def horizon(self) -> object:
        return self.rows(catalog.HORIZON)[0][0]

    def reactions(self, entry: Entry, *, inserting: bool) -> list[tuple[str, str]]:
        return self._ask(catalog.REACTIONS, entry.sql, inserting)

    def routines(self, words: set[str]) -> list[str]:
        return [code for (code,) in self.rows(catalog.ROUTINES, list(words))] if words else []

    def volatile(self, words: set[str]) -> bool:
        return bool(words and self.rows(catalog.VOLATILE, list(words)))

    def row_id(self, entry: Entry) -> Callable[[str], str]:
        family = [oid for (oid,) in self._ask(catalog.FAMILY, entry.sql)]

        def row_id(alias: str) -> str:
            place = f"CAST(CAST('x' || encode(tidsend({alias}.ctid), 'hex') AS BIT(48)) AS BIGINT)"
            if len(family) == 1:
                return place
            part = f"array_position(ARRAY{family}, CAST({alias}.tableoid AS BIGINT))"
            return f"({place} + {part} * {2**48})"

        return row_id

    def hashed(self, values: Sequence[str]) -> str:
        return f"hashtextextended(ROW({', '.join(values)})::text, 0)"

    def cast(self, value: str, type: str) -> str:
        return f"CAST({value} AS {type})"

    def contents(self, entry: Entry, columns: Sequence[Column]) -> Contents:
        names = [f"t.{quote(each.name)}" for each in columns]
        types = [each.type or "" for each in columns]
        id = "row_number() OVER ()" if entry.kind == "view" else self.row_id(entry)("t")
        values = ", ".join([id, self.hashed(names), *map(exported, names, types)])
        statement = f"COPY (SELECT {values} FROM {entry.sql} t) TO STDOUT (FORMAT csv)"
        data = io.BytesIO()
        with self.attempt(undo=True), self.connection.cursor() as cursor:
            self._execute(SETTINGS)
            if self._is_psycopg2:
                cursor.copy_expert(statement, data)
            else:
                with cursor.copy(statement) as blocks:
                    data.writelines(blocks)
        return read_contents(data.getbuffer(), types)

    def insert(self, statement: str, entry: Entry) -> tuple[Outcome, Positions | None]:
        """Rows go wherever there is room, so only RETURNING can tell which is which."""
        id = self.row_id(entry)("t")
        self.forget()
        added = f"WITH t AS ({statement} RETURNING ctid, tableoid)"
        [(data,)] = self._execute(f"{added} SELECT string_agg(int8send({id}), '') FROM t").rows
        ids = np.frombuffer(data or b"", ">i8").astype(np.int64)
        return Outcome(len(ids), f"INSERT 0 {len(ids)}"), ids
