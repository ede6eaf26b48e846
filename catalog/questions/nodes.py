"""Datasets, columns, jobs and gaps as they appear in results."""

from collections.abc import Iterable

from ..store.ids import dataset_of, is_column
from ..store.view.model import Edge as ViewEdge
from ..store.view.reader import View
from .shapes import Edge, Gap, Node


def is_job(node: str) -> bool:
    return node.startswith("j")


def preload(view: View, ids: Iterable[str]) -> None:
    """Fetch in bulk what `node` would fetch one at a time."""
    ids = list(ids)
    view.jobs(filter(is_job, ids))
    view.columns(filter(is_column, ids))
    view.datasets({dataset_of(each) for each in ids if not is_job(each)})


def node(view: View, key: str, depth: int) -> Node:
    if is_job(key):
        kind, name, dataset, column = "job", view.jobs[key].name, None, None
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
    return {
        "source": source,
        "target": target,
        "kind": "indirect" if found.indirect else "direct",
        "subtype": found.subtype,
        "basis": found.basis,
        "confidence": None,
        "exact": found.exact,
        "expression": found.expression,
        "masking": found.masking,
        "job": found.job,
        "run": found.run,
    }


def stored_gaps(view: View, key: str, *, written: bool = True) -> list[Gap]:
    """The gaps that loaders left on a dataset, or on a column and its dataset.

    A walk that leaves from it and never asks how it was `written` meets only an unknown access.
    """
    column = view.columns[key].name if is_column(key) else None
    return [
        {"code": gap.code, "message": gap.message, "at": key}
        for gap in view.datasets[dataset_of(key)].gaps
        if gap.column in (None, column) and (written or gap.code == "unknown_access")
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
    unique: dict[tuple[str, str], Gap] = {}
    for gap in gaps:
        unique.setdefault((gap["code"], gap["message"]), gap)
    return list(unique.values())
