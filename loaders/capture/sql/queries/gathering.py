"""Evaluating the steps in which a row comes from many: groups and windows."""

from dataclasses import replace

from ...model import Flow, Hop, Relation
from ..model import UntraceableError
from .parents import Parent, Rows, query, same
from .plans import Group, Names, Window, reads_of
from .running import Outer, Run
from .storing import stored
from .writing import window_of


def run_group(run: Run, plan: Group, wanted: Names, outer: Outer | None) -> Rows:
    """Each group lists its members' ids, so nothing is joined back by value."""
    if outer and outer.relation and plan.sets:
        raise UntraceableError("a lateral subquery has grouping sets")
    aggregates = {name: each for name, each in plan.aggregates.items() if name in wanted}
    below = reads_of(each.term for each in aggregates.values()).union(plan.keys)
    rows = run.rows(plan.input, below, outer)
    own = wanted & plan.gives | ({outer.key} if outer else set())
    feeds: dict[str, dict[str, tuple[Flow, ...]]] = {"": same(own.intersection(plan.keys))}
    for name, aggregate in aggregates.items():
        for test, flows in aggregate.feeds.items():
            feeds.setdefault(test, {})[name] = flows

    lists: dict[str, tuple[str, Parent]] = {}
    hops: list[Hop] = []
    for parent in rows.parents:
        parent = parent.deciding(map(Flow, plan.keys), "group_by")
        for test, columns in feeds.items():
            cells = {name: it for name, flows in columns.items() if (it := parent.follow(flows))}
            if test and not cells:
                continue
            fed = replace(parent, cells=cells, decides=() if test else parent.decides)
            if parent.id:
                lists[run.ctx.name("l")] = test, fed
            else:
                hops.append(fed.hop(cells, None, None, run.store.drops(fed)))
    more = [
        f"array_agg({parent.id}){test and f' FILTER (WHERE {test})'} AS {name}"
        for name, (test, parent) in lists.items()
    ]
    key = outer.key if outer else ""
    table, id = run.store.numbered(
        run.write.group(plan, rows.sql, own, more + [key] * bool(key), key)
    )
    unnested = ", ".join([id, *(f"unnest({name})" for name in lists)])
    groups, *found = run.ctx.db.integers(f"SELECT {unnested} FROM {table}")
    for (test, parent), ids in zip(lists.values(), found, strict=True):
        some = slice(None) if ids.min(initial=0) >= 0 else ids >= 0
        drops = () if test else run.store.drops(parent)
        hops.append(parent.hop(parent.cells, groups[some], parent.positions(ids[some]), drops))
    if plan.sets:  # a grand total may have no members
        size = int(run.ctx.db.integers(f"SELECT count(*) FROM {table}")[0][0])
    else:
        size = int(groups.max(initial=-1)) + 1 if plan.keys or outer else 1
    result = stored(table, id, Relation(size, tuple(sorted(own)), tuple(hops)))
    return _for_each(run, plan, result, wanted, outer) if outer else result


def _for_each(run: Run, plan: Group, groups: Rows, wanted: Names, outer: Outer) -> Rows:
    """With the outer row's columns, and with a row for it even if it has nothing to aggregate."""
    outers = run.outer_rows(outer)
    counts = {name for name, each in plan.aggregates.items() if each.counts}
    columns = [f"coalesce({it}, 0) AS {it}" if it in counts else it for it in sorted(wanted)]
    join = "JOIN" if plan.keys else "LEFT JOIN"
    rest = f"FROM {outers.sql} o {join} {groups.sql} g USING ({outer.key})"
    return Rows(query([*columns, *outers.ids, *groups.ids], rest), outers.parents + groups.parents)


def run_window(run: Run, plan: Window, wanted: Names, outer: Outer | None) -> Rows:
    """A relation of partitions stands between the rows and the values that come from them."""
    calls = {name: call for name, call in plan.calls.items() if name in wanted}
    if not calls:
        return run.rows(plan.input, wanted, outer)
    key = outer.key if outer else None
    passed = wanted.difference(calls)
    below = sorted(passed | reads_of(call.term for call in calls.values()))
    rows = run.rows(plan.input, frozenset(below), outer)
    if any(call.kind == "row" for call in calls.values()):
        rows = run.store.store(rows, below)

    finders: dict[str, str] = {}  # SQL for the partition, or the row, that a value comes from
    found_by: dict[str, str] = {}
    for name, call in calls.items():
        if call.kind == "row":
            sql = f"{call.pick.replace(chr(0), rows.ids[0])} {window_of(call, key)}"
        elif partition := ", ".join(filter(None, (key, *call.partition))):
            sql = f"dense_rank() OVER (ORDER BY {partition}) - 1"
        else:
            sql = "0"
        if call.kind != "none":
            found_by[name] = finders.setdefault(sql, run.ctx.name("w"))
    columns = [f"{it.term.sql} {window_of(it, key)} AS {name}" for name, it in calls.items()]
    columns += (f"{sql} AS {name}" for sql, name in finders.items())
    sql = query([*sorted(passed), *rows.ids, *columns], f"FROM {rows.sql} q")
    table, id = run.store.numbered(sql)

    size, hops = run.store.hops(table, id, rows, below)
    inputs = Relation(size, tuple(below), tuple(hops))
    _, numbers = run.store.ordered(table, id, list(finders.values()))
    found = dict(zip(finders.values(), numbers, strict=True))
    # When a subquery is evaluated again, ties may fall another way.
    certain = not (outer and not outer.relation) or all(it.kind == "whole" for it in calls.values())
    own = same(passed) | {name: call.own for name, call in calls.items() if call.own}
    hops = [Hop(inputs, cells=own, exact=certain)]
    for name, finder in found_by.items():
        call, numbers = calls[name], found[finder]
        cells = {name: call.term.flows}
        if call.kind == "row":
            hops.append(Hop(rows.parents[0].relation, None, numbers, cells, incidental=True))
            continue
        members = Hop(inputs, numbers, None, cells)
        partitions = Relation(int(numbers.max(initial=-1)) + 1, (name,), (members,))
        hop = Hop(
            partitions, None, numbers, same([name]), incidental=True, exact=call.kind != "frame"
        )
        hops.append(replace(hop, influence="window") if call.kind == "rank" else hop)
    return stored(table, id, Relation(size, tuple(sorted(wanted)), tuple(hops)))
