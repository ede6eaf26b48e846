"""Running a SQL file. The reader of SQL gives its column lineage, and the capture its rows."""

import re
from dataclasses import replace
from pathlib import Path

from ....loaders.capture.sql import ScriptError, run_script, target_of
from ....loaders.errors import InputError
from ....loaders.formats.tables import ReadOptions
from ....loaders.records import Script
from ..ingesting import store_gathered
from ..project import project_of
from ..readers import Readers, read_sql
from ..receipts import RunReceipt
from ..session import Session
from ..sources import gather
from .options import CaptureOptions
from .storing import after_the_job, begun, ended, failed, record_failure, store_capture


def run_sql(session: Session, path: Path, url: str, options: CaptureOptions) -> list[RunReceipt]:
    text = _with_line_feeds(read_sql(path, str(path), options.encoding), path)
    given, project = options.namespace or session.namespace, project_of(path.resolve().parent)
    database = target_of(url, namespace=given)
    reading = ReadOptions(encoding=options.encoding)
    code = gather([path], Readers(database.namespace, options=reading, dialect=database.dialect))
    [(source, [script])] = code.records.items()
    assert isinstance(script, Script)
    job, run = script.job, begun(script.job, options.run)
    try:
        capture = run_script(
            text,
            str(path),
            url,
            namespace=job.namespace,
            file_namespace=session.name("job", job.name, options.namespace).namespace,
            root=project.root,
            dry_run=options.dry_run,
            views=options.views,
            progress=session.progress,
        )
    except ScriptError as error:
        if error.capture and not options.dry_run:  # it had committed some work of its own
            store_capture(session, error.capture, [failed(session, run, error, options)], options)
        else:
            record_failure(session, run, error, options)
        raise
    if options.dry_run:
        return store_capture(session, capture, [ended(run)], options)
    with after_the_job():
        # Its tables and files get the names that the run gave them, so that columns and rows meet.
        files = tuple(sorted(capture.files.items()))
        named = replace(script, database=database.database, schema=database.schema, files=files)
        ingested = Readers(given).namespace_in(project), script.database, script.schema
        if ingested != (job.namespace, named.database, named.schema):
            # `ingest`, or a run elsewhere, speaks of other tables, and must not retire these.
            source += f" on {job.namespace}/{named.database}.{named.schema}"
        code.records = {source: [named]}
        store_gathered(session, code, None, dry_run=False)
        return store_capture(session, capture, [ended(run)], options)


def _with_line_feeds(text: str, path: Path) -> str:
    """A database ends a comment at a lone carriage return, and our reader of SQL does not."""
    if "\n" not in text:
        return text.replace("\r", "\n")
    if comment := re.search(r"--[^\r\n]*\r+[^\r\n]", text):
        line = text.count("\n", 0, comment.start()) + 1
        raise InputError(
            f"{path} line {line}: a comment ends in a lone CR. Save it with LF or CRLF."
        )
    return text
