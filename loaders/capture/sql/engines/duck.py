"""DuckDB, which has no savepoints: an error while a query runs ends the transaction."""

import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import sqlglot
from sqlglot import exp

from ....formats.tables import Value, to_value
from ....formats.tables.arrow import arrow_values
from ....records import Column
from ....sql.dialects import quote
from ...model import Positions
from ..model import UntraceableError
from .base import HELPER, Contents, Engine, Entry, Outcome

_VERSION = int(duckdb.__version__.partition(".")[0])
_LENIENT = "SET current_transaction_invalidation_policy = 'SYNTACTIC_ERRORS_DO_NOT_INVALIDATE'"
_ENTRIES = """
    SELECT database_name, schema_name, table_name, 'table', table_oid, temporary, has_primary_key
    FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, 'view', view_oid, temporary, false
    FROM duckdb_views() WHERE NOT internal
"""
_SETTINGS = """
    SELECT current_database(), current_schema(), current_setting('search_path'),
        current_setting('preserve_insertion_order'), current_setting('default_order')
"""
_HERE = "database_name = ? AND schema_name = ?"
_KEYS = """
    SELECT table_oid, constraint_column_names FROM duckdb_constraints()
    WHERE constraint_type = 'PRIMARY KEY'
"""
_FUNCTIONS = """
    SELECT lower(function_name), macro_definition FROM duckdb_functions()
    WHERE stability = 'VOLATILE' OR (macro_definition IS NOT NULL AND NOT internal)
"""
# Arrow has no faithful type for these.
_AS_TEXT: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("HUGEINT", "UHUGEINT", "BIGNUM", "VARINT"), int),
    **dict.fromkeys(("BIT", "UUID", "TIME WITH TIME ZONE", "TIME_NS", "VARIANT"), str),
    "INTERVAL": lambda text: timedelta(seconds=float(text)),
}
_GENERATED = (exp.ComputedColumnConstraint, exp.GeneratedAsIdentityColumnConstraint)
_READINGS = (
    "json_serialize_sql(?::VARCHAR)",
    "json_serialize_plan(?::VARCHAR)",
    "json_serialize_plan(?::VARCHAR, optimize := true)",
)
_WRITE = re.compile(r"(CREATE|INSERT|UPDATE|DELETE|MERGE)\b[^;]*$", re.IGNORECASE)
_PLACES = re.compile(r'"query_location\w*":\d+,?')
_LABELS = re.compile(r'"alias":"(?:[^"\\]|\\.)*",?')  # in a plan, columns go by their numbers
_BLOCK_ROWS = 4096


