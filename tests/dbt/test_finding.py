"""Which files are dbt's, which go together, and what is said of bad ones."""

from pathlib import Path

import pytest
from dbt.manifests import artifact, built, manifest, model, read, results
from headwater.loaders.errors import InputError
from headwater.loaders.formats.dbt import artifact_kind, companions, project_manifest
from support import write

SCHEMA = '{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/%s.json"'


@pytest.mark.parametrize(
    ("head", "kind"),
    [
        (SCHEMA % "manifest/v12", "manifest"),
        ("\ufeff " + SCHEMA % "catalog/v1", "catalog"),
        (SCHEMA % "run-results/v6", "run_results"),
        (SCHEMA % "sources/v3", "other"),
        ('{\n  "child_map": {', "manifest"),
        ('{"nodes": {"model.a.b": {"raw_sql": "', "manifest"),
        ('{"nodes": {"model.a.b": {"metadata": {', "catalog"),
        ('{"semantic_models": [], "metrics": []}', "other"),
        ('{"_invocation_id": "1", "linked": {}}', "other"),
        ('{"eventTime": "2026", "copied": ' + SCHEMA % "manifest/v12", None),
        ('{"nodes": [], "metadata": {}}', None),
        ('{"datasets": []}', None),
        ("[]", None),
        ("", None),
    ],
)
def test_an_artifact_is_known_by_its_start(head, kind):
    assert artifact_kind(head) == kind


@pytest.mark.parametrize(
    ("settings", "folder"),
    [
        ("name: shop", "target"),
        ("target-path: out/dbt", "out/dbt"),
        ("target-path: \"{{ env_var('OUT', 'out') }}\"", "out"),
        ("target-path: \"{{ env_var('OUT') }}\"", "target"),
        ("name: [", "target"),
    ],
)
def test_a_project_has_its_manifest_in_its_target_folder(settings, folder):
    assert project_manifest(Path()) is None
    write("dbt_project.yml", settings)
    with pytest.raises(InputError, match="Run `dbt compile`"):
        project_manifest(Path())
    path = manifest(path=f"{folder}/manifest.json")
    assert project_manifest(Path()) == path


def test_companions_have_matching_names():
    for n in (1, 2):
        together = {
            "manifest": manifest(path=f"shop_manifest_{n}.json"),
            "catalog": built(path=f"shop_catalog_{n}.json"),
            "run_results": results(path=f"shop_run_results_{n}.json"),
        }
        freshness = artifact(f"shop_sources_{n}.json", "sources", {})
        assert [companions(each) for each in (*together.values(), freshness)] == [together] * 4
    alone = manifest(path="shop_manifest_3.json")
    assert companions(alone) == {"manifest": alone}


def test_companions_with_other_names_must_be_the_only_ones():
    write("catalog.json", '{"datasets": []}')
    together = {"manifest": manifest(path="prod.json"), "catalog": built(path="columns.json")}
    assert companions(Path("prod.json")) == companions(Path("columns.json")) == together
    monday, _ = results(path="monday.json"), results(path="tuesday.json")
    assert companions(Path("prod.json")) == together
    assert companions(monday) == {"manifest": together["manifest"], "run_results": monday}
    assert companions(Path("catalog.json")) == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"nodes":\n{', "bad.json line 2: It is not JSON"),
        ("[]", "bad.json: its top level is not as dbt writes it"),
        ("{}", "bad.json: nodes is missing"),
        ('{"nodes": {"model.a.b": {"name": []}}}', "nodes > model.a.b > name is not as dbt"),
        (SCHEMA % "catalog/v1" + "}}", "another of dbt's artifacts"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_place_and_the_cure(text, message):
    with pytest.raises(InputError, match=f"{message}.*`dbt compile` writes"):
        read(write("bad.json", text))


def test_bad_companions_are_refused_too():
    path = manifest(model("a", "select 1"))
    with pytest.raises(InputError, match=r"gone\.json cannot be read.*dbt docs generate"):
        read(path, catalog=Path("gone.json"))
    results({"unique_id": "model.shop.a"})
    with pytest.raises(InputError, match=r"run_results\.json: results > 0 > status is missing"):
        read(path)
