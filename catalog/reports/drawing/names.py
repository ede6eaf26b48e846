"""Names and marks that the kinds of picture share."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ...questions.shapes import Gap
from ..model import Span
from ..wording import one_line

_EXTENSION = re.compile(
    r"\.(csv|tsv|txt|jsonl?|ndjson|xls[xm]?|parquet|orc|avro|xml|gz|zip|sql|py|ya?ml|ipynb)\Z", re.I
)
_TABLE = re.compile(r"(?:[\w-]+\.){2,}")  # after a database and a schema, a slash parts nothing


def heading(name: str, namespace: str | None = None) -> tuple[str, list[Span]]:
    """The last part of a name, and a muted line with the rest and any namespace."""
    whole = name.rstrip("/\\")
    cut = max(whole.rfind("/"), whole.rfind("\\"))
    if not _EXTENSION.search(whole):
        if table := _TABLE.match(whole):
            cut = table.end() - 1
        elif cut < 0:
            cut = whole.rfind(".")
    short, rest = whole[cut + 1 :], whole[: max(cut, 0)]
    if not short or short.removeprefix("v").isdecimal():
        short, rest = name, ""
    place = " · ".join(filter(None, (namespace, rest)))
    return short, [Span(place, "muted")] if place else []


def lighting(lit: bool, anything_lit: bool) -> tuple[str, ...]:
    return ("lit",) if lit else ("dim",) if anything_lit else ()


def doubts(edge: Mapping[str, Any]) -> tuple[str, ...]:
    """How an edge differs from a known, exact flow of values."""
    return (
        ("indirect",) * (edge["kind"] == "indirect")
        + ("inferred",) * (edge.get("basis") == "inferred")
        + ("inexact",) * (edge.get("exact") is False)
    )


def gap_note(gaps: Sequence[Gap]) -> list[str]:
    if not gaps:
        return []
    which = "Gap" if len(gaps) == 1 else f"The first of {len(gaps):,} gaps"
    return [f"{which}: {one_line(gaps[0]['message'])}"]
