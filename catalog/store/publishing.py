"""Publishing: the one transaction, under the catalog's lock, in which an ingest takes effect."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ...loaders.errors import InputError
from ...loaders.records import Name, Plan, Record, Run, Tagging, Version, digest
from ...loaders.times import DAY, format_time, parse_time
from .connection import Database
from .facts import aliases
from .facts.journal import Journal
from .hints import few, likely_twins, undeclared_columns
from .ids import name_id
from .names import Names
from .rows.loads import mark_current
from .scripts.drawing import Drawn, draw
from .transaction import Transaction, unless_restoring
from .view.refresh import refresh
from .view.resolver import Resolver

T = TypeVar("T")
Mappings = Mapping[str, str]  # a namespace, and the one that is preferred to it


class Publication:
    """Work done under the lock. It is rolled back unless it has become an ingest."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.now: int = unless_restoring(tx.values("catalog/lock"))[0]
        self.journal = Journal(tx)
        self.keep = False
        self.ingest: int | None = None
        self.at, self._kind = self.now, ""
        self.progress: Callable[[str], None] = lambda _: None
        self.drawn = Drawn()
        self.warnings: list[str] = []

    def begin(self, kind: str, what: Sequence[str], at: int) -> int:
        """Record an ingest, and return its number."""
        if at > self.now + DAY:  # it would stand, whatever came next, until that day
            raise InputError(f"The time {format_time(at)} is in the future. Check --at.")
        self.keep = True
        [number] = self.tx.values("ingests/create", kind=kind, what=what, at=at, ingested=self.now)
        self.ingest, self.at, self._kind = number, at, kind
        return number

    def add_run(self, ingest: int, at: int, run: str, records: Iterable[Record]) -> None:
        self.journal.add_run(ingest, at, run, records)
        self.refresh()

    def unmapped(self, mappings: Mappings) -> list[aliases.Pair]:
        """The aliases that `mappings` call for, and that the catalog lacks."""
        namespaces = list(map(digest, mappings))
        found = self.tx.run("aliases/unmapped", namespaces=namespaces) if mappings else []
        names = sorted(Name(**each) for each in found)
        return [(each, Name(mappings[each.namespace], each.name)) for each in names]

    def refresh(self, *, hints: bool = True) -> Resolver:
        """Bring the view into line with all that the journal has taken."""
        subjects, new_names = set(self.journal.subjects), list(self.journal.new_names)
        resolver, scripts = self._refresh()
        if scripts:
            self.drawn = draw(self.journal, self.ingest, self.at, scripts, self.progress)
            self.warnings += few(self.drawn.gaps)
            new_names += self.journal.new_names
            resolver, _ = self._refresh()
        if hints:
            self.warnings += likely_twins(resolver, new_names, typed=self._kind != "events")
            self.warnings += undeclared_columns(resolver, subjects)
        return resolver

    def _refresh(self) -> tuple[Resolver, set[str]]:
        tx, journal = self.tx, self.journal
        regrouped, unused = journal.regroup()
        resolver, scripts = refresh(tx, journal.subjects, regrouped, journal.runs)
        mark_current(tx, resolver.names, regrouped)
        if unused:
            tx.run("facts/remove_names", ids=unused)
        self.journal = Journal(tx)
        return resolver, scripts


class _RolledBackError(Exception):
    pass


def publish(db: Database, work: Callable[[Publication], T], *, dry_run: bool = False) -> T:
    def transaction(tx: Transaction) -> T:
        publication = Publication(tx)
        outcome = work(publication)
        if dry_run or not publication.keep:
            raise _RolledBackError(outcome)
        return outcome

    try:
        return db.write(transaction)
    except _RolledBackError as rolled_back:
        return rolled_back.args[0]


@dataclass
class Outcome:
    ingest: int | None = None  # None: there was nothing new to store
    warnings: list[str] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # what became of each
    messages: int = 0  # how many were new
    told: list[Record] = field(default_factory=list)  # what they say, but for their runs
    drawn: Drawn = field(default_factory=Drawn)


def publish_run(db: Database, job: Name, run: str, records: Sequence[Record]) -> Outcome:
    def work(publication: Publication) -> Outcome:
        ingest = publication.begin("run", [job.name], publication.now)
        publication.add_run(
            ingest, publication.now, run, _at_latest_versions(publication.tx, records)
        )
        return Outcome(ingest, publication.warnings)

    return publish(db, work)


def _at_latest_versions(tx: Transaction, records: Sequence[Record]) -> list[Record]:
    """Bind each dataset that a run read to the version that was the latest when it did."""
    plans = {each.id: each for each in records if isinstance(each, Plan)}
    names = Names(tx)

    def bound(run: Run, version: Version) -> Version:
        operations = plans[run.plan].operations if run.plan in plans else ()
        times = zip(operations, run.operation_times, strict=False)
        read = (at for op, at in times if op.type == "read" and op.dataset == version.dataset)
        time = next(read, None) or run.started
        if version.id or time is None:
            return version
        at = parse_time(time)
        latest = tx.values("view/latest_version", names=names.ids(version.dataset), at=at)
        return Version(version.dataset, latest[0]) if latest else version

    return [
        replace(each, reads=tuple(bound(each, version) for version in each.reads))
        if isinstance(each, Run)
        else each
        for each in records
    ]


def publish_alias(
    db: Database, choose: Callable[[Transaction], aliases.Pair], *, remove: bool
) -> Outcome:
    """Add or remove the alias that `choose` finds, once no other writer can interfere."""

    def work(publication: Publication) -> Outcome:
        tx = publication.tx
        pair = choose(tx)
        standing = aliases.standing_aliases(tx, map(name_id, pair))
        if remove and not standing.keys() & {pair, pair[::-1]}:
            raise InputError(
                f"No alias joins {pair[0].name!r} and {pair[1].name!r} directly. "
                "`headwater alias` lists those that there are."
            )
        if not remove and standing.get(pair) == "given":
            return Outcome()
        what = [f"{name.namespace}/{name.name}" for name in pair]
        ingest = publication.begin("unalias" if remove else "alias", what, publication.now)
        for name in publication.journal.add_names(pair):
            publication.warnings.append(
                f"Nothing is known yet of {name.name!r} in {name.namespace!r}. "
                "The alias will apply when something is."
            )
        publication.journal.add_alias(ingest, pair, removed=remove)
        publication.refresh(hints=False)
        return Outcome(ingest, publication.warnings)

    return publish(db, work)


def publish_tagging(db: Database, choose: Callable[[Transaction], Tagging]) -> Outcome:
    def work(publication: Publication) -> Outcome:
        tagging = choose(publication.tx)
        place = ".".join(filter(None, (tagging.dataset.name, tagging.column)))
        ingest = publication.begin(
            "tag", [f"{tagging.action} {tagging.tag}", place], publication.now
        )
        publication.journal.add_run(ingest, publication.now, "", [tagging])
        publication.refresh(hints=False)
        return Outcome(ingest)

    return publish(db, work)
