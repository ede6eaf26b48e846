"""The block in which pandas is followed."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from ...errors import InputError, quoted, suggest
from ...records import Name
from ..model import Capture
from . import rules  # noqa: F401  (fills the table of rules)
from .datasets import captured
from .following import Follower
from .holdings import is_headwater
from .journal import Journal, Place, Read, Write, flattened
from .patching import patched
from .shadows import FRAMES
from .sites import Site

_OPEN = Lock()


class Watch:
    def __init__(self, namespace: str, root: Path | None) -> None:
        self._namespace, self._root = namespace, (root or Path.cwd()).resolve()
        self._journal = Journal()
        self._follower = Follower(self._journal, self._root)

    def finish(self) -> Capture:
        """What was seen so far. It may be called inside the block or after it."""
        with self._follower.thought():
            return captured(self._journal, self._namespace, self._root)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Nothing is followed in here. A followed frame that is changed in here becomes a gap."""
        self._follower.pauses += 1
        try:
            yield
        finally:
            self._follower.pauses -= 1

    def source(self, frame: Any, name: str | Name, key: Sequence[str] = ()) -> None:
        """Says that a frame, as it is now, holds the rows of a dataset."""
        with self._follower.thought():
            self._follower.ledger.begin(sys._getframe(1))
            read = Read(self._place(frame, name, key), self._site())
            self._follower.ledger.put(frame, read.add(frame))
            self._journal.events.append(read)

    def output(self, frame: Any, name: str | Name, key: Sequence[str] = ()) -> None:
        """Stores a frame, as it is now, as a dataset."""
        with self._follower.thought():
            write = Write(self._place(frame, name, key), site := self._site())
            write.add(frame, self._follower.ledger.look(frame, site))
            self._journal.events.append(write)

    def _place(self, frame: Any, name: str | Name, key: Sequence[str]) -> Place:
        dataset = name if isinstance(name, Name) else Name(self._namespace, name)
        if not isinstance(frame, FRAMES):
            kind = type(frame).__name__
            raise InputError(f"{quoted(dataset.name)} is a {kind}. Give a DataFrame or a Series.")
        key = (key,) if isinstance(key, str) else tuple(key)
        columns = list(flattened(frame)[0].columns)
        for each in key:
            if each not in columns:
                hint = suggest(each, columns, noun="columns")
                raise InputError(f"{quoted(dataset.name)} has no column {quoted(each)}.{hint}")
        return Place(dataset=dataset, key=key)

    def _site(self) -> Site:
        frame = sys._getframe(1)
        while frame.f_back and is_headwater(frame.f_globals.get("__name__")):
            frame = frame.f_back
        return self._follower.site(frame)


@contextmanager
def capturing(namespace: str, *, root: Path | None = None) -> Iterator[Watch]:
    """Follows pandas in this thread until the block ends. Files are named from `root`."""
    if not _OPEN.acquire(blocking=False):
        raise InputError("pandas is already being captured in this process. End that block first.")
    try:
        watch = Watch(namespace, root)
        with patched(watch._follower):
            yield watch
    finally:
        _OPEN.release()
