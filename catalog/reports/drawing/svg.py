"""A picture as one SVG element that runs nothing, requests nothing and defines no ids."""

from collections.abc import Iterator, Sequence
from functools import cache

from ..model import Span
from .cards import BAR, LINE, PADDING, ROW, STACKED, Face, Row, button_width
from .layers import Slot
from .layout import lay_out
from .legend import legend
from .markup import SIGNS, attributes, badge, classes, escaped, rect, text, tooltip
from .picture import Picture
from .routing import ARROW, Line
from .style import STYLE

_NARROWEST = 340
_DENSE = 1500  # links: from here on they are drawn finer
_DASHES = ("indirect", "inferred", "inexact")


def svg(picture: Picture) -> str:
    layout = lay_out(picture)
    width = max(layout.width, _NARROWEST)
    key, height = legend(picture, layout.height, width)
    facts = {"truncated": str(picture.truncated).lower(), "nodes": len(picture.cards)}
    size = {"width": layout.width, "height": layout.height}
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="hw-drawing"'
            f' viewBox="0 0 {width} {height}" width="{width}" height="{height}" role="img"'
            f' aria-label="{escaped(picture.title)}"{attributes(facts)}>',
            f"<style>{STYLE}</style>",
            rect("hw-backdrop", 0, 0, width, height, 0),
            f'<g class="hw-scene"{attributes(size)}>',
            f"<g {classes('hw-edges', ['dense'] * (len(layout.lines) > _DENSE))}>",
            *_links(layout.lines),
            "</g>",
            *("".join(_card(slot, slot.face)) for slot in layout.cards if slot.face),
            "</g>",
            key,
            "</svg>",
        )
    )


def _links(lines: Sequence[Line]) -> Iterator[str]:
    """The lines, with those that matter most on top, and one arrowhead where several end."""
    heads: dict[tuple[int, int, int], Sequence[str]] = {}
    badges: dict[tuple[int, int], str] = {}
    named = cache(lambda side, end: attributes({side: end.id}))
    for line in sorted(lines, key=lambda line: _prominence(line.link.marks)):
        link, (x, y) = line.link, line.tip
        ends = named("source", link.source) + named("target", link.target)
        rest = f">{tooltip(link.tip.splitlines())}</path>" if link.tip else "/>"
        yield f'<path {classes("hw-edge", link.marks)}{ends} d="{line.path}"{rest}'
        heads[x, y, line.heading] = link.marks
        for mark in link.marks:
            if mark in SIGNS:
                badges[line.middle] = mark
    for (x, y, heading), marks in heads.items():
        kind = classes("hw-arrow", (mark for mark in marks if mark not in _DASHES))
        yield f'<path {kind} d="M{x} {y}l{-heading * ARROW} -4v8z"/>'
    yield from (badge(x, y, mark) for (x, y), mark in badges.items())


@cache
def _prominence(marks: tuple[str, ...]) -> tuple[bool, bool, bool]:
    return (
        "dim" not in marks,
        "lit" in marks,
        "breaks" in marks or not SIGNS.keys().isdisjoint(marks),
    )


def _card(slot: Slot, face: Face) -> Iterator[str]:
    card, width, height = face.card, slot.width, face.height
    data = {"id": card.id, "type": card.type, **card.data, "label": card.label}
    place = f'transform="translate({slot.x} {slot.y})"'
    yield f"<g {classes('hw-node', card.marks)}{attributes(data)} {place}>"
    yield tooltip([card.label, *(line.text for line in card.lines if face.cut)])
    if card.shape == "stack":
        width, height = width - STACKED, height - STACKED
        yield from (rect("hw-sheet", by, by, width, height, 7) for by in (STACKED, STACKED // 2))
    if card.shape == "pill":
        x, y, kinds = width // 2, 17, ["middle"]
        yield rect("hw-box hw-pill", 0, 0, width, height, 13)
        yield text(x, y, Span(face.title), *kinds)
    else:
        x, y, kinds = PADDING, 21, []
        yield rect("hw-box", 0, 0, width, height, 7)
        yield text(x, y, Span(face.title), "title")
    for number, line in enumerate(face.lines, 1):
        yield text(x, y + number * LINE, line, "small", *kinds)
    yield from _controls(face, width)
    if face.rows:
        yield f'<path class="hw-rule" d="M1 {face.head - 0.5}H{width - 1}"/>'
    placed = zip((port.offset - ROW // 2 for port in slot.ports[1:]), face.rows, strict=False)
    is_ruled = any(each.lines for each in face.rows)
    for top, row in sorted(placed, key=lambda pair: pair[0]):
        if top > face.head and is_ruled:
            yield f'<path class="hw-rule" d="M{PADDING} {top - 0.5}H{width - PADDING}"/>'
        yield from _row(row, top, width, card.title)
    yield "</g>"


def _controls(face: Face, width: int) -> Iterator[str]:
    """Upstream at the left, downstream at the right."""
    top, inset = face.head - BAR, 8 if face.card.shape == "pill" else 5
    left = inset
    for control in sorted(face.card.controls, key=lambda control: control.action != "up"):
        wide = button_width(control)
        x = width - inset - wide if control.action == "down" else left
        left += (wide + 4) * (control.action != "down")
        yield text(x + 5, top + 15, Span(control.still, "muted"), "small", "still")
        data = attributes({"action": control.action, "label": control.label})
        button = rect("hw-button", x, top - 1, wide, 24, 5)
        words = text(x + wide / 2, top + 15, Span(control.text, "muted"), "small", "middle")
        yield f'<g class="hw-control"{data}>{tooltip([control.label])}{button}{words}</g>'


def _row(row: Row, top: int, width: int, within: str) -> Iterator[str]:
    entry = row.entry
    said = [span.text for span in (entry.aside, *entry.lines) if span]
    label = ", ".join([f"{entry.name} in {within}", *said])[:300]
    data = {"id": entry.id, "name": entry.name, "label": label, **entry.data}
    yield f"<g {classes('hw-column', entry.marks)}{attributes(data)}>"
    if row.cut:
        yield tooltip([entry.name, *said])
    yield rect("hw-row", 2, top, width - 4, row.height, 3)
    yield text(PADDING, top + 15, Span(row.name), "name")
    if row.aside:
        yield text(width - PADDING, top + 15, row.aside, "small", "end")
    for number, line in enumerate(row.lines, 1):
        yield text(PADDING, top + 15 + number * LINE, line, "small")
    yield "</g>"
