"""The thread that stores what was spooled, at start-up and whenever the store returns."""

import logging
import threading
import time
from concurrent.futures import wait

from ...loaders.errors import UnreachableError
from ...loaders.messages import Message
from .settings import Patience
from .spool import Spool
from .watch import Watch
from .writer import Failures, Writer, portions

_log = logging.getLogger("headwater.server")
_TRIES = 2  # of a store that is there and yet fails, before the messages get the blame
_AFTER_ERROR_SECONDS = 30


class _Stopped(Exception):
    pass


class Drain:
    def __init__(self, spool: Spool, writer: Writer, watch: Watch, patience: Patience) -> None:
        self._spool, self._writer, self._watch, self._patience = spool, writer, watch, patience
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="headwater-drain", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self, seconds: float) -> None:
        """What is not yet stored stays in the spool."""
        self._stopping.set()
        self._thread.join(seconds)

    def _run(self) -> None:
        retry_at, pause = time.monotonic(), 0.0
        while not self._stopping.wait(pause):
            pause = self._patience.between_drains
            try:
                if self._watch.trouble and not self._watch.reachable():
                    continue
                self._drain(aside=False)
                if time.monotonic() >= retry_at:
                    self._drain(aside=True)
                    retry_at = time.monotonic() + self._patience.between_retries
            except _Stopped:
                return
            except Exception as error:
                _log.error("The spool cannot be drained: %s", error)
                pause = _AFTER_ERROR_SECONDS

    def _drain(self, *, aside: bool) -> None:
        stored = 0
        with self._spool.claim(aside=aside) as messages:
            for portion in portions(messages):
                failures = self._store(portion)
                if failed := [each for each in portion if each.id in failures]:
                    self._spool.set_aside(failed)
                for key, error in failures.items():
                    _log.error("The spooled message %s was set aside: %r", key, error)
                stored += len(portion) - len(failed)
        if stored:
            _log.info("Stored from the spool: %d.", stored)

    def _store(self, messages: list[Message]) -> Failures:
        """Neo4j reports a message that is too much for its memory as it does an outage."""
        tries = 0
        while True:
            try:
                return self._commit(messages)
            except UnreachableError as error:
                tries = tries + 1 if self._watch.reachable() else 0
                if tries == _TRIES and len(messages) == 1:
                    return {messages[0].id: error}
            if tries == _TRIES:
                half = len(messages) // 2
                return self._store(messages[:half]) | self._store(messages[half:])
            while not self._watch.reachable():
                self._pause(self._patience.between_drains)

    def _commit(self, messages: list[Message]) -> Failures:
        self._pause(0)
        future = self._writer.submit(messages)
        while not wait([future], self._patience.between_drains).done:
            self._pause(0)
        return future.result()

    def _pause(self, seconds: float) -> None:
        if self._stopping.wait(seconds):
            raise _Stopped
