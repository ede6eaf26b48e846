"""The file of an export: JSON Lines, from a header to a checksum of all that came before.

    {"headwater":"export","format":1,...}
    ["name",{...}]
    ["end",{"sha256":"..."}]

Every released format must stay readable. So a new one needs a migration of the older ones' lines
in `Reader.lines`, and a fixture of its own in tests/transfer.
"""

import gzip
import hashlib
import math
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import orjson

from ....loaders.errors import InputError
from ..local.folder import sync_folder
from .parts import BEGINNING, BORDER, FACTS, FIELDS, HEADER, ROWS, Item, Line, wrong_field

FORMAT = 1

_GZIP = b"\x1f\x8b"
_LONGEST_LINE = 2**28
_BUFFER = 2**18
_KINDS = {*FACTS, BORDER, *ROWS}


@contextmanager
def created(path: Path, *, overwrite: bool) -> Iterator[IO[bytes]]:
    """A file that appears under its name only when it is whole, and on the disk."""

    def check() -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a plain file. Name the file to write.")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists. Name another file, or give --overwrite.")

    def private(name: str, flags: int) -> int:
        return os.open(name, flags, 0o600)  # it holds copies of rows

    try:
        check()
        target = path.resolve()
        unfinished = target.with_name(f"{target.name[:50]}.{secrets.token_hex(4)}.part")
        try:
            with open(unfinished, "xb", opener=private) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            check()
            unfinished.replace(target)
            with suppress(OSError):  # not every file system can
                sync_folder(target.parent)
        finally:
            with suppress(OSError):
                unfinished.unlink()
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


class Writer:
    """It starts the file afresh, whatever an earlier attempt left there."""

    def __init__(self, file: IO[bytes], header: Item, *, packed: bool) -> None:
        file.seek(0)
        file.truncate()
        self._file = file
        self._packer = zlib.compressobj(3, wbits=31) if packed else None  # with gzip's framing
        self._hash = hashlib.sha256()
        self._buffer = bytearray(_encoded({"headwater": "export", "format": FORMAT} | header))
        self.counts = dict.fromkeys(_KINDS, 0)

    def add(self, kind: str, item: Item) -> None:
        self.counts[kind] += 1
        self._buffer += _encoded((kind, item))
        if len(self._buffer) > _BUFFER:
            self._flush()

    def finish(self) -> str:
        """Returns the checksum."""
        self._flush()
        checksum = self._hash.hexdigest()
        self._write(_last_line(checksum))
        if self._packer:
            self._file.write(self._packer.flush())
        return checksum

    def _flush(self) -> None:
        self._hash.update(self._buffer)
        self._write(self._buffer)
        self._buffer.clear()

    def _write(self, lines: bytes | bytearray) -> None:
        self._file.write(self._packer.compress(lines) if self._packer else lines)


class Reader:
    """Opening it reads the whole file once, so a damaged one is refused before any line is used."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self.path = path
        self._file = file
        self._stamp = self._stamped()
        with self._opened() as stream:
            first = stream.readline(_BUFFER)
            if not first.startswith(BEGINNING.encode()):
                raise InputError(
                    f"{path} is not a file that `headwater export` wrote. "
                    "Events and other sources go in with `headwater ingest`."
                )
            self.header: Item = orjson.loads(first)
            if type(format := self.header.get("format")) is not int or format < 1:
                raise self.damaged("its first line gives no format")
            if format > FORMAT:
                raise InputError(
                    f"{path} has format {format}, and this Headwater reads exports up to format "
                    f"{FORMAT}. Upgrade Headwater to import it."
                )
            hashed, last = hashlib.sha256(), first
            while line := stream.readline(_LONGEST_LINE):
                hashed.update(last)
                last = line
        self.checksum = hashed.hexdigest()
        if not last.startswith(b'["end",') and last.strip():
            raise self.damaged("its end is missing")
        if last != _last_line(self.checksum):
            raise self.damaged("its checksum does not match")
        self._check(1, self.header, HEADER)

    def lines(self) -> Iterator[tuple[str, Item, int]]:
        """Each with its size in bytes. Only one pass can be under way at a time."""
        with self._opened() as stream:
            stream.readline()
            in_rows = False
            for number, line in enumerate(stream, 2):
                match orjson.loads(line):
                    case [str(kind), dict(item)] if kind in _KINDS:
                        if in_rows and kind not in ROWS:
                            raise self.damaged(f"line {number:,} is out of order")
                        in_rows = kind in ROWS
                        self._check(number, item, FIELDS.get(kind, {}))
                        yield kind, item, len(line)
                    case ["end", _]:
                        return
                    case _:
                        raise self.damaged(f"line {number:,} is of no known kind")

    def check_unchanged(self) -> None:
        if self._stamped() != self._stamp:
            raise self.damaged("it was changed while it was being read")

    def damaged(self, how: str) -> InputError:
        return InputError(
            f"{self.path} is damaged: {how}. Nothing was imported. Copy it or export it again."
        )

    def _check(self, number: int, item: Item, fields: dict[str, Any]) -> None:
        """Whoever edits a file can give it a new checksum."""
        if field := wrong_field(item, fields):
            raise self.damaged(f"line {number:,} lacks a valid `{field}`")

    def _stamped(self) -> tuple[int, int]:
        status = os.fstat(self._file.fileno())
        return status.st_size, status.st_mtime_ns

    @contextmanager
    def _opened(self) -> Iterator[IO[bytes] | gzip.GzipFile]:
        file = self._file
        try:
            file.seek(0)
            packed = file.read(2) == _GZIP
            file.seek(0)
            yield gzip.GzipFile(fileobj=file) if packed else file
        except EOFError as error:
            raise self.damaged("its end is missing") from error
        except (OSError, zlib.error, orjson.JSONDecodeError) as error:
            raise self.damaged(f"it cannot be read ({error})") from error


@contextmanager
def opened(path: Path) -> Iterator[Reader]:
    try:
        if path.exists() and not path.is_file():  # a pipe cannot be read twice
            raise InputError(f"{path} is not a plain file. Name one that `headwater export` wrote.")
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    with file:
        yield Reader(path, file)


def _last_line(checksum: str) -> bytes:
    return _encoded(("end", {"sha256": checksum}))


def _encoded(value: Item | Line) -> bytes:
    """Headwater stores only what JSON holds exactly. Anything else must not be lost in silence."""
    with suppress(TypeError):
        line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
        if b"null" not in line or _is_finite(value):  # orjson writes NaN as null
            return line
    raise InputError(
        "The catalog holds a value that Headwater never stores, such as a date or NaN set by hand "
        f"in Cypher, so nothing was exported. Make it text. It is in {ascii(value)[:300]}"
    )


def _is_finite(value: Any) -> bool:
    if isinstance(value, dict | list | tuple):
        return all(map(_is_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)
