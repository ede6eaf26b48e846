"""Rows in the order of their loads and their files, found a few at a time."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ....loaders.errors import NotFoundError
from ..facts.standing import LATEST
from .keys import RowRef, property_name
from .loads import Load, State
from .reading import RowReader, value_tests

Place = tuple[str, int]  # a batch, and a position in it
Query = Callable[..., list[Any]]  # `Transaction.values`, or the same in a transaction of its own

CHUNK = 5000
_SMALL_SET = 20_000  # to list all its members costs less than to look for the first in the table


class Part(NamedTuple):
    """Some rows of a batch: all of them, or those at `positions`."""

    load: Load
    positions: Sequence[int] | None = None
    upserts: Sequence[str] = ()  # without those whose keys these batches have
    holder: str | None = None  # only those that the set or row with this handle derives from
    links: Sequence[str] = ()  # the loads that made the holder's edges

    @property
    def size(self) -> int:
        """The most rows that it can have."""
        return self.load.rows if self.positions is None else len(self.positions)


class Filter(NamedTuple):
    where: Mapping[str, str]
    contains: str = ""
    key: str | None = None

    def __bool__(self) -> bool:
        return bool(self.where or self.contains or self.key is not None)


class Members(NamedTuple):
    latest: Load  # the last batch that they may be in
    parts: list[Part]
    size: int


def current_parts(state: State) -> list[Part]:
    return [Part(batch, upserts=state.upserts_after(batch)) for batch in state.batches]


def parts_at(rows: RowReader, positions: Mapping[str, Iterable[int]]) -> list[Part]:
    loads = sorted(rows.loads(positions).values(), key=lambda load: load.order)
    return [Part(load, array("q", sorted(positions[load.id]))) for load in loads]


def set_members(rows: RowReader, key: str) -> Members | None:
    tx = rows.view.tx
    found = [each for each in tx.run("rows/set", id=key) if rows.loads.get(each["load"])]
    if not found or (latest := rows.loads.get(found[0]["batch"])) is None:
        return None
    handle, size = found[0]["handle"], found[0]["count"]
    if size <= _SMALL_SET or found[0]["nested"]:
        batches = tx.run("rows/members", handle=handle)
        parts = parts_at(rows, {each["batch"]: each["positions"] for each in batches})
        return Members(latest, parts, sum(part.size for part in parts))
    batches = rows.state_at(latest).batches
    holder = None if size == sum(batch.rows for batch in batches) else handle
    links = [found[0]["load"]]
    return Members(latest, [Part(batch, holder=holder, links=links) for batch in batches], size)


def parents_in(rows: RowReader, row: RowRef, batch: Load) -> Members:
    """A row's direct parents in one batch, where no set holds them."""
    given = {"handle": row.handle, "batch": batch.id}
    groups = rows.view.tx.run("rows/parent_positions", most=_SMALL_SET, **given)
    is_large = any(each["count"] > _SMALL_SET for each in groups)
    if is_large and len(groups) > 1:  # loads may repeat a link, and some may not be published
        groups, is_large = (
            rows.view.tx.run("rows/parent_positions", most=batch.rows, **given),
            False,
        )
    published = [each for each in groups if not each["link"] or rows.loads.get(each["link"])]
    if is_large and published:
        part = Part(batch, holder=row.handle, links=[published[0]["link"] or row.batch])
        return Members(batch, [part], published[0]["count"])
    positions = {position for each in published for position in each["positions"]}
    return Members(batch, parts_at(rows, {batch.id: positions}), len(positions))


def confirm(rows: RowReader, parts: Sequence[Part]) -> None:
    """For a reader of several transactions. Once a load has gone, a search just finds less."""
    needed = {key for part in parts for key in (part.load.id, *part.upserts, *part.links)}
    if len(rows.loads(needed)) < len(needed):
        raise NotFoundError("Some of these rows were removed while they were listed. Ask again.")


def places(
    query: Query, parts: Sequence[Part], wanted: Filter, skip: int, chunk: int
) -> Iterator[tuple[int, Place]]:
    """The rows that pass, numbered from 0. Of the first `skip`, it may leave any out."""
    number = 0
    for part in parts:
        found: Iterable[int]
        if wanted or part.upserts or part.holder:
            found = _passing(query, part, wanted, chunk)
        else:
            every = range(1, part.size + 1) if part.positions is None else part.positions
            skipped = max(0, min(skip - number, part.size))
            found, number = every[skipped:], number + skipped
        for position in found:
            yield number, (part.load.id, position)
            number += 1


def _passing(query: Query, part: Part, wanted: Filter, chunk: int) -> Iterator[int]:
    load, keyed = part.load, [] if wanted.key is None else [["_key", wanted.key]]
    given = {
        "batch": load.id,
        "tests": [*value_tests(load, wanted.where), *keyed],
        "text": wanted.contains,
        "searched": ["_key", *map(property_name, load.columns)],
        "upserts": list(part.upserts),
        "set": part.holder,
    }

    def passing(among: list[int], after: int, limit: int) -> list[int]:
        return query("rows/matching_positions", among=among, after=after, limit=limit, **given)[0]

    if part.positions is not None:
        remaining = iter(part.positions)
        while among := list(islice(remaining, CHUNK)):
            yield from passing(among, LATEST, CHUNK)
        return
    found = [0] * chunk
    while len(found) == chunk:
        found = passing([], found[-1], chunk)
        yield from found
