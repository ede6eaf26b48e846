"""Loading rows, and tracing rows and cells."""

import hashlib
from pathlib import Path

import pandas as pd
import pytest
from headwater.catalog import InputError, NotFoundError
from support import (
    copy_job,
    csv,
    declare,
    edges,
    effects,
    ends,
    gap_codes,
    names,
    public_graph,
    write,
)


@pytest.fixture
def load(catalog):
    def load(dataset, *lines, **options):
        options.setdefault("key", "id")
        return catalog.rows.load(csv(f"{dataset}.csv", *lines), dataset, **options)

    return load


def link(catalog, *lines, **options):
    header = "source_dataset,source_key,target_dataset,target_key"
    return catalog.rows.link(csv("links.csv", header, *lines), **options)


def values(trace, column="v"):
    return [node["values"].get(column) for node in trace["nodes"]]


def test_a_source_row_shows_its_file_line_and_run(catalog, load):
    receipt = load("raw", "id,v", "", "0101,NA", run="night-1", job="land")
    load("out", "id,raw", "1,0101", from_={"raw": "raw"})
    source = catalog.trace("out", key=1)["nodes"][1]
    assert source | {"id": 0} == {
        "id": 0,
        "type": "row",
        "namespace": "default",
        "dataset": "raw",
        "column": None,
        "name": "raw[0101]",
        "version": 1,
        "key": "0101",
        "values": {"id": "0101", "v": "NA"},
        "current": True,
        "file": "raw.csv",
        "sheet": None,
        "line": 3,
        "job": "land",
        "run": "night-1",
        "depth": 1,
        "end": "source",
    }
    with Path("raw.csv").open("rb") as file:
        assert receipt["load"]["checksum"] == hashlib.sha256(file.read()).hexdigest()
    assert catalog.show(run="night-1")["loads"] == [receipt["load"]]


def test_empty_dangling_and_ambiguous_pointers(catalog, load):
    load("raw", "id", "1", "2", "2")
    receipt = load("out", "id,raw", "one,1", "many,2", "none,", "lost,7.0", from_={"raw": "raw"})
    assert [receipt["load"][key] for key in ("rows", "generated", "dangling", "ambiguous")] == [
        4,
        1,
        1,
        1,
    ]
    assert "out.csv line 5" in receipt["warnings"][0]
    traces = {key: catalog.trace("out", key=key) for key in ("one", "many", "none", "lost")}
    assert {
        key: (len(t["edges"]), t["exact"], t["nodes"][0]["end"], gap_codes(t))
        for key, t in traces.items()
    } == {
        "one": (1, True, None, []),
        "many": (2, False, None, []),
        "none": (0, True, "generated", []),
        "lost": (0, True, "gap", ["dangling_pointer"]),
    }


@pytest.mark.parametrize("key", [("10", "é,b"), '["10", "é,b"]', '[10,"\\u00e9,b"]'])
def test_a_composite_key_however_it_is_written(catalog, load, key):
    load("lines", "order,item", '10,"é,b"', "10,c", key=["order", "item"])
    load("out", "id,o,i", '1,10,"é,b"', "2,,", from_={"lines": ["o", "i"]})
    assert edges(catalog.trace("lines", key=key, down=True)) == {('lines[["10","é,b"]]', "out[1]")}
    assert catalog.trace("lines", key="10,c")["nodes"][0]["key"] == '["10","c"]'
    assert ends(catalog.trace("out", key="2")) == {"out[2]": "generated"}


def test_positions_count_on_across_appends_and_start_again_at_a_replace(catalog, load):
    load("t", "v", "a", "b", key=())
    load("t", "v", "c", key=(), mode="append")
    assert values(catalog.trace("t", key=3)) == ["c"]
    load("t", "v", "d", key=())
    assert values(catalog.trace("t", key=1)) == ["d"]
    assert values(catalog.trace("t", key=1, version=2)) == ["a"]
    with pytest.raises(NotFoundError, match="give --version or --as-of"):
        catalog.trace("t", key=3)
    with pytest.raises(NotFoundError, match="The latest is 3"):
        catalog.trace("t", key=1, version=9)


