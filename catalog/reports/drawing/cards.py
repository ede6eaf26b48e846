"""A card's size, and the lines that its text is cut into."""

from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from ..model import Span
from .lettering import Font, visible
from .picture import Card, Control, Entry

TITLE, BODY, SMALL = Font(13, bold=True), Font(12), Font(11)
STRONG = Font(12, bold=True)
PADDING = 10
LINE = 15
ROW = 22
BAR = 28  # the strip that holds the controls
STACKED = 8  # how far the sheets behind a stack stand out
_WIDEST = {"card": 270, "stack": 220, "pill": 210}
_NARROWEST = {"card": 110, "stack": 110, "pill": 56}
_LINES_OF_A_REMARK = 3


class Row(NamedTuple):
    entry: Entry
    name: str
    aside: Span | None
    lines: list[Span]
    height: int
    cut: bool


class Face(NamedTuple):
    """A card with its text fitted. From the top: title, lines, controls and rows."""

    card: Card
    title: str
    lines: list[Span]
    rows: list[Row]
    width: int
    head: int  # the height of all that is above the rows
    height: int
    cut: bool


def face_of(card: Card) -> Face:
    pill = card.shape == "pill"
    font, title = BODY if pill else TITLE, visible(card.title)
    margin = 2 * PADDING + (STACKED if card.shape == "stack" else 4 * pill)
    wanted = max(
        font.width(title[:100]),
        _widest(card.lines),
        *(_row_width(entry) for entry in card.entries),
    )
    width = ceil(
        max(
            min(wanted + margin + 1, _WIDEST[card.shape]),
            sum(button_width(control) + 4 for control in card.controls) + margin - 12,
            _NARROWEST[card.shape],
        )
    )
    room = width - margin
    shown = font.cut(title, room, middle=True)
    lines, cut = _fitted(card.lines, room)
    rows = [_row(entry, room) for entry in card.entries]
    head = (26 if pill else 32) + LINE * len(lines) + BAR * bool(card.controls)
    height = head + sum(row.height for row in rows) + 6 * bool(rows)
    height += STACKED * (card.shape == "stack")
    return Face(card, shown, lines, rows, width, head, height, cut or shown != title)


def button_width(control: Control) -> int:
    return max(24, ceil(SMALL.width(control.text)) + 10)


def _widest(lines: Sequence[Span]) -> float:
    return max((SMALL.width(visible(line.text[:100])) for line in lines), default=0)


def _row_width(entry: Entry) -> float:
    aside = _aside_font(entry.aside).width(visible(entry.aside.text[:100])) if entry.aside else -12
    return max(STRONG.width(visible(entry.name[:100])) + 12 + aside, _widest(entry.lines))


def _aside_font(aside: Span) -> Font:
    return Font(11, bold=aside.style == "name")


def _row(entry: Entry, room: float) -> Row:
    font = STRONG if {"lit", "start"} & set(entry.marks) else BODY
    name, aside, left = visible(entry.name), None, room
    lines, cut = _fitted(entry.lines, room)
    if entry.aside:
        small, text = _aside_font(entry.aside), visible(entry.aside.text)
        spare = max(room - 12 - font.width(name[:100]), room * 0.3)
        aside = entry.aside._replace(text=small.cut(text, spare))
        left, cut = room - 11 - small.width(aside.text), cut or aside.text != text
    shown = font.cut(name, left, middle=True)
    return Row(entry, shown, aside, lines, ROW + LINE * len(lines), cut or shown != name)


def _fitted(spans: Sequence[Span], room: float) -> tuple[list[Span], bool]:
    """A single word, such as a path, is cut in the middle. Longer remarks wrap."""
    lines: list[Span] = []
    cut = False
    for span in spans:
        text = visible(span.text)
        if " " in text.replace(" · ", ""):
            parts = SMALL.wrap(text, room, _LINES_OF_A_REMARK)
        else:
            parts = [SMALL.cut(text, room, middle=True)]
        lines += (Span(part, span.style) for part in parts)
        cut = cut or "…" in parts[-1]
    return lines, cut
