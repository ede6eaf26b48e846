"""ALTER, RENAME, DROP, TRUNCATE and COMMENT."""

from dataclasses import replace

from sqlglot import exp

from ...records import Name
from .altering import apply_alterations
from .context import Context
from .definitions import constrain_column, constrain_table, declared_slot, define, fresh
from .expressions import evaluate
from .relations import Relation
from .scopes import Entry, Scope
from .sqltypes import type_of
from .tables import Slot, TableState

KINDS = frozenset({"TABLE", "VIEW", "MATERIALIZED VIEW", "DYNAMIC TABLE"})


def drop(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    if node.text("kind").upper() not in KINDS:
        return
    for table in node.args.get("tables") or [node.this, *node.expressions]:
        parts = ctx.names.parts(table)
        if ctx.temporary(parts) or parts[-1].startswith("#"):
            ctx.temporaries.pop(parts[-1], None)
            continue
        wanted = ctx.names.candidates(parts)[0]
        touched = (known := ctx.tables.get(ctx.spelling(wanted))) and known.touched
        state = ctx.table(table) if node.args.get("exists") else ctx.existing(table)
        state.dropped, state.touched = True, bool(touched or state.made)
        ctx.step.writes.setdefault(state, {})
        _ends(ctx, state)


def _ends(ctx: Context, state: TableState) -> None:
    for each in ctx.history:
        if each.name == state.name and each.made_at is not None:
            ctx.short_lived.add((each.made_at, each.name))


def truncate(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    for table in () if node.args.get("is_database") else node.expressions:
        state = ctx.existing(table)
        if node.args.get("partition") or table.args.get("partition"):
            state.written = True
        else:
            state.empty()
        ctx.step.writes.setdefault(state, {})


def comment(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    kind, subject, text = node.text("kind").upper(), node.this, node.text("expression")
    if kind in KINDS:
        state = ctx.existing(subject)
        state.description, state.altered = text, True
    elif kind == "COLUMN" and isinstance(subject, exp.Column) and subject.table:
        parts = [each.copy() for each in reversed(subject.parts[:-1])]
        state = ctx.existing(exp.Table(**dict(zip(("this", "db", "catalog"), parts, strict=False))))
        if slot := _changed(ctx, state, subject):
            slot.description = text


def alter(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    if node.text("kind").upper() not in KINDS:
        return
    for action in node.args.get("actions") or ():
        if isinstance(action, exp.Query):
            source = ctx.query(action, scope)
            table = node.this.this if isinstance(node.this, exp.Schema) else node.this
            define(ctx, fresh(ctx, table, False), source, node)
            continue
        state = ctx.table(node.this) if node.args.get("exists") else ctx.existing(node.this)
        if isinstance(action, exp.AlterRename):
            _rename(ctx, state, node.this, action.this)
        elif isinstance(action, exp.SwapTable):
            other = ctx.existing(action.this)
            ours, theirs = _contents(ctx, state), _contents(ctx, other)
            _move(ctx, state, ours, action.this)
            _move(ctx, other, theirs, node.this)
        else:
            _alter(ctx, state, action)


def _alter(ctx: Context, state: TableState, action: exp.Expr) -> None:
    if isinstance(action, exp.Schema):
        for each in action.expressions:
            _alter(ctx, state, each)
    elif isinstance(action, exp.ColumnDef):
        _add(ctx, state, action)
    elif isinstance(action, exp.Drop) and action.text("kind").upper() == "COLUMN":
        for each in action.args.get("tables") or [action.this]:
            if slot := _changed(ctx, state, each, optional=bool(action.args.get("exists"))):
                _remove(state, slot)
    elif isinstance(action, exp.RenameColumn):
        if slot := _rename_column(ctx, state, action.this, action.args["to"]):
            apply_alterations(state, ctx.alterations, ctx.rules, slot)
    elif isinstance(action, exp.AlterColumn):
        _alter_column(ctx, state, action)
    elif isinstance(action.this, exp.ColumnDef):  # MODIFY and CHANGE
        if old := action.args.get("rename_from"):
            _rename_column(ctx, state, old, action.this.this)
        if slot := _changed(ctx, state, action.this.this):
            slot.type, slot.notes = declared_slot(ctx, action.this).type, ()
            constrain_column(ctx, state, slot, action.this)
            apply_alterations(state, ctx.alterations, ctx.rules, slot)
    elif action.find(exp.PrimaryKey, exp.ForeignKey):
        state.altered = True
        constrain_table(ctx, state, action)


def _add(ctx: Context, state: TableState, node: exp.ColumnDef) -> None:
    """Another's schema may already show what this script does, so a repeat is no fault."""
    slot = declared_slot(ctx, node)
    slot.stated = state.altered = True
    state.lacks.discard(slot.key)
    state.without = [each for each in state.without if ctx.rules.key(each) != slot.key]
    keys, place = [each.key for each in state.slots], node.args.get("position")
    if slot.key in keys:
        state.slots[keys.index(slot.key)] = slot
    elif place:
        after = ctx.rules.key_of(place.this) if place.this else None
        state.slots.insert(
            keys.index(after) + 1 if after in keys else len(keys) if after else 0, slot
        )
    else:
        state.slots.append(slot)
    constrain_column(ctx, state, slot, node)
    apply_alterations(state, ctx.alterations, ctx.rules, slot)


def _changed(
    ctx: Context, state: TableState, node: exp.Expr, optional: bool = False
) -> Slot | None:
    name = ctx.rules.column(node)
    key = ctx.rules.key(name)
    slot, state.whole = state.slot(key), True
    if slot is None and not state.complete and key not in state.lacks:
        state.slots.append(slot := Slot(name, key, id=key))
        if rests := [each for each in state.rests if key not in each.lacks]:
            slot.value = ctx.take(rests[0], name).value
            state.rests = [each.without([(name, key)]) for each in state.rests]
    if slot:
        slot.stated = state.altered = True
    elif not optional:
        ctx.fail("unknown_column", f"There is no column {name} in {state.name.name}.", node)
    return slot


def _remove(state: TableState, slot: Slot) -> None:
    state.slots = [each for each in state.slots if each is not slot]
    state.lacks.add(slot.key)
    state.seen.pop(slot.key, None)
    state.without.append(slot.name)


def _rename_column(ctx: Context, state: TableState, old: exp.Expr, new: exp.Expr) -> Slot | None:
    name = ctx.rules.column(new)
    key = ctx.rules.key(name)
    shown = bool(state.slot(key)) or name.lower() in state.asked
    slot = _changed(ctx, state, old, optional=shown and not state.made)
    if slot is None or slot.key == key:
        return None
    renamed = replace(slot, name=name, key=key)
    state.slots.insert(state.slots.index(slot), renamed)
    _remove(state, slot)
    state.lacks.discard(key)
    state.without = [each for each in state.without if each != name]
    state.key = tuple(name if each == slot.name else each for each in state.key)
    return renamed


def _alter_column(ctx: Context, state: TableState, action: exp.Expr) -> None:
    kind, text = action.args.get("dtype"), action.args.get("comment")
    if not (kind or text) or not (slot := _changed(ctx, state, action.this)):
        return
    if using := action.args.get("using"):
        scope = Scope()
        scope.add(Entry(None, state.read(None), state.name.name))
        value = evaluate(ctx, scope, using)
        slot.value = value if state.temporary else slot.value
    slot.description = text.name if text else slot.description
    if kind:
        slot.type, slot.notes = type_of(kind, ctx.rules), ()
        apply_alterations(state, ctx.alterations, ctx.rules, slot)


def _contents(ctx: Context, state: TableState) -> Relation:
    _ends(ctx, state)
    state.whole = True
    return ctx.read(state, None)


def _rename(ctx: Context, state: TableState, old: exp.Expr, new: exp.Expr) -> None:
    if state.temporary and not state.name.namespace:
        del ctx.temporaries[state.name.name]
        state.name = Name("", ctx.names.parts(new)[-1])
        ctx.temporaries[state.name.name] = state
        return
    if not new.args.get("db") and not ctx.rules.mysql:  # it stays in its schema
        new = new.copy()
        for part in ("db", "catalog"):
            new.set(part, old.args[part].copy() if old.args.get(part) else None)
    _move(ctx, state, _contents(ctx, state), new)
    if ctx.tables.get(state.name) is state:  # unless only its letter case changed
        state.dropped = True
        ctx.step.writes.setdefault(state, {})


def _move(ctx: Context, old: TableState, contents: Relation, name: exp.Expr) -> None:
    state = fresh(ctx, name, False)
    site = ctx.path(name)
    contents.fields = [each._replace(value=each.value.passed(site)) for each in contents.fields]
    define(ctx, state, contents, name)
    state.key, state.foreign_keys = old.key, list(old.foreign_keys)
    state.description = old.description
    for slot in state.slots:
        slot.description = (known := old.slot(slot.key)) and known.description
