"""The nodes of a trace or an impact as cards: each dataset's columns and rows share one."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from ....loaders.errors import counted
from ...questions.shapes import Node
from ..model import Span
from ..remarks import cell_value, row_values
from ..wording import listed
from .names import heading
from .picture import Card, Data, End, Entry, Marks

MOST_ROWS = 40  # in one card
_JOBS = ("job", "test", "exposure")

N = TypeVar("N", bound=Node)


class Notes(NamedTuple):
    """What a kind of picture says of a node, beyond its name and its values."""

    marks: Marks = ()
    lines: Sequence[Span] = ()
    aside: Span | None = None
    urgent: bool = False  # of many rows, it is among those that are shown


def gather(
    nodes: Sequence[N], notes: Callable[[N], Notes], common: Callable[[list[N]], Notes]
) -> tuple[list[Card], dict[str, End]]:
    """Cards, and where each node's links end. `common` speaks for a dataset that is no node."""
    groups: dict[object, list[N]] = {}
    for node in {node["id"]: node for node in nodes}.values():
        key = node["id"] if node["type"] in _JOBS else (node["namespace"], node["dataset"])
        groups.setdefault(key, []).append(node)
    spread = len({node["namespace"] for node in nodes if node["type"] not in _JOBS}) > 1
    cards: list[Card] = []
    ends: dict[str, End] = {}
    for members in groups.values():
        if members[0]["type"] in _JOBS:
            card = _pill(members[0], notes(members[0]))
        else:
            card = _card(members, notes, common, spread)
        shown = {entry.id for entry in card.entries}
        for id in (node["id"] for node in members):
            entry = None if id == card.id else id if id in shown else card.entries[-1].id
            ends[id] = End(card.id, entry)
        cards.append(card)
    return cards, ends


def _pill(node: Node, notes: Notes) -> Card:
    kind, name = node["type"], node["name"]
    lines = _above(notes)
    if kind != "job":
        said = notes.aside
        first = said._replace(text=f"{kind}: {said.text}") if said else Span(kind, "muted")
        lines = [first, *notes.lines]
    label = listed([f"{kind} {name}", *(line.text for line in _above(notes))])
    data = {"namespace": node["namespace"], "name": name}
    return Card(node["id"], kind, label, heading(name)[0], "pill", lines, (), notes.marks, data)


def _above(notes: Notes) -> list[Span]:
    return [*filter(None, [notes.aside]), *notes.lines]


def _card(
    members: list[N], notes: Callable[[N], Notes], common: Callable[[list[N]], Notes], spread: bool
) -> Card:
    namespace, name = members[0]["namespace"], members[0]["dataset"] or ""
    whole = next((node for node in members if node["type"] == "dataset"), None)
    id = whole["id"] if whole else json.dumps([namespace, name])
    own = notes(whole) if whole else common(members)
    parts = [(node, notes(node)) for node in members if node is not whole]
    rows = [(node, said) for node, said in parts if node["type"] == "row"]
    hidden: set[str] = set()
    if len(rows) > MOST_ROWS:
        rows.sort(key=lambda pair: not pair[1].urgent)
        hidden = {node["id"] for node, _ in rows[MOST_ROWS - 1 :]}
    files = {_file(node) for node, _ in parts if node["type"] != "column"}
    file = files.pop() if len(files) == 1 else ""
    entries = [_entry(node, said, file) for node, said in parts if node["id"] not in hidden]
    if hidden:
        noun = "more row" if rows[-1][0]["column"] is None else "more cell"
        entries.append(Entry(f"{id}:more", f"and {counted(len(hidden), noun)}", marks=["more"]))
    title, place = heading(name, namespace if spread else None)
    return Card(
        id,
        "dataset",
        listed([f"dataset {name}", *(line.text for line in _above(own))]),
        title,
        lines=[*place, *[Span(file, "muted")] * bool(file and file != name), *_above(own)],
        entries=entries,
        marks=own.marks,
        data={"namespace": namespace, "name": name, "dataset": name},
        sortable=not hidden,
    )


def _file(node: Node) -> str:
    file, sheet = node.get("file"), node.get("sheet")
    return listed(filter(None, (file, sheet and f"sheet {sheet}")))


def _entry(node: Node, notes: Notes, file_above: str) -> Entry:
    column, data = node["column"], _data(node)
    if node["type"] == "column":
        return Entry(node["id"], column or "", notes.aside, notes.lines, notes.marks, data)
    rowset = node["type"] == "rowset"
    which = counted(node.get("count", 0), "row") if rowset else f"row {node.get('key', '')}"
    line = f"line {number}" if (number := node.get("line")) and node.get("file") else ""
    place = listed(filter(None, ("" if file_above else _file(node), line)))
    if column is not None and not rowset:
        value = cell_value(node)
        name, aside = column, Span(value, "name") if value else None
        lines = [Span(listed(filter(None, (which, place))), "muted")]
    else:
        name, aside = which if column is None else f"{column} of {which}", None
        lines = [Span(values)] if (values := row_values(node)) else []
        if place and (file_above or not _file(node)):
            aside = Span(place, "muted")
        elif place:
            lines.append(Span(place, "muted"))
    return Entry(node["id"], name, aside, [*lines, *_above(notes)], notes.marks, data)


def _data(node: Node) -> Data:
    kind, column = node["type"], node["column"]
    # A cell's id is its row's, and then a part for the column.
    row = node["id"] if column is None else node["id"].rpartition(":")[0]
    return {
        "type": kind,
        "namespace": node["namespace"],
        "dataset": node["dataset"],
        "column": column,
        "row": row if kind == "row" else None,
        "set": row if kind == "rowset" else None,
    }
