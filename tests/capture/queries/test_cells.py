"""Which cells a value comes from, and whether that may be too many."""

import pytest

PIVOT = """
SELECT sum(CASE WHEN month = 1 THEN amount END), sum(amount) FILTER (WHERE month = 2),
       sum(CASE month WHEN 1 THEN 1 ELSE 0 END), sum(CASE WHEN id = 0 THEN month ELSE amount END),
       count(*), min(CASE WHEN id = 0 THEN amount ELSE 0 END)
FROM o WHERE cid = 0
"""


def test_a_conditional_aggregate_has_only_the_rows_that_fed_it(shop):
    answer = shop.trace(PIVOT)
    assert [answer.cells(0, at) for at in range(6)] == [
        *("o0.amount", "o1.amount", "o0.*", "o0.month o1.amount", "o0.* o1.*", "o0.amount o1.*")
    ]
    assert all(answer.exact(0, at) for at in range(6))
    assert answer.lineage() == ["o0 o1"]


@pytest.mark.parametrize("shop_engine", ["duckdb"], indirect=True)
@pytest.mark.parametrize(
    "pivot",
    [
        "(PIVOT o ON month USING sum(amount) GROUP BY cid)",
        "(PIVOT o ON month IN (1, 2) USING sum(amount) AS s GROUP BY cid)",
        "(SELECT cid, month, amount FROM o) PIVOT (sum(amount) FOR month IN (1 AS jan, 2)) p",
    ],
)
def test_each_cell_of_a_pivot_has_its_own_rows(shop, pivot):
    answer = shop.trace(f"SELECT * FROM {pivot} ORDER BY cid")
    assert [[answer.cells(row, at) for at in (1, 2)] for row in range(3)] == [
        ["o0.amount", "o1.amount"],
        ["o2.amount", "o3.amount"],
        ["o4.amount", ""],
    ]


@pytest.mark.parametrize("shop_engine", ["duckdb"], indirect=True)
@pytest.mark.parametrize(
    "sql", ["UNPIVOT c ON id, boss INTO NAME k VALUE v", "FROM c UNPIVOT (v FOR k IN (id, boss))"]
)
def test_each_value_of_an_unpivot_has_its_own_cell(shop, sql):
    answer = shop.trace(sql)
    found = [answer.cells(row, 2) for row in range(5)]
    assert found == ["c0.id", "c1.id", "c1.boss", "c2.id", "c2.boss"]


def test_a_self_join_keeps_its_sides_apart(shop):
    answer = shop.trace("SELECT w.name, m.name FROM c w JOIN c m ON w.boss = m.id WHERE w.id = 2")
    assert [answer.cells(0, at) for at in range(2)] == ["c2.name", "c0.name"]
    assert {link.via for link in answer.links} == {"w", "m"}


@pytest.mark.parametrize(
    ("sql", "cells", "exact"),
    [
        ("SELECT amount * month FROM o WHERE id = 1", "o1.amount o1.month", True),
        ("SELECT coalesce(cid, amount) FROM o WHERE id = 1", "o1.amount o1.cid", False),
        ("SELECT CASE WHEN id = 1 THEN amount END FROM o WHERE id = 1", "o1.amount", False),
        ("SELECT cid FROM o JOIN b USING (cid) ORDER BY o.id, b.id", "o2.cid", True),
        ("SELECT total FROM totals WHERE cid = 0", "o0.amount o1.amount", True),
        ("SELECT name FROM c WHERE id = 1 UNION SELECT 'Bo' FROM b", "c1.name", True),
        (
            "SELECT (SELECT cid + boss FROM b WHERE b.id = c.id) FROM c WHERE id = 2",
            "b2.cid c2.boss",
            True,
        ),
        ("SELECT (SELECT boss FROM b WHERE b.id = 0) FROM c WHERE id = 2", "c2.boss", True),
        ("SELECT v FROM c, LATERAL (SELECT boss + 1 AS v) x WHERE id = 2", "c2.boss", True),
        ("SELECT v FROM c, unnest(ARRAY[boss]) x(v) WHERE id = 2", "c2.boss", True),
        ("SELECT lead(cid, 2) OVER (ORDER BY id) FROM b ORDER BY id", "b2.cid", True),
        ("SELECT sum(cid) OVER (PARTITION BY cid) FROM b ORDER BY id", "b0.cid b1.cid", True),
        ("SELECT sum(cid) OVER (ORDER BY id) FROM b ORDER BY id", "b0.cid b1.cid b2.cid", False),
        (
            "SELECT (SELECT cid FROM b WHERE cid = c.id ORDER BY cid LIMIT 1) FROM c WHERE id = 1",
            "b0.cid b1.cid",
            False,
        ),
    ],
)
def test_the_cells_behind_the_first_value(shop, sql, cells, exact):
    answer = shop.trace(sql)
    assert (answer.cells(0, 0), answer.exact(0, 0)) == (cells, exact)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id FROM c WHERE id NOT IN (SELECT cid FROM b) ORDER BY 1",
        "SELECT id FROM c WHERE NOT EXISTS (SELECT 1 FROM b WHERE cid = c.id) ORDER BY 1",
        "SELECT id FROM c EXCEPT SELECT cid FROM b ORDER BY 1",
    ],
)
def test_what_only_keeps_rows_out_is_an_influence_with_no_edge(shop, sql):
    [link] = [it for it in shop.trace(sql).links if it.parent.dataset.name.endswith(".b")]
    assert link.influence == "filter"
    assert {flow.column for flow in link.flows.decides} == {"cid"}
    assert len(link.edges.rows.near) == 0


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT sum(n) OVER () FROM big",
        "SELECT n FROM big WHERE n >= (SELECT min(n) FROM big)",
        "SELECT n FROM big WHERE n % 2 IN (SELECT n % 2 FROM big)",
        "SELECT n FROM big x WHERE EXISTS (SELECT 1 FROM big WHERE odd = x.odd)",
    ],
)
def test_pairs_grow_with_the_rows_and_not_with_their_square(shop, sql):
    shop.engine.run("CREATE TABLE big AS SELECT n, n % 2 AS odd FROM generate_series(1, 300) s(n)")
    waiting, pairs = [shop.trace(f"{sql} ORDER BY 1").relation], 0
    while waiting:
        for hop in waiting.pop().hops:
            pairs += max(len(each) if each is not None else 0 for each in (hop.rows, hop.parents))
            waiting.append(hop.parent)
    assert 600 <= pairs <= 3000
