"""A small catalog that has some of everything, and the questions to ask of it."""

import datetime as dt
import json
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
from events import DB, copy, dataset, event, parent, time
from headwater.catalog import NotFoundError, Pipeline
from support import copy_job, csv, declare, write

FOLDER = Path(__file__).parent
VALUES = {
    "id": [1, 2],
    "whole": [2**63 - 1, -(2**63)],
    "huge": [2**80, Decimal("0.10")],
    "real": [1.0, -0.0],
    "tiny": [5e-324, 0.1 + 0.2],
    "endless": [float("inf"), float("nan")],
    "flag": [True, False],
    "text": ['null\n"\\\x00\u2028', "Zoë 売上 🙂"],
    "_key": ["", None],
    "when": [dt.datetime(2026, 3, 1, 1, 2, 3, 4, dt.UTC), dt.date(1, 1, 1)],
    "span": [dt.timedelta(days=1, microseconds=1), dt.time(23, 59)],
    "raw": [b"\x00\xff", b""],
    "nested": [[1, [2.0, None]], {"a": "b"}],
}
SPLINE_PLAN = {
    "id": "6f1c0d52-0000-4000-8000-000000000001",
    "name": "spark_copy",
    "operations": {
        "reads": [{"id": "r", "inputSources": ["file:/a"], "output": ["x"]}],
        "write": {"id": "w", "childIds": ["r"], "outputSource": "file:/b", "append": True},
    },
    "attributes": [{"id": "x", "name": "x"}],
}


def fill(catalog):
    """It writes its files in the current folder."""
    _events(catalog)
    _sources(catalog)
    _rows(catalog)
    _runs(catalog)
    catalog.forget("people", key="p3", namespace="crm", apply=True)
    for minute in (1, 2, 3):
        file = csv("rates.csv", "rate", str(minute))
        catalog.rows.load(file, "rates", at=time(minute), namespace="fx")
    catalog.prune(keep=2, namespace="fx", apply=True)
    catalog.undo(catalog.tag("people", "mistaken", namespace="crm")["ingest"])
    catalog.tag("people", "pii", column="name", namespace="crm")


def _events(catalog):
    link = {"identifiers": [{"namespace": "s3://lake", "name": "b", "type": "LOCATION"}]}
    linked = dataset("b", "x", symlinks=link, documentation={"description": "The second."})
    first = [copy(1, "ab", "a", "b", parent=parent("dag")), event("START", 2, "bc", [linked])]
    catalog.receive(first)
    catalog.receive([first[0], copy(3, "bc", "b", "c", run="bc"), copy(9, "bc", "a", "c")])
    catalog.receive([event("FAIL", 10, "cd", ["c"], ["d"])])
    catalog.receive([SPLINE_PLAN, {"planId": SPLINE_PLAN["id"], "timestamp": 1772323500000}])
    catalog.alias(f"{DB}/d", f"{DB}/c")
    catalog.alias(f"{DB}/d", f"{DB}/c", remove=True)


def _sources(catalog):
    for minute, columns in ((4, "id"), (6, "*")):
        text = f"CREATE VIEW recent AS SELECT {columns} FROM orders WHERE amount > 1"
        catalog.ingest(write("recent.sql", text), source="views", at=time(minute), namespace="shop")
    job = copy_job("total", "orders", "totals", {"total": ["amount"]})
    orders = {"name": "orders", "columns": ["id", "person", "amount"]}
    declare(catalog, job, datasets=[orders], at=time(5), namespace="shop")
    catalog.alias("sums", "totals", namespace="shop")


def _rows(catalog):
    rows = catalog.rows
    people = csv("people.csv", "id,name", "p1,Secret One", "p2,Secret Two", "p3,Secret Three")
    rows.load(people, "people", key="id", namespace="crm")
    rows.load(pd.DataFrame(VALUES, dtype=object), "kinds", key="id", namespace="shop")
    options = {"key": "id", "from_": {"crm/people": "person"}, "job": "sell", "namespace": "shop"}
    for mode, *lines in (
        ("replace", "1,p1,5", "2,p9,6"),
        ("append", "3,,7", "4,p3,1"),
        ("upsert", "1,p2,8"),
    ):
        rows.load(csv("orders.csv", "id,person,amount", *lines), "orders", mode=mode, **options)
    file = csv("totals.csv", "total,first", "15,1", "0,")
    rows.load(file, "totals", origin={"orders": "first"}, job="total", namespace="shop")
    header = "source_dataset,source_key,target_dataset,target_key"
    links = "orders,1,totals,1", "orders,3,totals,1", ",,totals,2", "orders,2,totals,9"
    rows.link(csv("links.csv", header, *links), job="total", namespace="shop")
    rows.discard(csv("out.csv", "id", "2"), "orders", job="total", reason="void", namespace="shop")


def _runs(catalog):
    with duckdb.connect("store.duckdb") as db:
        db.execute("CREATE TABLE sales AS SELECT i AS id, i % 2 AS shelf FROM range(8) t(i)")
        db.execute("CREATE TABLE open AS SELECT 1 AS shelf")
    script = """
        CREATE OR REPLACE TABLE shares AS SELECT id, count(*) OVER () AS total FROM sales
        WHERE shelf IN (SELECT shelf FROM open)
    """
    for change in ("DELETE FROM sales WHERE id = 0", "SELECT 1"):
        catalog.run(write("shares.sql", script), on="duckdb:///store.duckdb", namespace="store")
        with duckdb.connect("store.duckdb") as db:
            db.execute(change)
    pipeline = Pipeline("rank")
    scores = pipeline.source("scores", pd.DataFrame({"score": [3, 1, 2]}))
    pipeline.output("ranks", scores.pipe(pd.DataFrame.rank))
    catalog.run(pipeline, namespace="shop")


def questions(catalog):
    """Each is a method's name and its arguments."""
    yield from (("ingests", {}), ("aliases", {}), ("audit", {}), ("search", {"text": "s"}))
    found = catalog.query("MATCH (d:Dataset) RETURN d.id AS id ORDER BY d.namespace, d.name")
    for each in found:
        yield "show", {"dataset": each["id"]}
        yield "trace", {"dataset": each["id"], "indirect": True}
    for name, namespace, column in (("c", DB, "x"), ("recent", "shop", "id")):
        for as_of in (None, time(5)):
            yield (
                "trace",
                {"dataset": name, "namespace": namespace, "column": column, "as_of": as_of},
            )
    for name, key in (("kinds", "1"), ("kinds", "2"), ("ranks", "1"), ("shares", "1")):
        yield "trace", {"dataset": name, "key": key, "indirect": True}
    yield "trace", {"dataset": "sums", "key": "1", "column": "total"}
    yield "trace", {"dataset": "sums", "key": "2"}
    yield "trace", {"dataset": "orders", "key": "2", "down": True}
    yield "trace", {"dataset": "orders", "key": "4"}
    yield "trace", {"dataset": "rates", "as_of": time(2)}
    yield "impact", {"dataset": "people", "key": "p2"}
    yield "impact", {"dataset": "orders", "column": "amount", "change": "drop"}
    yield "diff", {"dataset": "recent", "from_": time(5), "to": time(7)}
    yield "show", {"job": "bc"}
    yield "plan", {"job": "spark_copy"}


def answers(catalog, asked):
    """Each question with its answer, as JSON gives them."""

    def answer(method, arguments):
        try:
            return getattr(catalog, method)(**arguments)
        except NotFoundError:
            return None

    return json.loads(json.dumps([[*each, answer(*each)] for each in asked]))
