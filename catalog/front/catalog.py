"""The library's front door. Each command is a thin call of the method with its name."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

from ...loaders.errors import HeadwaterError, InputError
from ...loaders.times import Time
from ..store import publishing, undo
from ..store.connection import Database
from ..store.facts.aliases import standing_aliases
from ..store.facts.standing import LATEST
from ..store.view.reader import view_at
from . import receipts
from .aliasing import choose_pair
from .asking import Asking
from .capture.options import CaptureOptions, keys_of
from .checking import Checking
from .exploring import Exploring
from .forgetting import Forgetting
from .pruning import Pruning
from .results import with_results
from .rows import Reading, Rows, read_options
from .session import Session, Texts, check_names, count, optional_time, texts
from .transferring import Transferring

if TYPE_CHECKING:
    from ...loaders.operations import Recorder
    from ...loaders.pipeline import Pipeline
    from ..questions.repair_shapes import Repair
    from .capture.notebooks import CaptureBlock
    from .repair.tables import Given, Place

_log = logging.getLogger("headwater")


@with_results
class Catalog(Asking, Exploring, Pruning, Forgetting, Transferring, Checking):
    """A lineage catalog. It connects on first use.

    With no `neo4j` and no HEADWATER_NEO4J it uses the local server, and starts it if need be.
    `namespace` is the default for every method. `progress` hears of long loads as they go.
    """

    def __init__(
        self,
        neo4j: str | None = None,
        *,
        namespace: str | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        db = Database(neo4j, username=username, password=password, database=database)
        self._session = Session(db, namespace, progress)

    def close(self) -> None:
        """Close the connection. The local server keeps running."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ingest(
        self,
        *sources: str | os.PathLike[str],
        source: str | None = None,
        dataset: str | None = None,
        at: Time | None = None,
        dry_run: bool = False,
        skip_bad: bool = False,
        dialect: str | None = None,
        schema: Texts = (),
        namespace: str | None = None,
        **reading: Unpack[Reading],
    ) -> receipts.IngestReceipt:
        """Store what SQL, dbt, databases, catalog files, events and data files' headers say.

        A file that is not events replaces all that it said before. `source` makes such files one
        source of that name. With `skip_bad`, a bad event is a warning, and the rest are stored.
        """
        from .ingesting import store_gathered  # the readers are slow to import
        from .readers import Readers
        from .sources import gather

        session, time = self._session, optional_time(at)
        check_names(source=source, dataset=dataset, namespace=namespace)
        readers = Readers(
            namespace or session.namespace,
            dataset,
            read_options(reading),
            dialect,
            texts(schema),
            source,
            skip_bad,
        )
        return store_gathered(session, gather(sources, readers), time, dry_run)

    def receive(
        self, events: Iterable[object], *, namespace: str | None = None
    ) -> receipts.EventReceipt:
        """Store OpenLineage or Spline dictionaries, all in one transaction."""
        from .ingesting import store_events

        return store_events(self._session, events, namespace)

    @contextmanager
    def record(
        self,
        job: str,
        *,
        run: str | None = None,
        description: str | None = None,
        owners: Texts = (),
        tags: Texts = (),
        namespace: str | None = None,
    ) -> Iterator["Recorder"]:
        """Record one run of a job as it goes. It is published when the block ends.

        If the block raises, the run is stored as failed, with no lineage.
        """
        from ...loaders.operations import Recorder

        name = self._session.name("job", job, namespace)
        recorder = Recorder(
            job,
            namespace=name.namespace,
            run=run,
            description=description,
            owners=owners,
            tags=tags,
        )

        def publish(error: str | None) -> None:
            self._session.recording.pop(name, None)
            records = recorder._finish(error)
            outcome = publishing.publish_run(self._session.db, name, recorder.run, records)
            for warning in outcome.warnings:
                _log.warning(warning)

        self._session.recording[name] = recorder.run
        try:
            yield recorder
        except BaseException as failure:
            clean_exit = isinstance(failure, SystemExit) and not failure.code
            try:
                publish(None if clean_exit else f"{type(failure).__name__}: {failure}")
            except HeadwaterError as error:  # the job's own exception matters more
                _log.warning("The run of %s was not recorded: %s", job, error)
            raise
        publish(None)

    def run(
        self,
        job: "Pipeline | str | os.PathLike[str]",
        *,
        on: str | None = None,
        encoding: str | None = None,
        arguments: Sequence[str] = (),
        key: Mapping[str, Texts] | None = None,
        keys_only: bool = False,
        omit: Texts = (),
        keep_pii: bool = False,
        views: bool = False,
        run: str | None = None,
        check: bool = True,
        dry_run: bool = False,
        namespace: str | None = None,
    ) -> list[receipts.RunReceipt]:
        """Run a Python file, a SQL file `on` a database, a dbt project or a pipeline.

        Its rows are stored with their lineage. One that fails is stored as a failed run.
        """
        from .capture.running import run_job

        stored = keys_of(key), keys_only, texts(omit), keep_pii, views
        options = CaptureOptions(*stored, dry_run, run, namespace, encoding)
        return run_job(self._session, job, options, on=on, arguments=texts(arguments), check=check)

    def capture(
        self,
        job: str,
        *,
        key: Mapping[str, Texts] | None = None,
        keys_only: bool = False,
        omit: Texts = (),
        keep_pii: bool = False,
        run: str | None = None,
        namespace: str | None = None,
    ) -> "AbstractContextManager[CaptureBlock]":
        """Follow pandas in a `with` block, as `run` does in a file, and store it at the end."""
        from .capture.notebooks import capture_block  # it imports pandas

        stored = keys_of(key), keys_only, texts(omit), keep_pii
        options = CaptureOptions(*stored, run=run, namespace=namespace)
        return capture_block(self._session, job, options)

    @cached_property
    def rows(self) -> Rows:
        """`rows.load`, `rows.link`, `rows.discard` and `rows.list`."""
        return Rows(self._session)

    def alias(
        self, other: str, preferred: str, *, remove: bool = False, namespace: str | None = None
    ) -> receipts.Receipt:
        """Say that two names are one dataset, in all of its history. Answers use `preferred`."""
        scope = self._session.scope(namespace)
        outcome = publishing.publish_alias(
            self._session.db,
            lambda tx: choose_pair(view_at(tx, None), other, preferred, scope),
            remove=remove,
        )
        status = "stored" if outcome.ingest else "unchanged"
        return {"status": status, "ingest": outcome.ingest, "warnings": outcome.warnings}

    def tag(
        self,
        dataset: str,
        tag: str,
        *,
        column: str | None = None,
        remove: bool = False,
        stop: bool = False,
        namespace: str | None = None,
    ) -> receipts.Receipt:
        """Tag a dataset or a column, take a tag back, or `stop` it from following values there."""
        from . import tagging

        return tagging.tag(
            self._session,
            dataset,
            tag,
            column=column,
            remove=remove,
            stop=stop,
            namespace=namespace,
        )

    def aliases(self, *, namespace: str | None = None) -> list[receipts.Alias]:
        scope = self._session.scope(namespace)
        standing = self._session.db.snapshot(standing_aliases)
        return [
            {
                "namespace": other.namespace,
                "name": other.name,
                "preferred_namespace": preferred.namespace,
                "preferred_name": preferred.name,
                "why": why,
            }
            for (other, preferred), why in sorted(standing.items())
            if scope.admits(other) or scope.admits(preferred)
        ]

    def ingests(self, *, limit: int | None = None) -> list[receipts.Ingest]:
        """Every write that the catalog has taken, the latest first."""
        found = undo.list_ingests(self._session.db, count("limit", limit) or LATEST)
        return list(map(receipts.ingest, found))

    def undo(self, ingest: int) -> receipts.Ingest:
        """Remove an ingest from the catalog and its history, unless later rows point into it."""
        if not str(ingest).isdecimal():
            raise InputError(f"{ingest!r} is not the number of an ingest.")
        return receipts.ingest(undo.undo(self._session.db, int(ingest), self._session.progress))

    def repair(
        self,
        *sources: "Given",
        source: "Place | Iterable[Place]" = (),
        target: "Place | Iterable[Place]" = (),
        apply: bool = False,
        min_confidence: float | None = None,
        proposals: "Place | Mapping[str, Any] | None" = None,
        max_rows: int | None = None,
        schema: Texts = (),
        namespace: str | None = None,
        **reading: Unpack[Reading],
    ) -> "Repair":
        """Infer lineage from the data of files, folders, databases, datasets or named DataFrames.

        `source` and `target` fix the direction. Only `apply` stores anything: what is sure enough,
        or what is left in `proposals`, an earlier result or its JSON file.
        """
        from .repair.repairing import Request, places, repair  # it imports pandas

        ends, options = (places(source), places(target)), read_options(reading)
        choices = apply, min_confidence, proposals, max_rows, texts(schema), namespace
        return repair(self._session, Request(sources, *ends, *choices, options))
