"""Results in a notebook and as DataFrames."""

import copy
import csv
import io
import json
import pickle

import pandas as pd
import pytest
from headwater.catalog.front.results import as_result
from reports.parsing import Page
from reports.results import COLUMNS, chain, report
from reports.samples import SAMPLES


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_result_is_still_its_json(sample):
    kind, plain = SAMPLES[sample]
    result = as_result(plain, kind)
    assert (result, repr(result), json.dumps(result)) == (plain, repr(plain), json.dumps(plain))
    for twin in (copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert twin._repr_html_() == result._repr_html_()


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_frame_is_the_table_of_the_csv(sample):
    kind, plain = SAMPLES[sample]
    if kind == "rows":
        plain = plain | {"more": False}  # a file says that it is cut short in a line of its own
    header, *lines = csv.reader(io.StringIO(report(kind, plain, "csv")))
    frame = as_result(plain, kind).to_frame()
    assert (list(frame), len(frame)) == (header, len(lines))


def test_a_frame_keeps_values_as_they_are():
    records = [{"n": 2**60 + 1, "text": "=1", "list": [1], "huge": 10**30}, {"n": None}]
    frame = as_result(records, "records").to_frame()
    assert frame.iloc[0].tolist() == list(records[0].values())
    assert frame.iloc[1].isna().all()
    mixed = [2**53 + 1, 0.5]
    assert as_result([{"n": n} for n in mixed], "records").to_frame()["n"].tolist() == mixed
    assert as_result([], "records").to_frame().empty


def test_a_trace_shows_as_its_picture():
    page = Page(as_result(COLUMNS, "trace")._repr_html_())
    assert (page.tags[0], page.tags.count("svg"), page.tags.count("style")) == ("div", 1, 1)
    assert "Upstream of report.total" in page.text
    assert "This answer is inexact" in page.text


def test_markup_in_a_result_stays_text():
    text = "<script>alert(1)</script>$x$"
    html = as_result([{text: text}], "records")._repr_html_()
    assert Page(html).tags == ["div", "div", "table", "thead", "tr", "th", "tbody", "tr", "td"]
    assert "mathjax_ignore" in html


@pytest.mark.parametrize(
    ("kind", "large"),
    [("trace", chain(1000)), ("records", [dict.fromkeys(map(str, range(50)), "x" * 999)] * 300)],
)
def test_a_large_result_shows_its_beginning(kind, large):
    html = as_result(large, kind)._repr_html_()
    assert len(html) < 120_000
    assert "to_frame() gives all of it" in Page(html).text


def test_each_question_of_the_library_gives_a_result(catalog):
    catalog.rows.load(pd.DataFrame({"id": [7, 8]}), "orders", key="id", job="land")
    answers = [
        *(ask("orders") for ask in (catalog.trace, catalog.impact, catalog.graph, catalog.diff)),
        *(ask("orders") for ask in (catalog.audit, catalog.search, catalog.show)),
        *(ask() for ask in (catalog.activity, catalog.ingests, catalog.aliases, catalog.templates)),
        catalog.rows.list("orders"),
        catalog.plan(job="land"),
        catalog.query("RETURN 1 AS one"),
    ]
    for answer in answers:
        assert answer == json.loads(json.dumps(answer))
        assert isinstance(answer.to_frame(), pd.DataFrame)
        assert Page(answer._repr_html_()).text.strip()
    with pytest.warns(UserWarning, match="one page"):
        assert catalog.rows.list("orders", limit=1).to_frame()["id"].tolist() == [7]
