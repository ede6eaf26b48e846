"""Values that leave a frame: as plain values, in a function's state, or as column names."""

import pandas as pd
import pytest
from headwater.loaders.capture.composing import compose_one
from headwater.loaders.capture.homes import ancestry
from headwater.loaders.capture.model import Flow, Hop, Relation

pytestmark = pytest.mark.filterwarnings("ignore")

SECRET = pd.DataFrame({"ssn": ["AB", "CD"], "k": ["u", "v"], "n": [1, 2]})
PUBLIC = pd.DataFrame({"a": [1, -1, 5]})


def script(run, code, top=""):
    SECRET.to_csv("s.csv", index=False)
    PUBLIC.to_csv("p.csv", index=False)
    return run(f"{top}\ns, p = pd.read_csv('s.csv'), pd.read_csv('p.csv')\n{code}\nout = p")


@pytest.mark.parametrize(
    "code",
    [
        "p['z'] = s.ssn.iloc[0].lower()",
        "p['z'] = s.set_index('ssn').index[0]",
        "p['z'] = len(s[s.n > 1]) + 0",
        "p['z'] = p.a / s.shape[0]",
        "total = s.n.sum()\np['z'] = int(total) + 1 - p.a",
        "p['z'] = p.a > int(s.n.max())",
        "p = p.assign(z=f'{s.ssn[0]}!')",
        "p = p.assign(**{'z': s.ssn[0][:1]})",
        "p.insert(0, 'z', s.to_csv())",
        "p['z'] = None\np = p.fillna({'z': s.ssn[0] + 'x'})",
        "p['z'] = 'x'\np.loc[p.a > 0, 'z'] = s.ssn[0][0]",
        "p['z'] = bool(s.n.any())",
        "p['z'] = pd.Timestamp(2020, 1, int(s.n[1])).date()",
        "n = 0\nfor _ in s.itertuples():\n    n += 1\np['z'] = n",
        "STATE['v'] = s.ssn[0].lower()\np['z'] = STATE['v']",
        "def fill(d):\n    d['v'] = len(s)\nfill(STATE)\np['z'] = STATE['v']",
        "def count():\n    return len(s)\np['z'] = count()",
        "def put(d, v):\n    d['z'] = v\nput(p, len(s) - 1)",
        "v = s.ssn[0].lower()\np['z'] = p.a.map(lambda a: v)",
        "v = len(s) + 1\np = p.eval('z = a + @v')",
        "v = len(s) + 1\np['z'] = np.where(p.a > 0, v, 0)",
        "def v():\n    return 'x'\ns.ssn.tolist()\n"
        "for n in range(60):\n    p.head(n).a.tolist()\np['z'] = v()[:1]",
    ],
)
def test_a_plain_value_from_a_frame_is_a_gap_that_names_the_frame(run, code):
    asked = script(run, code, "STATE = {'v': 0}")
    assert asked.gaps("out", 0, "z") and not asked.gaps("out", 0, "a")
    assert "s" in {side.dataset.name for side in asked.lineage["out"].unsure}


TOP = """
import argparse, datetime, json, os
RATE, TWO, CONFIG = 1.2, 2, json.loads('{"rate": 2, "names": {"1": "one"}}')
args = argparse.Namespace(rate=2)
"""


@pytest.mark.parametrize(
    "code",
    [
        "p['z'] = p.a * RATE + TWO - 2",
        "p['z'] = (1 + RATE / 100) * p.a",
        "p['z'] = p.a * CONFIG['rate'] * args.rate",
        "p['z'] = p.a.astype(str).map(CONFIG['names'])",
        "LATE = 2\nMORE = LATE * RATE\np['z'] = (p.a * LATE > MORE) | (LATE < p.a)",
        "p['z'] = datetime.date.today()\np['y'] = os.environ.get('NO_SUCH', 'x')",
        "for k in (1, 2):\n    p['z'] = p.a.clip(upper=k).fillna(np.nan)",
        "def scale(d, k, j=2):\n    return d.a * k * j\n"
        "p['z'] = scale(p, 2) + p.pipe(scale, k=TWO)",
        "p['z'] = p.apply(lambda row: row.a * RATE * CONFIG['rate'], axis=1)",
        "p = p.assign(z=lambda d: d.a * TWO, y=RATE).query('a < @TWO')",
        "p['z'] = sum([p.a, np.round(p.a, TWO), np.maximum(p.a, TWO)])",
        "keep = [1, 2]\np['z'] = p.a.isin(keep)",
    ],
)
def test_constants_leave_no_gap_although_values_have_left(run, code):
    asked = script(run, f"print(len(s), s.n.max(), s.ssn.tolist())\n{code}", TOP)
    assert asked.capture.gaps == []


