"""Each operation: some code, a column of its `out`, and the source cells of each of its rows.

`o1.x` is column x of row 1 of `o`, and `o1` the row as it is counted.
"""

import pandas as pd
import pytest

pytestmark = pytest.mark.filterwarnings("ignore")  # pandas deprecates some of these

ORDERS = pd.DataFrame(
    {"k": ["a", "b", "a", None], "c": ["u", "u", "v", "v"], "x": [3, 1, 2, 4], "y": [1, None, 5, 7]}
)
RATES = pd.DataFrame({"k": ["b", "a", "z"], "v": [10, 20, 30]})
ALL = "o0.x o1.x o2.x o3.x"
SAME = "o0.x | o1.x | o2.x | o3.x"
BOTH = "o0.x o0.y | o1.x o1.y | o2.x o2.y | o3.x o3.y"
BY_KEY = "o0.x o2.x | o1.x"
MOST = "v = r.v[:1].max()\n"
TWINS = "o.index = [0, 0, 1, 1]\n"

CASES = [
    ("out = o[o.x > 2]", "x", "o0.x | o3.x"),
    ("out = o[lambda d: d.x > 2]", "x", "o0.x | o3.x"),
    ("n = 2\nout = o.query('x > @n')", "x", "o0.x | o3.x"),
    (TWINS + "out = o.query('x > 2 and c.str.len() == 1', engine='python')", "x", "o0.x | o3.x"),
    ("out = o.eval('z = x + y')", "z", BOTH),
    ("out = o.loc[[2, 0], ['y', 'x']]", "x", "o2.x | o0.x"),
    ("out = o.loc[lambda d: d.x < 3, 'x']", "x", "o1.x | o2.x"),
    ("out = o.set_index(['c', 'k']).loc['v']", "k", "o2.k | o3.k"),
    ("out = o.iloc[::-2, 2:]", "x", "o3.x | o1.x"),
    ("out = o.loc[o.groupby('c').x.idxmax()]", "x", "o0.x | o3.x"),
    ("out = o[1:3]", "x", "o1.x | o2.x"),
    ("out = o.iloc[1][['x', 'y']].rename('z')", "z", "o1.x | o1.y"),
    ("out = o.head(3).tail(2)", "x", "o1.x | o2.x"),
    (TWINS + "out = o.sample(frac=1).sort_values('x')", "x", "o1.x | o2.x | o0.x | o3.x"),
    (TWINS + "out = o.nlargest(2, 'x')", "x", "o3.x | o0.x"),
    (TWINS + "out = o.x.sort_values(ignore_index=True)", "x", "o1.x | o2.x | o0.x | o3.x"),
    ("out = o.set_index('x').sort_index().reset_index()", "x", "o1.x | o2.x | o0.x | o3.x"),
    ("out = o.drop(columns='k').drop([0, 1]).rename(columns={'x': 'z'})", "z", "o2.x | o3.x"),
    ("o.columns = list('pqzs')\nout = o", "z", SAME),
    ("out = o.reindex([2, 9], columns=['x', 'q'])", "x", "o2.x | "),
    ("out = o.assign(w=lambda d: d.x * 2, z=lambda d: d.w + d['y'])", "z", BOTH),
    ("out = o.pipe(lambda d: d[d.x > 3].copy())", "x", "o3.x"),
    ("o['z'] = o.x.sort_values().head(2)\nout = o", "z", " | o1.x | o2.x | "),
    ("o['z'] = r.v\nout = o", "z", "r0.v | r1.v | r2.v | "),
    ("o[['p', 'z']] = o[['y', 'x']] * 2\nout = o", "z", SAME),
    ("out = (r.v + o.x).rename('z')", "z", "o0.x r0.v | o1.x r1.v | o2.x r2.v | o3.x"),
    ("out = o.assign(z=np.log(o.x).round(1).astype(str).str.upper())", "z", SAME),
    ("out = o.assign(z=np.maximum(o.x, o.y))", "z", BOTH),
    ("out = o.assign(z=pd.to_datetime(o.x, unit='D').dt.day)", "z", SAME),
    ("out = o.assign(z=o[['x', 'y']].sum(axis=1))", "z", BOTH),
    ("out = o.assign(z=o.x.map({1: 2}).map(str))", "z", SAME),
    ("out = o.assign(z=o.k.map(r.set_index('k').v))", "z", "r1.v | r0.v | r1.v | "),
    ("out = o.assign(z=o.x.where(o.c == 'u', o.y))", "z", "o0.x | o1.x | o2.y | o3.y"),
    ("out = o.assign(z=o.x.mask(lambda s: s > 2))", "z", " | o1.x | o2.x | "),
    ("o['z'] = np.where(o.c == 'u', o.x, np.where(o.k == 'a', o.y, -1))\nout = o", "z", BOTH),
    ("total = o.x.sum()\nout = o.assign(z=o.y / total).head(1)", "z", f"o0.y {ALL}"),
    ("out = o.assign(z=o.at[2, 'x']).head(1)", "z", "o2.x"),
    ("out = o.assign(z=o.x.shift())", "z", " | o0.x | o1.x | o2.x"),
    ("out = o.assign(z=o.apply(lambda row: row.x + row['y'], axis=1))", "z", BOTH),
    ("out = o.assign(z=o.x.apply(lambda v: v + 1))", "z", SAME),
    ("out = o.assign(z=o.y.fillna(o.x))", "z", "o0.y | o1.x o1.y | o2.y | o3.y"),
    ("out = o.fillna({'y': o.x.max()})[1:3]", "y", f"o1.y {ALL} | o2.y"),
    ("out = o.fillna(o[['x', 'y']].mean())[1:2]", "y", "o0.y o1.y o2.y o3.y"),
    ("out = o.ffill()", "y", "o0.y | o0.y o1.y | o2.y | o3.y"),
    (TWINS + "out = o.dropna()", "x", "o0.x | o2.x"),
    (TWINS + "out = o.drop_duplicates('c', keep='last')", "x", "o1.x | o3.x"),
    ("out = o[~o.duplicated('c')]", "x", "o0.x | o2.x"),
    ("out = o[o.k.isin(r.k)]", "x", "o0.x | o1.x | o2.x"),
    ("out = o.merge(r, how='left')", "v", "r1.v | r0.v | r1.v | "),
    ("out = pd.merge(o, r, on='k', how='right')", "k", "o1.k | o0.k | o2.k | r2.k"),
    ("out = o.merge(o, left_on='x', right_on='y')", "x_y", "o0.x"),
    ("out = o.merge(o, left_on='x', right_on='y')", "x_x", "o1.x"),
    (
        "out = o.set_index('k').merge(r.set_index('k'), on='k').sort_values('x')",
        "k",
        "o1.k | o2.k | o0.k",
    ),
    ("out = o.head(1).merge(r, how='cross')", "k_y", "r0.k | r1.k | r2.k"),
    ("out = o.merge(r, how='left', indicator=True).tail(1)", "_merge", "o3.k"),
    ("out = o.join(r.set_index('k'), on='k')", "v", "r1.v | r0.v | r1.v | "),
    ("out = r.set_index('k').join(o.set_index('k').x.head(2))", "k", "r0.k | r1.k | r2.k"),
    (
        "out = pd.merge_asof(r, o.assign(v=o.x * 7).sort_values('v'), on='v')",
        "x",
        "o1.x | o2.x | o3.x",
    ),
    ("out = pd.concat([o.head(1), r.tail(1)])", "k", "o0.k | r2.k"),
    ("out = pd.concat(d.head(1) for d in (o, r))", "v", " | r0.v"),
    ("out = pd.concat([o.x[2:], r.v], axis=1).sort_index()", "v", "r0.v | r1.v | r2.v | "),
    ("out = pd.DataFrame({'z': o.x, 'n': 1})", "z", SAME),
    ("out = pd.concat([r.head(1), pd.DataFrame({'v': [0]})])", "v", "r0.v | "),
    ("out = o.groupby('k').x.sum()", "x", BY_KEY),
    ("out = o.groupby('k', as_index=False)[['x']].max()", "k", "o0.k o2.k | o1.k"),
    ("out = o.groupby('k', dropna=False).agg(z=('x', 'sum'))", "z", BY_KEY + " | o3.x"),
    ("out = o.groupby('k').agg({'y': 'min', 'x': ['sum', 'max']})", "x_max", BY_KEY),
    ("out = o.groupby(o.k.str.upper()).x.agg(z=lambda s: s.sum())", "z", BY_KEY),
    ("out = o.groupby('k').size().reset_index(name='n')", "n", "o0 o2 | o1"),
    (
        "out = o.astype({'k': 'category'}).groupby(['k', 'c'], observed=False).x.sum()",
        "x",
        "o0.x | o2.x | o1.x | ",
    ),
    (
        "o['t'] = pd.to_datetime(o.x, unit='D')\n"
        "out = o.groupby(pd.Grouper(key='t', freq='2D')).x.sum()",
        "x",
        "o1.x o2.x | o0.x o3.x",
    ),
    ("out = o.assign(z=o.groupby('k').x.transform('sum'))", "z", BY_KEY + " | o0.x o2.x | "),
    ("out = o.assign(z=o.groupby('k').x.shift())", "z", " |  | o0.x | "),
    ("out = o.assign(z=o.groupby('c').y.ffill())", "z", "o0.y | o0.y o1.y | o2.y | o3.y"),
    ("out = o.assign(z=o.groupby('c').x.rank())", "z", SAME),
    (TWINS + "out = o.groupby('k').filter(lambda g: len(g) > 1)", "x", "o0.x | o2.x"),
    (TWINS + "out = o.groupby('c').head(1)", "x", "o0.x | o2.x"),
    ("out = o.k.value_counts()", "count", "o0.k o2.k | o1.k"),
    ("out = r.assign(z=(r.k + ',' + r.k).str.split(',')).explode('z')[1:3]", "z", "r0.k | r1.k"),
    ("out = o.dropna(subset='k').pivot(index='k', columns='c', values='x')", "v", "o2.x | "),
    ("out = o.pivot_table(['x', 'y'], 'k', 'c', ['sum'])", "sum_x_u", "o0.x | o1.x"),
    ("out = o.pivot_table('x', 'k', aggfunc='sum')", "x", BY_KEY),
    ("out = o.groupby(['k', 'c']).x.sum().unstack()", "v", "o2.x | "),
    ("out = o.head(2).melt('k', ['y', 'x'])", "value", "o0.y | o1.y | o0.x | o1.x"),
    ("o.sort_values('x', inplace=True)\no.dropna(inplace=True)\nout = o", "x", "o2.x | o0.x"),
    ("o.loc[o.c == 'v', 'y'] = o.x\nout = o", "y", "o0.y | o1.y | o2.x | o3.x"),
    ("o.iloc[0, 2] = 0\no.at[1, 'x'] = 0\nout = o", "x", " |  | o2.x | o3.x"),
    ("o.loc[4] = ['q', 'q', 0, 0]\nout = o", "x", SAME + " | "),
    ("o['y'] += o.x\nout = o", "y", BOTH),
    ("most, keys = o.x.max(), o.k.tolist()\nout = o[o.x < 4].loc[[0, 1]]", "x", "o0.x | o1.x"),
    ("o.y = o.x\nout = o", "y", SAME),
    ("out = o.set_index('k').groupby('c').x.idxmax()[:1]", "x", "o0.k o0.x o1.k o1.x"),
    ("out = o.set_index('k')[:1].groupby('c').agg(z=('x', 'idxmin'))", "z", "o0.k o0.x"),
    ("out = o.set_index('k')[['x']][:1].idxmax().rename('z')", "z", "o0.k o0.x"),
    (MOST + "out = o.groupby('k').agg(z=('x', lambda s: s.sum() / v))[1:]", "z", "o1.x r0.v"),
    (MOST + "out = o.groupby('k').agg(z=('x', 'sum'), w=('y', lambda s: v))", "z", BY_KEY),
    (MOST + "out = o.groupby('k').agg({'x': lambda s: s.sum() / v})[1:]", "x", "o1.x r0.v"),
    (MOST + "out = o.pivot_table('x', 'k', aggfunc=lambda s: s.sum() / v)[1:]", "x", "o1.x r0.v"),
    (MOST + "out = o.groupby('k').x.agg(lambda s, n: s.sum() / n, v)[1:]", "x", "o1.x r0.v"),
    (MOST + "out = o.groupby('k').x.agg([lambda s, n: n], n=v)[1:]", "<lambda>", "o1.x r0.v"),
    (MOST + "out = o.x.shift(fill_value=v)[:1]", "x", "r0.v"),
    (MOST + "out = o.y.add(o.x, fill_value=v).rename('z')[1:2]", "z", "o1.x o1.y r0.v"),
    (MOST + "out = pd.Series(v, name='z')", "z", "r0.v"),
    ("out = pd.DataFrame(0, index=r.k, columns=['z'])", "k", "r0.k | r1.k | r2.k"),
    ("out = o[:2].set_index('k').reindex(r.k)", "k", "o1.k | o0.k | r2.k"),
    ("out = o[['x']].mul(o.y, axis='rows')", "x", BOTH),
    ("out = o[['x', 'y']].astype(float)\nout[o.x > 3] = o[['y', 'x']]", "x", SAME[:-1] + "y"),
    ("del o['k']\no.insert(0, 'z', o.pop('x'))\nout = o", "z", SAME),
]


