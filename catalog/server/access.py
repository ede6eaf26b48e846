"""Who may ask what: Host and Origin on loopback, and tokens wherever they are set."""

import ipaddress
import re
from collections.abc import Iterable

from fastapi.datastructures import Headers

from ...loaders.errors import quoted
from .replies import Refusal
from .tokens import VARIABLES, Right, Tokens

# They tell nothing of what the catalog holds. A Spline agent whose handshake is refused turns
# itself off, whereas a refused plan is logged on both sides. And a read token would give a
# scraper of metrics every row.
OPEN_PATHS = frozenset(
    {"/health", "/api/v1/health", "/metrics", "/openapi.json", "/producer/status"}
)

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_CHALLENGE = {"WWW-Authenticate": 'Bearer realm="headwater"'}


def right_needed(method: str, path: str) -> Right | None:
    """A route is closed unless it is listed as open, so that a new one cannot be forgotten."""
    if method not in ("GET", "HEAD"):
        return "write"
    is_page = path == "/" or path.startswith("/page/")  # it must load to ask for a token
    return None if is_page or path in OPEN_PATHS else "read"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    def __init__(self, tokens: Tokens, loopback: bool, names: Iterable[str] = ()) -> None:
        self._tokens, self._loopback = tokens, loopback
        self._names = {_host_of(name) for name in names} - {""}

    def check(self, method: str, path: str, headers: Headers) -> None:
        if self._loopback:
            self._check_site(headers.get("host", ""), headers.get("origin"))
        if self._tokens and (right := right_needed(method, path)):
            self._check_token(headers.get("authorization", ""), right)

    def _check_site(self, host: str, origin: str | None) -> None:
        """Any web page can make a browser call loopback, or point a name of its own at it."""
        if not is_loopback(_host_of(host)) and _host_of(host) not in self._names:
            raise Refusal(
                403, f"This server does not answer to {quoted(host)}. --allow-host adds a name."
            )
        if origin is None:
            return
        site = origin.partition("://")[2]
        proxied = _host_of(site) in self._names and not is_loopback(_host_of(site))
        if site.lower() != host.lower() and not proxied:
            raise Refusal(403, f"Pages from {quoted(origin)} may not call this server.")

    def _check_token(self, authorization: str, right: Right) -> None:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Refusal(401, "Send a token, as `Authorization: Bearer TOKEN`.", _CHALLENGE)
        rights = self._tokens.rights(token.strip().encode("latin-1"))
        if not rights:
            raise Refusal(401, "That token is not known here.", _CHALLENGE)
        if right not in rights:
            raise Refusal(403, f"That token may not {right}. It is not in {VARIABLES[right]}.")


def _host_of(authority: str) -> str:
    found = _AUTHORITY.fullmatch(authority.lower())
    return found[1] or found[2] if found else ""
