"""Tables and facts as lines of text.

The layout is done here because rich's tables are too slow for 100,000 rows.
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from .model import Cell, Facts, Route, Span, Table, span_of
from .screen import Screen, width_of, wrap

_BETWEEN = "  "
_LONGEST_ROUTE = 6
_WIDEST_PADDING = 100  # one huge cell juts out, rather than have every row padded to match it
_LEAST_ROOM = 16
_ROOM_FOR_PROSE = 24
_LONGEST_WORD = 40  # a column is kept wide enough not to break words up to this length


def table_lines(table: Table, screen: Screen) -> Iterator[str]:
    headers = [Span(screen.safe(header), "muted") for header in table.headers]
    rows = [[_span(cell, screen) for cell in row] for row in table.rows]
    columns = [[span.text for span in column] for column in zip(headers, *rows, strict=True)]
    widths = _widths(columns, screen.width)
    if widths is None:
        yield from _stacked(table, screen)
        return
    right = table.numeric()
    rules = [Span(screen.glyphs.rule * width, "muted") for width in widths]
    for row in (headers, rules, *rows):
        if screen.width is None:
            yield _line(row, widths, right, screen)
            continue
        wrapped = (wrap(span.text, width) for span, width in zip(row, widths, strict=True))
        for texts in zip_longest(*wrapped, fillvalue=""):
            spans = [Span(text, span.style) for text, span in zip(texts, row, strict=True)]
            yield _line(spans, widths, right, screen)


def fact_lines(facts: Facts, screen: Screen, indent: str = "") -> Iterator[str]:
    labels = [screen.safe(label) for label, _ in facts.pairs]
    column = max(map(width_of, labels), default=0) + len(_BETWEEN)
    room = screen.width and max(screen.width - len(indent) - column, _LEAST_ROOM)
    for label, (_, cell) in zip(labels, facts.pairs, strict=True):
        text, style = _span(cell, screen)
        lead = screen.paint(label, "muted") + " " * (column - width_of(label))
        for line in wrap(text, room):
            yield (indent + lead + screen.paint(line, style)).rstrip(" ")
            lead = " " * column


def _span(cell: Cell, screen: Screen) -> Span:
    if isinstance(cell, Route) and len(cell.names) > _LONGEST_ROUTE:
        names = cell.names
        cell = Route([*names[:2], f"({len(names) - 4:,} more)", *names[-2:]])
    span = span_of(cell, screen.glyphs.arrow)
    text = screen.safe(span.text)
    return span if text is span.text else Span(text, span.style)


def _widths(columns: Sequence[Sequence[str]], limit: int | None) -> list[int] | None:
    """Columns' widths, with the widest narrowed to fit; none if that would be too cramped."""
    natural = [max(map(width_of, column)) for column in columns]
    if limit is None:
        return [min(width, _WIDEST_PADDING) for width in natural]
    room = limit - len(_BETWEEN) * (len(columns) - 1)
    if sum(natural) <= room:
        return natural
    least = [_least(column, width) for column, width in zip(columns, natural, strict=True)]
    for cap in range(room, 0, -1):
        widths = [max(low, min(width, cap)) for low, width in zip(least, natural, strict=True)]
        if sum(widths) <= room:
            return widths
    return None


def _least(column: Sequence[str], natural: int) -> int:
    """The narrowest that a column stays readable: words whole, and prose in few lines."""
    word = max((width_of(word) for text in column for word in text.split()), default=0)
    return max(min(word, _LONGEST_WORD), min(natural // 3, _ROOM_FOR_PROSE), 1)


def _line(row: Sequence[Span], widths: list[int], right: list[bool], screen: Screen) -> str:
    cells: list[str] = []
    for (text, style), width, to_right in zip(row, widths, right, strict=True):
        padding, painted = " " * (width - width_of(text)), screen.paint(text, style)
        cells.append(padding + painted if to_right else painted + padding)
    return _BETWEEN.join(cells).rstrip(" ")


def _stacked(table: Table, screen: Screen) -> Iterator[str]:
    """Each row as a list of facts, under its name if it has one."""
    for position, row in enumerate(table.rows):
        if position:
            yield ""
        pairs = [pair for pair in zip(table.headers, row, strict=True) if pair[1] not in (None, "")]
        if isinstance(name := row[0], Span):
            for line in wrap(screen.safe(name.text), screen.width):
                yield screen.paint(line, name.style)
            yield from fact_lines(Facts(pairs[1:]), screen, indent="  ")
        else:
            yield from fact_lines(Facts(pairs), screen)
