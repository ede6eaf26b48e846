"""The pieces that SVG is written from. All of users' text passes through `escaped`."""

from collections.abc import Iterable
from html import escape

from ..model import Span
from .lettering import visible
from .picture import Data

SIGNS = {"added": "+", "removed": "\N{MINUS SIGN}", "changed": "~"}
_LONGEST_TIP = 1500


def escaped(text: object) -> str:
    return escape(visible(str(text)))


def classes(base: str, marks: Iterable[str]) -> str:
    return f'class="{" hw-".join((base, *marks))}"'


def attributes(data: Data) -> str:
    return "".join(f' data-{k}="{_kept(str(v))}"' for k, v in data.items() if v is not None)


def _kept(text: str) -> str:
    """A name that a page may ask about keeps each character that markup can hold."""
    if text.isprintable():
        return escape(text)
    return "".join(
        f"&#{ord(each)};" if each in "\t\n\r" or "\u061c" <= each <= "\u2069" else escaped(each)
        for each in text
    )


def text(x: float, y: float, span: Span, *kinds: str) -> str:
    names = [*kinds, *([f"text-{span.style}"] if span.style != "normal" else [])]
    styled = f' class="hw-{" hw-".join(names)}"' if names else ""
    return f'<text{styled} x="{x}" y="{y}">{escaped(span.text)}</text>'


def rect(kind: str, x: float, y: float, width: float, height: float, radius: int) -> str:
    return f'<rect class="{kind}" x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"/>'


def tooltip(lines: Iterable[str]) -> str:
    shown = (line if len(line) <= _LONGEST_TIP else f"{line[:_LONGEST_TIP]}…" for line in lines)
    return f"<title>{'&#10;'.join(map(escaped, shown))}</title>"


def badge(x: float, y: float, change: str) -> str:
    """The sign of a difference, so that it does not rest on colour."""
    sign = text(x, y + 4, Span(SIGNS[change]), "small", "middle")
    return f'<circle class="hw-badge" cx="{x}" cy="{y}" r="7"/>{sign}'
