"""A result as a piece of HTML for a notebook. It styles nothing else, and is never large."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from .as_html import render
from .drawing.picture import Picture
from .model import Block, Cell, Document, Facts, Heading, Note, Span, Table, Tree, span_of

_MOST_BLOCKS = 24
_MOST_ROWS = 20
_MOST_COLUMNS = 20
_LONGEST_TEXT = 200
_MOST_DRAWN = 600  # cards, entries and links together
_LONGEST_DRAWING = 300_000  # characters
_THE_REST = "to_frame() gives all of it."


def fragment(document: Document, picture: Picture | None) -> str:
    drawing = _drawing(picture)
    blocks = [block for block in document.blocks if not (drawing and isinstance(block, Tree))]
    shown = [part for block in blocks[:_MOST_BLOCKS] for part in _shortened(block)]
    if len(blocks) > _MOST_BLOCKS:
        shown.append(Note(f"There is more. {_THE_REST}", "muted"))
    return render("notebook", shown, title=_short(document.title or ""), drawing=drawing)


def _drawing(picture: Picture | None) -> Markup | None:
    if not picture or not picture.links or picture.size > _MOST_DRAWN:
        return None
    from .drawing.svg import svg

    drawn = svg(picture._replace(notes=()))
    frame = '<div style="max-height: 36em; overflow: auto">{}</div>'
    return Markup(frame.format(drawn)) if len(drawn) <= _LONGEST_DRAWING else None


def _shortened(block: Block) -> Iterator[Block]:
    match block:
        case Heading() | Note():
            yield block._replace(text=_short(block.text))
        case Facts(pairs):
            yield Facts([(_short(label), _cell(cell)) for label, cell in pairs[:_MOST_ROWS]])
            yield from _left_out(pairs, _MOST_ROWS, "facts")
        case Table(headers, rows):
            kept = [list(map(_cell, row[:_MOST_COLUMNS])) for row in rows[:_MOST_ROWS]]
            yield Table(list(map(_short, headers[:_MOST_COLUMNS])), kept)
            yield from _left_out(rows, _MOST_ROWS, "rows")
            yield from _left_out(headers, _MOST_COLUMNS, "columns")
        case Tree(branches):
            yield Tree(
                [
                    branch._replace(spans=[span_of(_cell(s)) for s in branch.spans[:_MOST_COLUMNS]])
                    for branch in branches[:_MOST_ROWS]
                ]
            )
            yield from _left_out(branches, _MOST_ROWS, "lines")


def _left_out(items: Sequence[object], most: int, nouns: str) -> Iterator[Note]:
    if len(items) > most:
        yield Note(f"The first {most} of {len(items):,} {nouns}. {_THE_REST}", "muted")


def _cell(cell: Cell) -> Cell:
    text, style = span_of(cell)
    return cell if len(text) <= _LONGEST_TEXT else Span(_short(text), style)


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
