"""Row sets: where n rows come from the same m rows, a set between them takes n + m edges."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .keys import RowRef
from .leases import Lease
from .staging import stage

CHUNK = 20_000


class NewSet(NamedTuple):
    name: str  # unique within its load
    members: Sequence[RowRef]
    whole: bool = False


def stage_sets(lease: Lease, load: str, sets: Sequence[NewSet]) -> list[str]:
    """Stage sets with the edges to their members, and return their handles."""
    nodes = [
        {
            "id": (key := f"{load}:set{each.name}"),
            "load": load,
            "count": len(each.members),
            "whole": each.whole,
            # It is read with the same queries as a row of its members' latest batch.
            **{"_batch": each.members[-1].batch, "_position": 0, "_key": key},
        }
        for each in sets
    ]
    handles: list[str] = []
    for start in range(0, len(nodes), CHUNK):
        part = nodes[start : start + CHUNK]
        handles += lease.write(lambda tx, part=part: tx.values("rows/stage_sets", sets=part)[0])
    members = [
        (h, row.handle) for h, each in zip(handles, sets, strict=True) for row in each.members
    ]
    stage_edges(lease, members, {"basis": "declared", "exact": True, "link": load})
    return handles


def stage_edges(
    lease: Lease, pairs: Sequence[tuple[str, str]], properties: dict[str, object]
) -> None:
    """`pairs` are the handles of each child and its parent."""

    def chunks() -> Iterator[dict[str, object]]:
        for start in range(0, len(pairs), CHUNK):
            children, parents = zip(*pairs[start : start + CHUNK], strict=True)
            yield {"children": list(children), "parents": list(parents), "properties": properties}

    stage(lease, "rows/stage_edges", chunks())
