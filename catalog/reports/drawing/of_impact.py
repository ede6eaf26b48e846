"""The picture of an impact: what a change reaches, marked with its effect."""

from itertools import pairwise

from ....loaders.errors import counted
from ...questions.shapes import Affected, Impact, Node
from ..model import Span
from ..of_impact import title
from ..wording import WALK_CUT_SHORT, listed, some, where
from .gathering import Notes, gather
from .names import gap_note
from .picture import Card, End, Link, Picture

# Worst first.
_EFFECTS = {
    "breaks": Span("breaks", "bad"),
    "changes": Span("changes", "warning"),
    "unknown": Span("effect not known", "warning"),
    "safe": Span("safe", "good"),
}
_STATUSES = {
    "stale": "stale",
    "holds": "holds its data",
    "read": "read its data",
    "pending": "yet to take its data",
    "cleaned": "clean again",
    "rewritten": "written since",
}


def picture(impact: Impact) -> Picture:
    affected = {entry["id"]: entry for entry in impact["affected"]}
    starts = {node["id"] for node in impact["start"]}

    def notes(node: Node) -> Notes:
        start = ["start"] * (node["id"] in starts)
        if not (entry := affected.get(node["id"])):
            return Notes(start, urgent=True)
        effect = _EFFECTS[entry["effect"]]
        if status := entry.get("status"):
            effect = effect._replace(text=_STATUSES[status])
        lines = _owners([entry]) if entry["type"] not in ("column", "row", "rowset") else []
        # The place to mend. What merely changes needs no edit, and a row's file is not code.
        if entry["effect"] == "breaks" and entry["type"] not in ("row", "rowset"):
            lines += filter(None, [where(entry)])
        return Notes([*start, entry["effect"]], lines, effect, entry["effect"] == "breaks")

    def common(members: list[Node]) -> Notes:
        entries = [affected[node["id"]] for node in members if node["id"] in affected]
        if len(entries) < len(members):
            return Notes(["start"])
        effects = {entry["effect"] for entry in entries}
        return Notes([effect for effect in _EFFECTS if effect in effects][:1], _owners(entries))

    stacks = _stacks(impact["affected"])
    stacked = {test["id"]: _stack_id(tests) for tests in stacks for test in tests}
    loose = [entry for entry in impact["affected"] if entry["id"] not in stacked]
    cards, ends = gather([*impact["start"], *loose], notes, common)
    cards += (_stack(tests, notes(tests[0])) for tests in stacks)
    ends |= {test: End(stack) for test, stack in stacked.items()}
    steps = dict.fromkeys(step for entry in impact["affected"] for step in pairwise(entry["path"]))
    effects = {id: (entry["effect"],) for id, entry in affected.items()}
    links = dict.fromkeys(
        Link(ends[source], ends[target], effects.get(target, ()))
        for source, target in steps
        if source in ends and target in ends
    )
    # Where a link reaches a column, another from the same card to its dataset says nothing more.
    detailed = {(link.source.card, link.target.card) for link in links if link.target.entry}
    detailed |= {(card.id, card.id) for card in cards}
    kept = [
        link
        for link in links
        if link.target.entry or (link.source.card, link.target.card) not in detailed
    ]
    remarks = [*gap_note(impact["gaps"]), *[WALK_CUT_SHORT] * impact["truncated"]]
    return Picture(title(impact), cards, kept, remarks, impact["truncated"])


def _stacks(affected: list[Affected]) -> list[list[Affected]]:
    """Tests that are reached from the same place with the same effect, where there are several."""
    alike: dict[object, list[Affected]] = {}
    for entry in affected:
        if entry["type"] == "test":
            key = (*entry["path"][-2:-1], entry["effect"], entry.get("status"))
            alike.setdefault(key, []).append(entry)
    return [tests for tests in alike.values() if len(tests) > 2]


def _stack_id(tests: list[Affected]) -> str:
    return f"tests:{tests[0]['id']}"


def _stack(tests: list[Affected], notes: Notes) -> Card:
    name, lines = counted(len(tests), "test"), [*filter(None, [notes.aside]), *_owners(tests)]
    label = f"{listed([name, *(line.text for line in lines)])}: {listed(t['name'] for t in tests)}"
    return Card(_stack_id(tests), "group", label, name, "stack", lines, marks=notes.marks)


def _owners(entries: list[Affected]) -> list[Span]:
    owners = list(dict.fromkeys(owner for entry in entries for owner in entry["owners"]))
    return [Span(f"owned by {some(owners)}", "muted")] if owners else []
