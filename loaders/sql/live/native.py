"""What SQLAlchemy does not tell in bulk, or in the database's own words."""

from dataclasses import dataclass, field

from sqlalchemy import Connection, text
from sqlalchemy.exc import DBAPIError

_POSTGRES_TYPES = """
    SELECT c.relname, a.attname, format_type(a.atttypid, a.atttypmod)
    FROM pg_attribute a
    JOIN pg_class c ON c.oid = a.attrelid
    JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = :schema AND c.relkind IN ('r', 'p', 'f', 'v', 'm') AND a.attnum > 0
"""
_POSTGRES_VIEWS = """
    SELECT c.relname, pg_get_viewdef(c.oid, true)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = :schema AND c.relkind IN ('v', 'm')
"""
_SQLITE_TYPES = "SELECT name, type FROM pragma_table_xinfo(:table)"
_CURRENT_DATABASE = {"postgresql": "SELECT current_database()", "mssql": "SELECT db_name()"}


@dataclass
class Native:
    types: dict[tuple[str, str], str] = field(default_factory=dict)  # by table and column
    definitions: dict[str, str] = field(default_factory=dict)


def begin(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # With nothing else on the path, a definition gives the schema of every table.
        connection.exec_driver_sql("SET LOCAL search_path = pg_catalog")
        # Printing a view waits for any migration that holds one of its tables.
        connection.exec_driver_sql("SET LOCAL lock_timeout = '10s'")


def current_database(connection: Connection) -> str | None:
    query = _CURRENT_DATABASE.get(connection.dialect.name)
    return connection.scalar(text(query)) if query else None


def native(connection: Connection, schema: str, tables: list[str]) -> Native:
    found = Native()
    if connection.dialect.name == "postgresql":
        for table, column, kind in connection.execute(text(_POSTGRES_TYPES), {"schema": schema}):
            found.types[table, column] = kind
        for view, query in connection.execute(text(_POSTGRES_VIEWS), {"schema": schema}):
            found.definitions[view] = query
    elif connection.dialect.name == "sqlite":
        for table in tables:
            try:
                rows = connection.execute(text(_SQLITE_TYPES), {"table": table}).all()
            except DBAPIError:
                continue
            found.types |= {(table, column): kind for column, kind in rows}
    return found
