"""A connection through SQLAlchemy that writes nothing and gives up soon."""

import sqlite3
from collections.abc import Callable
from typing import TypeVar

from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import NoSuchModuleError

from ...errors import InputError, quoted, suggest
from .address import Address
from .platforms import SCHEMES

T = TypeVar("T")

_SECONDS = 5
_TIMEOUTS = {  # each driver's name for the setting
    **dict.fromkeys(("psycopg", "psycopg2", "pymysql", "mysqldb"), "connect_timeout"),
    **dict.fromkeys(("pyodbc", "pg8000"), "timeout"),
    **dict.fromkeys(("pymssql", "snowflake"), "login_timeout"),
    "mysqlconnector": "connection_timeout",
    "oracledb": "tcp_connect_timeout",
}


def with_connection(address: Address, read: Callable[[Connection], T]) -> T:
    """Errors are raised outside their handlers, so that no traceback holds a driver's own."""
    doing = "connect to"
    try:
        with _engine(address).connect() as connection:
            doing = "read"
            return read(connection)
    except InputError:
        raise
    except (ImportError, NoSuchModuleError) as error:
        problem = _no_driver(address, error)
    except Exception as error:  # drivers share no base class, and SQLAlchemy wraps only some
        problem = f"Cannot {doing} {address.shown()}: {address.reason(error)}."
    raise InputError(problem)


def _engine(address: Address) -> Engine:
    url = address.url
    if address.path:
        uri = f"{address.path.as_uri()}?mode=ro"
        return create_engine(
            url, creator=lambda: sqlite3.connect(uri, uri=True), poolclass=NullPool
        )
    timeout = _TIMEOUTS.get(url.get_driver_name())
    settings = {timeout: _SECONDS} if timeout and timeout not in url.query else {}
    return create_engine(url, connect_args=settings, poolclass=NullPool)


def _no_driver(address: Address, error: Exception) -> str:
    backend, _, driver = address.url.drivername.partition("+")
    if backend not in SCHEMES and isinstance(error, NoSuchModuleError):
        hint = suggest(backend, SCHEMES) or " Install its SQLAlchemy dialect, if it has one."
        return f"{quoted(backend)} is no kind of database that is known here.{hint}"
    package = address.platform.package if driver in ("", "psycopg") else None
    cure = f"Run: pip install {package}" if package else "Install it, or name another in the URL."
    return f"The driver for {address.shown()} is missing ({address.reason(error)}). {cure}"
