"""What a stream can show: its width, colours and characters, and how text fits them."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO
from unicodedata import category, east_asian_width

from .escapes import plain
from .model import Style
from .streams import encodable, encoding_of

# The basic colours, because a terminal's theme tunes them to its background.
_SGR: dict[Style, str] = {
    "name": "1",
    "code": "36",
    "muted": "2",
    "good": "32",
    "warning": "33",
    "bad": "31",
}


class Glyphs(NamedTuple):
    fork: str
    corner: str
    trunk: str
    rule: str
    arrow: str


_BOXES = Glyphs("├─ ", "└─ ", "│  ", "─", "→")
_ASCII = Glyphs("|- ", "`- ", "|  ", "-", "->")


class Screen(NamedTuple):
    width: int | None = None  # none for a file or pipe, where nothing is wrapped
    colour: bool = False
    encoding: str = "utf-8"
    glyphs: Glyphs = _BOXES

    def safe(self, text: str) -> str:
        return encodable(plain(text), self.encoding)

    def paint(self, text: str, style: Style) -> str:
        if self.colour and text and style != "normal":
            return f"\x1b[{_SGR[style]}m{text}\x1b[0m"
        return text


def screen_of(out: TextIO) -> Screen:
    encoding = encoding_of(out)
    boxes = "".join(_BOXES)
    glyphs = _BOXES if encodable(boxes, encoding) == boxes else _ASCII
    if not out.isatty():
        return Screen(None, False, encoding, glyphs)
    return Screen(_columns(out), _wants_colour(), encoding, glyphs)


def _columns(out: TextIO) -> int:
    if (columns := os.environ.get("COLUMNS", "")).isdecimal() and int(columns):
        return int(columns)
    try:
        return os.get_terminal_size(out.fileno()).columns or 80
    except (OSError, ValueError):
        return 80


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    # Windows' old console prints escape sequences as they are; its successors set one of these.
    return os.name != "nt" or any(it in os.environ for it in ("WT_SESSION", "TERM_PROGRAM", "TERM"))


def width_of(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if east_asian_width(character) in ("W", "F") else 1


def wrap(text: str, width: int | None) -> list[str]:
    """Lines no wider than `width`, broken at spaces where there are any."""
    if width is None or width_of(text) <= width:
        return [text]
    lines: list[str] = []
    line, used = "", 0
    for spaces, word in re.findall(r"( *)([^ ]+)", text.rstrip(" ")):
        size = len(spaces) + width_of(word)
        if used + size <= width:
            line, used = line + spaces + word, used + size
            continue
        if line:
            lines.append(line)
        *whole, line = _pieces(word, width)
        lines += whole
        used = width_of(line)
    return [*lines, line]


def _pieces(word: str, width: int) -> Iterator[str]:
    start = used = 0
    for position, character in enumerate(word):
        size = _cells(character)
        if used and used + size > width:
            yield word[start:position]
            start, used = position, 0
        used += size
    yield word[start:]
