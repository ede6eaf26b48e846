"""A diagram as a Mermaid flowchart. Users' text appears only in quoted labels, as entities."""

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

from .escapes import plain
from .model import Diagram, Style
from .streams import write_lines

# Only outlines are coloured, so that the viewer's light or dark theme still sets the rest.
_OUTLINES: dict[Style, str] = {
    "name": "stroke-width:3px",
    "good": "stroke:#2e9e5b,stroke-width:2px",
    "warning": "stroke:#d18f00,stroke-width:2px",
    "bad": "stroke:#e0483e,stroke-width:2px",
    "muted": "stroke-dasharray:4 4",
}

_ACTIVE = re.compile(
    r"""
      [^\w ,./'-]
    | (?<![^\W_])_ | _(?![^\W_])    # labels are Markdown, where these start emphasis,
    | ^[- ] | \.(?=[ ]|$)           # and these a list,
    | (?<=www)\.                    # and this a link
    | (?<=direction)[ ]             # Mermaid obeys `direction TB` even inside quotes
    """,
    re.VERBOSE,
)
# Mermaid 11 looks for `\n`, `$$math$$`, `fa:fa-icon` and its own stand-ins for entities after it
# has decoded a label, so a zero-width space has to split them.
_SPLIT_POINT = re.compile(r"(?<=\\)(?=n)|(?<=\$)(?=\$)|(?<=:)(?=fa-)|(?<=ﬂ)(?=°)|(?<=¶)(?=ß)")


def write(diagram: Diagram, out: TextIO) -> None:
    write_lines(_lines(diagram), out, utf8=True)


def _lines(diagram: Diagram) -> Iterator[str]:
    ids: dict[str, str] = {}

    def id_of(id: str) -> str:
        return ids.setdefault(id, f"n{len(ids)}")

    yield "flowchart LR"
    for box in diagram.boxes:
        outline = f":::{box.style}" if box.style in _OUTLINES else ""
        yield f"  {id_of(box.id)}[{_label(box.lines)}]{outline}"
    for arrow in diagram.arrows:
        link = "-.->" if arrow.dotted else "-->"
        label = f"|{_label(arrow.lines)}|" if arrow.lines else ""
        yield f"  {id_of(arrow.source)} {link}{label} {id_of(arrow.target)}"
    for position, note in enumerate(diagram.notes):
        yield f"  note{position}[{_label([note])}]:::muted"
    used = {box.style for box in diagram.boxes} | ({"muted"} if diagram.notes else set())
    yield from (f"  classDef {style} {css}" for style, css in _OUTLINES.items() if style in used)


def _label(lines: Sequence[str]) -> str:
    split = (_SPLIT_POINT.sub("\u200b", plain(line)) for line in lines)
    escaped = (_ACTIVE.sub(lambda match: f"#{ord(match[0])};", line) for line in split)
    return f'"{"<br>".join(escaped) or " "}"'
