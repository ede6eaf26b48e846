"""Storing inferred lineage: column edges and row links, as one ingest."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ...loaders import records
from ...loaders.records import Column, ColumnEdge, ColumnName, Name, digest
from .connection import Database
from .facts.standing import LATEST
from .forgetting.erasing import forget_linked
from .guesses import ColumnGuess, Verdict, admits_links, between, column_of, judge, objection
from .ids import name_id
from .publishing import Publication, publish
from .rows.inferred import ComparedRows, Pair, RowGuess, locate, orphans
from .rows.keys import RowRef
from .rows.leases import ATTACHMENTS, Lease, Progress, hold_lease
from .rows.loads import Load, state_of
from .rows.parents import Parent, check_parents, watching
from .rows.sets import stage_edges
from .transaction import Transaction
from .view.reader import View, view_at

JOB = "headwater repair"


@dataclass(frozen=True)
class Guesses:
    columns: Sequence[ColumnGuess]
    rows: Sequence[RowGuess]
    schemas: Mapping[Name, tuple[Column, ...]]  # what the data showed, for the catalog may lack it
    compared: Mapping[Name, ComparedRows]
    files: Mapping[Name, str]  # for saying how to load rows


@dataclass
class Stored:
    """There is a verdict for each guess, in order."""

    ingest: int | None = None
    columns: list[Verdict] = field(default_factory=list)
    rows: list[Verdict] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def store_guesses(db: Database, guesses: Guesses, progress: Progress) -> Stored:
    # While the lease is held, no link can give a parent to a row that was found to have none.
    with hold_lease(db, ATTACHMENTS, progress) as lease:
        links = _Links(db, guesses, progress)
        verdicts = list(map(links.add, guesses.rows))
        load = links.stage(lease)

        def work(publication: Publication) -> Stored:
            tx = publication.tx
            lease.renew(tx)
            check_parents(tx, links.parents)
            view = view_at(tx, None)
            stored, columns, ends = Stored(rows=verdicts), [], links.ways
            for guess in guesses.columns:
                stored.columns.append(verdict := judge(view, guess, ends))
                if verdict.status == "stored":
                    columns.append(guess)
                    ends.add((guess.source.dataset, guess.target.dataset))
            if not ends:
                return stored
            facts = [*_edge_records(view, columns, guesses.schemas), *_job_records(sorted(ends))]
            at = max([publication.now, *(each.state.latest.at for each in links.parents)])
            what = [f"{target.name} from {source.name}" for source, target in sorted(ends)]
            stored.ingest = publication.begin("repair", what, at)
            publication.add_run(stored.ingest, at, "", facts)
            if load:
                load.ingest, load.at = stored.ingest, at
                tx.run("rows/publish", load=load.properties(), touched=links.touched())
            stored.warnings = publication.warnings
            return stored

        stored = publish(db, work)
    if load and any(each.tombstones for each in links.parents):
        stored.warnings += forget_linked(db, load.id, progress)[1]
    return stored


class _Links:
    """The row pairs that may be stored. They are one load, so that one lease covers them."""

    def __init__(self, db: Database, guesses: Guesses, progress: Progress) -> None:
        self._db = db
        self._guesses = guesses
        self._progress = progress
        self._parents: dict[Name, Parent] = {}
        self._located: dict[Name, list[RowRef] | None] = {}
        self.accepted: list[tuple[RowGuess, list[Pair]]] = []

    @property
    def ways(self) -> set[tuple[Name, Name]]:
        return {(guess.source, guess.target) for guess, _ in self.accepted}

    @property
    def parents(self) -> list[Parent]:
        names = {name for guess, _ in self.accepted for name in (guess.source, guess.target)}
        return [self._parents[name] for name in sorted(names)]

    def add(self, guess: RowGuess) -> Verdict:
        self._progress(f"Finding the rows of {guess.source.name} and {guess.target.name}")
        if reason := self._db.snapshot(lambda tx: self._objection(tx, guess)):
            return Verdict("skipped", reason)
        sides = []
        for name in (guess.source, guess.target):
            if name not in self._located:
                compared = self._guesses.compared[name]
                self._located[name] = locate(self._db, self._parents[name], compared)
            if (rows := self._located[name]) is None:
                return Verdict(
                    "skipped",
                    f"The rows of {name.name} in the catalog are not known to be those that were "
                    "compared. Repair again, and give the dataset's name to compare its own rows.",
                )
            sides.append(rows)
        pairs = [(sides[0][parent], sides[1][child]) for parent, child in guess.pairs]
        free, inferred = orphans(self._db, guess.source, pairs)
        if free:
            self.accepted.append((guess, free))
            return Verdict("stored", links=len(free))
        if inferred:
            return Verdict("already_stored")
        return Verdict("skipped", "The lineage of every matched row is already known.")

    def _objection(self, tx: Transaction, guess: RowGuess) -> str | None:
        view, ends = view_at(tx, None), (guess.source, guess.target)
        if reason := objection(view, *ends, self.ways):
            return reason
        own = [e for e in self._guesses.columns if (e.source.dataset, e.target.dataset) == ends]
        # Such rows are alike because they share an ancestor, or pass through other datasets.
        is_explained = own or not admits_links(view, *map(view.names.dataset, ends))
        if is_explained and not between(view, *ends) and all(judge(view, e).reason for e in own):
            return f"The columns of {guess.target.name} are known to come from elsewhere."
        if lacking := [name for name in ends if not state_of(tx, view.names, name).batches]:
            loads = " and ".join(f"`{self._load_command(name)}`" for name in lacking)
            return f"Row pairs need their rows in the catalog. Run {loads}, and apply again."
        for name in ends:
            if name not in self._parents:
                self._parents[name] = Parent(tx, view.names, name, LATEST)
        return None

    def _load_command(self, name: Name) -> str:
        words = ["headwater", "rows", "load", self._guesses.files.get(name, "FILE")]
        words += ["--dataset", name.name]
        if name.namespace != records.DEFAULT_NAMESPACE:
            words += ["--namespace", name.namespace]
        return shlex.join(words)

    def stage(self, lease: Lease) -> Load | None:
        if not self.accepted:
            return None
        fingerprint = digest(
            "repair", [[e.confidence, [[a.id, b.id] for a, b in ps]] for e, ps in self.accepted]
        )
        job = Name(self.accepted[0][0].target.namespace, JOB)
        load = Load("l" + fingerprint, "link", fingerprint, job, fingerprint[:12], fingerprint)
        load.inferred, load.rows = True, sum(len(pairs) for _, pairs in self.accepted)
        load.reads = tuple(self._parents[e.source].read("from", e.target) for e, _ in self.accepted)
        lease.cover(load.id)
        with watching(self._db, self.parents):
            for guess, pairs in self.accepted:
                self._progress(f"Staging {len(pairs):,} links into {guess.target.name}")
                edge = {"basis": "inferred", "exact": False, "confidence": guess.confidence}
                handles = [(child.handle, parent.handle) for parent, child in pairs]
                stage_edges(lease, handles, {**edge, "link": load.id})
        return load

    def touched(self) -> list[dict[str, object]]:
        """The batches that the links point into, and those whose rows they speak of."""
        bound: dict[tuple[str, bool], bool] = {}
        for guess, pairs in self.accepted:
            for attached, name in ((False, guess.source), (True, guess.target)):
                bound.setdefault((self._parents[name].state.latest.id, attached), False)
                bound |= {(pair[attached].batch, attached): True for pair in pairs}
        return [{"batch": b, "attached": a, "bound": each} for (b, a), each in bound.items()]


def _edge_records(
    view: View, guesses: Sequence[ColumnGuess], schemas: Mapping[Name, tuple[Column, ...]]
) -> Iterator[records.Record]:
    def spelled(name: ColumnName) -> str:
        return found.name if (found := column_of(view, name)) else name.column

    edges: dict[tuple[Name, Name], list[ColumnEdge]] = defaultdict(list)
    for guess in sorted(guesses):
        edges[guess.source.dataset, guess.target.dataset].append(
            ColumnEdge(
                guess.source.dataset,
                spelled(guess.source),
                spelled(guess.target),
                subtype=guess.subtype,
                expression=guess.expression,
                exact=False,
                confidence=guess.confidence,
            )
        )
    for name in sorted({name for ends in edges for name in ends}):
        found = ((e, column_of(view, ColumnName(name, e.name))) for e in schemas.get(name, ()))
        if new := tuple(column for column, known in found if not (known and known.declared)):
            yield records.Dataset(name, new, "adds", headers=True)
    for (source, target), found in edges.items():
        job = Name(target.namespace, JOB)
        yield records.Write(job, target, "inferred", "append", (source,), edges=tuple(found))


def _job_records(ends: Sequence[tuple[Name, Name]]) -> Iterator[records.Job]:
    for source, target in ends:
        yield records.Job(
            Name(target.namespace, JOB),
            part=f"{name_id(target)} {name_id(source)}",
            description="It stands for whatever moved the data, where lineage was inferred.",
            accesses=(records.Access(source, "read"), records.Access(target, "write")),
        )
