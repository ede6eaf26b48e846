"""The datasets that a load points into, and what it does if they change under it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from neo4j.exceptions import ClientError

from ....loaders.errors import HeadwaterError, InputError, quoted
from ....loaders.formats.rows import Role, key_as_stored
from ....loaders.records import Name, Version, digest
from ..connection import Database
from ..forgetting.blanking import blanked_gap
from ..forgetting.recognising import forgotten_among
from ..forgetting.tombstones import Tombstones
from ..names import Names
from ..transaction import Transaction
from .keys import RowRef, find_keys
from .loads import Load, Read, read_loads, state_of


class Parent:
    """A dataset that a load points into, as it was when the load began."""

    def __init__(self, tx: Transaction, names: Names, dataset: Name, at: int) -> None:
        self.dataset = dataset
        self.state = state_of(tx, names, dataset, at=at)
        self.tombstones = Tombstones(tx, names, dataset)
        self.bound: set[str] = set()  # the batches in which a key has matched
        self._missed: tuple[str, str] | None = None
        self._misses = 0
        if not self.state.batches:
            raise InputError(
                f"{quoted(dataset.name)} has no rows to point at. Load them first, with "
                f"`headwater rows load FILE --dataset {dataset.name} --key COLUMN`."
            )

    @property
    def width(self) -> int:
        """How many columns its key has."""
        return len(self.state.latest.key) or 1

    @property
    def content(self) -> str:
        return digest(self.state.ids)

    @property
    def version(self) -> Version:
        latest = self.state.latest
        return Version(latest.dataset or self.dataset, latest.id)

    def read(self, role: Role, into: Name | None = None) -> Read:
        latest = self.state.latest
        return Read(self.dataset, role, latest.id, latest.version or 0, into)

    def find(self, db: Database, keys: Iterable[str]) -> dict[str, list[RowRef]]:
        """A key that was erased finds the rows that have its token."""
        keys = set(keys)
        tokens = self.tombstones.keys_by_token(keys)
        wanted = sorted([*keys, *tokens])  # in the index's order, which is kinder to its cache
        found = db.read(lambda tx: find_keys(tx, self.state, wanted))
        for token in tokens.keys() & found.keys():
            found[tokens[token]] = found.get(tokens[token], []) + found[token]
        self.bound.update(row.batch for rows in found.values() for row in rows)
        return found

    def forgotten(self, db: Database, found: Iterable[list[RowRef]]) -> set[str]:
        """The handles of those of these rows that are forgotten."""
        if not self.tombstones:
            return set()
        return forgotten_among(db, {row.handle for rows in found for row in rows})

    def gap(
        self, load: Load, key: str, line: int, place: Callable[[int], str], *, blank: bool = False
    ) -> dict[str, object]:
        """The properties of the gap that a key which matches no row leaves.

        It is `blank` if the row that it is on is forgotten.
        """
        self._missed = self._missed or (key, place(line))
        self._misses += 1
        load.dangling += 1
        gap: dict[str, object] = {
            "code": "dangling_pointer",
            "message": f"No row of {self.dataset.name} had the key {quoted(key)}.",
            "dataset": self.dataset.name,
            "key": key,
            "line": line,
            "load": load.id,
        }
        was_erased = self.tombstones and self.tombstones.had_key(key_as_stored(key, self.width))
        return blanked_gap(gap) if blank or was_erased else gap

    def warnings(self) -> Iterator[str]:
        if self._missed is None:
            return
        key, place = self._missed
        columns = ", ".join(self.state.latest.key) or "the rows' positions"
        hint = f"Its key is {columns}."
        if key.endswith(".0"):
            hint = "Keys are compared as text, so write whole numbers without '.0'."
        elif key != key.strip():
            hint = "Keys are compared as text, spaces included."
        elif key.casefold() in ("null", "none", "na", "n/a", "nan", "\\n"):
            hint = f"If {key} stands for an empty value, give --null {key}."
        yield (
            f"{self._misses:,} of the keys match no row of {self.dataset.name}, "
            f"the first {quoted(key)} at {place}. {hint}"
        )


@contextmanager
def watching(db: Database, parents: Sequence[Parent]) -> Iterator[None]:
    """An undo can delete a row just as an edge to it is being made. Name that as the cause."""
    try:
        yield
    except ClientError:
        db.read(lambda tx: check_parents(tx, parents))
        raise


def check_parents(tx: Transaction, parents: Sequence[Parent]) -> None:
    for parent in parents:
        published = read_loads(tx, "rows/loads", ids=parent.state.ids)
        if {each.ingest for each in published} != {each.ingest for each in parent.state.batches}:
            raise overtaken(parent.dataset)


def overtaken(dataset: Name) -> HeadwaterError:
    return InputError(
        f"An undo, a prune or an alias changed {quoted(dataset.name)} during this load. "
        "Nothing of it was published. Run it again."
    )
