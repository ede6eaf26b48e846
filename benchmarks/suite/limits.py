"""Does each limit of docs/limits.md hold, in bounded memory and time?

An input at a limit must be read, and one just beyond must meet that limit's message. A bomb, which
is small but would grow without end, may be read or refused. Each is tried in a process of its own,
under the caps. Those whose limit is the store's go through the command and into Neo4j.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import requests

from .. import extremes as make
from ..bench import HEADWATER, Bench
from ..results import Result, Target

MIB = 2**20
MEMORY, SECONDS = 2048 * MIB, 120

_SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
_READING = _SCRIPTS / "reading.py"

Content = str | bytes | dict[str, str]  # a file, or a folder


class Limit(NamedTuple):
    what: str
    bound: int
    command: str  # for reading.py, or `headwater ...`. Its last word is the file, or TEXT
    content: Callable[[int], Content]
    message: str
    step: int = 1
    slow: bool = False


class Bomb(NamedTuple):
    what: str
    command: str
    content: Callable[[], Content]
    message: str = ""


class Outcome(NamedTuple):
    code: int
    output: str
    seconds: float
    memory: int


_LOAD = "headwater rows load --dataset d"
_LINE = "a" * 999 + "\n"

# fmt: off
LIMITS = [
    Limit("Catalog file: size", 20_000_000, "ingest c.yaml",
          lambda n: make.padded("datasets: [a]\n", n, "#" + _LINE), "limit of 20 MB"),
    Limit("Catalog file: nesting", 100, "ingest c.yaml",
          lambda n: f"datasets: [a]\nx-a: {make.nested(n - 1)}", "limit of 100"),
    Limit("Catalog file: aliases", 1_000_000, "ingest c.yaml",
          lambda n: f"datasets: [a]\nx-a: &a a\nx-b: [{'*a,' * n}]", "limit of 1,000,000"),
    Limit("Catalog file: a name", 100_000, "headwater ingest c.yaml",
          lambda n: f"datasets: [{{name: {'a' * n}, columns: [{'b' * n}]}}]", "limit of 100,000"),
    Limit("Catalog file: a description", 1_000_000, "headwater ingest c.yaml",
          lambda n: f"datasets: [{{name: a, description: {'a' * n}}}]", "limit of 1,000,000"),
    Limit("Catalog file: edges", 1_000_000, "ingest c.json",
          make.wide_job, "limit of 1,000,000", slow=True),
    Limit("headwater.toml: size", 100_000, "ingest dir",
          lambda n: {"headwater.toml": make.padded("", n, "#" + _LINE)}, "limit of 100,000"),
    Limit("headwater.toml: a line", 2000, "ingest dir",
          lambda n: {"headwater.toml": "#" * n}, "2,000 characters"),
    Limit("Rows: columns", 16_384, f"{_LOAD} r.csv",
          lambda n: ",".join(make.names(n)) + "\n" + ",".join("1" * n),
          "limit of 16,384", slow=True),
    Limit("Rows: a header", 500, f"{_LOAD} r.csv", lambda n: "a" * n + "\n1", "limit of 500"),
    Limit("Rows: a field", 16_000_000, f"{_LOAD} r.csv",
          lambda n: "a,b\n1," + "x" * n, "limit of 16,000,000"),
    Limit("Rows: a line", 32_000_000, "rows r.jsonl",
          lambda n: '{"a":"' + "x" * (n - 8) + '"}', "limit of 32,000,000"),
    Limit("Rows: nesting", 100, "rows r.jsonl",
          lambda n: f'{{"a":{make.nested(n)}}}', "limit of 100"),
    Limit("Rows: a JSON array", 128_000_000, "rows r.json",
          lambda n: make.padded("[", n - 3, f'{{"a":"{_LINE[:-1]}"}},\n') + "{}]", "128,000,000"),
    Limit("Rows: gzip", 32_000_000, "rows r.csv.gz",
          lambda n: make.packed(make.padded("id\n", n, _LINE)), "200 times"),
    Limit("Rows: a workbook, unpacked", 31_900_000, "rows r.xlsx",
          lambda n: make.workbook([" " * n]), "200 times", step=100_000),
    Limit("Rows: a large workbook, unpacked", 1999, "rows r.xlsx",
          lambda n: make.workbook([make.text_row(f"{make.noise(12_000):a<999967}")] * n),
          "2,000,000,000", step=2, slow=True),
    Limit("Rows: a sheet", 1_048_576, "rows r.xlsx",
          lambda n: make.workbook(f'<row r="{r}"><c><v>1</v></c></row>' for r in range(2, n + 1)),
          "limit of 1,048,576", slow=True),
    Limit("Rows: XML tags", 1_000_000, "rows r.xlsx",
          lambda n: make.workbook(["<a/>" * (n - 2)]), "limit of 1,000,000"),
    Limit("Rows: a key", 2000, f"{_LOAD} --key k r.csv",
          lambda n: "k\n" + "\U0001f600" * n, "2,000 characters"),
    Limit("A tag", 200, "headwater tag d TEXT", lambda n: "a" * n, "200 characters"),
    Limit("Rows: runs", 10_000, f"{_LOAD} --job j --run-column run r.csv",
          lambda n: "\n".join(["run", *make.names(n)]), "more than 10,000"),
    Limit("SQL: size", 64 * MIB, "ingest s.sql",
          lambda n: make.padded("", n, f"INSERT INTO t VALUES (1, '{_LINE[:-1]}');\n"), "64 MiB"),
    Limit("SQL: tokens in a script", 2_000_000, "ingest s.sql",
          lambda n: (make.long_query(99) + ";\n") * (n // 100),
          "limit of 2,000,000", step=100, slow=True),
    Limit("SQL: columns", 20_000, "ingest s.sql",
          lambda n: f"CREATE TABLE b AS SELECT {','.join(make.names(n))} FROM a", "of 20,000"),
    Limit("SQL: tokens", 300_000, "ingest s.sql", make.long_query, "limit of 300,000"),
    Limit("SQL: nesting", 100, "ingest s.sql",
          lambda n: "SELECT * FROM (" * n + "SELECT x FROM a" + ") t" * n, "sql_limit"),
    Limit("SQL: quoted code", 10, "ingest s.sql", make.quoted_code, "sql_limit"),
    Limit("SQL: loops", 50_000, "ingest s.sql", make.loop, "sql_variable", step=1000),
    Limit("Event: size", 64 * MIB, "ingest e.json", make.event_of, "limit of 64 MiB"),
    Limit("Event: nesting", 250, "ingest e.json",
          lambda n: make.event(make.nested(n - 3)), "250 levels"),
    Limit("Event: lists and objects", 4_000_000, "ingest e.json",
          lambda n: make.event(f"[{'[],' * (n - 5)}0]"), "limit of 4,000,000", slow=True),
    Limit("Spline: edges", 500_000, "ingest e.json",
          lambda n: make.spline(500, n // 500), "too_many_edges", step=500, slow=True),
    Limit("Spline: attributes", 5_000_000, "ingest e.json",
          lambda n: make.spline(1, 1000, n // 1000 - 3), "5,000,000", step=1000, slow=True),
    Limit("CDAP: nesting", 50, "ingest p.json", lambda n: make.cdap(make.avro(n, 1)), "50 levels"),
    Limit("CDAP: fields", 100_000, "ingest p.json",
          lambda n: make.cdap(make.avro(1, n)), "100,000 fields"),
]

REQUESTS = [
    Limit("HTTP: size", 64 * MIB, "lineage", make.event_of, "limit of 64 MiB"),
    Limit("HTTP: size, unpacked", 64 * MIB, "lineage",
          lambda n: make.packed(make.event_of(n, "b")), "limit of 64 MiB"),
    Limit("HTTP: nesting", 250, "lineage", lambda n: make.event(make.nested(n - 3)), "250 levels"),
    Limit("HTTP: events", 100_000, "lineage/batch",
          lambda n: f"[{','.join([make.event()] * n)}]", "limit of 100,000"),
]

BOMBS = [
    Bomb("YAML aliases", "ingest c.yaml", lambda: make.aliases(12, 10)),
    Bomb("YAML merges", "ingest c.yaml", lambda: make.aliases(12, 10, "{{<<: [{}]}}")),
    Bomb("YAML nesting", "ingest c.yaml", lambda: "datasets: " + make.nested(5_000_000)),
    Bomb("YAML aliases in dbt's settings", "ingest dbt",
         lambda: make.dbt(make.aliases(12, 10) + "name: p\nprofile: *top")),
    Bomb("YAML merges in dbt's settings", "ingest dbt",
         lambda: make.dbt(make.aliases(12, 10, "{{<<: [{}]}}"))),
    Bomb("TOML nesting", "ingest dir", lambda: {"headwater.toml": "a = " + make.nested(10**6)}),
    Bomb("TOML keys", "ingest dir", lambda: {"headwater.toml": "a." * 100_000 + "a = 1"}),
    Bomb("gzip", "rows r.csv.gz", lambda: make.packed("a" * 10**7) * 100),
    Bomb("zip", "rows r.xlsx", lambda: make.workbook([" " * 10**6] * 300)),
    Bomb("XML entities", "rows r.xlsx", lambda: make.workbook(
        [make.text_row("&e9;")],
        "<!DOCTYPE w [<!ENTITY e0 'a'>"
        + "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(9)) + "]>")),
    Bomb("XML nesting", "rows r.xlsx",
         lambda: make.workbook(["<a>" * 4_000_000, "</a>" * 4_000_000])),
    Bomb("A row of empty cells", "rows r.xlsx",
         lambda: make.workbook(["<row>", "<c/>" * 7_000_000, "</row>"])),
    Bomb("A repeated Parquet value", "rows r.parquet",
         lambda: make.parquet("a" * 10**6, 3000), "3000 rows"),
    Bomb("A line of commas", "rows r.csv", lambda: "a,b\n" + "1," * 15_000_000),
    Bomb("A quote that never ends", "rows r.csv", lambda: 'a,b\n1,"' + _LINE * 50_000),
    Bomb("JSON nesting in a row", "rows r.jsonl", lambda: f'{{"a":{make.nested(10**7)}}}'),
    Bomb("JSON nesting in an event", "ingest e.json", lambda: make.event(make.nested(10**7))),
    Bomb("An event of empty lists", "ingest e.json",
         lambda: make.event(f"[{'[],' * 20_000_000}0]")),
    Bomb("An event of secrets", "ingest e.json", lambda: make.event_of(32 * MIB, "?token=://a:@")),
    Bomb("Spline's shared types", "ingest e.json",
         lambda: make.spline(1, 1, 0, make.struct_types(30, 10))),
    Bomb("CDAP's shared records", "ingest p.json", lambda: make.cdap(make.avro(30, 10))),
    Bomb("SQL brackets", "ingest s.sql", lambda: "SELECT " + "(" * 1_000_000),
    Bomb("SQL blocks", "ingest s.sql", lambda: "BEGIN IF a THEN " * 20_000),
    Bomb("SQL structs", "ingest s.sql", lambda: "SELECT " + "STRUCT(" * 90 + "a" + ")" * 90),
    Bomb("SQL operators", "ingest s.sql",
         lambda: f"CREATE TABLE b AS SELECT {'x + ' * 50_000}x y FROM a"),
    Bomb("SQL in one statement", "ingest s.sql", lambda: "SELECT " + "1," * 15_000_000),
    Bomb("SQL dotted names", "ingest s.sql", lambda: "selct " + f"from {'a.' * 20_000}a " * 4),
    Bomb("SQL stars that double", "ingest s.sql", lambda: make.chained(40, "SELECT *, * FROM {0}")),
    Bomb("SQL joins that double", "ingest s.sql",
         lambda: make.chained(40, "SELECT * FROM {0} p, {0} q", "SELECT * FROM a")),
    Bomb("SQL unions that double", "ingest s.sql",
         lambda: make.chained(40, "FROM {0} UNION ALL FROM {0}", "SELECT * FROM a")),
    Bomb("SQL values that double", "ingest s.sql",
         lambda: make.chained(40, "SELECT x + x AS x FROM {0}")),
    Bomb("SQL structs that double", "ingest s.sql",
         lambda: make.chained(40, "SELECT STRUCT(x AS p, x AS q) AS x FROM {0}")),
]
# fmt: on


def measure(bench: Bench) -> Iterator[Result]:
    for limit in LIMITS:
        if not (limit.slow and bench.quick):
            yield at_and_beyond(limit, bench.environment)
    yield over_http(bench.environment)
    for bomb in BOMBS:
        yield set_off(bomb, bench.environment)


def at_and_beyond(limit: Limit, environment: dict[str, str]) -> Result:
    sizes = limit.bound, limit.bound + limit.step
    at, beyond = (_tried(limit.command, limit.content(each), environment) for each in sizes)
    faults = [at] if at.code or limit.message in at.output else []
    faults += [] if beyond.code in (0, 2) and limit.message in beyond.output else [beyond]
    return _result(limit.what, faults, f"at {limit.bound:,}: {_cost(at)}; beyond: {_cost(beyond)}")


def set_off(bomb: Bomb, environment: dict[str, str]) -> Result:
    outcome = _tried(bomb.command, bomb.content(), environment)
    sound = outcome.code in (0, 2) and bomb.message in outcome.output
    verdict = "refused" if outcome.code == 2 else "read"
    return _result(f"Bomb: {bomb.what}", [] if sound else [outcome], f"{verdict}: {_cost(outcome)}")


def over_http(environment: dict[str, str]) -> Result:
    """One server takes them all, and must outlive them."""
    faults = []
    with _capped([HEADWATER, "serve", "--port", "0"], environment, subprocess.DEVNULL) as serve:
        try:
            words = (word for line in serve.stdout or () for word in line.split())
            url = next(word for word in words if word.startswith("http")).rstrip("./,")
            for limit in REQUESTS:
                for size in (limit.bound + limit.step, limit.bound):
                    reply = _post(f"{url}/api/v1/{limit.command}", limit.content(size))
                    refused = reply.status_code in (400, 413) and limit.message in reply.text
                    if not (refused if size > limit.bound else reply.ok):
                        faults.append(
                            Outcome(reply.status_code, f"{limit.what}: {reply.text}", 0, 0)
                        )
        finally:
            serve.terminate()
        cost = _cost(_ended(serve))
    return _result("HTTP: size, nesting and events", faults, f"the server: {cost}")


def _post(url: str, body: Content) -> requests.Response:
    headers = {"Content-Encoding": "gzip"} if isinstance(body, bytes) else {}
    return requests.post(url, body, headers=headers, timeout=10 * SECONDS)


def _tried(command: str, content: Content, environment: dict[str, str]) -> Outcome:
    *words, name = command.split()
    program = (
        [HEADWATER, *words[1:]] if words[0] == "headwater" else [sys.executable, _READING, *words]
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        files = content if isinstance(content, dict) else {"": content}
        for inside, each in files.items():
            (path / inside).parent.mkdir(parents=True, exist_ok=True)
            (path / inside).write_bytes(each.encode() if isinstance(each, str) else each)
        last = str(content) if name == "TEXT" else path
        with _capped([*program, last], environment, subprocess.STDOUT) as process:
            return _ended(process)


def _capped(
    command: list[str | Path], environment: dict[str, str], errors: int
) -> "subprocess.Popen[str]":
    capped = [sys.executable, _SCRIPTS / "capped.py", str(MEMORY), str(SECONDS), *command]
    return subprocess.Popen(
        capped, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True
    )


def _ended(process: "subprocess.Popen[str]") -> Outcome:
    output, _, last = process.communicate()[0].rstrip().rpartition("\n")
    return Outcome(output=output, **json.loads(last))


def _cost(outcome: Outcome) -> str:
    return f"{outcome.seconds:.1f} s, {outcome.memory // MIB} MiB"


def _result(what: str, faults: list[Outcome], figures: str) -> Result:
    for each in faults:
        figures += f"; exit {each.code}: {' '.join(each.output[-200:].split())}"
    return Result(f"Faults. {what}", len(faults), Target("at most", 0), figures)
