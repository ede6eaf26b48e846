"""The kinds of line in an export, and what each carries of the database.

A test fails on any label or relationship that is in neither `CARRIED` nor `NOT_CARRIED`.
"""

from typing import Any

Item = dict[str, Any]
Line = tuple[str, Item]

BEGINNING = '{"headwater":"export",'  # in every format

# In the order of the file, in which nothing refers to a node that comes later.
FACTS = {
    "name": ("Name",),
    "alias": ("_ALIAS",),
    "ingest": ("_Ingest",),
    "statement": ("_Statement", "_MENTIONS"),
    "body": ("_Body",),
    "fact": ("_Fact",),
    "revision": ("_Revision",),
    "story": ("_Story",),
    "message": ("_Message",),
    "repeats": ("_Repeats",),
    "load": ("Load", "Batch"),
    "touch": ("_TOUCHES",),
    "reuse": ("_REUSES",),
    "horizon": ("_Horizon",),
    "tombstone": ("_Tombstone",),
    "import": ("_Import",),
}
BORDER = "border"  # a dataset that an export of one namespace names, and does not hold whole

NOTES = {"Gap": "HAS_GAP", "Discard": "HAS_DISCARD", "_Generated": "_IS"}
ROWS = {
    "row": ("Row",),
    "set": ("RowSet",),
    "edge": ("DERIVED_FROM", "INFLUENCED_BY", "ORIGINATES_FROM", "_SAME"),
    "note": (*NOTES, *NOTES.values()),
}

CARRIED = {name for names in (FACTS | ROWS).values() for name in names}
NOT_CARRIED = {
    *("Catalog", "_Lease"),  # each database has its own, and all that follow are the view
    *("Dataset", "Column", "Job", "Run", "Version", "Plan", "Operation", "Step", "Field"),
    *("NAMES", "HAS_COLUMN", "ACCESSES", "USES", "HAS_RUN", "PART_OF", "READ", "WROTE"),
    *("HAS_VERSION", "ADDED", "CURRENT", "HAS_PLAN", "EXECUTED", "HAS_OPERATION", "HAS_STEP"),
    *("COMBINES", "CONSUMES", "PRODUCES", "YIELDS", "FOLLOWS", "COMPUTED_FROM", "_HAS_FIELD"),
}

# What an import relies on: each field's type, or the values that it may have.
HEADER = {"namespace": str | None, "ingests": int, "clock": int}
FIELDS: dict[str, dict[str, Any]] = {
    "name": {"namespace": str, "name": str, "dataset": str},
    "alias": {"other": str, "preferred": str},
    "ingest": {"id": int, "ingested": int},
    "statement": {"id": str, "kind": str, "subject": str, "mentions": list},
    "body": {"id": str, "body": str},
    "fact": {"statement": str, "at": int},
    "revision": {"source": str, "name": str},
    "story": {"id": str},
    "message": {"id": str, "text": str},
    "load": {"id": str, "kind": str, "rows": int, "ingest": int, "_details": str},
    "horizon": {"subject": str},
    "tombstone": {"id": str, "name": str},
    BORDER: {"namespace": str, "name": str},
    "row": {"_batch": str, "_position": int},
    "set": {"id": str, "load": str},
    "edge": {"type": ROWS["edge"], "properties": dict, "from": list, "to": list},
    "note": {"label": tuple(NOTES), "properties": dict, "rows": list},
}


def wrong_field(item: Item, fields: dict[str, Any]) -> str | None:
    for name, due in fields.items():
        if name not in item:
            return name
        if not (item[name] in due if isinstance(due, tuple) else isinstance(item[name], due)):
            return name
    return None


def ingest_fields(kind: str) -> tuple[str, ...]:
    """The properties that hold the number of an ingest, in a line of `FACTS`."""
    return ("id", "pruned") if kind == "ingest" else ("ingest",)
