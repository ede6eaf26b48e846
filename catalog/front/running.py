"""`Catalog.run`: running pipelines, and storing each run or its failure."""

from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from ...loaders.errors import HeadwaterError, UnreachableError
from ...loaders.pipeline import Pipeline
from ...loaders.pipeline.export import Export
from ...loaders.pipeline.lineage import PipelineRun
from ...loaders.pipeline.script import Start, run_with
from ...loaders.records import Record, Run, digest
from ...loaders.times import format_time, now
from ..questions.show import load_details, step_details
from ..store.publishing import publish_run
from ..store.rows.traced import store_traced
from .receipts import RunReceipt
from .session import Session, checked


def run_pipelines(
    session: Session,
    target: Path | Pipeline,
    *,
    run: str | None,
    check: bool,
    dry_run: bool,
    namespace: str | None,
) -> list[RunReceipt]:
    receipts: list[RunReceipt] = []

    def runner(pipeline: Pipeline, start: Start, wanted: bool | None) -> PipelineRun:
        job = session.name("job", pipeline._job, pipeline._namespace or namespace)
        export, started = Export(pipeline, job), format_time(now())
        about = Run(
            job,
            digest(job, started)[:12] if run is None else checked("run", run),
            "completed",
            started,
        )
        for name in pipeline._graph.named:
            checked("dataset", name)
        layout = pipeline._layout()  # one that is not even whole has not begun to run
        try:
            result = start(check and wanted is not False)
            receipt: RunReceipt = {
                "status": "dry_run",
                "ingest": None,
                "warnings": list(result._results.warnings),
                "namespace": job.namespace,
                "job": job.name,
                "run": about.id,
                "steps": step_details(export.plan(result._layout, result._results.columns)),
                "loads": [],
            }
            with ExitStack() as opened:
                traced = export.traced(result, replace(about, ended=format_time(now())), opened)
                if not dry_run:
                    stored = store_traced(session.db, traced, session.progress)
                    receipt["status"], receipt["ingest"] = "stored", stored.ingest
                    receipt["warnings"] += stored.warnings
                    receipt["loads"] = list(map(load_details, stored.loads))
        except UnreachableError:
            raise
        except Exception as error:
            if not dry_run:
                plan = export.plan(layout, {})
                text = str(error).encode(errors="backslashreplace").decode()
                failed = replace(
                    about, state="failed", ended=format_time(now()), error=text, plan=plan.id
                )
                records: list[Record] = [plan, failed]
                with suppress(HeadwaterError):  # the pipeline's own error matters more
                    publish_run(session.db, job, about.id, records)
                    error.add_note(f"It is recorded as the failed run {about.id}, with no rows.")
            raise
        receipts.append(receipt)
        return result

    try:
        run_with(runner, target)
    except HeadwaterError as error:
        for each in (each for each in receipts if each["ingest"]):
            error.add_note(f"Before that, {each['job']} was stored as ingest {each['ingest']}.")
        raise
    return receipts
