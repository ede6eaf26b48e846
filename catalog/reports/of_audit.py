"""What there is to show of an audit."""

from collections.abc import Iterator, Mapping, Sequence

from ...loaders.errors import counted
from ..questions.shapes import Audit, Reconciliation, RowPlace
from .model import Block, Cell, Document, Heading, Note, Sheet, Span, facts, section, table
from .wording import CUT_SHORT, listed, notice_row, one_line, so_many

_PLACE = ("Row", "File", "Line")
_COLUMNS = (
    *("record", "namespace", "dataset", "version", "job", "run", "source", "source_version"),
    *("lookup", "rows_in", "used", "discarded", "unexplained", "unused", "key", "file", "line"),
    *("points_to", "origin", "pointer", "walk_reaches", "message", "ends", "cause", "command"),
)
_CAUSES = {
    "temporary_object": "a temporary table or file",
    "opaque_function": "a function whose logic is not captured",
    "external_system": "an outside system",
    "migration": "a migration",
    "manual_handling": "handling by hand",
    "not_recorded": "nothing recorded it",
}


def document(audit: Audit) -> Document:
    blocks = _reconciliation(audit["loads"])
    blocks += _holes(
        "Unexplained rows",
        _unexplained(audit),
        ("Neither used nor discarded by",),
        [
            (*_place(row), f"{load['job']}, loading {load['dataset']}")
            for load in audit["loads"]
            for row in load["examples"]
        ],
    )
    blocks += _holes(
        "Dangling pointers",
        audit["dangling_count"],
        ("Pointer", "Matches no row of"),
        [(*_place(row), row["pointer"], row["points_to"]) for row in audit["dangling"]],
    )
    blocks += _holes(
        "Absolute pointers that disagree with the walk",
        audit["disagreement_count"],
        ("Origin", "Pointer", "The walk reaches"),
        [
            (*_place(row), row["origin"], row["pointer"], listed(row["walk_reaches"]) or "nothing")
            for row in audit["disagreements"]
        ],
    )
    unchecked = [(it["dataset"], it["job"], it["source"]) for it in audit["unchecked"]]
    title = "Not checked, because no pointers or links were given"
    blocks += section(title, ("Dataset", "Job", "Reads"), unchecked, "warning")
    if audit["truncated"]:
        blocks.append(Note(CUT_SHORT, "warning"))
    return Document("Audit", [*blocks, *_breaks(audit), _verdict(audit)])


def _breaks(audit: Audit) -> Iterator[Block]:
    if not (breaks := audit.get("breaks")):
        return
    total = audit["break_count"]
    shown = so_many(len(breaks), total)
    yield Heading(f"Notes, not holes: lineage that ends in a gap or nowhere ({shown})", "warning")
    namespaces = len({each["namespace"] for each in breaks}) > 1
    for each in breaks:
        name = each["dataset"] + f" ({each['namespace']})" * namespaces
        yield facts(
            ("Dataset", Span(name, "name")),
            ("Likely cause", _CAUSES.get(each["cause"], each["cause"])),
            ("Evidence", one_line(each["evidence"])),
            ("Try", Span(each["command"], "code")),
        )
    if any("=FILE" in each["command"] or " FOLDER" in each["command"] for each in breaks):
        yield Note("FILE holds that dataset's rows, and FOLDER its likely sources.", "muted")
    if len(breaks) < total:
        yield Note("Pass --limit 0 to see all of the notes.", "muted")


def _reconciliation(loads: Sequence[Reconciliation]) -> list[Block]:
    if not loads:
        return []
    # Namespaces and runs are long, so they take up room only where they tell loads apart.
    namespaces = len({load["namespace"] for load in loads}) > 1
    runs = len(loads) > len(
        {(it["namespace"], it["dataset"], it["version"], it["job"], it["source"]) for it in loads}
    )
    rows: list[Sequence[Cell]] = [
        (
            Span(_versioned(load["dataset"], load["version"]), "name"),
            load["namespace"] if namespaces else None,
            load["job"],
            load.get("run") if runs else None,
            _versioned(load["source"], load.get("source_version"))
            + (" (lookup)" if load["lookup"] else ""),
            load["rows_in"],
            load["used"],
            load["discarded"],
            load["unexplained"],
            load["unused"] if load["lookup"] else None,
        )
        for load in loads
    ]
    rule = "Rows in = used + discarded + unexplained."
    if any(load["lookup"] for load in loads):
        rule += " A lookup may also leave rows unused, which is no hole."
    names = ("Load", "Namespace", "Job", "Run", "Reads")
    counts = ("Rows in", "Used", "Discarded", "Unexplained", "Unused")
    return [Note(rule, "muted"), table((*names, *counts), rows)]


def _versioned(dataset: str, version: int | None) -> str:
    return dataset if version is None else f"{dataset} v{version}"


def _holes(
    title: str, total: int, headers: Sequence[str], rows: Sequence[Sequence[Cell]]
) -> list[Block]:
    return section(f"{title} ({so_many(len(rows), total)})", (*_PLACE, *headers), rows, "bad")


def _place(row: RowPlace) -> tuple[Cell, Cell, Cell]:
    key = row.get("key")
    name = "(no row)" if key is None else f"{row['dataset']}[{key}]"
    return Span(name, "name"), row.get("file"), row.get("line")


def _unexplained(audit: Audit) -> int:
    return sum(load["unexplained"] for load in audit["loads"])


def _verdict(audit: Audit) -> Note:
    if audit["ok"] and audit["unchecked"]:
        return Note("No holes in what could be checked.", "warning")
    if audit["ok"] and not audit["loads"]:
        return Note("No holes: there is no load that reads rows of another dataset.", "good")
    if audit["ok"]:
        return Note("No holes: every row is accounted for, and every pointer holds.", "good")
    holes = (
        (_unexplained(audit), "unexplained row"),
        (audit["dangling_count"], "dangling pointer"),
        (audit["disagreement_count"], "disagreeing absolute pointer"),
    )
    found = listed(counted(number, noun) for number, noun in holes if number)
    return Note(f"Holes found: {found}." if found else "Holes found.", "bad")


def sheet(audit: Audit) -> Sheet:
    return Sheet(_COLUMNS, _rows(audit))


def _rows(audit: Audit) -> Iterator[Mapping[str, object]]:
    for load in audit["loads"]:
        yield {**load, "record": "load"}
        for row in load["examples"]:
            yield {**row, "record": "unexplained", "job": load["job"], "run": load.get("run")}
    yield from ({**row, "record": "unchecked"} for row in audit["unchecked"])
    yield from ({**row, "record": "dangling"} for row in audit["dangling"])
    yield from ({**row, "record": "disagreement"} for row in audit["disagreements"])
    for row in audit.get("breaks", ()):
        yield {**row, "record": "break", "message": row["evidence"]}
    if audit["truncated"]:
        yield notice_row("truncated", CUT_SHORT)
    yield notice_row("verdict", _verdict(audit).text)