def test_a_truncated_staging_table_loses_no_lineage(catalog, load):
    for day in ("mon", "tue"):
        load("staging", "id,v", f"1,{day}")
        load("fact", "id,s,v", f"{day},1,{day}", from_={"staging": "s"}, mode="append")
    monday = catalog.trace("fact", key="mon")["nodes"][1]
    assert (monday["values"]["v"], monday["version"], monday["current"]) == ("mon", 1, False)
    assert names(catalog.trace("staging", key=1, down=True)) == ["staging[1]", "fact[tue]"]
    assert names(catalog.trace("staging", key=1, down=True, version=1)) == [
        "staging[1]",
        "fact[mon]",
    ]
    assert catalog.audit()["ok"]


def test_downstream_passes_superseded_rows_only_on_the_way_to_current_ones(catalog, load):
    load("raw", "id,v", "1,raw")
    load("mid", "id,p,v", "used,1,old", "unused,1,old", from_={"raw": "p"})
    load("out", "id,p,v", "1,used,out", from_={"mid": "p"})
    load("mid", "id,p,v", "fresh,1,new", from_={"raw": "p"})
    assert names(catalog.trace("raw", key=1, down=True)) == [
        "raw[1]",
        "mid[used]",
        "mid[fresh]",
        "out[1]",
    ]
    impact = catalog.impact("raw", key=1)
    assert effects(impact) == {
        **dict.fromkeys(["mid[fresh]", "out[1]", "mid", "out", "load mid", "load out"], "changes"),
        "mid[used]": "safe",
    }


def test_replaced_rows_do_not_use_up_the_limit(catalog, load):
    load("dim", "id", "1")
    for day in range(4):
        load("fact", "id,d", *(f"{day}-{n},1" for n in range(5)), lookup={"dim": "d"})
    trace = catalog.trace("dim", key=1, down=True, limit=6)
    assert (len(trace["nodes"]), trace["truncated"]) == (6, False)


def test_a_type_2_dimension(catalog, load):
    load("customer", "id,code,city,open", "1,C7,Oslo,y")
    load("sales", "id,c", "early,1", lookup={"customer": "c"})
    load("customer", "id,code,city,open", "1,C7,Oslo,n", "2,C7,Rome,y", mode="upsert")
    load("sales", "id,c", "late,2", lookup={"customer": "c"}, mode="append")
    assert values(catalog.trace("sales", key="early"), "open") == [None, "y"]
    assert values(catalog.trace("sales", key="late"), "city") == [None, "Rome"]
    assert values(catalog.trace("customer", where={"CODE": "C7"}), "open") == ["n", "y"]
    assert catalog.show("customer")["rows"] == 2
    assert catalog.audit()["ok"]


def test_what_is_a_repeat(catalog, load):
    def statuses(*loads):
        return [load(*lines, **options)["status"] for lines, options in loads]

    a, b = (("t", "id", "a"), {}), (("t", "id", "b"), {})
    assert statuses(a, a, b, a) == ["stored", "unchanged", "stored", "stored"]
    c, d = ((("t", "id", key), {"mode": "append"}) for key in "cd")
    assert statuses(c, d, c) == ["stored", "stored", "unchanged"]
    child = ("out", "id,p", "1,a"), {"from_": {"t": "p"}}
    assert statuses(child, child, a, child) == ["stored", "unchanged", "stored", "stored"]


def test_ids_are_the_same_in_every_catalog(catalog, load):
    def build():
        ingests = [load("raw", "id", "1"), load("out", "id,p", "1,1", from_={"raw": "p"})]
        trace = catalog.trace("out", key=1)
        for receipt in reversed(ingests):
            catalog.undo(receipt["ingest"])
        return trace

    assert build() == build()


