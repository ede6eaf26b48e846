"""What the user's connection says of its database. Its transaction is left as it was."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import sqlalchemy

from ...records import Name
from ...sql.dialects import quote
from ...sql.live.address import parse_url
from ...sql.live.platforms import platform_of
from .borrowing import borrowed
from .journal import Place


class Database:
    """One of which nothing is known. Its tables go into the run's own namespace."""

    namespace = ""
    name: str | None = None
    schema: str | None = None
    platform = platform_of("")

    def place(self, schema: str | None, table: str) -> Place:
        """Under the name that reading the database's schemas gives it."""
        found = self._spelled(schema, table)
        parts = [self.name, schema or self.schema, found or table][-self.platform.parts :]
        key = self._key(schema, found) if found else ()
        return Place(Name(self.namespace, ".".join(filter(None, parts))), key=key)

    def rows(self, schema: str | None, table: str) -> Any:
        """All of a table, or None if there is no such table."""
        found = self._spelled(schema, table)
        return self._rows(schema, found) if found else None

    def _spelled(self, schema: str | None, table: str) -> str | None:
        names = self._tables(schema)
        alike = (each for each in names if each.lower() == table.lower())
        exact = table in names or self.platform.scheme == "postgres"
        return (table if table in names else None) if exact else next(alike, None)

    def _tables(self, schema: str | None) -> list[str]:
        return []

    def _key(self, schema: str | None, table: str) -> tuple[str, ...]:
        return ()

    def _rows(self, schema: str | None, table: str) -> Any:
        return None


class _Sqlite(Database):
    platform = platform_of("sqlite")

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        file = self._ask("SELECT file FROM pragma_database_list WHERE name = 'main'")[0]
        self.namespace = f"sqlite://{Path(file).name}" if file else ""

    def _ask(self, sql: str, *parameters: str) -> list[Any]:
        with closing(self._connection.cursor()) as cursor:
            cursor.row_factory = None
            return [row[0] for row in cursor.execute(sql, parameters)]

    def _tables(self, schema: str | None) -> list[str]:
        return self._ask("SELECT name FROM sqlite_master WHERE type = 'table'")

    def _key(self, schema: str | None, table: str) -> tuple[str, ...]:
        return tuple(self._ask("SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk", table))

    def _rows(self, schema: str | None, table: str) -> Any:
        with closing(self._connection.cursor()) as cursor:
            cursor.row_factory = None
            rows = cursor.execute(f"SELECT * FROM {quote(table)}").fetchall()
            return pd.DataFrame(rows, columns=[e[0] for e in cursor.description], dtype=object)


class _DuckDb(Database):
    platform = platform_of("duckdb")

    def __init__(self, connection: Any) -> None:
        self._cursor = connection  # a cursor of its own, so that no pending result is lost
        self.name, self.schema, file = connection.execute(
            "SELECT database_name, current_schema(), path FROM duckdb_databases() "
            "WHERE database_name = current_database()"
        ).fetchone()
        self.namespace = f"duckdb://{Path(file).name}" if file else ""

    def _ask(self, what: str, schema: str | None, more: str = "", *parameters: str) -> list[Any]:
        sql = f"SELECT {what} WHERE database_name = ? AND schema_name = ? {more}"
        found = self._cursor.execute(sql, [self.name, schema or self.schema, *parameters])
        return [row[0] for row in found.fetchall()]

    def _tables(self, schema: str | None) -> list[str]:
        return self._ask("table_name FROM duckdb_tables()", schema)

    def _key(self, schema: str | None, table: str) -> tuple[str, ...]:
        which = "AND table_name = ? AND constraint_type = 'PRIMARY KEY'"
        found = self._ask("constraint_column_names FROM duckdb_constraints()", schema, which, table)
        return tuple(found[0]) if found else ()

    def _rows(self, schema: str | None, table: str) -> Any:
        return self._cursor.execute(f"SELECT * FROM {quote(table)}").df()


class _Alchemy(Database):
    def __init__(self, connection: sqlalchemy.Connection) -> None:
        self._connection, self._inspector = connection, sqlalchemy.inspect(connection)
        url = connection.engine.url
        self.platform = platform_of(url.get_backend_name())
        self.schema = self._inspector.default_schema_name
        if self.platform.scheme != "sqlite" or url.database not in (None, "", ":memory:"):
            address = parse_url(url.render_as_string(hide_password=False))
            self.namespace = address.namespace
            self.name = address.path.stem if address.path else address.database

    def _tables(self, schema: str | None) -> list[str]:
        return self._inspector.get_table_names(schema)

    def _key(self, schema: str | None, table: str) -> tuple[str, ...]:
        return tuple(self._inspector.get_pk_constraint(table, schema)["constrained_columns"])

    def _rows(self, schema: str | None, table: str) -> Any:
        query = sqlalchemy.select(sqlalchemy.text("*"))
        found = self._connection.execute(query.select_from(sqlalchemy.table(table, schema=schema)))
        return pd.DataFrame(list(map(tuple, found)), columns=list(found.keys()), dtype=object)


@contextmanager
def database(given: Any) -> Iterator[Database]:
    with ExitStack() as stack:
        if isinstance(given, str):
            given = sqlalchemy.create_engine(given)
            stack.callback(given.dispose)
        if isinstance(given, sqlalchemy.Engine | sqlalchemy.Connection):
            yield _Alchemy(stack.enter_context(borrowed(given)))
        elif isinstance(given, sqlite3.Connection):
            yield _Sqlite(given)
        elif type(given).__name__ == "DuckDBPyConnection":
            yield _DuckDb(stack.enter_context(given.cursor()))
        else:
            yield Database()
