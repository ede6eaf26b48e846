"""Sources, history, aliases and undo, case by case."""

import shutil

import pytest
from headwater.catalog import Catalog, InputError, NotFoundError, UnreachableError
from support import copy_job, csv, declare, edges, gap_codes, names, public_graph, write

A = copy_job("job", "a", "t", {"x": ["x"]})
B = copy_job("job", "b", "t", {"x": ["x"]})


def test_the_latest_content_again_does_nothing_and_a_b_a_ends_at_a(catalog):
    statuses = [declare(catalog, job)["status"] for job in (A, A, B, A)]
    assert statuses == ["stored", "unchanged", "stored", "stored"]
    assert edges(catalog.trace("t")) == {("a", "t")}
    assert [each["id"] for each in catalog.ingests()] == [3, 2, 1]


def test_a_redefinition_shows_now_and_the_old_one_as_of_then(catalog):
    declare(catalog, A, at="2024-01-01")
    declare(catalog, B, at="2024-06-01")
    assert edges(catalog.trace("t", column="x")) == {("b.x", "t.x")}
    assert edges(catalog.trace("t", column="x", as_of="2024-03-01")) == {("a.x", "t.x")}
    with pytest.raises(NotFoundError, match="as of 2023-01-01"):
        catalog.trace("t", as_of="2023-01-01")
    with pytest.raises(NotFoundError, match="there was one"):
        catalog.trace("a")


def test_a_backdated_revision_says_that_it_does_not_stand(catalog):
    declare(catalog, A)
    assert "history only" in declare(catalog, B, at="2020-01-01")["warnings"][0]
    assert edges(catalog.trace("t")) == {("a", "t")}


def test_a_time_in_the_future_is_refused(catalog):
    with pytest.raises(InputError, match="in the future"):
        declare(catalog, A, at="2999-01-01")


def test_a_dry_run_stores_nothing(catalog, driver):
    receipt = declare(catalog, A, dry_run=True)
    assert (receipt["status"], receipt["ingest"], receipt["column_edges"]) == ("dry_run", None, 1)
    assert public_graph(driver) == ([], [])
    assert declare(catalog, A)["ingest"] == 1


def test_one_bad_file_stores_none_of_a_folder(catalog, driver):
    write("models/good.yaml", "datasets: [{name: good}]")
    write("models/worse.yaml", "datasets: [{name: bad, colums: [x]}]")
    with pytest.raises(InputError, match=r"worse\.yaml line 1.*'columns'"):
        catalog.ingest("models")
    assert public_graph(driver) == ([], [])


def test_a_folders_deleted_files_are_retired_and_no_others(catalog):
    for path in ("models/a.yaml", "models/deep/b.yaml", "models2/c.yaml"):
        write(path, f"datasets: [{{name: {path[-6]}}}]")
    write("models/compose.yaml", "services: {}")
    catalog.ingest("models", "models2")
    shutil.rmtree("models/deep")
    receipt = catalog.ingest("models")
    assert receipt["sources"] == [
        {"name": "models/a.yaml", "status": "unchanged"},
        {"name": "models/deep/b.yaml", "status": "retired"},
    ]
    assert [each["name"] for each in catalog.show()["datasets"]] == ["a", "c"]
    assert catalog.ingest(".")["status"] == "unchanged"


def test_a_source_has_one_name_from_any_folder_and_any_checkout(catalog, monkeypatch, tmp_path):
    declare(catalog, A, file="lineage/t.yaml")
    (tmp_path / "clone" / ".git").mkdir(parents=True)
    (tmp_path / "clone" / "lineage").mkdir()
    monkeypatch.chdir(tmp_path / "clone" / "lineage")
    assert declare(catalog, B, file="t.yaml")["sources"] == [
        {"name": "lineage/t.yaml", "status": "replaced"}
    ]


def test_named_projects_keep_their_sources_apart(catalog):
    for project in ("one", "two"):
        write(f"{project}/headwater.toml", f'name = "{project}"\nnamespace = "{project}-space"')
        write(f"{project}/{project}.yaml", "datasets: [{name: t}]")
        write(f"{project}/lineage.yaml", "datasets: [{name: u}]")
        catalog.ingest(project)
    assert len(catalog.show()["datasets"]) == 4
    assert catalog.show("one-space/u")["namespace"] == "one-space"


def test_a_misspelt_setting_suggests_the_right_one(catalog):
    write("headwater.toml", 'namspace = "shop"')
    with pytest.raises(InputError, match=r"headwater\.toml.*Did you mean 'namespace'"):
        declare(catalog, A)


@pytest.mark.parametrize(
    ("mode", "job", "expected"),
    [
        ({"mode": "overwrite"}, "other", {"b"}),
        ({"mode": "append"}, "job", {"a", "b"}),
        ({}, "job", {"b"}),
        ({}, "other", {"a", "b"}),
    ],
)
def test_which_writes_a_later_one_retires(catalog, mode, job, expected):
    declare(catalog, A)
    declare(catalog, copy_job(job, "b", "t", {"x": ["x"]}, **mode), file="later.yaml")
    assert edges(catalog.trace("t", column="x")) == {(f"{each}.x", "t.x") for each in expected}


@pytest.mark.parametrize(("reads", "exact"), [("a", True), ("b", False)])
def test_a_write_that_says_nothing_of_columns_keeps_their_lineage(catalog, reads, exact):
    declare(catalog, A)
    declare(catalog, {"name": "job", "reads": [reads], "writes": ["t"]}, file="later.yaml")
    trace = catalog.trace("t", column="x")
    assert (edges(trace), trace["exact"]) == ({("a.x", "t.x")}, exact)


