"""The manual's examples run, and its lists match the product."""

import re
from collections import defaultdict

import headwater.catalog
import pandas as pd
import pytest
from events import copy, parent
from headwater import cypher
from headwater.catalog import Catalog, Pipeline
from headwater.catalog.cli.program import program
from headwater.catalog.demo import clinic
from support import ROOT, copy_job, csv, declare, write

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A block is a file if the text before it ends in the file's name and a colon.
BLOCK = re.compile(r"(?:`([\w/]+\.\w+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNABLE = ("console", "python", "cypher")
PLAN = {
    "id": "6f1c0d52-0000-4000-8000-000000000001",
    "operations": {
        "reads": [{"id": "r", "inputSources": ["file:/a"], "output": ["x"]}],
        "other": [{"id": "p", "childIds": ["r"], "output": ["y"], "params": {"n": 1}}],
        "write": {"id": "w", "childIds": ["p"], "outputSource": "file:/b", "append": True},
    },
    "attributes": [
        {"id": "x", "name": "x"},
        {"id": "y", "name": "y", "childRefs": [{"__attrId": "x"}]},
    ],
}


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def run_console(cli, block):
    """Lines under a command must be in its output, in order. `...` stands for anything."""
    for step in block.split("$ headwater ")[1:]:
        command, *expected = step.splitlines()
        command, _, code = command.partition("    # exits ")
        output = cli(command, code=int(code or 0)).output
        lines = (".*".join(map(re.escape, line.split("..."))) for line in expected)
        assert re.search(r"(?s:.*)".join(f"^{line}$" for line in lines), output, re.MULTILINE), (
            output
        )


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(each[1] in RUNNABLE for each in BLOCK.findall(text(page)))],
    ids=lambda page: page.name,
)
def test_the_examples_run(catalog, cli, page):
    """A page starts from an empty catalog, unless it tells the reader to run the demo."""
    if "headwater demo" in text(page):
        clinic.load(catalog, "demo")
    for file, language, block in BLOCK.findall(text(page)):
        if file:
            write(file, block)
        if language == "console":
            run_console(cli, block)
        elif language == "python":
            exec(compile(block, page.name, "exec"), {})
        elif language == "cypher":
            found = catalog.query(block)
            assert found and all(found[0].values()), block


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", BLOCK.sub("", text(page)))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def source():
    return "".join(
        text(path) for each in ("catalog", "loaders") for path in ROOT.glob(f"{each}/**/*.py")
    )


def test_the_pages_that_the_source_names_exist():
    named = set(re.findall(r"docs/[\w-]+\.md", source()))
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def test_the_manual_names_every_page_command_method_template_and_gap():
    manual = "".join(map(text, PAGES))
    assert [page for page in PAGES[1:] if f"docs/{page.name}" not in text("README.md")] == []
    assert [name for name in program.commands if f"headwater {name}" not in manual] == []
    public = [name for name in dir(Catalog) if not name.startswith("_")]
    for name in (*public, *headwater.catalog.__all__):
        assert f"`{name}" in text("docs/library.md"), name
    for name in cypher.template_names():
        assert f"`{name}`" in text("docs/cypher.md"), name
    codes = set(re.findall(r'(?:"code": |Gap\(\s*|Fault\(\s*)"([a-z_]+)"', source()))
    gaps = text("docs/results.md").partition("\n## Gaps")[2]
    assert codes and [code for code in codes if f"`{code}`" not in gaps] == []


def documented_graph():
    nodes, relationships = {}, {}
    for line in text("docs/cypher.md").partition("\n## The graph")[2].splitlines():
        cells = [re.findall(r"`(\w+)`", cell) for cell in line.split("|")[1:-1]]
        if len(cells) == 3 and cells[0]:
            nodes[cells[0][0]] = set(cells[1])
        elif len(cells) == 5 and cells[0]:
            relationships[cells[0][0], cells[1][0], cells[2][0]] = set(cells[3])
    return nodes, relationships


def test_the_graph_page_lists_all_that_the_database_holds(catalog, driver):
    clinic.load(catalog, "demo")
    condition = {"type": "transform", "inputs": ["x"], "outputs": ["y"], "indirect": "conditional"}
    stage = {
        "name": "s",
        "operations": [
            {"type": "read", "dataset": "a"},
            condition,
            {"type": "write", "dataset": "b"},
        ],
    }
    jobs = (
        {"name": "staged", "stages": [stage], "accesses": ["c"]},
        copy_job("copy", "a", "c", {"x": ["x"]}),
    )
    declare(
        catalog, *jobs, datasets=[{"name": "a", "columns": [{"name": "x", "fields": ["inner"]}]}]
    )
    catalog.rows.load(csv("a.csv", "x", "1"), "a")
    pointers = {"from_": {"a": "p"}, "lookup": {"a": "q"}, "origin": {"a": "q"}}
    catalog.rows.load(csv("b.csv", "p,q", "1,1", ",1", ",", "9,"), "b", **pointers)
    pipeline = Pipeline("opaque")
    pipeline.output(
        "ranked", pipeline.source("plain", pd.DataFrame({"x": [1]})).pipe(pd.DataFrame.rank)
    )
    catalog.run(pipeline)
    done = copy(1, "reported", "a", "b", change="OVERWRITE", parent=parent("dag"))
    catalog.receive([done, PLAN, {"planId": PLAN["id"], "timestamp": 1, "durationNs": 5}])
    catalog.ingest(write("v.sql", "CREATE VIEW v AS SELECT md5(x) AS y FROM a WHERE x > 0"))
    catalog.tag("v", "pii", column="y", stop=True)
    captured = """
        CREATE TABLE n AS SELECT range AS i FROM range(25);
        CREATE TABLE w AS SELECT sum(s) OVER (PARTITION BY i // 5), rank() OVER (ORDER BY i)
        FROM (SELECT i, sum(i) OVER (PARTITION BY i % 5) AS s FROM n);
        CREATE TABLE e AS FROM n WHERE EXISTS (FROM n AS m WHERE m.i = n.i + 1);
    """
    catalog.run(write("captured.sql", captured), on="duckdb:///captured.duckdb")
    with pytest.raises(KeyError), catalog.record("failing"):
        raise KeyError

    nodes, relationships = defaultdict(set), defaultdict(set)

    def public(names):
        return {name for name in names if not name.startswith("_")}

    for [node] in driver.execute_query("MATCH (n) RETURN n").records:
        for label in public(node.labels):
            ours = {key for key in node if key.startswith("_")} - {"_series", "_hash"}
            nodes[label] |= ours if label == "Row" else set() if label == "Batch" else public(node)
    for a, edge, b in driver.execute_query("MATCH (a)-[e]->(b) RETURN a, e, b").records:
        if public([edge.type]) and public(a.labels) and public(b.labels):
            relationships[min(a.labels), edge.type, min(b.labels)] |= public(edge)

    for found, documented in zip((nodes, relationships), documented_graph(), strict=True):
        assert found.keys() == documented.keys()
        assert {
            key: each - documented[key] for key, each in found.items() if each - documented[key]
        } == {}
