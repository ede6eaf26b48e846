"""The records of a catalog file, however it is spelt and saved."""

import json

import pytest
import yaml
from headwater.loaders.formats.catalog_file import looks_like_catalog_file, read_catalog_file
from headwater.loaders.records import Access, Column, Dataset, Job, Name, Plan, Run, Version, Write

SAMPLE = """\
namespace: shop
datasets:
  - name: orders
    description: Café orders
    owners: [sales]
    columns:
      - {name: id, type: integer, tags: [key]}
      - name: ship
        fields: [{name: city, type: text}]
jobs:
  - name: report
    stages:
      - name: load
        operations:
          - {name: get, type: read, dataset: orders, at: "2026-03-01T10:00:00+01:00"}
          - {type: transform, inputs: [ship.city], outputs: [{name: town, type: varchar}]}
          - {name: put, type: write, dataset: towns, fields: [id, town], mode: append}
"""
ORDERS, TOWNS, REPORT = (Name("shop", name) for name in ("orders", "towns", "report"))


def read(text, kind=object, namespace=None):
    content = text if isinstance(text, bytes) else text.encode()
    return [r for r in read_catalog_file(content, "c.yaml", namespace) if isinstance(r, kind)]


def test_datasets():
    columns = (
        Column("id", "integer", tags=("key",)),
        Column("ship"),
        Column("ship.city", "text", parent="ship"),
    )
    assert read(SAMPLE, Dataset) == [
        Dataset(ORDERS, columns, "complete", description="Café orders", owners=("sales",)),
        Dataset(TOWNS, (Column("id"), Column("town")), "seen"),
    ]


def test_plan():
    (plan,) = read(SAMPLE, Plan)

    def fields(ids):
        return [(plan.fields[id].name, plan.fields[id].type) for id in ids]

    assert [
        (op.name, op.stage, fields(op.inputs), fields(op.outputs)) for op in plan.operations
    ] == [
        ("load.get", "load", [], [("*", None), ("ship.city", "text"), ("id", "integer")]),
        ("load.transform#2", "load", [("ship.city", "text")], [("town", "varchar")]),
        ("load.put", "load", [("id", "integer"), ("town", "varchar")], []),
    ]


def test_job_run_and_write():
    (plan,), (job,), (run,), (write,) = (read(SAMPLE, kind) for kind in (Plan, Job, Run, Write))
    assert job.plan == run.plan == plan.id
    assert job.accesses == (Access(ORDERS, "read"), Access(TOWNS, "write"))
    assert (run.state, run.reads, run.writes) == ("declared", (Version(ORDERS),), (Version(TOWNS),))
    assert run.operation_times == ("2026-03-01T09:00:00Z", None, None)
    assert (write.job, write.basis, write.mode) == (REPORT, "declared", "append")


