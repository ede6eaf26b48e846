"""A table as the script has left it so far."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from ...records import Column, ForeignKey, Gap, Name, Table, WriteMode
from .dialects import Rules
from .relations import Field, Origin, Relation, Rest
from .sqltypes import UNKNOWN, SqlType, parse_type
from .values import Link, Note, Source, Value

Making = tuple[int, Name]  # a statement's position, and a table that it creates

_UNNAMED = Link()


@dataclass(slots=True)
class Slot:
    """One column of a table."""

    name: str
    key: str
    type: SqlType = UNKNOWN
    id: Hashable = None  # as for a field
    description: str | None = None
    members: "list[Slot]" = field(default_factory=list)
    value: Value | None = None  # what the script has put there
    notes: tuple[Note, ...] = ()  # what alterations do to the values that it holds
    automatic: bool = False  # an INSERT by position may pass it over
    stated: bool = False  # the script adds it to another's table, or changes it
    seen: bool = False  # known only because the script names it

    def columns(self, parent: str | None = None) -> Iterator[Column]:
        name = f"{parent}.{self.name}" if parent else self.name
        yield Column(
            name, self.type.text, self.description, parent=parent, automatic=self.automatic
        )
        for each in self.members:
            yield from each.columns(name)


@dataclass(eq=False)
class TableState:
    name: Name
    slots: list[Slot] = field(default_factory=list)
    complete: bool = False
    temporary: bool = False
    made: Literal["columns", "query"] | None = None  # how the script defines it, if it does
    made_at: int | None = None  # the position of that statement
    inherits: bool = False  # its columns follow another table's, as a partition's do
    lacks: set[str] = field(default_factory=set)  # keys of columns that are certainly gone
    seen: dict[str, str] = field(default_factory=dict)  # by key, columns that it must have
    asked: set[str] = field(default_factory=set)  # in lower case, columns that alterations met
    without: list[str] = field(default_factory=list)
    rests: list[Rest] = field(default_factory=list)  # unknown columns that the script put there
    rows: Value = field(default_factory=Value)
    gaps: list[Gap] = field(default_factory=list)
    mode: WriteMode | None = None
    touched: bool = True  # false while the script has only dropped it
    written: bool = False
    filled: bool = False
    opaque: bool = False  # a statement that was not understood fills it
    altered: bool = False
    dropped: bool = False
    missing: bool = False  # an alteration takes it away
    whole: bool = False  # the script depends on columns of it that it does not name
    line: int | None = None
    description: str | None = None
    key: tuple[str, ...] = ()
    foreign_keys: list[ForeignKey] = field(default_factory=list)

    def slot(self, key: str) -> Slot | None:
        return next((each for each in self.slots if each.key == key or each.name == key), None)

    def empty(self) -> None:
        for each in self.slots:
            each.value = None
        self.rests, self.rows, self.gaps = [], Value(), []
        self.mode, self.written, self.filled, self.opaque = "overwrite", True, False, False

    def columns(self) -> tuple[Column, ...]:
        return tuple(column for each in self.slots for column in each.columns())

    def read(self, via: str | None) -> Relation:
        """A temporary table gives what was put in it. Any other is itself the source."""
        name = self.name
        if self.temporary:
            fields = [
                Field(s.name, s.key, (s.value or Value()).typed(s.type), (via, name, s.id))
                for s in self.slots
            ]
            rests = self.rests or ([] if self.complete else [Rest()])
            return Relation(fields, list(rests), Value().absorb(self.rows))
        fields = [
            Field(s.name, s.key, self._value(s, s.name, via), (via, name, s.id)) for s in self.slots
        ]
        rows = Value({Source(name, None, None, "read"): _UNNAMED}, notes=_effects(self.rows))
        if self.complete:
            return Relation(fields, [], rows)
        rest = Rest((Origin(self, via),), lacks=frozenset(self.lacks))
        return Relation(fields, [rest.without((s.name, s.key) for s in self.slots)], rows)

    def _value(self, slot: Slot, path: str, via: str | None) -> Value:
        notes = slot.notes + _effects(slot.value) if slot.value else slot.notes
        value = Value({Source(self.name, path, via): _UNNAMED}, slot.type, notes)
        if slot.members:
            value.members = {
                each.name: self._value(each, f"{path}.{each.name}", via) for each in slot.members
            }
        return value


def state_of(table: Table, rules: Rules) -> TableState:
    # People write the columns of Snowflake and Oracle in lower case, and mean them unquoted.
    unfolded = rules.columns == "upper" and all(c.name == c.name.lower() for c in table.columns)
    state = TableState(table.name, complete=table.complete)
    slots: dict[str, Slot] = {}
    for column in table.columns:
        holder = slots.get(column.parent) if column.parent else None
        name = column.name.removeprefix(f"{column.parent}.") if holder else column.name
        key = name.upper() if unfolded else rules.key(name)
        slot = Slot(name, key, parse_type(column.type, rules), name, column.description)
        slot.automatic = column.automatic
        slots[column.name] = slot
        (holder.members if holder else state.slots).append(slot)
    return state


def _effects(value: Value) -> tuple[Note, ...]:
    return value.notes and tuple(each for each in value.notes if each.effect != "unexplained")
