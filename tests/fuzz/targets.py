"""Every parser of ours: its sound inputs, how to damage one, and how to read the result.

A reader takes what `damage` gave. It may raise a `HeadwaterError`, and nothing else.
"""

import gzip
import io
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from cdap.samples import EVERY_FORM
from headwater.catalog.front.project import project_of
from headwater.catalog.front.readers import Readers
from headwater.catalog.front.sources import gather
from headwater.catalog.front.templates import typed
from headwater.catalog.questions.impact.conditions import Change
from headwater.catalog.server import bodies, parameters, spool_file
from headwater.catalog.store.facts.statements import decode, statements_of
from headwater.catalog.store.transfer import file as export_file
from headwater.loaders.formats import events
from headwater.loaders.formats.rows import RowFile, key_as_stored
from headwater.loaders.formats.tables import open_table
from headwater.loaders.naming import canonical
from headwater.loaders.records import Dataset, Name, Script
from headwater.loaders.sql.batch import analyse_all
from headwater.loaders.sql.live.address import parse_url
from headwater.loaders.times import format_time, parse_time
from sql.binding.cases import analysed, findings

from . import samples
from .mutations import as_json, as_yaml, raw, text, words, zipped

DIALECTS = [None, "bigquery", "clickhouse", "duckdb", "mysql", "oracle", "postgres", "snowflake"]
DIALECTS += ["spark", "tsql"]


class Target(NamedTuple):
    samples: Callable[[], list[Any]]
    damage: Callable[..., Any]
    read: Callable[[Any], object]
    cases: int = 40  # for each seed


def sendable(value):
    """Neo4j takes only text that has a UTF-8 form, and integers of 64 bits."""
    if isinstance(value, str):
        value.encode()
    elif isinstance(value, int):
        assert -(2**63) <= value < 2**63
    elif is_dataclass(value):
        sendable([getattr(value, each.name) for each in fields(value)])
    elif isinstance(value, list | tuple):
        for each in value:
            sendable(each)


def storable(records):
    """Each is stored, and is the same when it is read back."""
    sendable(records)
    for statement in statements_of(records, "source"):
        assert decode(statement.kind, statement.body) == statement.record
        sendable(list(map(canonical, statement.names)))


def told(messages):
    stories = defaultdict(list)
    for each in messages:
        stories[each.story].append(each)
    for story in stories.values():
        needed = stories.get(story[0].needs, [])
        facts = events.tell(story, needed).facts
        storable([record for _, record in facts])
        sendable([format_time(at) for at, _ in facts])
        events.facets(story, needed, 2**62)


def ingested(path, dialect=None):
    """All that `ingest` does with a file, short of Neo4j."""
    found = gather([Path(path)], Readers(dialect=dialect))
    records = [each.record for source in found.sources() for each in source.statements]
    storable(records)
    told(found.messages)
    scripts = [each for each in records if isinstance(each, Script)]
    for analysis in analyse_all(scripts, lambda _: {}):
        storable([analysis.reading, *analysis.records])