class DuckDB(Engine):
    dialect = "duckdb"
    error = duckdb.Error
    id_columns = ("rowid",)
    _is_lenient = False

    def forget(self) -> None:
        super().forget()
        self._is_lenient = False

    def run(self, text: str, *, fetch: bool = False) -> Outcome:
        stays_lenient = self._is_lenient and _WRITE.match(text) is not None
        self.forget()
        self._is_lenient = stays_lenient
        result = self.connection.execute(text)
        count, description = result.rowcount, result.description
        if fetch or [each[0] for each in description or ()] == ["Count"]:
            return Outcome(count, description=description, rows=result.fetchall())
        if description:
            _arrow(result)  # a query runs only as far as it is read
        return Outcome(description=description)

    def rows(self, query: str, *parameters: Any) -> list[tuple[Any, ...]]:
        with self.attempt():
            return self.connection.execute(query, parameters or None).fetchall()

    def in_transaction(self) -> bool:
        try:
            ids = [self.connection.execute("SELECT txid_current()").fetchall() for _ in range(2)]
        except duckdb.Error:  # it is in one that has failed
            return True
        return ids[0] == ids[1]

    def aborted(self) -> bool:
        try:
            self.connection.execute("SELECT 1").fetchall()
        except duckdb.Error:
            return True
        return False

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            # In DuckDB 2, even a name that does not bind would end the transaction.
            if _VERSION >= 2 and not self._is_lenient:
                self.connection.execute(_LENIENT)
                self._is_lenient = True
            yield
        except duckdb.Error as error:
            raise self.refusal(error) from error

    def describe(self, query: str) -> list[Column]:
        return [Column(name, type) for name, type, *_ in self.rows(f"DESCRIBE {query}")]

    def agree(self, query: str, other: str) -> bool:
        """The surest and cheapest evidence goes first. Optimizing evens out more."""
        for ask in _READINGS:
            ours, theirs = self.rows(f"SELECT {ask}, {ask}", query, other)[0]
            if ours.startswith('{"error":false') and _meaning(ours) == _meaning(theirs):
                return True
        return False

    def integers(self, query: str) -> Sequence[Positions]:
        with self.attempt():
            return list(map(_integers, _arrow(self.connection.execute(query)).columns))

    def _list(self) -> list[Entry]:
        return [
            Entry(database, schema, name, kind, oid, self.session * temporary)
            for database, schema, name, kind, oid, temporary, _ in self._ask(_ENTRIES)
            if not name.startswith(HELPER)
        ]

    def find(self, table: exp.Table, within: Entry | None = None) -> Entry | None:
        if not isinstance(table.this, exp.Identifier):
            return None
        name, schema, database = table.name.lower(), table.db.lower(), table.catalog.lower()
        named = {
            (each.database.lower(), each.schema.lower()): each
            for each in self.entries()
            if each.name.lower() == name
        }
        path = self._path(within) if named else []
        if database:
            path = [(database, schema)]
        elif schema:
            own = [each for each in path if each[0] == schema]
            path = [*((each, schema) for each, _ in path), *own, (schema, "main")]
        return next((named[each] for each in path if each in named), None)

    def _path(self, view: Entry | None) -> list[tuple[str, str]]:
        [(database, schema, setting, *_)] = self._ask(_SETTINGS)
        path = [("temp", "main")]
        path += [(view.database, view.schema), (view.database, "main")] if view else []
        path.append((database, schema))
        for item in filter(None, setting.replace('"', "").split(",")):
            first, _, last = item.rpartition(".")
            path.append((first or database, last))
        return [(a.lower(), b.lower()) for a, b in (*path, (database, "main"))]

    def columns(self, entry: Entry) -> tuple[Column, ...]:
        """A relation is only bound, which is many times quicker than DESCRIBE."""
        if (key := ("columns", entry)) not in self._answers:
            with self.attempt():
                bound = self.connection.sql(f"SELECT * FROM {entry.sql}")
                self._answers[key] = list(zip(bound.columns, map(str, bound.types), strict=True))
        return tuple(Column(*each) for each in self._answers[key])

    def primary_key(self, entry: Entry) -> tuple[str, ...]:
        name = (entry.database, entry.schema, entry.name)
        keyed = [each[4] for each in self._ask(_ENTRIES) if each[:3] == name and each[-1]]
        return tuple(dict(self._ask(_KEYS)).get(keyed[0], ())) if keyed else ()

    def generated(self, entry: Entry) -> dict[str, str]:
        query = f"SELECT sql FROM duckdb_tables() WHERE {_HERE} AND table_name = ?"
        [(text,)] = self._ask(query, entry.database, entry.schema, entry.name)
        if " GENERATED ALWAYS AS" not in text:
            return {}
        return {
            column.name: (rule.args.get("expression") or rule.this).unnest().sql("duckdb")
            for column in sqlglot.parse_one(text, read="duckdb").find_all(exp.ColumnDef)
            for rule in column.find_all(*_GENERATED)
        }

    def definition(self, view: Entry) -> str:
        query = f"SELECT sql FROM duckdb_views() WHERE {_HERE} AND view_name = ?"
        return self._ask(query, view.database, view.schema, view.name)[0][0]

    def reactions(self, entry: Entry, *, inserting: bool) -> list[tuple[str, str]]:
        if _VERSION < 2:
            return []
        query = f"SELECT 'a trigger', sql FROM duckdb_triggers() WHERE {_HERE} AND table_name = ?"
        return self._ask(query, entry.database, entry.schema, entry.name)

    def routines(self, words: set[str]) -> list[str]:
        return [body for word in words if (body := self._functions.get(word))]

    def volatile(self, words: set[str]) -> bool:
        """A macro is taken to be, unless all that it calls is known not to be."""
        functions = self._functions if words else {}
        called = [functions[word] for word in words if word in functions]
        return any(
            body is None or not functions.keys().isdisjoint(re.findall(r"\w+", body.lower()))
            for body in called
        )

    @cached_property
    def _functions(self) -> dict[str, str | None]:
        return dict(self.rows(_FUNCTIONS))

    def forget_functions(self) -> None:
        with suppress(AttributeError):
            del self._functions

    def is_violation(self, error: BaseException | None) -> bool:
        return isinstance(error, duckdb.ConstraintException)

    def disorder(self, *, storing: bool) -> str | None:
        *_, is_kept, order = self._ask(_SETTINGS)[0]
        if order.upper().startswith("DESC"):
            return "default_order is DESC"
        return "preserve_insertion_order is off" if storing and not is_kept else None

    def spent(self) -> object:
        query = "SELECT sequence_oid, last_value FROM duckdb_sequences() WHERE last_value NOTNULL"
        return set(self.rows(query))

    def row_id(self, entry: Entry) -> Callable[[str], str]:
        if any(each.name.lower() == "rowid" for each in self.columns(entry)):
            raise UntraceableError(f"{entry.name} has a column named rowid, which hides its ids")
        return lambda alias: f"{alias}.rowid"

    def hashed(self, values: Sequence[str]) -> str:
        return f"CAST(hash({', '.join(values) or 0}) >> 1 AS BIGINT)"

    def cast(self, value: str, type: str) -> str:
        return f"TRY_CAST({value} AS {type})"

    def contents(self, entry: Entry, columns: Sequence[Column]) -> Contents:
        names = [f"t.{quote(each.name)}" for each in columns]
        id = "row_number() OVER ()" if entry.kind == "view" else "t.rowid"
        types = [each.type or "" for each in columns]
        values = map(_portable, names, types)
        query = f"SELECT {id}, {self.hashed(names)}, {', '.join(values)} FROM {entry.sql} t"
        with self.attempt():
            table = _arrow(self.connection.execute(query))
        ids, hashes = _integers(table.column(0)), _integers(table.column(1))
        if (np.diff(ids) < 0).any():
            order = np.argsort(ids)
            table, ids, hashes = table.take(order), ids[order], hashes[order]
        table = table.select(range(2, table.num_columns))

        def blocks() -> Iterator[list[list[Value]]]:
            for batch in table.to_batches(_BLOCK_ROWS):
                yield list(map(_values, batch.columns, types))

        return Contents(ids, hashes, blocks)

    def insert(self, statement: str, entry: Entry) -> tuple[Outcome, Positions | None]:
        return self.run(statement), None


