"""Cards in layers, with a lane in each layer that a link has to cross.

Cards and lanes alike are slots, which never overlap. A link bends only between layers, where
there are no slots, and so it cannot run through a card.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from igraph import Graph

from .cards import ROW, Face
from .picture import End, Link

# Beyond so many lanes, all the links from one card share theirs.
_MOST_LANES = 600
_TITLE = 16  # from the top of a card to the middle of its title


@dataclass(eq=False, slots=True)
class Port:
    """Where links meet a slot: a card's title, one of its rows, or a strand of a lane."""

    slot: "Slot"
    offset: int  # from the slot's top
    height: int = 0
    left: list["Port"] = field(default_factory=list)
    right: list["Port"] = field(default_factory=list)

    @property
    def y(self) -> int:
        return self.slot.y + self.offset


@dataclass(eq=False, slots=True)
class Slot:
    layer: int
    face: Face | None = None  # a lane has none
    ports: list[Port] = field(default_factory=list)
    height: int = 0
    index: int = 0  # in its layer, from the top
    x: int = 0
    y: int = 0
    width: int = 0


class Route(NamedTuple):
    link: Link
    ports: list[Port]  # from left to right
    backward: bool

    @property
    def loops(self) -> bool:
        return self.ports[0].slot is self.ports[-1].slot


class Part(NamedTuple):
    """Cards that links join, directly or not."""

    layers: list[list[Slot]]
    routes: list[Route]


def parts_of(faces: Sequence[Face], links: Sequence[Link]) -> list[Part]:
    numbers = {face.card.id: number for number, face in enumerate(faces)}
    ends = [(numbers[link.source.card], numbers[link.target.card]) for link in links]
    pairs = [pair for pair in dict.fromkeys(ends) if pair[0] != pair[1]]
    graph = Graph(len(faces), pairs, directed=True)
    ranks = _ranks(_acyclic(graph, faces))
    membership = graph.connected_components("weak").membership
    parts = [Part([], []) for _ in set(membership)]

    def add(slot: Slot, beside: int) -> Slot:
        layers = parts[membership[beside]].layers
        layers += ([] for _ in range(slot.layer + 1 - len(layers)))
        layers[slot.layer].append(slot)
        return slot

    ports: dict[End, Port] = {}
    for number, face in enumerate(faces):
        ports.update(_ports(add(Slot(ranks[number], face), number), face))

    shared = sum(abs(ranks[a] - ranks[b]) - 1 for a, b in pairs) > _MOST_LANES
    lanes: dict[object, Slot] = {}
    strands: dict[object, list[Port]] = {}
    hops: dict[tuple[Port, Port], None] = {}
    for link, (near, far) in zip(links, ends, strict=True):
        first, last = ports[link.source], ports[link.target]
        if backward := ranks[near] > ranks[far]:
            near, far, first, last = far, near, last, first
        # Links between plain cards share a trunk, unless they look different.
        whole = link.source.entry is None and link.target.entry is None
        bundle = (near, None if shared or whole else far, backward)
        via = None if backward or shared or not link.via else ports.get(End(link.via))
        if via and membership[numbers[link.via or ""]] != membership[near]:
            via = None
        strand = strands.setdefault((bundle, first, link.marks, via), [first])
        for layer in range(ranks[near] + len(strand), ranks[far]):
            if via and via.slot.layer == layer:
                port = _beneath(via.slot, first)
            else:
                if (bundle, layer) not in lanes:
                    lanes[bundle, layer] = add(Slot(layer), near)
                port = _strand(lanes[bundle, layer], 6 if shared else 10 if whole else ROW)
            hops[strand[-1], port] = None
            strand.append(port)
        passed = strand[: max(ranks[far] - ranks[near], 1)]
        if near != far:
            hops[passed[-1], last] = None
        parts[membership[near]].routes.append(Route(link, [*passed, last], backward))
    for left, right in hops:
        left.right.append(right)
        right.left.append(left)
    return [Part(list(filter(None, part.layers)), part.routes) for part in parts]


def _strand(slot: Slot, spacing: int) -> Port:
    slot.height += spacing * bool(slot.ports)
    slot.ports.append(Port(slot, slot.height, spacing))
    return slot.ports[-1]


def _beneath(pill: Slot, origin: Port) -> Port:
    """A strand that moves with a pill. The first is as far below it as a card's first row."""
    if len(pill.ports) == 1 and (face := origin.slot.face):
        level = pill.ports[0].offset + face.head + ROW // 2 - origin.slot.ports[0].offset
        pill.height = max(pill.height, level - ROW)
    return _strand(pill, ROW)


def _ports(slot: Slot, face: Face) -> Iterator[tuple[End, Port]]:
    slot.height, slot.width = face.height, face.width
    centred = not face.rows and (face.card.shape == "pill" or face.card.controls)
    slot.ports.append(Port(slot, face.head // 2 if centred else _TITLE))
    yield End(face.card.id), slot.ports[0]
    top = face.head
    for row in face.rows:
        slot.ports.append(Port(slot, top + ROW // 2, row.height))
        yield End(face.card.id, row.entry.id), slot.ports[-1]
        top += row.height


def _acyclic(graph: Graph, faces: Sequence[Face]) -> Graph:
    """The graph with a few edges turned round. What a job writes stays to its right."""
    if graph.is_dag():
        return graph
    pairs = graph.get_edgelist()
    # The heuristic may turn an edge that is on no cycle, so it sees only those that are on one.
    knot = graph.connected_components("strong").membership
    knotted = [(a, b) for a, b in pairs if knot[a] == knot[b]]
    weights = [3 if faces[a].card.shape == "pill" else 1 for a, _ in knotted]
    chosen = Graph(len(faces), knotted, directed=True).feedback_arc_set(weights, "eades")
    turned = {knotted[number] for number in chosen}
    return Graph(len(faces), [p[::-1] if p in turned else p for p in pairs], directed=True)


def _ranks(graph: Graph) -> list[int]:
    """Each card as far left as it can be, and then moved right where that shortens its links."""
    order = graph.topological_sorting()
    before, after = graph.get_adjlist("in"), graph.get_adjlist("out")
    ranks = [0] * len(order)
    for card in order:
        ranks[card] = max((ranks[other] + 1 for other in before[card]), default=0)
    for card in reversed(order):
        if after[card] and len(after[card]) >= len(before[card]):
            ranks[card] = min(ranks[other] for other in after[card]) - 1
    for card in order:
        if len(before[card]) >= max(len(after[card]), 1):
            ranks[card] = max(ranks[other] for other in before[card]) + 1
    return ranks


def hops_between(layers: Sequence[Sequence[Slot]]) -> Iterator[list[tuple[Port, Port]]]:
    """For each space between two layers, the pairs of ports that are joined across it."""
    for layer, _ in pairwise(layers):
        yield [(port, other) for slot in layer for port in slot.ports for other in port.right]
