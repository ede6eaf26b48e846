"""Which datasets, columns and jobs have this text in them, or inherit a tag that has?"""

from collections.abc import Callable, Iterable
from typing import Literal

from ...loaders.errors import InputError
from ...loaders.records import Name
from ..store.ids import is_column, is_job
from ..store.view.model import ColumnInfo, DatasetInfo, JobInfo
from ..store.view.reader import View
from . import nodes, tags
from .lookup import Scope
from .shapes import InheritedTag, Match, Search

Place = Literal["name", "alias", "tag", "owner", "description", "inherited"]
Hit = tuple[tuple[int, int], Place]  # the lowest is the best

_ONLY_THE_TAG = "tag:"
_WHOLE, _BEGINNING, _PART, _INHERITED, _PERHAPS_INHERITED, _DESCRIBED = range(6)


def search(view: View, text: str, scope: Scope, limit: int | None) -> Search:
    """Whole names come first, then parts of them, inherited tags, and last descriptions."""
    wanted = text.strip().casefold()
    exact = wanted.startswith(_ONLY_THE_TAG)
    wanted = wanted.removeprefix(_ONLY_THE_TAG).strip()
    if not wanted:
        raise InputError("Give some text to search for, or list everything with `headwater show`.")

    def is_wanted(tag: str) -> bool:
        return wanted == tag.casefold() if exact else wanted in tag.casefold()

    keys = [key for kind in view.candidates(wanted) for key in kind]
    nodes.preload(view, keys)
    hits = {key: list(_hits(_info(view, key), wanted, is_wanted, exact)) for key in keys}
    for key, rank in () if exact else _qualified_columns(view, wanted):
        hits.setdefault(key, []).append(((rank, 0), "name"))
    inheritance = tags.inherited_from(view, (k for k in keys if not is_job(k)), is_wanted)
    heirs = inheritance.heirs()
    for key, sure in heirs.items():
        rank = _INHERITED if sure else _PERHAPS_INHERITED
        hits.setdefault(key, []).append(((rank, 0), "inherited"))
    ranked = []
    for key in filter(hits.get, hits):
        node, (rank, place) = nodes.node(view, key, 0), min(hits[key])
        if scope.admits(Name(node["namespace"], node["name"])):
            ranked.append((rank, is_column(key), node["name"], key, place))
    matches = [
        _match(view, key, place, inheritance.of(key) if key in heirs else [])
        for *_, key, place in sorted(ranked)[:limit]
    ]
    return {"matches": matches, "truncated": len(ranked) > len(matches)}


def _qualified_columns(view: View, wanted: str) -> Iterable[tuple[str, int]]:
    """The columns that `dataset.column` names, or begins to, each with its rank."""
    owner, _, start = wanted.rpartition(".")
    if not owner:
        return
    datasets = view.datasets(view.candidates(owner)[0])
    named = [key for key, each in datasets.items() if each.name.name.casefold().endswith(owner)]
    for columns in view.columns_of(named).values():
        for column in columns:
            name = column.name.casefold()
            if column.position is not None and name.startswith(start):
                yield column.id, _WHOLE if name == start else _PART


def _info(view: View, key: str) -> DatasetInfo | ColumnInfo | JobInfo:
    lookup = view.jobs if is_job(key) else view.columns if is_column(key) else view.datasets
    return lookup[key]


def _hits(
    info: DatasetInfo | ColumnInfo | JobInfo,
    wanted: str,
    is_wanted: Callable[[str], bool],
    only_tags: bool,
) -> Iterable[Hit]:
    if isinstance(info, ColumnInfo) and info.position is None:
        return
    name = info.name if isinstance(info, ColumnInfo) else info.name.name
    tails = [name.rpartition(mark)[2] for mark in "./"] if isinstance(info, DatasetInfo) else []
    places: dict[Place, Iterable[str]] = {
        "name": [name, *tails],  # people know shop.public.orders as orders
        "alias": [each.name for each in info.aliases] if isinstance(info, DatasetInfo) else [],
        "tag": info.tags,
        "owner": () if isinstance(info, ColumnInfo) else info.owners,
        "description": [info.description or ""],
    }
    for weight, (place, texts) in enumerate(places.items()):
        for text in (each.casefold() for each in texts if place == "tag" or not only_tags):
            if is_wanted(text):
                close = (
                    _WHOLE if text == wanted else _BEGINNING if text.startswith(wanted) else _PART
                )
                yield (_DESCRIBED if place == "description" else close, weight), place


def _match(view: View, key: str, place: Place, inherited: list[InheritedTag]) -> Match:
    info, node = _info(view, key), nodes.node(view, key, 0)
    kind = info.kind if isinstance(info, JobInfo) else "column" if is_column(key) else "dataset"
    return {
        "id": key,
        "type": kind,
        "namespace": node["namespace"],
        "dataset": node["dataset"],
        "column": node["column"],
        "name": node["name"],
        "matched": place,
        "description": info.description,
        "tags": list(info.tags),
        "inherited": inherited,
    }
