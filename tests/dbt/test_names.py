"""The namespaces and names of datasets and jobs."""

from hashlib import md5

import pytest
import yaml
from dbt.manifests import generic_test, manifest, model, node, of_type, read, source
from headwater.loaders.records import Dataset, Job, Script
from support import write

POSTGRES = {"type": "postgres", "host": "db", "dbname": "shop", "password": "hunter2"}


@pytest.mark.parametrize(
    ("adapter", "outputs", "namespace"),
    [
        ("postgres", [POSTGRES], "postgres://db:5432"),
        ("postgres", [POSTGRES, POSTGRES | {"port": 5432}], "postgres://db:5432"),
        ("postgres", [POSTGRES, POSTGRES | {"host": "b", "dbname": "x"}], "postgres://db:5432"),
        ("postgres", [POSTGRES, {"type": "duckdb"}], "postgres://db:5432"),
        ("postgres", [POSTGRES, POSTGRES | {"host": "other"}], "default"),
        ("postgres", [POSTGRES | {"host": "{{ env_var('HOST') }}"}], "default"),
        ("postgres", [], "default"),
        ("snowflake", [{"account": "xy123"}], "snowflake://xy123.us-west-1.aws"),
        ("snowflake", [{"account": "xy123.eu-west-1"}], "snowflake://xy123.eu-west-1.aws"),
        ("snowflake", [{"account": "xy123.westus.azure"}], "snowflake://xy123.westus.azure"),
        ("snowflake", [{"account": "org-shop.privatelink"}], "snowflake://org-shop"),
        ("sqlserver", [{"host": "db"}], "mssql://db:1433"),
        ("spark", [{"host": "db", "method": "thrift"}], "spark://db:10001"),
        ("bigquery", [{"type": "bigquery"}], "bigquery"),
        ("duckdb", [{"path": "data/shop.db"}, {"path": "ci.db"}], "duckdb://data/shop.db"),
        ("duckdb", [{"path": "md:shop?motherduck_token=hunter2"}], "duckdb://md:shop"),
        ("duckdb", [], "duckdb://shop.duckdb"),
    ],
)
def test_the_namespace_is_worked_out_only_where_it_is_certain(adapter, outputs, namespace):
    write("dbt_project.yml", "{name: shop, profile: work}")
    write("profiles.yml", yaml.safe_dump({"work": {"outputs": dict(enumerate(outputs))}}))
    path = manifest(model("a", "select 1"), adapter_type=adapter)
    project = read(path)
    assert of_type(project, Dataset)["a"].dataset.namespace == namespace
    assert ["--namespace" in each for each in project.warnings] == [True] * (namespace == "default")
    assert "hunter2" not in repr(project)
    assert of_type(read(path, "given"), Script)["a"].namespace == "given"


def test_an_unknown_adapter_asks_for_a_dialect():
    path = manifest(model("a", "select 1"), adapter_type="newdb")
    [warning] = read(path, "given").warnings
    assert "--dialect" in warning
    assert of_type(read(path, "given", "trino"), Script)["a"].dialect == "trino"


@pytest.mark.parametrize(
    ("adapter", "given", "name"),
    [
        ("duckdb", model("a", "select 1", alias="b"), "shop.main.b"),
        ("duckdb", source("a", identifier="raw_a"), "shop.main.raw_a"),
        ("snowflake", source("a", identifier='"Order"'), "shop.main.Order"),
        ("spark", source("a", database=None), "main.a"),
        ("postgres", source("A", relation_name='"shop"."main"."A"'), "shop.main.A"),
        ("postgres", source("A", relation_name="shop.main.A"), "shop.main.a"),
    ],
)
def test_a_dataset_is_named_as_the_database_knows_it(adapter, given, name):
    [dataset] = of_type(read(manifest(given, adapter_type=adapter)), Dataset).values()
    assert dataset.dataset.name == name


def test_jobs_are_named_by_their_ids_and_tests_lose_their_hash_unless_it_is_needed():
    old = model("a", "select 1", unique_id="model.shop.a.v1", alias="a_v1")
    twin = generic_test("not_null", old, "id")
    nodes = old, generic_test("unique", old, "id"), twin, twin | {"unique_id": "test.shop.n.ff"}
    off = model("off", "select 1", config={"enabled": False})
    project = read(manifest(*nodes, off, node("analysis", "idea"), node("operation", "hook")))
    assert {each.job.name for each in project.records if isinstance(each, Job)} == {
        "model.shop.a.v1",
        "test.shop.unique_a_id",
        "test.shop.not_null_a_id.0a1b2c3d4e",
        "test.shop.n.ff",
    }


def test_an_old_manifest_names_its_project_by_a_hash():
    nodes = [model(each, "select 1", package="utils") for each in "ab"]
    own = node("model", "c", raw_sql="select 2", compiled_sql="select 2")
    project = read(manifest(*nodes, own, project_name=None, project_id=md5(b"shop").hexdigest()))
    assert project.name == "shop"
    assert of_type(project, Script)["c"].text == "select 2"
    assert of_type(project, Script)["a"].file == "dbt_packages/utils/models/a.sql"