def test_a_bridge_gives_many_rows_to_one(catalog, load):
    load("lines", "id", "1", "2", "3")
    load("totals", "id", "a", "b", "c", "d", job="sum")
    lines = (
        "lines,1,totals,a",
        "lines,2,totals,a",
        "lines,2,totals,a",
        ",,totals,b",
        "lines,9,totals,c",
        "lines,3,totals,z",
    )
    receipt = link(catalog, *lines)
    assert link(catalog, *lines)["status"] == "unchanged"
    trace = catalog.trace("totals", key="a")
    assert [(edge["job"], edge["run"]) for edge in trace["edges"]] == [
        ("sum", receipt["load"]["run"])
    ] * 2
    assert [ends(catalog.trace("totals", key=key)) for key in "bcd"] == [
        {"totals[b]": "generated"},
        {"totals[c]": "gap"},
        {"totals[d]": "gap"},
    ]
    audit = catalog.audit()
    assert [
        (each["key"], each["points_to"], each["pointer"], each["line"])
        for each in audit["dangling"]
    ] == [
        ("c", "lines", "9", 6),
        (None, "totals", "z", 7),
    ]
    assert [(each["rows_in"], each["used"], each["unexplained"]) for each in audit["loads"]] == [
        (3, 2, 1)
    ]
    assert edges(catalog.trace("totals")) == {("lines", "totals")}


def test_a_bridge_names_the_line_of_a_misspelt_dataset(catalog, load):
    load("lines", "id", "1")
    with pytest.raises(NotFoundError, match=r"links\.csv line 3.*Did you mean 'lines'"):
        link(catalog, "lines,1,lines,1", "line,1,lines,1")


def test_links_in_a_cycle_end(catalog, load):
    load("t", "id", "1", "2")
    link(catalog, "t,1,t,2", "t,2,t,1")
    for down in (False, True):
        assert edges(catalog.trace("t", key=1, down=down)) == {("t[1]", "t[2]"), ("t[2]", "t[1]")}


def test_a_discard_ends_a_downstream_trace_and_closes_a_hole(catalog, load):
    load("raw", "id", "1", "2", "3")
    run = load("out", "id,p", "a,1", from_={"raw": "p"}, job="dedupe")["load"]["run"]
    hole = catalog.audit()
    assert (hole["ok"], [each["line"] for each in hole["loads"][0]["examples"]]) == (False, [3, 4])
    dropped = csv("dropped.csv", "id,why", "2,duplicate", "3,")
    receipt = catalog.rows.discard(
        dropped, "raw", job="dedupe", reason="triage", reason_column="why"
    )
    [node] = catalog.trace("raw", key=3, down=True)["nodes"]
    assert (node["end"], node["discards"]) == (
        "discarded",
        [{"job": "dedupe", "run": run, "reason": "triage"}],
    )
    [entry] = catalog.audit()["loads"]
    assert [entry[key] for key in ("rows_in", "used", "discarded", "unexplained")] == [3, 1, 2, 0]
    assert not catalog.audit(as_of=catalog.ingests()[1]["at"])["ok"]
    catalog.undo(receipt["ingest"])
    assert catalog.audit() == hole
    assert catalog.query("MATCH (d:Discard) RETURN d") == []


def test_another_jobs_discard_explains_nothing(catalog, load):
    load("raw", "id", "1", "2")
    load("out", "id,p", "a,1", from_={"raw": "p"}, job="one")
    load("all", "id,p", "a,1", "b,2", from_={"raw": "p"}, job="two")
    catalog.rows.discard(csv("dropped.csv", "id", "2"), "raw", job="two", reason="no")
    assert (catalog.audit("out")["ok"], catalog.audit("all")["ok"], catalog.audit("raw")["ok"]) == (
        False,
        True,
        True,
    )
    with pytest.raises(NotFoundError, match="Did you mean 'one'"):
        catalog.rows.discard("dropped.csv", "raw", job="onne", reason="no")


