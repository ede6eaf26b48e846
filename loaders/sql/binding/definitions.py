"""CREATE TABLE and CREATE VIEW, from a list of columns or from a query."""

from collections.abc import Sequence

from sqlglot import exp

from ...records import ForeignKey, Name
from ..model import Wanted
from .aliasing import numbered, with_names
from .altering import apply_alterations
from .context import Context
from .expressions import evaluate
from .filling import begin_write, fill_by_name
from .relations import Relation
from .scopes import Entry, Scope
from .sqltypes import type_of
from .tables import Slot, TableState
from .values import Value

_AUTOMATIC = (
    exp.ComputedColumnConstraint,
    exp.GeneratedAsIdentityColumnConstraint,
    exp.AutoIncrementColumnConstraint,
)


def create(ctx: Context, node: exp.Expr, scope: Scope) -> None:
    schema = node.this if isinstance(node.this, exp.Schema) else None
    table, listed = (schema.this, schema.expressions) if schema else (node.this, [])
    given = node.args.get("properties")
    properties = {type(each): each for each in (*(given.expressions if given else ()), *listed)}
    temporary = exp.TemporaryProperty in properties or exp.VolatileProperty in properties
    if exp.GlobalProperty in properties and ctx.rules.name == "oracle":
        temporary = False  # only its rows are temporary
    if node.args.get("exists") and ctx.is_made(table):
        return
    copied = node.args.get("clone") or properties.get(exp.LikeProperty)
    query = node.expression if not isinstance(node.expression, exp.Heredoc) else None
    if query or copied:
        source = ctx.query(query or copied.this, scope)  # pyright: ignore[reportOptionalMemberAccess]
        names = [each for each in listed if isinstance(each, exp.ColumnDef | exp.Identifier)]
        source = with_names(ctx, source, names) if names and query else source
        state = fresh(ctx, table, temporary)
        no_data = properties.get(exp.WithDataProperty)
        empty = isinstance(copied, exp.LikeProperty) or bool(no_data and no_data.args.get("no"))
        define(ctx, state, source, node, empty)
        _describe(ctx, state, listed, adds=not query)
    else:
        state = _from_columns(ctx, node, fresh(ctx, table, temporary), listed, properties)
    if comment := properties.get(exp.SchemaCommentProperty):
        state.description = comment.name


def _from_columns(
    ctx: Context,
    node: exp.Expr,
    state: TableState,
    listed: list[exp.Expr],
    properties: dict[type, exp.Expr],
) -> TableState:
    state.made = "columns"
    if node.args.get("replace"):
        state.empty()
    partitions = properties.get(exp.PartitionedByProperty)
    extra = partitions.this.expressions if partitions else []
    extra = [each for each in extra if isinstance(each, exp.ColumnDef)]
    inherited = properties.get(exp.InheritsProperty) or properties.get(exp.PartitionedOfProperty)
    parents = [ctx.existing(each) for each in inherited.find_all(exp.Table)] if inherited else []
    for parent in parents:
        parent.whole = state.inherits = True
        ctx.read(parent, None)
        state.slots += [
            Slot(e.name, e.key, e.type, e.id, notes=e.notes)
            for e in parent.slots
            if not state.slot(e.key)
        ]
    _describe(ctx, state, [*listed, *extra], adds=True)
    state.complete = bool(state.slots) and all(each.complete for each in parents)
    apply_alterations(state, ctx.alterations, ctx.rules)
    _compute(ctx, state, listed)
    location = properties.get(exp.LocationProperty)
    if location and exp.ExternalProperty in properties and location.this.is_string:
        files = ctx.state(Wanted(ctx.names.file(location.name), False))
        fill_by_name(ctx, state, ctx.read(files, None), node)
    return state


def fresh(ctx: Context, table: exp.Expr, temporary: bool) -> TableState:
    """A new table, in the place of any that had its name."""
    parts = ctx.names.parts(table)
    temporary = temporary or parts[-1].startswith(("#", "@"))
    if temporary or (len(parts) > 1 and parts[-2].lower() in ("temp", "pg_temp")):
        state = ctx.temporaries[parts[-1]] = TableState(Name("", parts[-1]), temporary=True)
    else:
        state = replacement(ctx, ctx.names.candidates(parts)[0])
    state.written, state.made_at, state.line = True, ctx.step.position, ctx.step.statement.line
    ctx.step.writes.setdefault(state, {})
    return state


def replacement(ctx: Context, wanted: Wanted) -> TableState:
    name = ctx.spelling(wanted)
    old = ctx.tables.get(name)
    if old and not old.touched:  # it was only dropped, so its columns do not matter
        ctx.forget(wanted)
        name = wanted.name
    state = TableState(name, temporary=(ctx.step.position, name) in ctx.transient)
    if old:
        state.whole = old.whole
        if old.dropped or old.mode:
            state.mode = "overwrite"
    ctx.place(state)
    return state


