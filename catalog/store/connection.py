"""The connection to Neo4j: finding the server, transactions, and what a read is sure to see."""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import TypeVar

import neo4j
from neo4j import exceptions
from neo4j.api import BookmarkManager

from ...loaders.errors import InputError, UnreachableError
from .drivers import authority_for, checked, is_routed, new_driver
from .failures import GivenUpError, plain_errors
from .local import Address, LocalServer
from .transaction import Transaction, perform, unless_restoring

T = TypeVar("T")

_RETRY_SECONDS = 10
_ELECTION_SECONDS = 30  # the driver's default, which gives a cluster time to choose a leader
_DEADLOCKS = 20
_OPTIMISTIC_READS = 2
_CLOSED = "The connection to the catalog has been closed."

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # it narrates each retry


class Database:
    """The user's server if `uri` or HEADWATER_NEO4J names one, else the local one.

    Threads may share it. Each transaction has a session of its own, and opening takes turns.
    The sessions share their bookmarks, so no member of a cluster answers with less than any
    thread has written or seen.
    """

    def __init__(
        self,
        uri: str | None = None,
        *,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
    ) -> None:
        uri = uri or os.environ.get("HEADWATER_NEO4J")
        self._own: Address | None = None
        self._name = "neo4j"
        if uri:
            self._own = Address(
                checked(uri),
                username or os.environ.get("NEO4J_USERNAME") or "neo4j",
                password or os.environ.get("NEO4J_PASSWORD", ""),
            )
            self._name = database or os.environ.get("NEO4J_DATABASE") or None
        self._routed = bool(uri and is_routed(uri))
        self._authority = authority_for(uri) if uri else None
        self._address: Address | None = None
        self._driver: neo4j.Driver | None = None
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._opening = threading.Lock()
        self._open = False  # connected and prepared, and not seen to go away since
        self._failure: UnreachableError | None = None  # of the latest attempt to open

    @property
    def uri(self) -> str | None:
        """The address of the user's own server, if that is the one in use."""
        return self._own.uri if self._own else None

    @property
    def identity(self) -> str:
        """What tells this catalog from the others that one HEADWATER_HOME may be used with."""
        if self._own is None:
            return "local"
        database = self._name or f"the home database of {self._own.username}"
        return f"{self._own.uri.rstrip('/')} ({database})"

    def open(self, prepare: Callable[[], None]) -> None:
        """Connect, starting the local server if need be, and `prepare` each new connection.

        A server that went away is prepared again, since it may come back with other data.
        """
        earlier = self._failure
        with self._opening:
            if self._failure is not None and self._failure is not earlier:
                # It failed while this thread waited. One attempt each would add up their timeouts.
                raise UnreachableError(str(self._failure))
            try:
                address = self._own or LocalServer().address() or LocalServer().start()
                if not self._open or address != self._address:
                    self._open = False
                    self._connect(address)
                    prepare()
                    self._open, self._failure = True, None
            except UnreachableError as error:
                self._failure = error
                raise

    def _connect(self, address: Address) -> None:
        if address != self._address:
            self.close()
            self._address = address
        seconds = _ELECTION_SECONDS if self._routed else _RETRY_SECONDS
        with self._plain_errors():
            self._driver = driver = self._driver or new_driver(address, self._authority, seconds)
            # Fails at once, where a transaction would first spend its time on retries.
            driver.verify_connectivity()
        if self._routed or self._bookmarks.get_bookmarks():
            self._catch_up()

    def _catch_up(self) -> None:
        """Take the leader's bookmark, so that reads see all that anyone has committed so far.

        It replaces ours, which a database that was restored from a backup would never reach.
        """
        ours = self._bookmarks.get_bookmarks()
        with self._session(None) as session:
            session.execute_write(partial(perform, lambda tx: tx.run("catalog/revision")))
            self._bookmarks.update_bookmarks(ours, session.last_bookmarks().raw_values)

    def close(self) -> None:
        """It does not wait its turn, so that a server that hangs cannot keep a process alive."""
        driver, self._driver, self._open = self._driver, None, False
        if driver is not None:
            driver.close()

    def read(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction. It is run again after a passing fault."""
        return self.read_directly(partial(perform, work))

    def read_directly(self, work: Callable[[neo4j.ManagedTransaction], T]) -> T:
        """As `read`, with the driver's own transaction."""
        with self._session(self._bookmarks) as session:
            with suppress(exceptions.IncompleteCommit):  # the driver repeats none, even of a read
                return session.execute_read(work)
            return session.execute_read(work)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """As `read`, but it is not run again if it may have been committed."""
        try:
            return self._write(work)
        except Exception as error:
            # A rollback leaves no bookmark, and "that is stored already" must hold for reads too.
            if self._routed and not isinstance(error, UnreachableError):
                self._catch_up()
            raise

    def _write(self, work: Callable[[Transaction], T]) -> T:
        # Neo4j may take a long wait for the catalog's lock for a deadlock, and that wait has by
        # then used up the driver's time for retries.
        with self._session(self._bookmarks) as session:
            for _ in range(_DEADLOCKS):
                try:
                    return session.execute_write(partial(perform, work))
                except exceptions.TransientError as error:
                    if not (error.code or "").endswith(".DeadlockDetected"):
                        raise
            return session.execute_write(partial(perform, work))

    def snapshot(self, work: Callable[[Transaction], T]) -> T:
        """Run several reads so that they all see the catalog between the same two publications.

        Neo4j's reads see each commit as it lands. So read again if something was published
        meanwhile, and if writers keep winning, hold them off. They are one transaction, and so
        one member of a cluster answers them all.
        """

        def optimistic(tx: Transaction) -> list[T]:
            before = unless_restoring(tx.values("catalog/revision"))
            try:
                answer = work(tx)
            except (LookupError, InputError):  # what a half-seen publication can cause
                if tx.values("catalog/revision") == before:
                    raise
                return []
            return [answer] if tx.values("catalog/revision") == before else []

        def locked(tx: Transaction) -> T:
            tx.run("catalog/hold")
            unless_restoring(tx.values("catalog/revision"))
            return work(tx)

        for _ in range(_OPTIMISTIC_READS):
            if answers := self.read(optimistic):
                return answers[0]
        return self.write(locked)

    @contextmanager
    def _session(self, bookmarks: BookmarkManager | None) -> Iterator[neo4j.Session]:
        if (driver := self._driver) is None:
            raise UnreachableError(_CLOSED)
        try:
            with (
                self._plain_errors(),
                driver.session(database=self._name, bookmark_manager=bookmarks) as session,
            ):
                yield session
        except UnreachableError as error:
            self._open = False
            if isinstance(error, GivenUpError) and self._own is None:
                LocalServer().stop_if_failed()
            raise
        except Exception as error:
            if driver is not self._driver:  # another thread closed it, which fails in many ways
                raise UnreachableError(_CLOSED) from error
            raise

    def _plain_errors(self) -> AbstractContextManager[None]:
        where = self._address.uri if self._address else "its address"
        return plain_errors(where, own=self._own is not None)
