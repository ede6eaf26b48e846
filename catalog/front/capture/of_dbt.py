"""Running a dbt project. Its manifest gives the column lineage, and the capture the rows."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ....loaders.capture.dbt import ProjectRun, run_project, write_completed
from ....loaders.errors import InputError
from ....loaders.formats.dbt import companions
from ....loaders.formats.openlineage import event_message
from ..ingesting import store_gathered
from ..project import project_of
from ..readers import Readers
from ..receipts import RunReceipt
from ..session import Session
from ..sources import Gathered, gather
from .options import CaptureOptions
from .storing import UNTOLD, after_the_job, store_capture
from .withholding import withholds_values

_LISTED = 10


def run_dbt(
    session: Session, folder: Path, arguments: Sequence[str], options: CaptureOptions
) -> list[RunReceipt]:
    given = Readers(options.namespace or session.namespace)
    done = run_project(
        folder,
        arguments=arguments,
        namespace=given.namespace_in(project_of(folder.resolve())),
        root=project_of(folder.resolve()).root,
        run=options.run,
        dry_run=options.dry_run,
        views=options.views,
        progress=session.progress,
    )
    with after_the_job():
        receipts = _store(session, done, options) if done.outcomes else []
    if not done.succeeded:
        raise _failure(folder, done, receipts)
    return receipts


def _store(session: Session, done: ProjectRun, options: CaptureOptions) -> list[RunReceipt]:
    """A node that left rows has its run stored with them, and any other has it from its events."""
    own, *nodes = done.outcomes
    if session.ask(lambda view: withholds_values(view, options)):
        own, *nodes = (each.saying(UNTOLD) for each in done.outcomes)
    writers = {table.job for table in done.capture.tables if table.left}
    code = _as_a_source(done)
    told = [own, *(each for each in nodes if each.run.job not in writers)]
    code.messages += (event_message(event) for each in told for event in each.events)
    warnings = store_gathered(session, code, None, dry_run=False)["warnings"]
    runs = [own.run, *(each.run for each in nodes if each.run.job in writers)]
    receipts = store_capture(session, done.capture, runs, options)
    receipts[0]["warnings"] += warnings
    return receipts


def _as_a_source(done: ProjectRun) -> Gathered:
    with TemporaryDirectory(prefix="headwater-") as scratch:
        copy = Path(scratch, "manifest.json")
        write_completed(done.manifest, done.graph, copy)
        if catalog := companions(done.manifest).get("catalog"):
            shutil.copyfile(catalog, copy.with_name("catalog.json"))
        code = gather([copy], Readers(done.graph.namespace, dialect=done.graph.dialect))
    code.warnings[:] = [each.replace(str(copy), str(done.manifest)) for each in code.warnings]
    return code


def _failure(folder: Path, done: ProjectRun, receipts: list[RunReceipt]) -> InputError:
    failed = [each.run for each in done.outcomes[1:] if each.run.state == "failed"]
    if not failed:
        error = InputError(f"{folder}: dbt failed outside its models. Its log says where.")
    else:
        error = InputError(f"{folder}: dbt failed, and each of these is recorded as a failed run.")
    for run in failed[:_LISTED]:
        error.add_note(f"  {run.job.name}: {' '.join((run.error or '').split())[:300]}")
    if failed[_LISTED:]:
        error.add_note(f"  and {len(failed) - _LISTED:,} more")
    if any(each["loads"] for each in receipts):
        error.add_note(f"The rows that it committed are stored as ingest {receipts[0]['ingest']}.")
    return error
