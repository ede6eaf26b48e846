"""What Spline's real agent sent, against the lineage that the jobs are known to have."""

import json

import pytest
from headwater.loaders.formats.spline import event_message, plan_message, tell
from headwater.loaders.records import Alias, Run, Write
from spline.building import account, edges, first_version, one, records
from support import shared


def same(dataset, names):
    return {f"{dataset}.{name}>{name} identity" for name in names.split()}


LINES = same("raw/order_details.csv", "orderID productID unitPrice quantity discount")
LINES |= {"raw/order_details.csv.orderID>* filter"}
REVENUE = same("silver/sales", "country customer_id") | {
    "silver/sales.amount>revenue aggregation",
    "silver/sales.order_id>orders aggregation",
    "silver/sales.country>country_rank window",
    "silver/sales.amount>country_rank window",
    "silver/sales.country>* group_by",
    "silver/sales.customer_id>* group_by",
}
TOP = same("warehouse/customer_revenue", "country customer_id") | {
    "warehouse/customer_revenue.revenue>avg_order transformation",
    "warehouse/customer_revenue.orders>avg_order transformation",
    "warehouse/customer_revenue.revenue>tier conditional",
    "warehouse/customer_revenue.country_rank>* filter",
}
TRUE_LINEAGE = {
    1: {
        "raw/orders.csv.orderID>order_id identity",
        "raw/orders.csv.customerID>customer_id identity",
        "raw/orders.csv.freight>freight identity",
        "raw/orders.csv.orderDate>order_date transformation",
        "raw/orders.csv.orderDate>order_year transformation",
    },
    2: {
        *same("raw/customers.csv", "country phone"),
        "raw/customers.csv.customerID>customer_id identity",
        "raw/customers.csv.companyName>company identity",
    },
    3: LINES,
    4: LINES,
    5: {
        *same("bronze/orders", "order_id customer_id order_date"),
        *same("bronze/customers", "country"),
        "bronze/order_lines.productID>product_id identity",
        "bronze/order_lines.unitPrice>amount transformation",
        "bronze/order_lines.quantity>amount transformation",
        "bronze/order_lines.discount>amount transformation",
        "bronze/order_lines.orderID>* join",
        "bronze/orders.order_id>* join",
        "bronze/orders.customer_id>* join",
        "bronze/customers.customer_id>* join",
        "bronze/orders.freight>* filter",
    },
    6: {
        "bronze/customers.company>company identity",
        "raw/suppliers.csv.companyName>company identity",
        "bronze/customers.phone>masked_phone transformation",
        "raw/suppliers.csv.phone>masked_phone transformation",
    },
    7: {
        "raw/products.csv.productID>product_id identity",
        "raw/products.csv.productName>word transformation",
    },
    8: REVENUE,
    9: REVENUE,
    10: TOP,
    11: TOP,
    12: set(),
    13: same("bronze/orders", "order_id freight"),
    14: set(),
}


def recorded(number, sent=lambda plan: plan):
    events, plan = sorted(shared("data/spark/spline").glob(f"{number:02}-*.json"))
    return account(sent(json.loads(plan.read_text())), json.loads(events.read_text())[0])


@pytest.mark.parametrize("number", TRUE_LINEAGE)
def test_true_lineage_under_each_version(number):
    told = recorded(number)
    assert edges(told, "/srv/lake/") == TRUE_LINEAGE[number]
    write = one(told, Write)
    assert write.generated == (("kind",) if number == 6 else ())
    assert write.unexplained == (("order_id", "cents") if number == 12 else ())
    assert write.mode == {4: "append", 14: None}.get(number, "overwrite")
    assert one(recorded(number, first_version), Write) == write


def test_part_files_partitions_tables_and_the_failure():
    assert one(recorded(12), Write).inputs == (("file", "/srv/lake/silver/sales"),)
    assert one(recorded(13), Run).reads[0].partitions == ("order_year=1997",)
    assert one(recorded(14), Run).state == "failed"
    listener = "".join(each.read_text() for each in shared("data/spark/openlineage").iterdir())
    for alias in [*records(recorded(11), Alias), one(recorded(9), Alias)]:
        assert '"namespace":"{}","name":"{}"'.format(*alias.other) in listener


def test_plans_from_splines_generator():
    for path in shared("data/spline/generated").iterdir():
        values = [json.loads(line) for line in path.read_text().splitlines()]
        for plan, [sent] in list(zip(values[::2], values[1::2], strict=True))[::7]:
            write = one(tell([event_message(sent, None)], [plan_message(plan, None)]), Write)
            assert write.edges and not write.gaps
