"""A server from start to stop."""

import logging
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Self

import uvicorn

from ...loaders.messages import Message
from ..front.catalog import Catalog
from ..store.connection import Database
from ..store.local import LocalServer
from .access import Access, is_loopback
from .app import create_app
from .intake import Intake
from .listening import listen, url_of
from .settings import Settings
from .spool import Spool
from .watch import Watch
from .writer import Writer

_log = logging.getLogger("headwater.server")
_SHUTDOWN_SECONDS = 25  # longer than a write waits before it is spooled
_KEEP_ALIVE_SECONDS = 75  # longer than proxies keep a connection, so that they close it first


class Server:
    """Entering it binds the port and opens the store. `run` serves until `stop`."""

    url: str

    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self._catalog, self._settings = catalog, settings
        catalog._session.pin_project()

    def __enter__(self) -> Self:
        catalog, settings = self._catalog, self._settings
        with ExitStack() as stack:
            self._listener = stack.enter_context(listen(settings))
            self.url = url_of(self._listener)
            target = Database(settings.neo4j)
            spool = Spool(LocalServer().home, target.identity, settings.spool_bytes)
            spool.prepare()
            for other in spool.other_targets():
                _log.warning("Events are spooled for another catalog, %s. Serve it too.", other)

            probe = partial(catalog.ingests, limit=1)
            watch = Watch(probe, settings.patience)
            if target.uri is None:
                probe()  # starts the local server, whose failure no waiting would mend
            else:
                watch.reachable(settings.patience.at_start)

            intake = Intake(Writer(self._store), spool, watch, settings)
            loopback = is_loopback(self._listener.getsockname()[0])
            access = Access(settings.tokens, loopback, (settings.host, *settings.allowed_hosts))
            config = uvicorn.Config(
                create_app(catalog, settings, access, intake, spool, watch),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                server_header=False,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
            )
            self._uvicorn = uvicorn.Server(config)
            stack.enter_context(intake.running())
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def run(self) -> None:
        self._uvicorn.run([self._listener])

    def stop(self) -> None:
        """Requests under way are answered first."""
        self._uvicorn.should_exit = True

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """uvicorn raises a signal again once it has stopped, which would end the process there."""
        numbers = signal.SIGINT, signal.SIGTERM
        before = [signal.signal(number, lambda *_: self.stop()) for number in numbers]
        try:
            yield
        finally:
            for number, handler in zip(numbers, before, strict=True):
                signal.signal(number, handler)

    def _store(self, messages: list[Message]) -> None:
        for warning in self._catalog.receive(messages)["warnings"]:
            _log.warning("%s", warning)
