"""A pandas pipeline over Northwind, traced from a report row back to its order lines.

    python examples/northwind.py FOLDER

FOLDER holds Northwind's orders.csv, order_details.csv and products.csv.
"""

import sys
from pathlib import Path

import pandas as pd
from headwater.catalog import Catalog


def land(catalog: Catalog, folder: Path) -> list[pd.DataFrame]:
    frames = []
    for name, key in (
        ("orders", ["orderID"]),
        ("order_details", ["orderID", "productID"]),
        ("products", ["productID"]),
    ):
        path = folder / f"{name}.csv"
        catalog.rows.load(path, name, key=key, job="land", null="NULL")
        frames.append(pd.read_csv(path, na_values="NULL"))
    return frames


def price_lines(catalog: Catalog, orders: pd.DataFrame, lines: pd.DataFrame) -> pd.DataFrame:
    with catalog.record("price_lines", owners="sales-ops") as job:
        job.read("orders", ["orderID", "shippedDate"])
        job.read("order_details", lines.columns)
        joined = lines.merge(orders[["orderID", "shippedDate"]], on="orderID")
        job.transform("join", ["orders.orderID", "order_details.orderID"], indirect="join")

        shipped = joined["shippedDate"].notna()
        job.transform("keep_shipped", "shippedDate", indirect="filter")

        formula = "unitPrice * quantity * (1 - discount)"
        sales = joined.loc[shipped, ["orderID", "productID"]].assign(amount=joined.eval(formula))
        job.transform("price", ["unitPrice", "quantity", "discount"], "amount", expression=formula)
        job.write("sales", ["order_details.orderID", "productID", "amount"])

    catalog.rows.load(
        sales,
        "sales",
        key=["orderID", "productID"],
        from_={"order_details": ["orderID", "productID"]},
        lookup={"orders": "orderID"},
        job="price_lines",
    )
    unshipped = joined.loc[~shipped, ["orderID", "productID"]]
    catalog.rows.discard(unshipped, "order_details", job="price_lines", reason="not shipped yet")
    return sales


def sum_by_product(catalog: Catalog, sales: pd.DataFrame, products: pd.DataFrame) -> pd.DataFrame:
    with catalog.record("sum_by_product", owners="finance") as job:
        job.read("sales", ["productID", "amount"])
        job.read("products", ["productID", "productName"])
        report = sales.groupby("productID", as_index=False).agg(revenue=("amount", "sum")).round(2)
        job.transform("group", "sales.productID", indirect="group_by")
        job.transform("add_up", "amount", "revenue", aggregate=True, expression="sum(amount)")

        report = report.merge(products[["productID", "productName"]], on="productID")
        job.transform("join", ["sales.productID", "products.productID"], indirect="join")
        job.write("product_revenue", ["sales.productID", "revenue", "productName"])

    options = {"key": "productID", "lookup": {"products": "productID"}, "job": "sum_by_product"}
    catalog.rows.load(report, "product_revenue", **options)
    bridge = {
        "source_dataset": "sales",
        "source_key": sales["orderID"].astype(str) + "," + sales["productID"].astype(str),
        "target_dataset": "product_revenue",
        "target_key": sales["productID"],
    }
    catalog.rows.link(pd.DataFrame(bridge))
    return report


def main(folder: Path) -> None:
    with Catalog(namespace="northwind") as catalog:
        orders, lines, products = land(catalog, folder)
        report = sum_by_product(catalog, price_lines(catalog, orders, lines), products)

        smallest = report.loc[report["revenue"].idxmin()]
        trace = catalog.trace("product_revenue", key=smallest["productID"], absolute=True)
        print(
            f"{smallest['productName']} earned {smallest['revenue']:.2f}, from these order lines:"
        )
        for node in trace["nodes"]:
            if node["dataset"] == "order_details":
                print(f"  {node['file']} line {node['line']}: {node['values']}")
        print("Every row is accounted for." if catalog.audit()["ok"] else "The audit found holes.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