def cells(asked, column):
    return " | ".join(
        " ".join(
            sorted(
                f"{name}{parent}" + (f".{source}" if source else "")
                for name, parent, source in asked.cells("out", row, column)
            )
        )
        for row in range(len(asked.values("out")))
    )


@pytest.mark.parametrize(("code", "column", "expected"), CASES, ids=[each[0] for each in CASES])
def test_cells(run, code, column, expected):
    asked = run(code, o=ORDERS, r=RATES)
    assert asked.capture.gaps == []
    assert cells(asked, column) == " | ".join(
        " ".join(sorted(row.split())) for row in expected.split(" | ")
    )


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("o['z'] = o.x.to_numpy() * 2", 1, "through NumPy"),
        ("o['z'] = [v for v in o.x]", 1, "a list"),
        ("o['z'] = o.k.map(dict(zip(r.k, r.v)))", 1, "a list"),
        ("half = o.x.sum() / 2\no['z'] = o.x / half", 2, "a variable"),
        ("most = int(o.x.max())\no['z'] = o.x / most", 2, "a variable"),
        ("o['z'] = o.x * o.x.corr(o.y)", 1, "Series.corr"),
        ("o['z'] = o.x.rolling(2).sum()", 1, "window.sum"),
        ("o['z'] = pd.cut(o.x * 9, r.v).astype(str)", 1, "a list"),
        ("o['z'] = o.set_index('k').rename(dict(zip(r.k, r.v))).reset_index().k", 1, "a list"),
        ("o['z'] = o.x.groupby(dict(enumerate(r.k))).sum().reset_index()['index']", 1, "a list"),
        ("o['z'] = o.y.interpolate()", 1, "Series.interpolate"),
        ("o['z'] = o.apply(lambda row: row.x * r.v.max(), axis=1)", 1, "another frame"),
        ("for row in o.itertuples():\n    o.at[row.Index, 'z'] = row.c", 2, "a variable"),
        ("o['z'] = o.y\no.update(r.rename(columns={'v': 'z'})[['z']])", 2, "DataFrame.update"),
        ("o['z'] = o.x.astype('Int64') + 1\no['z'].array[0] = 9", 2, "through the array"),
        ("o['z'] = 0\nfor n in range(120):\n    o.at[n % 4, 'z'] = 1", 3, "more than 100 times"),
    ],
)
def test_a_column_that_is_not_followed_is_a_gap_and_the_rest_stands(run, code, line, words):
    asked = run(code + "\nout = o", o=ORDERS, r=RATES)
    gaps = asked.capture.gaps
    assert {(gap.code, gap.at) for gap in gaps} == {("not_captured", f"job.py line {line}")}
    assert any(words in gap.message for gap in gaps)
    assert asked.gaps("out", 0, "z") and not asked.gaps("out", 0, "x")
    assert cells(asked, "x") == SAME


