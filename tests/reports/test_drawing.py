"""What each kind of picture shows, and what a page may rely on."""

import re
from base64 import b64encode
from hashlib import sha256

import pytest
from headwater.catalog.reports.drawing import STYLE, STYLE_HASH
from headwater.catalog.reports.drawing.lettering import Font
from headwater.catalog.reports.drawing.names import heading
from headwater.catalog.reports.drawing.style import COLOURS
from hypothesis import example, given, settings
from hypothesis import strategies as st
from reports.pictures import (
    Drawing,
    arrow,
    box,
    column_arrow,
    field,
    graph,
    marks,
    operation,
    plan,
    words,
)
from reports.results import (
    COLUMNS,
    IMPACT,
    ROWS,
    STEP,
    affected,
    chain,
    edge,
    node,
    report,
    trace,
)


def test_the_style_is_the_one_that_its_hash_allows():
    drawing = Drawing("trace", ROWS)
    [style] = [each.text for each in drawing.root.iter() if each.tag.endswith("style")]
    assert style == STYLE
    assert f"sha256-{b64encode(sha256(style.encode()).digest()).decode()}" == STYLE_HASH
    assert not re.search(r"[<>&]|url\(", STYLE)
    rules = re.findall(r"([^{}]+)\{[^{}]*\}", STYLE)
    assert all(".hw-drawing" in each for rule in rules for each in rule.split(","))


def contrast(*colours):
    def light(colour):
        parts = (each / 255 for each in bytes.fromhex(colour[1:]))
        r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05

    return max(map(light, colours)) / min(map(light, colours))


@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
def test_text_and_lines_have_enough_contrast(theme):
    colours = {name: pair[theme] for name, pair in COLOURS.items()}
    for ground in ("backdrop", "card", "pill", "tint"):
        for ink in ("ink", "muted", "accent", "code", "good", "warning", "bad"):
            assert contrast(colours[ink], colours[ground]) >= 4.5, (ink, ground)
    assert contrast(colours["edge"], colours["backdrop"]) >= 3


@pytest.mark.parametrize(
    ("name", "short", "rest"),
    [
        ("orders", "orders", None),
        ("shop.main.orders", "orders", "shop.main"),
        ("/lake/raw/orders.csv", "orders.csv", "/lake/raw"),
        ("C:\\data\\orders\\", "orders", "C:\\data"),
        ("orders.csv", "orders.csv", None),
        ("model.v2", "model.v2", None),
        ("/", "/", None),
        ("shop.main.profit/loss", "profit/loss", "shop.main"),
        ("eu.shop.data/raw/orders.csv", "orders.csv", "eu.shop.data/raw"),
    ],
)
def test_a_name_is_split_for_its_card(name, short, rest):
    title, lines = heading(name)
    assert (title, [line.text for line in lines]) == (short, [rest] if rest else [])


def test_a_long_name_is_cut_in_the_middle_and_whole_in_its_tooltip():
    name = f"start_{'売上' * 40}_end"
    card = Drawing("graph", graph([box("a", name=name)])).nodes["a"]
    [shown] = words(card)
    assert re.fullmatch("start_.*….*_end", shown)
    assert len(shown) < 24
    assert card[0].text == f"dataset {name}"


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.text(), st.integers(40, 300))
def test_cut_and_wrapped_text_fits(text, room):
    font = Font(12)
    lines = [font.cut(text, room), font.cut(text, room, middle=True), *font.wrap(text, room, 3)]
    assert all(font.width(line) <= room + 1e-6 for line in lines)


def with_text(text):
    about = {"namespace": text, "dataset": text, "file": text, "line": 1}
    cell = {"id": f"a{text}", "column": text, "key": text, "values": {text: text}}
    named = [box(f"a{text}", columns=[text], name=text), box(f"b{text}", "job", name=text)]
    made = field(text, type=text, expression=text)
    yield "graph", graph(named, [arrow(f"a{text}", f"b{text}")], start=f"a{text}")
    yield "plan", plan([operation(1, text, parameters={text: text}, outputs=[made])], job=text)
    yield "trace", trace([node("t[1]", 0) | about | cell], [], gaps=[{"at": None, "message": text}])
    yield "impact", IMPACT | {"affected": [affected(["a", "b"], "breaks", text, [text]) | about]}


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.text(st.characters(exclude_categories=())))
@example('</text>"><script>alert(1)</script>&amp; ]]> <!--')
@example("\x00\x1b[2J\x7f\x85\u202e\ud800\ufffe\uffff\r\n\t")
@example("\u0301" * 5000)
def test_any_text_stays_text(text):
    for kind, result in with_text(text):
        drawing = Drawing(kind, result)
        tags = {each.tag.partition("}")[2] for each in drawing.root.iter()}
        assert tags <= {"svg", "style", "g", "rect", "path", "text", "title"}
        assert not {"style", "id", "href"} & {
            k for each in drawing.root.iter() for k in each.attrib
        }
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", drawing.source)


