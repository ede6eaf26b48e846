"""What there is to show of an impact."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from operator import itemgetter

from ..questions.shapes import Affected, Effect, Impact
from . import of_proposal
from .model import (
    Arrow,
    Block,
    Box,
    Cell,
    Diagram,
    Document,
    Note,
    Route,
    Sheet,
    Span,
    Style,
    section,
)
from .wording import (
    WALK_CUT_SHORT,
    gap_rows,
    gap_section,
    gap_sentences,
    labels,
    listed,
    notice_row,
    one_line,
    some,
    where,
)

# Worst first: the style of each effect, and its verb for one entry and for several.
_EFFECTS: dict[Effect, tuple[Style, str, str]] = {
    "breaks": ("bad", "breaks", "break"),
    "changes": ("warning", "changes", "change"),
    "unknown": ("warning", "is unknown", "are unknown"),
    "safe": ("good", "is safe", "are safe"),
}

# In the impact of a run, what became of each entry says more than its effect.
_STATUSES = {
    "stale": "Stale",
    "holds": "Holding its data",
    "read": "Jobs that read its data",
    "pending": "Yet to take its data",
    "cleaned": "Clean again",
    "rewritten": "Written since",
}

_COLUMNS = (
    *("record", "change", "effect", "type", "namespace", "dataset", "column", "key", "name"),
    *("depth", "owners", "why", "path", "id", "code", "message", "status", "job", "run"),
    *("file", "line"),
)


def document(impact: Impact) -> Document:
    if "proposed" in impact:
        return of_proposal.document(impact)
    names = _names(impact)
    blocks: list[Block] = [_summary(impact)]
    groups: dict[str, list[Affected]] = {key: [] for key in (*_STATUSES, *_EFFECTS)}
    for entry in impact["affected"]:
        groups[entry.get("status") or entry["effect"]].append(entry)
    for key, entries in filter(itemgetter(1), groups.items()):
        rows, style = [_entry(entry, names) for entry in entries], _EFFECTS[entries[0]["effect"]][0]
        heading = f"{_STATUSES.get(key, key.capitalize())} ({len(rows):,})"
        blocks += section(heading, ("Name", "Type", "Where", "Owners", "Why", "Path"), rows, style)
    blocks += gap_section(impact["gaps"], names)
    if impact["truncated"]:
        blocks.append(Note(WALK_CUT_SHORT, "warning"))
    return Document(title(impact), blocks)


def title(impact: Impact) -> str:
    return f"Impact of {_changed(impact)}"


def _names(impact: Impact) -> dict[str, str]:
    return labels([*impact["start"], *impact["affected"]])


def _starts(impact: Impact) -> str:
    names = [
        f"run {node.get('run')} of {node['name']}" if node["type"] == "job" else node["name"]
        for node in impact["start"]
    ]
    return some(names) or "nothing"


def _changed(impact: Impact) -> str:
    starts = _starts(impact)
    match impact["change"].partition(":"):
        case ("values", _, _):
            return f"changing the values of {starts}"
        case ("drop", _, _):
            return f"dropping {starts}"
        case ("rename", ":", name):
            return f"renaming {starts} to {name}"
        case ("retype", ":", new_type):
            return f"changing the type of {starts} to {new_type}"
        case ("proposed", _, _):
            return "the proposal"
        case ("failed_run", _, _):
            return f"the failure of {starts}"
        case ("bad_run", _, _):
            return f"bad data from {starts}"
        case _:
            return f"a change to {starts} ({impact['change']})"


def _summary(impact: Impact) -> Note:
    tally = Counter(entry["effect"] for entry in impact["affected"])
    if not tally:
        nothing = f"Nothing depends on {_starts(impact)}."
        if impact["gaps"] or impact["truncated"]:
            return Note(f"{nothing} That is only as far as this answer sees.", "warning")
        return Note(nothing, "good")
    parts = (
        f"{tally[effect]:,} {one if tally[effect] == 1 else several}"
        for effect, (_, one, several) in _EFFECTS.items()
        if effect in tally
    )
    total = tally.total()
    return Note(f"{total:,} {'depends' if total == 1 else 'depend'} on it: {listed(parts)}.")


def _entry(entry: Affected, names: Mapping[str, str]) -> tuple[Cell, ...]:
    cell = entry["type"] == "row" and entry.get("column") is not None
    return (
        Span(names[entry["id"]], "name"),
        "cell" if cell else entry["type"],
        None if entry["type"] == "row" else where(entry),
        listed(entry["owners"]),
        one_line(entry["why"]),
        Route([names.get(id, id) for id in entry["path"]]),
    )


def sheet(impact: Impact) -> Sheet:
    return Sheet(_COLUMNS, _rows(impact))


def _rows(impact: Impact) -> Iterator[Mapping[str, object]]:
    names = _names(impact)
    for node in impact["start"]:
        yield {**node, "record": "start", "change": impact["change"]}
    yield from ({**each, "record": "proposed"} for each in impact.get("proposed", ()))
    for entry in impact["affected"]:
        path = [names.get(id, id) for id in entry["path"]]
        yield {**entry, "record": "affected", "change": impact["change"], "path": path}
    yield from gap_rows(impact["gaps"])
    if impact["truncated"]:
        yield notice_row("truncated", WALK_CUT_SHORT)


def diagram(impact: Impact) -> Diagram:
    names = _names(impact)
    boxes = [
        Box(node["id"], [names[node["id"]], f"change: {impact['change']}"], "name")
        for node in impact["start"]
    ]
    for entry in impact["affected"]:
        lines = [names[entry["id"]], f"{entry['type']}: {entry['effect']}"]
        if entry["type"] != "row" and (place := where(entry)):
            lines.append(place.text)
        if entry["owners"]:
            lines.append(f"owners: {listed(entry['owners'])}")
        boxes.append(Box(entry["id"], lines, _EFFECTS[entry["effect"]][0]))
    steps = dict.fromkeys(step for entry in impact["affected"] for step in pairwise(entry["path"]))
    notes = gap_sentences(impact["gaps"], names)
    if not impact["affected"]:
        notes.insert(0, _summary(impact).text)
    if impact["truncated"]:
        notes.append(WALK_CUT_SHORT)
    return Diagram(boxes, [Arrow(source, target, (), False) for source, target in steps], notes)
