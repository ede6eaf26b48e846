"""`ingest` and `receive`: from what was gathered to the store, and to a receipt."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ...loaders.errors import InputError
from ...loaders.formats.events import message_of
from ...loaders.messages import Message
from ..store import ingesting
from ..store.ingesting import Intake, ingest
from ..store.publishing import Outcome
from ..store.sources import Sources
from ..store.view.reader import View
from . import receipts
from .session import Session

if TYPE_CHECKING:
    from .sources import Gathered

T = TypeVar("T")

_LISTED = 20


def store_gathered(
    session: Session, found: "Gathered", at: int | None, dry_run: bool
) -> receipts.IngestReceipt:
    if found.event_files and not found.records and (found.readers.source or at is not None):
        found.warnings.append(
            "--source and --at do not apply to events, which have their own times."
        )
    outcome = ingest(session.db, _intake(session, found, at), dry_run=dry_run)
    skipped = [f"Skipped {each}" for each in found.readers.skipped[:_LISTED]]
    if len(found.readers.skipped) > _LISTED:
        skipped.append(f"Skipped {len(found.readers.skipped) - _LISTED:,} more.")
    records = [record for each in found.records.values() for record in each]
    records += (*outcome.drawn.records, *outcome.told)
    datasets, columns, jobs, edges = receipts.counts(records)
    return {
        **_receipt(outcome, len(found.messages), dry_run),
        "warnings": [*found.warnings, *skipped, *outcome.warnings],
        "skipped": len(found.readers.skipped),
        "scripts": len(outcome.drawn.analyses),
        "sources": [{"name": name, "status": each} for name, each in outcome.sources.items()],
        "namespaces": receipts.namespaces(records),
        "datasets": datasets,
        "columns": columns,
        "jobs": jobs,
        "column_edges": edges,
    }


def rehearse(
    session: Session,
    sources: Sequence[str | os.PathLike[str]],
    *,
    ask: Callable[[View, View, set[str]], T],
    source: str | None = None,
    namespace: str | None = None,
    dialect: str | None = None,
) -> T:
    """Ask of the catalog as it is, as it would be with these sources, and what they revise."""
    from .readers import Readers
    from .sources import gather

    namespace = namespace or session.namespace
    found = gather(sources, Readers(namespace, dialect=dialect, source=source))
    if not found.records:
        raise InputError(
            f"There is nothing to compare: {' '.join(found.warnings) or 'events are not code.'}"
        )
    intake = replace(_intake(session, found, None), messages=())
    return ingesting.rehearse(session.db, intake, ask)


def _intake(session: Session, found: "Gathered", at: int | None) -> Intake:
    by_path = found.readers.source is None
    folders = [(found.projects[each], each) for each in found.folders if by_path]
    return Intake(
        Sources(found.sources(), folders, found.is_deleted, at),
        found.messages,
        found.event_files[:_LISTED],
        {**session.project.mappings, **found.mappings},
        session.progress,
    )


def store_events(
    session: Session, events: Iterable[object], namespace: str | None
) -> receipts.EventReceipt:
    if isinstance(events, Mapping | str | bytes):
        raise InputError("Give a list of events, each as a dictionary.")
    project, messages = session.project, []
    blank = namespace or session.namespace or project.namespace
    for index, event in enumerate(events):
        try:
            given = dict(event) if isinstance(event, Mapping) else event
            messages.append(given if isinstance(given, Message) else message_of(given, blank))
        except InputError as error:
            raise InputError(f"Event {index}: {error}") from None
    outcome = ingest(session.db, Intake(messages=messages, mappings=project.mappings))
    return _receipt(outcome, len(messages), dry_run=False)


def _receipt(outcome: Outcome, events: int, dry_run: bool) -> receipts.EventReceipt:
    return {
        "status": "dry_run" if dry_run else "stored" if outcome.ingest else "unchanged",
        "ingest": None if dry_run else outcome.ingest,
        "warnings": outcome.warnings,
        "events": events,
        "new_events": outcome.messages,
    }