def test_a_name_reaches_the_page_unchanged():
    name = 'net\namount "<€>"\u200f'
    drawing = Drawing("graph", graph([box("a", columns=[name])]))
    assert [each.get("data-name") for each in drawing.columns.values()] == [name]


def test_a_lit_column_dims_the_rest():
    nodes = [
        box("a", columns="xy", lit=True),
        box("j", "job", lit=True),
        box("b", columns="x"),
        box("c"),
    ]
    nodes[0]["columns"][0]["lit"] = True
    edges = [arrow("a", "j", lit=True), arrow("a", "c", kind="indirect")]
    lit = [column_arrow("a/x", "b/x", "j", lit=True, basis="inferred")]
    drawing = Drawing("graph", graph(nodes, edges, lit, lit=True, start="a"))
    assert marks(drawing.nodes["a"]) == {"node", "start", "lit"}
    assert marks(drawing.nodes["c"]) == {"node", "dim"}
    assert marks(drawing.columns["a/y"]) == {"column", "dim"}
    assert [(ends, marks(path) - {"edge"}) for ends, path in drawing.edges.items()] == [
        (("a", "c"), {"indirect", "dim"}),
        (("a", "j"), set()),
        (("a/x", "b/x"), {"inferred", "lit"}),
    ]
    assert drawing.legend == [
        *("Dataset", "Job", "Where you started", "The chosen path"),
        *("Indirect: decides which rows", "Inferred from the data"),
    ]


def test_controls_are_large_enough_and_inside_their_card():
    nodes = [
        box("closed", column_count=1200, more_up=1, more_down=30000),
        box("open", columns="x"),
        box("part", columns="x", column_count=9),
        box("many", "group", count=275),
    ]
    drawing = Drawing("graph", graph(nodes))
    actions = {}
    for id, card in drawing.nodes.items():
        actions[id], right = [], 0
        for control in drawing.all("control", card):
            x, width, height = (float(control[1].get(key)) for key in ("x", "width", "height"))
            assert min(width, height) >= 24
            assert right < x
            right = x + width
            actions[id].append(control.get("data-action"))
        assert right < drawing.area(id).right - drawing.area(id).left
    assert actions == {
        "closed": ["up", "open", "down"],
        "open": ["close"],
        "part": ["open"],
        "many": ["ungroup"],
    }


def test_differences_and_states_do_not_rest_on_colour():
    nodes = [box("a", change="added"), box("b", state="failed", gaps=2)]
    drawing = Drawing("graph", graph(nodes, [arrow("a", "b", change="changed")]))
    assert words(drawing.nodes["a"]) == ["a", "+ added"]
    assert words(drawing.nodes["b"]) == ["b", "last run failed", "2 gaps"]
    assert words(drawing.all("edges")[0]) == ["~"]


def test_an_empty_graph_says_so():
    assert words(Drawing("graph", graph([])).root) == ["There is nothing to draw."]


def test_a_trace_of_datasets_joins_only_what_a_job_joined():
    edges = [edge("a", "x", job="etl"), edge("b", "y", job="etl")]
    drawing = Drawing("trace", trace([node(name, 0) for name in "abxy"], edges))
    onward = dict(drawing.edges.keys())
    assert [onward[onward[f"id:{name}"]] for name in "ab"] == ["id:x", "id:y"]


