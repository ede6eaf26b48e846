"""What there is to show of the catalog's recent activity."""

from collections.abc import Mapping, Sized

from ...loaders.errors import counted
from ..questions.graph_shapes import Activity
from .model import Block, Document, Note, Sheet, Span, section
from .runs import run_section
from .wording import CUT_SHORT, notice_row, one_line, so_many, where

_COLUMNS = (
    *("record", "namespace", "dataset", "job", "id", "state", "started", "ended", "duration"),
    *("rows_read", "rows_written", "error", "updated", "why", "code", "message", "file", "line"),
)


def document(activity: Activity) -> Document:
    stale = [(Span(e["dataset"], "name"), e["updated"], e["why"]) for e in activity["stale"]]
    gaps = [
        (Span(e["code"], "warning"), e["dataset"] or e["job"], where(e), one_line(e["message"]))
        for e in activity["gaps"]
    ]
    failed, runs = activity["failed"], activity["runs"]
    blocks: list[Block] = [
        *run_section(_title("Failed runs", failed, activity["failed_count"]), failed),
        *section(
            _title("Stale datasets", stale, activity["stale_count"]),
            ("Dataset", "Last written", "Why"),
            stale,
        ),
        *section(
            _title("Gaps", gaps, activity["gap_count"]),
            ("Gap", "At", "Where", "What is not known"),
            gaps,
            "warning",
        ),
        *run_section(_title("Latest runs", runs, activity["run_count"]), runs),
    ]
    if _is_cut(activity):
        blocks.append(Note(CUT_SHORT, "warning"))
    datasets = counted(activity["dataset_count"], "dataset")
    jobs = counted(activity["job_count"], "job")
    return Document(f"{datasets}, {jobs} and {counted(activity['run_count'], 'run')}", blocks)


def sheet(activity: Activity) -> Sheet:
    rows: list[Mapping[str, object]] = [
        *({**each, "record": "failed"} for each in activity["failed"]),
        *({**each, "record": "stale"} for each in activity["stale"]),
        *({**each, "record": "gap"} for each in activity["gaps"]),
        *({**each, "record": "run"} for each in activity["runs"]),
    ]
    if _is_cut(activity):
        rows.append(notice_row("truncated", CUT_SHORT))
    return Sheet(_COLUMNS, rows)


def _title(name: str, shown: Sized, total: int) -> str:
    return f"{name} ({so_many(len(shown), total)})"


def _is_cut(activity: Activity) -> bool:
    return (
        len(activity["runs"]) < activity["run_count"]
        or len(activity["failed"]) < activity["failed_count"]
        or len(activity["stale"]) < activity["stale_count"]
        or len(activity["gaps"]) < activity["gap_count"]
    )
