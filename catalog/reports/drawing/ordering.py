"""The order within each layer, so that links cross little.

igraph orders the slots. It takes each for a point, so a picture that is small enough to be read
link by link is then refined with the rows at which the links end.
"""

from bisect import bisect, insort
from itertools import pairwise
from operator import attrgetter
from statistics import fmean

from igraph import Graph

from .layers import Port, Slot, hops_between

_MOST_REFINED = 2000  # hops


def order(layers: list[list[Slot]]) -> None:
    slots = [slot for layer in layers for slot in layer]
    hops = [hop for space in hops_between(layers) for hop in space]
    if len(slots) > len(layers):
        numbers = {slot: number for number, slot in enumerate(slots)}
        pairs = dict.fromkeys((numbers[a.slot], numbers[b.slot]) for a, b in hops)
        places = Graph(len(slots), list(pairs), directed=True).layout_sugiyama(
            layers=[slot.layer for slot in slots], maxiter=24 if len(hops) < _MOST_REFINED else 4
        )
        across = [place[0] for place in places.coords]
        for layer in layers:
            layer.sort(key=lambda slot: across[numbers[slot]])
            _number(layer)
    if 1 < len(hops) <= _MOST_REFINED:
        _refine(layers, slots)


def crossings(layers: list[list[Slot]]) -> int:
    total = 0
    for space in hops_between(layers):
        seen: list[float] = []
        for _, place in sorted((_place(a), _place(b)) for a, b in space):
            total += len(seen) - bisect(seen, place)
            insort(seen, place)
    return total


def _refine(layers: list[list[Slot]], slots: list[Slot]) -> None:
    ports = [port for slot in slots for port in slot.ports]

    def state() -> tuple[int, list[int], list[int]]:
        return crossings(layers), [slot.index for slot in slots], [port.offset for port in ports]

    best = state()
    for sweep in range(8):
        if not best[0]:
            break
        side = "right" if sweep % 2 else "left"
        for layer in layers[::-1] if sweep % 2 else layers:
            for slot in layer:
                _sort_ports(slot, side)
            if sweep > 1:
                _sort_slots(layer, side)
        if sweep:
            for layer in layers:
                _swap_neighbours(layer)
        best = min(best, state(), key=lambda found: found[0])
    for slot, index in zip(slots, best[1], strict=True):
        slot.index = index
    for port, offset in zip(ports, best[2], strict=True):
        port.offset = offset
    for layer in layers:
        layer.sort(key=attrgetter("index"))


def _place(port: Port) -> float:
    return port.slot.index + port.offset / (port.slot.height + 1)


def _places(slot: Slot, side: str) -> list[float]:
    return [_place(other) for port in slot.ports for other in getattr(port, side)]


def _number(layer: list[Slot]) -> None:
    for index, slot in enumerate(layer):
        slot.index = index


def _by_pull(pulls: list[list[float]]) -> list[int]:
    """Positions in order of the mean of their pulls. One that has none stays where it is."""
    means = {position: fmean(pull) for position, pull in enumerate(pulls) if pull}
    moving = iter(sorted(means, key=means.__getitem__))
    return [next(moving) if pull else position for position, pull in enumerate(pulls)]


def _sort_slots(layer: list[Slot], side: str) -> None:
    layer[:] = [layer[position] for position in _by_pull([_places(slot, side) for slot in layer])]
    _number(layer)


def _sort_ports(slot: Slot, side: str) -> None:
    if len(slot.ports) < 2 or (slot.face and slot.face.rows and not slot.face.card.sortable):
        return
    free = sorted(slot.ports[bool(slot.face) :], key=attrgetter("offset"))
    positions = _by_pull([list(map(_place, getattr(port, side))) for port in free])
    offset = free[0].offset
    for position in positions:
        free[position].offset = offset
        offset += free[position].height


def _swap_neighbours(layer: list[Slot]) -> None:
    sides = {slot: [sorted(_places(slot, side)) for side in ("left", "right")] for slot in layer}

    def cost(upper: Slot, lower: Slot) -> int:
        pairs = zip(sides[upper], sides[lower], strict=True)
        return sum(len(above) - bisect(above, place) for above, below in pairs for place in below)

    positions = list(pairwise(range(len(layer))))
    for a, b in (*positions, *reversed(positions)):
        if cost(layer[b], layer[a]) < cost(layer[a], layer[b]):
            layer[a], layer[b] = layer[b], layer[a]
    _number(layer)
