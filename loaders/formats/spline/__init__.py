"""Spline's producer API, versions 1, 1.1 and 1.2. docs/spline.md is the manual."""

from collections.abc import Sequence
from typing import Any

from ...messages import Account, Message


def is_plan(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("operations"), dict)


def is_event(value: Any) -> bool:
    return isinstance(value, dict) and "planId" in value


def plan_id(value: Any) -> str:
    raise NotImplementedError


def plan_message(value: Any, namespace: str | None) -> Message:
    raise NotImplementedError


def event_message(value: Any, namespace: str | None) -> Message:
    raise NotImplementedError


def tell(messages: Sequence[Message], needed: Sequence[Message]) -> Account:
    raise NotImplementedError


def facets(messages: Sequence[Message], needed: Sequence[Message]) -> dict[str, Any]:
    raise NotImplementedError
