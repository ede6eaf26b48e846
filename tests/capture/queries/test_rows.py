"""Each query, and for each of its rows the direct parents, then those that only influence it."""

import pytest

JOINS = [
    ("SELECT 1, 'a', NULL", [""]),
    ("SELECT id, id, amount + 1 FROM o WHERE amount > 7 ORDER BY 1 DESC", ["o1", "o0"]),
    ("SELECT * FROM o JOIN c ON c.id = cid WHERE month = 1 ORDER BY o.id", ["c0 o0", "c1 o2"]),
    ("SELECT name FROM c LEFT JOIN b ON cid = c.id ORDER BY 1, b.id",
     ["c0", "b0 c1", "b1 c1", "c2"]),
    ("SELECT b.id FROM c RIGHT JOIN b ON cid = c.id ORDER BY 1", ["b0 c1", "b1 c1", "b2"]),
    ("SELECT * FROM b FULL JOIN o USING (cid) WHERE month = 1 OR cid = 9 ORDER BY cid, b.id",
     ["o0", "b0 o2", "b1 o2", "b2", "o4"]),
    ("SELECT * FROM o JOIN b USING (cid) WHERE o.id = 2 ORDER BY b.id", ["b0 o2", "b1 o2"]),
    ("SELECT * FROM c NATURAL JOIN b WHERE id = 2", ["b2 c2"]),
    ("SELECT c.* FROM c, b WHERE c.id = 0 AND b.id > 0 ORDER BY b.id", ["b1 c0", "b2 c0"]),
    ("SELECT b.id FROM c x, c RIGHT JOIN b ON cid = c.id WHERE x.id = 0 AND b.id = 2", ["b2 c0"]),
    ("SELECT name FROM c LEFT JOIN (o JOIN b ON o.id = b.cid) ON o.cid = c.id ORDER BY 1, b.id",
     ["b0 c0 o1", "b1 c0 o1", "c1", "c2"]),
    ("SELECT name, one FROM c LEFT JOIN (SELECT 1 AS one, cid FROM b WHERE id = 0) x ON cid = id "
     "ORDER BY 1", ["c0", "b0 c1", "c2"]),
    ("SELECT name, amount FROM c, LATERAL (SELECT amount FROM o WHERE cid = c.id "
     "ORDER BY amount DESC LIMIT 1) x ORDER BY 1", ["c0 o1", "c1 o2"]),
    ("SELECT name, x.* FROM c LEFT JOIN LATERAL (SELECT count(*), sum(amount + c.id) FROM o "
     "WHERE cid = c.id) x ON true ORDER BY 1", ["c0 o0 o1", "c1 o2 o3", "c2"]),
    ("SELECT n FROM c, LATERAL (SELECT c.id AS n UNION SELECT id FROM b WHERE cid = c.id) x "
     "WHERE c.id = 1 ORDER BY 1", ["b0 c1", "b1 c1"]),
    ("SELECT g FROM c, generate_series(1, c.id) s(g) ORDER BY id, g", ["c1", "c2", "c2"]),
    ("SELECT v FROM c, unnest(ARRAY[id, boss]) u(v) WHERE id = 1 ORDER BY 1", ["c1", "c1"]),
    ("SELECT * FROM unnest(ARRAY[5, 6]) WITH ORDINALITY u(v, n) JOIN c ON n = id ORDER BY v",
     ["c1", "c2"]),
    ("SELECT unnest(ARRAY[id, 7]) AS v FROM c WHERE id = 2 ORDER BY v", ["c2", "c2"]),
    ("SELECT w FROM (VALUES (1, 'x'), (5, 'y')) v(k, w) LEFT JOIN c ON k = id ORDER BY 1",
     ["c1", ""]),
    ("SELECT amount FROM paid WHERE cid = 1", ["o3"]),
]  # fmt: skip
GROUPS = [
    ("SELECT cid, sum(amount) FROM o GROUP BY cid ORDER BY cid", ["o0 o1", "o2 o3", "o4"]),
    ("SELECT count(*), max(id) FROM o WHERE id > 9", [""]),
    ("SELECT 1 FROM (SELECT sum(id) FROM b) x", ["b0 b1 b2"]),
    ("SELECT id % 2 AS odd, count(*) FROM b GROUP BY odd ORDER BY 1", ["b0 b2", "b1"]),
    ("SELECT (id % 2) + 1 FROM b GROUP BY id % 2 ORDER BY count(*)", ["b1", "b0 b2"]),
    ("SELECT 10 / min(amount) FROM o GROUP BY cid HAVING min(amount) > 7", ["o0 o1"]),
    ("SELECT cid, grouping(cid) FROM o GROUP BY ROLLUP (cid) ORDER BY 2, 1",
     ["o0 o1", "o2 o3", "o4", "o0 o1 o2 o3 o4"]),
    ("SELECT cid, id FROM b WHERE id < 2 GROUP BY CUBE (1, id) ORDER BY 1, 2",
     ["b0", "b1", "b0 b1", "b0", "b1", "b0 b1"]),
    ("SELECT count(*) FROM b WHERE id > 9 GROUP BY GROUPING SETS ((cid), ())", [""]),
    ("SELECT string_agg(name, ',' ORDER BY id DESC) FROM c WHERE boss = 0", ["c1 c2"]),
    ("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id) FROM b", ["b0 b1 b2"]),
    ("SELECT DISTINCT cid FROM b ORDER BY cid", ["b0 b1", "b2"]),
    ("SELECT DISTINCT count(*) + 1 FROM o GROUP BY cid ORDER BY count(*) + 1",
     ["o4", "o0 o1 o2 o3"]),
    ("SELECT DISTINCT ON (cid) amount FROM o ORDER BY cid, amount DESC", ["o1", "o2", "o4"]),
    ("SELECT id FROM o ORDER BY amount DESC LIMIT 2 OFFSET 1", ["o0", "o4"]),
    ("SELECT id FROM o ORDER BY cid NULLS FIRST, -id FETCH FIRST 2 ROWS ONLY", ["o4", "o1"]),
    ("SELECT -id AS id FROM b ORDER BY id", ["b2", "b1", "b0"]),
    ("SELECT total, ratio FROM totals WHERE cid = 0", ["o0 o1"]),
]  # fmt: skip
SETS = [
    ("SELECT cid FROM b WHERE id = 2 UNION ALL SELECT NULL UNION ALL SELECT 0.5 "
     "FROM c WHERE id = 0 "
     "ORDER BY 1", ["c0", "b2", ""]),
    ("SELECT cid FROM b UNION SELECT id FROM c ORDER BY cid", ["c0", "b0 b1 c1", "c2", "b2"]),
    ("SELECT cid FROM b INTERSECT SELECT id FROM c", ["b0 b1 c1"]),
    ("SELECT cid FROM b INTERSECT ALL SELECT cid FROM o", ["b0 b1 o2 o3"] * 2),
    ("SELECT cid FROM o EXCEPT SELECT cid FROM b ORDER BY 1", ["o0 o1", "o4"]),
    ("SELECT cid FROM b EXCEPT ALL SELECT id FROM c ORDER BY 1", ["b0 b1", "b2"]),
    ("SELECT 7 UNION SELECT cid FROM b INTERSECT SELECT id FROM c ORDER BY 1", ["b0 b1 c1", ""]),
    ("(SELECT id FROM o ORDER BY id DESC LIMIT 1) UNION ALL (SELECT min(id) FROM c) ORDER BY 1",
     ["c0 c1 c2", "o4"]),
    ("WITH x(k) AS (SELECT id FROM b) SELECT p.k FROM x p JOIN x q ON p.k = q.k + 1 ORDER BY 1",
     ["b0 b1", "b1 b2"]),
    ("WITH o AS (SELECT * FROM o WHERE id = 3), p AS (SELECT cid FROM o) SELECT * FROM p", ["o3"]),
]  # fmt: skip
SUBQUERIES = [
    ("SELECT (SELECT max(id) FROM b) FROM c WHERE id = 0", ["b0 b1 b2 c0"]),
    ("SELECT (SELECT count(*) FROM o WHERE cid = c.id) FROM c ORDER BY id",
     ["c0 o0 o1", "c1 o2 o3", "c2"]),
    ("SELECT (SELECT amount FROM o WHERE cid = c.id ORDER BY month LIMIT 1) FROM c ORDER BY id",
     ["c0 o0", "c1 o2", "c2"]),
    ("SELECT ARRAY(SELECT id FROM b WHERE cid = c.id ORDER BY id DESC) FROM c WHERE id = 1",
     ["b0 b1 c1"]),
    ("SELECT id FROM c WHERE id > (SELECT min(cid) FROM b)", ["c2 | b0 b1 b2"]),
    ("SELECT id FROM o WHERE amount > (SELECT avg(amount) FROM o p WHERE p.cid = o.cid) ORDER BY 1",
     ["o1 | o0", "o2 | o3"]),
    ("SELECT id FROM c WHERE id IN (SELECT cid FROM b)", ["c1 | b0 b1"]),
    ("SELECT id FROM c WHERE id = ANY (SELECT cid FROM b) OR id = 2 ORDER BY 1",
     ["c1 | b0 b1", "c2"]),
    ("SELECT id FROM c WHERE (id, 1) IN (SELECT cid, id FROM b)", ["c1 | b1"]),
    ("SELECT id FROM c WHERE 1 IN (SELECT month FROM o WHERE cid = c.id) ORDER BY 1",
     ["c0 | o0", "c1 | o2"]),
    ("SELECT id FROM c WHERE id >= ALL (SELECT id FROM b)", ["c2 | b0 b1 b2"]),
    ("SELECT id FROM c WHERE EXISTS (SELECT * FROM b WHERE cid = c.id)", ["c1 | b0 b1"]),
    ("SELECT id FROM c WHERE EXISTS (SELECT 1 FROM o WHERE cid = c.id AND EXISTS "
     "(SELECT 1 FROM b WHERE b.id = o.id AND b.id >= c.id + 1)) ORDER BY 1",
     ["c0 | b1 o1", "c1 | b2 o2"]),
    ("SELECT id FROM c WHERE id NOT IN (SELECT cid FROM b) ORDER BY 1", ["c0", "c2"]),
    ("SELECT id FROM c WHERE id <> ALL (SELECT cid FROM b) ORDER BY 1", ["c0", "c2"]),
    ("SELECT id FROM c WHERE NOT (id = 0 OR EXISTS (SELECT 1 FROM b WHERE cid = c.id))", ["c2"]),
    ("SELECT CASE WHEN id IN (SELECT cid FROM b) THEN 'y' END FROM c WHERE id = 1", ["c1 | b0 b1"]),
    ("SELECT cid FROM b GROUP BY cid HAVING count(*) >= (SELECT max(id) FROM c)",
     ["b0 b1 | c0 c1 c2"]),
    ("SELECT (SELECT name FROM c WHERE id = cid) FROM b GROUP BY cid ORDER BY cid",
     ["b0 b1 c1", "b2"]),
    ("SELECT sum((SELECT boss FROM c WHERE c.id = cid)) FROM b", ["b0 b1 b2 c1"]),
    ("SELECT id FROM (SELECT id, (SELECT max(id) FROM b) AS unused FROM c) x WHERE id = 0", ["c0"]),
    ("SELECT c.id FROM c JOIN b ON b.id = (SELECT min(month) FROM o WHERE cid = c.id) ORDER BY 1",
     ["b1 c0 | o0 o1", "b1 c1 | o2 o3"]),
    ("SELECT 1 FROM c LEFT JOIN b ON b.id = (SELECT max(boss) FROM c) WHERE c.id = 0",
     ["b0 c0 | c1 c2"]),
    ("SELECT id FROM c WHERE EXISTS (SELECT id FROM b WHERE cid = c.id EXCEPT SELECT 0)",
     ["c1 | b1"]),
    ("SELECT (SELECT max(n) FROM (SELECT count(*) AS n FROM b WHERE b.id < c.id GROUP BY cid) x) "
     "FROM c ORDER BY id", ["c0", "b0 c1", "b0 b1 c2"]),
]  # fmt: skip
WINDOWS = [
    ("SELECT sum(id) OVER (PARTITION BY cid) FROM b ORDER BY id", ["b0 b1", "b0 b1", "b2"]),
    ("SELECT rank() OVER w FROM b WINDOW w AS (PARTITION BY cid ORDER BY id) ORDER BY id",
     ["b0 | b1", "b1 | b0", "b2"]),
    ("SELECT lag(cid) OVER (ORDER BY id) FROM b ORDER BY id", ["b0", "b0 b1", "b1 b2"]),
    ("SELECT sum(count(*)) OVER () FROM b GROUP BY cid", ["b0 b1 b2"] * 2),
    ("SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY cid ORDER BY "
     "id DESC) AS n FROM b) x "
     "WHERE n = 1 ORDER BY 1", ["b1 | b0", "b2"]),
]  # fmt: skip
DUCKDB = [
    ("FROM c SEMI JOIN b ON cid = c.id", ["c1 | b0 b1"]),
    ("SELECT * FROM o ANTI JOIN b USING (cid) ORDER BY ALL", ["o0", "o1", "o4"]),
    ("SELECT o.id FROM o ASOF JOIN c ON amount >= c.id WHERE cid = 1 ORDER BY 1",
     ["c2 o2", "c0 o3"]),
    ("SELECT 1 FROM b GROUP BY ALL", ["b0", "b1", "b2"]),
    ("SELECT name FROM c POSITIONAL JOIN b", ["b0 c0", "b1 c1", "b2 c2"]),
    ("SELECT cid + 1, count(*), 5 FROM b GROUP BY ALL ORDER BY ALL DESC", ["b2", "b0 b1"]),
    ("SELECT * EXCLUDE (id) REPLACE (cid * 2 AS cid) FROM b WHERE id = 2", ["b2"]),
    ("SELECT id + 1 AS n, n * 2 FROM b WHERE n = 2", ["b1"]),
    ("SELECT cid, sum(id) AS id FROM b GROUP BY cid HAVING id = 1", ["b0 b1"]),
    ("SELECT id, rank() OVER (PARTITION BY cid ORDER BY id) AS n FROM b QUALIFY n = 2",
     ["b1 | b0"]),
    ("SELECT id FROM c WHERE id = 0 UNION ALL BY NAME SELECT cid, id FROM b WHERE id = 2",
     ["c0", "b2"]),
    ("SELECT s.k, [x + id FOR x IN [1]] FROM (SELECT {'k': id} AS s, id FROM b) WHERE id = 1",
     ["b1"]),
    ("SELECT product(cid), list(id ORDER BY id) FROM b", ["b0 b1 b2"]),
    ("SELECT rowid, range FROM b JOIN range(1, 2) ON range = id", ["b1"]),
]  # fmt: skip
POSTGRES = [
    ("SELECT name, count(*) FROM c JOIN b ON cid = c.id GROUP BY c.id", ["b0 b1 c1"]),
    ("SELECT count FROM (SELECT count(*) FROM b) x", ["b0 b1 b2"]),
    ("SELECT ctid FROM ONLY b WHERE id = 1", ["b1"]),
    ("SELECT cid FROM b ORDER BY cid FETCH FIRST 1 ROWS WITH TIES", ["b0", "b1"]),
    ("SELECT key FROM c, jsonb_each(jsonb_build_object(name, id)) WHERE id = 1", ["c1"]),
    ("SELECT json_agg(id) FROM b", ["b0 b1 b2"]),
]


@pytest.mark.parametrize(("sql", "expected"), JOINS + GROUPS + SETS + SUBQUERIES + WINDOWS)
def test_each_row_has_exactly_its_parents(shop, sql, expected):
    assert shop.trace(sql).lineage() == expected


@pytest.mark.parametrize(
    ("shop_engine", "sql", "expected"),
    [("duckdb", *each) for each in DUCKDB] + [("postgres", *each) for each in POSTGRES],
    indirect=["shop_engine"],
)
def test_what_only_one_engine_has(shop, sql, expected):
    assert shop.trace(sql).lineage() == expected
