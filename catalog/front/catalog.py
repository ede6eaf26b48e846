"""The library's front door. Each command is a thin call of the method with its name."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

from ... import cypher as queries
from ...loaders.errors import HeadwaterError, InputError
from ...loaders.formats.rows import composite_key
from ...loaders.formats.tables import Value, key_text, to_value
from ...loaders.records import Run
from ...loaders.times import Time
from ..questions import audit, diff, impact, run_impact, search, shapes, show, trace
from ..questions.conditions import Change
from ..questions.lookup import RowChoice, Scope, find_dataset, find_job, find_run
from ..questions.walk import Bounds
from ..store import publishing, undo
from ..store.connection import Database
from ..store.facts.aliases import standing_aliases
from ..store.facts.standing import LATEST
from ..store.querying import run_query
from ..store.view.reader import View, view_at
from . import receipts, templates
from .aliasing import choose_pair
from .capture_options import CaptureOptions, keys_of
from .rows import Reading, Rows, read_options
from .session import Session, Texts, checked, count, optional_time, texts

if TYPE_CHECKING:
    from ...loaders.operations import Recorder
    from ...loaders.pipeline import Pipeline
    from ..questions.repair_shapes import Repair
    from .notebooks import CaptureBlock
    from .repair_inputs import Given, Place

Key = Value | Sequence[Value]

_log = logging.getLogger("headwater")


class Catalog:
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
        for kind, name in (("source", source), ("dataset", dataset), ("namespace", namespace)):
            if name is not None:
                checked(kind, name)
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
            records = recorder.finish(error)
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
        from .running import run_job

        stored = keys_of(key), keys_only, texts(omit), keep_pii, views
        options = CaptureOptions(*stored, dry_run, run, namespace)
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
        from .notebooks import capture_block  # it imports pandas

        stored = keys_of(key), keys_only, texts(omit), keep_pii
        options = CaptureOptions(*stored, run=run, namespace=namespace)
        return capture_block(self._session, job, options)

    @cached_property
    def rows(self) -> Rows:
        """`rows.load`, `rows.link` and `rows.discard`."""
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
        return [
            {
                "namespace": other.namespace,
                "name": other.name,
                "preferred_namespace": preferred.namespace,
                "preferred_name": preferred.name,
                "why": why,
            }
            for (other, preferred), why in sorted(self._session.db.read(standing_aliases).items())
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

    def trace(
        self,
        dataset: str,
        *,
        column: str | None = None,
        key: Key = None,
        where: Mapping[str, Value] | None = None,
        down: bool = False,
        absolute: bool = False,
        indirect: bool = False,
        depth: int | None = None,
        limit: int | None = 1000,
        as_of: Time | None = None,
        version: int | str | None = None,
        namespace: str | None = None,
    ) -> shapes.Trace:
        """Where did a dataset, column, row or cell come from, or with `down`, where does it go?"""
        if as_of is not None and version is not None:
            raise InputError("Give --as-of or --version, not both.")
        if not isinstance(column, str | None):
            raise InputError("A trace takes the name of one column.")
        question = trace.TraceQuestion(
            dataset,
            self._session.scope(namespace),
            column,
            _row_choice(key, where),
            None if version is None else str(version),
            down,
            absolute,
            indirect,
            _bounds(depth, limit),
        )
        return self._session.ask(lambda view: trace.trace(view, question), as_of)

    def impact(
        self,
        dataset: str | None = None,
        *,
        run: str | None = None,
        job: str | None = None,
        proposed: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        dialect: str | None = None,
        source: str | None = None,
        column: Texts | None = None,
        key: Key = None,
        where: Mapping[str, Value] | None = None,
        change: str = "values",
        depth: int | None = None,
        limit: int | None = None,
        as_of: Time | None = None,
        version: int | str | None = None,
        namespace: str | None = None,
    ) -> shapes.Impact:
        """What would a change reach? It is `values`, `drop`, `rename:NAME` or `retype:TYPE`.

        With `run` in place of a dataset: what has a failed or a bad run affected?
        With `proposed` sources: what would ingesting them change, and reach? Nothing is written.
        """
        if proposed is not None:
            from .proposing import proposed_impact

            others = dataset, run, job, column, _row_choice(key, where), version, as_of
            if any(others) or change != "values":
                raise InputError(
                    "--proposed finds the changes itself, and compares with the present. It takes "
                    "no dataset, run, column, row, version, change or --as-of."
                )
            return proposed_impact(
                self._session,
                proposed,
                _bounds(depth, limit),
                source=source,
                dialect=dialect,
                namespace=namespace,
            )
        if dialect is not None or source is not None:
            raise InputError("--dialect and --source say how to read what is --proposed.")
        if run is not None:
            if dataset or column or _row_choice(key, where) or version or change != "values":
                raise InputError("--run takes no dataset, column, row, version or change.")
            scope, bounds = self._session.scope(namespace), _bounds(depth, limit)
            return self._session.ask(
                lambda view: run_impact.impact(view, _run(view, run, job, scope), bounds), as_of
            )
        if dataset is None or job is not None:
            raise InputError(
                "Give a dataset, --run or --proposed. --job only says whose run that is."
            )
        question = impact.ImpactQuestion(
            dataset,
            self._session.scope(namespace),
            texts(column),
            _row_choice(key, where),
            None if version is None else str(version),
            Change.parse(change),
            _bounds(depth, limit),
        )
        return self._session.ask(lambda view: impact.impact(view, question), as_of)

    def diff(
        self,
        dataset: str,
        *,
        from_: Time | None = None,
        to: Time | None = None,
        namespace: str | None = None,
    ) -> shapes.Diff:
        """How do a dataset's schema, lineage, owners and tags differ between two times?

        `to` defaults to now, and `from_` to just before the last change that came before it.
        """
        scope, since = self._session.scope(namespace), optional_time(from_)
        return self._session.ask(lambda view: diff.diff(view, dataset, scope, since), to)

    def audit(
        self,
        dataset: str | None = None,
        *,
        limit: int | None = 20,
        as_of: Time | None = None,
        namespace: str | None = None,
    ) -> shapes.Audit:
        """Reconcile the current loads of a dataset, or of all. `limit` bounds the rows listed."""
        scope, most = self._session.scope(namespace), count("limit", limit)
        return self._session.ask(lambda view: audit.audit(view, dataset, scope, most), as_of)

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
        from .repairing import Request, places, repair  # it imports pandas

        ends, options = (places(source), places(target)), read_options(reading)
        choices = apply, min_confidence, proposals, max_rows, texts(schema), namespace
        return repair(self._session, Request(sources, *ends, *choices, options))

    def search(
        self,
        text: str,
        *,
        limit: int | None = 50,
        as_of: Time | None = None,
        namespace: str | None = None,
    ) -> shapes.Search:
        """Find datasets, columns and jobs by part of a name, tag, owner or description."""
        scope, most = self._session.scope(namespace), count("limit", limit)
        return self._session.ask(lambda view: search.search(view, text, scope, most), as_of)

    def show(
        self,
        dataset: str | None = None,
        *,
        job: str | None = None,
        run: str | None = None,
        as_of: Time | None = None,
        namespace: str | None = None,
    ) -> shapes.Details:
        """Describe a dataset, a job or a run, or with none of them, list the catalog."""
        if dataset is not None and (job is not None or run is not None):
            raise InputError("Show a dataset, or a job or run, not both.")
        scope = self._session.scope(namespace)

        def question(view: View) -> shapes.Details:
            if dataset is not None:
                return show.dataset_details(view, find_dataset(view, dataset, scope))
            if run is not None:
                return show.run_details(view, _run(view, run, job, scope))
            if job is not None:
                return show.job_details(view, find_job(view, job, scope))
            return show.overview(view, scope)

        return self._session.ask(question, as_of)

    def query(
        self,
        cypher: str | None = None,
        *,
        template: str | None = None,
        params: Mapping[str, object] | None = None,
        timeout: float | None = 60,
        namespace: str | None = None,
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher, or one of the `templates`, for at most `timeout` seconds."""
        session, parameters = self._session, dict(params or {})
        if template is not None and cypher is None:
            found, scope = templates.find(template), session.scope(namespace)
            filled = templates.filled(found, parameters)
            parameters = session.ask(lambda view: templates.resolved(view, filled, scope))
            return run_query(session.db, found.text, parameters, timeout or None)
        if template is not None or not (cypher and cypher.strip()):
            raise InputError("Give either some Cypher or the name of a template.")
        return run_query(session.db, cypher, parameters, timeout or None)

    def templates(self) -> list[receipts.Template]:
        """The public Cypher templates. This needs no connection."""
        return list(map(templates.describe, queries.template_names()))


def _run(view: View, run: str, job: str | None, scope: Scope) -> Run:
    return find_run(view, str(run), None if job is None else find_job(view, job, scope), scope)


def _row_choice(key: Key, where: Mapping[str, Value] | None) -> RowChoice:
    if key is not None and where:
        raise InputError("Choose rows with --key or with --where, not both.")
    if not isinstance(where, Mapping | None):
        raise InputError('Give `where` as a mapping, such as {"city": "Oslo"}.')
    if isinstance(key, Sequence) and not isinstance(key, str | bytes):
        parts = list(map(_text, key))
        return RowChoice(parts[0] if len(parts) == 1 else composite_key(parts))
    wanted = {column: _text(value) for column, value in (where or {}).items()}
    return RowChoice(None if key is None else _text(key), wanted)


def _text(value: object) -> str:
    return key_text(to_value(value))


def _bounds(depth: int | None, limit: int | None) -> Bounds:
    count("depth", depth)
    return Bounds(depth, count("limit", limit))
