"""The connection to Neo4j: finding the server, transactions, and errors in plain words."""

import logging
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

import neo4j
from neo4j import exceptions

from ...loaders.errors import InputError, UnreachableError
from .local import Address, LocalServer
from .transaction import Transaction, perform

T = TypeVar("T")

_RETRY_SECONDS = 10
_IDLE_SECONDS = 30  # a pooled connection that has lain for longer is tested before use
_DEADLOCKS = 20
_OPTIMISTIC_READS = 2
_CLOSED = "The connection to the catalog has been closed."

logging.getLogger("neo4j").addHandler(logging.NullHandler())  # it narrates each retry


class Database:
    """The user's server if `uri` or HEADWATER_NEO4J names one, else the local one.

    Threads may share it. Each transaction has a session of its own, and opening takes turns.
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
                _checked(uri),
                username or os.environ.get("NEO4J_USERNAME") or "neo4j",
                password or os.environ.get("NEO4J_PASSWORD", ""),
            )
            self._name = database or os.environ.get("NEO4J_DATABASE") or None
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
        # A database that was restored from a backup would never reach the old bookmarks.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        with self._plain_errors():
            self._driver = driver = self._driver or neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                connection_timeout=10,
                liveness_check_timeout=_IDLE_SECONDS,
                max_transaction_retry_time=_RETRY_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                fetch_size=10_000,
            )
            # Fails at once, where a transaction would first spend its time on retries.
            driver.verify_connectivity()

    def close(self) -> None:
        """It does not wait its turn, so that a server that hangs cannot keep a process alive."""
        driver, self._driver, self._open = self._driver, None, False
        if driver is not None:
            driver.close()

    def read(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction. It is run again after a passing fault."""
        with self.session() as session:
            return session.execute_read(partial(perform, work))

    def write(self, work: Callable[[Transaction], T]) -> T:
        # Neo4j may take a long wait for the catalog's lock for a deadlock, and that wait has by
        # then used up the driver's time for retries.
        with self.session() as session:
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
        meanwhile, and if writers keep winning, hold them off.
        """

        def optimistic(tx: Transaction) -> list[T]:
            before = tx.values("catalog/revision")
            try:
                answer = work(tx)
            except (LookupError, InputError):  # what a half-seen publication can cause
                if tx.values("catalog/revision") == before:
                    raise
                return []
            return [answer] if tx.values("catalog/revision") == before else []

        def locked(tx: Transaction) -> T:
            tx.run("catalog/hold")
            return work(tx)

        for _ in range(_OPTIMISTIC_READS):
            if answers := self.read(optimistic):
                return answers[0]
        return self.write(locked)

    @contextmanager
    def session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        if (driver := self._driver) is None:
            raise UnreachableError(_CLOSED)
        try:
            with (
                self._plain_errors(),
                driver.session(
                    database=self._name,
                    default_access_mode=access,
                    bookmark_manager=self._bookmarks,
                ) as session,
            ):
                yield session
        except UnreachableError:
            self._open = False
            raise
        except Exception as error:
            if driver is not self._driver:  # another thread closed it, which fails in many ways
                raise UnreachableError(_CLOSED) from error
            raise

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        where = self._address.uri if self._address else "its address"
        try:
            yield
        except exceptions.AuthError as error:
            raise UnreachableError(
                f"Neo4j at {where} refused the login. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except exceptions.ConfigurationError as error:
            raise InputError(f"{where} is not a usable Neo4j address: {error}") from error
        except exceptions.IncompleteCommit as error:
            raise UnreachableError(
                f"Neo4j at {where} went away during a commit. Nothing is half written: "
                "`headwater ingests` shows whether this one landed, and it is safe to repeat."
            ) from error
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            cure = (
                "Check that it is running, and that --neo4j or HEADWATER_NEO4J is right."
                if self._own
                else "Run the command again, which starts it; `headwater db status` names its log."
            )
            raise UnreachableError(f"Neo4j at {where} cannot be reached. {cure}") from error
        except exceptions.ConnectionAcquisitionTimeoutError as error:
            raise UnreachableError(f"Neo4j at {where} does not answer in time.") from error
        except (exceptions.TransientError, exceptions.DatabaseError) as error:
            raise UnreachableError(f"Neo4j at {where} could not do it: {error.message}") from error
        except exceptions.ClientError as error:
            if re.search(r"\.(Security|Database)\.|\.Terminated", error.code or ""):
                raise UnreachableError(f"Neo4j at {where} refused: {error.message}") from error
            raise
        except UnicodeEncodeError as error:
            raise InputError(
                "A name holds bytes that are not text. Rename it, in UTF-8."
            ) from error
        except ValueError as error:
            if str(error).startswith("Cannot resolve address"):
                raise UnreachableError(f"The host of {where} is unknown.") from error
            raise


def _checked(uri: str) -> str:
    if "@" in uri:  # not echoed, since it holds a password
        raise InputError(
            "The Neo4j address holds a login. Give that in NEO4J_USERNAME and NEO4J_PASSWORD."
        )
    found = re.fullmatch(
        r"(bolt|neo4j)(\+s|\+ssc)?://(\[[\w:.]+\]|[\w.-]+)(?::(\d+))?([/?].*)?", uri
    )
    if not found or int(found[4] or 0) > 65535:
        raise InputError(f"{uri!r} is not a Neo4j address. Write it as bolt://localhost:7687.")
    return uri