def test_a_job_may_split_its_input_and_take_it_in_appends(catalog, load):
    load("raw", "id", "1", "2")
    load("good", "id,p", "a,1", from_={"raw": "p"}, job="split")
    load("triage", "id,p", "a,2", from_={"raw": "p"}, job="split")
    load("raw", "id", "3", mode="append")
    load("good", "id,p", "b,3", from_={"raw": "p"}, job="split", mode="append")
    audit = catalog.audit()
    assert (audit["ok"], [each["rows_in"] for each in audit["loads"]]) == (True, [2, 3, 2])


def test_absolute_pointers(catalog, load):
    load("raw", "id", "1", "2")
    load("mid", "id,p", "m1,1", "m2,2", from_={"raw": "p"})
    load("out", "id,p,o", "right,m1,1", "wrong,m2,1", from_={"mid": "p"}, origin={"raw": "o"})
    load("far", "id,o", "a,1", "b,2", origin={"raw": "o"})
    assert names(catalog.trace("out", key="right")) == ["out[right]", "mid[m1]", "raw[1]"]
    right, wrong = (catalog.trace("out", key=key, absolute=True) for key in ("right", "wrong"))
    assert (edges(right), right["gaps"]) == ({("raw[1]", "out[right]")}, [])
    assert gap_codes(wrong) == ["origin_disagrees"]
    assert edges(catalog.trace("far", key="b")) == {("raw[2]", "far[b]")}
    assert edges(catalog.trace("out")) == {("mid", "out"), ("raw", "mid")}
    audit = catalog.audit()
    assert (audit["ok"], audit["disagreements"]) == (
        False,
        [
            {
                "dataset": "out",
                "key": "wrong",
                "file": "out.csv",
                "line": 3,
                "origin": "raw",
                "pointer": "1",
                "walk_reaches": ["2"],
            }
        ],
    )
    assert catalog.audit("far")["loads"][0]["used"] == 2


def test_undo_is_refused_while_later_rows_point_into_it(catalog, load, driver):
    raw = load("raw", "id", "1")["ingest"]
    before = public_graph(driver)
    out = load("out", "id,p", "a,1", "b,9", from_={"raw": "p"})["ingest"]
    links = link(catalog, "raw,1,out,b", ",,out,a")["ingest"]
    with pytest.raises(InputError, match=rf"ingest {links} \(links.*ingest {out} \(rows of out\)"):
        catalog.undo(raw)
    with pytest.raises(InputError, match="later rows point into it"):
        catalog.undo(out)
    catalog.undo(links)
    catalog.undo(out)
    assert public_graph(driver) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": "idd"}, "Did you mean 'id'"),
        ({"from_": {"rw": "p"}}, "Did you mean 'raw'"),
        ({"from_": {"bare": "p"}}, "has no rows to point at"),
        ({"from_": {"raw": ["p", "id"]}}, "whose key is id"),
        ({"mode": "upsert", "key": ()}, "Give --key"),
        ({"mode": "append", "key": "p"}, "must keep to it"),
        ({"mode": "apend"}, "Did you mean 'append'"),
        ({"at": "2001-01-01"}, "in order of time"),
        ({"job": " "}, "needs a name"),
    ],
)
def test_a_bad_load_says_why_and_stores_nothing(catalog, load, driver, options, message):
    declare(catalog, datasets=[{"name": "bare"}])
    load("raw", "id", "1")
    before = public_graph(driver)
    with pytest.raises(InputError, match=message):
        load("raw", "id,p", "2,1", **options)
    assert public_graph(driver) == before


def test_keys_up_to_the_limit_fit_the_index(catalog, load):
    load("t", "id", "😀" * 2000)
    load("t", "id", "😁" * 2000, mode="append")
    assert len(catalog.trace("t", key="😁" * 2000)["nodes"]) == 1
    with pytest.raises(InputError, match=r"t\.csv line 2.*2,000 characters"):
        load("t", "id", "x" * 2001)


