"""Which alteration took away a column, where a CTE, an alias or a view stands in between."""

from collections.abc import Collection, Iterator

from sqlglot import exp

from ...records import Name
from .altering import locate, same_table
from .context import Context
from .values import Value


def cause_of_loss(ctx: Context, node: exp.Expr, labels: Collection[str]) -> str:
    """A clause to end the message with, or nothing if the message already names the table."""
    before = ctx.before
    if before is None or id(node) not in before.resolved:
        return ""
    sources = list(_sources(before, before.resolved[id(node)], set()))
    for table, column in reversed(sources):
        for each in ctx.alterations:
            same = (each.column or "").lower() == column.lower()
            if not (same and same_table(each.dataset, table, ctx.rules)):
                continue
            if each.kind in ("drop", "rename") and set(labels) != {table.name}:
                fate = "dropped" if each.kind == "drop" else f"renamed to {each.to}"
                return f", because {table.name}.{column} is {fate}"
    return ""


def _sources(ctx: Context, value: Value, seen: set[tuple[Name, str]]) -> Iterator[tuple[Name, str]]:
    """The columns that a value is a copy of, nearest first, through the script's own tables."""
    for source, link in value.links.items():
        if source.role or link.rank or not source.column:
            continue
        if (column := (source.table, source.column)) not in seen:
            seen.add(column)
            yield column
            state = ctx.tables.get(source.table)
            slot = locate(state.slots, source.column)[1] if state and state.made else None
            if slot and slot.value and not any(e.named for e in slot.value.links.values()):
                yield from _sources(ctx, slot.value, seen)
