"""The script cannot tell that it is followed, and pandas is left as it was found."""

import gc
import re
import sys
import threading
import traceback
import warnings
import weakref
from contextlib import nullcontext

import pandas as pd
import pytest
from capture_support import Asked
from headwater.loaders.capture.frames import calls, capturing, patching
from headwater.loaders.capture.frames.holdings import is_own
from headwater.loaders.errors import InputError
from pandas import merge as early_merge
from support import ROOT


def frame():
    return pd.DataFrame({"k": ["a", "b", "a"], "x": [1, 2, 3]})


def state():
    modules = [each for name, each in list(sys.modules.items()) if name.startswith("pandas")]
    classes = [c for m in modules for c in vars(m).values() if isinstance(c, type)]
    return {(id(e), name): id(value) for e in modules + classes for name, value in vars(e).items()}


def test_pandas_is_restored_after_an_exception():
    with capturing("test"):
        pass  # imports what it wraps
    before = state()
    with pytest.raises(KeyError), capturing("test"):
        assert state() != before
        raise KeyError
    assert state() == before


@pytest.mark.parametrize(
    "code",
    [
        "df['x'][0] = 5",
        "df['x'].fillna(0, inplace=True)",
        "df[df.x > 1]['x'] = 0",
        "df[df.x > 1].loc[1, 'x'] = 0",
        "part = df[df.x > 1]\npart['y'] = 0",
        "df['y'] = df.x\ndf.loc[0, 'x'] = 7\ndf.fillna(0, inplace=True)",
        "df[df.x > 1][df.x > 2]",
        "df['f'] = np.polyfit.__wrapped__",
        "df.new = [1, 2, 3]",
        "np.log(df.x - 1)",
        "df.merge(df, on='nothing')",
        "df.apply(lambda row: 1 / 0, axis=1)",
        "df = (lambda n: df.query('x > @n'))(1)",
        "df = df.pipe(lambda d, n=1: d.query('x > @n'))",
        "df = df.groupby('k')[['x']].apply(lambda d, n=1: d.query('x > @n'))",
        "n = 1\ndf = (lambda: df.query('x > @n', level=1))()",
    ],
)
def test_results_warnings_and_errors_are_the_same(code):
    def outcome(block):
        names, failure = {"df": frame(), "np": sys.modules["numpy"]}, None
        with warnings.catch_warnings(record=True) as caught, block as watch:
            warnings.simplefilter("always")
            if watch:
                watch.source(names["df"], "df")
            try:
                exec(compile(code, "job.py", "exec"), names)
            except Exception as error:
                steps = traceback.extract_tb(error.__traceback__)
                failure = repr(error), [(each.filename, each.lineno) for each in steps]
        told = [(each.category, str(each.message), each.filename, each.lineno) for each in caught]
        return names["df"].to_csv(), told, failure

    assert outcome(capturing("test")) == outcome(nullcontext())


def test_a_function_of_the_users_runs_as_often_as_without():
    seen = []
    with capturing("test"):
        frame().loc[lambda d: seen.append("key") or d.x > 1].x.map(seen.append)
    assert seen == ["key", 2, 3]


def test_a_frame_is_not_kept_alive():
    with capturing("test"):
        gone = weakref.ref(frame().sort_values("x").assign(y=1))
        gc.collect()
        assert gone() is None


def test_headwater_is_a_library_however_it_is_installed():
    """Or every run would first read all of its code, as it reads the user's."""
    assert [is_own(each) for each in (frame, Asked, capturing.__wrapped__, calls.Call)] == [
        *(True, True, False, False)
    ]


def test_a_fault_in_a_rule_is_a_gap(run, monkeypatch, caplog):
    monkeypatch.setitem(calls.RULES, "DataFrame.head", calls.Rule(lambda call: 1 / 0))
    asked = run("out = df.head(1)", df=frame())
    assert asked.values("out") == [("a", 1)] and asked.rows("out", 0) == {}
    assert [gap.at for gap in asked.capture.gaps] == ["job.py line 1"]
    caplog.clear()


@pytest.mark.parametrize("how", ["thread", "paused", "imported early"])
def test_what_happens_out_of_sight_is_a_gap(how):
    df = frame()

    def reverse():
        df.loc[:, "x"] = [3, 2, 1]

    with capturing("test") as watch:
        watch.source(df, "df")
        if how == "thread":
            (thread := threading.Thread(target=reverse)).start()
            thread.join()
        elif how == "paused":
            with watch.paused():
                reverse()
        else:
            df = early_merge(df, df, on="k")
        watch.output(df, "out")
    asked = Asked(watch.finish())
    assert asked.rows("out", 0) == {} and asked.gaps("out", 0)


def test_blocks_do_not_nest():
    with capturing("test"), pytest.raises(InputError, match="already"), capturing("test"):
        pass


def test_a_misspelt_key_is_refused():
    with capturing("test") as watch, pytest.raises(InputError, match="no column 'kk'"):
        watch.source(frame(), "df", key=["kk"])


def test_the_manual_lists_what_is_followed():
    page = (ROOT / "docs/capture.md").read_text(encoding="utf-8")
    table = page.partition("### Methods that are followed")[2].partition("\n#")[0]
    rows = [line for line in table.splitlines() if line.startswith("| ")]
    documented = {name for row in rows for name in re.findall(r"`(\w+)`", row.split("|")[2])}
    ruled = {
        name.partition(".")[2]
        for name, rule in calls.RULES.items()
        if not rule.follow.__module__.endswith(".leaving")
    }
    public = {name for name in ruled if not name.startswith(("_", "*"))}
    assert documented == public | set(patching.TRANSPARENT)
