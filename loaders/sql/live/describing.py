"""A database's inventory as records, under OpenLineage's names."""

from collections.abc import Iterator

from ...records import Dataset, ForeignKey, Gap, Name, Record, Script, Table
from .address import Address
from .definitions import query_of, without_schema
from .model import Inventory, Live, Reference, Relation


def described(inventory: Inventory, address: Address, namespace: str) -> Live:
    source = address.shown(None if address.database else inventory.database)
    describer = _Describer(inventory, address, namespace)
    records = tuple(record for each in inventory.relations for record in describer.records(each))
    gaps = [gap.message for each in records if isinstance(each, Dataset) for gap in each.gaps]
    empty = [] if records else [f"{source} has no tables or views that this login can see."]
    return Live(source, records, (*inventory.warnings, *gaps, *empty))


class _Describer:
    def __init__(self, inventory: Inventory, address: Address, namespace: str) -> None:
        self._platform = address.platform
        self._namespace = namespace
        self._database = inventory.database if self._platform.parts == 3 else None
        # SQLite and DuckDB give a foreign key's table in the case in which it was typed.
        self._spellings = {(e.schema, e.name.lower()): e.name for e in inventory.relations}
        self._spellings |= {(e.schema, e.name): e.name for e in inventory.relations}

    def records(self, relation: Relation) -> Iterator[Record]:
        name = self._name(relation.schema, relation.name)
        columns, complete = relation.columns or (), relation.columns is not None
        hidden = f"The database does not show this login how the view {name.name} is defined."
        is_hidden = relation.is_view and not relation.definition
        yield Dataset(
            name,
            columns,
            "complete" if complete else "seen",
            description=relation.comment,
            gaps=(Gap("no_column_lineage", hidden),) if is_hidden else (),
            key=relation.key,
            foreign_keys=tuple(sorted(map(self._foreign_key, relation.references))),
        )
        if definition := relation.definition:
            outputs = tuple(each for each in columns if not each.parent)
            if self._platform.scheme == "sqlite":
                definition = without_schema(definition, "sqlite", relation.schema)
            yield Script(
                job=name,
                text=query_of(definition, self._platform.dialect, [each.name for each in outputs]),
                file=name.name,
                namespace=self._namespace,
                dialect=self._platform.dialect,
                database=self._database,
                schema=self._schema(relation.schema),
                target=Table(name, outputs, complete),
                mode="overwrite",
            )

    def _foreign_key(self, key: Reference) -> ForeignKey:
        spelled = self._spellings.get
        table = spelled((key.schema, key.table)) or spelled((key.schema, key.table.lower()))
        return ForeignKey(key.columns, self._name(key.schema, table or key.table), key.referenced)

    def _name(self, schema: str, table: str) -> Name:
        parts = self._database, self._schema(schema), table
        return Name(self._namespace, ".".join(filter(None, parts)))

    def _schema(self, schema: str) -> str | None:
        return schema if self._platform.parts > 1 else None
