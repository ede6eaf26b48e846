"""The picture of an impact: what a change reaches, marked with its effect."""

from itertools import pairwise

from ...questions.shapes import Affected, Impact, Node
from ..model import Span
from ..of_impact import title
from ..wording import CUT_SHORT, some
from .gathering import Notes, gather
from .names import gap_note
from .picture import Link, Picture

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
        owners = _owners([entry]) if entry["type"] not in ("column", "row", "rowset") else []
        return Notes([*start, entry["effect"]], owners, effect, entry["effect"] == "breaks")

    def common(members: list[Node]) -> Notes:
        entries = [affected[node["id"]] for node in members if node["id"] in affected]
        if len(entries) < len(members):
            return Notes(["start"])
        effects = {entry["effect"] for entry in entries}
        return Notes([effect for effect in _EFFECTS if effect in effects][:1], _owners(entries))

    cards, ends = gather([*impact["start"], *impact["affected"]], notes, common)
    steps = dict.fromkeys(step for entry in impact["affected"] for step in pairwise(entry["path"]))
    links = dict.fromkeys(
        Link(
            ends[source], ends[target], (affected[target]["effect"],) if target in affected else ()
        )
        for source, target in steps
        if source in ends and target in ends
    )
    # A dataset is affected through its columns, and the links to those say it all.
    entered = {link.target.card for link in links if link.target.entry}
    kept = [
        link
        for link in links
        if link.target.entry or link.target.card not in entered or not link.source.entry
        if link.source.card != link.target.card or link.target.entry
    ]
    remarks = [*gap_note(impact["gaps"]), *[CUT_SHORT] * impact["truncated"]]
    return Picture(title(impact), cards, kept, remarks, impact["truncated"])


def _owners(entries: list[Affected]) -> list[Span]:
    owners = list(dict.fromkeys(owner for entry in entries for owner in entry["owners"]))
    return [Span(f"owned by {some(owners)}", "muted")] if owners else []
