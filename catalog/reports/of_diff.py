"""What there is to show of a diff."""

from collections.abc import Mapping

from ...loaders.errors import counted
from ..questions.shapes import Diff, Difference, Making
from .model import Block, Cell, Document, Note, Sheet, Span, Style, section
from .wording import one_line

_STYLES: dict[str, Style] = {"added": "good", "removed": "bad"}

# Each type's heading, and the headers of its name and of the column that it concerns.
_SECTIONS = {
    "column": ("Columns", "Column", ""),
    "upstream": ("Upstream datasets", "Dataset", ""),
    "edge": ("Column edges", "From", "To"),
    "influence": ("Influences", "From", "On"),
    "owner": ("Owners", "Owner", ""),
    "tag": ("Tags", "Tag", "Column"),
}

_NESTED = {
    "source": ("namespace", "dataset", "column"),
    "before": tuple(Making.__annotations__),
    "after": tuple(Making.__annotations__),
}
_COLUMNS = (
    *("record", "change", "namespace", "name", "column"),
    *(f"{part}_{key}" for part, keys in _NESTED.items() for key in keys),
    *("from", "to", "existed", "exists"),
)


def document(diff: Diff) -> Document:
    blocks: list[Block] = [Note(_summary(diff), "muted")]
    for kind, (title, name, column) in _SECTIONS.items():
        rows = [_row(each, diff["namespace"]) for each in diff["changes"] if each["type"] == kind]
        blocks += section(title, ("Change", name, column, "Before", "After"), rows)
    return Document(f"Changes to {diff['name']}", blocks)


def _summary(diff: Diff) -> str:
    if diff["from"] is None:
        return f"It had not existed by {diff['to'] or 'now'}."
    changes = counted(len(diff["changes"]), "change") if diff["changes"] else "No changes"
    fate = {
        (False, True): " It did not exist before.",
        (True, False): " It no longer exists.",
        (False, False): " It existed at neither time.",
    }.get((diff["existed"], diff["exists"]), "")
    return f"{changes} from {diff['from']} to {diff['to'] or 'now'}.{fate}"


def _row(entry: Difference, home: str) -> tuple[Cell, ...]:
    name, column, source = entry["name"], entry["column"], entry["source"]
    if source and source["namespace"] != home:
        name = f"{name} ({source['namespace']})"
    if entry["type"] == "influence":
        column = column or "every column"
    return (
        Span(entry["change"], _STYLES.get(entry["change"], "warning")),
        Span(name, "name"),
        None if entry["type"] == "column" else column,
        _making(entry["before"]),
        _making(entry["after"]),
    )


def _making(making: Making | None) -> Span | None:
    if not making:
        return None
    job = making.get("job")
    words = (
        making.get("type"),
        job and f"via {job}",
        making.get("subtype"),
        "masked" if making.get("masking") else None,
    )
    parts = (", ".join(filter(None, words)), one_line(making.get("expression")))
    return Span(text, "code") if (text := ": ".join(filter(None, parts))) else None


def sheet(diff: Diff) -> Sheet:
    rows: list[Mapping[str, object]] = [{**diff, "record": "diff"}]
    for entry in diff["changes"]:
        nested = {
            f"{part}_{key}": value
            for part in _NESTED
            for key, value in (entry.get(part) or {}).items()
        }
        rows.append({**entry, **nested, "record": entry["type"]})
    return Sheet(_COLUMNS, rows)
