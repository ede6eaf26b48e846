"""`ingest` and `receive`: from what was gathered to the store, and to a receipt."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...loaders.errors import InputError
from ...loaders.formats.events import message_of
from ...loaders.messages import Message
from ..store.ingesting import ingest
from ..store.publishing import Outcome
from ..store.sources import Sources
from . import receipts
from .project import project_of
from .session import Session

if TYPE_CHECKING:
    from .sources import Gathered

_LISTED = 20


def store_gathered(
    session: Session, found: "Gathered", source: str | None, at: int | None, dry_run: bool
) -> receipts.IngestReceipt:
    if found.event_files and not found.records and (source is not None or at is not None):
        found.warnings.append(
            "--source and --at do not apply to events, which have their own times."
        )
    folders = [(found.projects[each], each) for each in found.folders if source is None]
    outcome = ingest(
        session.db,
        Sources(found.sources(source), folders, found.is_deleted, at),
        found.messages,
        origins=found.event_files[:_LISTED],
        mappings={**project_of(Path.cwd()).mappings, **found.mappings},
        dry_run=dry_run,
    )
    skipped = [f"Skipped {each}" for each in found.skipped[:_LISTED]]
    if len(found.skipped) > _LISTED:
        skipped.append(f"Skipped {len(found.skipped) - _LISTED:,} more.")
    records = [record for each in found.records.values() for record in each]
    datasets, columns, jobs, edges = receipts.counts(records)
    return {
        **_receipt(outcome, len(found.messages), dry_run),
        "warnings": [*found.warnings, *skipped, *outcome.warnings],
        "skipped": len(found.skipped),
        "sources": [{"name": name, "status": each} for name, each in outcome.sources.items()],
        "namespaces": receipts.namespaces(records),
        "datasets": datasets,
        "columns": columns,
        "jobs": jobs,
        "column_edges": edges,
    }


def store_events(
    session: Session, events: Iterable[Mapping[str, Any] | Message], namespace: str | None
) -> receipts.EventReceipt:
    if isinstance(events, Mapping | str | bytes):
        raise InputError("Give a list of events, each as a dictionary.")
    project, messages = project_of(Path.cwd()), []
    blank = namespace or session.namespace or project.namespace
    for index, event in enumerate(events):
        try:
            given = dict(event) if isinstance(event, Mapping) else event
            messages.append(given if isinstance(given, Message) else message_of(given, blank))
        except InputError as error:
            raise InputError(f"Event {index}: {error}") from None
    outcome = ingest(session.db, messages=messages, mappings=project.mappings)
    return _receipt(outcome, len(messages), dry_run=False)


def _receipt(outcome: Outcome, events: int, dry_run: bool) -> receipts.EventReceipt:
    return {
        "status": "dry_run" if dry_run else "stored" if outcome.ingest else "unchanged",
        "ingest": None if dry_run else outcome.ingest,
        "warnings": outcome.warnings,
        "events": events,
        "new_events": outcome.messages,
    }
