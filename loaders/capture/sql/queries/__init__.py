"""Following the rows of one query.

`binding.py` turns a query into the steps of `plans.py`, and evaluates nothing. `steps.py` then
evaluates those, and stores only the ones that group, number, sort or cannot be repeated.
"""

from .tracing import trace_query

__all__ = ["trace_query"]
