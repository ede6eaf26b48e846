"""Phrases that several kinds of report share."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence

from ..questions.shapes import Gap, Node, Step
from .model import Block, Span, section

CUT_SHORT = "This answer is cut short. Pass --limit 0 to see all of it."
WALK_CUT_SHORT = (
    "This answer is cut short. To see all of it, pass --limit 0, and raise or drop any --depth."
)


def listed(names: Iterable[str]) -> str:
    return ", ".join(names)


def some(names: Sequence[str]) -> str:
    """A few names, for a title."""
    return listed(names) if len(names) <= 3 else f"{listed(names[:2])} and {len(names) - 2:,} more"


def so_many(shown: int, total: int) -> str:
    return f"{shown:,} of {total:,}" if shown < total else f"{total:,}"


def one_line(text: str | None) -> str:
    """Code or prose whose line breaks are only layout."""
    return " ".join(filter(None, map(str.strip, re.split(r"[\r\n]+", text)))) if text else ""


def property_name(name: str) -> str:
    """As prose spells it: `key_preserving_aggregator` is a key-preserving aggregator."""
    return re.sub("_(?=map|preserving|free)", "-", name).replace("_", " ")


def step_text(step: Step) -> str:
    return f"{' + '.join(step['transformations'])}: {property_name(step['property'])}"


def json_text(value: object, indent: int | None = None) -> str:
    """Valid JSON, which has no NaN or infinity: they become null."""
    try:
        return json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)
    except ValueError:
        return json.dumps(_finite(value), indent=indent, ensure_ascii=False)


def _finite(value: object) -> object:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def labels(nodes: Sequence[Node]) -> dict[str, str]:
    """Nodes' names by id, with their namespaces only if those differ."""
    if len({node["namespace"] for node in nodes}) > 1:
        return {node["id"]: f"{node['name']} ({node['namespace']})" for node in nodes}
    return {node["id"]: node["name"] for node in nodes}


def where(found: Mapping[str, object]) -> Span | None:
    """`FILE:LINE` of anything that has them."""
    file, line = found.get("file"), found.get("line")
    return Span(f"{file}:{line}" if line else str(file), "code") if file else None


def gap_section(
    gaps: Sequence[Gap], names: Mapping[str, str], most: int | None = None
) -> list[Block]:
    rows = [
        (Span(gap["code"], "warning"), _place(gap, names), where(gap), one_line(gap["message"]))
        for gap in gaps[:most]
    ]
    headers = ("Gap", "At", "Where", "What is not known")
    return section(f"Gaps ({len(gaps):,})", headers, rows, "warning")


def gap_sentences(gaps: Sequence[Gap], names: Mapping[str, str]) -> list[str]:
    places = (where(gap) or _place(gap, names) for gap in gaps)
    return [
        f"Gap{f' at {place.text}' if place else ''}: {one_line(gap['message'])}"
        for gap, place in zip(gaps, places, strict=True)
    ]


def gap_rows(gaps: Sequence[Gap]) -> list[dict[str, object]]:
    return [{**gap, "record": "gap", "id": gap.get("at")} for gap in gaps]


def notice_row(record: str, message: str) -> dict[str, object]:
    return {"record": record, "message": message}


def _place(gap: Gap, names: Mapping[str, str]) -> Span | None:
    at = gap.get("at")
    return Span(names.get(at, at), "name") if at else None
