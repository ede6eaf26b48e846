"""Why a row is missing."""

import pytest

CASES = [
    ("SELECT id FROM o WHERE status = 'paid' AND cid < 9 AND amount > 5", "o",
     {2: "WHERE status = 'paid'", 4: "WHERE cid < 9", 3: "WHERE amount > 5"}),
    ("SELECT o.id FROM o JOIN c ON c.id = cid WHERE amount > 0", "o",
     {3: "WHERE amount > 0", 4: "JOIN ON c.id = cid"}),
    ("SELECT b.id FROM b LEFT JOIN c ON c.id = cid", "c",
     dict.fromkeys((0, 2), "LEFT JOIN ON c.id = cid")),
    ("SELECT cid FROM (SELECT * FROM o WHERE id <> 2) x GROUP BY cid HAVING sum(amount) > 0", "o",
     {2: "WHERE id <> 2", 3: "HAVING SUM(amount) > 0"}),
    ("SELECT b.id FROM b JOIN c ON c.id = cid ORDER BY 1 LIMIT 1", "b",
     {1: "LIMIT 1", 2: "JOIN ON c.id = cid"}),
    ("SELECT DISTINCT ON (cid) id FROM b ORDER BY cid, id", "b", {1: "DISTINCT ON (cid)"}),
    ("SELECT id FROM c EXCEPT SELECT cid FROM b", "c", {1: "EXCEPT SELECT cid FROM b"}),
    ("SELECT cid FROM b INTERSECT SELECT id FROM c", "b", {2: "INTERSECT SELECT id FROM c"}),
    ("SELECT id FROM c WHERE id NOT IN (SELECT cid FROM b) AND id < 2", "c",
     {1: "WHERE NOT id IN (SELECT cid FROM b)", 2: "WHERE id < 2"}),
    ("SELECT id FROM o WHERE amount <> 0 AND 10 / amount < 2 AND id < 4", "o",
     {3: "WHERE amount <> 0", 2: "WHERE 10 / amount < 2", 4: "WHERE id < 4"}),
    ("SELECT id FROM c WHERE id >= 1 AND id < 2", "c",
     dict.fromkeys((0, 2), "WHERE id >= 1 AND id < 2")),
    ("SELECT cid FROM o JOIN c ON c.id = cid GROUP BY cid HAVING sum(amount) > 5", "o",
     {2: "HAVING SUM(amount) > 5", 3: "HAVING SUM(amount) > 5", 4: "JOIN ON c.id = cid"}),
    ("SELECT c.id FROM c CROSS JOIN (SELECT * FROM b WHERE false) x WHERE boss = 0", "c",
     {0: "WHERE boss = 0",
      **dict.fromkeys((1, 2), "CROSS JOIN x, with no row on the other side")}),
    ("SELECT c.id FROM (SELECT * FROM b WHERE false) x, c", "c",
     dict.fromkeys((0, 1, 2), "the join with c, with no row on the other side")),
    ("SELECT c.id FROM (SELECT * FROM b WHERE false) x LEFT JOIN c ON boss = 0", "c",
     {0: "LEFT JOIN ON boss = 0",
      **dict.fromkeys((1, 2), "LEFT JOIN c, with no row on the other side")}),
]  # fmt: skip


@pytest.mark.parametrize(("sql", "table", "expected"), CASES)
def test_the_clause_that_dropped_a_row_is_named(shop, sql, table, expected):
    assert shop.trace(sql, compare=False).dropped(table) == expected


def test_a_secret_is_masked(shop):
    [reason] = (
        shop.trace(
            "SELECT id FROM c WHERE id > 0 OR name = 'postgres://ann:hunter2@db/x' ORDER BY 1"
        )
        .dropped("c")
        .values()
    )
    assert "hunter2" not in reason
    assert "postgres://" in reason
