"""UPDATE, MERGE and upserts as queries, each of which foretells some of the rows to be written."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from .engines import Entry
from .filling import filled, source_of
from .ledger import State
from .model import UntraceableError
from .reading import TARGET
from .step import Step

Values = dict[str, exp.Expr]


class Branch(NamedTuple):
    query: exp.Select  # the values of `columns`, then the row's id if it updates
    updates: bool
    columns: tuple[str, ...]
    unforetold: tuple[str, ...]  # those that it sets from no row, as DEFAULT and nextval() do


class Branches:
    def __init__(self, step: Step, entry: Entry, before: State, tree: exp.Expr) -> None:
        self._step, self._entry, self._before, self._tree = step, entry, before, tree
        self._names = before.scan.names
        self._table = tree.this.find(exp.Table).copy()
        self._alias = (self._table.args.get("alias") or self._table).this
        if not self._table.alias:
            self._tree = _by_alias(tree, self._table)
        self._table.set("alias", exp.TableAlias(this=self._alias.copy()))

    def all(self) -> list[Branch]:
        tree = self._tree
        if isinstance(tree, exp.Update):
            source, where = tree.args.get("from_"), tree.args.get("where")
            rows = self._joined(source and source.this).where(where.this if where else None)
            return [self._branch(rows, self._assigned(tree.expressions), updates=True)]
        return list(self._insert(tree) if isinstance(tree, exp.Insert) else self._merge(tree))

    def _merge(self, tree: exp.Expr) -> Iterator[Branch]:
        source = tree.args["using"]
        on = tree.args.get("on") or self._equal(source, [e.name for e in tree.args["using_cond"]])
        earlier: dict[tuple[bool, bool], list[exp.Expr]] = {}
        for when in tree.args["whens"].expressions:
            matched, by_source = bool(when.args["matched"]), bool(when.args.get("source"))
            if matched:
                rows = self._joined(source, on)
            elif by_source:
                rows = self._joined(None).where(_none(_from(source), on))
            else:
                rows = _from(source).where(_none(_from(self._table), on))
            passed, condition = earlier.setdefault((matched, by_source), []), when.args["condition"]
            rows = rows.where(*passed, condition)
            failed = exp.Is(this=exp.paren(condition or exp.true()), expression=exp.true())
            passed.append(exp.not_(failed))
            action = when.args["then"]
            if isinstance(action, exp.Update | exp.Insert):
                values = self._action(action, source)
                yield self._branch(rows, values, updates=isinstance(action, exp.Update))

    def _action(self, action: exp.Expr, source: exp.Expr) -> Values:
        by_name = action.find(exp.Alias) is not None  # so sqlglot reads INSERT BY NAME
        if isinstance(action, exp.Update):
            first = next(iter(action.expressions), None)
            by_name = isinstance(first, exp.EQ) and first.this.is_star
            if first and not first.is_star and not by_name:
                return self._assigned(action.expressions)
        elif action.expression:
            listed = action.this.expressions if action.this else ()
            names = [self._step.spelled(each, self._names) for each in listed] or self._names
            return dict(zip(names, action.expression.expressions, strict=False))
        elif _is_default(action.find(exp.Column)):
            return {}
        given = self._columns_of(source)
        names = self._names
        if by_name:
            names = [self._step.spelled(exp.to_identifier(each), names) for each in given]
        return dict(zip(names, (_column(source, each) for each in given), strict=False))

    def _insert(self, tree: exp.Insert) -> Iterator[Branch]:
        source, names = self._excluded(tree)
        everything: Values = {name: _column(source, name) for name in names}
        conflict, rows = tree.args.get("conflict"), _from(source)
        replaces = str(tree.args.get("alternative")).upper() == "REPLACE"
        if replaces or (conflict and conflict.expressions):
            listed = conflict.args.get("conflict_keys") if conflict else None
            keys = [self._step.spelled(each.this, self._names) for each in listed or ()]
            keys = keys or self._step.engine.primary_key(self._entry)
            if not keys or not set(keys) <= set(names):
                raise UntraceableError("the key on which it may conflict is not among its values")
            on = self._equal(source, keys)
            values, matches = everything, self._joined(source, on)
            if conflict:
                conflict = self._qualified(conflict.copy())
                values, where = self._assigned(conflict.expressions), conflict.args.get("where")
                matches = matches.where(where.this if where else None)
            yield self._branch(matches, values, updates=True)
            rows = rows.where(_none(_from(self._table), on))
        yield self._branch(rows, everything, updates=False)

    def _excluded(self, tree: exp.Insert) -> tuple[exp.Subquery, list[str]]:
        """The rows that an INSERT offers, under the names of the columns that they fill."""
        step, query = self._step, source_of(tree)
        if isinstance(query, exp.Values):
            rows = [row.expressions for row in query.expressions]
            names = filled(step, tree, self._before, self._entry, [""] * len(rows[0]))
            given = [i for i in range(len(names)) if not any(self._aside(r[i]) for r in rows)]
            names = [names[index] for index in given]
            rows = [list(map(self._typed, (row[i] for i in given), names)) for row in rows]
            query = exp.Values(expressions=[exp.Tuple(expressions=row) for row in rows])
            if query.find(exp.Query):
                query = exp.select(*rows[0])
                for row in rows[1:]:
                    query = exp.union(query, exp.select(*row), distinct=False, copy=False)
            else:
                query = _from(exp.alias_(query, "_rows", table=True)).select("*")
        else:
            given = step.engine.describe(query.sql(step.engine.dialect))
            names = filled(step, tree, self._before, self._entry, [each.name for each in given])
        columns = [exp.to_identifier(name, quoted=True) for name in names]
        alias = exp.TableAlias(this=exp.to_identifier("excluded"), columns=columns)
        return exp.Subquery(this=query, alias=alias), names

    def _typed(self, value: exp.Expr, name: str) -> exp.Expr:
        """A literal has no type until it meets its column's."""
        if value.find(exp.Query):
            return value
        type = self._before.scan.columns[self._names.index(name)].type or ""
        dialect = self._step.engine.dialect
        return exp.Cast(this=value, to=exp.DataType.build(type, dialect=dialect, udt=True))

    def _qualified(self, conflict: exp.Expr) -> exp.Expr:
        """A bare name is the target's, and not that of the row that was offered."""
        parts = [*(each.expression for each in conflict.expressions), conflict.args.get("where")]
        for column in [each for part in parts if part for each in part.find_all(exp.Column)]:
            if not (column.table or column.find_ancestor(exp.Query) or _is_default(column)):
                column.set("table", self._alias.copy())
        return conflict

    def _assigned(self, assignments: Sequence[exp.Expr]) -> Values:
        values: Values = {}
        for each in assignments:
            names, given = each.this, each.expression
            if not isinstance(names, exp.Tuple):
                pairs = [(names.unnest(), given)]
            elif isinstance(given, exp.Subquery) and isinstance(given.this, exp.Select):
                parts = (given.this.select(e, append=False) for e in given.this.expressions)
                pairs = list(zip(names.expressions, (e.subquery() for e in parts), strict=False))
            else:
                pairs = list(zip(names.expressions, given.expressions, strict=False))
            if not pairs or not all(isinstance(e, exp.Column) and not e.table for e, _ in pairs):
                raise UntraceableError("it sets part of a column")
            values |= {self._step.spelled(name, self._names): value for name, value in pairs}
        return values

    def _branch(self, rows: exp.Select, values: Values, *, updates: bool) -> Branch:
        engine = self._step.engine
        foretold = {name: value for name, value in values.items() if not self._aside(value)}
        selects = [value.copy() for value in foretold.values()]
        if updates:
            id = engine.row_id(self._entry)(self._alias.sql(engine.dialect))
            selects.append(sqlglot.parse_one(id, read=engine.dialect))
            for node in selects[-1].walk():
                node.meta.pop("line", None)
        named = [
            exp.Alias(this=e, alias=exp.to_identifier(f"_v{n}")) for n, e in enumerate(selects)
        ]
        query = rows.select(*(named or ["1"]))
        if (ctes := self._tree.args.get("with_")) and not isinstance(self._tree, exp.Insert):
            query.set("with_", ctes.copy())
        if self._step.reading.is_volatile(query):
            raise UntraceableError("it calls a function that may not give the same answer twice")
        unforetold = tuple(name for name in values if name not in foretold)
        return Branch(query, updates, tuple(foretold), unforetold)

    def _aside(self, value: exp.Expr) -> bool:
        """Whether a value comes from no row, and must not be evaluated a second time."""
        if _is_default(value):
            return True
        return not value.find(exp.Column, exp.Query) and self._step.reading.is_volatile(value)

    def _joined(self, source: exp.Expr | None, on: exp.Expr | None = None) -> exp.Select:
        """The target comes last, so that it takes no part in the source's own joins."""
        target = self._table.copy()
        target.meta[TARGET] = True
        if source is None:
            return _from(target)
        rows = _from(source)
        rows.append("joins", exp.Join(this=target, on=on.copy() if on else None))
        return rows

    def _equal(self, source: exp.Expr, names: Sequence[str]) -> exp.Expr:
        return exp.and_(*(_column(self._table, e).eq(_column(source, e)) for e in names))

    def _columns_of(self, source: exp.Expr) -> list[str]:
        query = _from(source).select("*")
        query.set("with_", (ctes := self._tree.args.get("with_")) and ctes.copy())
        engine = self._step.engine
        return [each.name for each in engine.describe(query.sql(engine.dialect))]


def _by_alias(tree: exp.Expr, target: exp.Table) -> exp.Expr:
    """The target is given its own name as an alias, so its columns must lose their schema."""
    tree = tree.copy()
    for column in tree.find_all(exp.Column):
        is_targets = column.table.lower() == target.name.lower()
        if is_targets and column.db and column.db.lower() == (target.db or column.db).lower():
            column.set("db", None)
            column.set("catalog", None)
    return tree


def _from(source: exp.Expr) -> exp.Select:
    first = source.copy()
    joins = first.args.pop("joins", None)
    return exp.Select(from_=exp.From(this=first), joins=joins)


def _none(rows: exp.Select, condition: exp.Expr) -> exp.Expr:
    return exp.Not(this=exp.Exists(this=rows.select("1").where(condition)))


def _column(source: exp.Expr, name: str) -> exp.Column:
    owner = (source.args.get("alias") or source).this
    table = owner.copy() if isinstance(owner, exp.Identifier) else None
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=table)


def _is_default(value: exp.Expr | None) -> bool:
    if isinstance(value, exp.Column):
        return not value.table and not value.this.args.get("quoted") and _is_default(value.this)
    return isinstance(value, exp.Var | exp.Identifier) and value.name.upper() == "DEFAULT"