@pytest.mark.parametrize("code", ["p['z'] = p.a / len(s)", "n = len(s)\np['z'] = p.a / n"])
def test_len_is_a_count(run, code):
    asked = script(run, code)
    assert asked.cells("out", 2, "z") == {("p", 2, "a"), ("s", 0, None), ("s", 1, None)}
    assert asked.capture.gaps == []


@pytest.mark.parametrize(
    "code",
    [
        "t = [0]\ndef f(v):\n    t[0] += v\n    return t[0]",
        "t = 0\ndef f(v):\n    global t\n    t += v\n    return t",
        "def make(t=0):\n    def f(v):\n        nonlocal t\n        t += v\n        return t\n"
        "    return f\nf = make()",
        "def f(v, seen=[]):\n    seen.append(v)\n    return sum(seen)",
        "class F:\n    t = 0\n    def __call__(self, v):\n        self.t += v\n"
        "        return self.t\nf = F()",
        "def f(v):\n    f.t = getattr(f, 't', 0) + v\n    return f.t",
        "import itertools\nc = itertools.count()\nf = lambda v: next(c)",
        "t = [5]\ndef f(v):\n    old, t[0] = t[0], int(v)\n    return old",  # it ends as it began
        "f = lambda v: v / len(s)",
        "box = {'s': s.n}\nf = lambda v: v + box['s'][0]",
    ],
)
@pytest.mark.parametrize("use", ["p.a.map(f)", "p.apply(lambda row: f(row.a), axis=1)"])
def test_a_function_that_sees_more_than_its_row_is_a_gap(run, code, use):
    asked = script(run, f"{code}\np['z'] = {use}")
    assert asked.gaps("out", 2, "z") and not asked.gaps("out", 2, "a")


def test_a_function_with_variables_of_its_own_is_exact(run):
    code = "def f(row):\n    t = {}\n    t['a'] = row.a\n    return t['a'] * K[0]"
    asked = script(run, f"{code}\np['z'] = p.apply(f, axis=1)", "K = [2]")
    assert asked.exact("out", 2, "z") and asked.capture.gaps == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("s.pivot(index='k', columns='ssn', values='n').reset_index()", {"ssn"}),
        ("s.pivot(index='ssn', columns='k', values='n')", {"k"}),
        ("s.pivot_table('n', 'k', 'ssn', margins=True)", {"ssn"}),
        ("s.set_index(['k', 'ssn']).n.unstack()", {"ssn"}),
        ("pd.get_dummies(s, columns=['ssn'])", {"ssn"}),
        ("pd.get_dummies(data=s.ssn)", {"ssn"}),
        ("s[['n']].join(s.ssn.str.get_dummies())", {"ssn"}),
        ("pd.crosstab(s.k, s.ssn)", {"ssn"}),
        ("s.set_index('ssn').T", {"ssn"}),
        ("s.apply(lambda row: pd.Series({row.ssn: 1}), axis=1)", {"ssn"}),
        ("s[['k', 'n']].set_axis(s.ssn, axis=1)", {"ssn"}),
        ("s[['k', 'n']].copy()\np.columns = s.ssn", {"ssn"}),
        ("s.rename(columns=s.set_index('k').ssn)", {"ssn"}),
        ("s.describe()", set()),
    ],
)
def test_values_that_become_names_are_recorded(run, code, expected):
    capture = script(run, f"p = {code}").capture
    found = set()
    for relation in ancestry(capture.tables[-1].left.relation):
        for parent, column in relation.labels_from:
            labels = Relation(parent.size, ("",), (Hop(parent, cells={"": (Flow(column),)}),))
            links = compose_one(labels, capture.tables).links
            found |= {flow.column for link in links for flow in link.flows.cells.get("", ())}
    assert found == expected


def test_looking_at_variables_keeps_none_alive(run):
    code = """
        import weakref
        def job(k):
            d = pd.Series([1, 2])
            gone = weakref.ref(d)
            d = d * k
            return gone() is None
        freed = job(2)
    """
    assert run(code).names["freed"]
