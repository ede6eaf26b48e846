"""Each question over HTTP gives what its command gives."""

import json

import click
import pytest
from headwater.catalog import Catalog
from headwater.catalog.cli import asking, exploring
from headwater.catalog.cli.program import program
from headwater.catalog.server.questions import QUESTIONS
from jsonschema import Draft202012Validator
from support import copy_job, csv, declare

ROUTES = {each.name: each for each in QUESTIONS}
ASKING = [name for name, each in vars(asking).items() if isinstance(each, click.Command)]
COMMANDS = program.commands | {"rows": exploring.list_rows}
# They choose the store, set the exit code, or give Cypher.
ONLY_ON_THE_COMMAND_LINE = {"neo4j", "fail_on", "allow_gaps", "cypher", "file", "print"}
ONLY_ON_THE_COMMAND_LINE |= {"proposed", "dialect", "source"}  # and these read local files

SAME = [
    ("trace?dataset=clean", "trace clean"),
    ("trace?dataset=raw&column=id&down&indirect=true", "trace raw --column id --down --indirect"),
    ("trace?dataset=clean&key=1&absolute=1&down=false", "trace clean --key 1 --absolute"),
    ("trace?dataset=clean&where=city=Tromsø&limit=1", "trace clean --where city=Tromsø --limit 1"),
    ("trace?dataset=clean&as-of=2999-01-01&depth=1", "trace clean --as-of 2999-01-01 --depth 1"),
    (
        "impact?dataset=raw&column=id&column=city&change=drop",
        "impact raw --column id --column city --change drop",
    ),
    ("impact?run=r1", "impact --run r1"),
    ("graph?dataset=clean&column=id&open=raw&up=1", "graph clean --column id --open raw --up 1"),
    ("plan?job=tidy&field=id", "plan tidy --field id"),
    ("activity?limit=1", "activity --limit 1"),
    ("rows?dataset=raw&contains=o&offset=1", "rows list raw --contains o --offset 1"),
    ("audit", "audit"),
    ("search?text=cle&namespace=default", "search cle --namespace default"),
    ("show", "show"),
    ("show?dataset=clean&as_of=2999-01-01", "show clean --as-of 2999-01-01"),
    ("show?job=tidy", "show --job tidy"),
    ("show?run=r1", "show --run r1"),
    (
        "diff?dataset=clean&from=2000-01-01&to=2999-01-01",
        "diff clean --from 2000-01-01 --to 2999-01-01",
    ),
    ("aliases", "alias"),
    ("ingests?limit=2", "ingests --limit 2"),
    ("templates", "query"),
    ("query", "query"),
    (
        "query?template=dataset_upstream&param=dataset=clean&param=limit:=5",
        "query --template dataset_upstream --param dataset=clean --param limit:=5",
    ),
]

REFUSED = [
    ("trace", 400, "dataset is missing"),
    ("trace?dataset=clean&colum=id", 400, "Did you mean 'column'?"),
    ("trace?dataset=clean&column=a&column=b", 400, "once"),
    ("trace?dataset=clean&depth=-1", 400, "whole number"),
    ("trace?dataset=clean&down=maybe", 400, "true or false"),
    ("trace?dataset=clean&where=city", 400, "where=NAME=VALUE"),
    ("trace?dataset=clean&where=a=1&where=a=2", 400, "twice"),
    ("trace?dataset=clean&as_of=soon", 400, "soon"),
    ("trace?dataset=claen", 404, "Did you mean"),
    ("trace?dataset=%ff%00", 404, ""),
    ("rows?dataset=claen&limit=0&format=csv", 404, "Did you mean"),
    ("search?text=a&format=mermaid", 400, "one of text, json"),
    ("query?cypher=RETURN 1", 400, "only templates"),
    ("query?file=x.cypher", 400, "no parameter 'file'"),
    ("query?template=RETURN 1", 404, "no template"),
    ("query?template=dataset_upstream&param=limit:=x", 400, "takes JSON"),
    ("query?template=dataset_upstream&timeout=nan", 400, "seconds"),
    ("tarce", 404, "Did you mean '/api/v1/trace'?"),
    ("lineage", 405, "does not take GET"),
]


