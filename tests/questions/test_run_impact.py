"""Whom a failed or a bad run has affected."""

import pytest
from events import copy, dataset, event, parent, run_id, time
from headwater.catalog import InputError
from support import copy_job, csv, declare, effects, gap_codes

OVER = {"change": "OVERWRITE"}


def statuses(impact):
    return {e["name"]: e.get("status") for e in impact["affected"] if e["type"] == "dataset"}


def entry(impact, name):
    return next(each for each in impact["affected"] if each["name"] == name)


def of(catalog, *label, **options):
    impact = catalog.impact(run=run_id(label if len(label) > 1 else label[0]), **options)
    shown = {each["id"] for each in (*impact["start"], *impact["affected"])}
    assert all(shown >= set(each["path"]) for each in impact["affected"])
    return impact


def test_a_failed_run_leaves_all_downstream_stale_until_a_later_one_writes(catalog, cli):
    owned = dataset("c", ownership={"owners": [{"name": "ana"}]})
    catalog.receive(
        [
            copy(0, "ab", "a", "b"),
            event("COMPLETE", 1, "bc", ["b"], [owned]),
            event("START", 10, "ab", ["a"], ["b"], run="bad", parent=parent("dag")),
            event("FAIL", 11, "ab", run="bad"),
            event("FAIL", 12, "dag"),
            copy(20, "ab", "a", "b"),
        ]
    )
    for run in ("bad", "dag"):
        impact = of(catalog, run, as_of=time(15))
        assert effects(impact) == {"b": "breaks", "bc": "changes", "c": "changes"}
        assert statuses(impact) == {"b": "stale", "c": "stale"}
        assert (impact["change"], entry(impact, "c")["owners"]) == ("failed_run", ["ana"])
        assert effects(of(catalog, run)) == {"b": "safe"}
    assert entry(of(catalog, "bad"), "b")["run"] == run_id(("ab", 20))
    command = f"impact --run {run_id('bad')} --job jobs/ab --fail-on breaks"
    assert "Stale (3)" in cli(f"{command} --as-of {time(15)}", code=1).stdout
    assert "has written it since" in cli(command).stdout


def test_a_run_that_names_no_outputs(catalog):
    catalog.receive(
        [copy(0, "ab", "a", "b"), event("ABORT", 5, "ab"), event("COMPLETE", 6, "check", ["b"])]
    )
    assert "usually writes" in entry(of(catalog, "ab"), "b")["why"]
    impact = of(catalog, "check")
    assert (impact["affected"], gap_codes(impact)) == ([], ["no_outputs"])


def test_bad_data_is_followed_through_the_versions_that_were_read(catalog):
    catalog.receive(
        [
            copy(0, "early", "b", "before", **OVER),
            copy(1, "later", "kept", "weekly", **OVER),
            copy(10, "ab", "a", "b", **OVER),
            copy(11, "keep", "b", "kept"),
            copy(12, "view", "b", "viewed", **OVER),
            event("FAIL", 13, "broken", ["b"], ["never"]),
            copy(20, "ab", "a", "b", **OVER),
            copy(21, "keep", "b", "kept"),
            copy(22, "view", "b", "viewed", **OVER),
            copy(23, "export", "kept", "exported", **OVER),
        ][::-1]
    )
    impact = of(catalog, "ab", 10)
    assert statuses(impact) == {
        **{"b": "cleaned", "viewed": "cleaned"},
        **{"kept": "holds", "exported": "holds", "weekly": "pending"},
    }
    assert entry(impact, "kept")["run"] == run_id(("keep", 11))
    assert {name for name, effect in effects(impact).items() if effect == "safe"} == {
        *("b", "view", "viewed")
    }
    then = statuses(of(catalog, "ab", 10, as_of=time(11)))
    assert then == {"b": "holds", "kept": "holds", "before": "pending", "weekly": "pending"}
    near = of(catalog, "ab", 10, depth=1)
    assert (statuses(near), near["truncated"]) == ({"b": "cleaned"}, True)
    assert len(of(catalog, "ab", 10, limit=3)["affected"]) == 3


def test_a_table_that_is_rebuilt_from_itself_keeps_the_data_until_it_is_dropped(catalog):
    catalog.receive(
        [
            copy(0, "seed", "a", "t", **OVER),
            *(copy(n, "roll", "t", "t", **OVER) for n in range(1, 30)),
            event("COMPLETE", 40, "drop", [], [dataset("t", change="DROP")]),
        ]
    )
    impact = of(catalog, "seed", 0, as_of=time(35))
    assert (statuses(impact), entry(impact, "t")["run"]) == ({"t": "holds"}, run_id(("roll", 29)))
    assert "dropped" in entry(of(catalog, "seed", 0), "t")["why"]


