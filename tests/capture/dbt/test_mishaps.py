"""Failures, parts that are not followed, and what is refused."""

import json
from pathlib import Path

import duckdb
import pytest
from headwater.loaders.capture.dbt import run_project, watching
from headwater.loaders.errors import InputError
from support import gap_codes, names, write

PROFILE = "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}"


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("shop/dbt_project.yml", "{name: shop, profile: shop, models: {+materialized: table}}")
    write("shop/profiles.yml", PROFILE)
    return Path("shop")


def test_a_failed_model_leaves_the_others_their_lineage(catalog, cli, shop):
    with duckdb.connect("shop/shop.duckdb") as db:
        db.execute(
            "CREATE TABLE sales AS FROM (VALUES (1, 'tea', 4), (2, 'tea', 6)) t(id, item, n)"
        )
    tests = "columns: [{name: id, data_tests: [unique, not_null]}]"
    write("shop/models/s.yml", f"sources: [{{name: main, tables: [{{name: sales, {tests}}}]}}]")
    write("shop/models/kept.sql", "{{ config(unique_key='item') }} from {{source('main','sales')}}")
    write("shop/models/totals.sql", "select item, sum(n) as n from {{ ref('kept') }} group by item")
    hook = "{{ config(post_hook='select no_such_column') }}"
    write("shop/models/broken.sql", hook + " select * from {{ ref('kept') }}")
    write("shop/models/skipped.sql", "select * from {{ ref('broken') }}")
    model = "import pandas\ndef model(dbt, session):\n    "
    write("shop/models/by_relation.py", model + "return dbt.ref('totals')")
    hooked = "dbt.config(pre_hook='set threads = 1')\n    return pandas.DataFrame({'n': [1]})"
    write("shop/models/by_frame.py", model + hooked)
    write("shop/models/miscast.sql", "select item::int as n from {{ ref('kept') }}")

    output = cli("run shop -- run", code=2).output
    assert "model.shop.broken" in output and "no_such_column" in output
    assert "from source column item" in output  # in the model's own words
    states = {
        each: catalog.show(job=f"model.shop.{each}")["runs"][0]["state"]
        for each in ("totals", "broken", "skipped")
    }
    assert states == {"totals": "completed", "broken": "failed", "skipped": "aborted"}
    with duckdb.connect("shop/shop.duckdb", read_only=True) as db:  # so dbt has let go of it
        tables = {name for (name,) in db.execute("SHOW TABLES").fetchall()}
    assert tables == {"sales", "kept", "totals", "by_relation", "by_frame"}
    # `item` repeats, so it is not the key of `kept`.
    cells = {each.rpartition("main.")[2] for each in names(catalog.trace("totals", key=1))}
    assert cells == {"totals[1]", "kept[1]", "kept[2]", "sales[1]", "sales[2]"}
    for each in ("by_relation", "by_frame"):
        assert "not_captured" in gap_codes(catalog.trace(each, key=1))
    assert "not_captured" in gap_codes(catalog.trace("totals", key=1, down=True))

    with duckdb.connect("shop/shop.duckdb") as db:
        db.execute("INSERT INTO sales VALUES (30, 'jam', 1)")
    receipts = json.loads(cli("run shop --run noon --format json -- run --select kept").stdout)
    assert [(e["job"], e["run"]) for e in receipts] == [
        ("dbt-run-shop", "noon"),
        ("model.shop.kept", "noon"),
    ]
    assert names(catalog.trace("kept", where={"item": "jam"}))[-1].endswith("sales[30]")
    assert names(catalog.trace("totals", column="n"))[-1].endswith("sales.n")


def test_another_adapter_is_refused_and_dbt_is_left_as_it_was(shop, monkeypatch):
    from dbt.adapters.factory import FACTORY

    monkeypatch.setattr(watching, "ADAPTERS", ("postgres",))  # no third one is installed
    before = set(vars(FACTORY)), Path.cwd()
    with pytest.raises(InputError, match=r"adapter 'duckdb'.*Nothing was run"):
        run_project(shop)
    assert not (shop / "shop.duckdb").exists()
    assert (set(vars(FACTORY)), Path.cwd()) == before


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"dry_run": True}, "--dry-run is not for dbt"),
        ({"arguments": ["biuld"]}, "Did you mean 'build'"),
        ({"arguments": ["compile"]}, "not one of dbt's commands that build"),
        ({"arguments": ["--project-dir=other"]}, "Leave out --project-dir"),
        ({"arguments": ["run", "--no-write-json"]}, "Leave out --no-write-json"),
        ({"arguments": ["run", "--no-such"]}, "No such option"),
        ({"arguments": ["--target", "prod"]}, "does not have a target named 'prod'"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(shop, given, message):
    with pytest.raises(InputError, match=message):
        run_project(shop, **given)
    assert not (shop / "shop.duckdb").exists()
