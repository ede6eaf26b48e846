"""The formats that come as messages, behind one door."""

from collections.abc import Sequence

from ..messages import Account, Facets, Format, Message
from . import openlineage, spline


def format_of(value: object) -> Format | None:
    if openlineage.is_event(value):
        return "openlineage"
    return "spline" if spline.is_plan(value) or spline.is_event(value) else None


def message_of(value: object, namespace: str | None, format: Format | None = None) -> Message:
    """What is in no known format is refused as an OpenLineage event would be."""
    if (format or format_of(value)) != "spline":
        return openlineage.event_message(value, namespace)
    is_event = isinstance(value, dict) and "operations" not in value
    return (spline.event_message if is_event else spline.plan_message)(value, namespace)


def tell(messages: Sequence[Message], needed: Sequence[Message]) -> Account:
    if not messages:
        return Account()
    return (spline if messages[0].format == "spline" else openlineage).tell(messages, needed)


def facets(messages: Sequence[Message], needed: Sequence[Message], until: int) -> Facets:
    if messages and messages[0].format == "spline":
        return Facets(spline.facets(messages, needed))
    return openlineage.facets(messages, needed, until)
