"""A database's URL, split into what may be shown and what may not.

No message here quotes a URL that did not parse, since any part of it may be the password.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from ...errors import InputError, quoted, suggest
from ...naming import REDSHIFT_HOST
from .platforms import SPELLINGS, Platform, platform_of

_PARTS = re.compile(r"([A-Za-z]\w*)(\+\w+)?://(.*)", re.DOTALL)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # as bytes that are not UTF-8 arrive
_PLAIN = re.compile(r"[^@=;&:?]*")
_HOST = re.compile(r"[\w.\\-]*|[0-9A-Fa-f:.]+")
_SECRET = re.compile(r"pass|pwd|secret|token|key|credential|odbc_connect|dsn|conninfo", re.I)
_SECRET_SETTING = re.compile(r"(?:password|pwd)\s*=\s*\{?([^;}\s]+)", re.IGNORECASE)
_MALFORMED = (
    "The database's URL cannot be read, and is not shown in case it holds a password. Write it "
    "as in postgres://user:password@host:5432/database or duckdb:///file.duckdb. "
    "In a password, write @ as %40, ? as %3F and % as %25."
)


@dataclass(frozen=True)
class Address:
    platform: Platform
    url: URL = field(repr=False)
    server: str  # the host and port, or a file's name
    database: str | None = None
    path: Path | None = None
    secrets: tuple[str, ...] = field(default=(), repr=False)

    @property
    def namespace(self) -> str:
        scheme = self.platform.scheme
        return scheme if scheme == "bigquery" else f"{scheme}://{self.server}"

    def shown(self, database: str | None = None) -> str:
        """The same for every login and driver."""
        if self.path:
            return f"{self.platform.scheme}:///{self.path.as_posix()}"
        database = database or self.database
        return f"{self.platform.scheme}://{self.server}" + (f"/{database}" if database else "")

    def reason(self, error: BaseException) -> str:
        """The first line of what a driver said, with no secret in it."""
        text = str(getattr(error, "orig", None) or error)
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return text.strip().partition("\n")[0].rstrip(".!") or type(error).__name__

    def chosen(self, known: Sequence[str], given: Sequence[str]) -> list[str]:
        """The schemas to read, as the database spells them."""
        if not given:
            return sorted(each for each in known if not self.platform.is_system(each))
        spellings = {each.casefold(): each for each in known}
        for name in given:
            if name.casefold() not in spellings:
                hint = suggest(name, known, noun="schemas")
                raise InputError(f"{self.shown()} has no schema {quoted(name)}.{hint}")
        return sorted({name if name in known else spellings[name.casefold()] for name in given})


def parse_url(text: str, *, may_be_new: bool = False) -> Address:
    """With `may_be_new`, a database's file need not exist, but its folder must."""
    parts = _PARTS.fullmatch(text.strip())
    if parts is None or _NOT_TEXT.search(unquote(text)):
        raise InputError(_MALFORMED)
    backend = SPELLINGS.get(parts[1].lower(), parts[1].lower())
    if backend in ("duckdb", "sqlite"):
        return _of_file(backend, parts[3], may_be_new)
    driver = parts[2] or ("+psycopg" if backend == "postgresql" else "")
    user, _, password = parts[3].rpartition("@")[0].partition(":")
    url = None
    # SQLAlchemy would take the rest of such a password for the host, and try to reach it.
    if not re.search(r"[/?]", user) and not re.search(r"[@?]", password):
        with suppress(ArgumentError, ValueError):
            url = make_url(f"{backend}{driver}://{parts[3]}")
    if not (url and _HOST.fullmatch(url.host or "") and _PLAIN.fullmatch(url.database or "")):
        raise InputError(_MALFORMED)
    platform = platform_of(backend)
    database = _setting(url, "dbname", "database", "service_name") or url.database
    if backend == "bigquery":
        database = url.host
    server = _server(url, platform)
    return Address(platform, url, server, database or None, secrets=_secrets(url, password))


def _of_file(backend: str, rest: str, may_be_new: bool) -> Address:
    """Three slashes start a relative path and four an absolute one, as in SQLAlchemy."""
    given = rest.partition("?")[0]
    if re.match(r"[^/].*@", rest, re.DOTALL):
        raise InputError(_MALFORMED)
    given = given.removeprefix("/").removeprefix("file:")
    if given in ("", ":memory:"):
        raise InputError(f"Name the database's file, as in {backend}:///shop.{backend}.")
    spellings = (os.path.expanduser(each) for each in (given, unquote(given)))  # noqa: PTH111
    if found := next(filter(os.path.isfile, spellings), None):
        path = Path(found)
        return Address(platform_of(backend), URL.create(backend), path.name, path=path.resolve())
    if not _PLAIN.fullmatch(given[2:]):  # past a drive's letter
        raise InputError("There is no such database file. Its URL takes no login or settings.")
    rooted = os.path.isfile(f"/{given}")  # noqa: PTH113
    path = Path(os.path.expanduser(given))  # noqa: PTH111
    if may_be_new and not rooted and os.path.isdir(path.parent) and not os.path.exists(path):  # noqa: PTH110, PTH112
        return Address(platform_of(backend), URL.create(backend), path.name, path=path.resolve())
    hint = f" An absolute path takes four slashes: {backend}:////{given}" if rooted else ""
    raise InputError(f"There is no database file {quoted(given)}.{hint}")


def _server(url: URL, platform: Platform) -> str:
    host, port = url.host or _setting(url, "host"), url.port or _setting(url, "port")
    if platform.scheme == "postgres":
        host, port = host or os.environ.get("PGHOST"), port or os.environ.get("PGPORT")
    host = "localhost" if not host or host.startswith("/") else host.lower()  # a socket's folder
    if platform.scheme == "snowflake":
        return host.removesuffix(".snowflakecomputing.com")
    if cluster := platform.scheme == "redshift" and REDSHIFT_HOST.fullmatch(host):
        host = f"{cluster[1]}.{cluster[2]}"
    if host.count(":") == 1:
        host, port = host.split(":")
    host = f"[{host}]" if ":" in host else host
    port = port or platform.port
    return f"{host}:{port}" if port else host


def _setting(url: URL, *keys: str) -> str | None:
    return next((url.normalized_query[key][0] for key in keys if key in url.query), None)


def _secrets(url: URL, as_typed: str) -> tuple[str, ...]:
    """In each form that a driver might echo, the longest first."""
    found = [as_typed, url.password or ""]
    for key, values in url.normalized_query.items():
        for value in values:
            found += [value] if _SECRET.search(key) else []
            found += _SECRET_SETTING.findall(value)
    forms = {
        form
        for each in filter(None, found)
        for form in (each, quote(each, safe=""), quote_plus(each), repr(each)[1:-1])
    }
    return tuple(sorted(forms, key=len, reverse=True))
