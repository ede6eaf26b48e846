"""What there is to show of a repair."""

from collections.abc import Iterator, Mapping, Sequence

from ...loaders.errors import counted
from ..questions.repair_shapes import ColumnEnd, ColumnProposal, Columns, Repair, RowProposal
from .model import (
    Block,
    Cell,
    Document,
    Heading,
    Note,
    Route,
    Sheet,
    Span,
    facts,
    section,
)
from .wording import json_text, listed, notice_row, so_many

_EXAMPLES = 3
_WEAKER = 10
_WIDEST_VALUE = 40
_COLUMNS = (
    *("record", "source", "source_columns", "target", "target_columns", "method", "confidence"),
    *("formula", "direction_known", "matched", "unmatched", "ambiguous", "status", "message"),
)

Ends = tuple[str, str]


def document(repair: Repair) -> Document:
    keys = [(Span(_columns(each), "name"), each["known_by"]) for each in repair["keys"]]
    blocks = section("Keys", ("Key", "Known by"), keys)
    foreign = [
        (Span(_columns(e), "name"), _columns(e["references"]), _sure(e), e["known_by"])
        for e in repair["foreign_keys"]
    ]
    headers = ("Foreign key", "References", "Confidence", "Known by")
    blocks += section("Foreign keys, which are not lineage", headers, foreign)
    pairs = {*map(_ends, repair["columns"]), *map(_ends, repair["rows"])}
    for ends in sorted(pairs, key=lambda each: each[::-1]):
        columns = [each for each in repair["columns"] if _ends(each) == ends]
        blocks += _pair(ends, columns, [each for each in repair["rows"] if _ends(each) == ends])
    blocks += _weaker(repair)
    blocks += (Note(each, "warning") for each in repair["warnings"])
    return Document("Repair", [*blocks, *_closing(repair)])


def _pair(ends: Ends, columns: list[ColumnProposal], rows: list[RowProposal]) -> Iterator[Block]:
    source, target = ends
    proposals = (*columns, *rows)
    directions = {(each["direction"]["known"], each["direction"]["why"]) for each in proposals}
    if any(known for known, _ in directions):
        yield Heading(f"{target} from {source}")
    else:
        yield Heading(f"{source} and {target}", "warning")
    for known, why in sorted(directions):
        lead = "Direction" if known else "The direction cannot be known"
        yield Note(f"{lead}: {why}", "muted" if known else "warning")
    for each in columns:
        yield facts(
            ("Column", Route([_column(each["source"]), _column(each["target"])])),
            ("Method", ": ".join(filter(None, (each["method"], each.get("formula"))))),
            ("Confidence", _sure(each)),
            ("Note", str(each["evidence"].get("note") or "")),
            *_examples(each["evidence"].get("examples")),
            ("Status", _status(each)),
        )
    for each in rows:
        counts = (f"{each[key]:,} {key}" for key in ("matched", "unmatched", "ambiguous"))
        yield facts(
            ("Rows", listed(counts)),
            ("Paired by", listed(pair.get("target", "") for pair in each["columns"])),
            ("Confidence", _sure(each)),
            *_examples(each["examples"]),
            ("Status", _status(each)),
        )


def _examples(examples: object) -> Iterator[tuple[str, Cell]]:
    pairs = [e for e in examples if isinstance(e, dict)] if isinstance(examples, list) else []
    for number, each in enumerate(pairs[:_EXAMPLES]):
        route = Route([_value(each.get("source")), _value(each.get("target"))])
        yield "" if number else "Examples", route


def _value(value: object) -> str:
    if isinstance(value, dict):
        values = listed(map(_value, value.values()))
        return f"({values})" if len(value) > 1 else values
    text = value if isinstance(value, str) and value.strip() == value != "" else json_text(value)
    return text if len(text) <= _WIDEST_VALUE else text[: _WIDEST_VALUE - 3] + "..."


def _status(proposal: ColumnProposal | RowProposal) -> Cell:
    match proposal["status"]:
        case "stored":
            linked = proposal.get("linked")
            return Span(f"Stored, as {counted(linked, 'link')}." if linked else "Stored.", "good")
        case "already_stored":
            return Span("An earlier repair stored this.", "muted")
        case "skipped":
            return Span(f"Skipped. {proposal.get('reason', '')}", "warning")
    return None