def test_a_tail_never_chooses_what_a_load_writes(catalog, load):
    load("db.orders", "id", "1")
    assert (
        "headwater alias default/orders default/db.orders"
        in load("orders", "id", "2")["warnings"][0]
    )
    assert catalog.show("db.orders")["version_count"] == 1


def test_headers_keep_their_first_spelling_and_cannot_clash_with_ours(catalog, load):
    load("t", "Id,_key,a`b", "1,mine,x")
    load("t", " ID ,_KEY,A`B", "2,also mine,y", mode="append")
    assert catalog.trace("t", key=2)["nodes"][0]["values"] == {
        "Id": "2",
        "_key": "also mine",
        "a`b": "y",
    }
    assert names(catalog.trace("t", where={"_key": "mine"})) == ["t[1]"]


def test_values_can_be_kept_out(catalog, load):
    load("some", "id,name,city", "1,Ada,Oslo", omit="NAME")
    load("none", "id,name,city", "1,Ada,Oslo", keys_only=True)
    assert [catalog.trace(each, key=1)["nodes"][0]["values"] for each in ("some", "none")] == [
        {"id": "1", "city": "Oslo"},
        {},
    ]
    assert "Ada" not in str(catalog.query("MATCH (n) RETURN properties(n)"))
    with pytest.raises(InputError, match="were not stored"):
        catalog.trace("some", where={"name": "Ada"})


def test_a_data_frame_keeps_its_types(catalog):
    frame = pd.DataFrame({"id": [7.0, 8.0], "n": [1.5, None], "ok": [True, False]})
    catalog.rows.load(frame, "t", key="id")
    assert catalog.trace("t", key=7)["nodes"][0]["values"] == {"id": 7.0, "n": 1.5, "ok": True}
    for where, expected in (
        ({"n": "1.50"}, "t[7]"),
        ({"n": None}, "t[8]"),
        ({"ok": False, "id": 8}, "t[8]"),
    ):
        assert names(catalog.trace("t", where=where)) == [expected]


def test_a_run_column_gives_each_row_its_run(catalog, load):
    load("t", "id,etl", "1,17", "2,18", run_column="etl", job="land")
    load("u", "id,etl", "1,17", run_column="etl", job="other")
    assert [catalog.trace("t", key=key)["nodes"][0]["run"] for key in "12"] == ["17", "18"]
    rows = catalog.query(template="run_rows", params={"run": "17", "job": "land"})
    assert [each["key"] for each in rows] == ["1"]
    with pytest.raises(InputError, match="Choose one with --job"):
        catalog.show(run="17")
    assert catalog.show(run="17", job="land")["loads"][0]["file"] == "t.csv"


def test_a_sum_of_many_rows_stops_at_the_limit(catalog, load):
    load("lines", "id", *["1"] * 1500)
    load("total", "id,p", "1,1", from_={"lines": "p"})
    trace = catalog.trace("total", key=1)
    assert (ends(trace), trace["truncated"]) == ({"lines[1,500 rows]": "limit"}, True)
    few = catalog.trace("total", key=1, limit=10)["nodes"]
    assert (few[0]["end"], [node["line"] for node in few[1:]]) == ("limit", list(range(2, 11)))
    assert {node["end"] for node in few[1:]} == {"source"}
    assert len(catalog.trace("total", key=1, limit=0)["nodes"]) == 1501
    assert catalog.trace("lines", key=1)["truncated"]


