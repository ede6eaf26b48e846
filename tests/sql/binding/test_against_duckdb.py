"""The installed DuckDB judges each drop and rename, by running the query before and after."""

import duckdb
import pytest

from .cases import analysed, codes, datasets, findings

SCHEMA = {"t": "k INT, a INT, b INT", "u": "k INT, c INT", "w": "x INT, y INT"}
ROWS = {
    "t": "(1, 10, 7), (2, 20, 5), (2, 20, 6), (3, 5, 9)",
    "u": "(1, 20), (2, 7), (9, 3)",
    "w": "(1, 2), (7, 20)",
}
COLUMNS = [(n, each.split()[0]) for n, columns in SCHEMA.items() for each in columns.split(", ")]
QUERIES = [
    "select a from t where k in (select k from u)",
    "select a from t where exists (select 1 from u where c = a)",
    "select a from t where exists (select * from u)",
    "select a from t where (k, a) in (select * from u)",
    "select count(*) as n from (select distinct * from t)",
    "select * exclude (b) replace (a + 1 as a) from t",
    "select * from t join u using (k)",
    "select * from t natural join u",
    "select * from t, u",
    "select k_1 from (select * from t, u)",
    "select * from u union all select * from w",
    "select * from u union all by name select * from t",
    "select k from u union select x from w order by x",
    "select q from (select * from t) s(p, q)",
    "select b as a from t where a > 6",
    "select a + 1 as b, b + 1 as z from t",
    "select sum(b) as a from t group by k having a > 8",
    "select b as a from t order by a limit 1",
    "select * from t order by 3 limit 1",
    "select k, sum(a) as s from t group by all",
    "with unused as (select b from t) select a from t",
    "with c as (select * from t), d as (select b from c) select a from c",
    "with c as (select a, b from t) select a from c",
    "with recursive r(n) as (select k from u union select n + 1 from r where n < 3) from r",
    "select a from t qualify row_number() over (partition by k order by b) = 1",
    "select z from t, (select a + c as z from u)",
    "select t.a from t where k = (select max(t.k) from u t)",
    "select list_transform([a], lambda b: b + 1) as z from t",
    "select * from t pivot (sum(a) for k in (1, 2))",
    "from (unpivot t on a, b)",
    "select columns('a|b') from t",
    "select * from u anti join w on x = k",
]


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as connection:
        for table, columns in SCHEMA.items():
            connection.execute(f"create table {table} ({columns})")
            connection.execute(f"insert into {table} values {ROWS[table]}")
        yield connection


def result(database, query, alteration=None):
    database.begin()
    try:
        if alteration:
            database.execute(alteration)
        found = database.execute(query)
        return [each[0] for each in found.description], sorted(found.fetchall(), key=repr)
    except duckdb.BinderException:
        return None
    finally:
        database.rollback()


@pytest.mark.parametrize("query", QUERIES)
def test_verdicts(database, query):
    analysis, before = analysed(f"create view o as {query}", schema=SCHEMA), result(database, query)
    assert codes(analysis) == []
    assert [each.name for each in datasets(analysis)["o"].columns] == list(
        database.sql(f"from ({query})").columns
    )
    read = {each.name.name for each in analysis.reading.tables}
    for table, column in (each for each in COLUMNS if each[0] in read):
        for change, sql in [
            (f"drop {table}.{column}", f"drop {column}"),
            (f"rename {table}.{column} other", f"rename {column} to other"),
        ]:
            after = result(database, query, f"alter table {table} {sql}")
            effect = findings(analysis, change)[0].effect
            if after is None:
                assert effect == "breaks", change
            elif after != before:
                assert effect == "changes", change
            else:  # these few rows may not show a change
                assert effect in ("safe", "changes"), change