def _meaning(serialized: str) -> str:
    text = _PLACES.sub("", serialized)
    return _LABELS.sub("", text) if text.startswith('{"error":false,"plans"') else text


def _arrow(result: Any) -> Any:
    read = getattr(result, "to_arrow_table", None) or result.fetch_arrow_table
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # DuckDB 2 prefers its relational API
        return read()


def _integers(column: Any) -> Positions:
    column = column.cast(pa.int64())
    return (column.fill_null(-1) if column.null_count else column).to_numpy()


def _portable(value: str, type: str) -> str:
    value = f"epoch({value})" if type == "INTERVAL" else value
    return f"CAST({value} AS VARCHAR)" if type in _AS_TEXT else value


def _values(array: Any, type: str) -> list[Value]:
    if read := _AS_TEXT.get(type):
        return [None if text is None else to_value(read(text)) for text in array.to_pylist()]
    if pa.types.is_timestamp(array.type) and array.type.tz:  # the session's, which may differ
        array = array.cast(pa.timestamp(array.type.unit, "UTC"))
    try:
        return arrow_values(array)
    except (OverflowError, ValueError):  # a date that Python cannot hold, such as infinity
        return [_value(array.slice(index, 1)) for index in range(len(array))]


def _value(single: Any) -> Value:
    try:
        return arrow_values(single)[0]
    except (OverflowError, ValueError):
        with duckdb.connect() as connection:
            cell = connection.from_arrow(pa.table({"cell": single}))
            return cell.project("CAST(cell AS VARCHAR)").fetchall()[0][0]
