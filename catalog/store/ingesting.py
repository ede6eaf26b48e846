"""One ingest of sources, of messages, or of both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from ...loaders.errors import counted
from ...loaders.messages import Message
from ...loaders.records import Job
from .connection import Database
from .events.telling import add_messages, add_repeats, unknown_messages
from .publishing import Mappings, Outcome, Publication, publish
from .sources import Sources, revise
from .view.reader import View, view_at

T = TypeVar("T")

_JOBS_NAMED = 5


@dataclass(frozen=True)
class Intake:
    sources: Sources | None = None  # None: no file was given, as in the server
    messages: Sequence[Message] = ()
    origins: Sequence[str] = ()  # where the messages came from, for `ingests`
    mappings: Mappings = field(default_factory=dict)
    progress: Callable[[str], None] = lambda _: None


def ingest(db: Database, intake: Intake, *, dry_run: bool = False) -> Outcome:
    return publish(db, lambda publication: _take(publication, intake)[0], dry_run=dry_run)


def rehearse(db: Database, intake: Intake, ask: Callable[[View, View, set[str]], T]) -> T:
    """Ask of the catalog before and after an ingest, and of what it revised, and take it back."""

    def work(publication: Publication) -> T:
        tx, (_, revised) = publication.tx, _take(publication, intake)
        return ask(view_at(tx, publication.now - 1), view_at(tx, None), revised)

    return publish(db, work, dry_run=True)


def _take(publication: Publication, intake: Intake) -> tuple[Outcome, set[str]]:
    sources, mappings = intake.sources or Sources(), intake.mappings
    revisions, fates = revise(publication, sources)
    new = unknown_messages(publication.tx, intake.messages)
    outcome = Outcome(None, publication.warnings, fates, len(new))
    if not (revisions or new or (intake.sources and publication.unmapped(mappings))):
        return outcome, set()
    time = publication.now if sources.at is None else sources.at
    what = [source.name for source in revisions]
    what += [counted(len(new), "event"), *intake.origins] if new else []
    kind = "sources" if revisions else "events" if new else "alias"
    outcome.ingest = number = publication.begin(kind, what or list(mappings), time)
    publication.progress = intake.progress
    if revisions:
        publication.journal.add_sources(number, time, revisions)
    add_repeats(publication.tx, number, intake.messages, new)
    outcome.told, warnings = add_messages(publication.journal, number, new)
    publication.warnings += warnings
    if jobs := sorted({each.job.name[:200] for each in outcome.told if isinstance(each, Job)}):
        publication.tx.run("ingests/describe", ingest=number, what=jobs[:_JOBS_NAMED])

    def map_names() -> bool:
        aliases = publication.unmapped(mappings)
        if aliases:
            publication.journal.add_mappings(number if kind == "alias" else None, aliases)
        return bool(aliases)

    if intake.sources or publication.journal.new_names:
        map_names()
    revised = set(publication.journal.subjects)
    publication.refresh()
    outcome.drawn = publication.drawn
    if outcome.drawn.analyses and map_names():  # scripts name more
        publication.refresh(hints=False)
    return outcome, revised | outcome.drawn.revised