def test_a_job_whose_rows_are_not_tracked_is_a_gap_both_ways(catalog, load):
    declare(
        catalog,
        copy_job("job", "raw", "out", {"v": ["v"]}),
        copy_job("next", "out", "last", {"v": ["v"]}),
    )
    load("raw", "id,v", "1,x")
    load("out", "id,v", "1,x", job="job")
    for trace in (
        catalog.trace("out", key=1),
        catalog.trace("raw", key=1, down=True),
        catalog.trace("out", key=1, column="v"),
    ):
        assert (trace["nodes"][0]["end"], gap_codes(trace)) == ("gap", ["no_row_lineage"])
    assert effects(catalog.impact("raw", key=1)) == dict.fromkeys(
        ["job", "out", "next", "last"], "unknown"
    )
    assert catalog.trace("out", column="v")["exact"]


def test_a_cell_takes_the_column_lineage_of_its_own_load(catalog, load):
    load("raw", "id,a,b", "1,A,B")
    for column in "ab":
        declare(catalog, copy_job("job", "raw", "out", {"v": [column]}))
        load("out", "id,p,v", f"{column},1,_", from_={"raw": "p"}, job="job", mode="append")
    for column in "ab":
        trace = catalog.trace("out", key=column, column="v")
        assert (trace["nodes"][1]["values"], trace["exact"], trace["gaps"]) == (
            {column: column.upper()},
            True,
            [],
        )
        assert names(catalog.trace("raw", key=1, column=column, down=True))[1:] == [
            f"out[{column}].v"
        ]


def test_a_cell_with_no_column_lineage_widens_to_rows_until_some_is_declared(catalog, load):
    load("raw", "id,a", "1,A")
    load("out", "id,p,v", "1,1,_", from_={"raw": "p"})
    wide = catalog.trace("out", key=1, column="v")
    assert (names(wide), wide["exact"], set(gap_codes(wide))) == (
        ["out[1].v", "raw[1]"],
        False,
        {"no_column_lineage"},
    )
    declare(catalog, copy_job("job", "raw", "out", {"v": ["a"]}))
    narrow = catalog.trace("out", key=1, column="v")
    assert (names(narrow), narrow["exact"]) == (["out[1].v", "raw[1].a"], True)
    assert ends(catalog.trace("out", key=1, column="p")) == {"out[1].p": "gap"}


def test_a_cell_through_a_self_join(catalog, load):
    job = """
        jobs:
          - name: pair
            operations:
              - {type: read, dataset: staff, as: worker_id, fields: [name]}
              - {type: read, dataset: staff, as: boss_id, fields: [name]}
              - {type: transform, inputs: [worker_id.name], outputs: [worker]}
              - {type: transform, inputs: [boss_id.name], outputs: [boss]}
              - {type: write, dataset: pairs, fields: [worker, boss]}
    """
    catalog.ingest(write("pair.yaml", job))
    load("staff", "id,name", "1,Ada", "2,Bo")
    pointers = [("staff", "worker_id"), ("staff", "boss_id")]
    load("pairs", "id,worker_id,boss_id,worker,boss", "p,2,1,Bo,Ada", from_=pointers, job="pair")
    trace = catalog.trace("pairs", key="p", column="boss")
    assert (edges(trace), trace["exact"]) == ({("staff[1].name", "pairs[p].boss")}, True)
    found = catalog.query(
        template="cell_origins", params={"dataset": "pairs", "key": "p", "column": "boss"}
    )
    assert [(each["value"], each["exact"]) for each in found] == [("Ada", True)]


def test_a_rerun_needs_its_own_discards_and_may_take_one_back(catalog, load):
    def run(name, *keys):
        load("out", "id", *keys, from_={"raw": "id"}, job="job", run=name)

    def discard():
        return catalog.rows.discard(csv("dropped.csv", "id", "2"), "raw", job="job", reason="bad")

    load("raw", "id", "1", "2")
    run("first", "1")
    discard()
    run("second", "1")
    assert not catalog.audit()["ok"]
    assert (discard()["load"]["run"], catalog.audit()["ok"]) == ("second", True)
    run("third", "1", "2")
    assert ends(catalog.trace("raw", key=2, down=True)) == {}
    found = catalog.query(template="row_downstream", params={"dataset": "raw", "key": 2})
    assert [each["discards"] for each in found] == [[], []]


