"""A whole project, built twice as a user would. Each build takes seconds, so one test asks all."""

import shutil
from contextlib import chdir, closing
from pathlib import Path

import duckdb
import psycopg
import pytest
from support import gap_codes, names

BAKERY = Path(__file__).parent / "bakery"
CLOCKS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
COLUMNS = """
    SELECT table_name, table_type, column_name, data_type
    FROM information_schema.tables JOIN information_schema.columns USING (table_schema, table_name)
    WHERE table_schema = 'main' ORDER BY table_name, ordinal_position
"""


class Bakery:
    """A copy of the project, with a database of its own."""

    def __init__(self, folder, server, monkeypatch):
        self.folder = Path(folder)
        self.server, self.monkeypatch = server, monkeypatch
        self.url = server.url if server else f"duckdb:///{folder}/bakery.duckdb"

    def arguments(self):
        if self.server:
            self.monkeypatch.setenv("BAKERY_PORT", str(self.server.port))
            self.monkeypatch.setenv("BAKERY_PASSWORD", self.server.password)
            self.monkeypatch.setenv("BAKERY_DATABASE", self.server.database)
        return ["build", "--target", "postgres" if self.server else "duckdb"]

    def twin(self):
        folder = shutil.copytree(self.folder, "twin", ignore=shutil.ignore_patterns("target"))
        if server := self.server and self.server._replace(database=f"{self.server.database}_twin"):
            copy = f"CREATE DATABASE {server.database} TEMPLATE {self.server.database}"
            server._replace(database="postgres").execute(copy)
        return Bakery(folder, server, self.monkeypatch)

    def build_plainly(self):
        from dbt.adapters.duckdb.connections import DuckDBConnectionManager
        from dbt.cli.main import dbtRunner

        with chdir(self.folder):
            plain = ["--threads", "1", "--exclude-resource-type", "test"]
            assert dbtRunner().invoke([*self.arguments(), *plain]).success
            DuckDBConnectionManager.close_all_connections()

    def next_day(self):
        """Order 12 is paid, and order 14 comes in."""
        orders, payments = (self.folder / f"seeds/raw_{e}.csv" for e in ("orders", "payments"))
        orders.write_text(orders.read_text().replace("placed", "paid") + "14,3,2024-03-02,paid\n")
        payments.write_text(payments.read_text() + "105,14,card,4000\n")

    def contents(self):
        file = self.folder / "bakery.duckdb"
        with closing(psycopg.connect(self.url) if self.server else duckdb.connect(file)) as db:
            columns, rows = db.execute(COLUMNS).fetchall(), {}
            for table in {each[0] for each in columns}:
                steady = [e[2] for e in columns if e[0] == table and e[2] not in CLOCKS]
                query = f"SELECT {', '.join(steady)} FROM main.{table}"
                rows[table] = sorted(db.execute(query).fetchall(), key=repr)
        return columns, rows


@pytest.fixture
def ours(dialect, request, monkeypatch, catalog):
    server = request.getfixturevalue("postgres") if dialect == "postgres" else None
    return Bakery(shutil.copytree(BAKERY, "ours"), server, monkeypatch)


def origins(catalog, dataset, column=None, **row):
    """The file, line and column at which each path ends."""
    trace = catalog.trace(dataset, column=column, **row)
    assert gap_codes(trace) == []
    ends = [each for each in trace["nodes"] if each["end"]]
    return {(Path(e["file"] or e["name"]).stem, e["line"], e["column"]) for e in ends}


def payments(*lines):
    return {("raw_payments", line, "cents") for line in lines}


def orders(*lines, column=None):
    return {("raw_orders", line, column) for line in lines}


def test_two_days_of_a_project(catalog, ours):
    receipts = catalog.run(ours.folder, arguments=ours.arguments(), views=True)
    assert [gap for each in receipts for gap in each["gaps"]] == []
    written = {
        each["job"]: {t["dataset"].rpartition(".")[2] for t in each["tables"]} for each in receipts
    }
    assert written == {
        "dbt-run-bakery": set(),
        "model.bakery.customers": {"customers", "build_log"},
        "snapshot.bakery.order_history": {"order_history"},
        **{f"seed.bakery.{e}": {e} for e in ("raw_customers", "raw_orders", "raw_payments")},
        **{
            f"model.bakery.{each}": {each}
            for each in ("payment_log", "daily_orders", "order_status", "best_customers")
        },
    }

    assert origins(catalog, "customers", "lifetime_value", key=1) == payments(2, 4, 5)
    assert origins(catalog, "best_customers", "lifetime_value", key=1) == payments(3)
    assert origins(catalog, "customers", "name", key=3) == {("raw_customers", 5, "name")}
    columns = names(catalog.trace("customers", column="lifetime_value"))
    assert any(each.endswith("stg_payments.amount") for each in columns)
    [cancelled, *_] = catalog.trace("raw_orders", where={"id": 13}, down=True)["nodes"]
    assert any("cancelled" in each["reason"] for each in cancelled["discards"])

    ours.next_day()
    plain = ours.twin()
    receipts = catalog.run(ours.folder, arguments=ours.arguments())
    plain.build_plainly()
    assert ours.contents() == plain.contents()
    assert [gap for each in receipts for gap in each["gaps"]] == []

    assert origins(catalog, "customers", "lifetime_value", key=3) == payments(7)
    assert origins(catalog, "payment_log", "amount", where={"payment_id": 100}) == payments(2)
    assert origins(catalog, "payment_log", "amount", where={"payment_id": 105}) == payments(7)
    assert origins(catalog, "daily_orders", key="2024-03-01") == orders(2, 3)
    assert origins(catalog, "daily_orders", key="2024-03-02") == orders(4, 6)
    for key, line, version in ((10, 2, 1), (12, 4, 2), (14, 6, 2)):
        *_, source = catalog.trace("order_status", key=key, column="status")["nodes"]
        assert (source["line"], source["version"]) == (line, version)
        assert source["values"] == {"status": "paid"}
    for status, version in (("placed", 1), ("paid", 2)):
        trace = catalog.trace("order_history", where={"id": 12, "status": status}, column="status")
        assert [(e["line"], e["version"]) for e in trace["nodes"] if e["end"]] == [(4, version)]

    runs = catalog.show(job="model.bakery.customers")["runs"]
    assert [each["state"] for each in runs] == ["completed", "completed", "declared"]
    known = catalog.show()["datasets"]
    catalog.ingest(ours.url)
    assert len(catalog.show()["datasets"]) == len(known)
