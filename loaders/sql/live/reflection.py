"""The tables and views of any database that SQLAlchemy can reflect."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, inspect
from sqlalchemy.engine import ObjectKind
from sqlalchemy.engine.interfaces import ReflectedColumn, ReflectedForeignKeyConstraint
from sqlalchemy.exc import CompileError, DBAPIError, NoSuchTableError, SAWarning

from ...errors import InputError
from ...records import Column
from .address import Address
from .connecting import with_connection
from .model import Inventory, Reference, Relation
from .native import begin, current_database, native


def inventory(address: Address, schemas: Sequence[str]) -> Inventory:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SAWarning)  # of types that it has no class for
        return with_connection(address, lambda each: _Reflection(each, address).read(schemas))


class _Reflection:
    def __init__(self, connection: Connection, address: Address) -> None:
        begin(connection)
        self._connection = connection
        self._address = address
        self._inspector = inspect(connection)
        self._warnings: list[str] = []

    def read(self, given: Sequence[str]) -> Inventory:
        address = self._address
        database, _, schema = (address.database or "").partition("/")  # as Snowflake's URLs have it
        if address.platform.parts == 2:  # there, a database is a schema
            database, schema = "", database
        database = current_database(self._connection) or self._spelled(database)
        if not database and address.platform.parts == 3 and address.platform.dialect:
            raise InputError(f"Name a database in the URL, as in {address.shown()}/shop.")
        known = self._inspector.get_schema_names()
        schemas = address.chosen(known, given or ([schema] if schema else []))
        relations = [relation for each in schemas for relation in self._relations(each)]
        return Inventory(database or None, relations, self._warnings)

    def _relations(self, schema: str) -> Iterator[Relation]:
        inspector = self._inspector
        views = set(inspector.get_view_names(schema))
        with suppress(NotImplementedError):
            views.update(inspector.get_materialized_view_names(schema))
        names = sorted({*inspector.get_table_names(schema), *views})
        columns = self._bulk(inspector.get_multi_columns, schema, names, needed=True)
        comments = self._bulk(inspector.get_multi_table_comment, schema, names)
        keys = self._bulk(inspector.get_multi_pk_constraint, schema, names)
        references = self._bulk(inspector.get_multi_foreign_keys, schema, names)
        own = native(self._connection, schema, list(columns))
        for name in sorted({*names, *columns}):
            found = (
                self._column(e, own.types.get((name, e["name"]))) for e in columns.get(name, ())
            )
            yield Relation(
                self._spelled(schema),
                self._spelled(name),
                tuple(found) if name in columns else None,
                comments.get(name, {}).get("text"),
                self._all_spelled(keys.get(name, {}).get("constrained_columns") or ()),
                tuple(self._reference(each, schema) for each in references.get(name, ())),
                name in views,
                own.definitions.get(name) or (self._query(name, schema) if name in views else None),
            )

    def _bulk(
        self, reflect: Callable[..., Any], schema: str, names: list[str], *, needed: bool = False
    ) -> dict[str, Any]:
        """One view over a table that is gone fails the whole request, so then ask for each."""

        def ask(only: list[str] | None) -> dict[str, Any]:
            found = reflect(schema=schema, kind=ObjectKind.ANY, filter_names=only)
            return {name: value for (_, name), value in found.items()}

        try:
            return ask(None)
        except NotImplementedError:
            return {}
        except DBAPIError as error:
            # PostgreSQL has no broken views, and takes no more queries after an error.
            if error.connection_invalidated or self._connection.dialect.name == "postgresql":
                raise
        found: dict[str, Any] = {}
        for name in names:
            try:
                found |= ask([name])
            except DBAPIError as error:
                if error.connection_invalidated:
                    raise
                if needed:
                    reason = self._address.reason(error)
                    self._warnings.append(f"The columns of {name} cannot be read: {reason}.")
        return found

    def _query(self, view: str, schema: str) -> str | None:
        try:
            return self._inspector.get_view_definition(view, schema)
        except (NotImplementedError, NoSuchTableError, DBAPIError):
            return None

    def _column(self, column: ReflectedColumn, kind: str | None) -> Column:
        if kind is None:
            with suppress(CompileError):
                kind = column["type"].compile(self._connection.dialect)
        kind = None if kind in ("", "NULL") else kind
        return Column(self._spelled(column["name"]), kind, column.get("comment") or None)

    def _reference(self, key: ReflectedForeignKeyConstraint, schema: str) -> Reference:
        return Reference(
            self._all_spelled(key["constrained_columns"]),
            self._spelled(key["referred_schema"] or schema),
            self._spelled(key["referred_table"]),
            self._all_spelled(key["referred_columns"]),
        )

    def _spelled(self, name: str) -> str:
        """SQLAlchemy gives in lower case the names that Oracle and Snowflake keep in upper."""
        dialect = self._connection.dialect
        folded = name and getattr(dialect, "requires_name_normalize", False)
        return str(dialect.denormalize_name(name) if folded else name)

    def _all_spelled(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(self._spelled, names))