def test_a_growing_source_behind_a_truncated_staging_table_has_no_holes(catalog, load):
    for kept, dropped in ("12", "34", "56"):
        load("raw", "id", kept, dropped, mode="append")
        load("staging", "id", kept, from_={"raw": "id"}, job="stage")
        catalog.rows.discard(csv("d.csv", "id", dropped), "raw", job="stage", reason="bad")
        load("fact", "id", kept, from_={"staging": "id"}, mode="append")
    [entry] = catalog.audit("staging")["loads"]
    assert [entry[key] for key in ("rows_in", "used", "discarded")] == [6, 3, 3]
    assert ends(catalog.trace("raw", key=2, down=True)) == {"raw[2]": "discarded"}


def test_an_upsert_mends_a_dangling_pointer(catalog, load):
    load("dim", "id", "1")
    for pointer, ok in (("9", False), ("1", True)):
        load("fact", "id,d", f"a,{pointer}", lookup={"dim": "d"}, mode="upsert")
        assert catalog.audit()["ok"] == ok


def test_an_audit_lists_what_it_could_not_check(catalog, load, cli):
    declare(catalog, {"name": "job", "reads": "raw", "writes": "out"})
    load("out", "id", "1", job="job")
    unchecked = {"namespace": "default", "dataset": "out", "job": "job", "source": "raw"}
    assert catalog.audit()["unchecked"] == [unchecked]
    assert "Not checked" in cli("audit").stdout


@pytest.mark.parametrize("mode", ["replace", "upsert"])
def test_what_an_earlier_row_of_a_key_feeds_is_a_gap_until_it_is_reloaded(catalog, load, mode):
    load("dim", "id,v", "1,old")
    load("fact", "id", "1", lookup={"dim": "id"})
    load("dim", "id,v", "1,new", mode=mode)
    [gap] = catalog.impact("dim", key=1)["gaps"]
    assert (gap["code"], "--version 1" in gap["message"]) == ("earlier_rows", True)
    assert "fact[1]" in effects(catalog.impact("dim", key=1, version=1))
    load("fact", "id", "1", lookup={"dim": "id"})
    assert catalog.impact("dim", key=1)["gaps"] == []


def test_a_rerun_with_new_parents_links_new_rows(catalog, load):
    for source, text in (("a", "first"), ("a", "second"), ("b", "third")):
        load(source, "id,v", f"1,{text}")
        assert load("total", "id", "1")["status"] == ("unchanged" if source == "b" else "stored")
        if source == "b":
            load("total", "id", "1", run="another")
        link(catalog, f"{source},1,total,1")
        assert values(catalog.trace("total", key=1)) == [None, text]
        assert edges(catalog.trace("total")) == {(source, "total")}
    load("b", "id,v", "1,fourth")
    assert "binds once" in link(catalog, "b,1,total,1")["warnings"][0]
    assert "headwater undo" in link(catalog, "a,1,total,1")["warnings"][0]


def test_undo_leaves_no_append_on_rows_whose_keys_it_would_repeat(catalog, load):
    load("t", "v", "a", "b", key=())
    replace = load("t", "v", "c", key=())["ingest"]
    load("t", "v", "d", key=(), mode="append")
    with pytest.raises(InputError, match="would clash"):
        catalog.undo(replace)


def test_a_load_inside_a_recorded_run_takes_that_runs_column_lineage(catalog, load):
    load("raw", "id,a,b", "1,A,B")
    for column in "ab":
        with catalog.record("job") as job:
            job.read("raw", [column])
            job.transform("pick", column, "v")
            load("out", "id,v", "1,_", from_={"raw": "id"}, job="job")
            job.write("out", ["v"])
        trace = catalog.trace("out", key=1, column="v")
        assert (names(trace)[1:], trace["exact"]) == ([f"raw[1].{column}"], True)
        assert trace["edges"][0]["run"] == job.run


