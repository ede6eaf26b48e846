"""A tree as lines of text."""

from collections.abc import Iterator, Sequence

from .model import Span, Tree
from .screen import Screen, width_of, wrap

_BLANK = "   "
_BETWEEN = "  "
_LEAST_ROOM = 16


def tree_lines(tree: Tree, screen: Screen) -> Iterator[str]:
    glyphs, branches = screen.glyphs, tree.branches
    guides: list[str] = []  # for each level, what stands to the left of its children
    for position, (level, last, spans) in enumerate(branches):
        del guides[level:]
        if level:
            lead = guides[-1] + (glyphs.corner if last else glyphs.fork)
            guides.append(guides[-1] + (_BLANK if last else glyphs.trunk))
        else:
            lead = ""
            guides.append("")
        if screen.width is None:
            yield lead + screen.safe(_BETWEEN.join([span.text for span in spans]))
            continue
        parent = position + 1 < len(branches) and branches[position + 1].level > level
        hanging = guides[-1] + (glyphs.trunk if parent else _BLANK)
        for line in _flow(spans, max(screen.width - len(hanging), _LEAST_ROOM), screen):
            yield screen.paint(lead, "muted") + line
            lead = hanging


def _flow(spans: Sequence[Span], room: int, screen: Screen) -> Iterator[str]:
    """Spans side by side, each moving whole to the next line if it does not fit."""
    line: list[str] = []
    used = 0
    for text, style in spans:
        for piece in wrap(screen.safe(text), room):
            size = width_of(piece)
            if line and used + size > room:
                yield _BETWEEN.join(line)
                line, used = [], 0
            line.append(screen.paint(piece, style))
            used += size + len(_BETWEEN)
    yield _BETWEEN.join(line)
