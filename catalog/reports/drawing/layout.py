"""Where each card stands, and the line that each link takes."""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from statistics import median
from typing import NamedTuple

from .cards import face_of
from .layers import Part, Port, Route, Slot, hops_between, parts_of
from .ordering import order
from .picture import Link, Picture

MARGIN = 20
ARROW = 7  # the length of an arrowhead
_LOOP = 40  # the room for a link from a card to itself
_BETWEEN_PARTS = 36

Point = tuple[int, int]


class Line(NamedTuple):
    link: Link
    path: str  # from left to right, whichever way the link points
    tip: Point
    heading: int  # of the arrowhead: 1 to the right, -1 to the left
    middle: Point  # a place on the line for a sign


class Layout(NamedTuple):
    cards: list[Slot]  # in reading order
    lines: list[Line]
    width: int
    height: int


def lay_out(picture: Picture) -> Layout:
    parts = parts_of([face_of(card) for card in picture.cards], picture.links)
    parts.sort(key=lambda part: not part.routes)
    sizes = [_arrange(part) for part in parts]
    area = sum((w + _BETWEEN_PARTS) * (h + _BETWEEN_PARTS) for w, h in sizes)
    room = max([900, sqrt(1.6 * area), *(w for w, _ in sizes)])
    cards: list[Slot] = []
    lines: list[Line] = []
    x = y = right = bottom = 0
    for part, (width, height) in zip(parts, sizes, strict=True):
        if x + width > room:
            x, y = 0, bottom + _BETWEEN_PARTS
        for slot in (slot for layer in part.layers for slot in layer):
            slot.x += x + MARGIN
            slot.y += y + MARGIN
            if slot.face:
                cards.append(slot)
        lines += _lines(part)
        right, bottom = max(right, x + width), max(bottom, y + height)
        x += width + _BETWEEN_PARTS
    return Layout(cards, lines, right + 2 * MARGIN, bottom + 2 * MARGIN)


def _arrange(part: Part) -> tuple[int, int]:
    """Place a part with its corner at the origin, and give its size."""
    order(part.layers)
    height = _place_down(part.layers)
    return _place_across(part), height


def _place_down(layers: list[list[Slot]]) -> int:
    slots = [slot for layer in layers for slot in layer]
    for layer in layers:
        _settle(layer, [0] * len(layer))
    rounds = 1 if len(slots) > 2000 else 5 if len(layers) > 1 else 0
    for turn in range(rounds):
        for sequence, left in ((layers[::-1], False), (layers, True)):
            both = 0 < turn < rounds - 1 or (turn > 0 and not left)
            for layer in sequence:
                _settle(layer, [_wanted(slot, left or both, not left or both) for slot in layer])
    top = min(slot.y for slot in slots)
    for slot in slots:
        slot.y -= top
    return round(max(slot.y + slot.height for slot in slots))


def _wanted(slot: Slot, left: bool, right: bool) -> float:
    """The height at which most of a slot's links to the given sides would be level."""
    for to_left, to_right in ((left, right), (True, True)):
        levels = [
            other.slot.y + other.offset - port.offset
            for port in slot.ports
            for other in port.left * to_left + port.right * to_right
        ]
        if levels:
            return levels[0] if len(levels) == 1 else median(levels)
    return slot.y


def _settle(layer: list[Slot], wanted: Sequence[float]) -> None:
    """Put slots as near as can be to where they are wanted, in order and apart.

    Slots that would collide are pooled, and move as one to the mean of their wishes.
    """
    starts = [0]
    for above, below in pairwise(layer):
        space = 18 if above.face and below.face else 14 if above.face or below.face else 10
        starts.append(starts[-1] + above.height + space)
    pools: list[tuple[float, int, int]] = []
    for slot, wish, start in zip(layer, wanted, starts, strict=True):
        weight = 1 if slot.face else 2  # a long link that is straight is easy to follow
        level, count = wish - start, 1
        while pools and pools[-1][0] > level:
            other, heavier, more = pools.pop()
            level = (level * weight + other * heavier) / (weight + heavier)
            weight, count = weight + heavier, count + more
        pools.append((level, weight, count))
    levels = (round(level) for level, _, count in pools for _ in range(count))
    for slot, level, start in zip(layer, levels, starts, strict=True):
        slot.y = level + start


