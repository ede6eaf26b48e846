"""The line that each link takes, once its ports have their places."""

from itertools import pairwise
from typing import NamedTuple

from .layers import Part, Port, Route
from .picture import Link

ARROW = 7  # the length of an arrowhead
LOOP = 40  # the room for a link from a card to itself
_LOWER = 8  # a link to the left meets a card this much lower, clear of one to the right

Point = tuple[int, int]


class Line(NamedTuple):
    link: Link
    path: str  # from left to right, whichever way the link points
    tip: Point
    heading: int  # of the arrowhead: 1 to the right, -1 to the left
    middle: Point  # a place on the line for a sign


def lines_of(part: Part) -> list[Line]:
    router = _Router(part)
    return [router.loop(route) if route.loops else router.line(route) for route in part.routes]


class _Router:
    def __init__(self, part: Part) -> None:
        self._left = {layer[0].layer: min(s.x for s in layer) for layer in part.layers}
        self._right = {layer[0].layer: max(s.x + s.width for s in layer) for layer in part.layers}
        self._trunks: dict[Port, str] = {}  # the way to each strand, which many links may share

    def line(self, route: Route) -> Line:
        *passed, last = route.ports
        first, near, back = passed[0], passed[-1], route.backward
        if near is not first and near not in self._trunks:
            for a, b in pairwise(passed):
                if b not in self._trunks:
                    self._trunks[b] = self._trunks.get(a, "") + self._bend(a, b, back)
        way = self._trunks.get(near, "") + self._bend(near, last, back)
        x, y, end = first.slot.x + first.slot.width, _level(first, back), last.slot.x
        middle = (
            (self._right[near.slot.layer] + self._left[last.slot.layer] - ARROW) // 2,
            (_level(near, back) + _level(last, back)) // 2,
        )
        if back:
            return Line(route.link, f"M{x + ARROW} {y}{way}H{end}", (x + 1, y), -1, middle)
        tip = end - 1, _level(last, back)
        return Line(route.link, f"M{x} {y}{way}H{end - ARROW}", tip, 1, middle)

    def loop(self, route: Route) -> Line:
        first, last = route.ports
        x, side = first.slot.x + first.slot.width, self._right[first.slot.layer] + ARROW
        y, to = _level(first, False) - _LOWER * (first is last), _level(last, True)
        far = side + min(18 + abs(to - y) // 6, LOOP)
        path = f"M{x} {y}H{side}C{far} {y} {far} {to} {side} {to}H{x + ARROW}"
        return Line(route.link, path, (x + 1, to), -1, ((side + 3 * far) // 4, (y + to) // 2))

    def _bend(self, start: Port, end: Port, back: bool) -> str:
        y, to = _level(start, back), _level(end, back)
        if y == to:
            return ""
        left = self._right[start.slot.layer] + ARROW * back
        right = self._left[end.slot.layer] - ARROW * (not back)
        middle = (left + right) // 2
        return f"H{left}C{middle} {y} {middle} {to} {right} {to}"


def _level(port: Port, back: bool) -> int:
    return port.y + _LOWER if back and port.slot.face else port.y
