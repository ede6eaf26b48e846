"""Which computers sold more than twice as well in the last quarter as in the three before?

This is the running example of Cui and Widom, "Lineage Tracing for General Data Warehouse
Transformations" (VLDB 2001), with its transformations T1 to T7. The later price of the VAIO is the
1980 of its Figure 3, which gives its result; Figure 1 has 1950.

    python examples/sales_jump.py           traces lazily, with no catalog
    headwater run examples/sales_jump.py    stores the lineage too
"""

import pandas as pd
from headwater.catalog import Pipeline, transformation

ORDERS = pd.DataFrame(
    [
        ("0101", "AAA", "2/1/1999", "333(10), 222(10)"),
        ("0102", "BBB", "2/8/1999", "111(10)"),
        ("0379", "CCC", "4/9/1999", "222(5), 333(5)"),
        ("0524", "DDD", "6/9/1999", "111(20), 333(20)"),
        ("0761", "EEE", "8/21/1999", "111(10)"),
        ("0952", "CCC", "11/8/1999", "111(5)"),
        ("1028", "DDD", "11/24/1999", "222(10)"),
        ("1250", "BBB", "12/15/1999", "222(10), 333(10)"),
    ],
    columns=["order_id", "cust_id", "date", "prod_list"],
)
PRODUCTS = pd.DataFrame(
    [
        ("111", "Apple IMAC", "computer", 1200, "10/1/1998-"),
        ("222", "Sony VAIO", "computer", 3280, "9/1/1998-11/30/1998"),
        ("222", "Sony VAIO", "computer", 2250, "12/1/1998-9/30/1999"),
        ("222", "Sony VAIO", "computer", 1980, "10/1/1999-"),
        ("333", "Canon A5", "electronics", 400, "4/2/1999-"),
        ("444", "Sony VAIO", "computer", 2750, "12/1/1998-"),
    ],
    columns=["prod_id", "prod_name", "category", "price", "valid"],
)
QUARTERS = ["q1", "q2", "q3", "q4"]


def as_dates(texts: pd.Series) -> pd.Series:
    return pd.to_datetime(texts, format="%m/%d/%Y")


@transformation(
    backward_key_map="order_id",
    keeps=["cust_id", "date"],
    derives={"prod_id": "prod_list", "quantity": "prod_list"},
)
def split_orders(orders: pd.DataFrame) -> pd.DataFrame:
    """T1: one row for each product of an order."""
    lines = orders.assign(item=orders["prod_list"].str.split(", ")).explode("item")
    parts = lines["item"].str.extract(r"(\d+)\((\d+)\)")
    lines = lines.assign(prod_id=parts[0], quantity=parts[1].astype(int))
    return lines.drop(columns=["prod_list", "item"])


@transformation(filter=True)
def keep_computers(products: pd.DataFrame) -> pd.DataFrame:
    """T2: only the computers."""
    return products[products["category"] == "computer"]


@transformation(input="lines", backward_key_map=["order_id", "prod_id"], keeps=["date", "quantity"])
@transformation(
    input="products", backward_key_map=["prod_id", "valid"], keeps=["prod_name", "price"]
)
def join_prices(lines: pd.DataFrame, products: pd.DataFrame) -> pd.DataFrame:
    """T3: each line with the price that was valid on its date."""
    joined = lines.merge(products, on="prod_id")
    start, end = (as_dates(joined["valid"].map(lambda v, n=n: v.split("-")[n])) for n in (0, 1))
    date = as_dates(joined["date"])
    return joined[(start <= date) & ~(date > end)].drop(columns=["cust_id", "category"])


@transformation(
    forward_key_map="prod_name", derives={each: ["date", "quantity", "price"] for each in QUARTERS}
)
def quarterly_sales(sales: pd.DataFrame) -> pd.DataFrame:
    """T4: each product's sales, with a column for each quarter."""
    quarter, amount = as_dates(sales["date"]).dt.quarter, sales["quantity"] * sales["price"]
    amounts = {name: amount.where(quarter == n, 0) for n, name in enumerate(QUARTERS, 1)}
    return sales[["prod_name"]].assign(**amounts).groupby("prod_name", as_index=False).sum()


@transformation(
    backward_total_map=True,
    forward_key_map="prod_name",
    forward={"avg3": (["q1", "q2", "q3"], lambda a, b, c: (a + b + c) / 3)},
)
def add_average(sales: pd.DataFrame) -> pd.DataFrame:
    """T5: the average of the first three quarters."""
    return sales.assign(avg3=(sales["q1"] + sales["q2"] + sales["q3"]) / 3)


@transformation(filter=True)
def keep_jumps(sales: pd.DataFrame) -> pd.DataFrame:
    """T6: the products that sold more than twice that in the last quarter."""
    return sales[sales["q4"] > 2 * sales["avg3"]]


@transformation(backward_key_map="prod_name", forward_key_map="prod_name", keeps=["avg3", "q4"])
def select_columns(sales: pd.DataFrame) -> pd.DataFrame:
    """T7: only the columns of the report."""
    return sales[["prod_name", "avg3", "q4"]]


pipeline = Pipeline("find_sales_jump", owners="analytics")
orders = pipeline.source("orders", ORDERS, key="order_id")
products = pipeline.source("products", PRODUCTS)
sales = join_prices(split_orders(orders), keep_computers(products))
report = sales.pipe(quarterly_sales).pipe(add_average).pipe(keep_jumps).pipe(select_columns)
pipeline.output("sales_jump", report)

if __name__ == "__main__":
    run = pipeline.run()
    print(run["sales_jump"], end="\n\n")
    print(run.trace("sales_jump", where={"prod_name": "Sony VAIO"}))
