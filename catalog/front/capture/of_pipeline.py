"""Running one declared pipeline, and storing its run or its failure."""

from contextlib import ExitStack
from dataclasses import replace

from ....loaders.errors import InputError
from ....loaders.pipeline import Pipeline
from ....loaders.pipeline.export import Export
from ....loaders.pipeline.lineage import PipelineRun
from ....loaders.pipeline.script import Start
from ...questions.show import load_details, step_details
from ...store.rows.traced import store_traced
from ..receipts import RunReceipt
from ..session import Session, checked
from .options import CaptureOptions
from .storing import begun, blank_receipt, ended, record_failure


def run_pipeline(
    session: Session, pipeline: Pipeline, start: Start, check: bool, options: CaptureOptions
) -> tuple[PipelineRun, RunReceipt]:
    if options.keys_only or options.omit:
        raise InputError(
            "A declared Pipeline stores all of its values, so it does not take --keys-only or "
            "--omit. Drop those columns from its sources."
        )
    job = session.name("job", pipeline._job, pipeline._namespace or options.namespace)
    export, about = Export(pipeline, job), begun(job, options.run)
    for name in pipeline._graph.named:
        checked("dataset", name)
    layout = pipeline._layout()  # one that is not even whole has not begun to run
    try:
        result, receipt = start(check), blank_receipt(about)
        receipt["warnings"] += result._results.warnings
        receipt["steps"] = step_details(export.plan(result._layout, result._results.columns))
        receipt["tables"] = [
            {
                "namespace": job.namespace,
                "dataset": name,
                "access": "write" if table._call else "read",
                "rows": len(result._results.frames[table]),
            }
            for name, table in pipeline._graph.named.items()
            if table in result._results.frames
        ]
        with ExitStack() as opened:
            traced = export.traced(result, ended(about), opened)
            if not options.dry_run:
                stored = store_traced(session.db, traced, session.progress)
                receipt["status"], receipt["ingest"] = "stored", stored.ingest
                receipt["warnings"] += stored.warnings
                receipt["loads"] = list(map(load_details, stored.loads))
    except Exception as error:
        plan = export.plan(layout, {})
        record_failure(session, replace(about, plan=plan.id), error, options, [plan])
        raise
    return result, receipt
