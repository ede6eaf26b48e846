"""The methods of `Catalog` that ask."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from ... import cypher as queries
from ...loaders.errors import InputError
from ...loaders.times import Time
from ..questions import audit, diff, search, shapes, show, trace
from ..questions.impact import of_run
from ..questions.impact.conditions import Change
from ..questions.impact.question import ImpactQuestion, impact
from ..questions.lookup import RowChoice, find_dataset, find_job, find_run_of
from ..questions.walk import Bounds
from ..store.querying import run_query
from ..store.view.reader import View
from . import receipts, templates
from .choosing import Key, Where, row_choice
from .session import Session, Texts, count, optional_time, texts


class Asking:
    _session: Session

    def trace(
        self,
        dataset: str,
        *,
        column: str | None = None,
        key: Key = None,
        where: Where = None,
        row: str | None = None,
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
        if not (isinstance(dataset, str) and isinstance(column, str | None)):
            raise InputError("A trace takes the name of one dataset, and at most of one column.")
        question = trace.TraceQuestion(
            dataset,
            self._session.scope(namespace),
            column,
            _rows(key, where, row, version),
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
        where: Where = None,
        row: str | None = None,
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
        rows = _rows(key, where, row, version)
        if proposed is not None:
            from .proposing import proposed_impact

            others = dataset, run, job, column, rows, version, as_of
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
            if dataset or column or rows or version or change != "values":
                raise InputError("--run takes no dataset, column, row, version or change.")
            scope, bounds = self._session.scope(namespace), _bounds(depth, limit)
            return self._session.ask(
                lambda view: of_run.impact(view, find_run_of(view, run, job, scope), bounds),
                as_of,
            )
        if dataset is None or job is not None:
            raise InputError(
                "Give a dataset, --run or --proposed. --job only says whose run that is."
            )
        question = ImpactQuestion(
            dataset,
            self._session.scope(namespace),
            texts(column),
            rows,
            None if version is None else str(version),
            Change.parse(change),
            _bounds(depth, limit),
        )
        return self._session.ask(lambda view: impact(view, question), as_of)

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
                return show.run_details(view, find_run_of(view, run, job, scope))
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


def _rows(key: Key, where: Where, row: str | None, version: int | str | None) -> RowChoice:
    if row is not None and version is not None:
        raise InputError("A row's id says which version it is in. Leave out --version.")
    return row_choice(key, where, row)


def _bounds(depth: int | None, limit: int | None) -> Bounds:
    count("depth", depth)
    return Bounds(depth, count("limit", limit))
