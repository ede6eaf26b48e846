"""What every request passes through: a tidy path, the check of access, errors as JSON, a note."""

import logging
import re
from time import perf_counter

from fastapi.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...loaders.errors import quoted
from .access import Access
from .replies import Refusal, problem, refusal_of
from .visits import Visits, client_of

_log = logging.getLogger("headwater.server")
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


class Gate:
    def __init__(self, app: ASGIApp, access: Access, visits: Visits) -> None:
        self._app, self._access, self._visits = app, access, visits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = perf_counter(), 0
        # A Spline agent whose URL ends in a slash asks for /producer//status.
        scope["path"] = path = re.sub("//+", "/", scope["path"]).removesuffix("/") or "/"

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), *_ALWAYS]
            await send(message)

        try:
            self._access.check(scope["method"], path, Headers(scope=scope))
            await self._app(scope, receive, stamped)
        except Exception as error:
            gone = isinstance(error, ClientDisconnect)
            refusal = Refusal(400, "The sender left halfway.") if gone else refusal_of(error)
            if scope["method"] == "POST":  # Spark's agents do not retry, so this is all that stays
                _log.warning(
                    "Refused POST %s from %s (%d): %s",
                    quoted(path),
                    client_of(scope),
                    refusal.status,
                    refusal,
                )
            if status:  # too late to say so, and uvicorn breaks off a reply that is left unended
                status = refusal.status
            else:
                await problem(refusal)(scope, receive, stamped)
        finally:
            self._visits.note(scope, status or 500, perf_counter() - began)
