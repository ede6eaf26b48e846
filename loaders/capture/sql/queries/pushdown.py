"""Moving filters below the steps that are stored, as the database would have done.

Otherwise a view that groups a large table would be stored whole for the sake of one group, and
its expressions would be evaluated on rows that the query leaves out.
"""

from dataclasses import replace

from .plans import Condition, Group, Plan, Select, Sort, Window, over


def pushed(plan: Select) -> Select:
    for condition in plan.where:
        term = condition.term
        if term.reads and not (term.subqueries or term.volatile):
            plan = _into_items(plan, condition)
    return plan


def _into_items(plan: Select, condition: Condition) -> Select:
    if any(item.side in ("RIGHT", "FULL") or item.method for item in plan.items):
        return plan
    for at, item in enumerate(plan.items):
        if not item.side and condition.term.reads <= item.plan.gives:
            below = _below(item.plan, condition)
            if below is not item.plan:
                items = (*plan.items[:at], replace(item, plan=below), *plan.items[at + 1 :])
                return replace(plan, items=items)
    return plan


def _below(plan: Plan, condition: Condition) -> Plan:
    """The plan, which may now lack rows that fail the condition."""
    reads = condition.term.reads
    if isinstance(plan, Select):
        plan = _into_items(plan, condition)
        stored = any(one.matches for each in plan.terms for one in each.subqueries)
        if stored and not plan.volatile and not reads & plan.outputs.keys():
            return replace(plan, where=(*plan.where, condition))
        return plan
    if isinstance(plan, Group):
        passes = not plan.sets and reads <= set(plan.keys)
    elif isinstance(plan, Window):
        passes = all(reads <= set(call.partition) for call in plan.calls.values())
    else:
        passes = isinstance(plan, Sort) and not plan.limit
    if passes and isinstance(plan, Group | Window | Sort):
        return replace(plan, input=over(_below(plan.input, condition), [condition]))
    return plan
