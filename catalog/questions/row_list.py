"""Which rows does a dataset have, or a row set?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice

from ...loaders.errors import InputError, NotFoundError, quoted
from ...loaders.formats.rows import MAX_KEY_LENGTH, key_as_stored
from ..store.rows import listing
from ..store.rows.listing import CHUNK, Filter, Members, Part, Place, Query
from ..store.rows.loads import State
from ..store.rows.reading import RowReader
from ..store.view.model import DatasetInfo
from ..store.view.reader import View
from .cells import Cell
from .graph_shapes import RowPage
from .lookup import Scope, find_dataset, find_row, find_version, stored_columns
from .row_nodes import PARENTS_IN, row_node
from .shapes import Node

_COUNTED = 50_000  # the most rows that are read only to count those that match


@dataclass(frozen=True)
class RowsQuestion:
    scope: Scope
    dataset: str | None
    set: str | None
    version: str | None
    key: str | None
    where: Mapping[str, str]
    contains: str
    offset: int
    limit: int | None


@dataclass(frozen=True)
class Selection:
    """Rows never change, so it stays true after the transaction that made it."""

    heading: RowPage  # with no rows
    parts: Sequence[Part]
    wanted: Filter

    def places(self, query: Query, chunk: int = CHUNK) -> Iterator[Place]:
        """From the offset on."""
        skip = self.heading["offset"]
        found = listing.places(query, self.parts, self.wanted, skip, chunk)
        return (place for _, place in dropwhile(lambda each: each[0] < skip, found))


def page(view: View, question: RowsQuestion) -> RowPage:
    selection, offset, limit = select(view, question), question.offset, question.limit
    query, total = view.tx.values, selection.heading["total"]
    chunk = CHUNK if limit is None else min(offset + limit + 1, 20 * CHUNK)
    found = list(islice(selection.places(query, chunk), None if limit is None else limit + 1))
    shown = found[:limit]
    more = len(found) > len(shown)
    if total is None and not more and (shown or not offset):
        total = offset + len(shown)
    elif total is None and sum(part.size for part in selection.parts) <= _COUNTED:
        total = sum(1 for _ in listing.places(query, selection.parts, selection.wanted, 0, CHUNK))
    rows = [node for chunk in chunks(shown) for node in nodes_at(view, chunk)]
    return {**selection.heading, "total": total, "more": more, "rows": rows}


def chunks(places: Iterable[Place]) -> Iterator[list[Place]]:
    remaining = iter(places)
    while chunk := list(islice(remaining, CHUNK)):
        yield chunk


def nodes_at(view: View, places: Sequence[Place]) -> list[Node]:
    reader = RowReader(view)
    rows = reader.at(places)
    if len(rows) < len(places):
        raise NotFoundError("Some of these rows were removed while they were listed. Ask again.")
    contents, current = reader.contents(rows), reader.current(rows)
    return [row_node(reader, Cell(e, None), 0, contents[e], current=e in current) for e in rows]


def select(view: View, question: RowsQuestion) -> Selection:
    rows, members = RowReader(view), None
    named = question.dataset and find_dataset(view, question.dataset, question.scope)
    if question.set is not None:
        members = _members(rows, question.set)
        dataset, state = view.datasets[rows.dataset(members.latest)], rows.state_at(members.latest)
        if named and named != dataset:
            holder, asked = quoted(dataset.name.name), quoted(named.name.name)
            raise InputError(f"That set holds rows of {holder}, and not of {asked}.")
    elif not named:
        raise InputError("Name a dataset, or give the id of a row set in --set.")
    elif question.version is None:
        dataset, state = named, rows.state(named.id)
    else:
        dataset, state = named, rows.state_at(find_version(rows, named, question.version))
    heading = _heading(view, dataset, state, question.offset)
    if not state.batches:
        return Selection(heading, [], Filter({}))
    key = question.key and key_as_stored(question.key, len(state.latest.key))
    wanted = Filter(stored_columns(view, dataset, state, question.where), question.contains, key)
    if members:
        parts, total = members.parts, members.size
    elif key is not None:
        positions = defaultdict(list)
        for row in rows.with_key(state, key) if len(key) <= MAX_KEY_LENGTH else ():
            positions[row.batch].append(row.position)
            wanted = wanted._replace(key=row.key)  # it is a token, if the key was erased
        parts, total = listing.parts_at(rows, positions), None
    else:
        parts, total = listing.current_parts(state), None if wanted else rows.count(state)
    return Selection({**heading, "total": None if wanted else total}, parts, wanted)


def _members(rows: RowReader, text: str) -> Members:
    """`text` may be the id of the set's cells in one column, which has one more part."""
    row, _, batch = text.partition(PARENTS_IN)
    if batch and (load := rows.loads.get(batch.partition(":")[0])):
        return listing.parents_in(rows, find_row(rows, row), load)
    if found := listing.set_members(rows, ":".join(text.split(":")[:2])[:MAX_KEY_LENGTH]):
        return found
    raise NotFoundError(f"There is no row set {quoted(text)}. A trace gives each one's id.")


def _heading(view: View, dataset: DatasetInfo, state: State, offset: int) -> RowPage:
    stored = {column.casefold(): column for batch in state.batches for column in batch.columns}
    known = {e.name.casefold(): e.name for e in view.columns_of[dataset.id] if not e.parent}
    columns = known | stored
    return {
        "namespace": dataset.name.namespace,
        "dataset": dataset.name.name,
        "version": state.latest.version if state.batches else None,
        "columns": list(columns.values()),
        "omitted": [name for key, name in columns.items() if state.batches and key not in stored],
        "key": list(state.latest.key if state.batches else dataset.key),
        "total": 0,
        "offset": offset,
        "more": False,
        "rows": [],
    }
