"""Group commit. A transaction costs much the same for one message as for many."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue

from ...loaders.errors import UnreachableError
from ...loaders.messages import Message

Failures = dict[str, Exception]  # by the id of the message
_Delivery = tuple[Sequence[Message], Future[Failures]]

# A transaction must fit in Neo4j's heap.
_MOST_MESSAGES = 1000
_MOST_PACKED_BYTES = 4 * 2**20
_LINGER_SECONDS = 0.025


class Writer:
    """One thread, which takes all that is waiting into one call of `receive`."""

    def __init__(self, receive: Callable[[list[Message]], object]) -> None:
        self._receive = receive
        self._waiting: SimpleQueue[_Delivery | None] = SimpleQueue()
        self._began: float | None = None
        self._thread = threading.Thread(target=self._run, name="headwater-writer", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self, seconds: float) -> None:
        self._waiting.put(None)
        self._thread.join(seconds)

    def submit(self, messages: Sequence[Message]) -> Future[Failures]:
        """The future is done after the commit, or raises `UnreachableError`."""
        future = Future[Failures]()
        self._waiting.put((messages, future))
        return future

    @property
    def busy_seconds(self) -> float:
        """How long the transaction under way has taken so far."""
        began = self._began
        return 0 if began is None else time.monotonic() - began

    def _run(self) -> None:
        senders, until = 0, 0.0
        while True:
            taken = self._take(senders, until)
            began = time.monotonic()
            self._commit([e for e in taken if e and e[1].set_running_or_notify_cancel()])
            if None in taken:
                return
            now = time.monotonic()
            senders = len(taken) + self._waiting.qsize()
            until = now + min(_LINGER_SECONDS, (now - began) / 4)

    def _take(self, senders: int, until: float) -> list[_Delivery | None]:
        """All that is waiting, after a moment for the senders that were just answered.

        Without that moment, busy senders fall into two groups that take turns, at half the rate.
        """
        taken = [self._waiting.get()]
        with suppress(Empty):
            while len(taken) < senders:
                taken.append(self._waiting.get(timeout=max(0, until - time.monotonic())))
        return taken + [self._waiting.get() for _ in range(self._waiting.qsize())]

    def _commit(self, group: list[_Delivery]) -> None:
        failures: Failures = {}
        try:
            for portion in portions(each for messages, _ in group for each in messages):
                failures |= self._store(portion)
        except UnreachableError as error:
            for _, future in group:
                future.set_exception(error)
            return
        for messages, future in group:
            future.set_result({e.id: failures[e.id] for e in messages if e.id in failures})

    def _store(self, messages: list[Message]) -> Failures:
        """A group that fails is halved, until the messages at fault stand alone."""
        self._began = time.monotonic()
        try:
            self._receive(messages)
            return {}
        except UnreachableError:
            raise
        except Exception as error:
            if len(messages) == 1:
                return {messages[0].id: error}
        finally:
            self._began = None
        half = len(messages) // 2
        return self._store(messages[:half]) | self._store(messages[half:])


def portions(messages: Iterable[Message]) -> Iterator[list[Message]]:
    """As many at a time as one transaction should hold."""
    portion: list[Message] = []
    size = 0
    for message in messages:
        portion.append(message)
        size += len(message.packed)
        if len(portion) >= _MOST_MESSAGES or size >= _MOST_PACKED_BYTES:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion
