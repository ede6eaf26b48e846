"""Where each card stands."""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from statistics import median
from typing import NamedTuple

from .cards import face_of
from .layers import Part, Slot, hops_between, parts_of
from .ordering import order
from .picture import Picture
from .routing import LOOP, Line, lines_of

MARGIN = 20
_BETWEEN_PARTS = 36


class Layout(NamedTuple):
    cards: list[Slot]  # in reading order
    lines: list[Line]
    width: int
    height: int


def lay_out(picture: Picture) -> Layout:
    parts = parts_of([face_of(card) for card in picture.cards], picture.links)
    parts.sort(key=lambda part: -sum(bool(slot.face) for layer in part.layers for slot in layer))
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
        lines += lines_of(part)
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
            for _ in range(2 if port.height else 1)  # a column's line matters more than its card's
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
    looped = {route.ports[0].slot.layer for route in part.routes if route.loops}
    drops = [max(abs(a.y - b.y) for a, b in hops) for hops in hops_between(part.layers)]
    x = 0
    for layer, drop in zip(part.layers, [*drops, None], strict=True):
        width = max(slot.width for slot in layer)
        for slot in layer:
            if not slot.face or slot.face.card.shape == "card":
                slot.width = width
            slot.x = x + (width - slot.width) // 2
        x += width + LOOP * (layer[0].layer in looped)
        x += 0 if drop is None else round(min(44 + drop / 5, 220))
    return x
