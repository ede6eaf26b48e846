"""Evaluating once, on no more rows than the plain query, or else not at all."""

import pytest
from headwater.loaders.capture.sql.model import UntraceableError


def test_a_volatile_cte_is_evaluated_once(shop):
    sql = """WITH x AS (SELECT id, random() AS r FROM o)
             SELECT p.id FROM x p JOIN x q ON p.r = q.r ORDER BY 1"""
    assert shop.trace(sql).lineage() == [f"o{row}" for row in range(5)]


def test_a_random_filter_has_the_lineage_of_the_rows_that_it_kept(shop):
    answer = shop.trace("SELECT id FROM o WHERE random() < 0.5 AND id >= 0", compare=False)
    assert answer.lineage() == [f"o{id}" for (id,) in answer.rows]


def test_a_sequence_is_drawn_on_once_for_each_row(shop):
    shop.engine.run("CREATE SEQUENCE s")
    sql = "SELECT n, n FROM (SELECT nextval('s') AS n FROM c) x WHERE n > 0 ORDER BY n"
    assert shop.trace(sql, compare=False).rows == [(1, 1), (2, 2), (3, 3)]
    assert shop.engine.rows("SELECT nextval('s')") == [(4,)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT v FROM (SELECT id, CAST(t AS INT) AS v FROM texts) x WHERE id = 0",
        "SELECT id FROM (SELECT id, CAST(t AS INT) AS v FROM texts) x ORDER BY 1",
        "SELECT v FROM (SELECT id, sum(CAST(t AS INT)) AS v FROM texts GROUP BY id) x WHERE id = 0",
        "SELECT v FROM (SELECT id, max(CAST(t AS INT)) OVER (PARTITION BY id) AS v FROM texts) x "
        "WHERE id = 0",
        "SELECT CAST(min(t) AS INT) FROM texts GROUP BY id HAVING min(t) <> 'x'",
        "SELECT sum(CASE WHEN t <> 'x' THEN CAST(t AS INT) END) FROM texts",
        "SELECT sum(CASE WHEN CAST(t AS INT) > 0 THEN 1 END) FILTER (WHERE "
        "true) FROM texts WHERE id = 0",
    ],
)
def test_a_row_that_the_query_spares_is_spared(shop, sql):
    shop.engine.run("CREATE TABLE texts AS SELECT * FROM (VALUES (0, '1'), (1, 'x')) v(id, t)")
    assert shop.trace(sql).rows


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("WITH RECURSIVE r AS (SELECT 1 UNION SELECT 1 FROM r) SELECT * FROM r", "recursive CTE"),
        ("SELECT * FROM o TABLESAMPLE BERNOULLI (50 PERCENT)", "a sample"),
        ("SELECT to_json(o) FROM o", "o is not a column"),
        ("SELECT id FROM o, c", "ambiguous"),
        ("SELECT (SELECT random() FROM b WHERE b.id = c.id) FROM c", "volatile function"),
        ("SELECT (SELECT max(c.id)) FROM c", "outer query"),
        ("SELECT * FROM read_csv('x.csv')", "function read_csv"),
        ("SELECT id FROM o LIMIT (SELECT max(id) FROM b)", "LIMIT"),
        ("SELECT peek(id) FROM c", "may read tables"),
        ("SELECT name FROM c GROUP BY boss", "groups by|refused"),
    ],
)
def test_what_is_not_followed_is_refused_before_anything_is_evaluated(shop, sql, reason):
    shop.engine.run(
        "CREATE MACRO peek(x) AS (SELECT max(id) + x FROM b)"
        if shop.dialect == "duckdb"
        else "CREATE FUNCTION peek(int) RETURNS int LANGUAGE sql AS 'SELECT max(id) + $1 FROM b'"
    )
    shop.db.materialize = pytest.fail
    with pytest.raises(UntraceableError, match=reason):
        shop.trace(sql)
