"""Which datasets, columns and jobs have this text in them?"""

from collections.abc import Iterable
from typing import Literal

from ...loaders.errors import InputError
from ...loaders.records import Name
from ..store.ids import dataset_of, is_column
from ..store.view.model import ColumnInfo, DatasetInfo, JobInfo
from ..store.view.reader import View
from . import nodes
from .lookup import Scope
from .shapes import Match, Search

Place = Literal["name", "alias", "tag", "owner", "description"]


def search(view: View, text: str, scope: Scope, limit: int | None) -> Search:
    """Whole names come first, then their beginnings, and last what only a description holds."""
    wanted = text.strip().casefold()
    if not wanted:
        raise InputError("Give some text to search for, or list everything with `headwater show`.")
    keys = [key for kind in view.candidates(wanted) for key in kind]
    nodes.preload(view, keys)
    ranked = []
    for key in keys:
        lookup = (
            view.jobs if nodes.is_job(key) else view.columns if is_column(key) else view.datasets
        )
        info, node = lookup[key], nodes.node(view, key, 0)
        best = min(_hits(info, wanted), default=None)
        if best and scope.admits(Name(node["namespace"], node["name"])):
            match: Match = {
                "id": key,
                "type": "job" if nodes.is_job(key) else "column" if is_column(key) else "dataset",
                "namespace": node["namespace"],
                "dataset": node["dataset"],
                "column": node["column"],
                "name": node["name"],
                "matched": best[1],
                "description": info.description,
                "tags": list(info.tags),
            }
            ranked.append(((best[0], key != dataset_of(key), node["name"], key), match))
    matches = [match for _, match in sorted(ranked, key=lambda each: each[0])]
    return {"matches": matches[:limit], "truncated": limit is not None and len(matches) > limit}


def _hits(info: DatasetInfo | ColumnInfo | JobInfo, wanted: str) -> Iterable[tuple[int, Place]]:
    if isinstance(info, ColumnInfo) and info.position is None:
        return
    places: dict[Place, Iterable[str]] = {
        "name": [info.name if isinstance(info, ColumnInfo) else info.name.name],
        "alias": [each.name for each in info.aliases] if isinstance(info, DatasetInfo) else [],
        "tag": info.tags,
        "owner": () if isinstance(info, ColumnInfo) else info.owners,
        "description": [info.description or ""],
    }
    for weight, (place, texts) in enumerate(places.items()):
        for text in (each.casefold() for each in texts):
            if wanted in text:
                closeness = 0 if text == wanted else 1 if text.startswith(wanted) else 2
                yield (3 if place == "description" else closeness) * len(places) + weight, place