@pytest.mark.parametrize("name", [*ASKING, "graph", "plan", "activity", "rows", "ingests"])
def test_a_route_has_the_options_of_its_command(name):
    options = {each.opts[0].lstrip("-").replace("-", "_"): each for each in COMMANDS[name].params}
    if "names" in options:  # a dataset, unless it is the sources of --proposed
        options["dataset"] = options.pop("names")
    parameters = {each.name: each for each in ROUTES[name].parameters}
    parameters.pop("picture", None)  # it saves the page a second request
    assert set(parameters) == set(options) - ONLY_ON_THE_COMMAND_LINE
    assert parameters.pop("format").choices == tuple(options["format"].type.choices)
    for key, parameter in parameters.items():
        option = options[key]
        assert parameter.required == option.required, key
        assert (parameter.kind == "flag") == getattr(option, "is_flag", False), key
        repeats = option.multiple and option.callback is not asking.options.once
        assert (parameter.kind in ("texts", "pairs")) == repeats, key
        assert parameter.default == (option.default if type(option.default) in (str, int) else None)


def test_answers_are_those_of_the_commands_and_fit_their_description(api, catalog, cli):
    declare(catalog, copy_job("tidy", "raw", "clean", {"id": ["id"], "city": ["city"]}))
    rows = csv("rows.csv", "id,city", "1,Tromsø", "2,Oslo")
    catalog.rows.load(rows, "raw", key="id")
    catalog.rows.load(rows, "clean", key="id", from_=[("raw", ["id"])], job="tidy", run="r1")
    catalog.alias("old_raw", "raw")
    description = api.get("/openapi.json").json()

    assert {path.partition("?")[0] for path, _ in SAME} == set(ROUTES)
    for path, command in SAME:
        answer = api.get(f"/api/v1/{path}").json()
        assert answer == json.loads(cli(f"{command} --format json").stdout), path
        replies = description["paths"][f"/api/v1/{path.partition('?')[0]}"]["get"]["responses"]
        schema = replies["200"]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": description["components"]}).validate(answer)

    for format in ("text", "csv", "markdown", "mermaid", "html"):
        response = api.get(f"/api/v1/trace?dataset=clean&key=1&format={format}")
        assert response.text == cli(f"trace clean --key 1 --format {format}").stdout
        assert response.headers["content-type"].startswith("text/")
        assert "sandbox" in response.headers["content-security-policy"]

    graph, svg = (api.get(f"/api/v1/graph?format={each}") for each in ("json", "svg"))
    assert api.get("/api/v1/graph?picture").json() == {**graph.json(), "picture": svg.text}

    streamed = api.get("/api/v1/rows?dataset=raw&limit=0&format=csv")
    assert streamed.text == cli("rows list raw --format csv").stdout
    assert "content-length" not in streamed.headers


def test_errors_are_json_and_name_the_cause(api, catalog):
    declare(catalog, copy_job("tidy", "raw", "clean", {"id": ["id"]}))
    for path, status, words in REFUSED:
        response = api.get(f"/api/v1/{path}")
        assert (response.status_code, set(response.json())) == (status, {"error", "message"}), path
        assert words in response.json()["message"], path
    assert api.get("/docs").status_code == api.get("/redoc").status_code == 404


def test_a_fault_goes_to_the_log_and_not_to_the_client(api, monkeypatch, caplog):
    monkeypatch.setattr(Catalog, "templates", lambda _: 1 / 0)
    response = api.get("/api/v1/templates")
    assert (response.status_code, response.json()["error"]) == (500, "fault")
    assert "ZeroDivision" in caplog.text and "ZeroDivision" not in response.text
