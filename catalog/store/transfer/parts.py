"""The kinds of line in an export, and what each carries of the database.

A test fails on any label or relationship that is in neither `CARRIED` nor `NOT_CARRIED`.
"""

from typing import Any

Item = dict[str, Any]
Line = tuple[str, Item]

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


def ingest_fields(kind: str) -> tuple[str, ...]:
    """The properties that hold the number of an ingest, in a line of `FACTS`."""
    return ("id", "pruned") if kind == "ingest" else ("ingest",)
