"""The manual's examples and the published JSON Schema, held to the code."""

import json
import re
from pathlib import Path

import pytest
import yaml
from headwater.loaders.formats.catalog_file import json_schema, read_catalog_file
from headwater.loaders.records import Write
from jsonschema import Draft202012Validator

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "catalog-file.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
VALIDATOR = Draft202012Validator(json_schema())


def test_the_published_schema_is_current():
    published = json.loads((DOCS / "catalog.schema.json").read_text())
    assert published == json_schema(), "docs/developing.md has the command that renews it"
    Draft202012Validator.check_schema(published)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(example):
    VALIDATOR.validate(yaml.safe_load(example))
    records = read_catalog_file(example.encode(), "example.yaml", None)
    writes = [record for record in records if isinstance(record, Write)]
    assert writes
    assert not any(write.gaps for write in writes)


def test_the_manual_names_every_key():
    schema = json_schema()
    keys = {
        key for part in [schema, *schema["$defs"].values()] for key in part.get("properties", ())
    }
    assert {key for key in keys if f"`{key}`" not in MANUAL} == set()


@pytest.mark.parametrize(
    "text",
    [
        "dataset: []",
        "datasets: [{columns: [x]}]",
        "jobs: [{name: j, operations: [{type: read}]}]",
        "jobs: [{name: j, operations: [{type: transform, indirect: maybe}]}]",
    ],
)
def test_the_schema_refuses(text):
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
