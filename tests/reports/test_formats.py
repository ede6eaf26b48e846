import csv
import io
import json
import re
import subprocess
import sys
from base64 import b64encode
from hashlib import sha256

import pytest
from headwater.catalog.reports import FORMATS, write_report
from reports.parsing import Page, rendered
from reports.results import (
    AUDIT,
    COLUMNS,
    DATASET,
    DISCARD,
    IMPACT,
    RECORDS,
    ROWS,
    chain,
    report,
)
from reports.samples import SAMPLES


def lines_of(kind, result):
    rows = csv.DictReader(io.StringIO(report(kind, result, "csv"), newline=""))
    return [{column: value for column, value in row.items() if value} for row in rows]


def test_every_kind_has_a_sample_and_text_first():
    assert {kind for kind, _ in SAMPLES.values()} == set(FORMATS)
    assert {formats[0] for formats in FORMATS.values()} == {"text"}


def test_a_format_that_a_kind_lacks_is_refused():
    with pytest.raises(ValueError, match="mermaid"):
        report("audit", AUDIT, "mermaid")


def test_text_imports_no_other_format_and_no_heavy_library():
    script = (
        "import io, sys; from headwater.catalog.reports import write_report;"
        f"write_report('trace', {ROWS!r}, 'text', io.StringIO()); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"rich", "jinja2", "headwater.catalog.reports.as_html"} & set(modules)


@pytest.mark.parametrize("sample", SAMPLES)
def test_json_is_the_result(sample):
    kind, result = SAMPLES[sample]
    assert report(kind, result, "json") == json.dumps(result, indent=2) + "\n"


def test_json_has_no_nan():
    text = report("records", [{"a": float("nan"), "b": [float("-inf"), 1.5]}], "json")
    assert json.loads(text) == [{"a": None, "b": [None, 1.5]}]


@pytest.mark.parametrize("format", ["json", "csv", "markdown", "html"])
def test_files_are_utf8_whatever_the_locale(format):
    out = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    write_report("records", [{"city": "Zürich 東京 🌊"}], format, out)
    text = out.buffer.getvalue().decode("utf-8")
    assert "Zürich 東京 🌊" in (json.loads(text)[0]["city"] if format == "json" else text)


def test_a_trace_in_csv_has_a_line_for_each_start_edge_and_gap():
    start, *_, far, gap = lines = lines_of("trace", ROWS)
    assert [line["record"] for line in lines] == ["start", "edge", "edge", "edge", "gap"]
    assert start["target_key"] == "Ada"
    assert json.loads(start["values"]) == {"patient": "Ada Byron", "total": 350}
    assert json.loads(far.pop("discards")) == [DISCARD]
    assert far == {
        **{"record": "edge", "id": "id:staging[4]", "reached_from": "id:charges[1]"},
        **{"source_namespace": "clinic", "source_dataset": "staging", "source_key": "4"},
        **{"target_namespace": "clinic", "target_dataset": "charges", "target_key": "1"},
        **{"kind": "direct", "basis": "declared", "exact": "true", "expression": "trim(x)"},
        **{"job": "split", "edge_run": "r2", "depth": "2", "end": "source", "version": "1"},
        **{"current": "false", "file": "visits.xlsx", "sheet": "March", "line": "5", "run": "r1"},
    }
    assert (gap["id"], gap["code"]) == ("id:charges[3]", "dangling")


@pytest.mark.parametrize(
    ("kind", "result", "records"),
    [
        ("trace", COLUMNS, "start edge edge edge edge inexact truncated"),
        ("impact", IMPACT | {"truncated": True}, "start affected affected affected truncated"),
        ("audit", AUDIT, "load unexplained load dangling disagreement verdict"),
        (*SAMPLES["search"], "match truncated"),
        (*SAMPLES["catalog"], "dataset job"),
        ("show", DATASET, "dataset column column alias upstream downstream job load run gap"),
        (*SAMPLES["job"], "job dataset operation step run"),
        (*SAMPLES["run"], "run read wrote attempted child load operation step"),
    ],
)
def test_csv_says_what_each_line_is(kind, result, records):
    assert [line["record"] for line in lines_of(kind, result)] == records.split()


def test_records_in_csv_keep_their_order_and_nest_as_json():
    assert report("records", RECORDS, "csv").splitlines()[:2] == [
        "name,rows,current,keys",
        'charges,1200,true,"[""id""]"',
    ]
    assert lines_of("records", [{"a": None}, {"a": "x\ry"}]) == [{}, {"a": "x\ry"}]


def test_markdown_has_tables_and_a_fenced_tree():
    page = rendered(report("trace", ROWS, "markdown"))
    assert {"h2", "pre", "table"} <= set(page.tags)
    assert "├─ charges[1]  via sum" in page.text
    assert "| `split` | job | ana, bo | reads it |" in report("impact", IMPACT, "markdown")


def test_mermaid_points_downstream_and_dots_influences():
    lines = report("trace", COLUMNS, "mermaid").splitlines()
    assert lines[:2] == ["flowchart LR", '  n0["report.total"]:::name']
    assert '  n2 -.->|"sum<br>indirect#58; group_by"| n0' in lines
    assert any(line.startswith('  note1["This answer is cut short') for line in lines)


def test_mermaid_draws_each_step_of_an_impact_once():
    arrows = re.findall(r"n\d --> n\d", report("impact", IMPACT, "mermaid"))
    assert arrows == ["n0 --> n1", "n0 --> n2", "n1 --> n3"]


def test_html_allows_its_own_style_and_nothing_else():
    html = report("trace", ROWS, "html")
    page, drawing = (
        f"'sha256-{b64encode(sha256(style.encode()).digest()).decode()}'"
        for style in re.findall("<style>(.*?)</style>", html, re.S)
    )
    assert f"default-src 'none'; style-src {page} {drawing};" in html
    html = html.replace('xmlns="http://www.w3.org/2000/svg"', "")
    assert not re.search(r"url\(|@import|https?:|<script|href|style=", html)


def test_html_folds_each_parent_and_nests_within_browsers_limit():
    page = Page(report("trace", chain(5000), "html"))
    assert page.tags.count("details") == 5000
    assert page.deepest < 100