def test_an_alias_joins_two_chains_backwards_and_can_be_removed(catalog, driver):
    declare(catalog, copy_job("first", "a", "db.mid", {"x": ["x"]}), at="2024-01-01")
    receipt = declare(
        catalog, copy_job("second", "DB.MID", "t", {"x": ["x"]}), file="2.yaml", at="2024-01-02"
    )
    assert "headwater alias default/DB.MID default/db.mid" in receipt["warnings"][0]
    before, old_id = public_graph(driver), catalog.show("DB.MID")["id"]

    catalog.alias("default/DB.MID", "default/db.mid")
    for as_of in (None, "2024-02-01"):
        assert names(catalog.trace("t", column="x", as_of=as_of)) == ["t.x", "db.mid.x", "a.x"]
    assert catalog.show(old_id)["name"] == "db.mid"
    assert [(each["name"], each["preferred_name"]) for each in catalog.aliases()] == [
        ("DB.MID", "db.mid")
    ]

    catalog.alias("db.mid", "DB.MID", remove=True)
    assert public_graph(driver) == before


def test_an_alias_may_come_before_its_name_is_used(catalog):
    catalog.rows.load(csv("t.csv", "id", "1"), "orders", key="id")
    assert "Nothing is known yet" in catalog.alias("legacy", "orders")["warnings"][0]
    catalog.rows.load(csv("t.csv", "id", "2"), "legacy", key="id", mode="append")
    assert catalog.show("orders")["rows"] == 2


def test_a_misspelt_alias_is_refused(catalog):
    declare(catalog, datasets=[{"name": "customers"}, {"name": "clients"}])
    with pytest.raises(NotFoundError, match="Did you mean 'customers'"):
        catalog.alias("custmers", "clients")


def test_undo_brings_back_what_was_replaced_and_only_once(catalog, driver):
    declare(catalog, A)
    before = public_graph(driver)
    catalog.undo(declare(catalog, B)["ingest"])
    assert public_graph(driver) == before
    assert catalog.ingests()[0]["undone"]
    with pytest.raises(InputError, match="already been undone"):
        catalog.undo(2)
    with pytest.raises(NotFoundError, match="no ingest 9"):
        catalog.undo(9)


def test_a_name_far_longer_than_an_index_key(catalog):
    long, column = "é" * 20_000, "c" * 20_000
    declare(catalog, copy_job(long, long + "1", long + "2", {column: [column]}))
    assert len(catalog.trace(long + "2", column=column)["nodes"]) == 2
    assert catalog.show(job=long)["name"] == long


def test_a_column_that_no_schema_lists_keeps_its_edge_and_is_a_gap(catalog):
    declare(catalog, datasets=[{"name": "a", "columns": ["email"]}], file="schema.yaml")
    receipt = declare(catalog, copy_job("job", "a", "t", {"x": ["emial"]}))
    assert "Did you mean 'email'" in receipt["warnings"][0]
    trace = catalog.trace("t", column="x")
    assert (edges(trace), gap_codes(trace)) == ({("a.emial", "t.x")}, ["undeclared_column"])
    declare(catalog, copy_job("job", "a", "t", {"x": ["email"]}))
    assert [each["name"] for each in catalog.show("a")["columns"]] == ["email"]


@pytest.mark.parametrize("label", ["Person", "Catalog"])
def test_a_database_with_other_data_is_refused_and_untouched(catalog, driver, label):
    driver.execute_query("MATCH (n) DETACH DELETE n")
    driver.execute_query(f"CREATE (:{label} {{name: 'theirs'}})")
    with Catalog() as other, pytest.raises(UnreachableError, match="not a Headwater catalog"):
        other.show()
    assert len(driver.execute_query("MATCH (n) RETURN n").records) == 1


def test_a_newer_format_is_refused(catalog, driver):
    driver.execute_query("MATCH (c:Catalog) SET c.format = 99")
    with Catalog() as other, pytest.raises(UnreachableError, match=r"format 99.*Upgrade"):
        other.show()


def test_a_folder_retires_no_file_of_another_repository(catalog):
    for repository in ("one", "two"):
        write(
            f"{repository}/.git/config", f'[remote "origin"]\n\turl = host:team/{repository}.git\n'
        )
        write(f"{repository}/{repository}.yaml", f"datasets: [{repository}]")
        write(f"{repository}/common.yaml", f"datasets: [common_{repository}]")
        receipt = catalog.ingest(repository)
    assert [each["name"] for each in catalog.show()["datasets"]] == ["common_two", "one", "two"]
    assert "common.yaml was last ingested from the project 'one'" in receipt["warnings"][0]


def test_a_retry_under_the_same_id_clears_a_failure(catalog):
    with pytest.raises(KeyError), catalog.record("job", run="nightly"):
        raise KeyError
    with catalog.record("job", run="nightly") as job:
        job.write("t", [])
    assert (catalog.show(run="nightly")["state"], catalog.show(run="nightly")["error"]) == (
        "completed",
        None,
    )


@pytest.mark.early(1)
def test_a_catalog_gains_the_indexes_that_it_lacks(catalog, driver):
    driver.execute_query("DROP INDEX version_time")
    driver.execute_query("MATCH (c:Catalog) SET c._indexes = c._indexes - 1")
    with Catalog() as again:
        assert len(again.query("SHOW INDEXES WHERE name = 'version_time'")) == 1


def test_a_drop_with_an_expression_is_likely_a_filter(catalog):
    read = {"type": "read", "dataset": "a", "fields": "v"}
    job = {
        "name": "job",
        "operations": [read, {"type": "transform", "inputs": "v", "expression": "v > 0"}],
    }
    assert "indirect: filter" in declare(catalog, job)["warnings"][0]
