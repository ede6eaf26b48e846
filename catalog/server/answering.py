"""A GET route for each question."""

import asyncio
import io
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from ...loaders.errors import InputError, UnreachableError
from ..front.catalog import Catalog
from ..reports import FORMATS, write_report
from .openapi import Shapes
from .parameters import arguments
from .questions import QUESTIONS, Question
from .replies import reply
from .threads import in_background
from .watch import Watch

_AT_ONCE = 32  # questions; the driver's other connections stay free for writes and probes
_LINES_IN_A_CHUNK = 5000
_MEDIA_TYPES = {
    "csv": "text/csv",
    "html": "text/html",
    "markdown": "text/markdown",
    "svg": "image/svg+xml",
}
# A report opened in a browser gets no share of this origin, where a page may keep a token.
_SANDBOX = {"Content-Security-Policy": "sandbox; frame-ancestors 'none'"}


def routes(catalog: Catalog, watch: Watch, shapes: Shapes) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["questions"])
    turns = asyncio.Semaphore(_AT_ONCE)
    for question in QUESTIONS:
        answer = shapes.reply("What `--format json` prints.", question.shape)
        for format in FORMATS[question.report]:
            if format != "json":
                answer["content"][_media_type(format)] = {"schema": {"type": "string"}}
        router.add_api_route(
            f"/{question.name}",
            _endpoint(question, catalog, watch, turns),
            operation_id=question.name,
            summary=question.summary,
            responses={200: answer, **shapes.problems(400, 404, 503)},
            openapi_extra={"parameters": [each.described() for each in question.parameters]},
        )
    return router


def _endpoint(
    question: Question, catalog: Catalog, watch: Watch, turns: asyncio.Semaphore
) -> Callable[[Request], Awaitable[Response]]:
    parameters = question.parameters

    def answer(format: str, **given: Any) -> Response:
        if format == "csv" and question.all_as_csv and given["limit"] == 0:
            del given["limit"]
            body = _streamed(question.all_as_csv(catalog, **given), watch)
            return StreamingResponse(body, headers=_SANDBOX, media_type=_media_type(format))
        result = question.ask(catalog, **given)
        if format == "json":
            return reply(result)
        report = io.StringIO()
        write_report(question.report, result, format, report)
        return Response(report.getvalue(), headers=_SANDBOX, media_type=_media_type(format))

    async def in_turn(given: dict[str, Any]) -> Response:
        async with turns:
            return await asyncio.wrap_future(in_background(partial(answer, **given)))

    async def endpoint(request: Request) -> Response:
        if "cypher" in request.query_params:
            raise InputError("Over HTTP only templates run. /api/v1/templates lists them.")
        given = arguments(parameters, request.query_params.multi_items())
        if not question.needs_store:
            return await in_turn(given)
        if watch.trouble and not await watch.is_reachable():
            raise UnreachableError(watch.trouble)
        return await watch.attend(in_turn(given))

    return endpoint


async def _streamed(lines: Iterator[str], watch: Watch) -> AsyncIterator[str]:
    """A failure on the way breaks the connection, so a client cannot take a part for the whole."""

    def some() -> str:
        return "".join(line + "\n" for line in islice(lines, _LINES_IN_A_CHUNK))

    while text := await watch.attend(asyncio.wrap_future(in_background(some))):
        yield text


def _media_type(format: str) -> str:
    return _MEDIA_TYPES.get(format, "text/plain")
