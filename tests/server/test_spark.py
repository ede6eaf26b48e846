"""One Spark pipeline under each agent, end to end, against what its code really does."""

import os
import subprocess
import sys

import pytest
from support import ends, gap_codes, shared


def same(table, columns):
    return {each: {f"{table}.{each}"} for each in columns.split()}


def renamed(table, **columns):
    return {new: {f"{table}.{each}" for each in old.split()} for new, old in columns.items()}


FLOWS = {
    "bronze/orders": renamed(
        "raw/orders.csv",
        order_id="orderID",
        customer_id="customerID",
        freight="freight",
        order_date="orderDate",
        order_year="orderDate",
    ),
    "bronze/customers": same("raw/customers.csv", "country phone")
    | renamed("raw/customers.csv", customer_id="customerID", company="companyName"),
    "bronze/order_lines": same(
        "raw/order_details.csv", "orderID productID unitPrice quantity discount"
    ),
    "silver/sales": same("bronze/orders", "order_id customer_id order_date")
    | same("bronze/customers", "country")
    | renamed("bronze/order_lines", product_id="productID", amount="unitPrice quantity discount"),
    "silver/contacts": {
        "company": {"bronze/customers.company", "raw/suppliers.csv.companyName"},
        "masked_phone": {"bronze/customers.phone", "raw/suppliers.csv.phone"},
        "kind": "generated",
    },
    "silver/product_words": renamed("raw/products.csv", product_id="productID", word="productName"),
    "warehouse/customer_revenue": same("silver/sales", "country customer_id")
    | renamed("silver/sales", revenue="amount", orders="order_id")
    | {"country_rank": "generated"},
    "warehouse/top_customers": same("warehouse/customer_revenue", "country customer_id")
    | renamed("warehouse/customer_revenue", avg_order="revenue orders")
    | {"tier": "generated"},
    "gold/sales_cents": {"order_id": "gap", "cents": "gap"},
    "gold/freight_1997": same("bronze/orders", "order_id freight"),
}
AS_THE_LISTENER_TELLS_IT = {
    "silver/contacts": {"masked_phone": "gap", "kind": "gap"},
    "warehouse/customer_revenue": {"country_rank": {"silver/sales.amount"}},
}
JOINED = {
    "bronze/order_lines.orderID",
    "bronze/orders.order_id",
    "bronze/orders.customer_id",
    "bronze/customers.customer_id",
}


def check(catalog, departures):
    def short(node):
        return node["name"].rpartition("/lake/")[2]

    def flow(table, column):
        trace = catalog.trace(table, column=column, depth=1)
        start, *sources = trace["nodes"]
        assert bool(trace["gaps"]) >= (start["end"] == "gap")
        return set(map(short, sources)) or start["end"]

    for table, columns in FLOWS.items():
        found = {c["name"]: flow(table, c["name"]) for c in catalog.show(table)["columns"]}
        assert found == columns | departures.get(table, {}), table

    def influences(table, column, subtype):
        trace = catalog.trace(table, column=column, depth=1, indirect=True)
        nodes = {node["id"]: short(node) for node in trace["nodes"]}
        return {nodes[edge["source"]] for edge in trace["edges"] if edge["subtype"] == subtype}

    assert influences("silver/sales", "amount", "join") == JOINED
    assert influences("silver/sales", "amount", "filter") - JOINED == {"bronze/orders.freight"}
    assert "silver/sales.country" in influences("customer_revenue", "country_rank", "window")
    assert influences("top_customers", "tier", "conditional") == {
        "warehouse/customer_revenue.revenue"
    }

    whole = catalog.trace("default.top_customers", column="avg_order")
    assert {name.rpartition("/raw/")[2] for name in ends(whole)} == {
        "orders.csv.orderID",
        *(f"order_details.csv.{each}" for each in ("unitPrice", "quantity", "discount")),
    }
    assert (gap_codes(whole), whole["exact"]) == ([], True)
    assert len(catalog.trace("top_customers", depth=1)["edges"]) == 1
    assert len(catalog.trace("bronze/order_lines")["edges"]) == 2  # the overwrite and the append
    assert list(map(short, catalog.trace("sales_cents", depth=1)["nodes"][1:])) == ["silver/sales"]
    assert "value" not in [each["name"] for each in catalog.show("orders.csv")["columns"]]

    failed = catalog.show("checked_sales")
    assert (failed["upstream"], failed["updated"]) == ([], None)
    run = catalog.show(run=failed["last_failure"]["id"])
    assert run["state"] == "failed"
    assert "amount over limit" in run["error"]


def test_splines_recorded_plans(catalog):
    catalog.ingest(shared("data/spark/spline"), format="spline")
    check(catalog, {})


def test_the_listeners_recorded_events(catalog):
    catalog.ingest(shared("data/spark/openlineage"))
    check(catalog, AS_THE_LISTENER_TELLS_IT)


def test_real_spark_posts_to_the_server(catalog, api, tmp_path):
    jar = os.environ.get("HEADWATER_TEST_SPARK_JAR") or pytest.skip("no HEADWATER_TEST_SPARK_JAR")
    command = [
        sys.executable,
        shared("data/spark/pipeline.py"),
        "openlineage",
        api.url,
        "--jars",
        jar,
    ]
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    check(catalog, AS_THE_LISTENER_TELLS_IT)
