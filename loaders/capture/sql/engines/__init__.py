"""What capture asks of each kind of database, over a connection that may be someone else's."""

from typing import Any

from .base import Engine, Entry, Outcome

__all__ = ["Engine", "Entry", "Outcome", "engine_of"]


def engine_of(connection: Any) -> Engine:
    """For a connection of duckdb, psycopg or psycopg2. Keep one for as long as the connection."""
    if hasattr(connection, "extract_statements"):
        from .duck import DuckDB

        return DuckDB(connection)
    from .postgres import Postgres

    return Postgres(connection)
