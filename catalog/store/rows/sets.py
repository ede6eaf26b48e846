"""Row sets: where n rows come from the same m rows, a set between them takes n + m edges."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .keys import RowRef
from .leases import Lease
from .loads import read_loads
from .staging import stage

CHUNK = 20_000


class NewSet(NamedTuple):
    name: str  # unique within its load
    members: Sequence[RowRef]
    whole: bool = False


def stage_sets(lease: Lease, load: str, sets: Sequence[NewSet]) -> list[str]:
    """Stage sets with the edges to their members, and return their handles."""
    nodes = [
        set_node(load, each.name, batch, len(each.members), whole=each.whole)
        for each, batch in zip(sets, _latest_batches(lease, sets), strict=True)
    ]
    handles = stage_set_nodes(lease, nodes)
    members = [
        (h, row.handle) for h, each in zip(handles, sets, strict=True) for row in each.members
    ]
    stage_edges(lease, members, {"basis": "declared", "exact": True, "link": load})
    return handles


def _latest_batches(lease: Lease, sets: Sequence[NewSet]) -> list[str]:
    """For each set, the last of its members' batches. Their ids say nothing of their order."""
    batches = [{row.batch for row in each.members} for each in sets]
    ids = sorted({key for each in batches if len(each) > 1 for key in each})
    loads = lease.write(lambda tx: read_loads(tx, "rows/loads", ids=ids)) if ids else []
    order = {load.id: load.order for load in loads}
    return [max(each, key=lambda key: order.get(key, (0, 0))) for each in batches]


def set_node(load: str, name: str, batch: str, count: int, *, whole: bool) -> dict[str, object]:
    """It is read with the same queries as a row of `batch`, its members' latest."""
    key = f"{load}:set{name}"
    as_a_row = {"_batch": batch, "_position": 0, "_key": key}
    return {"id": key, "load": load, "count": count, "whole": whole, **as_a_row}


def stage_set_nodes(lease: Lease, nodes: Sequence[dict[str, object]]) -> list[str]:
    chunks = ({"sets": nodes[start : start + CHUNK]} for start in range(0, len(nodes), CHUNK))
    return [handle for chunk in stage(lease, "rows/stage_sets", chunks) for handle in chunk[0]]


def stage_edges(
    lease: Lease, pairs: Sequence[tuple[str, str]], properties: dict[str, object]
) -> None:
    """`pairs` are the handles of each child and its parent."""

    def chunks() -> Iterator[dict[str, object]]:
        for start in range(0, len(pairs), CHUNK):
            children, parents = zip(*pairs[start : start + CHUNK], strict=True)
            yield {"children": list(children), "parents": list(parents), "properties": properties}

    stage(lease, "rows/stage_edges", chunks())