def _place_across(part: Part) -> int:
    looped = {route.ports[0].slot.layer for route in part.routes if _loops(route)}
    drops = [max(abs(a.y - b.y) for a, b in hops) for hops in hops_between(part.layers)]
    x = 0
    for layer, drop in zip(part.layers, [*drops, None], strict=True):
        width = max(slot.width for slot in layer)
        for slot in layer:
            if not slot.face or slot.face.card.shape != "pill":
                slot.width = width
            slot.x = x + (width - slot.width) // 2
        x += width + _LOOP * (layer[0].layer in looped)
        x += 0 if drop is None else round(min(44 + drop / 5, 220))
    return x


def _loops(route: Route) -> bool:
    return route.ports[0].slot is route.ports[-1].slot


def _lines(part: Part) -> list[Line]:
    sides = {
        layer[0].layer: (min(s.x for s in layer), max(s.x + s.width for s in layer))
        for layer in part.layers
    }
    trunks: dict[Port, str] = {}

    def hop(start: Port, y: float, end: Port, to: float, short: int = 0) -> str:
        if y == to:
            return ""
        left, right = sides[start.slot.layer][1], sides[end.slot.layer][0] - short
        middle = (left + right) // 2
        return f"H{left}C{middle} {y} {middle} {to} {right} {to}"

    def halfway(start: Port, end: Port, lower: int = 0) -> Point:
        x = (sides[start.slot.layer][1] + sides[end.slot.layer][0] - ARROW) // 2
        return x, round((start.y + end.y) / 2) + lower

    def forward(route: Route) -> Line:
        *passed, last = route.ports
        if passed[-1] not in trunks:
            first = passed[0]
            trunks.setdefault(first, f"M{first.slot.x + first.slot.width} {first.y}")
            for a, b in pairwise(passed):
                if b not in trunks:
                    trunks[b] = trunks[a] + hop(a, a.y, b, b.y)
        x, y = last.slot.x - 1, round(last.y)
        end = hop(passed[-1], passed[-1].y, last, y, ARROW + 1)
        path = f"{trunks[passed[-1]]}{end}H{x - ARROW + 1}"
        return Line(route.link, path, (x, y), 1, halfway(passed[-1], last))

    def backward(route: Route) -> Line:
        """It runs a little below the ports, clear of a link that goes the other way."""
        first, last = route.ports[0], route.ports[-1]
        levels = [(port, port.y + 8 * bool(port.slot.face)) for port in route.ports]
        x, y = first.slot.x + first.slot.width + 1, round(levels[0][1])
        hops = "".join(hop(*a, *b) for a, b in pairwise(levels))
        path = f"M{x + ARROW - 1} {y}{hops}H{last.slot.x}"
        return Line(route.link, path, (x, y), -1, halfway(first, route.ports[1], 8))

    def loop(route: Route) -> Line:
        first, last = route.ports
        x, side = first.slot.x + first.slot.width, sides[first.slot.layer][1] + ARROW
        y, to = first.y - 7 * (first is last), round(last.y + 7)
        far = side + round(min(18 + abs(to - y) / 6, _LOOP))
        path = f"M{x} {y}H{side}C{far} {y} {far} {to} {side} {to}H{x + ARROW}"
        return Line(route.link, path, (x + 1, to), -1, ((side + 3 * far) // 4, round((y + to) / 2)))

    return [
        (loop if _loops(route) else backward if route.backward else forward)(route)
        for route in part.routes
    ]