@pytest.mark.parametrize("change", ["TRUNCATE", "DROP"])
def test_emptying_a_table_cleans_it(catalog, change):
    empty = event("COMPLETE", 1, "clear", [], [dataset("b", change=change)])
    catalog.receive(
        [copy(0, "ab", "a", "b"), empty, copy(2, "ab", "a", "b"), copy(3, "bc", "b", "c")]
    )
    assert statuses(of(catalog, "ab", 0)) == {"b": "cleaned"}


def test_a_parent_stands_for_its_children_and_does_not_undo_their_writes(catalog):
    catalog.receive(
        [
            event("START", 0, "create_table", parent=parent("task")),
            copy(1, "action", "a", "b", parent=parent("task"), **OVER),
            event("COMPLETE", 2, "create_table", ["a"], [dataset("b", **OVER)]),
            event("COMPLETE", 3, "task", [], [dataset("b", **OVER)], parent=parent("dag")),
            event("COMPLETE", 4, "dag"),
        ]
    )
    assert statuses(of(catalog, "dag")) == statuses(of(catalog, "action", 1)) == {"b": "holds"}


def test_only_the_partition_that_was_written_holds_the_data(catalog):
    lake = "s3://lake"

    def day(number, **more):
        return dataset(f"sales/day={number}", namespace=lake, **more)

    catalog.receive(
        [
            event("COMPLETE", 0, "load", [], [day(1, **OVER)], run="bad"),
            event("COMPLETE", 1, "load", [], [day(2, **OVER)], run="next"),
            event("COMPLETE", 2, "one", [day(1)], ["first"]),
            event("COMPLETE", 3, "two", [day(2)], ["second"]),
            event("COMPLETE", 4, "load", [], [dataset("sales", namespace=lake, **OVER)]),
        ]
    )
    then = statuses(of(catalog, "bad", as_of=time(3)))
    assert then == {"sales": "holds", "first": "holds", "second": "pending"}
    assert statuses(of(catalog, "bad")) == {"sales": "cleaned", "first": "holds"}


def test_a_load_of_rows_is_a_run_too(catalog):
    catalog.rows.load(csv("a.csv", "id", "1"), dataset="a", key="id", job="land", run="r1")
    catalog.rows.load(csv("b.csv", "id", "1"), dataset="b", job="ab", from_={"a": "id"})
    catalog.rows.load(csv("a.csv", "id", "2"), dataset="a", key="id", job="land", run="r2")
    assert statuses(catalog.impact(run="r1")) == {"a": "cleaned", "b": "holds"}


def test_what_is_no_question_about_a_run(catalog):
    declare(catalog, copy_job("make", "a", "b", {"x": ["x"]}))
    declared = catalog.show(job="make")["runs"][0]["id"]
    for given in ({}, {"job": "make"}, {"dataset": "a", "run": "r"}, {"run": declared}):
        with pytest.raises(InputError):
            catalog.impact(**given)


def test_a_failed_partition_is_stale_until_that_one_is_written(catalog):
    def write(state, minute, day):
        part = dataset(f"t/day={day}", namespace="s3://b", change="OVERWRITE")
        catalog.receive([event(state, minute, "j", ["a"], [part], run=minute)])

    write("FAIL", 1, day=1)
    write("COMPLETE", 2, day=2)
    assert "but not its partition day=1" in entry(catalog.impact(run=run_id(1)), "t")["why"]
    write("COMPLETE", 3, day=1)
    assert statuses(catalog.impact(run=run_id(1))) == {"t": "rewritten"}


def test_a_table_that_was_renamed_took_the_data_and_will_take_no_more(catalog):
    before = {"namespace": "postgres://db:5432", "name": "t"}
    moved = dataset(
        "u", lifecycleStateChange={"lifecycleStateChange": "RENAME", "previousIdentifier": before}
    )
    catalog.receive([copy(1, "load", "a", "b"), copy(2, "sum", "b", "t", change="OVERWRITE")])
    catalog.receive([event("COMPLETE", 3, "rename", [], [moved])])
    found = catalog.impact(run=run_id(("load", 1)))
    assert [entry(found, e)["status"] for e in ("t", "sum", "u")] == ["cleaned", "read", "holds"]
