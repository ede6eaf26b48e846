"""What a forgetting does not reach, as far as the catalog can tell."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..rows.loads import Load
from ..view.reader import View
from .quoting import quoted_in
from .reach import Reach
from .stored import Row, StoredRows

_RECORDS_READ = 1000


@dataclass(frozen=True)
class Beyond:
    upstream: list[Row]  # they seem to be the same person
    downstream: list[Row]  # they hold a value of the person's, and no lineage says why
    no_row_lineage: dict[str, list[Load]]  # with their versions that lack it, if they have rows
    jobs: list[str]  # their SQL, expressions or errors quote a value
    warnings: list[str]


def look_beyond(reach: Reach) -> Beyond:
    stored, values = reach.stored, reach.person.values
    reached = {row.dataset for row in reach.rows.values()}
    below = _related(stored.view, reached, down=True) - {reach.person.dataset}
    above = _related(stored.view, reached, down=False) - below - reached

    def holding(batches: Iterable[Load]) -> Iterator[Row]:
        for batch in batches if values else ():
            yield from (e for e in stored.holding(batch, values) if e.handle not in reach.rows)

    current = (batch for each in sorted(above) for batch in stored.reader.state(each).batches)
    upstream = {row.handle: row for row in (*_ancestors(reach), *holding(current))}
    # In the person's own dataset, the rows of others may name them, as a manager or a spouse.
    searched = sorted(filter(None, {*below, reach.person.dataset}))
    downstream = holding(batch for each in searched for batch in stored.batches[each])
    unlinked = {each: _unlinked(stored, each, (below | reached) - {each}) for each in below}
    return Beyond(
        list(upstream.values()),
        [row for row in downstream if row.handle not in upstream],
        {e: loads for e, loads in unlinked.items() if loads or not stored.batches[e]},
        *_quoting_jobs(reach),
    )


def _quoting_jobs(reach: Reach) -> tuple[list[str], list[str]]:
    """Their names, and a warning if there may be more."""
    if not (values := reach.person.values):
        return [], []
    # A record is JSON, in which a text may be escaped.
    escaped = (json.dumps(each)[1:-1] for each in values)
    texts = sorted({each.lower() for each in (*values, *escaped)})
    bodies = reach.stored.view.tx.values("forgetting/search", texts=texts, limit=_RECORDS_READ)
    records = (each for each in map(json.loads, bodies) if each.get("job"))
    phrases = reach.person.phrases
    jobs = sorted({each["job"][1] for each in records if quoted_in(_texts(each), phrases)})
    warning = (
        f"The search of scripts and runs stopped at {_RECORDS_READ:,} that hold one of the values, "
        "so more jobs may quote one than are listed."
    )
    return jobs, [warning] * (len(bodies) == _RECORDS_READ)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)


def _related(view: View, datasets: set[str], *, down: bool) -> set[str]:
    found, pending = set[str](), datasets
    while pending:
        edges = (e for each in view.edges(down=down)(pending).values() for e in each)
        pending = {e.target if down else e.source for e in edges if not e.indirect} - found
        found |= pending
    return found


def _unlinked(stored: StoredRows, dataset: str, sources: set[str]) -> list[Load]:
    """The batches whose rows point into none of these datasets."""
    names, batches = stored.view.names, [e for e in stored.batches[dataset] if e.rows]
    links = stored.reader.attached(batch.id for batch in batches)

    def inputs(batch: Load) -> set[str]:
        linked = (read for link in links[batch.id] for read in link.reads if read.into)
        reads = [*batch.reads, *(e for e in linked if names.dataset(e.into or "") == dataset)]
        return set(map(names.dataset, [*(read.dataset for read in reads), *batch.inherits]))

    return [batch for batch in batches if sources.isdisjoint(inputs(batch))]


def _ancestors(reach: Reach) -> Iterator[Row]:
    """Parents that hold the person's values or key, or that are tied to their rows alone."""
    stored, person, phrases = reach.stored, reach.person, reach.person.phrases
    seen, theirs = set(reach.rows), {row.handle for row in person.rows}
    pending = [handle for handle in reach.rows if handle not in reach.quoting]
    while pending:
        found = list(stored.each("parents", pending, among=list(seen)))
        tied = {far for near, far, sole, own in found if own or (sole and near in theirs)}
        rows = [
            row
            for row in stored.at({parent for _, parent, *_ in found} - seen)
            if not row.is_forgotten
            and (
                row.handle in tied
                or person.owns_key_of(row)
                or quoted_in(row.cells.values(), phrases)
            )
        ]
        yield from rows
        pending = [row.handle for row in rows]
        seen.update(pending)
        theirs.update(pending)
