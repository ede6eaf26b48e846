"""The tables and views of a DuckDB file, through its own package, which needs no dialect."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import duckdb

from ...errors import InputError
from ...records import Column
from .address import Address
from .definitions import with_schemas
from .model import Inventory, Reference, Relation

Place = tuple[str, str]  # a schema and a table

_OURS = "WHERE database_name = current_database()"
_SCHEMAS = f"SELECT schema_name FROM duckdb_schemas() {_OURS} AND schema_name <> 'pg_catalog'"
_RELATIONS = f"""
    SELECT schema_name, table_name, comment, NULL FROM duckdb_tables() {_OURS}
    UNION ALL
    SELECT schema_name, view_name, comment, sql FROM duckdb_views() {_OURS} AND NOT internal
    ORDER BY 1, 2
"""
_COLUMNS = f"""
    SELECT schema_name, table_name, column_name, data_type, comment
    FROM duckdb_columns() {_OURS} AND NOT internal ORDER BY column_index
"""
_KEYS = f"""
    SELECT schema_name, table_name, constraint_column_names,
           referenced_table, referenced_column_names
    FROM duckdb_constraints() {_OURS} AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')
    ORDER BY constraint_index
"""


def inventory(address: Address, schemas: Sequence[str]) -> Inventory:
    offline: dict[str, Any] = {"autoinstall_known_extensions": False}
    try:
        with duckdb.connect(str(address.path), read_only=True, config=offline) as connection:
            known = [name for (name,) in connection.execute(_SCHEMAS).fetchall()]
            chosen = address.chosen(known, schemas)
            [(database,)] = connection.execute("SELECT current_database()").fetchall()
            relations = list(_relations(connection))
    except duckdb.Error as error:
        busy = "lock" in str(error) or isinstance(error, duckdb.ConnectionException)
        cure = " Close whatever has it open for writing." if busy else ""
        raise InputError(f"Cannot read {address.shown()}: {address.reason(error)}.{cure}") from None
    places = {(each.schema.lower(), each.name.lower()) for each in relations}
    wanted = (each for each in relations if each.schema in chosen)
    return Inventory(database, [_resolved(each, database, places) for each in wanted])


def _relations(connection: duckdb.DuckDBPyConnection) -> Iterator[Relation]:
    columns: dict[Place, list[Column]] = defaultdict(list)
    for schema, table, name, kind, comment in connection.execute(_COLUMNS).fetchall():
        if name is None:  # a view that cannot be bound
            continue
        columns[schema, table].append(Column(name, kind, comment or None))
        if kind.startswith("STRUCT("):
            with suppress(duckdb.Error):
                columns[schema, table] += _fields(name, connection.dtype(kind))
    keys: dict[Place, tuple[str, ...]] = {}
    references: dict[Place, list[Reference]] = defaultdict(list)
    for schema, table, own, other, theirs in connection.execute(_KEYS).fetchall():
        if other is None:
            keys[schema, table] = tuple(own)
        else:  # DuckDB has no keys across schemas
            references[schema, table].append(Reference(tuple(own), schema, other, tuple(theirs)))
    for schema, name, comment, sql in connection.execute(_RELATIONS).fetchall():
        yield Relation(
            schema,
            name,
            tuple(columns[schema, name]) or None,
            comment or None,
            keys.get((schema, name), ()),
            tuple(references[schema, name]),
            is_view=sql is not None,
            definition=sql,
        )


def _fields(parent: str, kind: Any) -> Iterator[Column]:
    for name, inner in kind.children if kind.id == "struct" else ():
        yield Column(f"{parent}.{name}", str(inner), parent=parent)
        yield from _fields(f"{parent}.{name}", inner)


def _resolved(view: Relation, database: str, places: set[Place]) -> Relation:
    """DuckDB looks for a view's tables in its own schema and then in `main`."""

    def missing(qualifier: str, table: str) -> str | None:
        written = (qualifier or view.schema).lower(), table.lower()
        is_found = written in places and written != (view.schema.lower(), view.name.lower())
        may_be_main = qualifier.lower() in ("", database.lower())
        return "main" if not is_found and may_be_main and ("main", written[1]) in places else None

    sql = view.definition
    if not sql or (view.schema == "main" and database.lower() not in sql.lower()):
        return view
    return replace(view, definition=with_schemas(sql, "duckdb", missing))
