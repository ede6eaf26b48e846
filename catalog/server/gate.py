"""What every request passes through: a tidy path, the check of access, and errors as JSON."""

import logging
import re

from fastapi.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...loaders.errors import quoted
from .access import Access
from .replies import Refusal, problem, refusal_of

_log = logging.getLogger("headwater.server")
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]


class Gate:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A Spline agent whose URL ends in a slash asks for /producer//status.
        scope["path"] = path = re.sub("//+", "/", scope["path"]).removesuffix("/") or "/"

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_ALWAYS]
            await send(message)

        try:
            self._access.check(scope["method"], path, Headers(scope=scope))
            await self._app(scope, receive, stamped)
        except Exception as error:
            gone = isinstance(error, ClientDisconnect)
            refusal = Refusal(400, "The sender left halfway.") if gone else refusal_of(error)
            if scope["method"] == "POST":  # Spark's agents do not retry, so this is all that stays
                sender = (scope.get("client") or ["an unknown address"])[0]
                _log.warning(
                    "Refused POST %s from %s (%d): %s",
                    quoted(path),
                    sender,
                    refusal.status,
                    refusal,
                )
            await problem(refusal)(scope, receive, stamped)