def test_a_recorded_run_reads_the_version_of_the_time_of_its_read(catalog, load):
    load("raw", "id", "1")
    with catalog.record("job") as job:
        job.read("raw", ["id"])
        load("raw", "id", "2")
    found = catalog.query("MATCH (:Job {name: 'job'})-->(:Run)-[:READ]->(v) RETURN v.number AS n")
    assert found == [{"n": 1}]


def test_the_cells_of_a_struct(catalog, load):
    declare(catalog, copy_job("job", "raw", "out", {"zone": ["place.zone"]}))
    catalog.rows.load(write("raw.jsonl", '{"id": 1, "place": {"zone": "B"}}'), "raw", key="id")
    load("out", "id,zone", "1,B", from_={"raw": "id"}, job="job")
    assert "out[1].zone" in effects(catalog.impact("raw", key=1, column="place"))
    assert catalog.trace("out", key=1, column="zone")["nodes"][1]["values"] == {"place.zone": "B"}


def test_a_cell_of_a_column_that_the_file_lacks_is_a_gap(catalog, load):
    declare(catalog, copy_job("job", "raw", "out", {"v": ["v"]}))
    load("raw", "id,w", "1,x")
    load("out", "id,v", "1,x", from_={"raw": "id"}, job="job")
    assert gap_codes(catalog.trace("out", key=1, column="v")) == ["undeclared_column"]


def test_a_pointer_into_positions_warns_if_a_key_was_likely_meant(catalog, load):
    load("raw", "id", "2", "1", key=())
    assert "taken as a position" in load("out", "id", "1", from_={"raw": "id"})["warnings"][0]


def test_a_frames_own_values_find_its_rows(catalog):
    frame = pd.DataFrame({"day": pd.to_datetime(["2024-01-01"]), "n": [7]})
    catalog.rows.load(frame, "t", key=["day", "n"])
    assert len(catalog.trace("t", key=(frame["day"][0], frame["n"][0]))["nodes"]) == 1
    for wrong in ({"where": "n=7"}, {"column": ["day", "n"]}, {"depth": "2"}):
        with pytest.raises(InputError):
            catalog.trace("t", **wrong)


def test_ids_do_not_change_between_releases(catalog, load):
    declare(catalog, copy_job("job", "raw", "out", {"v": ["v"]}))
    Path("t.csv").write_bytes(b"id\n1\n")
    batch = catalog.rows.load("t.csv", "raw", key="id")["load"]["id"]
    [plan] = catalog.query("MATCH (p:Plan) RETURN p.id AS id")
    assert [catalog.trace("raw", column="v")["nodes"][0]["id"], batch, plan["id"]] == [
        "d08eac6457f551570b090.79b834b8734a",
        "b0bcd3c1ebc6f84a0bf12",
        "p7ffc4a18435711110125",
    ]


def test_many_rows_that_point_at_the_same_many_take_linear_edges(catalog, load):
    load("raw", "id", *["x"] * 30)
    receipt = load("out", "n,id", *(f"{n},x" for n in range(40)), key="n", from_={"raw": "id"})
    assert catalog.query("MATCH (:Row|RowSet)-[e:DERIVED_FROM]->() RETURN count(e) AS n") == [
        {"n": 70}
    ]
    trace = catalog.trace("out", key=7)
    assert [node["depth"] for node in trace["nodes"] if node["type"] == "row"] == [0, *[1] * 30]
    assert (trace["exact"], receipt["load"]["ambiguous"], catalog.audit()["ok"]) == (
        False,
        40,
        True,
    )
    assert len(catalog.impact("raw", key="x")["affected"]) == 42
    catalog.undo(receipt["ingest"])
    assert catalog.query("MATCH (s:RowSet) RETURN s") == []
