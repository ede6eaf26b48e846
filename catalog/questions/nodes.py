"""Datasets, columns, jobs and gaps as they appear in results."""

from collections.abc import Iterable

from ...loaders import records
from ..store.ids import dataset_of, is_column, is_job
from ..store.view.model import Edge as ViewEdge
from ..store.view.reader import View
from .places import Place
from .shapes import Edge, Gap, Node


def preload(view: View, ids: Iterable[str]) -> None:
    """Fetch in bulk what `node` would fetch one at a time."""
    ids = list(ids)
    view.jobs(filter(is_job, ids))
    view.columns(filter(is_column, ids))
    view.datasets({dataset_of(each) for each in ids if not is_job(each)})


def node(view: View, key: str, depth: int) -> Node:
    if is_job(key):
        kind, name, dataset, column = view.jobs[key].kind, view.jobs[key].name, None, None
    else:
        name = view.datasets[dataset_of(key)].name
        dataset, column = name.name, view.columns[key].name if is_column(key) else None
        kind = "dataset" if column is None else "column"
    return {
        "id": key,
        "type": kind,
        "namespace": name.namespace,
        "dataset": dataset,
        "column": column,
        "name": name.name if column is None else f"{dataset}.{column}",
        "depth": depth,
        "end": None,
    }


def label(view: View, key: str) -> str:
    return node(view, key, 0)["name"]


def edge(source: str, target: str, found: ViewEdge) -> Edge:
    shown: Edge = {
        "source": source,
        "target": target,
        "kind": "indirect" if found.indirect else "direct",
        "subtype": found.subtype,
        "basis": found.basis,
        "confidence": found.confidence,
        "exact": found.exact,
        "expression": found.expression,
        "masking": found.masking,
        "job": found.job,
        "run": found.run,
    }
    if found.file:
        shown["file"], shown["line"] = place(found)
    return shown


def place(found: ViewEdge) -> Place:
    return Place(found.file, found.line)


def script_place(view: View, job: str) -> Place:
    readings = view.readings.get(job)
    return Place(readings[0].script.file) if readings else Place()


def job_gaps(view: View, job: str, at: str | None) -> list[Gap]:
    """What was not understood of a job's code."""
    return [gap(each, at) for each in view.jobs[job].gaps]


def gap(stored: records.Gap, at: str | None) -> Gap:
    found: Gap = {"code": stored.code, "message": stored.message, "at": at}
    if stored.at:
        found["file"], found["line"] = Place.parse(stored.at)
    return found


def stored_gaps(view: View, key: str, *, written: bool = True) -> list[Gap]:
    """The gaps that loaders left on a dataset, or on a column and its dataset.

    A walk that leaves from it and never asks how it was `written` meets only an unknown access.
    """
    column = view.columns[key].name if is_column(key) else None
    return [
        gap(each, key)
        for each in view.datasets[dataset_of(key)].gaps
        if each.column in (None, column) and (written or each.code == "unknown_access")
    ]


def opaque_gap(view: View, found: ViewEdge, at: str) -> Gap:
    source, target = label(view, found.source), label(view, found.target)
    return {
        "code": "no_column_lineage",
        "message": f"{found.job} makes {target} from {source}, but which columns feed which is "
        "not known. Declare its operations in a catalog file.",
        "at": at,
    }


def unreported_gap(view: View, found: ViewEdge, at: str) -> Gap:
    source, target, columns = (
        label(view, found.source),
        label(view, found.target),
        found.unexplained,
    )
    named = ", ".join(columns[:5]) + (f" and {len(columns) - 5} more" if len(columns) > 5 else "")
    return {
        "code": "unreported_source",
        "message": f"{found.job} did not report all that it fills {named} of {target} from, so "
        f"any column of {source} may feed {'it' if len(columns) == 1 else 'them'}.",
        "at": at,
    }


def dropped_gap(view: View, at: str) -> Gap:
    message = (
        f"{label(view, dataset_of(at))} was dropped, and has no lineage now. "
        "--as-of shows any that it had before."
    )
    return {"code": "dropped", "message": message, "at": at}


def distinct(gaps: Iterable[Gap]) -> list[Gap]:
    """Each gap once, at the first node that met it."""
    unique: dict[object, Gap] = {}
    for each in gaps:
        key = each["code"], each["message"], each.get("file"), each.get("line")
        if key not in unique or (each["at"] and not unique[key]["at"]):
            unique[key] = each
    return list(unique.values())
