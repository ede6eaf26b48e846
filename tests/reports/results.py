"""Results in the shapes of `headwater.catalog.questions.shapes`, and ways to print them."""

import io

from headwater.catalog.reports import write_report


class Terminal(io.StringIO):
    def isatty(self):
        return True


def report(kind, result, format="text", stream=io.StringIO):
    out = stream()
    write_report(kind, result, format, out)
    return out.getvalue()


def node(name, depth, **more):
    rest, _, column = name.partition(".")
    dataset, _, key = rest.partition("[")
    return {
        "id": f"id:{name}",
        "type": "row" if key else "column" if column else "dataset",
        "namespace": "clinic",
        "dataset": dataset,
        "column": column or None,
        "name": name,
        "depth": depth,
        "end": None,
        **({"key": key.removesuffix("]")} if key else {}),
        **more,
    }


def edge(source, target, **more):
    return {
        "source": f"id:{source}",
        "target": f"id:{target}",
        "kind": "direct",
        "basis": "declared",
        "exact": True,
        **dict.fromkeys(["subtype", "confidence", "expression", "job", "run"]),
        **more,
    }


def trace(nodes, edges, **more):
    return {
        "direction": "upstream",
        "grain": nodes[0]["type"],
        "nodes": nodes,
        "edges": edges,
        "exact": True,
        "truncated": False,
        "gaps": [],
        **more,
    }


def chain(steps):
    nodes = [node(f"t{depth}", depth) for depth in range(steps + 1)]
    return trace(nodes, [edge(f"t{depth + 1}", f"t{depth}") for depth in range(steps)])


def affected(path, effect, why, owners=(), **more):
    entry = node(path[-1], len(path) - 1, **more)
    ids = [f"id:{name}" for name in path]
    return {**entry, "effect": effect, "why": why, "path": ids, "owners": list(owners)}


def named(name, **more):
    return {"namespace": "clinic", "name": name, **more}


GAP = {"code": "dangling", "message": "No row of staging has the key 99.", "at": "id:charges[3]"}
PLACE = {"file": "visits.xlsx", "sheet": "March", "line": 5, "job": "land", "run": "r1"}
DISCARD = {"job": "dedupe", "run": "r2", "reason": "duplicate of 4"}

COLUMNS = trace(
    [
        node("report.total", 0),
        node("charges.amount", 1),
        node("charges.patient", 1, end="limit"),
        node("report.loaded", 1, end="generated"),
        node("staging.amount", 2, end="source"),
    ],
    [
        edge("charges.amount", "report.total", job="sum", expression="SUM(\n  amount\n)"),
        edge("charges.patient", "report.total", job="sum", kind="indirect", subtype="group_by"),
        edge("report.loaded", "report.total", exact=False),
        edge("staging.amount", "charges.amount", basis="inferred", confidence=0.8),
    ],
    exact=False,
    truncated=True,
)

ROWS = trace(
    [
        node("report[Ada]", 0, values={"patient": "Ada Byron", "total": 350}),
        node("charges[1]", 1, values={"amount": "-5.25", "note": None}),
        node("charges[3]", 1, end="gap"),
        node("staging[4]", 2, end="source", current=False, version=1, discards=[DISCARD], **PLACE),
    ],
    [
        edge("charges[1]", "report[Ada]", job="sum", run="r3"),
        edge("charges[3]", "report[Ada]", job="sum", run="r3"),
        edge("staging[4]", "charges[1]", job="split", run="r2", expression="trim(x)"),
    ],
    gaps=[GAP],
)

IMPACT = {
    "start": [node("staging.amount", 0)],
    "change": "rename:fee",
    "affected": [
        affected(["staging.amount", "charges.amount"], "changes", "is derived from it"),
        affected(["staging.amount", "split"], "breaks", "reads it", ["ana", "bo"], type="job"),
        affected(["staging.amount", "charges.amount", "report.total"], "changes", "sums it"),
    ],
    "truncated": False,
    "gaps": [],
}

