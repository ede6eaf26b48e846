"""A row file's bytes: checksummed, and in a place where they can be read more than once."""

import gzip
import hashlib
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO

from ...errors import InputError, suggest
from ...text import Encoding, detect
from .limits import MAX_PACKING, unpacked_limit
from .values import clean_text

_GZIP = b"\x1f\x8b"


@dataclass(frozen=True)
class Source:
    name: str
    label: str
    checksum: str
    original: Path  # the bytes that were checksummed
    path: Path  # the same, unpacked

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with _readable(self.label), self.path.open("rb", buffering=2**18) as stream:
            yield stream

    @contextmanager
    def open_text(self, encoding: Encoding, newline: str | None = "") -> Iterator[TextIO]:
        with self.open() as stream:
            stream.seek(encoding.start)
            with io.TextIOWrapper(stream, encoding.codec, newline=newline) as text:
                try:
                    yield text
                except UnicodeError:  # all of it decoded when the encoding was chosen
                    raise self._changed() from None

    def encoding(self, given: str | None, notes: list[str]) -> Encoding:
        with self.open() as stream:
            encoding = detect(stream, self.label, given)
        if encoding.guessed:
            notes.append(
                f"{self.label} is not UTF-8, so it was read as Windows-1252. "
                "If letters look wrong, give --encoding."
            )
        return encoding

    def verify(self) -> None:
        """Raises unless the file still has the bytes that the checksum stands for."""
        with suppress(OSError):
            if _checksum(self.original) == self.checksum:
                return
        raise self._changed()

    def _changed(self) -> InputError:
        return InputError(
            f"{self.label} changed while it was being read. Try again when it is complete."
        )


@contextmanager
def open_source(given: str | Path) -> Iterator[Source]:
    """`-` is standard input. Pipes and gzip files are copied to a temporary folder."""
    piped = str(given) == "-"
    label = "standard input" if piped else clean_text(str(given))
    with ExitStack() as stack:

        def scratch() -> Path:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="headwater-"))
            return Path(folder, "rows")

        with _readable(label):
            original = Path(given) if piped else _existing(given, label)
            if piped:
                original = _spool(sys.stdin.buffer, scratch())
            elif not original.is_file():
                with original.open("rb") as pipe:
                    original = _spool(pipe, scratch())
            checksum = _checksum(original)
            with original.open("rb") as stream:
                packed = stream.read(2) == _GZIP
            path = _unpack(original, scratch(), label) if packed else original
        name = "stdin" if piped else clean_text(Path(given).name)
        yield Source(name, label, checksum, original, path)


@contextmanager
def _readable(label: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{label} cannot be read: {error.strerror or error}.") from error


def _existing(given: str | Path, label: str) -> Path:
    path = Path(given)
    if path.is_dir():
        raise InputError(f"{label} is a folder. Name one file in it.")
    if not path.exists():
        others = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"{label}: there is no such file.{suggest(path.name, others)}")
    return path.absolute()


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _spool(stream: BinaryIO, target: Path) -> Path:
    with target.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return target


def _unpack(packed: Path, target: Path, label: str) -> Path:
    limit = unpacked_limit(packed.stat().st_size)
    try:
        with gzip.open(packed) as stream, target.open("wb") as copy:
            while block := stream.read(1 << 20):
                copy.write(block)
                if copy.tell() > limit:
                    raise InputError(
                        f"{label} unpacks to more than the limit of {MAX_PACKING} times its "
                        "size. If you trust it, unpack it first."
                    )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{label} is a damaged or incomplete gzip file ({error}). Get a new copy."
        ) from error
    return target
