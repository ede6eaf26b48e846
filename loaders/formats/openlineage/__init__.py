"""OpenLineage events. docs/events.md says what is taken from each facet."""

from .envelope import event_message, is_event
from .telling import facets, tell

__all__ = ["event_message", "facets", "is_event", "tell"]
