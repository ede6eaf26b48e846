"""Spline's producer API, versions 1, 1.1 and 1.2. docs/events.md is the manual.

A plan goes through these passes: `scrubbing` drops what must not be kept, `parsing` checks it
and builds a graph, `linking` adds the derivations that the agent leaves out, `flows` follows
values from the reads, and `lineage` and `operations` turn the result into records. An event
makes a run of them, in `telling`.
"""

from .accepting import event_message, is_event, is_plan, plan_id, plan_message
from .telling import facets, tell

__all__ = ["event_message", "facets", "is_event", "is_plan", "plan_id", "plan_message", "tell"]
