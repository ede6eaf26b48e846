"""Keys and foreign keys."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from headwater.loaders.records import ForeignKey
from repair.samples import customers, f1, find, flows, lineage, name, references, scrambled
from support import shared

NORTHWIND = {
    ("employee_territories", ("employeeID",), "employees"),
    ("employee_territories", ("territoryID",), "territories"),
    ("employees", ("reportsTo",), "employees"),
    ("order_details", ("orderID",), "orders"),
    ("order_details", ("productID",), "products"),
    ("orders", ("customerID",), "customers"),
    ("orders", ("employeeID",), "employees"),
    ("orders", ("shipVia",), "shippers"),
    ("products", ("categoryID",), "categories"),
    ("products", ("supplierID",), "suppliers"),
    ("territories", ("regionID",), "regions"),
}
TPCH = {
    ("customer", ("c_nationkey",), "nation"),
    ("lineitem", ("l_orderkey",), "orders"),
    ("lineitem", ("l_partkey",), "part"),
    ("lineitem", ("l_partkey", "l_suppkey"), "partsupp"),
    ("lineitem", ("l_suppkey",), "supplier"),
    ("nation", ("n_regionkey",), "region"),
    ("orders", ("o_custkey",), "customer"),
    ("partsupp", ("ps_partkey",), "part"),
    ("partsupp", ("ps_suppkey",), "supplier"),
    ("supplier", ("s_nationkey",), "nation"),
}
WRITE_TPCH = """
import pathlib, duckdb, duckdb_extension_tpch as package
extension = next(pathlib.Path(package.__file__).parent.rglob("tpch.duckdb_extension"))
db = duckdb.connect()
db.execute(f"LOAD '{extension}'; CALL dbgen(sf=0.01)")
for (table,) in db.execute("SHOW TABLES").fetchall():
    db.execute(f"COPY {table} TO '{table}.parquet'")
"""


@pytest.fixture(scope="module")
def tpch(tmp_path_factory):
    python = os.environ.get("HEADWATER_TEST_TPC_PYTHON")
    if not python:
        pytest.skip("HEADWATER_TEST_TPC_PYTHON is not set")
    folder = tmp_path_factory.mktemp("tpch")
    subprocess.run([python, "-c", WRITE_TPCH], cwd=folder, check=True)
    return {path.stem: pd.read_parquet(path) for path in sorted(folder.iterdir())}


def test_northwind():
    paths = sorted(shared("data/tables/northwind").glob("*.csv"))
    found = find({p.stem: pd.read_csv(p, dtype=str, keep_default_na=False) for p in paths})
    assert f1(references(found), NORTHWIND) >= 0.95
    keys = {key.dataset.name: key.columns for key in found.keys}
    assert keys["order_details"] == ("orderID", "productID")
    # An order's address is a copy of its customer's. No other table came from another.
    assert flows(found) <= {("customers", "orders")}
    assert all(target.startswith("orders.ship") for _, target in lineage(found))


def test_tpch(tpch):
    found = find(tpch)
    assert f1(references(found), TPCH) >= 0.95
    assert not lineage(found) and not flows(found)


def test_tpch_without_names(tpch):
    tables, expected = scrambled(tpch, TPCH)
    found = find(tables)
    assert f1(references(found), expected) >= 0.8
    assert not lineage(found) and not flows(found)


@pytest.mark.parametrize(
    ("columns", "declared", "expected"),
    [
        ({"id": [1, 2, 3], "x": [4, 5, 6]}, ("x",), (("x",), "metadata")),
        ({"x": [4, 5, 6], "thing_id": [1, 2, 3]}, (), (("thing_id",), "names")),
        ({"id": [1, 1, 2], "x": ["a", "b", "c"]}, (), (("x",), "values")),
        ({"x": [1, 1, 2, 2], "y": [1, 2, 1, 2]}, (), (("x", "y"), "values")),
        ({"x": ["0101", "101", "00101"]}, (), (("x",), "values")),
        ({"x": [2**60, 2**60 + 1, 2**60 + 2]}, (), (("x",), "values")),
        ({"x": ["NA", "DE", "FR"]}, (), (("x",), "values")),
        ({"id": ["1", "2", "NA"]}, (), None),
        ({"id": [7, "7.0", 8]}, (), None),
        ({"x": [0.5, 1.5, 2.5]}, ("gone",), None),
    ],
)
def test_keys(columns, declared, expected):
    found = find({"things": columns}, things={"key": declared})
    assert [(key.columns, key.known_by) for key in found.keys] == [expected] * bool(expected)


def test_a_declared_foreign_key_needs_no_rows():
    declared = ForeignKey(("x",), name("a"), ("id",))
    found = find({"a": {"id": []}, "b": {"x": []}}, b={"foreign_keys": (declared,)})
    assert [(k.columns, k.confidence, k.known_by) for k in found.foreign_keys] == [
        (("x",), 1, "metadata")
    ]


def test_a_reference_is_not_lineage():
    rng = np.random.default_rng(0)
    orders = {"id": range(1, 901), "customer_id": rng.integers(1, 601, 900)}
    cards = {"customer_id": rng.permutation(600)[:200] + 1, "points": rng.integers(0, 9999, 200)}
    found = find({"customers": customers(), "orders": orders, "cards": cards})
    assert references(found) == {(t, ("customer_id",), "customers") for t in ("orders", "cards")}
    assert not lineage(found) and not flows(found)


def test_a_table_refers_to_itself_by_values_alone():
    rng = np.random.default_rng(0)
    ids = rng.choice(10**6, 200, replace=False)
    found = find({"t": {"a": ids, "b": [None, *rng.choice(ids[:20], 199)]}})
    assert references(found) == {("t", ("b",), "t")}
