"""The Northwind example, on a small stand-in and on the real tables."""

import runpy
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, csv, shared


def small():
    csv("orders.csv", "orderID,shippedDate", "1,2024-01-01", "2,NULL", "3,2024-01-03")
    header = "orderID,productID,unitPrice,quantity,discount"
    csv(
        "order_details.csv",
        header,
        "1,10,2.00,3,0",
        "1,11,9.00,9,0",
        "2,10,2.00,1,0",
        "3,10,2.00,1,0.5",
    )
    csv("products.csv", "productID,productName", "10,Tea", "11,Rice", "12,Unsold")
    return Path()


@pytest.mark.parametrize(
    "tables", [small, lambda: shared("data/tables/northwind")], ids=["small", "real"]
)
def test_each_report_row_traces_to_its_shipped_order_lines(catalog, capsys, tables):
    folder = tables()
    runpy.run_path(str(ROOT / "examples" / "northwind.py"))["main"](folder)
    assert "Every row is accounted for." in capsys.readouterr().out

    orders, lines = (pd.read_csv(folder / f"{name}.csv") for name in ("orders", "order_details"))
    shipped = lines[lines["orderID"].isin(orders.dropna(subset="shippedDate")["orderID"])]
    for product, own in list(shipped.groupby("productID"))[:10]:
        trace = catalog.trace("product_revenue", key=product, column="revenue", absolute=True)
        assert (trace["exact"], trace["gaps"]) == (True, [])
        assert {(node["line"], node["column"]) for node in trace["nodes"][1:]} == {
            (index + 2, column)
            for index in own.index
            for column in ("unitPrice", "quantity", "discount")
        }
