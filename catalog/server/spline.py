"""The routes of Spline's producer API. A body tells its version, so Content-Type is not read."""

from typing import Any

from fastapi import APIRouter, Request, Response

from ...loaders.formats.spline import event_message, plan_id, plan_message
from ...loaders.messages import Message
from .bodies import read_json
from .intake import Intake
from .openapi import Shapes
from .receiving import Batch, batch_of, take, take_batch
from .replies import Refusal, reply

# A line for each version: the agent does not split on commas, and turns itself off if it meets one.
_HANDSHAKE = (
    ("ABSA-Spline-API-Version", "1.2"),
    ("ABSA-Spline-API-Version", "1.1"),
    ("ABSA-Spline-API-Version", "1"),
    ("ABSA-Spline-API-LTS-Version", "1.2"),
    ("ABSA-Spline-API-LTS-Version", "1.1"),
    ("ABSA-Spline-Accept-Request-Encoding", "gzip"),
)


def routes(intake: Intake, namespace: str | None, shapes: Shapes) -> APIRouter:
    router = APIRouter(prefix="/producer", tags=["Spline"])
    problems = shapes.problems(400, 413, 415, 503)

    def convert_plan(value: Any) -> tuple[Message, str]:
        return plan_message(value, namespace), plan_id(value)

    def convert_events(values: Any) -> Batch:
        listed = [values] if isinstance(values, dict) else values
        return batch_of(listed, lambda value: event_message(value, namespace))

    @router.head("/status", include_in_schema=False)
    @router.get(
        "/status",
        operation_id="spline_status",
        summary="The handshake, by GET or HEAD. The headers list the versions and gzip.",
        response_class=Response,
    )
    async def status() -> Response:
        # 200 even while the store is away: else the agent sends nothing for the whole job.
        response = Response()
        response.raw_headers += [(name.encode(), value.encode()) for name, value in _HANDSHAKE]
        return response

    @router.post(
        "/execution-plans",
        operation_id="post_spline_plan",
        summary="Take an execution plan.",
        status_code=201,
        responses={
            201: shapes.reply("Stored. The body is the plan's id.", str),
            202: shapes.reply("Spooled. The body is the plan's id.", str),
            **problems,
        },
        openapi_extra=shapes.body("A plan of version 1, 1.1 or 1.2.", dict[str, Any]),
    )
    async def plan(request: Request) -> Response:
        message, key = await read_json(request, convert_plan)
        return reply(key, 202 if await take(intake, message) else 201)

    @router.post(
        "/execution-events",
        operation_id="post_spline_events",
        summary="Take execution events. If some are bad, the rest are kept all the same.",
        status_code=201,
        response_class=Response,
        responses={201: {"description": "Stored."}, 202: {"description": "Spooled."}, **problems},
        openapi_extra=shapes.body("Events of version 1, 1.1 or 1.2.", list[dict[str, Any]]),
    )
    async def events(request: Request) -> Response:
        batch = await read_json(request, convert_events)
        spooled = await take_batch(intake, batch, request.scope)
        if batch.refusals:
            index, refusal = min(batch.refusals.items())
            kept = f" Of {len(batch):,} events, {len(batch) - len(batch.refusals):,} were kept."
            raise Refusal(refusal.status, f"The event at index {index}: {refusal}{kept}")
        return Response(status_code=202 if spooled else 201)

    return router
