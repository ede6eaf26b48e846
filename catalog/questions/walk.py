"""A breadth-first walk that visits each node once, so diamonds and cycles cost nothing extra."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

N = TypeVar("N", bound=Hashable)
E = TypeVar("E")

_CHUNK = 250  # with a limit, so that a walk which has reached it stops reading in bulk
_BULK_CHUNK = 10_000


class Step(NamedTuple, Generic[N, E]):
    far: N
    edge: E
    more: bool = False  # it stands for further steps that were not read


# Given some nodes and the most steps of a kind worth reading from each (None: all), their steps.
Expand = Callable[[Sequence[N], int | None], Mapping[N, Sequence[Step[N, E]]]]


@dataclass(frozen=True)
class Bounds:
    depth: int | None = None
    limit: int | None = None

    @property
    def cap(self) -> int | None:
        """How many to read in order to know that the limit is passed."""
        return None if self.limit is None else self.limit + 1


@dataclass
class Walk(Generic[N, E]):
    depths: dict[N, int] = field(default_factory=dict)  # in the order reached
    steps: dict[N, list[Step[N, E]]] = field(default_factory=lambda: defaultdict(list))
    cut: set[N] = field(default_factory=set)  # nodes with steps that were not taken
    truncated: bool = False

    @property
    def starts(self) -> list[N]:
        return [node for node, depth in self.depths.items() if depth == 0]

    def leading_to(self, ends: Iterable[N]) -> set[N]:
        """The nodes from which one of `ends` can be reached."""
        before: dict[N, list[N]] = defaultdict(list)
        for near, steps in self.steps.items():
            for step in steps:
                before[step.far].append(near)
        return reachable(ends, lambda node: before[node])


def walk(
    starts: Sequence[N],
    expand: Expand[N, E],
    bounds: Bounds,
    counted_as: Callable[[N], Hashable] = lambda node: node,
    is_junction: Callable[[N], bool] = lambda _: False,
    *,
    all_or_none: bool = False,
) -> Walk[N, E]:
    """Nodes are taken in the order of their steps.

    The limit counts the distinct values of `counted_as`, other than None. The steps from a
    junction add no depth, and may be taken `all_or_none`.
    """
    found: Walk[N, E] = Walk()
    counted: set[Hashable] = set()
    size = _BULK_CHUNK if bounds.limit is None else _CHUNK

    def fits(nodes: Iterable[N], depth: int) -> bool:
        new = {counted_as(node) for node in nodes} - {None} - counted
        has_room = bounds.limit is None or len(counted) + len(new) <= bounds.limit
        return has_room and (bounds.depth is None or depth <= bounds.depth)

    def admit(node: N, depth: int) -> bool:
        if not fits([node], depth):
            found.truncated = True
            return False
        counted.update({counted_as(node)} - {None})
        found.depths[node] = depth
        return True

    def advance(frontier: list[N], length: int) -> list[N]:
        reached: list[N] = []
        for start in range(0, len(frontier), size):
            chunk = frontier[start : start + size]
            # Once it is full, all that is left to learn of a node is whether it leads anywhere.
            full = found.truncated and len(counted) == bounds.limit
            expanded = expand(chunk, 1 if full else bounds.cap)
            for near in chunk:
                steps, depth = expanded.get(near, ()), found.depths[near] + length
                if length == 0 and all_or_none and not fits((step.far for step in steps), depth):
                    steps = ()
                    found.cut.add(near)
                for step in steps:
                    if step.far not in found.depths and admit(step.far, depth):
                        reached.append(step.far)
                    if step.far in found.depths:
                        found.steps[near].append(step)
                    if step.more or step.far not in found.depths:
                        found.cut.add(near)
                found.truncated |= near in found.cut
        return reached

    frontier = [node for node in dict.fromkeys(starts) if admit(node, 0)]
    while frontier:
        reached = advance(frontier, 1)
        frontier = []
        while reached:
            frontier += (node for node in reached if not is_junction(node))
            reached = advance(list(filter(is_junction, reached)), 0)
    return found


def reachable(starts: Iterable[N], neighbours: Callable[[N], Iterable[N]]) -> set[N]:
    seen = set(starts)
    pending = list(seen)
    while pending:
        for node in neighbours(pending.pop()):
            if node not in seen:
                seen.add(node)
                pending.append(node)
    return seen
