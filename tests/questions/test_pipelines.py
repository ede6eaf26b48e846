"""Pipelines in the catalog: `run`, row sets, and the normalized trace."""

import json
import os
import runpy
from pathlib import Path

import pandas as pd
import pytest
from headwater.catalog import InputError, Pipeline, transformation
from pipeline.random_pipelines import random_pipeline
from support import ROOT, csv, edges, effects, ends, names, public_graph, write

SALES_JUMP = ROOT / "examples" / "sales_jump.py"
FRAME = pd.DataFrame({"id": [1, 2, 3, 4], "group": ["a", "a", "b", "b"], "v": [1, 2, 3, -4]})


@transformation(filter=True)
def positive(frame):
    return frame[frame["v"] > 0]


@transformation(forward_key_map="group", derives={"v": "v"})
def total(frame):
    return frame.groupby("group", as_index=False)["v"].sum()


@transformation(black_box=True)
def share(frame):
    return frame.assign(v=frame["v"] / frame["v"].sum())


@transformation(keeps="group")
def rank_in_group(frame):
    return frame.assign(v=frame.groupby("group")["v"].rank())


def chain(*functions, frame=FRAME, job="job", source="raw", output="out", **options):
    pipeline = Pipeline(job)
    table = pipeline.source(source, frame, **options)
    for function in functions:
        table = table.pipe(function)
    pipeline.output(output, table)
    return pipeline


def test_the_papers_example(catalog, cli):
    result = cli(f"run {SALES_JUMP} --format json --namespace shop")
    [receipt] = json.loads(result.stdout)  # what the script prints is kept apart from it
    assert (receipt["namespace"], "Sony VAIO" in result.stderr) == ("shop", True)
    expected = {("orders", key) for key in ("0101", "0379", "1028", "1250")}
    expected |= {("products", 2250), ("products", 1980)}

    def told(dataset, row):
        return dataset, row["order_id"] if dataset == "orders" else row["price"]

    start, *found = json.loads(cli("trace sales_jump --key 1 --absolute --format json").stdout)[
        "nodes"
    ]
    assert start["values"] == {"prod_name": "Sony VAIO", "avg3": 11250, "q4": 39600}
    assert {told(node["dataset"], node["values"]) for node in found} == expected

    steps = catalog.query(template="normalized_trace", params={"dataset": "sales_jump", "key": 1})
    sources = [each for each in steps if ":" not in each["source_dataset"]]
    assert {told(each["source_dataset"], each["source_row"]) for each in sources} == expected
    walked = list(dict.fromkeys((each["property"], *each["transformations"]) for each in steps))
    assert walked == [
        ("backward_key_map", "keep_jumps", "select_columns"),
        ("forward_key_map", "quarterly_sales", "add_average"),
        ("backward_key_map", "join_prices"),
        ("filter", "keep_computers"),
        ("backward_key_map", "split_orders"),
    ]
    trace = catalog.trace("sales_jump", key=1)
    assert {
        (s["property"], *s["transformations"]) for e in trace["edges"] for s in e["steps"]
    } == set(walked)
    assert (trace["exact"], trace["gaps"], catalog.audit()["ok"]) == (True, [], True)

    lazy = runpy.run_path(str(SALES_JUMP))["pipeline"].run().trace("sales_jump", key=1)
    assert {
        told(name, row) for name, rows in lazy.items() for row in rows.to_dict("records")
    } == expected

    job = catalog.show(job="find_sales_jump")
    before = [each["traced_as"] for each in job["operations"] if each["type"] == "transform"][3:]
    assert before == [["forward_key_map"], ["backward_total_map"], ["filter"], ["backward_key_map"]]
    assert [len(each["transformations"]) for each in job["steps"]] == [1, 1, 1, 1, 2, 2]
    assert "quarterly_sales + add_average" in cli("show --job find_sales_jump").stdout

    # Its column edges come from the mappings.
    trace = catalog.trace("sales_jump", column="prod_name", absolute=True)
    assert (edges(trace), trace["exact"]) == (
        {("products.prod_name", "sales_jump.prod_name")},
        True,
    )
    revenue = names(catalog.trace("sales_jump", column="avg3", absolute=True))[1:]
    assert revenue == ["orders.date", "orders.prod_list", "products.price"]
    # The filter tests it, which no mapping tells.
    assert "sales_jump" in effects(catalog.impact("products", column="category", change="drop"))


def test_a_black_box_is_inexact_for_columns_and_is_followed_down_to_the_limit(catalog):
    catalog.run(chain(share))
    trace = catalog.trace("out", column="v")
    assert (names(trace)[1:], trace["exact"]) == (["raw.group", "raw.id", "raw.v"], False)
    trace = catalog.trace("raw", key=1, down=True, limit=4)
    assert (names(trace).count("out[1]"), trace["truncated"], trace["exact"]) == (1, True, False)


