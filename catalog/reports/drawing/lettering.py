"""How wide text may be, and how to cut it to fit.

The reader's font is not known. The widths are upper bounds that hold for the widest common
interface fonts, Verdana and DejaVu Sans.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from ..escapes import plain

_EMS = {
    character: ems
    for ems, characters in {
        0.32: "'ijl",
        0.37: " ,.",
        0.46: "I/:;\\|()-[]ft!r·",
        0.56: '"?csz',
        0.64: "FJLkvxy*_`$0123456789EPSTYabdeghnopqu{}",
        0.71: "ABCKRVXZ",
        0.80: "NU&DGHOQ",
        0.87: "#+<=>^w~M",
        1.05: "%@Wm…",
    }.items()
    for character in characters
}
_BOLD = 1.16


class Font(NamedTuple):
    size: int
    bold: bool = False

    def width(self, text: str) -> float:
        return sum(map(_ems, text)) * self._scale

    def cut(self, text: str, room: float, *, middle: bool = False) -> str:
        """The text, or as much as fits with `…` at its end or in its middle."""
        if len(text) < room and self.width(text) <= room:
            return text
        ems = room / self._scale - _ems("…")
        if not middle:
            return _first(text, ems) + "…"
        return f"{_first(text, ems / 2)}…{_first(text[::-1], ems / 2)[::-1]}"

    def wrap(self, text: str, room: float, most: int) -> list[str]:
        """At most so many lines, broken after a space or a comma where there is one."""
        lines: list[str] = []
        while len(lines) < most - 1 and (line := _first(text, room / self._scale)) != text:
            space = max(line.rfind(" "), line.rfind(","))
            line = line[: space + 1] if space > len(line) // 3 else line
            lines.append(line.rstrip(" "))
            text = text[len(line) :].lstrip(" ")
        return [*lines, self.cut(text, room)] if text else lines

    @property
    def _scale(self) -> float:
        return self.size * (_BOLD if self.bold else 1)


def visible(text: str) -> str:
    """As `plain`, and without the two further characters that XML cannot hold."""
    if text.isprintable():
        return text
    return re.sub("[\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):x}", plain(text))


def _first(text: str, ems: float) -> str:
    for position, character in enumerate(text):
        ems -= _ems(character)
        if ems < 0 or position > 400:  # accents take no room, however many there are
            return text[:position]
    return text


@lru_cache(4096)
def _ems(character: str) -> float:
    if known := _EMS.get(unicodedata.normalize("NFD", character)[0]):
        return known + 0.1 * (not character.isascii())
    category = unicodedata.category(character)
    if category == "Mn":
        return 0
    if category == "So":  # emoji
        return 1.4
    return 0.9 if category == "Ll" else 1.1