ROW = {"dataset": "staging", "key": "7", "file": "visits.xlsx", "line": 9}
RECONCILED = {
    **{"namespace": "clinic", "dataset": "charges", "version": 2, "job": "split", "run": "r2"},
    **{"source": "staging", "source_version": 1, "lookup": False, "examples": [ROW]},
    **{"rows_in": 12, "used": 8, "discarded": 1, "unexplained": 3, "unused": 0},
}
LOOKED_UP = {"source": "codes", "lookup": True, "unexplained": 0, "unused": 3, "examples": []}
AUDIT = {
    "ok": False,
    "loads": [RECONCILED, RECONCILED | LOOKED_UP],
    "unchecked": [],
    "dangling": [ROW | {"dataset": "charges", "points_to": "staging", "pointer": "99"}],
    "dangling_count": 1,
    "disagreements": [ROW | {"origin": "sheet", "pointer": "4", "walk_reaches": ["5", "6"]}],
    "disagreement_count": 1,
    "truncated": False,
}

DESCRIBED = {"description": "What was billed", "tags": ["money"]}
SEARCH = {
    "matches": [node("charges.amount", 0, matched="tag", **DESCRIBED)],
    "truncated": True,
}

LOAD = {
    **{"id": "b1", "ingest": 4, "kind": "rows", "dataset": "charges", "version": 2},
    **{"mode": "replace", "at": "2025-03-01T08:00:00Z", "job": "split", "run": "r2"},
    **{"file": "charges.xlsx", "sheet": "March", "checksum": "9f2c" * 16, "rows": 8},
    **{"generated": 0, "dangling": 1, "ambiguous": 0},
}
OPERATION = {
    **{"name": "parse", "type": "transform", "dataset": None, "shape": "simple"},
    **{"inputs": [{"name": "raw", "type": "text"}], "outputs": [{"name": "fee", "type": None}]},
    **{"influence": None, "description": "Read the fee", "expression": "CAST(raw)", "time": None},
    **{"traced_as": [], "position": 1, "follows": [], "schema": [], "parameters": None},
}
STEP = {
    "position": 1,
    "property": "filter",
    "transformations": ["a", "b"],
    "input": "x",
    "keeps": "y",
}
RUN_SUMMARY = {
    **{"id": "r2", "job": "split", "namespace": "clinic", "state": "fail"},
    **{"started": "2025-03-01T08:00:00Z", "ended": None, "error": "out of memory"},
    **{"duration": 75.2, "failed_children": 1},
}
CATALOG = {
    "type": "catalog",
    "datasets": [named("charges", id="d1", column_count=2, rows=8, owners=["ana"])],
    "jobs": [named("split", id="j1", owners=[])],
}
DATASET = named(
    "charges",
    type="dataset",
    id="d1",
    aliases=[named("CHARGES", namespace="warehouse")],
    owners=["ana"],
    columns=[
        {"name": "amount", "type": "decimal", "declared": True, "origin": "derived", **DESCRIBED},
        {"name": "fee", "type": None, "declared": False, "origin": "unknown", "tags": []},
    ],
    key=["id"],
    rows=0,
    versions=[LOAD],
    version_count=2,
    upstream=[named("staging")],
    downstream=[named("report")],
    jobs=[named("split", access="write")],
    gaps=[GAP | {"at": "d1"}],
    updated="2025-02-01T08:00:00Z",
    updated_by={"id": "r1", "job": "split", "namespace": "clinic"},
    last_failure=RUN_SUMMARY,
    dropped=False,
    runs=[RUN_SUMMARY | {"id": "r3"}],
    facets={"storage": {"fileFormat": "parquet"}},
    **DESCRIBED,
)
JOB = named(
    "split",
    type="job",
    id="j1",
    owners=["bo"],
    datasets=[named("staging", access="read")],
    operations=[OPERATION],
    steps=[STEP],
    runs=[RUN_SUMMARY],
    run_count=30,
    facets={"jobType": {"integration": "SPARK"}},
    **DESCRIBED,
)
RUN = RUN_SUMMARY | {
    "type": "run",
    "read": [named("staging")],
    "wrote": [named("charges", mode="append", rows=8, bytes=512, partitions=["day=1"])],
    "attempted": [named("report")],
    "parent": {"id": "p1", "job": "nightly", "namespace": "clinic"},
    "children": [RUN_SUMMARY | {"id": "r4"}],
    "child_count": 3,
    "sql": "SELECT\n  fee",
    "facets": {"nominalTime": {}},
    "loads": [LOAD],
    "operations": [OPERATION],
    "steps": [STEP],
}
RECORDS = [
    {"name": "charges", "rows": 1200, "current": True, "keys": ["id"]},
    {"name": "report", "rows": 7, "current": None, "keys": {"by": [1, "two"]}},
]

