"""What is noted of each request, for the metrics and the log.

Only the route is, and never the path, the query string, a header or the body. Those may hold
tokens, row keys and values, and they have no bound.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from starlette.types import Scope

EVENTS = "headwater.events"  # where a route that takes many leaves its `Events` in the scope

_METHODS = frozenset({"GET", "HEAD", "POST"})


class Events(NamedTuple):
    stored: int = 0
    spooled: int = 0
    refused: int = 0


class Visit(NamedTuple):
    client: str
    method: str
    route: str
    status: int
    seconds: float
    events: Events | None  # for a receiver


class Visits:
    """`paths` is that part of the OpenAPI description."""

    def __init__(
        self, paths: Mapping[str, Mapping[str, Any]], takers: Sequence[Callable[[Visit], None]]
    ) -> None:
        self._routes = {*paths, "/", "/health", "/openapi.json"}
        self._receivers = {path for path, operations in paths.items() if "post" in operations}
        self._takers = takers

    def note(self, scope: Scope, status: int, seconds: float) -> None:
        method, route, events = scope["method"], scope["path"], None
        if method == "POST" and route in self._receivers:
            events = scope.get(EVENTS) or _one_event(status)
        elif route not in self._routes:
            route = "/page/*" if route.startswith("/page/") else "other"
        method = method if method in _METHODS else "other"
        visit = Visit(client_of(scope), method, route, status, seconds, events)
        for take in self._takers:
            take(visit)


def client_of(scope: Scope) -> str:
    return (scope.get("client") or ["unknown"])[0]


def _one_event(status: int) -> Events:
    """An array that was refused unread counts as one too."""
    return Events(int(status < 202), int(status == 202), int(status > 202))
