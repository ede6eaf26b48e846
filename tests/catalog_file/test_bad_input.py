"""What a faulty catalog file is told. Most cases are in errors.yaml."""

from pathlib import Path

import pytest
import yaml
from headwater.loaders.errors import InputError
from headwater.loaders.formats.catalog_file import read_catalog_file

CASES = yaml.safe_load((Path(__file__).parent / "errors.yaml").read_text())
DATASETS = [
    {"name": "known", "columns": ["id", {"name": "home", "fields": ["city"]}]},
    {"name": "sink", "columns": ["id"]},
]


def errors(text, label="c.yaml"):
    with pytest.raises(InputError) as raised:
        read_catalog_file(text.encode(), label, None)
    return str(raised.value).splitlines()


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_message(case):
    job = {"name": "j", "operations": case.get("operations")}
    (message,) = errors(case.get("file") or yaml.dump({"datasets": DATASETS, "jobs": [job]}))
    assert message.startswith("c.yaml line ")
    for words in case["says"]:
        assert words in message


def test_broken_json_is_reported_as_json():
    (message,) = errors('{\n "datasets": ["a" "b"]\n}', "c.json")
    assert message.startswith("c.json line 2: not valid JSON at column 19")


def test_a_comment_in_json_is_named():
    assert "no comments" in errors('// shop\n{"datasets": []}', "c.json")[0]


def test_several_errors_come_at_once():
    found = errors("datasets:\n- {name: a, ownrs: x}\n- {name: [b]}\njobs:\n- {name: j, tgs: x}")
    assert [message.split(":")[0] for message in found] == [f"c.yaml line {n}" for n in (2, 3, 5)]


def test_each_job_reports_its_first_error():
    job = "- {name: %s, operations: [{type: write, dataset: a}, {type: transform}]}\n"
    assert len(errors("jobs:\n" + job % "one" + job % "two")) == 2


def test_a_flood_of_errors_is_cut_short():
    found = errors("datasets:\n" + "- {nam: a}\n" * 500)
    assert len(found) == 21
    assert "more errors" in found[-1]


def aliases(levels, copies):
    lines = (f"x-{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * copies)}]" for n in range(levels))
    return "\n".join(["x-0: &a0 x", *lines])


LIMITS = {
    "size": (lambda: "#" * 20_000_001, "limit of 20 MB"),
    "YAML nesting": (lambda: "datasets: " + "[" * 200_000, "limit of 100"),
    "JSON nesting": (lambda: "[" * 200_000 + "]" * 200_000, "limit of 100"),
    "nesting by aliases": (lambda: aliases(200, 1), "limit of 100"),
    "alias expansion": (lambda: aliases(12, 10), "limit of 1,000,000 values"),
    "name": (lambda: f"datasets: {'a' * 100_001}", "limit of 100,000 characters"),
}


@pytest.mark.parametrize(("make", "words"), LIMITS.values(), ids=LIMITS)
def test_limit(make, words):
    assert words in errors(make())[0]


def test_edge_limit(monkeypatch):
    monkeypatch.setattr("headwater.loaders.operations.targets.MAX_EDGES", 3)
    text = """
    jobs:
      - name: j
        operations:
          - {type: read, dataset: a}
          - {type: transform, inputs: [p, q], outputs: [x, y]}
          - {type: write, dataset: b, fields: [x, y]}
    """
    assert "limit of 3 column edges" in errors(text)[0]
