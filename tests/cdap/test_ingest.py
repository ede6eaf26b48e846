import json

from support import edges, gap_codes, shared, write


def reply(target, source):
    """What CDAP's `/operations` route says of one field."""
    operations = [
        {"name": "r", "inputs": {"endPoint": {"name": "in"}}, "outputs": {"fields": [source]}},
        {
            "name": "t",
            "inputs": {"fields": [{"origin": "r", "name": source}]},
            "outputs": {"fields": [target]},
        },
        {
            "name": "w",
            "inputs": {"fields": [{"origin": "t", "name": target}]},
            "outputs": {"endPoint": {"name": "out"}},
        },
    ]
    program = {"program": {"application": "app", "program": "flow"}, "lastExecutedTimeInSeconds": 1}
    return json.dumps({"incoming": [{"programs": [program], "operations": operations}]})


def test_replies_on_two_fields_add_up_and_a_deleted_one_is_retired(catalog):
    catalog.ingest(write("cdap/x.json", reply("x", "a")))
    second = write("cdap/y.json", reply("y", "b"))
    catalog.ingest("cdap")
    assert edges(catalog.trace("out", column="x")) == {("in.a", "out.x")}
    assert edges(catalog.trace("out", column="y")) == {("in.b", "out.y")}
    second.unlink()
    catalog.ingest("cdap")
    assert [each["name"] for each in catalog.show("out")["columns"]] == ["x"]


def test_every_real_pipeline_gives_dataset_lineage_and_admits_its_gaps(catalog):
    result = catalog.ingest(shared("data/cdap"))
    assert len(result["sources"]) == len(catalog.show()["jobs"]) == 9
    written = catalog.query("MATCH (:Job)-[{access: 'write'}]->(d) RETURN DISTINCT d.id AS id")
    traces = [catalog.trace(each["id"]) for each in written]
    assert all(each["edges"] for each in traces)
    assert any("unreported_source" in gap_codes(each) for each in traces)
    assert catalog.ingest(shared("data/cdap"))["status"] == "unchanged"
