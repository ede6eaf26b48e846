"""From a capture to the catalog, and to a receipt for each of its runs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from ....loaders.capture.model import Capture
from ....loaders.errors import HeadwaterError, UnreachableError
from ....loaders.records import Name, Record, Run, digest
from ....loaders.times import format_time, now
from ...questions.show import load_details
from ...store.hints import few
from ...store.publishing import publish_run
from ...store.rows.captured import store_captured
from ..receipts import RunReceipt
from ..session import Session
from .options import CaptureOptions
from .requesting import Requester
from .withholding import withholds_values

UNTOLD = "The message is not stored, since it may quote values that are left out."


def begun(job: Name, run: str | None) -> Run:
    started = format_time(now())
    return Run(job, run or digest(job, started)[:12], "completed", started)


def ended(run: Run) -> Run:
    return replace(run, ended=format_time(now()))


def failed(session: Session, run: Run, error: BaseException, options: CaptureOptions) -> Run:
    text = str(error).encode(errors="backslashreplace").decode() or type(error).__name__
    if session.ask(lambda view: withholds_values(view, options)):
        place, _, rest = text.partition(": ")
        is_ours = isinstance(error, HeadwaterError) and rest
        text = f"{place if is_ours else type(error).__name__}: {UNTOLD}"
    return replace(ended(run), state="failed", error=text)


def record_failure(
    session: Session,
    run: Run,
    error: BaseException,
    options: CaptureOptions,
    records: Sequence[Record] = (),
) -> None:
    if options.dry_run or isinstance(error, UnreachableError):
        return
    with suppress(HeadwaterError):  # the job's own error matters more
        publish_run(session.db, run.job, run.id, [*records, failed(session, run, error, options)])
        error.add_note(f"It is recorded as the failed run {run.id}, with no rows.")


@contextmanager
def after_the_job() -> Iterator[None]:
    """So that nobody runs a job twice in the belief that it did nothing."""
    try:
        yield
    except Exception as error:
        error.add_note("The job itself has run, and its results stand. Its rows were not stored.")
        raise


def store_capture(
    session: Session,
    capture: Capture,
    runs: Sequence[Run],
    options: CaptureOptions,
    *,
    code_is_known: bool = True,
) -> list[RunReceipt]:
    """Store the rows in one ingest, with a run for each job.

    If `code_is_known`, its column lineage has been ingested. Otherwise the capture gives that too.
    """
    session.progress("Joining up the lineage")
    requester = Requester(session, runs, options, code_is_known=code_is_known)
    request = requester.request(capture)
    receipts = {run.job: blank_receipt(run) for run in runs}
    first = receipts[runs[0].job]
    gaps = dict.fromkeys(capture.gaps)
    first["gaps"] = [{"code": e.code, "message": e.message, "at": e.at} for e in gaps]
    first["warnings"] += few([": ".join(filter(None, (e.at, e.message))) for e in gaps])
    first["warnings"] += requester.warnings
    if not any(table.left for table in request.tables):
        first["warnings"].append(f"{runs[0].job.name} wrote no table whose rows could be stored.")
    for table in request.tables:
        snapshot = table.left or table.found
        receipts[request.run_of(table).job]["tables"].append(
            {
                "namespace": table.dataset.namespace,
                "dataset": table.dataset.name,
                "access": "write" if table.left else "read",
                "rows": snapshot.relation.size if snapshot else 0,
            }
        )
    if not options.dry_run:
        stored = store_captured(session.db, request, session.progress)
        first["warnings"] += stored.warnings
        jobs = {table.dataset: request.run_of(table).job for table in request.tables}
        for load in stored.loads:
            job = jobs.get(load.dataset) if load.dataset else None
            receipts[job or runs[0].job]["loads"].append(load_details(load))
        for receipt in receipts.values():
            receipt["status"], receipt["ingest"] = "stored", stored.ingest
    return list(receipts.values())


def store_frames(
    session: Session, capture: Capture, run: Run, options: CaptureOptions
) -> RunReceipt:
    with after_the_job():
        return store_capture(session, capture, [ended(run)], options, code_is_known=False)[0]


def blank_receipt(run: Run) -> RunReceipt:
    return {
        "status": "dry_run",
        "ingest": None,
        "warnings": [],
        "namespace": run.job.namespace,
        "job": run.job.name,
        "run": run.id,
        "steps": [],
        "tables": [],
        "loads": [],
        "gaps": [],
    }