DATA = yaml.safe_load(SAMPLE)
SPELLINGS = {
    "tab-indented JSON": json.dumps(DATA, indent="\t"),
    "JSON with a schema": json.dumps({"$schema": "catalog.schema.json"} | DATA),
    "sorted block YAML": yaml.dump(DATA),
    "flow YAML": yaml.dump(DATA, default_flow_style=True),
    "comments": "# shop\n\n" + SAMPLE.replace("jobs:", "\n# what runs\njobs:  # nightly"),
    "CRLF and a BOM": "\ufeff" + SAMPLE.replace("\n", "\r\n"),
    "UTF-16": SAMPLE.encode("utf-16"),
    "Windows-1252": SAMPLE.encode("cp1252"),
    "several documents": "---\n" + SAMPLE.replace("jobs:", "---\njobs:") + "---\n",
    "lone strings": SAMPLE.replace("[sales]", "sales").replace("[ship.city]", "ship.city"),
    "folded text": SAMPLE.replace("Café orders", ">\n      Café\n      orders"),
    "upper-case types": SAMPLE.replace("type: read", "type: READ"),
    "blank keys": SAMPLE.replace("    owners:", "    tags:\n    namespace: null\n    owners:"),
    "a timestamp": SAMPLE.replace('"2026-03-01T10:00:00+01:00"', "2026-03-01 10:00:00 +01:00"),
    "a merge key": "x-ours: &ours {owners: [sales], name: other}\n"
    + SAMPLE.replace("owners: [sales]", "<<: *ours"),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_same_meaning_gives_same_records(text):
    assert read(text) == read(SAMPLE)
    assert looks_like_catalog_file(text if isinstance(text, bytes) else text.encode())


def test_names_stay_as_typed():
    names = ["no", "on", "0101", "1.10", "2024-01-01", "null", "~", "1e3", "12:30"]
    (dataset,) = read(f"datasets: [{{name: null, columns: [{', '.join(names)}]}}]", Dataset)
    assert (dataset.dataset.name, [column.name for column in dataset.columns]) == ("null", names)


def test_json_numbers_and_escapes_stay_as_typed():
    (dataset,) = read(r'{"datasets": [{"name": "\ud83d\ude00\/\"", "columns": [1.10]}]}', Dataset)
    assert (dataset.dataset.name, dataset.columns) == ('😀/"', (Column("1.10"),))


@pytest.mark.parametrize(
    ("head", "option", "expected"),
    [("namespace: file\n", "option", "file"), ("", "option", "option"), ("", None, "default")],
)
def test_namespaces(head, option, expected):
    text = head + "datasets: [{name: a, namespace: lake}]\njobs: [{name: j, reads: a, writes: b}]"
    assert read(text, Write, option) == [
        Write(Name(expected, "j"), Name(expected, "b"), "declared", inputs=(Name("lake", "a"),))
    ]


def test_an_explicit_empty_list_says_nothing():
    assert read("datasets: []") == []


def test_a_series_of_names_is_no_misspelling():
    text = "datasets: [sales_2024]\njobs: [{name: j, reads: sales_2025}]"
    assert [each.dataset.name for each in read(text, Dataset)] == ["sales_2024", "sales_2025"]


def test_listed_datasets_add_to_operations():
    text = SAMPLE + "    reads: rates\n    writes: [{name: log, mode: overwrite}]\n"
    log, towns = read(text, Write)
    assert log.inputs == towns.inputs == (ORDERS, Name("shop", "rates"))
    assert (log.edges, log.mode, len(towns.edges)) == (None, "overwrite", 2)


def test_unknown_access():
    text, cache = SAMPLE + "    accesses: [cache]\n", Name("shop", "cache")
    (write,), (job,) = read(text, Write), read(text, Job)
    assert (write.inputs, write.possible_inputs) == ((ORDERS,), (cache,))
    assert Access(cache, "unknown") in job.accesses
    gaps = [(each.dataset, gap.code) for each in read(text, Dataset) for gap in each.gaps]
    assert gaps == [(cache, "unknown_access")]


@pytest.mark.parametrize(
    "content",
    [
        b"datasets: []",
        b"jobs:\n  - name: j\n    reads: [a]",
        b"dataset:\n  - name: a\n    colums: [x]",
        b"version: 1\ndatasets:\n  - name: a\n    columns: [x]",
        b"namespace: shop\ndatasets:\n  a: {}",
        b"datasets:\n\t- name: a\n  columns: [x",
        b"namespace: 'shop\ndatasets:\n  - name: a\n    columns: [x]",
        b'{\n\t"datasets": [{"name": "a", "columns": ["x" "y"]',
        b"datasets:\n" + "  - café\n".encode() * 50_000,
    ],
    ids=range(9),
)
def test_meant_as_a_catalog_file(content):
    assert looks_like_catalog_file(content)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"services:\n  jobs:\n    image: worker",
        b"version: 2\nmodels:\n  - name: jobs\n    columns: [{name: id}]",
        b"on: push\njobs:\n  test:\n    steps: []",
        b"jobs:\n  - job: Build\n    steps: []",
        b"jobs:\n  - name: unit\n    plan: [{get: repo}]",
        b"kind: Job\nmetadata:\n  namespace: shop",
        b"model: resnet\ndatasets: [mnist]",
        b'{"eventType": "START", "job": {"namespace": "n", "name": "j"}}',
        b"\x00\xff\x81jobs",
        b"jobs" + b"[" * 100_000,
    ],
    ids=range(11),
)
def test_not_a_catalog_file(content):
    assert not looks_like_catalog_file(content)