def test_a_column_whose_rows_show_it_to_be_a_copy_is_taken_for_one_inexactly(catalog):
    catalog.run(chain(transformation(lambda f: f.assign(v=-f["v"]), backward_key_map="id")))
    trace = catalog.trace("out", column="group")
    assert (names(trace)[1:], trace["exact"]) == (["raw.group"], False)
    assert len(catalog.trace("out", column="v")["nodes"]) == 4


def test_declarations_tell_what_drops_a_row_and_which_columns_are_sure_to_break_the_job(catalog):
    catalog.run(chain(positive, total))
    [node] = catalog.trace("raw", key=4, down=True)["nodes"]
    assert [each["reason"] for each in node["discards"]] == ["dropped by positive"]
    discards = catalog.query(template="discards", params={"dataset": "raw"})
    assert [each["key"] for each in discards] == ["4"]
    fates = [
        effects(catalog.impact("raw", column=c, change="drop"))["job"] for c in ("id", "group")
    ]
    assert fates == ["unknown", "breaks"]


def test_a_black_box_is_one_row_set_with_linear_edges(catalog):
    catalog.run(chain(share, positive, frame=pd.DataFrame({"v": range(1, 51)})))
    assert catalog.query("MATCH (:Row|RowSet)-[e:DERIVED_FROM]->() RETURN count(e) AS n") == [
        {"n": 100}
    ]
    trace = catalog.trace("out", key=7)
    _, rowset = trace["nodes"]
    assert [rowset[key] for key in ("type", "count", "depth", "end")] == ["rowset", 50, 1, "source"]
    assert (trace["exact"], trace["edges"][0]["steps"][0]["transformations"]) == (
        False,
        ["share", "positive"],
    )
    down = catalog.trace("raw", key=1, down=True)["nodes"]
    assert [(node["type"], node["depth"]) for node in down[1:]].count(("row", 1)) == 50
    assert catalog.audit()["ok"]


def test_a_row_set_adds_no_depth_and_is_expanded_whole_or_not_at_all(catalog):
    catalog.run(chain(rank_in_group))
    trace = catalog.trace("out", key=1, depth=1)
    assert {node["name"]: node["depth"] for node in trace["nodes"]} == {
        "out[1]": 0,
        "raw[2 rows]": 1,
        "raw[1]": 1,
        "raw[2]": 1,
    }
    assert not trace["truncated"]
    cut = catalog.trace("out", key=1, limit=3)
    assert (ends(cut), cut["truncated"]) == ({"raw[2 rows]": "limit"}, True)
    assert names(catalog.trace("out", key=1, column="group", absolute=True))[1:] == [
        "raw[1].group",
        "raw[2].group",
    ]
    impact = catalog.impact("raw", key=3)
    assert set(effects(impact)) == {"out[3]", "out[4]", "out", "job"}
    given = {"dataset": "out", "key": 1}
    for template, more in (("row_origins", {}), ("cell_origins", {"column": "group"})):
        assert [each["key"] for each in catalog.query(template=template, params=given | more)] == [
            "1",
            "2",
        ]
    found = catalog.query(
        template="cell_destinations", params={"dataset": "raw", "key": 3, "column": "group"}
    )
    assert {each["key"] for each in found} == {"3", "4"}


def test_a_trace_goes_on_through_a_black_box_on_a_kept_result(catalog):
    catalog.run(chain(positive, share))
    assert names(catalog.trace("out", key=1, absolute=True))[1:] == ["raw[1]", "raw[2]", "raw[3]"]


def test_a_step_that_raises_is_a_failed_run_and_publishes_no_rows(catalog, cli):
    script = """
        import pandas as pd
        from headwater.catalog import Pipeline, transformation

        @transformation(filter=True)
        def fine(frame):
            return frame

        def broken(frame):
            return frame["absent"]

        pipeline = Pipeline("job")
        raw = pipeline.source("raw", pd.DataFrame({"v": [1]}))
        pipeline.output("out", pipeline.output("half", fine(raw)).pipe(broken))
    """
    stderr = cli(f"run {write('job.py', script)} --run night", code=2).stderr
    assert "The step broken raised KeyError at job.py line 9" in stderr
    assert "failed run night" in stderr and "Traceback" not in stderr
    run = catalog.show(run="night")
    assert (run["state"], "broken" in run["error"], run["loads"]) == ("failed", True, [])
    assert catalog.query("MATCH (n:Row|Batch) RETURN n") == []


