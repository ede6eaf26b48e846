"""How a dataset differs between two times."""

import json

import pytest
from events import copy, dataset, event, time
from headwater.catalog import InputError, NotFoundError
from headwater.catalog.questions import diff as diffing
from support import copy_job, declare, write


def changes(diff):
    return [(e["type"], e["change"], e["name"], e["column"]) for e in diff["changes"]]


def table(name, *columns, **more):
    pairs = (each.split(":") for each in columns)
    return {"name": name, "columns": [{"name": n, "type": t} for n, t in pairs], **more}


def just_before(minute):
    return time(minute - 1).replace(":00Z", ":59.999999Z")


def test_schema_lineage_owners_and_tags(catalog, cli):
    first = table("out", "a:int", "b:int", owners=["ana"], tags=["old"])
    job = copy_job("make", "src", "out", {"a": ["a"], "b": ["b"]})
    declare(catalog, job, datasets=[first], at=time(0))
    second = table("out", "a:text", "c:int", owners=["bo"], tags=["old", "pii"])
    job = copy_job("make", "src", "out", {"a": ["a"], "c": ["b"]})
    job["operations"][1]["expression"] = "str(a)"
    declare(catalog, job, datasets=[second], at=time(10))
    declare(catalog, job, datasets=[second, table("other", "z:int")], at=time(20))

    diff = catalog.diff("out")
    assert (diff["from"], diff["to"]) == (just_before(10), None)
    assert changes(diff) == [
        ("column", "retyped", "a", "a"),
        ("column", "removed", "b", "b"),
        ("column", "added", "c", "c"),
        ("edge", "changed", "src.a", "a"),
        ("edge", "removed", "src.b", "b"),
        ("edge", "added", "src.b", "c"),
        ("owner", "removed", "ana", None),
        ("owner", "added", "bo", None),
        ("tag", "added", "pii", None),
    ]
    assert diff["changes"][3]["after"]["expression"] == "str(a)"
    assert json.loads(cli("diff out --format json").stdout) == diff
    assert "No changes" in cli(f"diff out --from {time(10)}").stdout

    born = catalog.diff("out", to=time(5))
    assert (born["existed"], born["exists"]) == (False, True)
    assert {each["change"] for each in born["changes"]} == {"added"}
    assert catalog.diff("out", to=time(-5))["from"] is None
    with pytest.raises(InputError, match="later than"):
        catalog.diff("out", from_=time(5), to=time(1))
    with pytest.raises(NotFoundError, match="Did you mean"):
        catalog.diff("othr")


def test_another_name_for_a_type_is_no_change(catalog):
    declare(catalog, datasets=[table("t", "a:integer")], at=time(0))
    declare(catalog, datasets=[table("t", "a:INT")], at=time(10))
    assert changes(catalog.diff("t", from_=time(5))) == []
    [node] = catalog.graph("t", open="t", as_of=time(5), compare=True)["nodes"]
    assert (node["change"], node["columns"][0]["change"]) == (None, None)


def test_a_dataset_that_its_source_has_retired_is_all_removed(catalog):
    declare(catalog, copy_job("make", "src", "out", {"a": ["a"]}), at=time(0))
    declare(catalog, datasets=[table("src", "a:int")], at=time(10))
    diff = catalog.diff("out")
    assert (diff["from"], diff["existed"], diff["exists"]) == (just_before(10), True, False)
    assert changes(diff) == [
        ("column", "removed", "a", "a"),
        ("upstream", "removed", "src", None),
        ("edge", "removed", "src.a", "a"),
    ]


def test_a_column_that_arrives_through_a_wildcard_is_a_change(catalog):
    steps = (
        "[{type: read, dataset: src, fields: ['*']}, {type: write, dataset: out, fields: ['*']}]"
    )
    catalog.ingest(write("job.yaml", f"jobs: [{{name: copy, operations: {steps}}}]"), at=time(0))
    declare(catalog, datasets=[table("src", "a:int")], at=time(1))
    declare(catalog, datasets=[table("src", "a:int", "b:int")], at=time(2))
    assert changes(catalog.diff("out")) == [
        ("column", "added", "b", "b"),
        ("edge", "added", "src.b", "b"),
    ]


def test_the_last_change_is_found_without_looking_at_each_repeat(catalog, monkeypatch):
    sources = ["a"] * 10 + ["b"] * 10 + ["a"] * 60
    catalog.receive([copy(n, "job", source, "out") for n, source in enumerate(sources)])
    looks, state = [], diffing._state
    monkeypatch.setattr(diffing, "_state", lambda *given: looks.append(1) or state(*given))
    diff = catalog.diff("out")
    assert diff["from"] == just_before(20)
    assert changes(diff)[:2] == [
        ("upstream", "added", "a", None),
        ("upstream", "removed", "b", None),
    ]
    assert len(looks) < 10
    assert catalog.diff("out", to=time(19))["from"] == just_before(10)


def test_another_job_an_influence_and_a_drop(catalog):
    output = dataset("out", "x", lineage={"x": ["a.x"]}, whole=["a.y FILTER"], change="OVERWRITE")
    catalog.receive(
        [
            copy(0, "old", "a", "out"),
            event("COMPLETE", 10, "new", ["a"], [output]),
            event("COMPLETE", 20, "drop", [], [dataset("out", change="DROP")]),
        ]
    )
    diff = catalog.diff("out", to=time(15))
    assert changes(diff) == [
        ("upstream", "changed", "a", None),
        ("edge", "changed", "a.x", "x"),
        ("influence", "added", "a.y", None),
    ]
    assert [diff["changes"][0][side]["job"] for side in ("before", "after")] == ["old", "new"]
    dropped = catalog.diff("out")
    assert not dropped["exists"]
    assert {each["change"] for each in dropped["changes"]} == {"removed"}
