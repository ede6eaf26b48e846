"""The routes of OpenLineage's HTTP API."""

from typing import Any, Literal, TypedDict

from fastapi import APIRouter, Request, Response

from ...loaders.errors import InputError
from ...loaders.formats.openlineage import event_message
from ...loaders.messages import Message
from .bodies import read_json
from .intake import Intake
from .openapi import Shapes
from .receiving import Batch, batch_of, take, take_batch
from .replies import reply


class EventReply(TypedDict):
    status: Literal["stored", "spooled"]


class BatchSummary(TypedDict):
    received: int
    successful: int
    failed: int
    retriable: int
    non_retriable: int


class FailedEvent(TypedDict):
    index: int
    reason: str
    retriable: bool


class BatchReply(TypedDict):
    status: Literal["success", "partial_success"]
    summary: BatchSummary
    failed_events: list[FailedEvent]


def routes(intake: Intake, namespace: str | None, shapes: Shapes) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["OpenLineage"])
    problems = shapes.problems(400, 413, 415, 503)

    def convert(value: Any) -> Message:
        return event_message(value, namespace)

    def convert_one(value: Any) -> Message:
        if isinstance(value, list):
            raise InputError("This route takes one event. Send an array to /api/v1/lineage/batch.")
        return convert(value)

    @router.post(
        "/lineage",
        operation_id="post_event",
        summary="Take a run, job or dataset event.",
        status_code=201,
        responses={
            201: shapes.reply("Stored, and visible in answers.", EventReply),
            202: shapes.reply("Spooled, to be stored when the store returns.", EventReply),
            **problems,
        },
        openapi_extra=shapes.body("An OpenLineage event.", dict[str, Any]),
    )
    async def event(request: Request) -> Response:
        # With a body, since the Java client throws on a reply that has none.
        if await take(intake, await read_json(request, convert_one)):
            return reply(EventReply(status="spooled"), 202)
        return reply(EventReply(status="stored"), 201)

    @router.post(
        "/lineage/batch",
        operation_id="post_events",
        summary="Take an array of events. Bad ones are listed by index, and the rest are stored.",
        responses={
            200: shapes.reply("The good events are stored.", BatchReply),
            202: shapes.reply("The good events are spooled.", BatchReply),
            **problems,
        },
        openapi_extra=shapes.body("OpenLineage events.", list[dict[str, Any]]),
    )
    async def events(request: Request) -> Response:
        batch = await read_json(request, lambda values: batch_of(values, convert))
        spooled = await take_batch(intake, batch, request.scope)
        return reply(_batch_reply(batch), 202 if spooled else 200)

    return router


def _batch_reply(batch: Batch) -> BatchReply:
    failed = [
        FailedEvent(index=index, reason=str(refusal), retriable=refusal.status >= 500)
        for index, refusal in sorted(batch.refusals.items())
    ]
    retriable = sum(each["retriable"] for each in failed)
    summary = BatchSummary(
        received=len(batch),
        successful=len(batch) - len(failed),
        failed=len(failed),
        retriable=retriable,
        non_retriable=len(failed) - retriable,
    )
    status = "partial_success" if failed else "success"
    return BatchReply(status=status, summary=summary, failed_events=failed)
