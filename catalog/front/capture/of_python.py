"""Running a Python file: its pandas is captured, and its pipelines go by their declarations."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from pandas import DataFrame

from ....loaders.capture.composing import compose
from ....loaders.capture.frames import Watch, capturing
from ....loaders.capture.model import Capture
from ....loaders.errors import HeadwaterError
from ....loaders.pipeline import Pipeline
from ....loaders.pipeline.lineage import PipelineRun
from ....loaders.pipeline.script import Start, run_with
from ....loaders.records import Name, Run
from ..project import project_of
from ..receipts import RunReceipt
from ..session import Session
from .of_pipeline import run_pipeline
from .options import CaptureOptions
from .storing import begun, blank_receipt, record_failure, store_frames


def run_python(
    session: Session,
    target: Path | Pipeline,
    arguments: Sequence[str],
    options: CaptureOptions,
    *,
    check: bool,
) -> list[RunReceipt]:
    script = _Script(session, options, check)
    try:
        if isinstance(target, Pipeline):
            run_with(script, target)
        else:
            script.execute(target, arguments)
    except HeadwaterError as error:
        for each in (each for each in script.receipts if each["ingest"]):
            error.add_note(f"Before that, {each['job']} was stored as ingest {each['ingest']}.")
        raise
    return script.receipts


class _Script:
    """Where pandas prepares a pipeline's source, or takes up its result, the two are joined."""

    def __init__(self, session: Session, options: CaptureOptions, check: bool) -> None:
        self._session = session
        self._options = options
        self._check = check
        self._watched: tuple[Watch, Run] | None = None
        self._sources: set[Name] = set()  # the frames that pipelines were given
        self._stored: set[tuple[Name, str]] = set()  # what pandas wrote before a pipeline began
        self._has_pipelines = False
        self.receipts: list[RunReceipt] = []

    def execute(self, path: Path, arguments: Sequence[str]) -> None:
        session, options = self._session, self._options
        project = project_of(path.resolve().parent)
        job = session.name("job", project.job_name(path), options.namespace)
        run = begun(job, options.run)
        try:
            with capturing(job.namespace, root=project.root) as watch:
                self._watched = watch, run
                run_with(self, path, arguments)
        except BaseException as error:
            if not self._has_pipelines:
                record_failure(session, run, error, options)
            raise
        self._store(watch, run)
        if not self.receipts:
            self.receipts.append(receipt := blank_receipt(run))
            receipt["status"] = "dry_run" if options.dry_run else "unchanged"
            receipt["warnings"].append(
                f"{path} wrote no table with pandas and made no Pipeline, so it has no lineage."
            )

    def _store(self, watch: Watch, run: Run) -> None:
        capture = _without_plain_sources(watch.finish(), self._sources)
        tables = []
        for table in capture.tables:
            is_stored = table.left and (table.dataset, table.left.table.checksum) in self._stored
            tables.append(replace(table, found=table.left, left=None) if is_stored else table)
        if written := {(e.dataset, e.left.table.checksum) for e in tables if e.left}:
            capture = replace(capture, tables=tables)
            self.receipts.append(store_frames(self._session, capture, run, self._options))
            self._stored |= written

    def given(self, pipeline: Pipeline, dataset: str, frame: DataFrame) -> None:
        if self._watched:
            self._sources.add(name := self._name(pipeline, dataset))
            self._watched[0].output(frame, name, _key(pipeline, dataset))

    def run(self, pipeline: Pipeline, start: Start, check: bool | None) -> PipelineRun:
        self._has_pipelines = True
        wanted, watch = self._check and check is not False, self._watched and self._watched[0]
        with watch.paused() if watch else nullcontext():
            if self._watched and self._sources:
                self._store(*self._watched)
            result, receipt = run_pipeline(self._session, pipeline, start, wanted, self._options)
        self.receipts.append(receipt)
        if watch:
            result._on_taken = lambda dataset, frame: watch.source(
                frame, self._name(pipeline, dataset), _key(pipeline, dataset)
            )
        return result

    def _name(self, pipeline: Pipeline, dataset: str) -> Name:
        namespace = pipeline._namespace or self._options.namespace
        return self._session.name("dataset", dataset, namespace)


def _key(pipeline: Pipeline, dataset: str) -> list[str]:
    return [each for each in pipeline._graph.named[dataset]._key if isinstance(each, str)]


def _without_plain_sources(capture: Capture, sources: set[Name]) -> Capture:
    """A pipeline stores its own source, unless pandas made that from other datasets."""
    lineage = compose(capture) if sources else {}
    tables = []
    for table in capture.tables:
        if table.dataset in sources and table.dataset in lineage:
            parents = {link.parent.dataset for link in lineage[table.dataset].links}
            if not parents or table.dataset in parents:
                table = replace(table, left=None)
        if table.found or table.left:
            tables.append(table)
    return replace(capture, tables=tables)
