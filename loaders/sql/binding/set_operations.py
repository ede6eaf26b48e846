"""UNION, INTERSECT and EXCEPT."""

from sqlglot import exp

from ...errors import counted
from .context import Context
from .expressions import operate
from .relations import Field, Relation, Rest
from .selects import deduplicate
from .values import Value, either


def combine(ctx: Context, node: exp.SetOperation, left: Relation, right: Relation) -> Relation:
    result = Relation(rows=either(left.rows, right.rows), placed=left.placed)
    by_name = bool(node.args.get("by_name"))
    pairs = _by_name(ctx, left, right) if by_name else _by_position(ctx, node, left, right)
    filtering = ctx.path(node.expression).influencing("filter")._replace(site=None)
    for ours, theirs in pairs:
        value = either(ours.value, Value() if isinstance(node, exp.Except) else theirs.value)
        value.type = operate(ctx, type(node), node, [ours.value.type, theirs.value.type], value)
        if not isinstance(node, exp.Union):
            result.rows.absorb(either(ours.value, theirs.value), filtering)
        if ctx.differs((id(node), ours.id), theirs.id):
            value.note(ctx.changed(f"{ours.name} is now paired with another column.", node))
        result.fields.append(ours._replace(value=value))
    result.rests = _rests(ctx, node, left, right, result)
    if node.args.get("distinct"):
        deduplicate(ctx, node, result)
    return result


def _by_position(
    ctx: Context, node: exp.Expr, left: Relation, right: Relation
) -> list[tuple[Field, Field]]:
    pairs = list(zip(left.positioned, right.positioned, strict=False))
    if not (left.rests or right.rests):
        if len(left.fields) == len(right.fields):
            return pairs
        message = (
            f"One side of the {node.key.upper()} has {counted(len(left.fields), 'column')}, "
            f"and the other {len(right.fields)}."
        )
        broken = Field("", "", ctx.fail("column_count", message, node.expression), None)
        return pairs + [(each, broken) for each in left.fields[len(pairs) :]]
    message = (
        f"The {node.key.upper()} pairs columns by position, and a star's are not known. "
        "They are paired by name until its schema is ingested."
    )
    unknown = ctx.gap("unknown_position", message, node.expression)
    others = Relation(right.fields[len(pairs) :], right.rests)
    ours = Relation(left.fields[len(pairs) :], left.rests)
    for first, second in _by_name(ctx, ours, others, certain=False):
        if first.id is not None:
            value = unknown if second.id is None else second.value.passed(exact=False)
            pairs.append((first, second._replace(value=value)))
    return pairs


def _by_name(
    ctx: Context, left: Relation, right: Relation, certain: bool = True
) -> list[tuple[Field, Field]]:
    def counterpart(relation: Relation, like: Field) -> Field:
        rests = [each for each in relation.rests if like.key not in each.lacks]
        if found := relation.find(like.key):
            return found[0]
        if rests:
            return ctx.take(rests[0], like.name, certain=False)
        return Field(like.name, like.key, Value(type=like.value.type.before), None)

    pairs = [(each, counterpart(right, each)) for each in left.fields]
    for each in right.fields:
        if not left.find(each.key):
            ours = counterpart(left, each)
            pairs.append((ours._replace(id=each.id) if certain else ours, each))
    return pairs


def _rests(
    ctx: Context, node: exp.Expr, left: Relation, right: Relation, result: Relation
) -> list[Rest]:
    by_name = bool(node.args.get("by_name"))
    theirs = right.rests if left.rests or by_name else []
    if isinstance(node, exp.Except):
        for each in theirs:
            result.rows.absorb(each.whole(), ctx.path(node.expression).influencing("filter"))
        theirs = []
    if theirs and len(left.rests) == len(theirs) == 1:
        origins = (each._replace(exact=each.exact and by_name) for each in theirs[0].origins)
        first = left.rests[0]
        rests = [Rest((*first.origins, *origins), either(first.value, theirs[0].value))]
    else:
        rests = left.rests + [
            each._replace(origins=tuple(o._replace(exact=by_name) for o in each.origins))
            for each in theirs
        ]
    return [rest.without((each.name, each.key) for each in result.fields) for rest in rests]
