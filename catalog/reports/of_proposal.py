"""What there is to show of a proposal's impact. It is bounded, to fit a pull request comment."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, islice

from ...loaders.errors import counted
from ..questions.shapes import Affected, Effect, Gap, Impact, Proposed
from .model import Block, Cell, Document, Note, Span, Style, section
from .wording import WALK_CUT_SHORT, gap_section, labels, listed, one_line, where

# With these, the longest report is within the 65,536 characters of a comment on GitHub.
_MOST_ROWS = 20
_LONGEST_NAME, _LONGEST_TEXT, _LONGEST_OWNERS = 80, 220, 80

_SECTIONS: dict[Effect, tuple[str, Style]] = {
    "breaks": ("Breaks", "bad"),
    "unknown": ("Unknown", "warning"),
    "changes": ("Changes in silence", "warning"),
}
_FIRST = ("job", "exposure", "test", "dataset", "column")  # code to mend, then what people see
_CHANGES = {
    "reorder": "columns moved",
    "add": "added",
    "drop": "dropped",
    "rename": "renamed to",
    "retype": "retyped to",
    "values": "computed otherwise",
    "unknown": "made by code that cannot be read",
}


def document(impact: Impact) -> Document:
    names = {k: _cut(v) for k, v in labels([*impact["start"], *impact["affected"]]).items()}
    proposed = sorted(impact.get("proposed", ()), key=lambda each: each["change"] == "add")
    blocks: list[Block] = [_verdict(impact)]
    rows = list(map(_change, proposed[:_MOST_ROWS]))
    blocks += section(f"What it changes ({len(proposed):,})", ("Name", "Change", "Where"), rows)
    blocks += _rest(proposed)
    for effect, (title, style) in _SECTIONS.items():
        entries = [each for each in impact["affected"] if each["effect"] == effect]
        entries.sort(key=lambda each: _FIRST.index(each["type"]))
        rows = [_entry(each, names) for each in entries[:_MOST_ROWS]]
        headers = ("Name", "Type", "Where", "Owners", "Why")
        blocks += section(f"{title} ({len(entries):,})", headers, rows, style) + _rest(entries)
    blocks += gap_section(list(map(_gap, impact["gaps"])), names, _MOST_ROWS)
    blocks += _rest(impact["gaps"])
    if impact["truncated"]:
        blocks.append(Note(WALK_CUT_SHORT, "warning"))
    return Document("Impact of the proposal", blocks)


def _verdict(impact: Impact) -> Note:
    tally = Counter(each["effect"] for each in impact["affected"])
    is_whole = not (tally["unknown"] or impact["gaps"] or impact["truncated"])
    parts = [
        f"{tally[effect]:,} {words}"
        for effect, words in (("changes", "would change"), ("unknown", "unknown"), ("safe", "safe"))
        if tally[effect]
    ]
    parts += [counted(len(impact["gaps"]), "gap")] if impact["gaps"] else []
    rest = f" Beyond that: {listed(parts)}." if parts else ""
    if tally["breaks"]:
        broken = Counter(e["type"] for e in impact["affected"] if e["effect"] == "breaks")
        what = listed(counted(broken[kind], kind) for kind in _FIRST if broken[kind])
        return Note(f"This would break {what}.{rest}", "bad")
    if not is_whole:
        return Note(f"Nothing is known to break, but the answer is not complete.{rest}", "warning")
    if not impact.get("proposed"):
        return Note("Nothing breaks: it changes no dataset or column.", "good")
    return Note(f"Nothing breaks.{rest}", "warning" if tally["changes"] else "good")


def _change(proposed: Proposed) -> tuple[Cell, ...]:
    kind, _, to = proposed["change"].partition(":")
    name = ".".join(filter(None, (proposed["dataset"], proposed["column"])))
    return (
        Span(_cut(name), "name"),
        _cut(f"{_CHANGES.get(kind, kind)} {to}".strip()),
        _where(proposed),
    )


def _entry(entry: Affected, names: Mapping[str, str]) -> tuple[Cell, ...]:
    return (
        Span(names[entry["id"]], "name"),
        entry["type"],
        _where(entry),
        _cut(listed(entry["owners"]), _LONGEST_OWNERS),
        _cut(one_line(entry["why"]), _LONGEST_TEXT),
    )


def _gap(gap: Gap) -> Gap:
    file = gap.get("file")
    return {**gap, "message": _cut(gap["message"], _LONGEST_TEXT), "file": file and _end(file)}


def _where(found: Mapping[str, object]) -> Span | None:
    place = where(found)
    return place and place._replace(text=_end(place.text))


def _rest(entries: Sequence[object]) -> list[Block]:
    more = len(entries) - _MOST_ROWS
    return [Note(f"And {more:,} more. JSON and CSV list them all.", "muted")] if more > 0 else []


def _cut(text: str, length: int = _LONGEST_NAME) -> str:
    return text if (fits := _fitting(text, length)) == len(text) else text[:fits] + "..."


def _end(path: str) -> str:
    fits = _fitting(path[::-1], _LONGEST_NAME)
    return path if fits == len(path) else "..." + path[-fits:]


def _fitting(text: str, length: int) -> int:
    """How many of its characters fit, where one that may have to be escaped takes more room."""
    widths = (1 if e.isalnum() or e in " ._/," else 4 if e.isprintable() else 8 for e in text)
    return bisect_right(list(accumulate(islice(widths, length + 1))), length)
