"""Which column a name stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import NamedTuple

from sqlglot import exp

from .causes import cause_of_loss
from .context import Context
from .relations import Field, Relation, Rest
from .sqltypes import SqlType
from .tables import TableState
from .values import TRANSFORMATION, Path, Value
from .wording import listed

_BUILT_IN = frozenset(
    "current_user current_role current_schema current_catalog current_date current_time "  # noqa: SIM905
    "current_timestamp localtime localtimestamp session_user system_user sysdate systimestamp "
    "rownum rowid ctid _rowid_ _partitiontime _partitiondate _table_suffix _file_name _metadata "
    "connect_by_isleaf connect_by_iscycle sqlerrm sqlstate".split()
)
_BUILT_IN_OR_COLUMN = frozenset({"user", "level", "xmin", "xmax", "tableoid", "oid", "default"})
_STRING = ("string",)  # the id of a name in double quotes that SQLite finds no column for


class Entry(NamedTuple):
    """One item of a FROM clause."""

    key: str | None
    relation: Relation
    label: str  # for messages
    qualifiers: tuple[str, ...] = ()  # its database and schema, in lower case
    element: Value | None = None  # what its bare alias stands for, if not the whole row
    state: TableState | None = None


@dataclass(slots=True)
class Cte:
    relation: Relation
    problems: range = range(0)  # the positions of those that were found inside it
    used: bool = False


@dataclass(slots=True)
class Scope:
    outer: "Scope | None" = None
    ctes: dict[str, Cte] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)  # as a star gives them
    rests: list[Rest] = field(default_factory=list)
    placed: int = 0
    rows: Value = field(default_factory=Value)
    aliases: dict[str, Field] = field(default_factory=dict)  # for names that are no column
    preferred: dict[str, Field] = field(default_factory=dict)  # aliases that hide columns
    windows: dict[str, exp.Expr] = field(default_factory=dict)
    proposed: Relation | None = None  # the row that MySQL's VALUES(column) reads
    hierarchical: bool = False  # it has CONNECT BY
    _index: dict[str, list[Field]] | None = None

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        self.extend(entry.relation)

    def extend(self, relation: Relation) -> None:
        if not self.rests:
            self.placed = len(self.fields) + len(relation.positioned)
        self.show(self.fields + relation.fields)
        self.rests += relation.rests
        self.rows.absorb(relation.rows)

    def show(self, fields: list[Field]) -> None:
        self.fields, self._index = fields, None

    def relation(self) -> Relation:
        return Relation(self.fields, self.rests, self.rows, self.placed)

    def find(self, key: str) -> Sequence[Field]:
        if self._index is None:
            self._index = {}
            for each in self.fields:
                self._index.setdefault(each.key, []).append(each)
        return self._index.get(key) or [each for each in self.fields if each.name == key]

    def outward(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def cte(self, key: str) -> Cte | None:
        return next((each.ctes[key] for each in self.outward() if key in each.ctes), None)

    def entry(self, key: str, qualifiers: Sequence[str] = ()) -> Entry | None:
        for each in self.entries:
            pairs = zip(reversed(qualifiers), reversed(each.qualifiers), strict=False)
            fits = not qualifiers or (each.qualifiers and all(a == b for a, b in pairs))
            if each.key == key and fits:
                return each
        return None


def resolve(
    ctx: Context, scope: Scope, node: exp.Expr, parts: Sequence[exp.Expr], aliases: bool = True
) -> Field:
    """The column, or field of one, that a dotted name stands for. It counts as used."""
    found, used = _qualified(ctx, scope, node, parts) if len(parts) > 1 else (None, 0)
    if found is None:
        found, used = _unqualified(ctx, scope, node, parts, aliases), 1
    for part in parts[used:]:
        name = ctx.rules.column(part)
        found = Field(name, ctx.rules.key(name), member(ctx, found.value, name, node), found.id)
    rebound = found.id is not None and ctx.differs(id(node), found.id)
    if rebound and _aggregates_in_filter(scope, node, found):
        why = f"{_written(parts)} now stands for an outer column, which WHERE cannot aggregate."
        found = found._replace(value=ctx.fail("unknown_column", why, node))
    elif rebound and found.id == _STRING:
        why = f'"{found.name}" raises no error, but is now a string and not a column.'
        found = found._replace(value=found.value.noted([ctx.changed(why, node)]))
    elif rebound:
        sources = [f"{s.table.name}.{s.column}" for s in found.value.links if not s.role]
        other = f", which comes from {sources[0]}" if sources else ""
        why = f"{_written(parts)} raises no error, but now stands for another column{other}."
        found = found._replace(value=found.value.noted([ctx.changed(why, node)]))
    if any(each.line is None for each in found.value.notes):
        value = found.value.noted(())
        value.notes = tuple(e._replace(line=e.line or ctx.line(node)) for e in value.notes)
        found = found._replace(value=value)
    ctx.use(found.value)
    ctx.resolved[id(node)] = found.value
    return found


def _aggregates_in_filter(scope: Scope, node: exp.Expr, found: Field) -> bool:
    """An aggregate of outer columns alone belongs to the outer query."""
    call, query = node.find_ancestor(exp.AggFunc, exp.Select), node.parent_select
    if not (isinstance(call, exp.AggFunc) and query) or isinstance(call.parent, exp.Window):
        return False
    own = any(each.id == found.id for each in (*scope.fields, *scope.aliases.values()))
    filters = isinstance(query.find_ancestor(exp.Where, exp.Select), exp.Where)
    return filters and not own and len(list(call.find_all(exp.Column))) == 1


def member(ctx: Context, holder: Value, name: str, node: exp.Expr) -> Value:
    """A field of a struct. Where the fields are not known, it is computed from the whole."""
    for known, value in (holder.members or {}).items():
        if known.lower() == name.lower():
            ctx.differs((id(node), name), True)
            return value.noted(holder.notes) if holder.notes else value
    if ctx.differs((id(node), name), False):
        return ctx.fail("unknown_column", f"There is no field {name}.", node)
    return Value().absorb(holder, ctx.path(node).raised(TRANSFORMATION))


def column_of(ctx: Context, relation: Relation, name: str, node: exp.Expr, label: str) -> Field:
    found = _offered(ctx, relation.find(ctx.rules.key(name)), relation.rests, name, node)
    if found:
        ctx.resolved.setdefault(id(node), found.value)
    return found or _missing(ctx, name, node, [label], relation.fields)


def _qualified(
    ctx: Context, scope: Scope, node: exp.Expr, parts: Sequence[exp.Expr]
) -> tuple[Field | None, int]:
    lacking: tuple[Entry, str] | None = None
    for level in scope.outward():
        for at in range(min(len(parts) - 2, 2), -1, -1):
            qualifiers = [each.name.lower() for each in parts[:at]]
            entry = level.entry(ctx.rules.key_of(parts[at]), qualifiers)
            if entry is None:
                continue
            name, relation = ctx.rules.column(parts[at + 1]), entry.relation
            known = relation.find(ctx.rules.key(name))
            if found := _offered(ctx, known, relation.rests, name, node):
                return found, at + 2
            if entry.element:
                return Field(name, name, entry.element, entry.key), at + 1
            lacking = lacking or (entry, name)
        if level.find(ctx.rules.key_of(parts[0])):
            return None, 0
        if lacking and not ctx.rules.lenient:
            break
    if lacking is None:
        return None, 0
    entry, name = lacking
    return _missing(ctx, name, node, [entry.label], entry.relation.fields), len(parts)


def _unqualified(
    ctx: Context, scope: Scope, node: exp.Expr, parts: Sequence[exp.Expr], aliases: bool
) -> Field:
    name = ctx.rules.column(parts[0])
    key, word = ctx.rules.key(name), name.lower()
    if aliases and key in scope.preferred:
        return scope.preferred[key]
    for depth, level in enumerate(scope.outward()):
        known, alias = level.find(key), level.aliases.get(key)
        if len(known) == 1:
            ctx.differs((id(node), "depth"), depth)
            return known[0]
        if known:
            return alias or _ambiguous(ctx, name, node, level.entries)
        rests = [each for each in level.rests if key not in each.lacks]
        if ctx.chosen((id(node), "depth")) == depth:
            rests = []  # had an unknown table beside it had the column, the name was ambiguous
        seen = any(key in origin.table.seen for each in rests for origin in each.origins)
        if alias and not seen:  # a column of that name would win, if an unknown table has one
            doubtful = rests and any(not o.table.complete for o in rests[0].origins)
            return alias._replace(value=alias.value.passed(exact=False)) if doubtful else alias
        entry = level.entry(key)
        if entry and (entry.element or not rests or _is_row(node)):
            ctx.expose(entry.relation)
            value = entry.element or entry.relation.whole().passed(Path(rank=TRANSFORMATION))
            if ctx.differs((id(node), "row"), tuple(e.name for e in entry.relation.fields)):
                value = value.noted([ctx.changed(f"The row {name} has other columns.", node)])
            return Field(name, key, value, key)
        if rests:
            if _is_built_in(level, parts[0]):
                break
            certain = len(parts) == 1 and not _offers(level.outer, key)
            return _offered(ctx, (), rests, name, node, certain) or _ambiguous(ctx, name, node)
    sequence = parts[-1].name.lower() in ("nextval", "currval")
    if sequence or (word in _BUILT_IN | _BUILT_IN_OR_COLUMN and not parts[0].args.get("quoted")):
        return Field(name, key, Value(), word)
    if ctx.rules.name == "sqlite" and len(parts) == 1 and f'"{name}"' in ctx.step.statement.text:
        return Field(name, key, Value(type=SqlType("literal", literal=name)), _STRING)
    labels = [each.label for each in scope.entries]
    return _missing(ctx, _written(parts), node, labels, scope.fields)


def _offered(
    ctx: Context,
    known: Sequence[Field],
    rests: Sequence[Rest],
    name: str,
    node: exp.Expr,
    certain: bool = True,
) -> Field | None:
    if known:
        return known[0] if len(known) == 1 else _ambiguous(ctx, name, node)
    key = ctx.rules.key(name)
    rests = [each for each in rests if key not in each.lacks]
    sure = [r for r in rests if any(key in o.table.seen for o in r.origins)]
    if len(sure) == 1 or len(rests) == 1:
        return ctx.take((sure or rests)[0], name, certain or bool(sure))
    if not rests:
        return None
    tables = sorted({origin.table.name.name for each in rests for origin in each.origins})
    message = (
        f"{name} may be a column of {listed(tables, 'or') or 'several tables'}. "
        "Qualify it, or ingest their schemas."
    )
    return Field(name, key, ctx.gap("unresolved_column", message, node), None)


def _offers(scope: Scope | None, key: str) -> bool:
    levels = scope.outward() if scope else ()
    return any(each.find(key) or any(key not in r.lacks for r in each.rests) for each in levels)


def _is_row(node: exp.Expr) -> bool:
    """Whether a name is handed to a function that takes a whole row."""
    call = node.parent
    name = call.name if isinstance(call, exp.Anonymous) else call.key if call else ""
    return "json" in name.lower() and isinstance(call, exp.Func)


def _is_built_in(scope: Scope, identifier: exp.Expr) -> bool:
    word = "" if identifier.args.get("quoted") else identifier.name.lower()
    return word in _BUILT_IN or word == "default" or (word == "level" and scope.hierarchical)


def _ambiguous(ctx: Context, name: str, node: exp.Expr, entries: Sequence[Entry] = ()) -> Field:
    labels = [each.label for each in entries if each.relation.find(ctx.rules.key(name))]
    place = f", in {listed(labels, 'and')}" if labels else ""
    message = f"More than one column is called {name}{place}. Qualify it."
    return Field(name, ctx.rules.key(name), ctx.fail("ambiguous_column", message, node), None)


def _missing(
    ctx: Context, name: str, node: exp.Expr, labels: Sequence[str], others: Sequence[Field]
) -> Field:
    place = f" in {listed(labels, 'or')}" if labels else ""
    message = f"There is no column {name}{place}{cause_of_loss(ctx, node, labels)}."
    if not ctx.alterations and (close := get_close_matches(name, [e.name for e in others], 1, 0.8)):
        message += f" Did you mean {close[0]}?"
    return Field(name, ctx.rules.key(name), ctx.fail("unknown_column", message, node), None)


def _written(parts: Sequence[exp.Expr]) -> str:
    return ".".join(each.name for each in parts)
