"""Small projects, from their artifacts to answers."""

from dbt.manifests import built, generic_test, manifest, model, node, result, results, source
from support import edges, effects, gap_codes, write

RAW = source("raw", columns={"email": {"meta": {"pii": True}}})
COLUMNS = {"id": "INTEGER", "email": "VARCHAR", "seen": "TIMESTAMP"}


def columns(catalog, dataset):
    return [each["name"] for each in catalog.show(dataset)["columns"]]


def sources(catalog, dataset, column, **options):
    found = catalog.trace(dataset, column=column, depth=1, **options)
    return {each["column"] for each in found["nodes"] if each["depth"] and each["column"]}


def test_a_projects_next_manifest_replaces_it_from_any_path(catalog):
    users = model("users", "select id, email from shop.main.raw", RAW)
    other = model("other", "select id from shop.main.raw", RAW)
    write("shop/dbt_project.yml", "name: shop")
    write("shop/models/users.sql", "create table unread as select 1 as a")
    manifest(RAW, users, other, path="shop/target/manifest.json")
    for folder in ("shop/target", "download"):
        built((RAW, COLUMNS), (users, COLUMNS), path=f"{folder}/catalog.json")
    assert catalog.ingest("shop")["scripts"] == 2
    assert columns(catalog, "users") == ["id", "email"]
    narrower = model("users", "select id from shop.main.raw", RAW)
    assert (
        catalog.ingest(manifest(RAW, narrower, other, path="download/manifest.json"))["scripts"]
        == 1
    )
    assert columns(catalog, "users") == ["id"]
    assert catalog.query("MATCH (d:Dataset) RETURN count(d) AS n") == [{"n": 3}]


def test_a_snapshots_own_columns_are_traced(catalog):
    sql = "with r as (select * from shop.main.raw) select * from r -- all"
    timed = {"unique_key": "id", "strategy": "timestamp", "updated_at": "seen"}
    checked = {
        "unique_key": ["id"],
        "strategy": "check",
        "check_cols": ["email"],
        "hard_deletes": "new_record",
        "snapshot_meta_column_names": {"dbt_scd_id": "version", "dbt_valid_to": None},
    }
    configs = {"timed": timed, "checked": checked}
    snapshots = [model(name, sql, RAW, kind="snapshot", config=e) for name, e in configs.items()]
    built((RAW, COLUMNS))
    catalog.ingest(manifest(RAW, *snapshots))
    added = ["version", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted"]
    assert columns(catalog, "checked") == [*COLUMNS, *added]
    assert sources(catalog, "timed", "dbt_valid_from") == {"seen"}
    assert sources(catalog, "timed", "dbt_scd_id") == {"id", "seen"}
    assert sources(catalog, "checked", "dbt_valid_to") == set()
    assert sources(catalog, "checked", "dbt_valid_to", indirect=True) == {"email"}


def test_a_dropped_column_reaches_tests_and_exposures(catalog):
    users = model("users", "select id, email from shop.main.raw", RAW)
    compiled = generic_test("unique", users, "email", sql="select email from shop.main.users")
    board = node("exposure", "board", users, owner={"name": "Finance"})
    tests = compiled, generic_test("not_null", users, "email"), generic_test("unique", users, "id")
    catalog.ingest(manifest(RAW, users, board, *tests))
    found = effects(catalog.impact("users", column="email", change="drop"))
    assert found["test.shop.unique_users_email"] == "breaks"
    assert found["test.shop.not_null_users_email"] == "breaks"
    assert found.get("test.shop.unique_users_id", "safe") == "safe"
    assert "exposure.shop.board" in found


def test_an_uncompiled_manifest_links_tables_and_admits_the_rest(catalog):
    receipt = catalog.ingest(manifest(RAW, model("users", None, RAW, columns={"id": {}})))
    assert "dbt compile" in receipt["warnings"][0]
    assert edges(catalog.trace("users")) == {("shop.main.raw", "shop.main.users")}
    assert "not_compiled" in gap_codes(catalog.trace("users", column="id"))


def test_runs_add_up_and_leave_the_lineage_of_the_code_exact(catalog):
    sql = "select id from shop.main.raw where id > (select max(id) from shop.main.users)"
    users = model("users", sql, RAW, config={"materialized": "incremental"})
    users["relation_name"] = "shop.main.users"
    test = generic_test("unique", users, "id", sql="select id from shop.main.users")
    path = manifest(RAW, users, test)
    catalog.ingest(path, at="2026-01-01")
    for day in ("2026-03-01", "2026-03-02", "2026-03-02"):
        ran = result(users, rows=5, day=day), result(test, "pass", day=day)
        results(*ran, invocation_id=day, generated_at=f"{day}T03:00:00Z")
        receipt = catalog.ingest(path)
    assert receipt["status"] == "unchanged"
    runs = "MATCH (:Job {name: 'model.shop.users'})-->(r:Run {state: 'completed'}) RETURN r.id"
    assert len(catalog.query(runs)) == 2
    assert catalog.trace("users", column="id")["exact"]
    assert sources(catalog, "users", "id") == {"id"}
    affected = catalog.impact("users", column="id", change="drop")["affected"]
    assert [each["type"] for each in affected if each["name"].startswith("test.")] == ["test"]
