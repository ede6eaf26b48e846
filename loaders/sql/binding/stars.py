"""Stars, and the other ways to take columns without naming them."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from sqlglot import exp

from .context import Context
from .relations import Field, Relation, Rest
from .scopes import Scope, column_of, resolve
from .values import TRANSFORMATION, Value

Evaluate = Callable[[Context, Scope, exp.Expr], Value]


def is_star(node: exp.Expr) -> bool:
    kind = type(node)
    if kind is exp.Column or kind is exp.Like or kind is exp.ILike:
        return type(node.this) is exp.Star
    if kind is exp.Dot:
        return type(node.expression) is exp.Star
    return kind is exp.Star or kind is exp.Columns


def expand(ctx: Context, scope: Scope, node: exp.Expr, evaluate: Evaluate) -> Relation:
    if isinstance(node, exp.Columns) and is_star(node.this):
        node = node.this
    if isinstance(node, exp.Column):
        star, source = node.this, _qualified(ctx, scope, node)
    elif isinstance(node, exp.Dot):
        star, source = node.expression, spread(ctx, evaluate(ctx, scope, node.this), node)
    else:
        star, source = node, scope.relation()
    ctx.expose(source)
    path = ctx.path(node)
    fields = [Field(e.name, e.key, e.value.passed(path), e.id) for e in source.fields]
    rests = [
        rest._replace(origins=tuple(e._replace(site=e.site or path.site) for e in rest.origins))
        for rest in source.rests
    ]
    result = Relation(fields, rests, placed=source.placed)
    if not isinstance(star, exp.Star) or star.args.get("ilike"):
        _choose(ctx, result, star)
    for each in star.args.get("except_") or ():
        _exclude(ctx, scope, result, each)
    for each in star.args.get("replace") or ():
        old = _claim(ctx, result, each.args["alias"])
        _swap(result, old, old._replace(value=evaluate(ctx, scope, each), id=id(each)))
    for each in star.args.get("rename") or ():
        old, name = _claim(ctx, result, each.this), ctx.rules.column(each.args["alias"])
        value = old.value.passed(ctx.path(each.this), named=True)
        _swap(result, old, Field(name, ctx.rules.key(name), value, old.id))
    return result


def _qualified(ctx: Context, scope: Scope, node: exp.Column) -> Relation:
    parts = node.parts[:-1]
    if not parts:
        return scope.relation()
    qualifiers = [each.name.lower() for each in parts[:-1]]
    for level in scope.outward():
        if entry := level.entry(ctx.rules.key_of(parts[-1]), qualifiers):
            return spread(ctx, entry.element, node) if entry.element else entry.relation
    return spread(ctx, resolve(ctx, scope, node, parts).value, node)


def spread(ctx: Context, struct: Value, node: exp.Expr) -> Relation:
    if struct.members:
        members = struct.members.items()
        return Relation([Field(n, ctx.rules.key(n), v, (id(node), n)) for n, v in members])
    value = Value().absorb(struct, ctx.path(node).raised(TRANSFORMATION))
    return Relation(rests=[Rest(value=value)])


def _claim(ctx: Context, relation: Relation, identifier: exp.Expr) -> Field:
    """A column that a star's modifier names. It becomes one of the known ones."""
    name = ctx.rules.column(identifier)
    found = column_of(ctx, relation, name, identifier, "the star")
    ctx.use(found.value)
    if not relation.find(found.key):
        relation.fields.append(found)
        relation.rests = [each.without([(found.name, found.key)]) for each in relation.rests]
    return found


def _swap(relation: Relation, old: Field, new: Field) -> None:
    relation.fields = [new if each.key == old.key else each for each in relation.fields]


def _exclude(ctx: Context, scope: Scope, relation: Relation, node: exp.Expr) -> None:
    if isinstance(node, exp.Column) and node.table:
        gone = [resolve(ctx, scope, node, node.parts)]
    else:
        gone = relation.find(ctx.rules.key_of(node)) or [_claim(ctx, relation, node)]
    for each in gone:
        ctx.use(each.value)
    marks = {(each.key, each.id) for each in gone}
    relation.placed -= sum((e.key, e.id) in marks for e in relation.fields[: relation.placed])
    relation.fields = [each for each in relation.fields if (each.key, each.id) not in marks]
    relation.rests = [each.without((e.name, e.key) for e in gone) for each in relation.rests]


def _choose(ctx: Context, relation: Relation, node: exp.Expr) -> None:
    """Keeps the columns whose names match a pattern or a list."""
    if isinstance(node.this, exp.Array) and all(e.is_string for e in node.this.expressions):
        relation.fields = [_claim(ctx, relation, each) for each in node.this.expressions]
        relation.rests = []
        return
    matches = _matcher(node)
    if matches is None or relation.rests:
        message = "It is not known which columns the pattern takes."
        unknown = ctx.gap("unknown_position", message, node)
        relation.rests = [Rest(value=unknown)]
    relation.fields = [each for each in relation.fields if matches and matches(each.name)]
    relation.placed = 0
    if not (relation.fields or relation.rests):
        ctx.fail("unknown_column", "No column matches the pattern.", node)


def _matcher(node: exp.Expr) -> Callable[[str], object] | None:
    if isinstance(node, exp.Columns):
        try:
            return re.compile(node.name).search if node.this.is_string else None
        except re.error:
            return None
    given = node.args.get("ilike") or node.expression
    if not given.is_string:
        return None
    spelled = str if isinstance(node, exp.Like) else str.lower
    pattern = spelled(given.name).replace("%", "*").replace("_", "?")
    return lambda name: fnmatchcase(spelled(name), pattern) != bool(node.args.get("negate"))
