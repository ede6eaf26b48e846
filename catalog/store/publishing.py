"""Publishing: the one transaction, under the catalog's lock, in which an ingest takes effect."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from ...loaders.errors import InputError
from ...loaders.records import Name, Plan, Record, Run, Version
from ...loaders.times import format_time, parse_time
from .connection import Database, Transaction
from .facts import aliases, journal
from .facts.journal import Source
from .facts.standing import Revision, revisions_of, standing_revision
from .facts.statements import Statement, statements_of
from .hints import likely_twins, undeclared_columns
from .ids import name_id
from .names import Names
from .rows.loads import mark_current
from .view.refresh import refresh

T = TypeVar("T")

_DAY = 86_400_000_000


class Publication:
    """Work done under the lock. It is rolled back unless it has become an ingest."""

    def __init__(self, tx: Transaction) -> None:
        self.tx = tx
        self.now: int = tx.values("catalog/lock")[0]
        self.keep = False
        self.warnings: list[str] = []

    def begin(self, kind: str, what: Sequence[str], at: int) -> int:
        """Record an ingest, and return its number."""
        if at > self.now + _DAY:  # it would stand, whatever came next, until that day
            raise InputError(f"The time {format_time(at)} is in the future. Check --at.")
        self.keep = True
        return self.tx.values("ingests/create", kind=kind, what=what, at=at, ingested=self.now)[0]

    def add_run(self, ingest: int, at: int, run: str, records: Iterable[Record]) -> None:
        statements = statements_of(records, None)
        new = self.add_names(statements)
        self.refresh(journal.add_run(self.tx, ingest, at, run, statements), new)

    def add_names(self, statements: Iterable[Statement]) -> list[Name]:
        return journal.add_names(self.tx, (name for each in statements for name in each.names))

    def refresh(self, subjects: set[str], new_names: Sequence[Name]) -> None:
        resolver = refresh(self.tx, subjects)
        self.warnings += likely_twins(resolver, new_names)
        self.warnings += undeclared_columns(resolver, subjects)

    def regroup(self, names: set[str]) -> None:
        mark_current(self.tx, refresh(self.tx, (), names).names, names)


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


def publish_sources(
    db: Database,
    sources: Sequence[Source],
    *,
    folders: Sequence[tuple[str, str]],
    is_deleted: Callable[[str], bool],
    at: int | None,
    dry_run: bool,
) -> Outcome:
    """Store what `sources` now say, and retire the files that are gone from `folders`.

    A folder is its project, and the prefix of its sources' names.
    """

    given = {source.name for source in sources}

    def work(publication: Publication) -> Outcome:
        tx, time = publication.tx, publication.now if at is None else at
        under = {
            name: project
            for project, prefix in folders
            for name in tx.values("facts/sources_under", folder=prefix, project=project)
            if name not in given
        }
        gone = [Source.of(name, (), under[name]) for name in sorted(under) if is_deleted(name)]
        _warn_of_other_projects(publication, sources)
        history = revisions_of(tx, [source.id for source in (*sources, *gone)])
        outcome = Outcome(warnings=publication.warnings)
        new = []
        for source in (*sources, *gone):
            revisions = history[source.id]
            standing = standing_revision(revisions, time)
            same = standing is not None and standing.content == source.content
            # A stated time is itself a fact: a revision may yet arrive from just before it.
            said = any(each[:2] == (time, source.content) for each in revisions)
            if source in gone and (same or standing is None):
                continue
            fate = "retired" if source in gone else "replaced" if standing else "new"
            outcome.sources[source.name] = "unchanged" if same or said else fate
            if not (same if at is None else said):
                new.append(source)
                _warn_if_overtaken(
                    publication, source, [*revisions, Revision(time, source.content, 0)]
                )
        if new:
            outcome.ingest = publication.begin("sources", [each.name for each in new], time)
            names = publication.add_names(each for source in new for each in source.statements)
            publication.refresh(journal.add_sources(tx, outcome.ingest, time, new), names)
        return outcome

    return publish(db, work, dry_run=dry_run)


def _warn_of_other_projects(publication: Publication, sources: Sequence[Source]) -> None:
    ours = [[source.id, source.project] for source in sources if source.project is not None]
    for name, project in map(dict.values, publication.tx.run("facts/other_projects", sources=ours)):
        publication.warnings.append(
            f"{name} was last ingested from the project {project!r}, and this takes its place. "
            "If they are two projects, undo this and give each a name in its headwater.toml."
        )


def _warn_if_overtaken(publication: Publication, source: Source, revisions: list[Revision]) -> None:
    latest = standing_revision(revisions)
    if latest and latest.content != source.content:
        publication.warnings.append(
            f"{source.name} is stored as history only: what ingest {latest.ingest} said of it, "
            f"as of {format_time(latest.at)}, still stands."
        )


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
        if remove and not standing & {pair, pair[::-1]}:
            raise InputError(
                f"No alias joins {pair[0].name!r} and {pair[1].name!r} directly. "
                "`headwater alias` lists those that there are."
            )
        if not remove and pair in standing:
            return Outcome()
        what = [f"{name.namespace}/{name.name}" for name in pair]
        ingest = publication.begin("unalias" if remove else "alias", what, publication.now)
        for name in journal.add_names(tx, pair):
            publication.warnings.append(
                f"Nothing is known yet of {name.name!r} in {name.namespace!r}. "
                "The alias will apply when something is."
            )
        publication.regroup(aliases.add(tx, ingest, pair, removed=remove))
        return Outcome(ingest, publication.warnings)

    return publish(db, work)