@pytest.mark.parametrize(
    "code",
    [
        "out = o[['x', 'y']].T",
        "out = pd.DataFrame(o.to_numpy()[::-1])",
        "out = o.groupby('k').x.apply(lambda s: s.head(1))",
        "out = pd.get_dummies(o)",
    ],
)
def test_rows_that_are_not_followed_have_a_gap_and_no_edge(run, code):
    asked = run(code, o=ORDERS)
    assert [gap.at for gap in asked.capture.gaps] == ["job.py line 1"]
    assert asked.rows("out", 0) == {} and asked.gaps("out", 0)


def test_what_is_only_looked_at_leaves_no_gap(run):
    code = "print(o.describe(), o)\no['z'] = o.y.interpolate()\nout = o[['x']]"
    assert run(code, o=ORDERS).capture.gaps == []


def test_a_dropped_row_names_its_line_and_the_call(run):
    code = """
        out = (
            o[o["x"] != 1]
            .merge(r, on="k")
            .drop_duplicates("k")
        )
    """
    assert run(code, o=ORDERS, r=RATES).dropped("out", "o") == {
        1: "job.py line 2: the filter o[o['x'] != 1]",
        3: "job.py line 3: no match in the join o[o['x'] != 1].merge(r, on='k')",
        2: "job.py line 4: the deduplication o[o['x'] != 1].merge(r, on='k').drop_duplicates('k')",
    }


