"""One ingest of sources, of messages, or of both."""

from collections.abc import Sequence

from ...loaders.messages import Message
from .connection import Database
from .events.telling import add_messages, unknown_messages
from .publishing import Mappings, Outcome, Publication, publish
from .sources import Sources, revise

_NO_SOURCES = Sources()


def ingest(
    db: Database,
    sources: Sources = _NO_SOURCES,
    messages: Sequence[Message] = (),
    *,
    origins: Sequence[str] = (),
    mappings: Mappings,
    dry_run: bool = False,
) -> Outcome:
    """`origins` says, for `ingests`, where the messages came from."""

    def work(publication: Publication) -> Outcome:
        revisions, fates = revise(publication, sources)
        new = unknown_messages(publication.tx, messages)
        outcome = Outcome(None, publication.warnings, fates, len(new))
        if not (
            revisions or new or (sources is not _NO_SOURCES and publication.unmapped(mappings))
        ):
            return outcome
        time = publication.now if sources.at is None else sources.at
        what = [source.name for source in revisions]
        what += [f"{len(new):,} event{'s' * (len(new) > 1)}", *origins] if new else []
        kind = "sources" if revisions else "events" if new else "alias"
        outcome.ingest = number = publication.begin(kind, what or list(mappings), time)
        if revisions:
            publication.journal.add_sources(number, time, revisions)
        publication.warnings += add_messages(publication.journal, number, new)
        may_map = publication.journal.new_names or sources is not _NO_SOURCES
        if may_map and (aliases := publication.unmapped(mappings)):
            publication.journal.add_run(number, time, "", aliases)
        publication.refresh()
        return outcome

    return publish(db, work, dry_run=dry_run)
