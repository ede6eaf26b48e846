"""Any graph is drawn with no overlap, no line through a box, and the same way each time."""

import os
import random
from itertools import combinations

import pytest
from headwater.catalog.reports.drawing import layers, ordering
from headwater.catalog.reports.drawing.cards import face_of
from headwater.catalog.reports.drawing.of_graph import picture
from reports.pictures import Drawing, arrow, box, column_arrow, graph, points

SEEDS = range(int(os.environ.get("HEADWATER_TEST_SEEDS", "40")))


def random_graph(seed):
    """It may have cycles, loops, repeated edges and lone nodes."""
    rng = random.Random(seed)
    nodes = []
    for number in range(rng.randint(1, 18)):
        kind = rng.choice(["dataset", "dataset", "dataset", "job", "job", "test", "group"])
        names = [f"c{each}" for each in range(rng.randint(0, 5))] if kind == "dataset" else None
        name = rng.choice(["t", "db.orders", "売上" * 9, "W" * 80])
        more = {"gaps": rng.randrange(2), "more_up": rng.choice([0, 0, 1200])}
        nodes.append(box(f"n{number}", kind, names or None, name=name, **more))
    ids = [node["id"] for node in nodes]
    columns = [column["id"] for node in nodes for column in node["columns"] or ()]
    jobs = [node["id"] for node in nodes if node["type"] == "job"] or ["not shown"]
    turn = sorted if seed % 2 else list
    edges = [arrow(*turn(rng.choices(ids, k=2))) for _ in range(rng.randint(0, 2 * len(ids)))]
    column_edges = [
        column_arrow(*turn([rng.choice(columns), rng.choice(columns + ids)]), rng.choice(jobs))
        for _ in columns
    ]
    return graph(nodes, edges, column_edges)


@pytest.mark.parametrize("lanes", [600, 0], ids=["own lanes", "shared lanes"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_graph(seed, lanes, monkeypatch):
    monkeypatch.setattr(layers, "_MOST_LANES", lanes)
    given = random_graph(seed)
    drawing = Drawing("graph", given)
    assert drawing.source == Drawing("graph", given).source
    assert set(drawing.nodes) == {node["id"] for node in given["nodes"]}
    wanted = [(edge["source"], edge["target"]) for edge in given["edges"] + given["column_edges"]]
    assert set(drawing.edges) == set(wanted)

    areas = [drawing.area(id) for id in drawing.nodes]
    for a, b in combinations(areas, 2):
        assert a.right < b.left or b.right < a.left or a.bottom < b.top or b.bottom < a.top
    [scene] = drawing.all("scene")
    width, height = float(scene.get("data-width")), float(scene.get("data-height"))
    assert all(a.left > 0 < a.top and a.right < width and a.bottom < height for a in areas)

    for ends, path in drawing.edges.items():
        along = points(path)
        assert all(0 < x < width and 0 < y < height for x, y in along)
        assert not any(area.holds(x, y) for x, y in along for area in areas)
        for area in map(drawing.area, ends):
            assert any(
                area.top <= y <= area.bottom and area.left - 12 <= x <= area.right + 12
                for x, y in (along[0], along[-1])
            )


def crossings(given):
    drawn = picture(given)
    total = 0
    for part in layers.parts_of(list(map(face_of, drawn.cards)), drawn.links):
        ordering.order(part.layers)
        total += ordering.crossings(part.layers)
    return total


@pytest.mark.parametrize("seed", range(10))
def test_a_tree_runs_left_to_right_and_never_crosses(seed):
    rng = random.Random(seed)
    edges = [arrow(f"n{rng.randrange(number)}", f"n{number}") for number in range(1, 30)]
    given = graph(rng.sample([box(f"n{number}") for number in range(30)], 30), edges)
    drawing = Drawing("graph", given)
    assert all(drawing.area(a).right < drawing.area(b).left for a, b in drawing.edges)
    assert crossings(given) == 0


def test_cards_are_ordered_by_the_columns_that_feed_them():
    nodes = [box("all", columns="abc"), *(box(name, columns="x") for name in "cab")]
    edges = [column_arrow(f"all/{name}", f"{name}/x", "job") for name in "cab"]
    drawing = Drawing("graph", graph(nodes, [], edges))
    assert sorted("cab", key=lambda name: drawing.area(name).top) == ["a", "b", "c"]


def test_a_columns_line_passes_level_beneath_its_job():
    nodes = [box("a", columns="x"), box("job", "job"), box("b", columns="x")]
    edges = [arrow("a", "job"), arrow("job", "b")]
    drawing = Drawing("graph", graph(nodes, edges, [column_arrow("a/x", "b/x", "job")]))
    [level] = {round(y) for _, y in points(drawing.edges["a/x", "b/x"])}
    assert 0 < level - drawing.area("job").bottom < 60


def test_a_job_that_reads_what_it_writes_stays_to_its_left():
    edges = [arrow("total", "job"), arrow("job", "total")]
    drawing = Drawing("graph", graph([box("total"), box("job", "job")], edges))
    assert drawing.area("job").right < drawing.area("total").left
    assert len(drawing.all("arrow")) == 2


def test_a_long_chain_needs_no_recursion():
    nodes = [box(f"n{number}") for number in range(1500)]
    edges = [arrow(f"n{number}", f"n{number + 1}") for number in range(1499)]
    assert len(Drawing("graph", graph(nodes, edges)).edges) == 1499


def test_lone_datasets_fill_a_grid():
    root = Drawing("graph", graph([box(f"n{number}") for number in range(200)])).root
    assert 0.5 < int(root.get("width")) / int(root.get("height")) < 3
