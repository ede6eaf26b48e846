"""Puts the columns of a query into the columns of a table."""

from collections.abc import Sequence

from sqlglot import exp

from ...errors import counted
from ...records import ColumnName
from .context import Context
from .expressions import report
from .relations import Field, Relation
from .retyping import judge_conversion
from .tables import Slot, TableState
from .values import Value, either


def begin_write(ctx: Context, state: TableState, rows: Value) -> None:
    state.written = state.filled = True
    state.line = state.line or ctx.step.statement.line
    state.rows = either(state.rows, rows)
    ctx.step.writes.setdefault(state, {})


def named_slot(ctx: Context, state: TableState, name: str, node: exp.Expr) -> Slot | None:
    """A column of the table that a statement names as its target."""
    slot = possible_slot(ctx, state, name)
    if slot is None:
        ctx.fail("unknown_column", f"There is no column {name} in {state.name.name}.", node)
    elif not state.temporary:
        state.seen.setdefault(slot.key, slot.name)
        ctx.step.uses[ColumnName(state.name, slot.name)] = None
    elif slot.value:
        ctx.use(slot.value)
    return slot


def possible_slot(ctx: Context, state: TableState, name: str) -> Slot | None:
    """A known column, or one that a table of unknown columns is now taken to have."""
    key = ctx.rules.key(name)
    if (slot := state.slot(key)) or state.complete or key in state.lacks:
        return slot
    name = state.seen.get(key, name)
    slot = Slot(name, key, id=key, seen=True)
    for rest in (each for each in state.rests if key not in each.lacks):
        slot.value = either(slot.value or Value(), ctx.take(rest, name, False).value)
    state.rests = [each.without([(name, key)]) for each in state.rests]
    state.slots.append(slot)
    return slot


def put(ctx: Context, state: TableState, slot: Slot, field: Field, node: exp.Expr) -> None:
    value = field.value.noted(())
    if ctx.differs((id(node), state.name, slot.id), field.id):
        value.note(ctx.changed(f"{slot.name} is now filled from {field.name}.", node))
    if value.type.was or slot.type.was:
        label = f"{state.name.name}.{slot.name}"
        report(ctx, judge_conversion(value.type, slot.type, label, ctx.rules, False), node, value)
    slot.value = either(slot.value, value) if slot.value else value
    ctx.step.writes.setdefault(state, {})[slot.name] = value


def fill(
    ctx: Context, state: TableState, names: Sequence[exp.Expr], source: Relation, node: exp.Expr
) -> None:
    """By position: into the columns that are listed, else into all."""
    begin_write(ctx, state, source.rows)
    ctx.expose(source)
    state.whole = state.whole or not names
    if names:
        slots = [named_slot(ctx, state, ctx.rules.column(each), each) for each in names]
    elif state.complete:
        slots = list[Slot | None](state.slots)
        if ctx.rules.tsql or (len(source.fields) < len(slots) and not ctx.rules.short_inserts):
            slots = [each for each in slots if each and not each.automatic]
    else:
        _guess_targets(ctx, state, source, node)
        return
    spare = len(slots) - len(source.fields)
    may_be_short = bool(source.rests) or (ctx.rules.short_inserts and not names)
    if (spare < 0 and not source.rests) or (spare > 0 and not may_be_short):
        _miscounted(ctx, state, slots, source, node)
        return
    for slot, field in zip(slots, source.positioned, strict=False):
        if slot:
            put(ctx, state, slot, field, node)
    if source.rests:
        _guess_sources(ctx, state, slots[source.placed :], source, node)
        return
    for slot in filter(None, slots[len(source.fields) :]):
        if ctx.differs((id(node), state.name, slot.id), None):
            note = ctx.changed(f"{slot.name} is no longer filled.", node)
            slot.value = (slot.value or Value()).noted([note])


def _miscounted(
    ctx: Context, state: TableState, slots: Sequence[Slot | None], source: Relation, node: exp.Expr
) -> None:
    """Any pairing could be shifted, so none is made."""
    message = (
        f"The statement gives {counted(len(source.fields), 'value')} for "
        f"{counted(len(slots), 'column')} of {state.name.name}."
    )
    unknown = ctx.fail("column_count", message, node)
    state.rows = either(state.rows, unknown)
    for slot in filter(None, slots):
        slot.value = either(slot.value or Value(), unknown)


def fill_by_name(ctx: Context, state: TableState, source: Relation, node: exp.Expr) -> None:
    begin_write(ctx, state, source.rows)
    ctx.expose(source)
    state.whole = True
    for field in source.fields:
        if slot := possible_slot(ctx, state, field.name):
            put(ctx, state, slot, field, node)
        else:
            ctx.fail(
                "unknown_column", f"There is no column {field.name} in {state.name.name}.", node
            )
    for slot in state.slots:
        if source.find(slot.key):
            continue
        if rests := [each for each in source.rests if slot.key not in each.lacks]:
            put(ctx, state, slot, ctx.take(rests[0], slot.name, certain=False), node)
        elif ctx.differs((id(node), state.name, slot.id), None):
            note = ctx.changed(f"{slot.name} is no longer filled.", node)
            slot.value = (slot.value or Value()).noted([note])
    if not state.complete:
        state.rests += (each.without((s.name, s.key) for s in state.slots) for each in source.rests)


def _guess_targets(ctx: Context, state: TableState, source: Relation, node: exp.Expr) -> None:
    if not (source.rests or source.rows.links or any(e.value.links for e in source.fields)):
        ctx.step.unplaced = True
        return
    message = (
        f"The columns of {state.name.name} are not known, so they are taken to have "
        "the query's names. Ingest its schema."
    )
    ctx.gap("unknown_position", message, node)
    for field in source.fields:
        if slot := possible_slot(ctx, state, field.name):
            put(ctx, state, slot, field._replace(value=field.value.passed(exact=False)), node)
    for rest in source.rests:
        origins = tuple(each._replace(exact=False) for each in rest.origins)
        state.rests.append(rest._replace(origins=origins))


def _guess_sources(
    ctx: Context, state: TableState, slots: Sequence[Slot | None], source: Relation, node: exp.Expr
) -> None:
    """A star's columns are not known, so each target may come from any of them."""
    message = (
        f"{state.name.name} is filled by position from a star whose columns are not known. "
        "Ingest their schema."
    )
    unknown = ctx.gap("unknown_position", message, node)
    for slot in filter(None, slots):
        put(ctx, state, slot, Field(slot.name, slot.key, unknown, None), node)
