"""The graph around a dataset: steps, groups, a lit column, and two times compared."""

import csv
import io

import pytest
from events import copy, dataset, event, time
from headwater.catalog import InputError, NotFoundError
from support import copy_job, declare, write

X = {"x": ["x"]}
LATER = "2999-01-01"


def labels(graph):
    found = {node["id"]: node["name"] for node in graph["nodes"]}
    for node in graph["nodes"]:
        found |= {each["id"]: f"{node['name']}.{each['name']}" for each in node["columns"] or ()}
    return found


def arrows(graph, part="edges", **having):
    names = labels(graph)
    return {
        f"{names[edge['source']]}>{names[edge['target']]}"
        for edge in graph[part]
        if having.items() <= edge.items()
    }


def named(graph):
    return {node["name"]: node for node in graph["nodes"]}


def values(graph, key):
    return {node["name"]: node[key] for node in graph["nodes"] if node[key]}


@pytest.fixture
def chain(catalog):
    """a to f, with y only as far as c, and a side input."""
    jobs = [
        copy_job(f"to_{b}", a, b, X | ({"y": ["y"]} if b in "bc" else {}))
        for a, b in zip("abcde", "bcdef", strict=True)
    ]
    declare(catalog, *jobs, copy_job("aside", "s", "d", {"z": ["z"]}, mode="append"))
    return catalog


def test_steps_each_way_and_one_more(chain):
    graph = chain.graph("c", up=1, down=1)
    assert arrows(graph) == {"b>to_c", "to_c>c", "c>to_d", "to_d>d"}
    assert labels(graph)[graph["start"]] == "c"
    assert (values(graph, "more_up"), values(graph, "more_down")) == ({"b": 1, "d": 1}, {"d": 1})
    assert values(graph, "column_count") == {"b": 2, "c": 2, "d": 2}
    assert graph == chain.graph("c", up=1, down=1, as_of=LATER)

    ids = {name: node["id"] for name, node in named(chain.graph()).items()}
    steps = [f"down:{ids['e']}", f"down:{ids['d']}", f"up:{ids['d']}", f"up:{ids['a']}"]
    wider = chain.graph("c", up=1, down=1, expand=steps)
    assert set(named(wider)) == set(ids) - {"a", "to_b"}
    assert arrows(chain.graph(job="to_c", up=1, down=0)) == {"b>to_c"}

    for start in (None, "c"):
        cut = chain.graph(start, limit=4)
        assert cut["truncated"] and 0 < len(cut["nodes"]) <= 4 and values(cut, "more_down")
    assert not chain.graph(limit=len(ids))["truncated"]
    assert chain.graph(namespace="other")["nodes"] == []


def test_a_column_lights_its_whole_path(chain, cli):
    graph = chain.graph("c", column="x", up=0, down=0, open="c")
    assert arrows(graph, "column_edges", lit=True) == arrows(graph, "column_edges")
    assert arrows(graph, "column_edges") == {"a.x>b.x", "b.x>c.x", "c.x>d.x", "d.x>e.x", "e.x>f.x"}
    assert all(each["lit"] for each in graph["nodes"] + graph["edges"])
    assert [(e["name"], e["lit"]) for e in named(graph)["c"]["columns"]] == [
        ("x", True),
        ("y", False),
    ]
    assert [each["name"] for each in named(graph)["b"]["columns"]] == ["x"]
    assert graph == chain.graph("c", column="x", up=0, down=0, open="c", as_of=LATER)
    assert set(values(chain.graph("c", column="y"), "lit")) == {"a", "to_b", "b", "to_c", "c"}

    assert "b.x" in cli("graph c --column x").stdout
    records = list(csv.DictReader(io.StringIO(cli("graph c --column y --format csv").stdout)))
    between = {(e["source_name"], e["job"]) for e in records if e["record"] == "column_edge"}
    assert between == {("a.y", "to_b"), ("b.y", "to_c")}


def test_a_scripts_other_tables_are_no_neighbours_and_influences_are_asked_for(catalog):
    script = """
        CREATE TABLE one AS SELECT a.x FROM a JOIN k ON a.id = k.id;
        CREATE TABLE two AS SELECT x FROM b;
    """
    catalog.ingest(write("both.sql", script))
    assert arrows(catalog.graph("one")) == {"a>both", "k>both", "both>one"}
    assert values(catalog.graph("one"), "more_down") == {"both": 1}
    assert arrows(catalog.graph("one", column="x"), "column_edges") == {"a.x>one.x"}
    graph = catalog.graph("one", column="x", indirect=True)
    assert arrows(graph, "column_edges", kind="indirect", lit=True) == {"a.id>one", "k.id>one"}
    assert arrows(graph, kind="indirect") == {"k>both"}


