"""Each construct, with the complete set of its edges."""

import pytest

from .cases import SCHEMA, analysed, codes, edges

QUERIES = [
    ("select a + b as x, 1 as one from t where k > 0", "t.a>x t.b>x t.k>filter"),
    (
        "select a, count(*) n from t group by 1 having sum(b) > 1 order by n",
        "t.a>a t.a>group_by t.b>filter",
    ),
    ("select a, sum(b) s from t group by all", "t.a>a t.b>s t.a>group_by"),
    ("select a from t group by rollup (a, b)", "t.a>a t.a>group_by t.b>group_by"),
    ("select b as a from t order by a", "t.b>a t.b>sort"),
    ("select b as a from t where a > 0", "t.b>a t.a>filter"),
    ("select sum(b) as a from t group by k having a > 0", "t.b>a t.b>filter t.k>group_by"),
    ("select a + 1 as x, x * b as y from t", "t.a>x t.a>y t.b>y"),
    ("select distinct on (k) a from t", "t.a>a t.k>group_by"),
    ("select case when k > 0 then a end x from t", "t.a>x t.k>conditional:x"),
    ("select sum(a) filter (where b > 0) x from t", "t.a>x t.b>conditional:x"),
    ("select list(a order by b) x from t", "t.a>x t.b>sort:x"),
    ("select percentile_cont(0.5) within group (order by b) x from t", "t.b>x"),
    (
        "select sum(a) over v x from t window v as (partition by k order by b)",
        "t.a>x t.k>window:x t.b>window:x",
    ),
    ("select a from t qualify row_number() over (order by b) = 1", "t.a>a t.b>filter"),
    ("select * exclude (k) replace (a + b as a) rename (b as z) from t", "t.a>a t.b>a t.b>z"),
    ("select columns('a|b') from t", "t.a>a t.b>b"),
    ("select max(columns(* exclude (k, b))) from t", "t.a>a"),
    ("select #2 as x from t", "t.a>x"),
    ("select k from t join u using (k)", "t.k>k t.k>join u.k>join"),
    ("select k from t right join u using (k)", "u.k>k t.k>join u.k>join"),
    ("select k from t natural full join u", "t.k>k u.k>k t.k>join u.k>join"),
    ("select * from u semi join w on x = c", "u.k>k u.c>c u.c>join w.x>join"),
    (
        "select a, y from t join (u join w on x = c) on t.k = u.k",
        "t.a>a w.y>y w.x>join u.c>join t.k>join u.k>join",
    ),
    ("select a from t union all select c from u", "t.a>a u.c>a"),
    ("select a, k from t union all by name select k, c from u", "t.a>a t.k>k u.k>k u.c>c"),
    ("select a from t except select c from u", "t.a>a t.a>filter u.c>filter"),
    ("select (select max(c) from u where u.k = t.k) x from t", "u.c>x u.k>filter t.k>filter"),
    ("select a from t where exists (select * from u where c = b)", "t.a>a u.c>filter t.b>filter"),
    ("select z from t, lateral (select a + 1 as z)", "t.a>z"),
    ("select q from (select a, b from t) s(p, q)", "t.b>q"),
    ("with t as (select b as a from t) select a from t", "t.b>a"),
    (
        "with recursive r(p, q, z) as (select a, 0, 0 from t union all select 1, p, q from r) "
        "select z from r",
        "t.a>z",
    ),
    ("select e from typed, unnest(list) x(e)", "typed.list>e"),
    ("select list_transform(list, a -> a + n) x from typed", "typed.list>x typed.n>x"),
    ("select [e for e in list if e > n] x from typed", "typed.list>x typed.n>conditional:x"),
    ("select s.p, nest.s.q as z, s['p'] as y from nest", "nest.s.p>p nest.s.q>z nest.s.p>y"),
    ("select unnest(s) from nest", "nest.s.p>p nest.s.q>q"),
    ("select struct_extract(s, 'p') x from nest", "nest.s.p>x"),
    ("select s.* from nest", "nest.s.p>p nest.s.q>q"),
    ("select r.m from (select {'m': a, 'n': b} r from t)", "t.a>m"),
    ("select {'m': a} r from t", "t.a>r t.a>r.m"),
    ("select to_json(u) x from u", "u.k>x u.c>x"),
    ("from (pivot t on k in (1) using sum(a))", "t.b>b t.b>group_by t.a>1 t.k>conditional:1"),
    (
        "select * from t pivot (sum(a) for k in (1 as one))",
        "t.b>b t.b>group_by t.a>one t.k>conditional:one",
    ),
    ("from (unpivot t on a, b into name n value v)", "t.k>k t.a>v t.b>v"),
    ("select * from t unpivot (v for n in (a, b))", "t.k>k t.a>v t.b>v"),
    ("select a from read_csv('s3://b/in.csv')", "in.csv.a>a"),
    ("select * from 'data/in.parquet'", "data/in.parquet.*>*"),
    ("select a, $limit as x, current_user as y from t", "t.a>a"),
]


