"""Graphs and plans to draw, and the geometry of the SVG that comes of them."""

import re
from typing import NamedTuple
from xml.etree import ElementTree

from reports.results import report


def box(id, type="dataset", columns=None, gaps=0, **more):
    listed = columns and [
        {
            "id": f"{id}/{name}",
            "name": name,
            "type": "INT",
            "lit": False,
            "gap": False,
            "change": None,
        }
        for name in columns
    ]
    return {
        "id": id,
        "type": type,
        "namespace": "shop",
        "name": id,
        "owners": [],
        "tags": [],
        "columns": listed,
        "column_count": len(columns or ()),
        "lit": False,
        **dict.fromkeys(["state", "change"]),
        **dict.fromkeys(["more_up", "more_down", "count"], 0),
        "gap_count": gaps,
        **more,
    }


def arrow(source, target, **more):
    known = {"kind": "direct", "basis": "declared", "exact": True, "lit": False, "change": None}
    return {"source": source, "target": target, **known, **more}


def column_arrow(source, target, job, **more):
    return arrow(source, target, **{"job_id": job, "subtype": None, "expression": None, **more})


def graph(nodes, edges=(), column_edges=(), **more):
    parts = {"nodes": nodes, "edges": list(edges), "column_edges": list(column_edges)}
    return {"start": None, "lit": False, "truncated": False, "gaps": [], **parts, **more}


def field(name, **more):
    return {
        "id": f"f:{name}",
        "name": name,
        "type": "int",
        "expression": None,
        "lit": False,
        **more,
    }


def operation(position, name, type="transform", **more):
    return {
        "position": position,
        "name": name,
        "type": type,
        "shape": "simple",
        "lit": False,
        **{key: [] for key in ("inputs", "outputs", "schema", "follows", "traced_as")},
        **dict.fromkeys(
            ["namespace", "dataset", "influence", "description", "expression", "time", "parameters"]
        ),
        **more,
    }


def plan(operations, **more):
    about = {"job": "bill", "namespace": "shop", "run": None, "field": None}
    return {**about, "operations": operations, "steps": [], "gaps": [], **more}


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x, y):
        return self.left < x < self.right and self.top < y < self.bottom


class Drawing:
    def __init__(self, kind, result):
        self.source = report(kind, result, "svg")
        self.root = ElementTree.fromstring(self.source.encode())
        self.nodes = {each.get("data-id"): each for each in self.all("node")}
        self.columns = {each.get("data-id"): each for each in self.all("column")}
        self.edges = {(e.get("data-source"), e.get("data-target")): e for e in self.all("edge")}
        self.legend = [each.get("data-label") for each in self.all("legend-entry")]

    def all(self, name, within=None):
        return [
            each for each in (self.root if within is None else within).iter() if name in marks(each)
        ]

    def area(self, id):
        """Of a node, with the sheets behind it, or of a column."""
        inner = self.nodes.get(id, self.columns.get(id))
        node = next(each for each in self.nodes.values() if each is inner or inner in list(each))
        x, y = map(float, re.findall(r"[-\d.]+", node.get("transform")))
        rects = [
            [float(rect.get(key)) for key in ("x", "y", "width", "height")]
            for rect in inner
            if rect.tag.endswith("rect")
        ]
        return Area(
            x + min(left for left, *_ in rects),
            y + min(top for _, top, *_ in rects),
            x + max(left + width for left, _, width, _ in rects),
            y + max(top + height for _, top, _, height in rects),
        )


def marks(element):
    return {name.removeprefix("hw-") for name in element.get("class", "").split()}


def words(element):
    return [each.text for each in element.iter() if each.tag.endswith("}text")]


def points(path):
    """Places all along a path."""
    found = []
    for command, numbers in re.findall(r"([A-Za-z])([^A-Za-z]*)", path.get("d")):
        given = list(map(float, numbers.split()))
        if command == "M":
            found.append(tuple(given))
            continue
        x, y = found[-1]
        xs, ys = (
            ([x, x, *given * 2], [y] * 4)
            if command == "H"
            else ([x, *given[::2]], [y, *given[1::2]])
        )
        for t in (step / 8 for step in range(1, 9)):
            weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3
            found.append(
                tuple(sum(w * v for w, v in zip(weights, vs, strict=True)) for vs in (xs, ys))
            )
    return found