def test_a_wrong_declaration_is_a_failed_run_that_leaves_the_last_good_one(catalog):
    catalog.run(chain(positive))
    before = catalog.trace("out", key=1)
    with pytest.raises(InputError, match="is declared a filter"):
        catalog.run(chain(transformation(lambda frame: frame.head(2), filter=True)))
    assert catalog.trace("out", key=1) == before
    assert [each["state"] for each in catalog.show(job="job")["runs"]] == ["failed", "completed"]


def test_a_table_that_cannot_be_stored_leaves_none_of_the_others(catalog):
    pipeline = Pipeline("job")
    long = transformation(lambda frame: frame.assign(k="x" * 3000), backward_total_map=True)
    pipeline.output("out", long(pipeline.source("raw", FRAME)), key="k")
    with pytest.raises(InputError, match="the limit for a key"):
        catalog.run(pipeline)
    assert catalog.query("MATCH (n:Row|Batch) RETURN n") == []


def test_a_dry_run_stores_nothing_and_undo_takes_a_whole_run_back(catalog, driver):
    [dry] = catalog.run(chain(positive, rank_in_group), dry_run=True)
    assert (dry["status"], len(dry["steps"]), public_graph(driver)) == ("dry_run", 2, ([], []))
    [receipt] = catalog.run(chain(positive, rank_in_group))
    catalog.undo(receipt["ingest"])
    assert public_graph(driver) == ([], [])


def test_unchanged_tables_are_not_stored_again(catalog):
    [first], [second] = (catalog.run(chain(positive, total)) for _ in range(2))
    assert second["loads"] == first["loads"]
    assert catalog.show(job="job")["run_count"] == 2
    with pytest.raises(InputError, match="a run with the same rows"):
        catalog.undo(first["ingest"])
    [third] = catalog.run(chain(positive, total, frame=FRAME.assign(v=[1, 2, 3, 4])))
    assert [each["version"] for each in third["loads"]] == [2, 2, 2]
    assert len(catalog.trace("out", key=2, absolute=True)["nodes"]) == 3
    assert len(catalog.trace("out", key=2, absolute=True, version=1)["nodes"]) == 2


def test_a_result_that_is_no_longer_kept_leads_nowhere(catalog):
    catalog.run(chain(positive, total))
    [receipt] = catalog.run(chain(total))
    assert edges(catalog.trace("raw", down=True)) == {("raw", "out")}
    down = catalog.trace("raw", key=4, down=True)
    assert (names(down), ends(down), catalog.audit()["ok"]) == (["raw[4]", "out[2]"], {}, True)
    catalog.undo(receipt["ingest"])
    assert catalog.show("job:positive")["rows"] == 3


def test_a_trace_carries_on_through_rows_that_something_else_stored(catalog):
    catalog.rows.load(csv("raw.csv", "id,group,v", "", "1,a,1.50", "2,b,2"), "raw", key="id")
    first = chain(positive, frame=pd.read_csv("raw.csv"), job="first", output="mid")
    catalog.run(first)
    first.run()["mid"].iloc[::-1].to_csv("mid.csv", index=False)
    catalog.run(chain(total, frame="mid.csv", job="second", source="mid"))
    [_, source] = catalog.trace("out", where={"group": "a"}, absolute=True)["nodes"]
    assert (source["name"], source["file"], source["line"], source["version"]) == (
        "raw[1]",
        "raw.csv",
        3,
        1,
    )

    with pytest.raises(InputError, match="first wrote that version"):
        catalog.run(chain(total, frame=FRAME, job="second", source="mid"))
    [receipt] = catalog.run(chain(total, job="third", output="other"))
    assert "differs from its version 1" in receipt["warnings"][0]


@pytest.mark.parametrize("job", ["job", "another"])
def test_reading_part_of_a_dataset_leaves_it_as_it_was(catalog, job):
    catalog.run(chain(positive, output="mid"))
    catalog.run(chain(share, frame=FRAME.loc[[1], ["id", "v"]], job=job, source="mid"))
    mid = catalog.show("mid")
    assert (mid["rows"], mid["version_count"], len(mid["columns"])) == (3, 1, 3)
    assert names(catalog.trace("out", key=1, absolute=True))[1:] == ["raw[2]"]
    assert catalog.audit("out")["ok"]


