"""The commands: exit codes, streams, formats, and parity with the library."""

import json
import os
import random
import re
import shlex
import socket
import subprocess
import sys

import pytest
from click.testing import CliRunner
from headwater.catalog.cli.program import program
from headwater.catalog.demo import clinic
from headwater.catalog.reports import FORMATS
from support import csv, public_graph, write

QUESTIONS = [
    ("trace", "trace billing_report", lambda c: c.trace("billing_report")),
    ("trace", "trace staging --key 5005 --down", lambda c: c.trace("staging", key=5005, down=True)),
    (
        "trace",
        "trace billing_report --where total=150 --column total --indirect --absolute",
        lambda c: c.trace(
            "billing_report", where={"total": 150}, column="total", indirect=True, absolute=True
        ),
    ),
    (
        "impact",
        "impact staging --column price --column name",
        lambda c: c.impact("staging", column=["price", "name"]),
    ),
    ("impact", "impact staging --key 5001", lambda c: c.impact("staging", key="5001")),
    ("audit", "audit", lambda c: c.audit()),
    ("search", "search patient", lambda c: c.search("patient")),
    ("show", "show", lambda c: c.show()),
    ("show", "show charges", lambda c: c.show("charges")),
    ("show", "show --job sum_charges", lambda c: c.show(job="sum_charges")),
    ("show", "show --run etl-72", lambda c: c.show(run="etl-72")),
    ("records", "ingests", lambda c: c.ingests()),
    (
        "records",
        "query --template row_origins --param dataset=charges --param key=1",
        lambda c: c.query(template="row_origins", params={"dataset": "charges", "key": 1}),
    ),
]


def test_json_is_the_librarys_result_and_every_format_prints(catalog, cli):
    clinic.load(catalog, "demo")
    for kind, command, ask in QUESTIONS:
        assert json.loads(cli(f"{command} --format json").stdout) == ask(catalog), command
        for output in FORMATS[kind]:
            result = cli(f"{command} --namespace demo --format {output}")
            assert (bool(result.stdout), result.stderr) == (True, ""), (command, output)


def test_the_demo_can_be_repeated_and_what_it_suggests_works(catalog, cli, driver):
    first, graph = cli("demo").stdout, public_graph(driver)
    assert (cli("demo").stdout, public_graph(driver)) == (first, graph)
    commands = [line.removeprefix("$ ") for line in first.splitlines() if "headwater " in line]
    assert len(commands) == len(clinic.QUESTIONS) + len(clinic.NEXT)
    outputs = [cli(each.removeprefix("headwater ").partition(" > ")[0]).stdout for each in commands]
    assert all(output in first for output in outputs[: len(clinic.QUESTIONS)])
    assert not any("gap" in output.lower() for output in outputs[:-1])


def test_the_demos_totals_are_the_sums_of_the_cells_behind_them(catalog):
    clinic.load(catalog, "demo")
    for key in ("0101", "0102", "0103"):
        total, *behind = catalog.trace("billing_report", key=key, column="total", depth=1)["nodes"]
        assert int(total["values"]["total"]) == sum(
            int(each["values"]["amount"]) for each in behind
        )


def test_a_file_as_people_save_it_gives_the_same_answer_as_a_clean_one(catalog, cli):
    csv("clean.csv", "id,name", "0101,Zoë")
    dirty = "sep=;\r\nExport of March;\r\n;\r\n ID ;NAME\r\n\r\n0101;Zoë\r\n"
    write("dirty.txt", "").write_bytes(dirty.encode("cp1252"))
    answers = []
    for file in ("clean.csv", "dirty.txt"):
        cli(f"rows load {file} --dataset t --key id")
        answers.append(catalog.trace("t", key="0101")["nodes"][0]["values"])
    assert answers == [{"id": "0101", "name": "Zoë"}] * 2
    assert [each["name"] for each in catalog.show("t")["columns"]] == ["id", "name"]


def test_standard_input(catalog, cli):
    assert "--source" in cli("ingest -", input="datasets: [a]").stderr
    cli("ingest - --source piped", input="datasets: [b]")
    cli("ingest - --source piped", input="datasets: [c]")
    cli("rows load - --dataset d --key id", input="id\n1\n")
    assert [each["name"] for each in catalog.show()["datasets"]] == ["a", "c", "d"]


def test_impact_as_a_gate(cli):
    lineage = "{datasets: [{name: a, columns: x}], jobs: [{name: j, reads: a, writes: b}]}"
    cli("ingest -", input=lineage)
    for command, code in [
        ("impact a --column x --change drop --fail-on breaks", 1),
        ("impact a --column x --change drop --fail-on breaks --allow-gaps", 0),
        ("impact a --fail-on breaks", 0),
        ("impact a --fail-on changes --allow-gaps", 1),
        ("impact a --change drop --fail-on breaks --allow-gaps", 1),
        ("impact a --depth 0 --fail-on breaks", 1),
        ("impact b --change drop --fail-on changes", 0),
    ]:
        assert ("Failed" in cli(command, code=code).stderr) == bool(code), command


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trace nothing", "the catalog is empty"),
        ("trace t --as-of yesterdy", "is not a time"),
        ("trace t --key 1 --where a=1", "not both"),
        ("trace t --where a", "COL=VALUE"),
        ("impact t --change dorp", "Did you mean 'drop'"),
        ("ingest lineage.yml", "Did you mean 'lineage.yaml'"),
        ("rows load absent.csv --dataset t", "absent.csv"),
        ("rows load lineage.yaml --dataset t --from t", "DATASET=COL"),
        ("rows discard lineage.yaml --dataset t --job j", "--reason"),
        ("alias one", "two names"),
        ("undo 99999999999999999999", "no ingest"),
        ("query 'RETURN $n' --param n:=nope", "takes JSON"),
        ("query 'RETURN $n' --param n=1 --param n:=2", "given twice"),
        ("show --neo4j localhost", "bolt://localhost:7687"),
        ("db stop", "your own server"),
    ],
)
def test_bad_input_exits_2_with_the_cure(cli, command, message):
    write("lineage.yaml", "datasets: [t]")
    result = cli(command, code=2)
    assert (message in result.stderr, "Traceback" in result.stderr, result.stdout) == (
        True,
        False,
        "",
    )


