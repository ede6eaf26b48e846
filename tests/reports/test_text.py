import io
import re

import pytest
from headwater.catalog.reports import write_report
from headwater.catalog.reports.screen import width_of
from reports.results import (
    AUDIT,
    CATALOG,
    COLUMNS,
    DATASET,
    DIFF,
    DISCARD,
    GAP,
    IMPACT,
    JOB,
    RECONCILED,
    RECORDS,
    ROWS,
    RUN,
    SEARCH,
    Terminal,
    affected,
    chain,
    edge,
    node,
    report,
    trace,
)
from reports.samples import SAMPLES


def tree(result):
    return report("trace", result).split("\n\n")[1].splitlines()


def squeezed(text):
    return [" ".join(line.split()) for line in text.splitlines()]


@pytest.fixture
def terminal(monkeypatch):
    def show(kind, result, columns=80, no_color="1"):
        monkeypatch.setenv("COLUMNS", str(columns))
        monkeypatch.setenv("NO_COLOR", no_color)
        monkeypatch.setenv("TERM", "xterm")
        return report(kind, result, stream=Terminal)

    return show


def test_a_column_trace_marks_its_edges_and_admits_its_limits():
    assert report("trace", COLUMNS).splitlines() == [
        "Upstream of report.total",
        "4 columns, up to 2 steps away.",
        "",
        "report.total",
        "├─ charges.amount  via sum  SUM( amount )",
        "│  └─ staging.amount  [inferred, confidence 0.8]  [source]",
        "├─ charges.patient  via sum  [indirect: group_by]  [limit: not followed further]",
        "└─ report.loaded  [inexact]  [generated]",
        "",
        "This answer is inexact: it may include more than the true lineage.",
        "",
        "This answer is cut short. To see all of it, pass --limit 0, "
        "and raise or drop any --depth.",
    ]


def test_a_row_trace_shows_values_places_and_gaps():
    assert tree(ROWS) == [
        'report[Ada]  patient="Ada Byron", total=350',
        "├─ charges[1]  via sum  amount=-5.25, note=null",
        "│  └─ staging[4]  via split  trim(x)  [not current: version 1]"
        "  [discarded by dedupe, run r2: duplicate of 4]"
        "  [source: visits.xlsx, sheet March, line 5, run r1]",
        "└─ charges[3]  via sum  [gap: not known beyond here]",
    ]
    assert "dangling  charges[3]  No row of staging has the key 99." in report("trace", ROWS)


def test_downstream_a_cell_can_be_both_discarded_and_used():
    nodes = [
        node("a[1].x", 0, values={"x": "null"}, discards=[DISCARD]),
        node("b[1].y", 1, values={"y": None}, end="discarded", discards=[DISCARD | {"run": None}]),
    ]
    assert tree(trace(nodes, [edge("a[1].x", "b[1].y")], direction="downstream")) == [
        'a[1].x  = "null"  [discarded by dedupe, run r2: duplicate of 4]',
        "└─ b[1].y  = null  [discarded by dedupe: duplicate of 4]",
    ]


def test_long_values_and_wide_rows_are_cut_visibly():
    values = {"note": "x" * 99} | {f"c{n}": n for n in range(20)}
    [line] = tree(trace([node("a[1]", 0, values=values)], []))
    assert line.startswith(f"a[1]  note={'x' * 29}..., c0=0")
    assert line.endswith("c6=6, ... 13 more")


def test_namespaces_show_when_they_differ():
    result = trace([node("a", 0), node("b", 1, namespace="s3://raw")], [edge("b", "a")])
    assert tree(result) == ["a (clinic)", "└─ b (s3://raw)"]


def test_a_node_is_expanded_once_at_its_shallowest_place():
    nodes = [node("a", 0), node("b", 1), node("c", 1), node("d", 2)]
    edges = [edge(*pair) for pair in ("ba", "cb", "ca", "dc", "ad", "dd")]
    assert tree(trace(nodes, edges)) == [
        "a",
        "├─ b",
        "│  └─ c  (see below)",
        "└─ c",
        "   └─ d",
        "      ├─ a  (see above)",
        "      └─ d  (see above)",
    ]


def test_every_start_and_every_stray_node_is_shown():
    result = trace([node("a", 0), node("b", 0), node("c", 1), node("d", 1)], [edge("c", "b")])
    assert report("trace", result).split("\n\n")[1:] == ["a", "b\n└─ c", "d\n"]


def test_diamonds_cost_one_line_an_edge():
    nodes, edges = [node("t0", 0)], []
    for n in range(100):
        for side in (f"l{n}", f"r{n}"):
            nodes.append(node(side, 2 * n + 1))
            edges += [edge(side, f"t{n}"), edge(f"t{n + 1}", side)]
        nodes.append(node(f"t{n + 1}", 2 * n + 2))
    assert report("trace", trace(nodes, edges)).count("─ ") == len(edges)


def test_a_long_chain_restarts_its_indentation():
    text = report("trace", chain(5000))
    assert re.findall(r"└─ t(\d+)", text) == [str(n) for n in range(1, 5001)]
    assert "t12  (continues in part 2)\n\nt12  (part 2, from depth 12)\n└─ t13" in text
    assert max(map(len, text.splitlines())) < 80


def test_impact_lists_the_worst_first():
    lines = squeezed(report("impact", IMPACT))
    assert lines[:2] == [
        "Impact of renaming staging.amount to fee",
        "3 depend on it: 1 breaks, 2 change.",
    ]
    assert lines.index("Breaks (1)") < lines.index("Changes (2)")
    assert "split job ana, bo reads it staging.amount → split" in lines