@pytest.mark.parametrize(
    ("stored", "read", "same"),
    [
        ("007", ["7"], False),
        ("NA", ["None"], False),
        ("1234567890.121", [1234567890.124], False),
        (
            "007,NA,0.3,2024-01-02,TRUE",
            [7, None, 0.1 + 0.2, pd.Timestamp("2024-01-02"), True],
            True,
        ),
    ],
)
def test_when_a_source_is_the_rows_that_were_loaded(catalog, stored, read, same):
    frame = pd.DataFrame({f"x{n}": [value] for n, value in enumerate(read)}).assign(v=1)
    catalog.rows.load(csv("raw.csv", ",".join(frame), f"{stored},1"), "raw")
    catalog.run(chain(positive, frame=frame))
    assert catalog.show("raw")["version_count"] == (1 if same else 2)


def test_a_corrected_declaration_reaches_cells(catalog):
    def double(frame):
        return frame.assign(x=frame["v"] * 2)

    for column in ("id", "v"):
        catalog.run(chain(transformation(double, backward_total_map=True, derives={"x": column})))
        assert names(catalog.trace("out", key=1, column="x"))[1:] == [f"raw[1].{column}"]


def test_a_grouping_column_influences_the_sums(catalog):
    catalog.run(chain(total))
    trace = catalog.trace("out", column="v", indirect=True)
    assert (names(trace)[1:], trace["exact"]) == (["raw.group", "raw.v"], True)


def test_a_column_that_one_input_explains_may_come_from_another_too(catalog):
    @transformation(input="left", backward_key_map="id")
    @transformation(input="right", backward_key_map="group", keeps="name")
    def join(left, right):
        return left.merge(right, how="left")

    pipeline = Pipeline("job")
    right = pipeline.source("right", pd.DataFrame({"group": ["a"], "name": ["A"]}))
    pipeline.output("out", join(pipeline.source("left", FRAME), right))
    catalog.run(pipeline)
    assert names(catalog.trace("out", key=4, column="group"))[1:] == ["left[4].group"]
    assert names(catalog.trace("out", column="name"))[1:] == ["right.name"]


def test_a_line_that_is_not_known_is_not_given(catalog):
    catalog.run(chain(positive, frame=csv("raw.csv", "v", "1", "2", "3"), skiprows=[1]))
    assert catalog.trace("out", key=1)["nodes"][1]["line"] is None


def test_a_failure_says_what_was_stored_before_it(cli):
    script = """
        import pandas as pd
        from headwater.catalog import Pipeline

        pipeline = Pipeline("job")
        pipeline.output("out", pipeline.source("raw", pd.DataFrame({"v": [1]})).pipe(abs))
        pipeline.run()
        raise KeyError
    """
    assert "was stored as ingest 1" in cli(f"run {write('job.py', script)}", code=2).stderr


def test_a_source_file_gives_its_name_and_lines(catalog):
    catalog.run(
        chain(positive, frame=csv("raw.csv", "id,v", "", "007,1"), key="id", dtype={"id": str})
    )
    source = catalog.trace("out", key=1)["nodes"][1]
    assert (source["key"], source["file"], source["line"]) == ("007", "raw.csv", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("def broken(:", "job.py line 1"),
        ("import sys\nsys.exit(5)", "exited with 5"),
        ("\nopen('absent')", "FileNotFoundError at job.py line 2"),
        ("from headwater.catalog import Pipeline\nPipeline('job')", "has no output"),
        (
            "from headwater.catalog import transformation\ntransformation(len, filtr=True)",
            "job.py line 2",
        ),
    ],
)
def test_a_script_that_cannot_run_exits_2(cli, text, message):
    Path("job.py").write_text(text)
    assert message in cli("run job.py", code=2).stderr


def test_a_script_with_no_lineage_says_so(cli, catalog):
    Path("job.py").write_text("x = 1")
    assert "made no Pipeline" in cli("run job.py").stderr
    assert catalog.ingests() == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("HEADWATER_TEST_SEEDS", "8"))))
def test_the_stored_lineage_agrees_with_the_definitions_by_brute_force(catalog, seed):
    pipeline, expected, *_ = random_pipeline(seed)
    catalog.run(pipeline, check=False)

    def sources(rows):
        return {(dataset, row - 1) for dataset, row in rows if dataset.startswith("source_")}

    for dataset, behind in expected.items():
        for position, truth in list(enumerate(behind, 1))[:4]:
            steps = catalog.query(
                template="normalized_trace", params={"dataset": dataset, "key": position}
            )
            assert (
                sources((e["source_dataset"], e["source_row"]["_position"]) for e in steps) == truth
            )
            nodes = catalog.trace(dataset, key=position)["nodes"]
            rows = [(node["dataset"], node["line"]) for node in nodes if node["type"] == "row"]
            for whole in (node for node in nodes if node["type"] == "rowset" and node["end"]):
                rows += [(whole["dataset"], row + 1) for row in range(whole["count"])]
            assert sources(rows) == truth
    assert catalog.audit()["ok"]