def test_secrets_in_the_source_are_masked(run):
    asked = run("out = o[o.k == 'postgres://me:hunter2@db/x']", o=ORDERS)
    assert "postgres://me:***@db" in asked.dropped("out", "o")[0]


def test_what_may_be_too_wide_is_marked(run):
    code = "out = o.assign(z=o.groupby('c').x.cumsum(), w=o.apply(lambda row: len(row), axis=1))"
    asked = run(code, o=ORDERS)
    assert asked.cells("out", 0, "z") == {("o", 0, "x"), ("o", 1, "x")}
    assert [asked.exact("out", 0, each) for each in "xzw"] == [True, False, False]


def test_rows_that_only_decide_are_indirect(run):
    asked = run("out = o[o.k.isin(r.k) & (o.x > o.x.mean())]", o=ORDERS, r=RATES)
    assert asked.rows("out", 0) == {"o": {0}}
    assert asked.rows("out", 0, indirect=True) == {"o": {1, 2, 3}, "r": {1}}


def test_a_window_takes_its_rows_away_with_its_column(run):
    asked = run("o['z'] = o.groupby('c').x.transform('sum')\nout = o[['x']]", o=ORDERS)
    assert asked.rows("out", 0) == {"o": {0}}


@pytest.mark.parametrize(
    "change", ["o['y'].fillna(o.x, inplace=True)", "s = o['y']\ns[s.isna()] = o.x"]
)
def test_a_change_through_a_view_counts_only_where_pandas_makes_it(run, change):
    asked = run(change + "\nout = o", o=ORDERS)
    reached = asked.names["out"].y.notna().all()
    assert reached == (pd.__version__ < "3")
    assert (("o", 1, "x") in asked.cells("out", 1, "y")) == reached


def test_a_change_through_a_slice_is_a_gap_where_it_reaches_the_frame(run):
    asked = run("part = o[:2]\npart.iloc[0, 2] = 99\nout = o", o=ORDERS)
    assert bool(asked.gaps("out", 0, "x")) == (asked.names["out"].x[0] == 99)


@pytest.mark.skipif(pd.__version__ < "3", reason="pivot_table hands on no keywords yet")
def test_a_pivot_takes_what_it_hands_to_its_function(run):
    code = MOST + "out = o.pivot_table('x', 'k', aggfunc=lambda s, n: n, n=v)[1:]"
    assert cells(run(code, o=ORDERS, r=RATES), "x") == "o1.x r0.v"
