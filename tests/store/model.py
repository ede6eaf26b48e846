"""The catalog's rules in the plainest Python, to hold the real store to.

It keeps a list of everything that was said, and works each answer out from the whole list.
"""

from dataclasses import dataclass, field

FOREVER = float("inf")


@dataclass(frozen=True)
class Write:
    job: str
    target: str
    mode: str | None
    source: str | None  # None: it names no input
    columns: tuple[tuple[str, str], ...] | None  # None: it says nothing of columns


@dataclass(frozen=True)
class Revision:
    source: str
    at: int
    writes: tuple[Write, ...]


@dataclass(frozen=True)
class Alias:
    other: str
    preferred: str
    removed: bool


@dataclass(eq=False)
class Row:
    key: str
    label: str  # unique, and stored as a value
    batch: "Batch"
    parents: list["Row"] = field(default_factory=list)


@dataclass(eq=False)
class Batch:
    dataset: str
    at: int
    mode: str
    parent: str | None
    rows: list[Row] = field(default_factory=list)


class Model:
    def __init__(self):
        self.ingests = {}

    def said(self, kind):
        return [each for each in self.ingests.values() if isinstance(each, kind)]

    def aliases(self):
        latest = {frozenset((a.other, a.preferred)): a for a in self.said(Alias)}
        return {(a.other, a.preferred) for a in latest.values() if not a.removed}

    def canonical(self, name):
        pairs, group = self.aliases(), {name}
        for _ in pairs:
            group |= {each for pair in pairs if group & set(pair) for each in pair}
        return min(group - {other for other, _ in pairs} or group)

    def writes(self, at):
        """Each standing write as (time, speaker, write), in order of time."""
        standing = {}
        for revision in sorted(self.said(Revision), key=lambda each: each.at):
            known = standing.get(revision.source)
            if revision.at <= at and (known is None or set(known.writes) != set(revision.writes)):
                standing[revision.source] = revision
        found = [(r.at, r.source, write) for r in standing.values() for write in r.writes]
        for batch in self.said(Batch):
            if batch.at <= at:
                mode = "overwrite" if batch.mode == "replace" else "append"
                found.append(
                    (batch.at, None, Write("load", batch.dataset, mode, batch.parent, None))
                )
        return sorted(found, key=lambda each: each[0])

    def datasets(self, at=FOREVER):
        named = {name for *_, write in self.writes(at) for name in (write.source, write.target)}
        return {self.canonical(name) for name in named - {None}}

    def lineage(self, at=FOREVER):
        """The current dataset edges, and the column edges with whether each is exact."""
        writes, same = self.writes(at), self.canonical
        datasets, columns = set(), {}
        for time, speaker, write in writes:
            if write.source is None:
                continue
            source, target = same(write.source), same(write.target)
            loads = [w for t, who, w in writes if t > time and not who and same(w.target) == target]
            replaced = [n for n, load in enumerate(loads) if load.mode == "overwrite"]
            if not speaker and replaced and any(load.source for load in loads[replaced[0] :]):
                continue
            later = [
                (other, who is None and speaker and same(other.source or source) == source)
                for when, who, other in writes
                if when > time
                and same(other.target) == target
                and (other.mode == "overwrite" or (other.mode is None and other.job == write.job))
            ]
            rivals = [other for other, is_a_run_of_it in later if not is_a_run_of_it]
            if not any(other.source for other in rivals):
                datasets.add((source, target))
            if write.columns is not None and all(other.columns is None for other in rivals):
                datasets.add((source, target))
                last, is_a_run_of_it = later[-1] if later else (write, False)
                exact = bool(is_a_run_of_it or (last.source and same(last.source) == source))
                for a, b in write.columns:
                    edge = f"{source}.{a}", f"{target}.{b}", write.job
                    columns[edge] = columns.get(edge, False) or exact
        return datasets, columns

    def rows(self, dataset, at=FOREVER):
        rows = []
        for batch in self.said(Batch):
            if self.canonical(batch.dataset) == self.canonical(dataset) and batch.at <= at:
                keys = {row.key for row in batch.rows} if batch.mode == "upsert" else set()
                rows = [] if batch.mode == "replace" else [r for r in rows if r.key not in keys]
                rows += batch.rows
        return rows

    def is_pointed_into(self, ingest):
        rows = (row for batch in self.said(Batch) for row in batch.rows)
        return any(p.batch is self.ingests[ingest] for row in rows for p in row.parents)

    def upstream(self, rows):
        return {row.label for row in rows} | {
            each for r in rows for each in self.upstream(r.parents)
        }

    def downstream(self, rows, at=FOREVER):
        """The starts, and every row on a path from them to a current row."""
        everything = [row for batch in self.said(Batch) if batch.at <= at for row in batch.rows]
        current = [row for row in everything if row in self.rows(row.batch.dataset, at)]
        starts, leading = {row.label for row in rows}, self.upstream(current)
        return starts | {
            r.label for r in everything if r.label in leading and starts & self.upstream([r])
        }
