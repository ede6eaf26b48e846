"""Queries on a connection of SQLAlchemy's that leave its transaction as it was.

Ending a `Connection` rolls back the driver's, and so does returning one to a pool. Others may
share the driver's connection, and have work pending on it, so neither is done blindly.
"""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

import sqlalchemy
from sqlalchemy.pool import SingletonThreadPool, StaticPool


class _Lent:
    """The driver's connection, which SQLAlchemy can query but cannot end."""

    is_valid = True

    def __init__(self, driver: Any) -> None:
        self.dbapi_connection = self.driver_connection = driver
        self.info: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.dbapi_connection, name)

    def close(self) -> None:
        pass

    commit = rollback = close


@contextmanager
def borrowed(given: sqlalchemy.Engine | sqlalchemy.Connection) -> Iterator[sqlalchemy.Connection]:
    """A connection that begins nothing, and that the user's listeners do not hear."""
    pool: Any = given.engine.pool
    shared = isinstance(pool, SingletonThreadPool | StaticPool)
    with ExitStack() as stack:
        driver: Any
        if isinstance(given, sqlalchemy.Connection):
            driver = given.connection.dbapi_connection
            pending = _is_pending(driver, otherwise=shared or given.in_transaction())
        elif shared:
            record: Any = pool._do_get()  # with no checkout, there is no return
            driver = record.get_connection()
            pending = _is_pending(driver, otherwise=True)
        else:
            pooled: Any = given.raw_connection()
            driver = pooled.dbapi_connection
            pending = _is_pending(driver, otherwise=False)  # a `creator` may hand out just one
            stack.callback(pooled._close_special, transaction_reset=pending)
        if not pending:
            stack.callback(driver.rollback)
        elif given.dialect.name == "postgresql" and _is_pending(
            driver, otherwise=not _commits(driver)
        ):
            stack.enter_context(_savepoint(driver))
        lent: Any = _Lent(driver)
        yield sqlalchemy.Connection(given.engine, lent, _has_events=False, _allow_autobegin=False)


def _is_pending(driver: Any, *, otherwise: bool) -> bool:
    """Whether a transaction is open, as sqlite3 and psycopg tell."""
    status = getattr(getattr(driver, "info", None), "transaction_status", None)
    status = getattr(driver, "in_transaction", status)
    return bool(status) if isinstance(status, int) else otherwise


def _commits(driver: Any) -> bool:
    return getattr(driver, "autocommit", False) is True


@contextmanager
def _savepoint(driver: Any) -> Iterator[None]:
    """In PostgreSQL any error ends the transaction, and a query's locks last as long as it."""
    with closing(driver.cursor()) as cursor:
        cursor.execute("SAVEPOINT headwater")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK TO SAVEPOINT headwater")
            cursor.execute("RELEASE SAVEPOINT headwater")
