"""Plans and events as messages. What is accepted here can always be told."""

import uuid
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...messages import Message, run_story
from ...records import DEFAULT_NAMESPACE, Name, digest
from .analysis import analysis_of
from .checks import Json, text
from .events import UUID_NAMESPACE, parse_event
from .scrubbing import scrubbed


def is_plan(value: Any) -> bool:
    operations = value.get("operations") if isinstance(value, dict) else None
    return isinstance(operations, dict) and ("write" in operations or "systemInfo" in value)


def is_event(value: Any) -> bool:
    return isinstance(value, dict) and "planId" in value


def plan_id(value: Any) -> str:
    """The id that a plan gives itself, or else one made from its content."""
    given = _object(value, "plan").get("id")
    if given is not None:
        return text(given, "id")
    return str(uuid.uuid5(UUID_NAMESPACE, Message.of("spline", "", scrubbed(value)).id))


def plan_message(value: Any, namespace: str | None) -> Message:
    """A plan is the same in every namespace: only its events place it in one."""
    message = Message.of("spline", _plan_story(plan_id(value)), scrubbed(value))
    analysis_of(message)  # checks it, and spares its events the work
    return message


def event_message(value: Any, namespace: str | None) -> Message:
    body = {**scrubbed(_object(value, "event")), "namespace": namespace or DEFAULT_NAMESPACE}
    message = Message.of("spline", "", body)
    event = parse_event(message.body)
    return replace(message, story=run_story(Name("", ""), event.run), needs=_plan_story(event.plan))


def _plan_story(plan: str) -> str:
    return digest("plan", plan.lower())


def _object(value: Any, noun: str) -> Json:
    if not isinstance(value, dict):
        raise InputError(f"It is not a Spline {noun}. Send each {noun} as a JSON object.")
    return value
