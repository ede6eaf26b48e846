"""From what a walk found to the trace that is returned, relative or absolute."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ...loaders.records import STRONGEST_BASIS_FIRST
from .nodes import distinct
from .shapes import Edge, Gap, Node, Trace
from .walk import reachable

Grain = Literal["dataset", "column", "row", "cell"]


@dataclass
class Found:
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    truncated: bool = False


def as_trace(found: Found, grain: Grain, *, down: bool) -> Trace:
    nodes = sorted(found.nodes.values(), key=order)
    place = {node["id"]: position for position, node in enumerate(nodes)}
    near, far = ("source", "target") if down else ("target", "source")
    edges = list({repr(edge): edge for edge in found.edges}.values())
    edges.sort(key=lambda edge: (place[edge[near]], place[edge[far]]))
    return {
        "direction": "downstream" if down else "upstream",
        "grain": grain,
        "nodes": nodes,
        "edges": edges,
        "exact": all(edge["exact"] for edge in edges),
        "truncated": found.truncated,
        "gaps": distinct(found.gaps),
    }


def order(node: Node) -> tuple[object, ...]:
    row = node.get("version") or 0, node.get("line") or 0
    name = node["namespace"], node["dataset"] or node["name"]
    return node["depth"], *name, *row, node["column"] or "", node["id"]


def only_the_ends(found: Found, limit: int | None, *, down: bool) -> Found:
    """Keep the starts and the far ends, with an edge from each start to each of its ends."""
    near, far = ("source", "target") if down else ("target", "source")
    onward: dict[str, list[Edge]] = defaultdict(list)
    backward: dict[str, list[str]] = defaultdict(list)
    for edge in found.edges:
        if edge["source"] != edge["target"]:
            onward[edge[near]].append(edge)
            backward[edge[far]].append(edge[near])
    nodes = sorted(found.nodes.values(), key=order)
    ends = {node["id"] for node in nodes if node["end"] or not onward[node["id"]]}
    leading = reachable(ends, lambda key: backward[key])
    for key in (node["id"] for node in reversed(nodes)):
        if key not in leading:  # a cycle with no way out ends at its furthest node
            ends.add(key)
            leading |= reachable([key], lambda key: backward[key])

    def reach(start: str, follow: Callable[[Edge], bool]) -> set[str]:
        return reachable([start], lambda key: (e[far] for e in onward[key] if follow(e)))

    kept = [node for node in nodes if node["depth"] == 0 or node["id"] in ends]
    result = Found({node["id"]: node for node in kept[:limit]})
    result.truncated = found.truncated or len(kept) > len(result.nodes)
    for start in (node["id"] for node in result.nodes.values() if node["depth"] == 0):
        reached = reach(start, lambda _: True)
        exact = reach(start, lambda edge: edge["exact"])
        direct = reach(start, lambda edge: edge["kind"] == "direct")
        passed = [edge for key in reached for edge in onward[key]]
        bases = {edge["basis"] for edge in passed} - {"inferred"}
        guessed = _least_confidences(passed, onward, far)
        for end in sorted(reached & ends & result.nodes.keys() - {start}):
            result.edges.append(
                {
                    "source": start if down else end,
                    "target": end if down else start,
                    "kind": "direct" if end in direct else "indirect",
                    "subtype": None,
                    "basis": (
                        "inferred"
                        if end in guessed
                        else max(bases, key=STRONGEST_BASIS_FIRST.index)
                    ),
                    "confidence": guessed.get(end),
                    "exact": end in exact,
                    "expression": None,
                    "job": None,
                    "run": None,
                }
            )
    result.gaps = [gap if gap["at"] in result.nodes else {**gap, "at": None} for gap in found.gaps]
    return result


def _least_confidences(
    edges: list[Edge], onward: dict[str, list[Edge]], far: Literal["source", "target"]
) -> dict[str, float | None]:
    """For each node beyond an inferred edge, the confidence of the least sure on the way to it."""
    least: dict[str, float | None] = {}
    guesses = [edge for edge in edges if edge["basis"] == "inferred"]
    for guess in sorted(guesses, key=lambda e: (e["confidence"] is None, e["confidence"] or 0)):
        if guess[far] not in least:
            new = reachable(
                [guess[far]], lambda n: (e[far] for e in onward[n] if e[far] not in least)
            )
            least.update(dict.fromkeys(new, guess["confidence"]))
    return least
