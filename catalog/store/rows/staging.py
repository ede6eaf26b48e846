"""What loads of rows, links and discards share: binding keys, staging chunks, publishing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from neo4j.exceptions import ClientError

from ....loaders.errors import HeadwaterError, InputError, quoted
from ....loaders.formats.rows import Role, key_as_stored
from ....loaders.records import Name, Record, Version, digest
from ..connection import Database
from ..forgetting.blanking import blanked_gap, blanked_warning
from ..forgetting.recognising import forgotten_among
from ..forgetting.tombstones import Tombstones
from ..names import Names
from ..publishing import Publication, publish
from ..transaction import Transaction
from .keys import RowRef, find_keys
from .leases import Lease
from .loads import Load, Read, State, mark_current, read_loads, state_of

T = TypeVar("T")

_EDGES_A_TRANSACTION = 50_000


@dataclass
class Loaded:
    load: Load
    repeat: bool = False
    warnings: list[str] = field(default_factory=list)


@dataclass
class Stored:
    ingest: int
    loads: list[Load]  # the version of each table, which an earlier ingest may have stored
    warnings: list[str]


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


def stage(lease: Lease, query: str, chunks: Iterable[Mapping[str, object]]) -> list[list[Any]]:
    """Write each chunk in a transaction of its own, while the next one is being prepared.

    It gives what the query returned for each.
    """

    def write(parameters: Mapping[str, object]) -> list[Any]:
        return lease.write(lambda tx: tx.values(query, **parameters))

    with ThreadPoolExecutor(1) as writer:
        writes: list[Future[list[Any]]] = []
        for chunk in chunks:
            if writes:
                writes[-1].result()
            writes.append(writer.submit(write, chunk))
        return [each.result() for each in writes]


def distinct_keys(db: Database, datasets: Sequence[Name]) -> list[str]:
    """The ids of a run's datasets, which are the keys of their leases."""
    keys = db.read(lambda tx: list(map(Names(tx).dataset, datasets)))
    if len(set(keys)) < len(keys):
        twice = next(name for name, key in zip(datasets, keys, strict=True) if keys.count(key) > 1)
        raise InputError(f"An alias makes {twice.name!r} one with another dataset of this run.")
    return keys


def publish_batches(
    tx: Transaction, ingest: int, at: int, new: Sequence[tuple[Load, set[str]]], reused: list[str]
) -> None:
    """Publish a run's loads, each given with the batches that it points into."""
    for load, _ in new:
        load.ingest, load.at = ingest, at
        tx.run("rows/publish", load=load.properties(), touched=[])
    touches = [
        {"load": load.id, "batch": each, "bound": each in bound}
        for load, bound in new
        for each in sorted({*bound, *(read.batch for read in load.reads)} - {load.id})
    ]
    tx.run("rows/touch", touches=touches)
    tx.run("rows/reuse", ingest=ingest, batches=reused)


def slices(items: Sequence[T], edges: Callable[[T], int]) -> Iterator[Sequence[T]]:
    """Cut `items` so that no transaction makes too many edges."""
    start = weight = 0
    for position, item in enumerate(items, 1):
        weight += edges(item)
        if weight >= _EDGES_A_TRANSACTION or position == len(items):
            yield items[start:position]
            start, weight = position, 0


def finish(
    db: Database,
    lease: Lease,
    load: Load,
    records: Callable[[int], list[Record]],
    *,
    parents: Sequence[Parent],
    attached: Sequence[Parent] = (),
    before: State | None = None,
    at: int | None = None,
) -> Loaded:
    """Publish a staged load, unless what it was built on has changed meanwhile.

    `records` gives its facts, from its time. It points into `parents`, says something of the
    rows of `attached`, and follows the batches of `before`.
    """
    touched: dict[tuple[str, bool], bool] = {}
    for parent in (*parents, *attached):
        touched.setdefault((parent.state.latest.id, parent in attached), False)
        touched.update({(batch, parent in attached): True for batch in parent.bound})

    def work(publication: Publication) -> Loaded:
        tx = publication.tx
        lease.renew(tx)
        check_parents(tx, [*parents, *attached])
        if before and load.dataset and state_of(tx, Names(tx), load.dataset).ids != before.ids:
            raise overtaken(load.dataset)
        built_on = [each.state for each in (*parents, *attached)] + ([before] if before else [])
        times = [state.latest.at for state in built_on if state.batches]
        load.at = max([publication.now, *times]) if at is None else at
        what = [load.summary, *filter(None, [load.file])]
        load.ingest = publication.begin(load.kind, what, load.at)
        publication.add_run(load.ingest, load.at, load.run, records(load.at))
        touches = [
            {"batch": batch, "attached": is_attached, "bound": bound}
            for (batch, is_attached), bound in touched.items()
        ]
        tx.run("rows/publish", load=load.properties(), touched=touches)
        if load.kind == "rows" and load.name:
            mark_current(tx, Names(tx), [load.name])
        missed = [warning for each in (*parents, *attached) for warning in each.warnings()]
        return Loaded(load, warnings=publication.warnings + missed + blanked_warning(load))

    return publish(db, work)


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
