"""The columns that a table or a query offers."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from ..text.limits import MAX_WIDTH
from .values import Link, Site, Source, TooWideError, Value, bounded, either

if TYPE_CHECKING:
    from .tables import TableState


class Field(NamedTuple):
    name: str
    key: str
    value: Value
    id: Hashable  # the same before and after alterations, whatever its name or position


class Origin(NamedTuple):
    table: "TableState"
    via: str | None
    excluding: tuple[str, ...] = ()
    exact: bool = True
    site: Site | None = None


class Rest(NamedTuple):
    """Columns whose names are not known.

    Each is the column of that name in all of `origins`, and is also computed from `value`.
    """

    origins: tuple[Origin, ...] = ()
    value: Value = Value()
    lacks: frozenset[str] = frozenset()  # keys that are certainly not among them

    def without(self, columns: Iterable[tuple[str, str]]) -> "Rest":
        """Leaves out columns, each given by name and key."""
        gone = {key: name for name, key in columns if key not in self.lacks}
        names = tuple(gone.values())
        origins = tuple(each._replace(excluding=each.excluding + names) for each in self.origins)
        return Rest(origins, self.value, self.lacks.union(gone))

    def whole(self) -> Value:
        """One value that all these columns feed."""
        links = {
            Source(each.table.name, None, each.via, None, each.excluding): Link(
                site=each.site, exact=each.exact
            )
            for each in self.origins
        }
        return either(Value(links), self.value)


@dataclass(slots=True)
class Relation:
    fields: list[Field] = field(default_factory=list)
    rests: list[Rest] = field(default_factory=list)
    rows: Value = field(default_factory=Value)  # what decides which rows there are
    placed: int = 0  # with `rests`, how many of the first fields have a certain position

    @property
    def positioned(self) -> list[Field]:
        return self.fields[: self.placed] if self.rests else self.fields

    def check_width(self) -> None:
        """A star over unknown columns counts once for each table that it takes them from."""
        if len(self.fields) + sum(len(each.origins) or 1 for each in self.rests) > MAX_WIDTH:
            raise TooWideError

    def find(self, key: str) -> list[Field]:
        return [each for each in self.fields if each.key == key or each.name == key]

    def whole(self) -> Value:
        """The row as one value."""
        value = Value(members=bounded({each.name: each.value for each in self.fields}) or None)
        for each in self.fields:
            value.absorb(each.value)
        for rest in self.rests:
            value.absorb(rest.whole())
        return value
