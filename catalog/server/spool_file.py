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
from pathlib import Path
from typing import NamedTuple

import orjson

from ...loaders.errors import InputError
from ...loaders.messages import Message
from ..store.local.folder import sync_folder, write_private

HEADER = b"headwater spool, format 1\n"

_CHECKSUM_LENGTH = 8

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


class _Counted(NamedTuple):
    """A number of whole lines, with the place and the checksum of the last."""

    lines: int = 0
    start: int = 0
    end: int = 0
    checksum: bytes = b""


class MessageCounter:
    """Reads only what a file has gained. Threads may share it.

    Any process may delete the file and begin another, even with the same inode. So the file is
    known to be the same by the last line that was counted.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._counted = _Counted()

    def count(self) -> int:
        counted = self._counted
        try:
            with self._path.open("rb") as file:
                file.seek(counted.start)
                if file.read(len(counted.checksum)) != counted.checksum:
                    counted = _Counted()
                file.seek(counted.end)
                for line in file:
                    if not line.endswith(b"\n"):  # torn, or still being written
                        break
                    start, checksum = counted.end, line[:_CHECKSUM_LENGTH]
                    counted = _Counted(counted.lines + 1, start, start + len(line), checksum)
        except FileNotFoundError:
            counted = _Counted()
        self._counted = counted
        return max(0, counted.lines - 1)  # less the header
