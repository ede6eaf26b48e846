import pytest
from headwater.catalog.reports import FORMATS
from reports.parsing import rendered
from reports.results import COLUMNS, PLACE, PROPOSAL, report

PLACED = {
    "trace": COLUMNS | {"edges": [each | PLACE for each in COLUMNS["edges"]]},
    "impact": {key: value for key, value in PROPOSAL.items() if key != "proposed"},
}


@pytest.mark.parametrize("kind", PLACED)
@pytest.mark.parametrize("format", sorted(set(FORMATS["impact"]) - {"json"}))
def test_every_format_shows_file_and_line(kind, format):
    separator = {"csv": ",", "mermaid": "#58;"}.get(format, ":")
    assert f"jobs/split.sql{separator}7" in report(kind, PLACED[kind], format)


@pytest.mark.parametrize(
    ("changed", "verdict"),
    [
        ({}, "> This would break "),
        ({"affected": []}, "> Nothing is known to break, but the answer is not complete."),
        ({"affected": [], "gaps": []}, "Nothing breaks."),
        ({"affected": [], "gaps": [], "proposed": []}, "Nothing breaks: it changes no dataset"),
    ],
)
def test_a_comment_opens_with_its_verdict(changed, verdict):
    assert report("impact", PROPOSAL | changed, "markdown").splitlines()[2].startswith(verdict)


@pytest.mark.parametrize("words", ["x" * 900, "@all <b>x</b> " * 90, "| a " * 300, "\x1b" * 900])
def test_a_comment_is_bounded_and_inert(words):
    long = dict.fromkeys(["name", "dataset", "why", "file", "message"], words) | {"owners": [words]}
    affected = [
        PROPOSAL["affected"][0] | long | {"effect": effect}
        for effect in ("breaks", "changes", "unknown", "safe") * 200
    ]
    many = {key: [PROPOSAL[key][0] | long] * 200 for key in ("proposed", "gaps")}
    comment = report("impact", PROPOSAL | many | {"affected": affected}, "markdown")
    assert len(comment) < 65_536 and comment.count("more. JSON and CSV list them all.") == 5
    page = rendered(comment)
    assert "@all" not in page.outside_code and "b" not in page.tags
