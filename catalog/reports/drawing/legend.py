"""What the shapes and marks of a picture mean. It lists only those that occur."""

from collections.abc import Iterator
from math import ceil

from ..model import Span
from .cards import SMALL
from .layout import MARGIN
from .markup import SIGNS, attributes, badge, classes, rect, text
from .picture import Picture

_OF_CARDS = {
    "start": "Where you started",
    "gap": "Gap: not all is known",
    "failed": "Last run failed",
    "stale": "Stale",
    "breaks": "Breaks",
    "changes": "Changes",
    "unknown": "Effect not known",
}
_OF_LINKS = {
    "lit": "The chosen path",
    "indirect": "Indirect: decides which rows",
    "inferred": "Inferred from the data",
    "inexact": "Inexact: may be wider than the truth",
}
_OF_CHANGES = {"added": "Added since", "removed": "Removed since", "changed": "Changed since"}
_ROW = 24


def legend(picture: Picture, top: int, room: int) -> tuple[str, int]:
    """The legend and the notes below it, and the height at which they end."""
    parts, x, y = [], MARGIN, top
    for label, sample in _entries(picture):
        width = 38 + ceil(SMALL.width(label))
        if x > MARGIN and x + width > room - MARGIN:
            x, y = MARGIN, y + _ROW
        parts.append(
            f'<g class="hw-legend-entry"{attributes({"label": label})}'
            f' transform="translate({x} {y})"><g class="hw-sample">{sample}</g>'
            f"{text(38, 12, Span(label, 'muted'), 'small')}</g>"
        )
        x += width + 14
    y += _ROW * bool(parts)
    for note in picture.notes:
        for line in SMALL.wrap(note, room - 2 * MARGIN, 4):
            parts.append(text(MARGIN, y + 12, Span(line, "warning"), "note", "small"))
            y += 16
    return f'<g class="hw-legend">{"".join(parts)}</g>', y + MARGIN // 2


def _entries(picture: Picture) -> Iterator[tuple[str, str]]:
    box = rect("hw-box", 2, 2, 28, 12, 3)
    shapes = {(card.shape, card.type) for card in picture.cards}
    if any(shape == "card" and kind != "operation" for shape, kind in shapes):
        yield "Dataset", box
    kinds = [kind for kind in ("job", "test", "exposure") if ("pill", kind) in shapes]
    if kinds:
        yield (
            " or ".join(filter(None, (", ".join(kinds[:-1]), kinds[-1]))).capitalize(),
            rect("hw-box hw-pill", 2, 2, 28, 12, 6),
        )
    if any(shape == "stack" for shape, _ in shapes):
        yield (
            "Several, grouped",
            rect("hw-sheet", 6, 5, 25, 10, 3) + rect("hw-box", 1, 1, 25, 10, 3),
        )
    on_cards = {mark for card in picture.cards for mark in card.marks}
    on_entries = {mark for card in picture.cards for entry in card.entries for mark in entry.marks}
    on_links = {mark for link in picture.links for mark in link.marks}
    for mark, label in _OF_CARDS.items():
        if mark in on_cards:
            yield label, f'<g class="hw-{mark}">{box}</g>'
    for mark, label in _OF_LINKS.items():
        if mark in on_links:
            yield label, _stroke(mark)
    for mark in SIGNS:
        if mark in on_cards | on_entries | on_links:
            yield _OF_CHANGES[mark], _stroke(mark) + badge(16, 8, mark)


def _stroke(mark: str) -> str:
    return f'<path {classes("hw-stroke", [mark])} d="M1 8H31"/>'