def define(
    ctx: Context, state: TableState, source: Relation, node: exp.Expr | None, empty: bool = False
) -> None:
    """Gives a table the columns of a query, and unless `empty` its rows."""
    source = numbered(ctx, source)
    state.made, state.complete, state.slots = "query", not source.rests, []
    slots: dict[str, Slot] = {}
    for position, field in enumerate(source.fields):
        name, key = field.name, field.key
        if key in slots and name == "?column?":
            name = key = f"?column{position}?"
        if key in slots:
            ctx.fail("duplicate_column", f"The query gives two columns called {name}.", node)
            continue
        slots[key] = _slot_of(name, key, field.value)
        slots[key].id = field.id
        slots[key].value = None if empty else field.value
    state.slots = list(slots.values())
    if not empty:
        state.mode, state.rests = "overwrite", list(source.rests)
        begin_write(ctx, state, source.rows)
        ctx.step.writes[state] = {e.name: e.value for e in state.slots if e.value}


def _slot_of(name: str, key: str, value: Value) -> Slot:
    members = [_slot_of(each, each, inner) for each, inner in (value.members or {}).items()]
    return Slot(name, key, value.type, name, members=members)


def declared_slot(ctx: Context, node: exp.Expr) -> Slot:
    name = ctx.rules.column(node.this if isinstance(node, exp.ColumnDef) else node)
    kind = node.args.get("kind")
    slot = Slot(name, ctx.rules.key(name), type_of(kind, ctx.rules), name)
    while isinstance(kind, exp.DataType) and kind.is_type("array") and kind.expressions:
        kind = kind.expressions[0]
    if isinstance(kind, exp.DataType):
        inner = [each for each in kind.expressions if isinstance(each, exp.ColumnDef)]
        slot.members = [declared_slot(ctx, each) for each in inner]
    return slot


def _describe(ctx: Context, state: TableState, listed: Sequence[exp.Expr], adds: bool) -> None:
    for each in listed:
        if not isinstance(each, exp.ColumnDef | exp.Identifier):
            continue
        declared = declared_slot(ctx, each)
        slot = state.slot(declared.key)
        if slot is None and adds:
            state.slots.append(slot := declared)
        if slot:
            slot.type = declared.type if declared.type.text else slot.type
            constrain_column(ctx, state, slot, each)
    for each in listed:
        if not isinstance(each, exp.ColumnDef | exp.Identifier):
            constrain_table(ctx, state, each)


def constrain_column(ctx: Context, state: TableState, slot: Slot, node: exp.Expr) -> None:
    slot.automatic = slot.automatic or slot.type.family == "rowversion"
    for each in node.args.get("constraints") or ():
        kind = each.args.get("kind") or each
        if isinstance(kind, exp.PrimaryKeyColumnConstraint):
            state.key = (slot.name,)
        elif isinstance(kind, exp.CommentColumnConstraint):
            slot.description = kind.name
        elif isinstance(kind, exp.Reference):
            _refer(ctx, state, (slot.name,), kind)
        elif isinstance(kind, _AUTOMATIC):
            slot.automatic = not ctx.rules.mysql  # there, every column takes a value
        elif isinstance(kind, exp.Properties):
            options = {option.name.lower(): option.text("value") for option in kind.expressions}
            slot.description = options.get("description") or slot.description


def constrain_table(ctx: Context, state: TableState, node: exp.Expr) -> None:
    for each in node.find_all(exp.PrimaryKey, exp.ForeignKey):
        columns = _spelled(ctx, state, each.expressions)
        if isinstance(each, exp.PrimaryKey):
            state.key = columns
        elif reference := each.args.get("reference"):
            _refer(ctx, state, columns, reference)


def _spelled(ctx: Context, state: TableState | None, nodes: Sequence[exp.Expr]) -> tuple[str, ...]:
    names = [ctx.rules.column(each.find(exp.Identifier) or each) for each in nodes]
    slots = [state and state.slot(ctx.rules.key(name)) for name in names]
    return tuple(slot.name if slot else name for slot, name in zip(slots, names, strict=True))


def _refer(ctx: Context, state: TableState, columns: tuple[str, ...], reference: exp.Expr) -> None:
    """The other table is not asked for, so that tables may refer to each other in any order."""
    listed = reference.this.expressions if isinstance(reference.this, exp.Schema) else []
    if table := reference.find(exp.Table):
        name = ctx.spelling(ctx.names.candidates(ctx.names.parts(table))[0])
        other = ctx.tables.get(name)
        referenced = _spelled(ctx, other, listed) or (other.key if other else ())
        state.foreign_keys.append(ForeignKey(columns, name, referenced))


def _compute(ctx: Context, state: TableState, listed: Sequence[exp.Expr]) -> None:
    """A generated column comes from others of its own table."""
    for each in listed:
        formula = isinstance(each, exp.ColumnDef) and each.find(exp.ComputedColumnConstraint)
        slot = formula and state.slot(ctx.rules.key_of(each.this))
        if formula and slot and not state.temporary:
            scope = Scope()
            scope.add(Entry(None, state.read(None), state.name.name))
            slot.value = evaluate(ctx, scope, formula.this)
