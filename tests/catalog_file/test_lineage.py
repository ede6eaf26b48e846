"""Operations in, and the complete set of edges out. The cases are in lineage.yaml."""

import json
from pathlib import Path

import pytest
import yaml
from headwater.loaders.formats.catalog_file import read_catalog_file
from headwater.loaders.records import Job, Plan, Write

HERE = Path(__file__).parent
CASES = yaml.safe_load((HERE / "lineage.yaml").read_text())
ENRICH = HERE.parents[2] / "shared" / "cases" / "enrich-customers.yaml"
ARROWS = {"identity": "->", "transformation": "~>", "aggregation": "=>"}


def read(case):
    job = {"name": "job"} | {key: case[key] for key in ("operations", "stages") if key in case}
    document = {"datasets": case.get("datasets", []), "jobs": [job]}
    return read_catalog_file(json.dumps(document).encode(), "case.json", None)


def only(kind, records):
    return [record for record in records if isinstance(record, kind)]


def spelt(edge):
    words = [
        f"{edge.source.name}.{edge.column or '*'}",
        edge.excluding and f"- {','.join(edge.excluding)}",
        f"-{edge.influence}->" if edge.influence else ARROWS[edge.subtype],
        edge.target or (not edge.influence and "*"),
        edge.via and f"via {edge.via}",
        edge.expression and f"= {edge.expression}",
        not edge.exact and "?",
    ]
    return " ".join(filter(None, words))


def lineage(records):
    return {
        write.dataset.name: sorted(
            [*map(spelt, write.edges), *(f"generated {name}" for name in write.generated)]
        )
        for write in only(Write, records)
    }


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_edges(case):
    records = read(case)
    writes, (job,) = only(Write, records), only(Job, records)
    given = {"datasets", "operations", "stages", "inputs", "uses"}
    assert lineage(records) == {name: sorted(case[name]) for name in case.keys() - given}
    if "inputs" in case:
        assert {w.dataset.name: [each.name for each in w.inputs] for w in writes} == case["inputs"]
    if "uses" in case:
        assert [f"{dataset.name}.{column}" for dataset, column in job.uses] == case["uses"]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_each_guess_has_a_gap(case):
    for write in only(Write, read(case)):
        guessed = {("ambiguous_field", edge.target) for edge in write.edges if not edge.exact}
        assert {(gap.code, gap.column) for gap in write.gaps} == guessed


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_plan_leads_from_each_written_column_back_to_its_source(case):
    records = read(case)
    (plan,) = only(Plan, records)
    assert [field.id for field in plan.fields] == list(range(len(plan.fields)))
    behind = {}
    for operation in plan.operations:
        for id in operation.outputs:
            assert id not in behind
            behind[id] = {(operation.dataset, plan.fields[id].name)}.union(
                *(behind[input] for input in operation.inputs)
            )
    for write in only(Write, records):
        writers = [
            op for op in plan.operations if (op.type, op.dataset) == ("write", write.dataset)
        ]
        consumed = [plan.fields[id] for operation in writers for id in operation.inputs]
        for edge in write.edges:
            if edge.target or not edge.influence:
                starts = [field.id for field in consumed if field.name in (edge.target, "*")]
                reached = set().union(*(behind[id] for id in starts))
                assert reached & {(edge.source, edge.column), (edge.source, "*")}


def test_a_gap_says_how_to_qualify():
    (write,) = only(Write, read(CASES["a bare name from two reads is a marked guess"]))
    assert "Qualify it, as 'b.id' or 'a.id'" in write.gaps[0].message


@pytest.mark.skipif(not ENRICH.exists(), reason="needs the shared cases beside the repository")
def test_enrich_customers():
    records = read_catalog_file(ENRICH.read_bytes(), ENRICH.name, None)
    assert lineage(records) == {
        "customers": [
            "crm_contacts.fname ~> email",
            "crm_contacts.fname ~> full_name",
            "crm_contacts.id ~> customer_id",
            "crm_contacts.lname ~> email",
            "crm_contacts.lname ~> full_name",
            "crm_contacts.status -filter->",
            "generated loaded_at",
        ]
    }
    (job,) = only(Job, records)
    assert [column for _, column in job.uses] == ["fname", "id", "lname", "status"]


def test_a_long_chain_that_keeps_gathering_columns():
    columns = [f"c{n}" for n in range(3000)]
    operations = [
        {"type": "read", "dataset": "a"},
        {"type": "transform", "inputs": "k", "outputs": "sum", "indirect": "sort"},
        *({"type": "transform", "inputs": ["sum", name], "outputs": "sum"} for name in columns),
        {"type": "write", "dataset": "out", "fields": "sum"},
    ]
    expected = ["a.k -sort-> sum", *(f"a.{name} ~> sum" for name in columns)]
    assert lineage(read({"operations": operations})) == {"out": sorted(expected)}
