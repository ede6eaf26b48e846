"""Making messages durable: in the store if it will have them, else in the spool."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from ...loaders.errors import UnreachableError
from ...loaders.messages import Message
from .drain import Drain
from .settings import Settings
from .spool import Spool
from .watch import Watch
from .writer import Failures, Writer

_STOP_SECONDS = 1  # by then each accepted message is stored or spooled, so nothing depends on it


@dataclass(frozen=True)
class Accepted:
    spooled: bool = False
    failures: Failures = field(default_factory=dict)


class Intake:
    def __init__(self, writer: Writer, spool: Spool, watch: Watch, settings: Settings) -> None:
        self._writer, self._spool, self._watch = writer, spool, watch
        self._patience = settings.patience
        self._spooler = Writer(spool.append) if settings.spool_first else None  # shares a sync

    @contextmanager
    def running(self) -> Iterator[None]:
        drain = Drain(self._spool, self._writer, self._watch, self._patience)
        threads = [*filter(None, [self._spooler]), drain, self._writer]
        for each in threads:
            each.start()
        try:
            yield
        finally:
            for each in threads:
                each.stop(_STOP_SECONDS)

    async def accept(self, messages: Sequence[Message]) -> Accepted:
        """Raises `UnreachableError` if neither the store nor the spool can take them."""
        if not messages:
            return Accepted()
        if self._spooler:
            with suppress(UnreachableError):  # the spool is full, so the sender waits for the store
                failures = await asyncio.wrap_future(self._spooler.submit(messages))
                return Accepted(spooled=True, failures=failures)
        arrived = time.monotonic()

        def overdue() -> bool:
            waited = max(time.monotonic() - arrived, self._writer.busy_seconds)
            return waited > self._patience.for_commit

        if not self._watch.trouble and not overdue():
            # A commit that is given up on may still land. Its copy in the spool is then a repeat.
            commit = asyncio.wrap_future(self._writer.submit(messages))
            try:
                return Accepted(failures=await self._watch.attend(commit, overdue))
            except UnreachableError as error:
                if not overdue():
                    self._watch.note(str(error))
        await asyncio.to_thread(self._spool.append, messages)
        return Accepted(spooled=True)
