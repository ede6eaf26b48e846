"""Text that looks like markup, in every field of every kind of result, in every format."""

import csv
import io
import json
import re

import pytest
from headwater.catalog.reports import FORMATS, plain
from hypothesis import given
from hypothesis import strategies as st
from reports.parsing import Page, rendered
from reports.results import report
from reports.samples import SAMPLES

LOOKALIKES = [
    '=HYPERLINK("x","y")',
    "+1+1",
    "-2+3",
    "@SUM(A1)",
    "\t=1",
    "\r=1",
    '</title></td>"><script>alert(1)</script><img src=x onerror=y> &amp; <!--',
    "[a](b) ![c](d) **e** _f_ ~~g~~ <http://example.invalid> www.example.invalid",
    r"a | b \| c `d` ``` @team #12 $x$ :smile: \ ",
    "a\n\n# b\n```\n- c\n---",
    "1. item",
    '"] --> x["y %%{init: {}}%% #35; `z` direction TB\nend\nclick n0 call f()',
    "[bold red]x[/] {{ 7 * 7 }} $$x$$ fa:fa-car",
    "\x1b[2J\x1b]0;title\x07\x9b31m\x00\x7f \u202egnp.exe\u2066\u2028\ud800",
]
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e\u2066\ud800]")
# Their values come from a fixed list, and choose how a result is shown.
ENUMS = {"direction", "grain", "kind", "end", "effect", "updated"}
TYPES = {"catalog", "dataset", "column", "row", "job", "run", "edge", "owner"}

each_sample = pytest.mark.parametrize("sample", SAMPLES)


def filled(value, text, key=None):
    """The result with `text` in front of every string that a user could have written."""
    if isinstance(value, list):
        return [filled(item, text, key) for item in value]
    if isinstance(value, dict):
        prefix = text if key in ("values", "records", "facets") else ""
        return {prefix + name: filled(item, text, name) for name, item in value.items()}
    if isinstance(value, str) and key not in ENUMS and not (key == "type" and value in TYPES):
        return text + value
    return value


def written(sample, text, format):
    kind, result = SAMPLES[sample]
    return report(kind, filled(result, text, kind), format)


def reports(sample, format, read=str):
    """Each text, a report with that in every field, and the same with a harmless word."""
    harmless = read(written(sample, "word", format))
    return ((text, read(written(sample, text, format)), harmless) for text in LOOKALIKES)


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def shows(text, shown):
    """Whether the text is all there, give or take the spaces between its words."""
    return "".join(plain(text).split()) in "".join(shown.split())


@each_sample
def test_in_text(sample):
    for text, output, harmless in reports(sample, "text"):
        assert not CONTROL.search(output)
        assert output.count("\n") == harmless.count("\n"), text
        assert plain(text) in output


@each_sample
def test_in_json(sample):
    kind, result = SAMPLES[sample]
    for text, output, _ in reports(sample, "json"):
        assert not CONTROL.search(output)
        assert json.loads(output.encode()) == filled(result, text, kind)


@each_sample
def test_in_csv(sample):
    for text, output, harmless in reports(sample, "csv", csv_rows):
        assert list(map(len, output)) == list(map(len, harmless)), text
        cells = [cell for row in output for cell in row]
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]
        assert not CONTROL.search(re.sub("[\t\r]", "", "".join(cells)))
        assert any(plain(text) in plain(cell) for cell in cells), text


@each_sample
def test_in_html(sample):
    drawn = ("text", "title")  # a picture wraps long text, and has a tooltip for what it cuts
    for text, page, harmless in reports(sample, "html", Page):
        tags = [[tag for tag in each.tags if tag not in drawn] for each in (page, harmless)]
        assert (tags[0], page.attributes) == (tags[1], harmless.attributes), text
        assert not CONTROL.search(page.text)
        assert plain(text) in page.text


@each_sample
def test_in_markdown(sample):
    for text, page, harmless in reports(sample, "markdown", rendered):
        tags = [[tag for tag in each.tags if tag != "code"] for each in (page, harmless)]
        assert tags[0] == tags[1], text
        assert not CONTROL.search(page.text)
        assert not re.search(r"[@#$]|://|www\.|:smile:", page.outside_code)
        assert shows(text, page.text)


@given(st.text("ab1 .)-+=_*`\\|[]()<>!&;#~\n", min_size=1))
def test_any_punctuation_survives_a_markdown_table(text):
    page = rendered(report("records", [{"a": text, "b": "last"}], "markdown"))
    assert set(page.tags) <= {"table", "thead", "tbody", "tr", "th", "td", "code"}
    assert shows(f"ab{text}last", page.text)


@pytest.mark.parametrize(
    "sample", [name for name, (kind, _) in SAMPLES.items() if "mermaid" in FORMATS[kind]]
)
def test_in_mermaid(sample):
    label = r'''"(?:[\w ,./'-]|#\d+;|<br>)+"'''
    for text, output, harmless in reports(sample, "mermaid"):
        assert re.sub(label, "", output) == re.sub(label, "", harmless)
        assert "direction TB" not in output
        decoded = re.sub(r"#(\d+);", lambda match: chr(int(match[1])), output)
        assert not re.search(r"\\n|\$\$|fa:fa-", decoded)
        assert plain(text) in decoded.replace("\u200b", "")


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        (-5, "-5"),
        (-1e-07, "-1e-07"),
        ("-5.25", "-5.25"),
        ("+.5e3", "+.5e3"),
        ("0101", "0101"),
        ("a=b", "a=b"),
        ("-", "'-"),
        ("-5-5", "'-5-5"),
        ("-5\n", "'-5\n"),
        (" =1", "' =1"),
        ("＝1", "'＝1"),
    ],
)
def test_csv_guards_formulas_and_leaves_numbers(value, cell):
    output = report("records", [{"=a": value}], "csv")
    assert csv_rows(output) == [["'=a"], [cell]]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "Zoë שלום 👩\u200d🔬 a\u00a0b C:\\data",
            "Zoë שלום 👩\u200d🔬 a\u00a0b C:\\data",
        ),
        ("\x1b[31mred", r"\x1b[31mred"),
        ("a\tb\r\n", r"a\tb\r\n"),
        ("\x9b\u202e\udc80", r"\x9b\u202e\udc80"),
    ],
)
def test_plain(text, shown):
    assert plain(text) == shown
