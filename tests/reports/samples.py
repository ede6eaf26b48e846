"""One result of each kind, to be written in every format."""

from reports import pictures
from reports.results import (
    ACTIVITY,
    AUDIT,
    CATALOG,
    COLUMNS,
    DATASET,
    DIFF,
    GAP,
    IMPACT,
    JOB,
    PAGE,
    PROPOSAL,
    RECORDS,
    REPAIR,
    ROWS,
    RUN,
    SEARCH,
)

GRAPH = pictures.graph(
    [
        pictures.box("staging", owners=["bo"], tags=["pii"], columns=["fee"]),
        pictures.box("split", "job"),
        pictures.box("charges", columns=["amount"]),
    ],
    [pictures.arrow("staging", "split"), pictures.arrow("split", "charges")],
)
PLAN = pictures.plan(
    [
        pictures.operation(1, "scan", "read", dataset="staging", outputs=[pictures.field("fee")]),
        pictures.operation(2, "parse", follows=[1], expression="CAST(fee)"),
    ]
)

SAMPLES = {
    "graph": ("graph", GRAPH),
    "plan": ("plan", PLAN),
    "page": ("rows", PAGE),
    "activity": ("activity", ACTIVITY),
    "repair": ("repair", REPAIR),
    "proposal": ("impact", PROPOSAL),
    "columns": ("trace", COLUMNS),
    "rows": ("trace", ROWS),
    "impact": ("impact", IMPACT | {"gaps": [GAP]}),
    "diff": ("diff", DIFF),
    "audit": ("audit", AUDIT),
    "search": ("search", SEARCH),
    "catalog": ("show", CATALOG),
    "dataset": ("show", DATASET),
    "job": ("show", JOB),
    "run": ("show", RUN),
    "records": ("records", RECORDS),
}
