"""The table that a script of one query fills, as a view's or a dbt model's does."""

from .altering import locate
from .context import Context
from .definitions import define
from .relations import Field, Relation
from .tables import Slot, TableState, state_of
from .values import Link, Path, Source, Value


def fill_target(ctx: Context, result: Relation | None) -> None:
    """With no `result`, only the script's declared inputs tell where the table comes from."""
    script = ctx.script
    assert script.target is not None
    old = ctx.tables.get(script.target.name)
    if result is None and old and old.written:
        return
    said = state_of(script.target, ctx.rules)
    state = TableState(script.target.name, whole=bool(old and old.whole))
    ctx.place(state)
    if result is None:
        rows = Value({Source(each, None, None, "read"): Link() for each in script.inputs})
        state.written = state.filled = state.opaque = True
        state.rows, state.gaps = rows, [gap for step in ctx.steps for gap in step.gaps]
    else:
        fields = list(result.fields)
        if result.rests and said.complete:
            fields = _completed(ctx, result, said)
        rests = [] if said.complete and len(result.rests) == 1 else result.rests
        define(ctx, state, Relation(fields, rests, result.rows), None)
        _lend(said.slots, state.slots)
    state.mode = script.mode


def _completed(ctx: Context, result: Relation, said: TableState) -> list[Field]:
    """The target's columns tell what a star over one unknown table gives."""
    if len(result.rests) != 1:
        return result.fields
    rest, fields = result.rests[0], []
    for slot in said.slots:
        if found := result.find(slot.key):
            fields.append(found[0])
        elif slot.key not in rest.lacks:
            taken = ctx.take(rest, slot.name)
            site = rest.origins[0].site if rest.origins else None
            fields.append(taken._replace(value=taken.value.passed(Path(site))))
    return fields + [each for each in result.fields if not said.slot(each.key)]


def _lend(said: list[Slot], slots: list[Slot]) -> None:
    for slot in slots:
        if known := locate(said, slot.name)[1]:
            slot.name, slot.description = known.name, known.description
            if known.type.text and not slot.type.was:
                slot.type = known.type
            if slot.members:
                _lend(known.members, slot.members)
            else:
                slot.members = known.members
