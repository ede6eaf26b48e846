"""Running a Python file: its pandas is captured, and its pipelines go by their declarations."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from ...loaders.capture.frames import Watch, capturing
from ...loaders.errors import HeadwaterError, UnreachableError
from ...loaders.pipeline import Pipeline
from ...loaders.pipeline.lineage import PipelineRun
from ...loaders.pipeline.script import Start, run_with
from ...loaders.records import Run
from .capture_options import CaptureOptions
from .capturing import begun, blank_receipt, record_failure, store_frames
from .project import project_of
from .receipts import RunReceipt
from .running_pipeline import run_pipeline
from .session import Session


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
    def __init__(self, session: Session, options: CaptureOptions, check: bool) -> None:
        self._session = session
        self._options = options
        self._check = check
        self._watch: Watch | None = None
        self._has_pipelines = False
        self.receipts: list[RunReceipt] = []

    def execute(self, path: Path, arguments: Sequence[str]) -> None:
        session, options = self._session, self._options
        project = project_of(path.resolve().parent)
        job = session.name("job", project.job_name(path), options.namespace)
        run = begun(job, options.run)
        try:
            with capturing(job.namespace, root=project.root) as self._watch:
                run_with(self, path, arguments)
        except BaseException as error:
            if not (options.dry_run or self._has_pipelines or isinstance(error, UnreachableError)):
                record_failure(session, run, error)
            raise
        self._store(path, run, self._watch)

    def _store(self, path: Path, run: Run, watch: Watch) -> None:
        capture = watch.finish()
        if any(table.left for table in capture.tables):
            self.receipts.append(store_frames(self._session, capture, run, self._options))
        elif not self._has_pipelines:
            self.receipts.append(receipt := blank_receipt(run))
            receipt["status"] = "dry_run" if self._options.dry_run else "unchanged"
            receipt["warnings"].append(
                f"{path} wrote no table with pandas and made no Pipeline, so it has no lineage."
            )

    def paused(self) -> AbstractContextManager[None]:
        return self._watch.paused() if self._watch else nullcontext()

    def run(self, pipeline: Pipeline, start: Start, check: bool | None) -> PipelineRun:
        self._has_pipelines = True
        wanted = self._check and check is not False
        with self.paused():
            result, receipt = run_pipeline(self._session, pipeline, start, wanted, self._options)
        self.receipts.append(receipt)
        return result
