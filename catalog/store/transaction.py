"""The queries of one transaction."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, LiteralString, Self, TypeVar, cast

import neo4j

from ... import cypher
from ...loaders.errors import UnreachableError

T = TypeVar("T")
Record = dict[str, Any]

_WORTH_A_THREAD = 200  # items in a list


class Transaction:
    """Runs queries by name, so that no Cypher is written anywhere but in `cypher/`."""

    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction
        self._sender: ThreadPoolExecutor | None = None
        self._sent: list[Future[object]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """However the block ends, nothing that it sent is still running afterwards."""
        try:
            if failure is None:
                self._wait()
        finally:
            if self._sender:
                self._sender.shutdown(cancel_futures=True)

    def run(self, query: str, /, **parameters: object) -> list[Record]:
        return self.text(cypher.internal(query), parameters)

    def send(self, query: str, /, **parameters: object) -> None:
        """Run a query that returns nothing. A large one runs while the caller prepares the next.

        Its parameters must then stay as they are. Queries still run in order, one at a time.
        """
        sizes = (len(each) for each in parameters.values() if isinstance(each, list))
        if not self._sent and max(sizes, default=0) < _WORTH_A_THREAD:
            self.run(query, **parameters)
            return
        self._sender = self._sender or ThreadPoolExecutor(1)
        before, text = self._sent[-1:], cypher.internal(query)

        def run() -> object:
            for each in before:
                each.result()  # after a failure, so does this
            return self._execute(text, parameters)

        self._sent.append(self._sender.submit(run))

    def values(self, query: str, /, **parameters: object) -> list[Any]:
        """The first column of each record."""
        return [next(iter(record.values())) for record in self.run(query, **parameters)]

    def stream(self, query: str, /, **parameters: object) -> Iterator[Any]:
        """As `values`, for more of them than memory holds."""
        self._wait()
        text = cast(LiteralString, cypher.internal(query))
        return (record[0] for record in self._transaction.run(text, parameters))

    def template(self, name: str, /, **parameters: object) -> list[Record]:
        template = cypher.template(name)
        defaults = {each.name: each.default for each in template.parameters}
        return self.text(template.text, defaults | parameters)

    def text(self, text: str, parameters: dict[str, Any]) -> list[Record]:
        self._wait()
        return self._execute(text, parameters)

    def _wait(self) -> None:
        sent, self._sent = self._sent, []
        for each in sent:
            each.result()

    def _execute(self, text: str, parameters: dict[str, Any]) -> list[Record]:
        result = self._transaction.run(cast(LiteralString, text), parameters)
        keys = result.keys()
        return [dict(zip(keys, record, strict=True)) for record in result]


def unless_restoring(found: list[T]) -> list[T]:
    """The catalog gives null for its revision and its time while an import is filling it."""
    if found == [None]:
        raise UnreachableError("An import is filling this catalog. Try again when it is done.")
    return found


def perform(work: Callable[[Transaction], T], transaction: neo4j.ManagedTransaction) -> T:
    with Transaction(transaction) as tx:
        return work(tx)
