"""A trace's graph, laid out as trees in which every edge appears once."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..questions.shapes import Edge, Trace

# Deeper than this, a branch starts a tree of its own. That keeps text on the screen, and HTML
# far inside the 512 levels of nesting that browsers accept.
MAX_LEVEL = 12


class Visit(NamedTuple):
    id: str
    edge: Edge | None  # none at a root
    level: int
    last: bool
    seen: Literal["above", "below"] | None = None  # where the node is expanded, if not here
    part: int | None = None  # pairs a branch at `MAX_LEVEL` with the root that continues it


def ends(trace: Trace) -> tuple[Literal["source", "target"], Literal["source", "target"]]:
    """The keys of an edge's end nearer to the start, and of its far end."""
    return ("target", "source") if trace["direction"] == "upstream" else ("source", "target")


def trees(trace: Trace) -> Iterator[list[Visit]]:
    """Each tree's visits, in reading order."""
    near, far = ends(trace)
    onward: dict[str, list[tuple[str, Edge]]] = defaultdict(list)
    for edge in trace["edges"]:
        onward[edge[near]].append((edge[far], edge))
    homes = _homes(trace, onward)
    roots = deque(Visit(id, None, 0, True) for id, home in homes.items() if home is None)
    expanded: set[str] = set()
    parts = 1
    while roots:
        tree: list[Visit] = []
        continuations: list[Visit] = []
        stack = [roots.popleft()]
        while stack:
            visit = stack.pop()
            children = onward.get(visit.id, ())
            if visit.edge is not None and homes[visit.id] is not visit.edge:
                tree.append(visit._replace(seen="above" if visit.id in expanded else "below"))
                continue
            expanded.add(visit.id)
            if children and visit.level == MAX_LEVEL:
                parts += 1
                tree.append(visit._replace(part=parts))
                continuations.append(Visit(visit.id, None, 0, True, part=parts))
                continue
            tree.append(visit)
            for from_end, (child, edge) in enumerate(reversed(children)):
                stack.append(Visit(child, edge, visit.level + 1, from_end == 0))
        yield tree
        roots.extendleft(reversed(continuations))


def _homes(trace: Trace, onward: dict[str, list[tuple[str, Edge]]]) -> dict[str, Edge | None]:
    """For each node, the edge under which it is expanded: the end of a shortest path to it."""
    homes: dict[str, Edge | None] = {}

    def spread(roots: list[str]) -> None:
        homes.update(dict.fromkeys(roots))
        queue = deque(roots)
        while queue:
            for child, edge in onward.get(queue.popleft(), ()):
                if child not in homes:
                    homes[child] = edge
                    queue.append(child)

    spread([node["id"] for node in trace["nodes"] if node["depth"] == 0])
    # What no start leads to is still part of the answer, so it gets a root of its own.
    for id in [*(node["id"] for node in trace["nodes"]), *onward]:
        if id not in homes:
            spread([id])
    return homes
