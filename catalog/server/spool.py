"""Messages that were accepted while the store was away, kept on disk for one catalog.

They are appended to `waiting`. A drain renames that file to `draining`, and deletes it once all
of it is stored. A drain that is cut short starts over, which is safe since repeats do nothing.
"""

import hashlib
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from filelock import FileLock, Timeout

from ...loaders.errors import InputError, UnreachableError
from ...loaders.messages import Message
from ..store.local.folder import sync_folder, write_private
from . import spool_file

_FILES = ("waiting", "draining", "aside")


class Spooled(TypedDict):
    messages: int
    set_aside: int  # further messages, which the store would not take
    bytes: int
    limit: int


class Spool:
    """Threads and processes may share it. `target` is the identity of its catalog."""

    def __init__(self, home: Path, target: str, limit: int) -> None:
        self.folder = home / "spool" / hashlib.sha256(target.encode()).hexdigest()[:16]
        self._target, self._limit = target, limit
        self._files = [self.folder / name for name in _FILES]
        self._waiting, self._draining, self._aside = self._files
        self._counters = list(map(spool_file.MessageCounter, self._files))
        self._turn = threading.Lock()  # spares this process's threads the file lock's polling

    def prepare(self) -> None:
        """Find out now, and not in an outage, whether it can be used."""
        try:
            with self._locked():
                for path in self._files:
                    spool_file.check(path)
        except OSError as error:
            raise InputError(
                f"The spool {self.folder} cannot be used: {error.strerror}. "
                "Set HEADWATER_HOME to a folder that can be written."
            ) from error

    def append(self, messages: Iterable[Message]) -> None:
        lines = spool_file.encode(messages)
        try:
            with self._locked():
                header = 0 if self._waiting.exists() else len(spool_file.HEADER)
                if self._bytes() + header + len(lines) > self._limit:
                    raise UnreachableError(
                        "Neo4j cannot take this now, and the spool is full. Send it again later."
                    )
                spool_file.append(self._waiting, lines)
        except (OSError, InputError) as error:
            why = getattr(error, "strerror", None) or "it has another format"
            raise UnreachableError(
                f"Neo4j cannot take this now, and the spool cannot be written: {why}."
            ) from error

    def set_aside(self, messages: Iterable[Message]) -> None:
        """For messages of the drain under way, which already count toward the limit."""
        with self._locked():
            spool_file.append(self._aside, spool_file.encode(messages))

    @contextmanager
    def claim(self, *, aside: bool = False) -> Iterator[Iterable[Message]]:
        """Messages to store, which are deleted if the block ends without an exception.

        There are none while another process drains. What a drain left unfinished comes first.
        """
        source = self._aside if aside else self._waiting
        if not (source.exists() or self._draining.exists()):
            yield ()
            return
        try:
            turn = FileLock(self.folder / "drain.lock", mode=0o600).acquire(timeout=0)
        except Timeout:
            yield ()
            return
        with turn:
            with self._locked():
                if source.exists() and not self._draining.exists():
                    source.rename(self._draining)
                    sync_folder(self.folder)
            yield spool_file.read(self._draining) if self._draining.exists() else ()
            self._draining.unlink(missing_ok=True)

    def state(self) -> Spooled:
        waiting, draining, aside = (each.count() for each in self._counters)
        return Spooled(
            messages=waiting + draining, set_aside=aside, bytes=self._bytes(), limit=self._limit
        )

    def other_targets(self) -> list[str]:
        """The other catalogs for which messages wait in the same home."""
        return [
            label.read_text(encoding="utf-8", errors="replace").strip()
            for label in sorted(self.folder.parent.glob("*/target"))
            if label.parent != self.folder and any(label.with_name(n).exists() for n in _FILES)
        ]

    def _bytes(self) -> int:
        return sum(map(spool_file.size, self._files))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._turn:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "append.lock", mode=0o600):
                if not (label := self.folder / "target").exists():
                    write_private(label, f"{self._target}\n".encode())
                    for folder in self.folder.parents[:2]:
                        sync_folder(folder)
                yield
