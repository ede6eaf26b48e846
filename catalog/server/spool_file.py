"""The format of a spool's files: a header with its version, then a line for each message.

A line is a CRC-32 in hexadecimal, a space, and the JSON that it sums. So a line that is torn
or damaged costs only itself.
"""

import logging
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import lru_cache, partial
from pathlib import Path

import orjson

from ...loaders.errors import InputError
from ...loaders.messages import Message
from ..store.local.folder import sync_folder, write_private

HEADER = b"headwater spool, format 1\n"

_log = logging.getLogger("headwater.server")


def encode(messages: Iterable[Message]) -> bytes:
    texts = (orjson.dumps(asdict(e) | {"packed": b64encode(e.packed).decode()}) for e in messages)
    return b"".join(b"%08x %s\n" % (zlib.crc32(text), text) for text in texts)


def append(path: Path, lines: bytes) -> None:
    """The lines are on disk when this returns. The caller holds the spool's lock."""
    if not size(path):
        write_private(path, HEADER)
        sync_folder(path.parent)
    check(path)
    with path.open("r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"" if file.read(1) == b"\n" else b"\n")  # ends a line that a crash tore
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())


def read(path: Path) -> Iterator[Message]:
    check(path)
    with path.open("rb") as file:
        file.readline()
        for number, line in enumerate(file, 2):
            checksum, _, text = line.removesuffix(b"\n").partition(b" ")
            if text and checksum == b"%08x" % zlib.crc32(text):
                fields = orjson.loads(text)
                yield Message(**fields | {"packed": b64decode(fields["packed"])})
            else:
                _log.warning("Line %d of %s is torn or damaged, and was skipped.", number, path)


def check(path: Path) -> None:
    try:
        with path.open("rb") as file:
            header = file.read(len(HEADER))
    except FileNotFoundError:
        return
    if header not in (HEADER, b""):
        raise InputError(
            f"{path} is not a spool of the format that this Headwater reads, and was left as it "
            "is. Upgrade Headwater, or move the file away."
        )


def size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def count(path: Path) -> int:
    """How many messages a file holds."""
    try:
        found = path.stat()
        return max(0, _lines(path, found.st_size, found.st_mtime_ns) - 1)
    except FileNotFoundError:
        return 0


@lru_cache(8)
def _lines(path: Path, *_version: int) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, 2**20), b""))
