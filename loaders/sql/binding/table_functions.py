"""Functions that stand in FROM: those that unnest a value, read a file, or are not known."""

from sqlglot import exp

from ..model import Wanted
from .aliasing import renamed
from .context import Context
from .expressions import evaluate, operate
from .relations import Field, Origin, Relation, Rest
from .scopes import Entry, Scope, resolve
from .values import TRANSFORMATION, Value

_READERS = ("read_", "parquet_scan", "delta_scan", "iceberg_scan")
_FLATTENED = ("seq", "key", "path", "index", "value", "this")
_OUTPUTS = {
    **dict.fromkeys(("json_each", "jsonb_each", "json_each_text"), ("key", "value")),
    **dict.fromkeys(("jsonb_each_text", "each"), ("key", "value")),
    "openjson": ("key", "value", "type"),
    "string_split": ("value",),
    "split_to_table": ("seq", "index", "value"),
    "posexplode": ("pos", "col"),
    "explode": ("col",),
    "generator": (),
}
_ELEMENTS = ("json_array_elements", "jsonb_array_elements", "regexp_split_to_table")
_ELEMENTS += ("jsonb_object_keys", "json_object_keys", "string_to_table", "generate_subscripts")


def function_entry(ctx: Context, scope: Scope, node: exp.Expr, key: str | None) -> Entry:
    call = node if isinstance(node, exp.Unnest) or not node.this else node.this
    alias = node.args.get("alias") or call.args.get("alias")
    key = key or (ctx.rules.key_of(alias.this) if alias and alias.this else None)
    name = _function_name(call)
    if name.startswith(_READERS) and (relation := _files(ctx, call, key)):
        return Entry(key or name, renamed(ctx, relation, alias), name)
    given = [
        ctx.rules.column(each.this if isinstance(each, exp.ColumnDef) else each)
        for each in (alias.args.get("columns") if alias else None) or ()
    ]
    values = _arguments(ctx, scope, node, call)
    whole = Value(members=values[0].members if len(values) == 1 else None)
    for each in values:
        whole.absorb(each)
    if isinstance(call, exp.Unnest | exp.Identifier) or name.startswith(_ELEMENTS):
        return _unnested(ctx, node, call, key, given, values or [whole], name)
    if isinstance(call, exp.GenerateSeries):
        series = "range" if call.args.get("is_end_exclusive") else "generate_series"
        return _unnested(ctx, node, call, key, given, [whole], series)
    outputs = _FLATTENED if name == "explode" and ctx.rules.name == "snowflake" else None
    outputs = outputs or _OUTPUTS.get(name)
    defined = call.find_all(exp.OpenJSONColumnDef, exp.JSONColumnDef)
    names = given or [ctx.rules.column(each.this) for each in defined if each.this]
    if names or outputs is not None:
        names = names or [ctx.rules.column(exp.Var(this=each)) for each in outputs or ()]
        unnamed = outputs is _FLATTENED and key in (None, "_FLATTENED")  # the parser's own alias
        label = "FLATTEN" if unnamed else key or name
        return Entry(key, Relation([_field(ctx, call, each, whole) for each in names]), label)
    if name != "inline":
        message = f"It is not known what the table function {name} reads or gives."
        whole.absorb(ctx.gap("unknown_function", message, node))
    return Entry(key, Relation(rests=[Rest(value=whole)]), name)


def _function_name(call: exp.Expr) -> str:
    if isinstance(call, exp.Dot):
        call = call.expression
    if isinstance(call, exp.Func) and not isinstance(call, exp.Anonymous):
        return call.sql_name().lower().removesuffix("_outer").replace("open_j_s_o_n", "openjson")
    return call.name.lower() or call.key


def _field(ctx: Context, call: exp.Expr, name: str, value: Value) -> Field:
    return Field(name, ctx.rules.key(name), value, (id(call), name))


def _arguments(ctx: Context, scope: Scope, node: exp.Expr, call: exp.Expr) -> list[Value]:
    if isinstance(node, exp.Table) and isinstance(call, exp.Identifier):
        arrays = [resolve(ctx, scope, node, node.parts).value]
    else:
        inner = call.expression if isinstance(call, exp.Dot) else call
        skipped = (exp.TableAlias, exp.Identifier, exp.Pivot, exp.Join)
        arguments = [each for each in inner.iter_expressions() if not isinstance(each, skipped)]
        arrays = [evaluate(ctx, scope, each) for each in arguments]
    path = ctx.path(call).raised(TRANSFORMATION)
    values = [Value(members=each.members).absorb(each, path, named=True) for each in arrays]
    for array, value in zip(arrays, values, strict=True):
        operate(ctx, exp.Anonymous, call, [array.type], value)
    return values


def _unnested(
    ctx: Context,
    node: exp.Expr,
    call: exp.Expr,
    key: str | None,
    given: list[str],
    values: list[Value],
    function: str,
) -> Entry:
    rules, first = ctx.rules, values[0]
    offset = call.args.get("offset") or node.args.get("ordinality")
    counter = []
    if offset:
        name = rules.column(offset) if isinstance(offset, exp.Expr) else "ordinality"
        name = given.pop() if len(given) > len(values) and offset is True else name
        counter = [_field(ctx, call, name, Value().absorb(first))]
    if rules.name == "bigquery" or isinstance(call, exp.Identifier):
        name = given[0] if given else key
        members = [_field(ctx, call, *each) for each in (first.members or {}).items()]
        if name is None:
            rests = [] if members else [Rest(value=first)]
            return Entry(None, Relation(members + counter, rests), function)
        fields = members or [_field(ctx, call, name, first)]
        return Entry(rules.key(name), Relation(fields + counter), name, element=first)
    default = "value" if "array_elements" in function else function
    default = key if key and rules.postgres and default != "value" else default
    names = given or [default]
    if len(names) > len(values):  # the fields of a struct, or a map's keys and values
        members = list((first.members or {}).values())
        values = members if len(members) == len(names) else [first] * len(names)
    fields = [_field(ctx, call, *pair) for pair in zip(names, values, strict=False)]
    element = first if len(fields) == 1 and not given else None
    return Entry(key or function, Relation(fields + counter), key or function, element=element)


def _files(ctx: Context, call: exp.Expr, via: str | None) -> Relation | None:
    first = call.expressions[0] if call.expressions else None
    first = call.this if isinstance(call.this, exp.Expr) else first
    paths = first.expressions if isinstance(first, exp.Array) else [first]
    if not paths or not all(each and each.is_string for each in paths):
        return None
    states = [ctx.state(Wanted(ctx.names.file(each.name), False)) for each in paths if each]
    relations = [ctx.read(each, via) for each in states]
    if len(relations) == 1:
        return relations[0]
    rows = Value()
    for each in relations:
        rows.absorb(each.rows)
    origins = tuple(Origin(each, via) for each in states)
    return Relation(rests=[Rest(origins)], rows=rows)
