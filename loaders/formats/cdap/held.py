"""A field as a job holds it at one point."""

from dataclasses import dataclass, replace

from ...operations.origins import Origins, Source, sources_of
from ...records import ColumnName

Influences = dict[tuple[Origins, str | None], None]  # each with its expression


@dataclass(frozen=True, eq=False)
class Held:
    """The name `*` stands for all the fields of a stage whose schema is not known."""

    name: str
    id: int | None = None  # in the plan, if an operation produced it
    origins: Origins = ()
    unknown: str | None = None  # why it has more sources than `origins`, as a clause
    type: str | None = None
    expression: str | None = None
    column: ColumnName | None = None  # set while it is just as it was read

    def member(self, name: str) -> "Held":
        """One field of this wildcard."""
        origins = tuple(
            (Source(source.read, source.column or name), route)
            for source, route in sources_of(self.origins)
        )
        return replace(self, name=name, origins=origins)