def saved(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def ingest(name):
    return lambda content: ingested(saved(name, content))


def load(name):
    """All that `rows load` does with a file, short of Neo4j."""

    def read(content):
        with open_table(saved(name, content)) as table:
            storable([Dataset(Name("n", "d"), table.columns)])
            sendable([table.headers, table.sheet])
            options = {"pointers": (), "run_column": None, "omit": (), "keys_only": False}
            sendable(list(RowFile(table, key=table.headers[:2], **options).chunks()))

    return read


def as_lines(values, chance):
    if chance.random() < 0.2:
        return as_json(values, chance)
    chosen = chance.choice(values)
    return b"\n".join(as_json(e, chance) if e is chosen else json.dumps(e).encode() for e in values)


def one_file(files, chance):
    chosen = chance.choice([*files, *["target/manifest.json"] * 4])
    damaged = (as_json if chosen.endswith(".json") else as_yaml)(files[chosen], chance)
    return {name: json.dumps(each).encode() for name, each in files.items()} | {chosen: damaged}


def dbt_project(files):
    for name, content in files.items():
        saved(name, content)
    ingested(".")


def project_file(content):
    project = project_of(saved("headwater.toml", content).parent)
    sendable([project, *project.mappings.items()])


def script(case):
    dialect, content = case
    ingested(saved("job.sql", content), dialect)


def lineage(case):
    """With tables that it knows, and then with changes to them."""
    dialect, sql = case
    analysis = analysed(sql.encode(errors="replace").decode(), dialect)
    storable([analysis.reading, *analysis.records])
    sendable(findings(analysis, "drop t.a", "rename u.k j", "retype typed.n TEXT"))


def as_body(events, chance):
    content = as_json(events, chance)
    return (
        (True, raw(gzip.compress(content, mtime=0), chance))
        if chance.random() < 0.3
        else (False, content)
    )


def body(case):
    packed, content = case
    values = bodies._parse(bodies._unpack(io.BytesIO(content)) if packed else content)
    told([events.message_of(e, None) for e in (values if isinstance(values, list) else [values])])


KINDS = ("text", "texts", "pairs", "flag", "count", "seconds")
QUERY = "text=a&texts=b&pairs=a=b&pairs=n:=[1,{}]&flag=true&count=10&seconds=1.5"


def query_string(query):
    pairs = parse_qsl(query.encode(errors="replace").decode(), keep_blank_values=True)
    given = parameters.arguments([parameters.Parameter(e, "", e) for e in KINDS], pairs)
    typed(given.get("pairs", {}).items(), "param=")


def spools():
    messages = [events.message_of(each, None) for each in samples.openlineage()[0]]
    return [spool_file.HEADER + spool_file.encode(messages)]


def spool(content):
    told(spool_file.read(saved("spool", content)))


@cache
def exported():
    """A real export's header, with its first line and its last."""
    with export_file.opened(Path(__file__).parents[1] / "transfer" / "format_1.jsonl.gz") as reader:
        first, *_, last = (line[:2] for line in reader.lines())
        return reader.header, [first, last]


def exports():
    header, lines = exported()
    writer = export_file.Writer(packed := io.BytesIO(), header, packed=True)
    for line in lines:
        writer.add(*line)
    writer.finish()
    return [packed.getvalue(), gzip.decompress(packed.getvalue())]


def as_export(content, chance):
    packed = content.startswith(b"\x1f")
    return raw(content, chance) if packed else text(content.decode(), chance)


def export(content):
    """Whatever gets past the checksum is what was written."""
    with export_file.opened(saved("export", content)) as reader:
        assert [(kind, item) for kind, item, _ in reader.lines()] == exported()[1]


def url(text):
    address = parse_url(text)  # nothing connects
    sendable([address.namespace, address.shown()])


def given(*values):
    return lambda: list(values)


TIMES = given("2026-03-01", "2026-03-01T14:30:00.5+01:00", "0001-01-01T00:00Z", "2d", "12 w ago")
SETTINGS = 'name = "shop"\ndialect = "duckdb"\nschema = "s"\n[namespaces]\n"a://b" = "a://c"\n'

TARGETS = {
    "catalog file, YAML": Target(samples.catalog_files, as_yaml, ingest("c.yaml")),
    "catalog file, JSON": Target(samples.catalog_files, as_json, ingest("c.json")),
    "headwater.toml": Target(given(SETTINGS), text, project_file, 100),
    "CSV": Target(samples.delimited, text, load("rows.csv"), 100),
    "JSON Lines": Target(given(samples.ROWS), as_lines, load("rows.jsonl"), 100),
    "Excel": Target(samples.workbooks, zipped, load("rows.xlsx"), 15),
    "Parquet": Target(samples.parquet_files, raw, load("rows.parquet")),
    "OpenLineage": Target(samples.openlineage, as_lines, ingest("events.jsonl")),
    "Spline": Target(samples.spline, as_lines, ingest("spline.json"), 20),
    "CDAP": Target(given(*EVERY_FORM), as_json, ingest("cdap.json"), 20),
    "dbt": Target(samples.dbt_projects, one_file, dbt_project, 15),
    "SQL script": Target(
        samples.scripts, lambda e, c: (e[0] or c.choice(DIALECTS), text(e[1], c)), script
    ),
    "SQL lineage": Target(
        samples.statements, lambda e, c: (c.choice(DIALECTS), words(e, c)), lineage
    ),
    "query log": Target(samples.query_logs, as_lines, ingest("log.jsonl"), 20),
    "HTTP body": Target(samples.openlineage, as_body, body, 20),
    "HTTP parameters": Target(given(QUERY), words, query_string, 100),
    "spool": Target(spools, raw, spool, 20),
    "export": Target(exports, as_export, export, 100),
    "database URL": Target(
        lambda: [each for each in samples.constants("live/test_urls.py") if "://" in each],
        words,
        url,
        200,
    ),
    "time": Target(TIMES, words, lambda text: format_time(parse_time(text)), 300),
    "--change": Target(given("rename:b", "retype:DECIMAL(10,2)", "drop"), words, Change.parse),
    "--key": Target(given('["a", 1.5]', "a,b"), words, lambda text: key_as_stored(text, 2), 100),
}