def test_a_trace_of_columns_has_a_card_for_each_dataset():
    drawing = Drawing("trace", COLUMNS)
    cards = {card.get("data-dataset"): words(card) for card in drawing.nodes.values()}
    assert cards["staging"] == ["staging", "source", "amount"]
    assert {"made by sum", "total", "SUM( amount )", "loaded", "generated"} < set(cards["report"])
    assert set(drawing.edges) == {(each["source"], each["target"]) for each in COLUMNS["edges"]}
    assert drawing.root.get("data-truncated") == "true"


def test_a_trace_of_rows_gives_values_places_and_discards():
    drawing = Drawing("trace", ROWS)
    assert words(drawing.columns["id:report[Ada]"]) == ["row Ada", 'patient="Ada Byron", total=350']
    [staging] = [card for card in drawing.nodes.values() if card.get("data-name") == "staging"]
    said = " ".join(words(staging))
    assert "visits.xlsx, sheet March" in said
    assert "row 4 line 5 not current: version 1 discarded by dedupe, run r2: duplicate of 4" in said
    assert "gap" in marks(drawing.columns["id:charges[3]"])


def test_cells_and_row_sets_name_their_row():
    cell = node("report[7].total", 0, id="r1:c1", values={"total": 5})
    many = node("sales[all].amount", 1, id="s1:c2", type="rowset", count=1_000_000)
    drawing = Drawing("trace", trace([cell, many], []))
    assert words(drawing.columns["r1:c1"]) == ["total", "= 5", "row 7"]
    assert drawing.columns["r1:c1"].get("data-row") == "r1"
    assert words(drawing.columns["s1:c2"]) == ["amount of 1,000,000 rows"]
    assert drawing.columns["s1:c2"].get("data-set") == "s1"


def test_many_rows_are_counted_and_a_discard_among_them_is_shown():
    rows = [node(f"sales[{key}]", 1) for key in range(500)]
    rows[-1]["discards"] = [{"job": "clean", "run": None, "reason": "void"}]
    edges = [edge(row["name"], "total[1]") for row in rows]
    drawing = Drawing("trace", trace([node("total[1]", 0), *rows], edges))
    assert len(drawing.edges) == 40
    assert {"and 461 more rows", "discarded by clean: void"} < set(words(drawing.root))


def test_an_impact_marks_each_effect_and_stacks_tests():
    tests = [affected(["staging.amount", f"t{n}"], "breaks", "", type="test") for n in range(5)]
    drawing = Drawing("impact", IMPACT | {"affected": IMPACT["affected"] + tests})
    assert words(drawing.nodes["id:split"]) == ["split", "breaks", "owned by ana, bo"]
    assert marks(drawing.columns["id:report.total"]) == {"column", "changes"}
    assert words(drawing.nodes["tests:id:t0"]) == ["5 tests", "breaks"]
    assert len(drawing.edges) == 4


def test_a_plan_follows_one_field():
    net, gross = field("net", lit=True), field("gross", lit=True, expression="net * 1.2")
    operations = [
        operation(1, "Scan", "read", dataset="db.sales", schema=[net, field("id")], lit=True),
        operation(2, "Scan", "read", parameters={"path": "/rates", "options": {}}),
        operation(3, "Join", follows=[1, 2], outputs=[gross], expression="a = b", lit=True),
    ]
    drawing = Drawing("plan", plan(operations, field="f:gross", steps=[STEP]))
    cards = [words(drawing.nodes[f"operation:{position}"]) for position in (1, 2, 3)]
    assert cards == [
        ["1. Read sales", "Scan", "net", "int"],
        ["2. Scan", "read", "path: /rates"],
        ["3. Join", "transform", "a = b", "gross", "int", "net * 1.2"],
    ]
    assert "lit" in marks(drawing.edges["operation:1", "operation:3"])
    assert "dim" in marks(drawing.edges["operation:2", "operation:3"])
    assert drawing.area(f"step:{STEP['position']}").left > 0


@pytest.mark.parametrize(("kind", "result"), [("trace", COLUMNS), ("impact", IMPACT)])
def test_a_report_holds_the_same_scene(kind, result):
    scene = re.search(
        '<g class="hw-scene".*(?=<g class="hw-legend")', report(kind, result, "svg"), re.S
    )
    assert scene[0] in report(kind, result, "html")


def test_a_report_leaves_out_a_huge_picture():
    html = report("trace", chain(5001), "html")
    assert "<svg" not in html
    assert "Use --format svg" in html
