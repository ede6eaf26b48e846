"""Whether the store is reachable, and how much waits for it."""

import asyncio
from typing import Literal, TypedDict

from fastapi import APIRouter, Request, Response

from .openapi import Shapes
from .parameters import Parameter, arguments
from .replies import reply
from .spool import Spool, Spooled
from .watch import Watch

# Not the default, or a load balancer would drop every server just when the spool is needed.
_STRICT = Parameter("strict", "Answer 503 while the store is unreachable.", "flag")


class Health(TypedDict):
    """It needs no token, so it names no address."""

    status: Literal["ok", "degraded"]
    store: Literal["reachable", "unreachable"]
    spool: Spooled


def routes(watch: Watch, spool: Spool, shapes: Shapes) -> APIRouter:
    router = APIRouter(tags=["health"])

    @router.get(
        "/api/v1/health",
        operation_id="health",
        summary="Is the store reachable, and how much is spooled? Also at /health.",
        responses={
            200: shapes.reply("The server is up.", Health),
            503: shapes.reply("With `strict`: the store is unreachable.", Health),
        },
        openapi_extra={"parameters": [_STRICT.described()]},
    )
    @router.head("/api/v1/health", include_in_schema=False)
    @router.api_route("/health", methods=["GET", "HEAD"], include_in_schema=False)
    async def health(request: Request) -> Response:
        strict = arguments([_STRICT], request.query_params.multi_items()).get("strict")
        reachable = await watch.is_reachable()
        spooled = await asyncio.to_thread(spool.state)
        state = Health(
            status="ok" if reachable and not spooled["set_aside"] else "degraded",
            store="reachable" if reachable else "unreachable",
            spool=spooled,
        )
        return reply(state, 503 if strict and not reachable else 200)

    return router
