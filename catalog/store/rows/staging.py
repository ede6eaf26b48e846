"""What every kind of load shares: staging chunks, and publishing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ....loaders.errors import InputError
from ....loaders.records import Name, Record
from ..connection import Database
from ..forgetting.blanking import blanked_warning
from ..names import Names
from ..publishing import Publication, publish
from ..transaction import Transaction
from .leases import Lease
from .loads import Load, State, mark_current, state_of
from .parents import Parent, check_parents, overtaken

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


def begin_run(
    publication: Publication, leases: Iterable[Lease], found: Mapping[Name, State], jobs: list[str]
) -> tuple[int, int]:
    """The ingest and the time of a run, unless its datasets are no longer as it `found` them."""
    tx, names = publication.tx, Names(publication.tx)
    for lease in leases:
        lease.renew(tx)
    for dataset, state in found.items():
        if state_of(tx, names, dataset).ids != state.ids:
            raise overtaken(dataset)
    at = max([publication.now, *(each.latest.at for each in found.values() if each.batches)])
    return publication.begin("run", jobs, at), at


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


def slices(
    items: Sequence[T], weigh: Callable[[T], int], most: int = _EDGES_A_TRANSACTION
) -> Iterator[Sequence[T]]:
    """Cut `items` so that no transaction has much more than `most` to do."""
    start = weight = 0
    for position, item in enumerate(items, 1):
        weight += weigh(item)
        if weight >= most or position == len(items):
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
