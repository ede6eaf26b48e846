"""Artifacts that dbt itself wrote, for six adapters and from version 0.20 on."""

import duckdb
import pytest
from dbt.manifests import read
from headwater.loaders.records import Dataset, Script, Table, Write
from headwater.loaders.sql.batch import analyse_all
from headwater.loaders.sql.binding import what_if
from headwater.loaders.sql.model import Alteration
from support import names, shared

# How many columns the compiled models of each set have.
COLUMNS = {
    "bigquery-0.20-failed": 2,
    "bigquery-1.1": 27,
    "bigquery-1.10": 117,
    "databricks-1.10": 117,
    "duckdb-1.8-base": 38,
    "duckdb-1.8-pr2": 44,
    "duckdb-1.10": 150,
    "duckdb-1.11-extended": 38,
    "duckdb-1.11-jaffle": 27,
    "postgres-1.7": 27,
    "postgres-1.10": 149,
    "snowflake-1.5": 36,
    "snowflake-1.10": 117,
    "sqlserver-1.10": 150,
}
NAMES = "MATCH (d:Dataset) RETURN d.namespace AS namespace, d.name AS name"


def analysed(name):
    records = read(next(shared(f"data/dbt/{name}").glob("*manifest*.json"))).records
    known = {
        each.dataset.name.lower(): Table(each.dataset, each.columns, each.coverage == "complete")
        for each in records
        if isinstance(each, Dataset) and each.columns
    }

    def lookup(wanted):
        return {e: known[e.name.name.lower()] for e in wanted if e.name.name.lower() in known}

    return analyse_all([each for each in records if isinstance(each, Script)], lookup)


@pytest.mark.parametrize("name", COLUMNS)
def test_every_column_of_every_compiled_model_is_resolved(name):
    resolved, gaps = 0, set()
    for analysis in analysed(name):
        gaps |= {gap.code for each in analysis.records for gap in getattr(each, "gaps", ())}
        writes = [each for each in analysis.records if isinstance(each, Write)]
        told = {edge.target for each in writes for edge in each.edges or () if not edge.influence}
        told |= {column for each in writes for column in each.generated}
        assert told == {column.name for each in analysis.leaves for column in each.columns}
        resolved += len(told)
    assert resolved == COLUMNS[name]
    assert gaps == ({"sql_syntax"} if "failed" in name else set())


@pytest.mark.parametrize(
    ("name", "model", "column", "origin"),
    [
        ("bigquery-1.1", "customers", "customer_lifetime_value", "raw_payments.amount"),
        ("snowflake-1.5", "dim_customers_v2", "FIRST_ORDER", "raw_orders.ORDER_DATE"),
        ("duckdb-1.8-base", "orders", "amount", "raw_payments.amount"),
    ],
)
def test_a_column_traces_to_its_origin(catalog, name, model, column, origin):
    catalog.ingest(shared(f"data/dbt/{name}"))
    assert any(each.endswith(f".{origin}") for each in names(catalog.trace(model, column=column)))


def test_the_manifest_and_the_events_name_the_same_datasets(catalog):
    catalog.ingest(shared("data/dbt/duckdb-1.11-extended"))
    before = catalog.query(NAMES)
    catalog.ingest(shared("data/openlineage/events/dbt-jaffle/extended.jsonl"))
    added = {each["name"] for each in catalog.query(NAMES) if each not in before}
    # Neither is a table: one is an ephemeral model, and one is dbt's name for raw_payments.
    assert added == {"jaffle_shop.main.completed_orders", "jaffle_shop.main.payments"}
    assert len(before) == 11


def test_duckdb_agrees_on_what_dropping_each_column_breaks():
    readings = [each.reading for each in analysed("duckdb-1.11-jaffle")]
    db = built_in_duckdb([each.script for each in readings if each.script.target])
    judged, said = set(), set()
    for table in {table.name for each in readings for table in each.tables}:
        for column in db.table(table.name).columns:
            db.execute(f"ALTER TABLE {table.name} RENAME TO whole")
            db.execute(f"CREATE TABLE {table.name} AS SELECT * EXCLUDE ({column}) FROM whole")
            for reading in readings:
                case = reading.script.job.name, table.name, column
                if table in reading.script.inputs and not binds(db, reading):
                    judged.add(case)
                findings = what_if(reading, [Alteration(table, column, "drop")])
                if any(each.effect == "breaks" for each in findings):
                    said.add(case)
            db.execute(f"DROP TABLE {table.name}")
            db.execute(f"ALTER TABLE whole RENAME TO {table.name.rpartition('.')[2]}")
    assert said == judged
    assert len(judged) > 40


def built_in_duckdb(models):
    db = duckdb.connect()
    db.execute("ATTACH ':memory:' AS jaffle_shop; USE jaffle_shop")
    for seed in shared("data/tables/jaffle_shop").glob("*.csv"):
        db.execute(f"CREATE TABLE {seed.stem} AS FROM read_csv(?)", [str(seed)])
    for each in sorted(models, key=lambda each: "stg_" not in each.job.name):
        db.execute(f"CREATE TABLE {each.target.name.name} AS {each.text}")
    return db


def binds(db, reading):
    try:
        db.execute(f"DESCRIBE {reading.script.text}")
    except duckdb.BinderException:
        return False
    return True
