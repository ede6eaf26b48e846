"""Files of events: one, an array, JSON Lines, or several values one after another."""

import gzip
import json
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ..errors import InputError
from ..messages import Format, Message
from ..payloads import MOST_BYTES, TOO_DEEP, TOO_DENSE, JsonError, is_too_dense, parse
from ..text import decode
from .events import format_of, message_of
from .tables.source import Source

_HEAD = 2**18
_TRIED = 5
_UTF8_MARK, _UTF16_MARKS = b"\xef\xbb\xbf", (b"\xff\xfe", b"\xfe\xff")
_SIGNS = re.compile(r'"(?:eventTime|runId|planId|outputSource|inputSources|childIds)"\s*:')
_SURE_SIGNS = re.compile(r'"(?:runId|schemaURL|planId|outputSource|inputSources|childIds)"\s*:')
_BETWEEN = re.compile(r"[\s,\x1e]*")
_TOO_LARGE = f"It is larger than the limit of {MOST_BYTES // 2**20} MiB for one event."


class _Item(NamedTuple):
    place: str
    value: Any  # an InputError, if it could not be parsed


def head_of(path: Path) -> str:
    """The start of a file, unpacked, as text. It is blank if the file cannot be JSON."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
    if head.startswith(b"\x1f\x8b"):
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, _HEAD)
        except (zlib.error, gzip.BadGzipFile):
            return ""
    text = head.decode("utf-16" if head.startswith(_UTF16_MARKS) else "utf-8", "replace")
    text = text.lstrip("\ufeff \t\r\n\x1e")
    lines = text.split("\n", _TRIED)[:_TRIED]  # a log may begin with a comment, or half a line
    return text if text.startswith(("{", "[")) or any(e.startswith('{"') for e in lines) else ""


def holds_events(head: str) -> bool:
    """Whether a file that starts so is evidently meant to hold events, valid or not."""
    if not _SIGNS.search(head):
        return False
    for item in islice(_items([each.encode() for each in head.splitlines(True)]), _TRIED):
        if isinstance(item.value, InputError):  # or only cut short
            return bool(_SURE_SIGNS.search(head))
        if format_of(item.value):
            return True
    return False


def read_events(
    source: Source,
    namespace: str | None,
    format: Format | None,
    encoding: str | None,
    skip: Callable[[str], None] | None,
) -> Iterator[Message]:
    """A bad event is an error, unless there is a `skip` to hear of it."""
    with source.open() as stream:
        for place, value in _items(_lines(stream, source.label, encoding)):
            try:
                if isinstance(value, InputError):
                    raise value
                message = message_of(value, namespace, format)
            except InputError as error:
                problem = f"{source.label} {place}: {error}"
                if skip is None or isinstance(error, _LostError):
                    cure = "" if isinstance(error, _LostError) else " --skip-bad stores the rest."
                    raise InputError(problem + cure) from None
                skip(problem)
            else:
                yield message


class _LostError(InputError):
    """In a document that is not JSON, nothing tells where the next event begins."""


def _lines(stream: BinaryIO, label: str, encoding: str | None) -> Iterable[bytes]:
    start = stream.read(3)
    stream.seek(0)
    if encoding or start.startswith(_UTF16_MARKS):
        return decode(stream.read(), label, encoding).encode().splitlines(True)
    stream.seek(len(_UTF8_MARK) if start == _UTF8_MARK else 0)
    return stream


def _items(lines: Iterable[bytes]) -> Iterator[_Item]:
    """It is JSON Lines if one of its first lines is an object from the margin to its end."""
    lines, start, filled = iter(lines), [], []
    for line in lines:
        start.append(line)
        filled += [line] if line.strip() else []
        if len(filled) == _TRIED:
            break
    goes_on = bool(filled) and filled[0].rstrip().endswith((b"[", b"{", b",", b":"))
    is_list = bool(filled) and filled[0].lstrip().startswith(b"[")
    goes_on |= is_list and not _is_whole(filled[0], first=True)
    if not goes_on and any(_is_whole(line, first=not n) for n, line in enumerate(filled)):
        for number, line in enumerate(chain(start, lines), 1):
            if line.strip():
                yield from _of_line(number, line)
    else:
        yield from _of_document(b"".join(chain(start, lines)))


def _is_whole(line: bytes, *, first: bool) -> bool:
    if not line.startswith((b"{", b"[", b" ", b"\x1e") if first else (b"{", b"[{")):
        return False
    try:
        return isinstance(parse(line.lstrip(b"\x1e")), dict | list)
    except JsonError as error:
        return str(error) in (TOO_DEEP, TOO_DENSE)


def _of_line(number: int, line: bytes) -> Iterator[_Item]:
    place = f"line {number}"
    try:
        if len(line) > MOST_BYTES and not line.lstrip().startswith(b"["):
            raise InputError(_TOO_LARGE)
        value = parse(line.lstrip(b"\x1e").rstrip())
    except InputError as error:
        value = error
    if isinstance(value, list):
        yield from (_Item(f"{place}, event {n}", each) for n, each in enumerate(value, 1))
    else:
        yield _Item(place, value)


def _of_document(content: bytes) -> Iterator[_Item]:
    """Each value at the top, or in a list there, with the line on which it begins."""
    if is_too_dense(content):
        yield _Item("line 1", _LostError(TOO_DENSE))
        return
    text = content.decode(errors="surrogateescape")
    decoder = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
    position, counted, line, in_list = 0, 0, 1, False
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # pyright: ignore[reportOptionalMemberAccess]
        if text[position] == ("]" if in_list else "["):
            position, in_list = position + 1, not in_list
            continue
        line, counted = line + text.count("\n", counted, position), position
        try:
            end = decoder.raw_decode(text, position)[1]
        except json.JSONDecodeError as error:
            problem = f"{error.msg.removesuffix(' at').lower()} at column {error.colno}"
            yield _Item(f"line {error.lineno}", _LostError(f"It is not JSON: {problem}."))
            return
        except RecursionError:
            yield _Item(f"line {line}", _LostError(TOO_DEEP))
            return
        yield from _of_line(line, text[position:end].encode(errors="surrogateescape"))
        position = end
    if in_list:
        last = text.rstrip().count("\n") + 1
        yield _Item(f"line {last}", InputError("The list of events is cut short. Close it with ]."))