@pytest.mark.parametrize(("query", "expected"), QUERIES)
def test_query(query, expected):
    analysis = analysed(f"create table o as {query}")
    assert (edges(analysis), codes(analysis)) == (set(expected.split()), [])


STATEMENTS = [
    ("duckdb", "insert into w select b, a from t", "t.b>x t.a>y"),
    ("duckdb", "insert into w (y) select a from t", "t.a>y"),
    ("duckdb", "insert into w by name select a as y from t", "t.a>y"),
    ("duckdb", "copy (select a from t) to 'out.csv'", "t.a>a"),
    ("duckdb", "copy u (c) to 'out.csv'", "u.c>c"),
    (
        "duckdb",
        "merge into w using (select a y, b x from t) on false when not matched then insert by name",
        "t.a>y t.b>x",
    ),
    (
        "postgres",
        "merge into u using t on a = c when not matched then insert default values",
        "t.a>join u.c>join",
    ),
    ("spark", "insert into w (x) select make_date(day, n, 1) from typed", "typed.day>x typed.n>x"),
    ("tsql", "select date_bucket(day, 1, n) x into o from typed", "typed.n>x"),
    ("tsql", "with c as (select * from t where a > 1) delete from c", "t.a>filter"),
    (
        "clickhouse",
        "insert into w select t.a, u.c from t right semi join u on a = c",
        "t.a>x u.c>y t.a>join u.c>join",
    ),
    (
        "duckdb",
        "insert into w select * from t right semi join u on a = c",
        "u.k>x u.c>y t.a>join u.c>join",
    ),
    (
        "postgres",
        "insert into w select percentile_disc(k) within group (order by a) from t group by k",
        "t.a>x t.k>x t.k>group_by",
    ),
    ("postgres", "insert into w select a from t", "t.a>x"),
    ("postgres", "select a into o from t", "t.a>a"),
    ("postgres", "create view o (z) as select a, b from t", "t.a>z t.b>b"),
    (
        "postgres",
        "insert into w select a, b from t on conflict (x) do update set y = w.y + excluded.x",
        "t.a>x t.b>y t.a>y w.y>y w.x>join",
    ),
    ("postgres", "update w set y = a from t where k = x", "t.a>y t.k>filter w.x>filter"),
    ("postgres", "update w set (x, y) = (select a, b from t)", "t.a>x t.b>y"),
    ("postgres", "delete from w using t where k = x", "t.k>filter w.x>filter"),
    (
        "postgres",
        "with gone as (delete from u where k > 0 returning *) insert into w select * from gone",
        "u.k>filter u.k>x u.c>y",
    ),
    ("postgres", "create table o as select e.key from typed, jsonb_each(s) e", "typed.s>key"),
    ("postgres", "create table o as select e from typed, unnest(list) e", "typed.list>e"),
    ("postgres", "create table o as select g from t, generate_series(1, a) g", "t.a>g"),
    ("postgres", "create table o (p int, q int generated always as (p + 1) stored)", "o.p>q"),
    (
        "postgres",
        "create procedure p(least_a int) language plpgsql as $$ begin insert into w select a, b "
        "from t where a > least_a; end $$",
        "t.a>x t.b>y t.a>filter",
    ),
    ("postgres", "alter table u rename to o", "u.k>k u.c>c"),
    ("postgres", "create table n as select a from t; alter table n rename to o", "t.a>a"),
    (
        "postgres",
        "create temp table n (p int); insert into n select a from t; update n set p = c from u; "
        "create table o as select * from n",
        "t.a>p u.c>p",
    ),
    (
        None,
        "merge into u using t on u.k = t.k when matched and b > 0 then update set c = a when "
        "not matched then insert (k, c) values (k, b)",
        "u.k>join t.k>join t.b>filter t.a>c t.k>k t.b>c",
    ),
    (
        "spark",
        "merge into u using (select k, a as c from t) s on false when matched then update set * "
        "when not matched then insert *",
        "t.k>k t.a>c",
    ),
    ("spark", "insert overwrite table w partition (y = 1) select a from t", "t.a>x"),
    (
        "spark",
        "create table o as select e from typed lateral view explode(list) v as e",
        "typed.list>e",
    ),
    ("spark", "cache table n as select a from t; create table o as select * from n", "t.a>a"),
    (
        "hive",
        "from t insert into table w select a, b insert into table u select k, k",
        "t.a>x t.b>y t.k>k t.k>c",
    ),
    ("mysql", "update w join t on k = x set y = a", "t.a>y t.k>join w.x>join"),
    ("mysql", "update t join w on k = x set w.y = a", "t.a>y t.k>join w.x>join"),
    ("clickhouse", "insert into w (x) select a from t final", "t.a>x"),
    ("mysql", "delete w from w join t on k = x", "t.k>join w.x>join"),
    (
        "mysql",
        "insert into w select a, b from t on duplicate key update y = values(x) + k",
        "t.a>x t.b>y t.a>y t.k>y",
    ),
    ("tsql", "update z set y = a from w z join t on k = x", "t.a>y t.k>join w.x>join"),
    ("tsql", "select z = a into #n from t; select z into o from #n", "t.a>z"),
    (
        "tsql",
        "declare @n table (p int); insert into @n select a from t; select p into o from @n",
        "t.a>p",
    ),
    (
        "tsql",
        "with r as (select a from t union all select a + 1 from r) select a into o from r",
        "t.a>a",
    ),
    ("tsql", "select value into o from typed cross apply string_split(s, ',')", "typed.s>value"),
    (
        "bigquery",
        "create table o as select e, at_ from typed, unnest(list) e with offset at_",
        "typed.list>e typed.list>at_",
    ),
    ("bigquery", "create table o as select e.p from nest, nest.s e", "nest.s.p>p"),
    ("bigquery", "merge w using u on false when not matched then insert row", "u.k>x u.c>y"),
    (
        "trino",
        "create table o as select e from typed cross join unnest(list) with ordinality as x (e, i)",
        "typed.list>e",
    ),
    ("clickhouse", "create view o as select e from typed array join list as e", "typed.list>e"),
    (
        "snowflake",
        "create table o as select f.value:p::int as z from typed, lateral flatten(input => list) f",
        "TYPED.list>Z",
    ),
    (
        "snowflake",
        "insert all when k > 0 then into w (x) values (a) select * from t",
        "T.a>x T.k>filter",
    ),
    (
        "snowflake",
        "create table n as select a from t; alter table n swap with w; drop table n",
        "T.a>a",
    ),
    ("snowflake", "create table o clone u", "U.k>k U.c>c"),
    (
        "oracle",
        "create table o as select a, level l, sysdate d from t connect by prior a = b",
        "T.a>a T.a>join T.b>join",
    ),
]


