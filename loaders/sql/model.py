"""What is asked of the SQL reader, and what it answers."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..records import Name, Reading, Record, Table

Effect = Literal["breaks", "changes", "safe", "unknown"]


class Wanted(NamedTuple):
    """A table that a script names, folded as its dialect folds names."""

    name: Name
    any_case: bool  # a known table in another letter case is the same one


# A table's `name` is the spelling to use. One that nobody knows is left out.
Tables = Mapping[Wanted, Table]
Lookup = Callable[[Collection[Wanted]], Tables]


class Outline(NamedTuple):
    """Enough to put scripts in order. Temporary tables are in none of these."""

    wants: frozenset[Wanted]  # the tables that it names before it defines them, if it ever does
    defines: frozenset[Name]
    alters: frozenset[Name]


@dataclass(frozen=True)
class Analysis:
    reading: Reading
    records: tuple[Record, ...]
    leaves: tuple[Table, ...]  # the tables that it defines or alters, as it leaves them


class Alteration(NamedTuple):
    """A change to a table, or to one of its columns. `to` is the new name or type."""

    dataset: Name
    column: str | None
    kind: Literal["drop", "rename", "retype", "add"]
    to: str | None = None


class Finding(NamedTuple):
    """What alterations would do to a script, or to a dataset or a column that it writes."""

    effect: Effect
    why: str
    line: int | None = None
    dataset: Name | None = None  # None: the script itself
    column: str | None = None
    onward: Alteration | None = None  # its definition changes so. Otherwise only its values do
