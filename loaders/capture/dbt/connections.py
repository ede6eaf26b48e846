"""What dbt holds in place of a driver's connection, so that its statements pass the tracker."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, NamedTuple

from ...records import Name
from ..sql.engines import Outcome, engine_of
from ..sql.tracker import Tracker

_WRITTEN = re.compile(
    r'\s*(?:insert\s+into|update|delete\s+from)\s+((?:"(?:[^"]|"")*"|[\w.])+)', re.IGNORECASE
)
_OPENING = re.compile(
    r"(?:\s|/\*.*?\*/)*+(?:begin|set|reset|pragma|load|install)\b", re.IGNORECASE | re.DOTALL
)


class Sender(NamedTuple):
    """The node that dbt is running."""

    job: Name
    place: str
    seed: str | None = None  # the table that it loads, as in SQL
    is_python: bool = False

    def loads(self, text: str) -> bool:
        """DuckDB's adapter copies a seed's file, and others insert its values."""
        start = rf"\s*(?:copy|insert\s+into)\s+{re.escape(self.seed or '')}\s+(?:from|\()"
        return self.seed is not None and re.match(start, text, re.IGNORECASE) is not None


class Connection:
    def __init__(self, handle: Any, tracker: Tracker, sender: Callable[[], Sender]) -> None:
        self.handle, self._tracker, self._sender = handle, tracker, sender
        # dbt-duckdb's connection has one cursor, and that is a connection of DuckDB's.
        self.engine = engine_of(handle if hasattr(handle, "commit") else handle.cursor())

    def __getattr__(self, name: str) -> Any:
        return getattr(self.handle, name)

    def cursor(self) -> "_Cursor":
        return _Cursor(self, self.handle.cursor())

    def commit(self) -> None:
        self.handle.commit()
        self._tracker.committed(self.engine)

    def rollback(self) -> None:
        try:
            self.handle.rollback()
        finally:
            self._tracker.rolled_back(self.engine)

    def close(self) -> None:
        try:
            self.handle.close()
        finally:
            self._tracker.rolled_back(self.engine)

    def send(self, cursor: Any, text: str, bindings: Any) -> Outcome | None:
        """None if the driver's own cursor ran it, and so has the result."""
        sender, engine = self._sender(), self.engine
        if sender.seed and sender.loads(text) and (bindings or "copy" in text[:200].lower()):
            cursor.execute(text, bindings)
            self._tracker.wrote(engine, sender.seed, "nothing", sender.place, sender.job)
        elif sender.is_python and _OPENING.match(text):
            cursor.execute(text, bindings)  # the tracker would look at the database too early
        elif bindings is not None:
            cursor.execute(text, bindings)
            if table := _WRITTEN.match(text):
                self._tracker.wrote(engine, table[1], "unknown", sender.place, sender.job)
        else:
            return self._tracker.execute(engine, text, sender.place, sender.job, fetch=True)
        return None

    @contextmanager
    def unwatched(self, parents: str, in_transaction: bool) -> Iterator[None]:
        """For a Python model. The tables that are made meanwhile have rows of unknown origin."""
        sender, engine = self._sender(), self.engine
        # The model may write on a connection of its own. A transaction that had looked at the
        # database beforehand would not see that.
        with closing(engine.connection.cursor()) as aside:
            before = {(each, each.oid) for each in engine_of(aside).entries()}
        engine.forget()
        reads = [] if in_transaction else self._tracker.will_read(engine, parents)
        yield
        engine.forget()
        for each in engine.entries():
            if each.kind == "table" and not each.session and (each, each.oid) not in before:
                self._tracker.wrote(engine, each.sql, "unknown", sender.place, sender.job, reads)


class _Cursor:
    def __init__(self, connection: Connection, own: Any) -> None:
        self._connection, self._own = connection, own
        self._result: Any = own

    def __getattr__(self, name: str) -> Any:
        return getattr(self._result if hasattr(self._result, name) else self._own, name)

    def execute(self, text: str, bindings: Any = None) -> "_Cursor":
        outcome = self._connection.send(self._own, text, bindings)
        self._result = self._own if outcome is None else _Result(outcome)
        return self


class _Result:
    def __init__(self, outcome: Outcome) -> None:
        self.rowcount, self.statusmessage = outcome.rowcount, outcome.status
        self.description, self._rows = outcome.description, iter(outcome.rows)

    def fetchone(self) -> tuple[Any, ...] | None:
        return next(self._rows, None)

    def fetchmany(self, size: int = 1) -> list[tuple[Any, ...]]:
        return list(islice(self._rows, size))

    def fetchall(self) -> list[tuple[Any, ...]]:
        return list(self._rows)