MADE = {"job": "split", "subtype": "identity", "expression": None, "masking": False}
DIFF = named(
    "charges",
    **{"id": "d1", "from": "2025-03-01T08:00:00Z", "to": None, "existed": True, "exists": True},
    changes=[
        {
            **{"type": "column", "change": "retyped", "name": "fee", "column": "fee"},
            **{"source": None, "before": {"type": "int"}, "after": {"type": "decimal"}},
        },
        {
            **{"type": "edge", "change": "changed", "name": "staging.raw", "column": "fee"},
            "source": {"namespace": "lake", "dataset": "staging", "column": "raw"},
            "before": MADE,
            "after": MADE | {"subtype": "transformation", "expression": "raw / 100"},
        },
        {
            **{"type": "owner", "change": "added", "name": "ana"},
            **dict.fromkeys(["column", "source", "before", "after"]),
        },
    ],
)

PLACE = {"file": "jobs/split.sql", "line": 7}
PROPOSAL = IMPACT | {
    "change": "proposed",
    "proposed": [
        {"namespace": "clinic", "dataset": "staging", "column": "amount", "change": "drop", **PLACE}
    ],
    "affected": [each | PLACE for each in IMPACT["affected"]],
    "gaps": [GAP | PLACE],
}

PROPOSED = {
    "confidence": 0.9,
    "direction": {"known": True, "why": "A subset"},
    "status": "proposed",
}
REPAIR = {
    **{"format_version": 1, "reviewed": False},
    **{"status": "dry_run", "ingest": None, "min_confidence": 0.8, "datasets": []},
    "keys": [{"dataset": "staging", "columns": ["id"], "known_by": "names"}],
    "foreign_keys": [],
    "columns": [
        {
            "source": {"dataset": "staging", "column": "name"},
            "target": {"dataset": "patients", "column": "name"},
            **{"method": "edits", "evidence": {"examples": [{"source": 1, "target": 2}]}},
            **PROPOSED,
        }
    ],
    "rows": [],
    "weaker": {"foreign_keys": [], "columns": [], "rows": []},
    **{"warnings": ["A file was left out"], "next": "headwater repair data --apply"},
}
PAGE = {
    **{"namespace": "clinic", "dataset": "report", "version": 1, "key": [], "omitted": []},
    **{"columns": ["patient"], "total": 2, "offset": 0, "more": True},
    "rows": [node("report[Ada]", 0, values={"patient": "Ada Byron"}, **PLACE)],
}
ACTIVITY = {
    **{"dataset_count": 3, "job_count": 1, "run_count": 9, "failed_count": 1, "stale_count": 1},
    **{"runs": [RUN_SUMMARY], "failed": [RUN_SUMMARY], "gap_count": 1},
    "stale": [{"namespace": "clinic", "dataset": "report", "updated": None, "why": "It failed."}],
    "gaps": [GAP | {"namespace": "clinic", "dataset": "charges", "job": None}],
}