def _weaker(repair: Repair) -> list[Block]:
    weaker = repair["weaker"]
    found = [
        *((e, Route([_column(e["source"]), _column(e["target"])])) for e in weaker["columns"]),
        *((e, Route([e["source"], e["target"]])) for e in weaker["rows"]),
        *((e, Route([_columns(e), _columns(e["references"])])) for e in weaker["foreign_keys"]),
    ]
    found.sort(key=lambda each: -each[0]["confidence"])
    rows: list[Sequence[Cell]] = [
        (route, e.get("method") or ("rows" if "matched" in e else "references"), _sure(e))
        for e, route in found[:_WEAKER]
    ]
    shown = so_many(len(rows), len(found))
    title = f"Below --min-confidence {repair['min_confidence']:g}, and not proposed ({shown})"
    return section(title, ("Perhaps", "Method", "Confidence"), rows, "muted")


def _closing(repair: Repair) -> Iterator[Block]:
    yield Note(_verdict(repair), "good" if repair["ingest"] else "normal")
    if not (command := repair["next"]):
        return
    proposals = (*repair["columns"], *repair["rows"])
    known = [each for each in proposals if each["direction"]["known"]]
    if repair["ingest"]:
        lead = "To see it:"
    elif repair["status"] == "unchanged" or not known:
        lead = "Choose the direction. The order here is arbitrary, so swap the two if need be:"
    elif len(known) < len(proposals) and repair["reviewed"]:
        lead = "To store those whose direction is known:"
    elif len(known) < len(proposals):
        lead = "Those with no known direction need --source and --target. To store the others:"
    else:
        lead = "To store them:"
    yield Note(f"Fill in each ***. {lead}" if "***" in command else lead)
    yield Note(command, "code")


def _verdict(repair: Repair) -> str:
    columns, rows = repair["columns"], repair["rows"]
    if repair["reviewed"] and not (columns or rows):
        weaker = repair["weaker"]["columns"] or repair["weaker"]["rows"]
        left = "reaches --min-confidence" if weaker else "is left"
        return f"No proposal in the file {left}, so there is nothing to store."
    if not (columns or rows):
        return f"No lineage was found in {counted(len(repair['datasets']), 'table')}."
    skipped = sum(each["status"] == "skipped" for each in (*columns, *rows))
    passed = f" Skipped: {counted(skipped, 'proposal')}." if skipped else ""
    if repair["status"] == "unchanged":
        return f"There is nothing new to store.{passed}"
    if repair["status"] == "dry_run":
        pairs = counted(sum(each["matched"] for each in rows), "row pair")
        return f"Proposed: {counted(len(columns), 'column edge')} and {pairs}. Nothing was stored."
    edges = counted(sum(each["status"] == "stored" for each in columns), "column edge")
    links = counted(sum(each.get("linked", 0) for each in rows), "row link")
    undo = f"`headwater undo {repair['ingest']}` takes it back."
    return f"Ingest {repair['ingest']}: {edges} and {links}, inferred.{passed} {undo}"


def _ends(proposal: ColumnProposal | RowProposal) -> Ends:
    source, target = (
        each if isinstance(each, str) else each["dataset"]
        for each in (proposal["source"], proposal["target"])
    )
    return source, target


def _column(end: ColumnEnd) -> str:
    return f"{end['dataset']}.{end['column']}"


def _columns(key: Columns) -> str:
    return f"{key['dataset']}({listed(key['columns'])})"


def _sure(proposal: Mapping[str, object]) -> str:
    """Cut and not rounded, so that what is shown as 0.80 passes a minimum of 0.8."""
    return f"{proposal['confidence']:.4f}"[:4]


def sheet(repair: Repair) -> Sheet:
    return Sheet(_COLUMNS, _records(repair))


def _records(repair: Repair) -> Iterator[Mapping[str, object]]:
    for key in repair["keys"]:
        own = {"source": key["dataset"], "source_columns": key["columns"]}
        yield {**own, "record": "key", "method": key["known_by"]}
    for key in repair["foreign_keys"]:
        other = key["references"]
        yield {
            **{"record": "foreign_key", "method": key["known_by"], "confidence": key["confidence"]},
            **{"source": key["dataset"], "source_columns": key["columns"]},
            **{"target": other["dataset"], "target_columns": other["columns"]},
        }
    for each in repair["columns"]:
        ends = {f"{side}_columns": [each[side]["column"]] for side in ("source", "target")}
        yield {**_record(each), **ends, "record": "column"}
    yield from ({**_record(each), "record": "rows"} for each in repair["rows"])
    yield from (notice_row("warning", each) for each in repair["warnings"])
    yield notice_row("verdict", _verdict(repair))


def _record(proposal: ColumnProposal | RowProposal) -> dict[str, object]:
    source, target = _ends(proposal)
    known, message = proposal["direction"]["known"], proposal.get("reason")
    return {
        **proposal,
        **{"source": source, "target": target, "direction_known": known, "message": message},
    }