def test_long_paths_are_shortened_in_text_only():
    names = [f"t{n}" for n in range(10)]
    entries = [affected(names[: n + 1], "changes", "reads it") for n in range(1, 10)]
    impact = IMPACT | {"start": [node("t0", 0)], "affected": entries}
    assert "t0 → t1 → (6 more) → t8 → t9" in report("impact", impact)
    assert " → ".join(names) in report("impact", impact, "markdown")
    assert " → ".join(names) in report("impact", impact, "html")


def test_audit_reconciles_then_lists_holes_then_judges():
    lines = squeezed(report("audit", AUDIT))
    expected = [
        "charges v2 split staging v1 12 8 1 3",
        "charges v2 split codes v1 (lookup) 12 8 1 0 3",
        "Unexplained rows (1 of 3)",
        "staging[7] visits.xlsx 9 split, loading charges",
        "charges[7] visits.xlsx 9 99 staging",
        "staging[7] visits.xlsx 9 sheet 4 5, 6",
        "Holes found: 3 unexplained rows, 1 dangling pointer, 1 disagreeing absolute pointer.",
    ]
    assert [line for line in lines if line in expected] == expected


CLEAN = AUDIT | {"ok": True, "dangling": [], "disagreements": []}


@pytest.mark.parametrize(
    ("kind", "result", "line"),
    [
        ("trace", trace([node("a", 0)], []), "No upstream dataset lineage is recorded."),
        ("impact", IMPACT | {"affected": []}, "Nothing depends on staging.amount."),
        (
            "impact",
            IMPACT | {"affected": [], "gaps": [GAP]},
            "Nothing depends on staging.amount. That is only as far as this answer sees.",
        ),
        (
            "audit",
            CLEAN | {"loads": [RECONCILED | {"unexplained": 0, "examples": []}]},
            "No holes: every row is accounted for, and every pointer holds.",
        ),
        (
            "audit",
            AUDIT | {"loads": [RECONCILED, RECONCILED | {"run": "r9"}]},
            "charges v2 split r9 staging v1 12 8 1 3",
        ),
        ("search", SEARCH, "charges.amount column clinic tag money What was billed"),
        ("search", SEARCH, "This answer is cut short. Pass --limit 0 to see all of it."),
        ("search", {"matches": [], "truncated": False}, "No matches"),
        ("show", CATALOG, "charges clinic 2 8 ana"),
        ("show", DATASET, "Rows 0"),
        ("show", DATASET, "Aliases CHARGES (warehouse)"),
        ("show", DATASET, "fee unknown in no schema"),
        ("show", JOB, "Runs (the latest 1 of 30)"),
        ("show", RUN, "parse transform simple raw: text fee CAST(raw) Read the fee"),
        ("show", RUN, "State fail, with 1 failed child run"),
        ("show", RUN, "Duration 1m 15s"),
        ("show", RUN, "charges wrote append 8 512 day=1"),
        ("show", RUN, "Child runs (1 of 3)"),
        ("show", RUN | {"error": "No disk\n\tat A.b(A.java:1)\n"}, "Error No disk ..."),
        ("show", DATASET, "Facets storage"),
        ("diff", DIFF, "retyped fee int decimal"),
        ("records", RECORDS, 'report 7 {"by": [1, "two"]}'),
        ("records", [{"a": 1}, {"b": None}], "a b"),
        ("records", [], "0 results."),
    ],
)
def test_a_report_says(kind, result, line):
    assert line in squeezed(report(kind, result))


def test_a_pipe_gets_whole_cells_whatever_the_width(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    long = "word " * 200 + "end"
    lines = report("records", [{"a": long, "b": "x"}, {"a": "short", "b": "y"}]).splitlines()
    assert lines[2] == f"{long}  x"
    assert len(lines[3]) < 120


def test_wide_characters_line_up():
    lines = report("records", [{"city": "東京", "n": 1}, {"city": "Kyoto", "n": 2}]).splitlines()
    assert lines[2:] == ["東京   1", "Kyoto  2"]


@pytest.mark.parametrize("columns", [40, 60, 80])
@pytest.mark.parametrize("sample", SAMPLES)
def test_a_terminal_wraps_to_its_width_and_loses_nothing(terminal, sample, columns):
    shown = terminal(*SAMPLES[sample], columns)
    assert max(map(width_of, shown.splitlines())) <= columns
    for word in re.findall(r"\b[a-z0-9]{1,12}\b", report(*SAMPLES[sample])):
        assert word in shown


def test_a_terminal_breaks_a_word_that_is_too_long(terminal):
    shown = terminal("records", [{"a": "界" * 100}], 40)
    assert shown.count("界") == 100
    assert max(map(width_of, shown.splitlines())) <= 40


def test_an_audit_stays_a_table_at_80_columns(terminal):
    assert re.search(r"Used +Discarded +Unexplained", terminal("audit", AUDIT))


def test_colour_needs_a_terminal_and_obeys_no_color(terminal):
    coloured = terminal("trace", ROWS, no_color="")
    assert "\x1b[1mreport[Ada]\x1b[0m" in coloured
    assert "\x1b" not in report("trace", ROWS)
    assert re.sub(r"\x1b\[\d+m", "", coloured) == terminal("trace", ROWS, no_color="1")


def test_a_narrow_encoding_gets_ascii_lines_and_escapes():
    out = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="")
    write_report("trace", trace([node("é", 0), node("東", 1)], [edge("東", "é")]), "text", out)
    assert out.buffer.getvalue().decode("cp1252").endswith("é\n`- \\u6771\n")
