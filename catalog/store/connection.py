"""The connection to Neo4j: finding the server, transactions, and errors in plain words."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, LiteralString, TypeVar, cast

import neo4j
from neo4j import exceptions

from ... import cypher
from ...loaders.errors import InputError, UnreachableError
from .local import Address, LocalServer

T = TypeVar("T")
Record = dict[str, Any]

_RETRY_SECONDS = 10
_OPTIMISTIC_READS = 2


class Transaction:
    """Runs queries by name, so that no Cypher is written anywhere but in `cypher/`."""

    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction

    def run(self, query: str, /, **parameters: object) -> list[Record]:
        return self.text(cypher.internal(query), parameters)

    def values(self, query: str, /, **parameters: object) -> list[Any]:
        """The first column of each record."""
        return [next(iter(record.values())) for record in self.run(query, **parameters)]

    def template(self, name: str, /, **parameters: object) -> list[Record]:
        template = cypher.template(name)
        defaults = {each.name: each.default for each in template.parameters}
        return self.text(template.text, defaults | parameters)

    def text(self, text: str, parameters: dict[str, Any]) -> list[Record]:
        result = self._transaction.run(cast(LiteralString, text), parameters)
        keys = result.keys()
        return [dict(zip(keys, record, strict=True)) for record in result]


class Database:
    """The user's server if `uri` or HEADWATER_NEO4J names one, else the local one."""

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

    @property
    def uri(self) -> str | None:
        """The address of the user's own server, if that is the one in use."""
        return self._own.uri if self._own else None

    def connect(self) -> bool:
        """Make sure of a driver, starting the local server if need be. True if it is new."""
        address = self._own or LocalServer().address() or LocalServer().start()
        if self._driver is not None and address == self._address:
            return False
        self.close()
        self._address = address
        with self._plain_errors():
            self._driver = neo4j.GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password) if address.password else None,
                connection_timeout=10,
                max_transaction_retry_time=_RETRY_SECONDS,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                fetch_size=10_000,
            )
            try:
                # Fails at once, where a transaction would first spend its time on retries.
                self._driver.verify_connectivity()
            except BaseException:
                self.close()
                raise
        return True

    def close(self) -> None:
        if self._driver is not None:
            self._driver.close()
            self._driver = None

    def read(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction. It is run again after a passing fault."""
        with self.session() as session:
            return session.execute_read(lambda tx: work(Transaction(tx)))

    def write(self, work: Callable[[Transaction], T]) -> T:
        with self.session() as session:
            return session.execute_write(lambda tx: work(Transaction(tx)))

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
        if self._driver is None:
            raise UnreachableError("The connection to the catalog has been closed.")
        with (
            self._plain_errors(),
            self._driver.session(
                database=self._name,
                default_access_mode=access,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session,
        ):
            yield session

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