def test_many_neighbours_are_grouped_and_come_a_page_at_a_time(catalog):
    inputs = [f"in{n:02}" for n in range(30)]
    events = [copy(1, f"job{n:03}", "hub", f"out{n:03}") for n in range(160)]
    catalog.receive([*events, event("COMPLETE", 0, "gather", inputs, [dataset("hub", "x", "y")])])
    graph = catalog.graph("hub")
    assert values(graph, "count") == {"20 more datasets": 20, "150 more datasets": 150}
    assert {"20 more datasets>gather", "hub>150 more datasets"} < arrows(graph)
    assert not (graph["truncated"] or values(graph, "more_up") or values(graph, "more_down"))

    pages = []
    for left in (150, 100, 50):
        pages.append(named(graph)[f"{left} more datasets"]["id"])
        graph = catalog.graph("hub", ungroup=pages)
    assert values(graph, "count") == {"20 more datasets": 20}
    assert sum(name.startswith("out") for name in named(graph)) == 160

    whole = catalog.graph(limit=6)
    assert whole["truncated"] and list(named(whole))[:3] == ["gather", "hub", "in00"]
    assert whole == catalog.graph(limit=6, as_of=LATER)

    lit = catalog.graph("hub", column="x", up=0)
    assert values(lit, "count") == {"135 more datasets": 135}
    assert named(lit)["135 more datasets"]["lit"] and lit["gaps"]


def test_states_and_jobs_that_leave_no_lineage(catalog):
    catalog.receive(
        [
            copy(1, "old", "gone", "b", change="OVERWRITE"),
            copy(2, "ab", "a", "b", change="OVERWRITE"),
            copy(3, "bc", "b", "c"),
            copy(4, "ab", "a", "b", change="OVERWRITE"),
            copy(3, "cd", "c", "d"),
            event("FAIL", 5, "mend", ["c"], ["d"]),
            event("COMPLETE", 6, "look", ["c"]),
            event("COMPLETE", 0, "fetch", [], ["a"]),
        ]
    )
    graph = catalog.graph("b")
    assert arrows(graph) == {"fetch>a", "a>ab", "ab>b", "b>bc", "bc>c", "c>cd", "cd>d", "c>look"}
    assert values(graph, "state") == {"c": "stale", "d": "failed"}
    assert graph == catalog.graph("b", as_of=LATER)
    assert values(catalog.graph("d", up=1), "state")["mend"] == "failed"
    own = catalog.graph(job="mend")
    assert (arrows(own), values(own, "state")) == ({"mend>d"}, {"mend": "failed", "d": "failed"})
    assert not values(catalog.graph("b", as_of=time(3)), "state")


def test_two_times_are_compared(catalog):
    first = copy_job("j", "a", "b", X | {"y": ["y"]}), copy_job("k", "b", "old", X)
    declare(catalog, *first, at=time(1))
    second = copy_job("j", "a", "b", X | {"y": ["x"], "z": ["y"]}), copy_job("m", "b", "new", X)
    declare(catalog, *second, at=time(3))
    assert set(named(catalog.graph("b", as_of=time(2)))) == {"a", "j", "b", "k", "old"}
    graph = catalog.graph("b", as_of=time(2), compare=True, open=["a", "b"])
    assert values(graph, "change") == {
        **dict.fromkeys(["b", "j"], "changed"),
        **dict.fromkeys(["k", "old"], "removed"),
        **dict.fromkeys(["m", "new"], "added"),
    }
    assert arrows(graph, change="added") == {"b>m", "m>new"}
    assert arrows(graph, change="removed") == {"b>k", "k>old"}
    columns = {each["name"]: each["change"] for each in named(graph)["b"]["columns"]}
    assert columns == {"x": None, "y": "changed", "z": "added"}
    assert arrows(graph, "column_edges", change="added") == {"a.x>b.y", "a.y>b.z"}
    assert arrows(graph, "column_edges", change="removed") == {"a.y>b.y"}
    assert "a" in values(catalog.graph("new", column="x", as_of=time(2), compare=True), "lit")
    with pytest.raises(NotFoundError, match="as of"):
        catalog.graph("new", as_of=time(2))


def test_bad_questions(chain):
    for given, words in [
        ({"dataset": "a", "job": "to_b"}, "not both"),
        ({"column": "x"}, "Name that too"),
        ({"dataset": "a", "column": "w"}, "no column"),
        ({"expand": "sideways:a"}, "up:ID or down:ID"),
        ({"ungroup": "a"}, "not the id of a group"),
        ({"open": "nothing"}, "no dataset"),
        ({"compare": True}, "--as-of"),
        ({"up": -1}, "whole number"),
        ({"down": None}, "whole number"),
    ]:
        with pytest.raises(InputError, match=words):
            chain.graph(**given)
