"""Evaluating the steps in which a row comes from many: groups and windows."""

from dataclasses import replace

from ...model import Flow, Hop, Relation, passed_on
from ..model import UntraceableError
from .parents import Rows, query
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
    feeds: dict[str, dict[str, tuple[Flow, ...]]] = {"": passed_on(own.intersection(plan.keys))}
    for name, aggregate in aggregates.items():
        for test, flows in aggregate.feeds.items():
            feeds.setdefault(test, {})[name] = flows

    parents, more = [], [outer.key] if outer else []
    for parent in rows.parents:
        whole = parent.deciding(map(Flow, plan.keys), "group_by")
        for test, columns in feeds.items():
            cells = {name: it for name, flows in columns.items() if (it := parent.follow(flows))}
            if test and not cells:
                continue
            fed = replace(parent, decides=(), origin=None, tests=(), reasons=()) if test else whole
            if parent.id:
                fed = replace(fed, id=run.ctx.name("l"), many=True)
                more.append(
                    f"array_agg({parent.id}){test and f' FILTER (WHERE {test})'} AS {fed.id}"
                )
            parents.append(replace(fed, cells=cells))
    sql = run.write.group(plan, rows.sql, own, more, outer.key if outer else "")
    groups = Rows(sql, tuple(parents))
    if outer or plan.sets:  # HAVING on a key of grouping sets is no test of the members
        groups = run.store.store(groups, sorted(own))
    return _for_each(run, plan, groups, wanted, outer) if outer else groups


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

    # What finds the row, or the partition, that a value comes from. Partitions are numbered
    # afterwards, since another window beside the user's could change the order of the rows.
    columns = [f"{it.term.sql} {window_of(it, key)} AS {name}" for name, it in calls.items()]
    finders: dict[str, str] = {}
    for name, call in calls.items():
        partition = [each for each in (key, *call.partition) if each]
        if call.kind == "row":
            finders[name] = run.ctx.name("w")
            pick = call.pick.replace("\0", rows.ids[0])
            columns.append(f"{pick} {window_of(call, key)} AS {finders[name]}")
        elif call.kind != "none":
            columns += partition
            number = f"dense_rank() OVER (ORDER BY {', '.join(partition)}) - 1"
            finders[name] = number if partition else "0"
    table, id = run.store.numbered(
        query([*sorted(passed), *rows.ids, *columns], f"FROM {rows.sql} q")
    )
    size, hops = run.store.hops(table, id, rows, below)
    inputs = Relation(size, tuple(below), tuple(hops))
    distinct = list(dict.fromkeys(finders.values()))
    found = dict(zip(distinct, run.store.ordered(table, id, distinct)[1], strict=True))
    # When a subquery is evaluated again, ties may fall another way.
    certain = not (outer and not outer.relation) or all(it.kind == "whole" for it in calls.values())
    own = passed_on(passed) | {name: call.own for name, call in calls.items() if call.own}
    hops = [Hop(inputs, cells=own, exact=certain)]
    for name, finder in finders.items():
        call, numbers = calls[name], found[finder]
        cells = {name: call.term.flows}
        if call.kind == "row":
            hops.append(Hop(rows.parents[0].relation, None, numbers, cells, incidental=True))
            continue
        members = Hop(inputs, numbers, None, cells)
        partitions = Relation(int(numbers.max(initial=-1)) + 1, (name,), (members,))
        hop = Hop(
            partitions,
            None,
            numbers,
            passed_on([name]),
            incidental=True,
            exact=call.kind != "frame",
        )
        hops.append(replace(hop, influence="window") if call.kind == "rank" else hop)
    return stored(table, id, Relation(size, tuple(sorted(wanted)), tuple(hops)))
