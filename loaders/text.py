"""Finds the encoding of a text file, and refuses bytes that are not text."""

import codecs
import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from .errors import InputError, quoted

MAX_LINE = 32_000_000  # characters

_BLOCK = 1 << 20
_MARKS = (  # UTF-32 comes first, because its little-endian mark starts with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Encoding(NamedTuple):
    codec: str
    start: int = 0  # the first byte after any byte order mark
    guessed: bool = False  # Windows-1252, taken only because the bytes are not UTF-8


def decode(content: bytes, name: str, encoding: str | None = None) -> str:
    """The text of a whole file, without its byte order mark. `name` is for messages."""
    found = detect(io.BytesIO(content), name, encoding)
    return content[found.start :].decode(found.codec)


def detect(stream: BinaryIO, name: str, encoding: str | None = None) -> Encoding:
    """An encoding in which all of a seekable stream is text. A byte order mark always wins."""
    stream.seek(0)
    stated = _stated(stream.read(4096), name, encoding)
    found = stated or Encoding("utf-8")
    line = _first_bad_line(stream, name, found)
    if line is None:
        return found
    problem = f"is not valid {found.codec}"
    if stated is None and _partly_utf8(stream):
        problem = "is not UTF-8, though other parts of the file are"
    elif stated is None:
        guess = Encoding("cp1252", guessed=True)
        line = _first_bad_line(stream, name, guess)
        if line is None:
            return guess
        problem = "is neither UTF-8 nor Windows-1252"
    raise InputError(
        f"{name} line {line}: the text {problem}. "
        "Save the file as UTF-8, or name its encoding with --encoding."
    )


def _stated(head: bytes, name: str, encoding: str | None) -> Encoding | None:
    """The encoding that the file's first bytes or the user give, if they do."""
    codec = None if encoding is None else _codec(encoding, name)
    for mark, marked in _MARKS:
        if head.startswith(mark):
            start = len(mark)
            while head.startswith(mark, start):  # some tools add a mark on every save
                start += len(mark)
            return Encoding(marked, start)
    # The ASCII in UTF-16 text leaves zeros in every other byte.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if codec in ("utf-16", "utf-32"):
        return Encoding(f"{codec}-be" if even > odd else f"{codec}-le")
    if codec is not None:
        return Encoding(codec)
    if max(even, odd) > max(len(head) // 32, 4 * min(even, odd)) and len(head) % 2 == 0:
        return Encoding("utf-16-be" if even > odd else "utf-16-le")
    return None


def _codec(encoding: str, name: str) -> str:
    try:
        "a".encode(encoding)  # also refuses codecs that are not for text, such as hex
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(
            f"{name}: unknown encoding {quoted(encoding)}. "
            "Give --encoding a name such as utf-8, utf-16, cp1252 or shift_jis."
        ) from None


def _blocks(stream: BinaryIO, start: int) -> Iterator[bytes]:
    """The stream's bytes, then an empty block that tells a decoder to finish."""
    stream.seek(start)
    while block := stream.read(_BLOCK):
        yield block
    yield b""


def _first_bad_line(stream: BinaryIO, name: str, encoding: Encoding) -> int | None:
    """The first line that does not decode. Raises for faults that no other guess would cure."""
    decoder = codecs.getincrementaldecoder(encoding.codec)()
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    line, length = 1, 0
    for block in _blocks(stream, encoding.start):
        failed = False
        try:
            text = decoder.decode(block, final=not block)
            text.encode()  # UTF-7 and the escape codecs can yield lone surrogates
        except UnicodeDecodeError as error:
            text, failed = error.object[: error.start].decode(encoding.codec, "ignore"), True
        except UnicodeError:
            text, failed = "", True
        text = newlines.decode(text, final=failed or not block)
        if (zero := text.find("\0")) >= 0:
            line += text.count("\n", 0, zero)
            raise InputError(
                f"{name} line {line}: a NUL byte, so the file is binary or damaged. "
                "If it is text, name its encoding with --encoding."
            )
        first, last = text.find("\n"), text.rfind("\n")
        length += len(text) if first < 0 else first
        if length > MAX_LINE:
            raise InputError(
                f"{name} line {line}: the line is longer than the limit of {MAX_LINE:,} "
                "characters. Write one record a line."
            )
        if last >= 0:
            line, length = line + text.count("\n"), len(text) - last - 1
        if failed:
            return line
    return None


def _partly_utf8(stream: BinaryIO) -> bool:
    """Whether reading it all as Windows-1252 would garble real UTF-8.

    Windows-1252 text forms a valid UTF-8 sequence only now and then, by accident.
    """
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    valid = invalid = 0
    for block in _blocks(stream, 0):
        text = decoder.decode(block, final=not block)
        if not text.isascii():
            decoded = len(text.encode(errors="ignore").decode())
            invalid += len(text) - decoded
            valid += decoded - len(text.encode("ascii", "ignore"))
    return valid * 10 > invalid
