"""Whether the store is there, found out without waiting on one that hangs."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from ...loaders.errors import UnreachableError
from .settings import Patience

T = TypeVar("T")

_log = logging.getLogger("headwater.server")
_SILENT = "Neo4j does not answer."
_ABANDON_SECONDS = 10  # a probe may hang on a dead connection while a new one would work


class Watch:
    def __init__(self, probe: Callable[[], object], patience: Patience) -> None:
        self._probe, self._patience = probe, patience
        self._lock = threading.Lock()
        self._latest: tuple[float, Future[None]] | None = None
        self.trouble: str | None = None  # why the store is unreachable, while it is

    def reachable(self, at_least: float = 0) -> bool:
        """`at_least` gives the store more seconds than usual to answer."""
        probe, seconds = self._probing()
        return self._verdict(bool(wait([probe], max(seconds, at_least)).done))

    async def is_reachable(self) -> bool:
        """The same as `reachable`, for the event loop."""
        probe, seconds = self._probing()
        await asyncio.wait([asyncio.wrap_future(probe)], timeout=seconds)
        return self._verdict(probe.done())

    async def attend(self, work: Awaitable[T], overdue: Callable[[], bool] = lambda: False) -> T:
        """Wait for `work` while the store shows signs of life, and `overdue` is false."""
        task = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait([task], timeout=self._patience.before_probe))[0]:
                if (overdue() or not await self.is_reachable()) and not task.done():
                    raise UnreachableError(self.trouble or "Neo4j is busy.")
            return task.result()
        finally:
            task.cancel()

    def note(self, trouble: str | None) -> None:
        with self._lock:
            before, self.trouble = self.trouble, trouble
        if trouble and not before:
            _log.warning("%s Events are spooled until it is back.", trouble)
        elif before and not trouble:
            _log.info("Neo4j is back.")

    def _verdict(self, answered: bool) -> bool:
        if not answered:
            self.note(self.trouble or _SILENT)
        return self.trouble is None

    def _probing(self) -> tuple[Future[None], float]:
        """The probe that all callers share, and the seconds that it has left."""
        with self._lock:
            now, latest = time.monotonic(), self._latest
            if latest is None or latest[1].done() or now - latest[0] > _ABANDON_SECONDS:
                self._latest = latest = now, Future[None]()
                threading.Thread(target=self._run, args=[latest[1]], daemon=True).start()
        return latest[1], max(0, latest[0] + self._patience.for_probe - now)

    def _run(self, probe: Future[None]) -> None:
        trouble = None
        try:
            self._probe()
        except Exception as error:
            trouble = str(error) or type(error).__name__
        if self._latest and self._latest[1] is probe:
            self.note(trouble)
        probe.set_result(None)
