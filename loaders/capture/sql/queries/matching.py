"""Finding the rows behind a subquery in an expression, for the outer rows that were kept.

Outer rows that give the subquery the same values share one set of its rows, so the pairs grow
with the sum of the two sides and not with their product.
"""

import numpy as np

from ...model import Flow, Positions, Relation
from .parents import Parent, query
from .plans import Shared, Subquery
from .running import Outer, Run


def subquery_hop(
    run: Run, subquery: Subquery, table: str, id: str, size: int
) -> tuple[Parent, Positions]:
    """The relation of those sets, and which of them each row of `table` has."""
    assert subquery.matches
    free, key = sorted(subquery.matches.free), run.ctx.name("k")
    wanted = frozenset(subquery.columns)
    if free:
        number = f"dense_rank() OVER (ORDER BY {', '.join(free)}) - 1 AS {key}"
        keyed = f"(SELECT {id}, {number}, {', '.join(free)} FROM {table}) q"
        _, [sets] = run.store.ordered(keyed, id, [key])
        sql = f"(SELECT DISTINCT {key}, {', '.join(free)} FROM {keyed})"
        rows = run.rows(subquery.matches, wanted, Outer(sql, key, frozenset(free)))
    else:
        sets = np.zeros(size, np.int64)
        rows = run.rows(subquery.matches, wanted)
    if isinstance(subquery.matches, Shared):
        size = rows.parents[0].relation.size
        owners, found = np.zeros(size, np.int64), [np.arange(size)]
    else:
        listed = query([key if free else "0", *rows.ids], f"FROM {rows.sql} q")
        owners, *found = run.ctx.db.integers(listed[1:-1])
    ids = dict(zip(rows.ids, found, strict=True))
    flows = {subquery.name: [Flow(name) for name in subquery.columns] or [Flow(None)]}
    hops = []
    for parent in rows.parents:
        parent = parent.computing(flows).dropping([subquery.reason] * bool(free))
        members = parent.positions(ids[parent.id]) if parent.id else owners
        some = members >= 0
        hops.append(parent.hop(flows, owners[some], members[some], run.store.drops(parent)))
    relation = Relation(int(sets.max(initial=-1 if free else 0)) + 1, tuple(flows), tuple(hops))
    return Parent(relation, key, {subquery.name: (Flow(subquery.name),)}), sets
