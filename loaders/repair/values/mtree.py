"""The M-tree of Ciaccia, Patella and Zezula, loaded in bulk."""

import heapq
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from .metrics import Metric

_CAPACITY = 24
_EPSILON = 1e-9  # the triangle inequality holds only up to floating point


class _Entry(NamedTuple):
    """A text, and the ball around it that holds all those below. A leaf's has no children."""

    place: int
    to_parent: float
    radius: float
    children: "list[_Entry]"


class MTree:
    def __init__(self, texts: Sequence[str], metric: Metric) -> None:
        self._texts, self._metric = texts, metric
        self._draw = random.Random(0)
        self._root = self._node(dict.fromkeys(range(len(texts)), 0.0))

    def nearest(self, text: str, limit: float = math.inf) -> tuple[float, list[int]]:
        """The least distance within the limit, and the places of all the texts at it."""
        texts, metric = self._texts, self._metric
        best, found = limit, []
        queue: list[tuple[float, float, int, list[_Entry]]] = [(0.0, 0.0, -1, self._root)]
        pushed = 0
        while queue and queue[0][0] <= best + _EPSILON:
            _, to_centre, _, entries = heapq.heappop(queue)
            for place, to_parent, radius, children in entries:
                if abs(to_centre - to_parent) - radius > best + _EPSILON:
                    continue
                distance = metric(text, texts[place])
                if children:
                    pushed += 1
                    heapq.heappush(queue, (distance - radius, distance, pushed, children))
                elif distance < best:
                    best, found = distance, [place]
                elif distance == best:
                    found.append(place)
        return best, sorted(found)

    def _node(self, members: dict[int, float]) -> list[_Entry]:
        """`members` are places, with their distances from the centre of the node."""
        if len(members) <= _CAPACITY:
            return _leaves(members)
        count = min(_CAPACITY, 1 + len(members) // 6)
        centres = self._draw.sample(list(members), count)
        groups: dict[int, dict[int, float]] = {centre: {} for centre in centres}
        for place in members:
            # Ties go to the smaller group, so that texts all equally far apart still divide.
            distance, _, centre = min(
                (self._metric(self._texts[place], self._texts[each]), len(group), each)
                for each, group in groups.items()
            )
            groups[centre][place] = distance
        return [
            _Entry(
                centre,
                members[centre],
                max(group.values()),
                self._node(group) if len(group) < len(members) else _leaves(group),
            )
            for centre, group in groups.items()
            if group
        ]


def _leaves(members: dict[int, float]) -> list[_Entry]:
    return [_Entry(place, distance, 0.0, []) for place, distance in members.items()]
