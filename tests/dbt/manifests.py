"""Small dbt artifacts, made for tests."""

import json
from pathlib import Path

from headwater.loaders.formats.dbt import read_dbt
from headwater.loaders.records import Name

NAMESPACE = "duckdb://shop.duckdb"
INVOCATION = "11111111-2222-3333-4444-555555555555"


def table(name):
    return Name(NAMESPACE, f"shop.main.{name}")


def node(kind, name, *parents, package="shop", columns=None, **more):
    return {
        "unique_id": f"{kind}.{package}.{name}",
        "resource_type": kind,
        "package_name": package,
        "name": name,
        "database": "shop",
        "schema": "main",
        "original_file_path": f"{kind}s/{name}.sql",
        "depends_on": {"nodes": [each["unique_id"] for each in parents]},
        "columns": {key: {"name": key, **said} for key, said in (columns or {}).items()},
    } | more


def model(name, sql, *parents, kind="model", **more):
    return node(kind, name, *parents, **{"raw_code": sql or "?", "compiled_code": sql} | more)


def source(name, **more):
    return node("source", name, unique_id=f"source.shop.app.{name}", **more)


def generic_test(kind, subject, column, *others, sql=None, **kwargs):
    name = f"{kind}_{subject['name']}_{column}"
    called = "source('app', '{}')" if subject["resource_type"] == "source" else "ref('{}')"
    kwargs["model"] = f"{{{{ get_where_subquery({called.format(subject['name'])}) }}}}"
    return model(
        name,
        sql,
        *others,
        subject,
        kind="test",
        unique_id=f"test.shop.{name}.0a1b2c3d4e",
        schema="main_dbt_test__audit",
        column_name=column,
        test_metadata={"name": kind, "kwargs": kwargs},
    )


def artifact(path, kind, content, **metadata):
    usual = {
        "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{kind}/v12.json",
        "generated_at": "2026-03-01T02:10:00Z",
        "invocation_id": INVOCATION,
    }
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"metadata": usual | metadata, **content}), encoding="utf-8")
    return path


def manifest(*nodes, path="target/manifest.json", more=None, **metadata):
    content = {"nodes": {}}
    for each in nodes:
        kind = each["resource_type"]
        section = f"{kind}s" if kind in ("source", "exposure") else "nodes"
        content.setdefault(section, {})[each["unique_id"]] = each
    metadata = {"adapter_type": "duckdb", "project_name": "shop"} | metadata
    return artifact(path, "manifest", content | (more or {}), **metadata)


def built(*tables, path="target/catalog.json"):
    """Each of `tables` is a node and its columns' types."""
    nodes = {
        each["unique_id"]: {
            "metadata": {"name": each.get("identifier") or each.get("alias") or each["name"]},
            "columns": {
                name: {"name": name, "type": kind, "index": index}
                for index, (name, kind) in reversed(list(enumerate(columns.items())))
            },
        }
        for each, columns in tables
    }
    return artifact(path, "catalog", {"nodes": nodes})


def results(*outcomes, command="build", path="target/run_results.json", **metadata):
    content = {"results": list(outcomes), "args": {"which": command}}
    return artifact(path, "run-results", content, **metadata)


def result(of, status="success", rows=None, day="2026-03-01", **more):
    timing = [{"started_at": f"{day}T02:00:00Z", "completed_at": f"{day}T02:05:00Z"}]
    return {
        "unique_id": of["unique_id"],
        "status": status,
        "timing": [] if status == "skipped" else timing,
        "adapter_response": {"rows_affected": rows},
    } | more


def read(path, namespace=None, dialect=None, **options):
    return read_dbt(path, namespace=namespace, dialect=dialect, **options)


def of_type(project, kind):
    """Its records of one type, by the last part of their job's name, or else their dataset's."""
    found = [each for each in project.records if isinstance(each, kind)]
    names = [each.job if hasattr(each, "job") else each.dataset for each in found]
    return {name.name.rpartition(".")[2]: each for name, each in zip(names, found, strict=True)}
