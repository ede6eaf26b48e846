"""`Catalog.rows`: loading rows, links and discards, and listing rows."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypedDict, Unpack, cast, get_args

from ...loaders.errors import InputError, NotFoundError, quoted, suggest
from ...loaders.formats.rows import LINK_COLUMNS, MAX_KEY_LENGTH, Pointer, Role, RowFile, read_links
from ...loaders.formats.tables import ReadOptions, Table, open_table
from ...loaders.records import Name, stated
from ...loaders.times import Time
from ..questions.lookup import Scope, find_job, find_name
from ..questions.show import load_details
from ..store.facts.horizons import require_history
from ..store.rows.attaching import Attachment, discard_rows, link_rows
from ..store.rows.loading import RowLoad, load_rows
from ..store.rows.loads import Mode
from ..store.rows.staging import Loaded
from ..store.view.reader import View
from .listing import Listing
from .receipts import LoadReceipt
from .results import with_results
from .session import Session, Texts, check_keywords, checked, optional_time, texts

if TYPE_CHECKING:
    from pandas import DataFrame

RowSource: TypeAlias = "str | os.PathLike[str] | DataFrame"
# {"orders": "order_id"}, {"lines": ["order_id", "line"]}, or pairs, to name a dataset twice
Pointers = Mapping[str, Texts] | Iterable[tuple[str, Texts]]


class Reading(TypedDict, total=False):
    """How to read a file, where detection is not enough. See docs/rows.md."""

    format: str | None
    sheet: str | None
    delimiter: str | None
    encoding: str | None
    header_line: int | None
    null: Texts


def read_options(reading: Reading) -> ReadOptions:
    check_keywords(reading, Reading.__optional_keys__)
    return ReadOptions(
        reading.get("format"),
        reading.get("sheet"),
        reading.get("delimiter"),
        reading.get("encoding"),
        reading.get("header_line"),
        texts(reading.get("null")),
    )


@with_results
class Rows(Listing):
    """Each method that writes takes a file or a DataFrame, and stores all of it or nothing."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def load(
        self,
        source: RowSource,
        /,
        dataset: str,
        *,
        key: Texts = (),
        from_: Pointers = (),
        lookup: Pointers = (),
        origin: Pointers = (),
        job: str | None = None,
        run: str | None = None,
        run_column: str | None = None,
        mode: Mode = "replace",
        keys_only: bool = False,
        omit: Texts = (),
        at: Time | None = None,
        namespace: str | None = None,
        **reading: Unpack[Reading],
    ) -> LoadReceipt:
        """Load rows into `dataset`, with the pointers that they carry to their parents."""
        session, options, time = self._session, read_options(reading), optional_time(at)
        if mode not in get_args(Mode):
            raise InputError(
                f"{quoted(mode)} is not a mode.{suggest(mode, get_args(Mode), noun='modes')}"
            )
        target, key, omit = session.name("dataset", dataset, namespace), texts(key), texts(omit)
        job_name = None if job is None else Name(target.namespace, checked("job", job))
        roles: dict[Role, Pointers] = {"from": from_, "lookup": lookup, "origin": origin}
        given: list[tuple[Role, str, tuple[str, ...]]] = [
            (role, parent, texts(columns))
            for role, each in roles.items()
            for parent, columns in _pairs(each)
        ]
        expected = [*key, *(column for each in given for column in each[2])]
        with open_table(_path(source), options, expected) as table:
            for column in (*expected, *omit, *texts(run_column)):
                table.index(column)  # a misspelling need not wait for a server to start

            scope = Scope(preferred=target.namespace)
            pointers = session.ask(
                lambda view: [Pointer(r, find_name(view, text, scope), c) for r, text, c in given]
            )
            self._require_history((each.dataset for each in pointers), time)
            file = RowFile(
                table,
                key=key,
                pointers=list(dict.fromkeys(pointers)),
                run_column=run_column,
                omit=omit,
                keys_only=keys_only,
            )
            recorded = session.recording.get(job_name) if job_name else None
            run = recorded if run is None else _run_id(run)
            request = RowLoad(file, target, mode, job_name, run, time, stated(options))
            return _receipt(load_rows(session.db, request, session.progress), table)

    def link(
        self,
        source: RowSource,
        /,
        *,
        job: str | None = None,
        lookup: Texts = (),
        at: Time | None = None,
        namespace: str | None = None,
        **reading: Unpack[Reading],
    ) -> LoadReceipt:
        """Give loaded rows their parents, from a bridge of any number of rows to any number.

        Its columns are source_dataset, source_key, target_dataset and target_key. The datasets
        in `lookup` are dimensions, whose unused rows are no hole in an audit.
        """
        session, options, time = self._session, read_options(reading), optional_time(at)
        scope = Scope(preferred=session.scope(namespace).preferred)
        with open_table(_path(source), options, LINK_COLUMNS) as table:
            pairs: dict[tuple[str, str], int] = {}
            for link in (link for links in read_links(table) for link in links):
                named = link.source_dataset if link.source_key else ""
                pairs.setdefault((named, link.target_dataset), link.line)
            if not pairs:
                raise InputError(f"{table.label} holds no links, only a header.")

            def resolve(view: View) -> tuple[dict[str, Name], set[Name], Name | None]:
                datasets: dict[str, Name] = {}
                for text, line in ((t, n) for pair, n in pairs.items() for t in filter(None, pair)):
                    try:
                        datasets[text] = datasets.get(text) or find_name(view, text, scope)
                    except InputError as error:
                        raise type(error)(f"{table.place(line)}: {error}") from None
                dimensions = {view.names.dataset(find_name(view, e, scope)) for e in texts(lookup)}
                lookups = {e for e in datasets.values() if view.names.dataset(e) in dimensions}
                near = Scope(preferred=scope.preferred or datasets[next(iter(pairs))[1]].namespace)
                return datasets, lookups, None if job is None else _known_job(view, job, near)

            datasets, lookups, job_name = session.ask(resolve)
            self._require_history(datasets.values(), time)
            request = Attachment(table, job_name, time, [stated(options), sorted(lookups)])
            loaded = link_rows(session.db, request, set(pairs), datasets, lookups, session.progress)
            return _receipt(loaded, table)

    def discard(
        self,
        source: RowSource,
        /,
        dataset: str,
        *,
        job: str,
        reason: str | None = None,
        reason_column: str | None = None,
        key: Texts = (),
        at: Time | None = None,
        namespace: str | None = None,
        **reading: Unpack[Reading],
    ) -> LoadReceipt:
        """Record that `job` dropped these rows of `dataset`, and why."""
        session, options, time = self._session, read_options(reading), optional_time(at)
        if not (reason and reason.strip()) and reason_column is None:
            raise InputError("Say why the rows were dropped, with --reason or --reason-column.")
        scope, key = session.scope(namespace), texts(key)
        with open_table(_path(source), options, [*key, *texts(reason_column)]) as table:

            def resolve(view: View) -> tuple[Name, Name]:
                name = find_name(view, dataset, scope)
                return name, _known_job(view, job, Scope(preferred=name.namespace))

            name, job_name = session.ask(resolve)
            self._require_history([name], time)
            reasons = reason, reason_column
            request = Attachment(table, job_name, time, [stated(options), key, reasons])
            loaded = discard_rows(
                session.db, request, name, job_name, key, reasons, session.progress
            )
            return _receipt(loaded, table)

    def _require_history(self, datasets: Iterable[Name], at: int | None) -> None:
        """A backdated file binds to the rows of its time, which a prune may have removed."""
        if at is not None and (given := list(datasets)):

            def check(view: View) -> None:
                names = [name for each in given for name in view.names.ids(each)]
                require_history(view.tx, view.names, names, at)

            self._session.ask(check)


def _known_job(view: View, job: str, scope: Scope) -> Name:
    try:
        return find_job(view, job, scope).name
    except NotFoundError as error:
        raise NotFoundError(
            f"{error} Links and discards count toward a job's load, so load its rows first, "
            "with the same --job."
        ) from None


def _run_id(run: str) -> str:
    if len(checked("run", str(run))) > MAX_KEY_LENGTH:
        raise InputError(f"A run's id has at most {MAX_KEY_LENGTH:,} characters.")
    return str(run)


def _pairs(pointers: Pointers) -> list[tuple[str, Texts]]:
    if isinstance(pointers, str):
        raise InputError('Give pointers as a mapping, such as {"orders": "order_id"}.')
    if isinstance(pointers, Mapping):
        return list(cast(Mapping[str, Texts], pointers).items())
    return list(pointers)


def _path(source: RowSource) -> "str | Path | DataFrame":
    return Path(source) if isinstance(source, os.PathLike) else source


def _receipt(loaded: Loaded, table: Table) -> LoadReceipt:
    return {
        "status": "unchanged" if loaded.repeat else "stored",
        "ingest": None if loaded.repeat else loaded.load.ingest,
        "warnings": [*table.notes, *loaded.warnings],
        "load": load_details(loaded.load),
    }
