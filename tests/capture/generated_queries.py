"""Random queries, each built together with its answer by `brute_force`."""

import random
from dataclasses import dataclass, replace
from itertools import count

from capture import brute_force as model
from capture.brute_force import Cell, Row

COLUMNS = ("c0", "c1", "c2")  # of every table and every query
PLACES = range(len(COLUMNS))
_MOST_ROWS = 60


@dataclass(frozen=True)
class Query:
    sql: str
    rows: list[Row]
    reads: frozenset[str]  # the tables whose rows may arrive
    wide: bool = False  # a frame is less than its partition, so capture may give too many sources


def _is_wide(*queries):
    return any(each.wide for each in queries)


class Generator:
    """Run `setup` first. It makes the tables, and the views of the queries made so far."""

    def __init__(self, seed):
        self._random, self._serial = random.Random(seed), count()
        self._pick = self._random.choice
        self.setup, self.tables, self._named, self._visible = [], {}, {}, []
        for name, size in (("r", 7), ("s", 5), ("t", self._pick((0, 1, 4, 6)))):
            rows = [tuple(self._pick((None, 0, 1, 1, 2, 3)) for _ in PLACES) for _ in range(size)]
            self.tables[name] = rows = rows + rows[1:3]
            self.setup.append(f"CREATE TABLE {name} (c0 INT, c1 INT, c2 INT)")
            values = ", ".join(map(str, rows)).replace("None", "NULL")
            self.setup += [f"INSERT INTO {name} VALUES {values}"] * bool(rows)
            self._named[name] = Query(name, model.stored(name, COLUMNS, rows), frozenset({name}))

    def query(self, depth=3):
        forms = (
            *(self._join, self._filter, self._subquery_filter) * 2,
            *(self._group, self._window, self._combination) * 2,
            *(self._distinct, self._scalar, self._limit, self._cte, self._lateral),
            *(self._using, self._neighbour),
        )
        while True:
            query = self._pick(forms)(depth - 1)
            if len(query.rows) <= _MOST_ROWS and (query.rows or self._random.random() < 0.2):
                return query

    def _source(self, depth):
        """Something to select from, under a new alias, and its columns."""
        alias = f"q{next(self._serial)}"
        if depth <= 0 or self._random.random() < 0.3:
            source = self._pick([*self._named.values(), *self._visible * 3])
        elif self._visible or self._random.random() < 0.8:
            source = self.query(depth)
            source = replace(source, sql=f"({source.sql})")
        else:
            source = self.query(depth)
            self.setup.append(f"CREATE VIEW view_{alias} AS {source.sql}")
            source = replace(source, sql=f"view_{alias}")
        return replace(source, sql=f"{source.sql} {alias}"), [f"{alias}.{c}" for c in COLUMNS]

    def _term(self, names):
        """An expression, and the function that evaluates it on a row."""
        a, b = (self._random.randrange(len(names)) for _ in range(2))
        form = self._pick(("column",) * 4 + ("sum", "default"))

        def evaluate(row):
            x, y = row.cells[a], row.cells[b]
            if form == "sum":
                value = None if None in (x.value, y.value) else x.value + y.value
                return model.computed(value, (x, y))
            return replace(x, value=x.value or 0) if form == "default" else x

        texts = {"sum": f"({names[a]} + {names[b]})", "default": f"coalesce({names[a]}, 0)"}
        return texts.get(form, names[a]), evaluate

    def _condition(self, names):
        """A condition, and the function that gives its truth and the cells that it reads."""
        (text, term), sign = self._term(names), self._pick(list(model.COMPARISONS))
        if self._random.random() < 0.2:
            return f"{text} IS NOT NULL", lambda row: (term(row).value is not None, [term(row)])
        bound = Cell(self._pick((1, 2)))
        return (
            f"{text} {sign} {bound.value}",
            lambda row: (model.compare(sign, term(row), bound), [term(row)]),
        )

    def _select(self, names, rows, last=None):
        """A SELECT list, and the rows under it. `last` is a term for its last column."""
        terms = [self._term(names), self._term(names), last or self._term(names)]
        listed = ", ".join(f"{text} AS {c}" for (text, _), c in zip(terms, COLUMNS, strict=True))
        return listed, [replace(row, cells=tuple(term(row) for _, term in terms)) for row in rows]

    def _input(self, depth):
        """What a block selects from: a source or a join, and now and then a WHERE."""
        source, names = self._joined(depth) if self._random.random() < 0.2 else self._source(depth)
        if self._random.random() < 0.3:
            text, holds = self._condition(names)
            source = replace(source, sql=f"{source.sql} WHERE {text}", rows=_kept(source, holds))
        return source, names

    def _projected(self, source, names, last=None):
        listed, rows = self._select(names, source.rows, last)
        return replace(source, sql=f"SELECT {listed} FROM {source.sql}", rows=rows)

    def _filter(self, depth):
        source, names = self._source(depth)
        text, holds = self._condition(names)
        kept = replace(source, sql=f"{source.sql} WHERE {text}", rows=_kept(source, holds))
        return self._projected(kept, names)

    def _joined(self, depth):
        (left, ours), (right, theirs) = self._source(depth), self._source(depth - 1)
        kind = self._pick(("INNER", "LEFT", "RIGHT", "FULL", "CROSS"))
        a, b, names = self._pick(PLACES), 3 + self._pick(PLACES), ours + theirs
        sign = "=" if kind == "FULL" else self._pick("===<")  # PostgreSQL needs an equality
        more, also = self._condition(names) if self._random.random() < 0.3 else ("TRUE", _always)

        def on(row):
            holds, seen = also(row)
            x, y = row.cells[a], row.cells[b]
            return holds and model.compare(sign, x, y), [x, y, *seen]

        clause = "" if kind == "CROSS" else f" ON {names[a]} {sign} {names[b]} AND {more}"
        rows = model.join(kind, left.rows, right.rows, (3, 3), on if clause else _always)
        sql = f"{left.sql} {kind} JOIN {right.sql}{clause.removesuffix(' AND TRUE')}"
        return Query(sql, rows, left.reads | right.reads, _is_wide(left, right)), names

    def _join(self, depth):
        return self._projected(*self._joined(depth))

    def _using(self, depth):
        (left, ours), (right, theirs) = self._source(depth), self._source(depth - 1)
        kind = self._pick(("INNER", "LEFT", "RIGHT", "FULL"))

        def on(row):
            return model.compare("=", *row.cells[::3]), row.cells[::3]

        def shared(row):
            cells = {"FULL": row.cells[::3], "RIGHT": row.cells[3:4]}.get(kind, row.cells[:1])
            return model.computed(
                next((c.value for c in cells if c.value is not None), None), cells
            )

        rows = model.join(kind, left.rows, right.rows, (3, 3), on)
        sql = f"{left.sql} {kind} JOIN {right.sql} USING (c0)"
        joined = Query(sql, rows, left.reads | right.reads, _is_wide(left, right))
        return self._projected(joined, ours + theirs, ("c0", shared))

    def _inner(self, depth, outer):
        """A subquery's FROM and WHERE, and for an outer row, its rows and the cells that chose."""
        source, names = self._source(depth)
        if self._random.random() < 0.35:
            text, holds = self._condition(names)
            rows = _kept(source, holds)
            return replace(source, sql=f"{source.sql} WHERE {text}"), names, lambda _: (rows, [])
        a, b, sign = self._pick(PLACES), self._pick(PLACES), self._pick(("=", "=", "<", "<>"))

        def matches(row):
            def holds(own):
                return model.compare(sign, own.cells[a], row.cells[b]), [own.cells[a]]

            return _kept(source, holds), [row.cells[b]]

        sql = f"{source.sql} WHERE {names[a]} {sign} {outer[b]}"
        return replace(source, sql=sql), names, matches

    def _aggregated(self, depth, outer):
        """A scalar subquery, and the function that evaluates it on an outer row."""
        inner, names, matches = self._inner(depth, outer)
        function, n = self._pick(list(model.AGGREGATES)), self._pick(PLACES)

        def evaluate(row):
            rows, seen = matches(row)
            cell = model.scalar(model.aggregate(function, [each.cells[n] for each in rows]), rows)
            return replace(cell, indirect=cell.indirect | model.sources(seen))

        return replace(inner, sql=f"(SELECT {function}({names[n]}) FROM {inner.sql})"), evaluate

    def _subquery_condition(self, depth, outer):
        form = self._pick(("IN", "NOT IN", "EXISTS", "NOT EXISTS", "scalar"))
        a, b = self._pick(PLACES), self._pick(PLACES)
        if form == "scalar":
            inner, value = self._aggregated(depth, outer)
            sign = self._pick(list(model.COMPARISONS))

            def compared(row):
                cells = [row.cells[a], value(row)]
                return model.compare(sign, *cells), cells

            return replace(inner, sql=f"{outer[a]} {sign} {inner.sql}"), compared
        inner, names, matches = self._inner(depth, outer)

        def holds(row):
            rows, seen = matches(row)
            if "EXISTS" in form:
                return bool(rows) == (form == "EXISTS"), [*rows * (form == "EXISTS"), *seen]
            truths = [model.compare("=", row.cells[a], each.cells[b]) for each in rows]
            hits = [each for each, truth in zip(rows, truths, strict=True) if truth]
            hits *= form == "IN"
            seen = [*seen, row.cells[a], *hits, *(each.cells[b] for each in hits)]
            return bool(hits) if form == "IN" else all(each is False for each in truths), seen

        start = f"{form} (SELECT 1" if "EXISTS" in form else f"{outer[a]} {form} (SELECT {names[b]}"
        return replace(inner, sql=f"{start} FROM {inner.sql})"), holds

    def _subquery_filter(self, depth):
        source, names = self._source(depth)
        inner, first = self._subquery_condition(depth - 1, names)
        word, (text, second) = self._pick(("", "", "AND", "OR")), self._condition(names)

        def holds(row):
            truths, seen = zip(
                *(each(row) for each in [first, second][: 1 + bool(word)]), strict=True
            )
            return (any if word == "OR" else all)(truths), [each for part in seen for each in part]

        sql = f"{source.sql} WHERE {inner.sql}" + f" {word} {text}" * bool(word)
        wide = _is_wide(source, inner)
        return self._projected(Query(sql, _kept(source, holds), source.reads, wide), names)

    def _scalar(self, depth):
        source, names = self._source(depth)
        inner, value = self._aggregated(depth - 1, names)
        source = replace(source, wide=_is_wide(source, inner))
        return self._projected(source, names, (inner.sql, value))

    def _lateral(self, depth):
        source, outer = self._source(depth)
        inner, names, matches = self._inner(depth - 1, outer)
        kind, alias, rows = self._pick(("INNER", "LEFT")), f"q{next(self._serial)}", []
        for row in source.rows:
            found, seen = matches(row)
            rows += model.join(kind, [model.influenced(row, seen)], found, (3, 3), _always)
        sql = f"{source.sql} {kind} JOIN LATERAL (SELECT {', '.join(names)} FROM {inner.sql})"
        joined = Query(
            f"{sql} {alias} ON TRUE", rows, source.reads | inner.reads, _is_wide(source, inner)
        )
        return self._projected(joined, outer + [f"{alias}.{c}" for c in COLUMNS])

    def _group(self, depth):
        source, names = self._input(depth)
        keys = self._random.sample(range(len(names)), self._pick((0, 1, 1, 2)))
        groups = list(model.groups(source.rows, keys).values()) if keys else [source.rows]
        texts, rows = [names[n] for n in keys], [model.collapsed(each, keys) for each in groups]
        while len(texts) < 4:  # the last is for HAVING
            text, term = self._term(names)
            function, once = self._pick([*model.AGGREGATES, "rows"]), self._random.random() < 0.2
            call = f"{function}({'DISTINCT ' * once}{text})"
            texts.append("count(*)" if function == "rows" else call)
            for n, group in enumerate(groups):
                if function == "rows":
                    cell = Cell(len(group))
                else:
                    cell = model.aggregate(function, list(map(term, group)), distinct=once)
                rows[n] = replace(rows[n], cells=(*rows[n].cells, cell))
        listed = ", ".join(f"{text} AS {c}" for text, c in zip(texts, COLUMNS, strict=False))
        sql = f"SELECT {listed} FROM {source.sql}"
        sql += f" GROUP BY {', '.join(texts[: len(keys)])}" if keys else ""
        if self._random.random() < 0.4:
            text, holds = self._condition(texts)
            sql, rows = f"{sql} HAVING {text}", _kept(replace(source, rows=rows), holds)
        return replace(source, sql=sql, rows=[replace(r, cells=r.cells[:3]) for r in rows])

    def _window(self, depth):
        source, names = self._input(depth)
        keys = self._random.sample(range(len(names)), self._pick((0, 1, 1)))
        by, n = self._pick(PLACES), self._pick(PLACES)
        form = self._pick(("whole", "whole", "running", "rank", "dense_rank"))
        function, partitions = self._pick(list(model.AGGREGATES)), model.groups(source.rows, keys)

        def place(row):
            return model.order([row.values[by]])

        def evaluate(row):
            rows = partitions[tuple(row.values[key] for key in keys)]
            deciding = keys if form == "whole" else [*keys, by]
            if form == "running":
                rows = [each for each in rows if place(each) <= place(row)]
            seen = model.sources([each.cells[key] for each in rows for key in deciding])
            if "rank" in form:
                before = [each.values[by] for each in rows if place(each) < place(row)]
                rank = 1 + len(before if form == "rank" else set(before))
                return Cell(rank, indirect=model.sources(rows) | seen)
            cell = model.scalar(model.aggregate(function, [each.cells[n] for each in rows]), rows)
            return replace(cell, indirect=cell.indirect | seen)

        over = [f"PARTITION BY {names[key]}" for key in keys]
        over += [f"ORDER BY {names[by]} NULLS LAST"] * (form != "whole")
        call = f"{form}()" if "rank" in form else f"{function}({names[n]})"
        source = replace(source, wide=source.wide or form == "running")
        return self._projected(source, names, (f"{call} OVER ({' '.join(over)})", evaluate))

    def _neighbour(self, depth):
        """row_number or lag. They need a total order, so equal rows are merged first."""
        source, names = self._source(depth)
        alias = names[0].partition(".")[0]
        sql, rows = f"(SELECT DISTINCT * FROM {source.sql}) {alias}", model.distinct(source.rows)
        rows.sort(key=lambda row: model.order(row.values))
        partitions, is_lag = model.groups(rows, [0]), self._random.random() < 0.5

        def evaluate(row):
            peers = partitions[row.values[:1]]
            at = peers.index(row)
            if not is_lag:
                return Cell(at + 1, indirect=model.sources(peers))
            return model.scalar(peers[at - 1].cells[2], [peers[at - 1]]) if at else Cell(None)

        over = f"PARTITION BY {names[0]} ORDER BY {names[1]} NULLS LAST, {names[2]} NULLS LAST"
        call = f"{f'lag({names[2]})' if is_lag else 'row_number()'} OVER ({over})"
        return self._projected(replace(source, sql=sql, rows=rows), names, (call, evaluate))

    def _distinct(self, depth):
        query = self._projected(*self._input(depth))
        sql = query.sql.replace("SELECT", "SELECT DISTINCT", 1)
        return replace(query, sql=sql, rows=model.distinct(query.rows))

    def _combination(self, depth):
        left, right = (self._projected(*self._input(depth - n)) for n in range(2))
        operation = self._pick(("UNION ALL", "UNION", "INTERSECT", "EXCEPT"))
        reads = left.reads if operation == "EXCEPT" else left.reads | right.reads
        rows = model.combine(operation, left.rows, right.rows)
        return Query(f"{left.sql} {operation} {right.sql}", rows, reads, _is_wide(left, right))

    def _limit(self, depth):
        """It never cuts between equal rows, of which the database could keep either."""
        query = self._projected(*self._input(depth))
        rows = sorted(query.rows, key=lambda row: model.order(row.values))
        cuts = [n for n in range(1, len(rows)) if rows[n - 1].values != rows[n].values]
        start, end = sorted(self._random.sample([0, 0, *cuts, len(rows) + 1], 2))
        by = ", ".join(f"{n + 1} NULLS LAST" for n in PLACES)
        sql = f"{query.sql} ORDER BY {by} LIMIT {end - start}" + f" OFFSET {start}" * bool(start)
        return replace(query, sql=sql, rows=[model.influenced(r, r.cells) for r in rows[start:end]])

    def _cte(self, depth):
        body, name = self.query(max(depth, 1)), f"cte{next(self._serial)}"
        self._visible.append(replace(body, sql=name))
        query = self._pick((self._join, self._subquery_filter, self._combination))(depth - 1)
        self._visible.pop()
        return replace(query, sql=f"WITH {name} AS ({body.sql}) {query.sql}")


def _always(_):
    return True, []


def _kept(query, holds):
    judged = ((row, *holds(row)) for row in query.rows)
    return [model.influenced(row, seen) for row, truth, seen in judged if truth]