# Each {} takes a value. `t` has a composite key, and its rows point at those of `p`.
TAKING_VALUES = [
    "trace t --where {}",
    "trace t --where a={} --column b --format csv",
    "trace t --key {}",
    "trace t --row {}",
    "trace t --key 1,x --version {}",
    "impact p --where {}={}",
    "impact t --column a --change retype:{}",
    "rows list t --where {} --contains {}",
    "rows list t --where b={} --offset {}",
    "rows list --set {}",
    "forget t --where {}",
    "forget t --where b={}",
    "diff t --from {}",
    "rows load t.csv --dataset u --from {}",
    "rows load t.csv --dataset u --from p={}",
    "rows load t.csv --dataset u --from {}=a",
    "query 'RETURN $n' --param {}",
    "query 'RETURN $n' --param n:={} --timeout {}",
    "query 'RETURN $n' --param n:={}",
    "query --template row_upstream --param dataset=t --param key:={}",
    "query --template dataset_upstream --param dataset:={} --param namespace:={}",
    "query --template dataset_upstream --param dataset=t --param limit:={}",
    "query --template discards --param dataset=t --param job:={}",
    "query --template run_rows --param run:={} --param namespace:={}",
]
PIECES = [
    *("", " ", "=", ",", ":", ".", "/", "a", "B", "p", "n", "x", "1", "0", "-1", "1.5", "2d"),
    *("9" * 19, "9" * 5000, "²", "٣", "nan", "NaN", "1e999", "null", "true", "[]", "[1, 2]", "{}"),
    *('{"a": 1}', '"\\ud800"', '"t"', "[" * 600 + "]" * 600, "'", "`", "\\", "$n", "%", "("),
    *("\n", "\x1b[2J", "\udcff", "İ", "😀", "0001-01-01", "0001-01-01T00:00+23:00", "9999-12-31"),
]


def test_no_value_of_an_option_is_a_fault(catalog):
    catalog.rows.load(csv("p.csv", "id", "1"), "p", key="id")
    catalog.rows.load(csv("t.csv", "a,b", "1,x"), "t", key=["a", "b"], from_={"p": "a"})
    rng, faults = random.Random(0), []

    def value(_):
        return "".join(rng.choices(PIECES, k=rng.choice([1, 1, 1, 2, 3])))

    for command in TAKING_VALUES * 10 * int(os.environ.get("HEADWATER_TEST_SEEDS", "1")):
        words = [re.sub("{}", value, word) for word in shlex.split(command)]
        result = CliRunner().invoke(program, words)
        if result.exit_code not in (0, 2) or "Traceback" in result.output:
            faults.append((ascii(words)[:200], result.output[-300:]))
    assert faults == []


def test_a_password_in_an_address_is_not_echoed(cli):
    assert "hunter2" not in cli("show --neo4j bolt://neo4j:hunter2@localhost", code=2).output


def test_a_server_that_cannot_be_used_exits_3(cli, monkeypatch):
    with socket.socket() as closed:  # bound, so that it is ours, but not listening
        closed.bind(("127.0.0.1", 0))
        command = f"show --neo4j bolt://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot be reached" in cli(command, code=3).stderr
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    assert "absent" in cli("show", code=3).stderr
    monkeypatch.setenv("NEO4J_PASSWORD", "wrong")
    assert "NEO4J_PASSWORD" in cli("show", code=3).stderr


def test_a_fault_of_ours_exits_4_with_no_traceback(cli, driver, monkeypatch):
    cli("ingest -", input="datasets: [t]")
    driver.execute_query("MATCH (d:Dataset) REMOVE d._aliases")
    monkeypatch.delenv("HEADWATER_DEBUG")
    stderr = cli("show t", code=4).stderr
    assert "a fault in Headwater" in stderr and "Traceback" not in stderr


def test_markup_in_names_reaches_the_terminal_as_text(cli):
    csv("t.csv", "id", "\x1b[31m[bold]")
    cli("rows load t.csv --dataset '[red]t' --key id")
    for command in ("trace '[red]t' --key '\x1b[31m[bold]'", "trace '[red]t' --key '\x1b[2J'"):
        output = CliRunner().invoke(program, shlex.split(command), color=True).output
        assert "[red]t" in output and "\x1b" not in output


def test_a_question_imports_nothing_heavy(catalog):
    catalog.rows.load(csv("t.csv", "id", "1"), "t")
    script = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules, file=sys.stderr));"
        "from headwater.catalog.cli import main; main()"
    )
    for arguments, unwanted in (
        (["--help"], {"neo4j"}),
        (["trace", "t", "--key", "1"], {"pandas", "numpy", "pyarrow", "pydantic", "rich", "yaml"}),
    ):
        done = subprocess.run(
            [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
        )
        assert not unwanted & set(done.stderr.split())


def test_db_status_starts_nothing(cli, monkeypatch):
    assert json.loads(cli("db status --format json").stdout)["running"]
    monkeypatch.delenv("HEADWATER_NEO4J")
    assert "is not running" in cli("db status").stdout
    assert "was not running" in cli("db stop").stdout
