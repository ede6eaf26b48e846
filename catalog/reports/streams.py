"""Writing to a stream whose encoding may not hold every character."""

from collections.abc import Iterable
from itertools import islice
from typing import TextIO

_LINES_IN_A_WRITE = 500


def encoding_of(out: TextIO) -> str:
    return getattr(out, "encoding", None) or "utf-8"


def holds_unicode(out: TextIO) -> bool:
    return encoding_of(out).lower().startswith("utf")


def encodable(text: str, encoding: str) -> str:
    """The text, with an escape for each character that the encoding lacks."""
    return text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)


def write_lines(lines: Iterable[str], out: TextIO, *, utf8: bool = False) -> None:
    """With `utf8`, a file or pipe gets UTF-8 even if the locale gave it a narrower encoding."""
    narrow = utf8 and not holds_unicode(out) and not out.isatty()
    buffer = getattr(out, "buffer", None) if narrow else None
    out.flush()
    remaining = iter(lines)
    while chunk := list(islice(remaining, _LINES_IN_A_WRITE)):
        text = "\n".join(chunk) + "\n"
        if buffer is None:
            out.write(encodable(text, encoding_of(out)))
        else:
            buffer.write(text.encode())
    out.flush()
