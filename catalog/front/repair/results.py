"""What a search found, in the shape that `repair` returns."""

import base64
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from ....loaders.records import ColumnName, Name
from ....loaders.repair.inputs import Data
from ....loaders.repair.model import Findings, FoundColumn, FoundForeignKey, FoundRows
from ...questions import repair_shapes as shapes


def labels_of(names: Iterable[Name]) -> dict[Name, str]:
    """Each dataset's name, with its namespace only where another has the same name."""
    names = list(names)
    uses = Counter(each.name for each in names)
    return {e: e.name if uses[e.name] == 1 else f"{e.namespace}/{e.name}" for e in names}


def empty_result(minimum: float) -> shapes.Repair:
    return {
        "format_version": shapes.FORMAT_VERSION,
        "reviewed": False,
        "status": "dry_run",
        "ingest": None,
        "min_confidence": minimum,
        "keys": [],
        "foreign_keys": [],
        "columns": [],
        "rows": [],
        "weaker": {"foreign_keys": [], "columns": [], "rows": []},
        "datasets": [],
        "warnings": [],
        "next": None,
    }


def result_of(findings: Findings, tables: Sequence[Data], minimum: float) -> shapes.Repair:
    labels, result = labels_of(each.name for each in tables), empty_result(minimum)

    def holder(confidence: float) -> shapes.Repair | shapes.Weaker:
        return result if confidence >= minimum else result["weaker"]

    result["datasets"] = [compared(each, labels[each.name]) for each in tables]
    result["warnings"] = list(findings.notes)
    result["keys"] = [
        {"dataset": labels[e.dataset], "columns": list(e.columns), "known_by": e.known_by}
        for e in findings.keys
    ]
    for key in (_foreign_key(each, labels) for each in findings.foreign_keys):
        holder(key["confidence"])["foreign_keys"].append(key)
    for column in (_column(each, labels) for each in findings.columns):
        holder(column["confidence"])["columns"].append(column)
    for found in findings.rows:
        rows = _rows(found, labels)
        if rows["confidence"] >= minimum:
            ends = rows["source"], rows["target"]
            rows["pairs"] = dict(zip(ends, map(pack, found.pairs), strict=True))
        holder(rows["confidence"])["rows"].append(rows)
    return result


def compared(data: Data, label: str) -> shapes.Compared:
    return {
        "dataset": label,
        "namespace": data.name.namespace,
        "name": data.name.name,
        "kind": data.kind,
        "origin": data.origin,
        "columns": list(map(str, data.input.frame.columns)),
        "rows": len(data.input.frame),
        "truncated": data.cut,
        "content": data.content,
    }


def pack(positions: np.ndarray) -> str:
    """Positions as one line of text, so that they do not bury what a person is to review."""
    steps = np.diff(np.asarray(positions, dtype=np.int64), prepend=0).astype("<i4")
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def unpack(text: str, most: int) -> list[int]:
    """Raises ValueError unless `pack` made the text, from at most `most` positions."""
    stream = zlib.decompressobj()
    try:
        data = stream.decompress(base64.b64decode(text, validate=True), 4 * most + 4)
    except zlib.error as error:
        raise ValueError(str(error)) from None
    if not stream.eof:
        raise ValueError("it is cut short, or too long")
    return np.cumsum(np.frombuffer(data, dtype="<i4"), dtype=np.int64).tolist()


def _rounded(confidence: float) -> float:
    return round(float(confidence), 4)


def _direction(found: FoundColumn | FoundRows, source: str) -> shapes.Direction:
    if found.direction.known:
        return {"known": True, "why": found.direction.why}
    return {"known": False, "why": found.direction.why, "first": source}


def _foreign_key(found: FoundForeignKey, labels: dict[Name, str]) -> shapes.ProposedForeignKey:
    other = labels.get(found.references, found.references.name)  # it may not have been read
    return {
        "dataset": labels[found.dataset],
        "columns": list(found.columns),
        "references": {"dataset": other, "columns": list(found.referenced)},
        "confidence": _rounded(found.confidence),
        "known_by": found.known_by,
    }


def _column(found: FoundColumn, labels: dict[Name, str]) -> shapes.ColumnProposal:
    def end(name: ColumnName) -> shapes.ColumnEnd:
        return {"dataset": labels[name.dataset], "column": name.column}

    proposal: shapes.ColumnProposal = {
        "source": end(found.source),
        "target": end(found.target),
        "method": found.method,
        "confidence": _rounded(found.confidence),
        "direction": _direction(found, labels[found.source.dataset]),
        "status": "proposed",
        "evidence": found.evidence,
    }
    a, b = found.evidence.get("a"), found.evidence.get("b")
    if found.method == "linear" and a is not None and b is not None:
        # It names both sides, so it stays true if a user flips the proposal.
        y, x = (f"{e.dataset.name}.{e.column}" for e in (found.target, found.source))
        shift = f" {'-' if b < 0 else '+'} {abs(b):.9g}" if b else ""
        proposal["formula"] = f"{y} = {a:.9g} * {x}{shift}"
    return proposal


def _rows(found: FoundRows, labels: dict[Name, str]) -> shapes.RowProposal:
    return {
        "source": labels[found.source],
        "target": labels[found.target],
        "matched": int(found.matched),
        "unmatched": int(found.unmatched),
        "ambiguous": int(found.ambiguous),
        "confidence": _rounded(found.confidence),
        "direction": _direction(found, labels[found.source]),
        "status": "proposed",
        "columns": [{"source": source, "target": target} for source, target in found.columns],
        "examples": list(found.examples),
    }