@pytest.mark.parametrize(("dialect", "sql", "expected"), STATEMENTS)
def test_statement(dialect, sql, expected):
    upper = dialect in ("snowflake", "oracle")
    analysis = analysed(sql, dialect, {n.upper() if upper else n: c for n, c in SCHEMA.items()})
    assert (edges(analysis), codes(analysis)) == (set(expected.split()), [])


DOUBTFUL = [
    ("create table o as select * from p", "p.*>*", ""),
    ("create table o as select z from (select * from p)", "p.z>z", ""),
    ("create table o as select p.x, x as y from p, q", "p.x>x p.x>y", ""),
    ("create table o as select a, z from t, p", "t.a>a p.z>z", ""),
    ("create table o as select z from p, q", "", "unresolved_column"),
    (
        "create table o as select a from t where exists (select 1 from p where b > 0)",
        "t.a>a p.b>filter?",
        "",
    ),
    ("create table o as select * from p union all by name select * from q", "p.*>* q.*>*", ""),
    (
        "create table o as select * from p union all select * from q",
        "p.*>* q.*>*?",
        "unknown_position",
    ),
    ("create temp table n as select * from p; create table o as select z from n", "p.z>z", ""),
    ("create table o as select g from p group by g", "p.g>g p.g>group_by", ""),
    ("insert into p select a from t", "t.a>a?", "unknown_position"),
    ("insert into p (z) select a from t", "t.a>z", ""),
    ("insert into w select * from p", "", "unknown_position"),
    ("create table o as select nope, a from t", "t.a>a", "unknown_column"),
    ("create table o as select k from t, u", "", "ambiguous_column"),
    ("insert into w (nope, y) select a, b from t", "t.b>y", "unknown_column"),
    ("insert into w select a from t", "", "column_count"),
    ("create table o as select z from mystery(1)", "", "unknown_function"),
    (
        "create table o as from (pivot u on k using sum(c))",
        "u.c>other u.k>conditional",
        "dynamic_columns",
    ),
    ("selec 1 frm; create table o as select a from t", "t.a>a", "sql_syntax"),
]


@pytest.mark.parametrize(("sql", "expected", "gaps"), DOUBTFUL)
def test_only_what_is_certain_is_inferred(sql, expected, gaps):
    analysis = analysed(sql)
    assert (edges(analysis), codes(analysis)) == (set(expected.split()), gaps.split())
