import gzip
import json
from pathlib import Path

import pytest
from events import DB, copy, dataset, event
from headwater.catalog import InputError
from headwater.loaders.formats.event_files import head_of, holds_events, read_events
from headwater.loaders.formats.openlineage import event_message
from headwater.loaders.formats.tables.source import open_source
from headwater.loaders.naming import canonical, split_partition
from headwater.loaders.payloads import masked
from headwater.loaders.records import Name
from support import copy_job, declare, edges, names, write

EVENTS = [copy(1, "one", "a", "b"), copy(2, "twö", "b", "c")]
LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in EVENTS)
FORMS = {
    "lines": LINES.encode(),
    "crlf and blank lines": ("\r\n" + LINES.replace("\n", "\r\n\r\n")).encode("utf-8-sig"),
    "utf-16": LINES.encode("utf-16"),
    "gzip": gzip.compress(LINES.encode()),
    "array": json.dumps(EVENTS).encode(),
    "indented array": json.dumps(EVENTS, indent=2).encode(),
    "an element a line": ("[\n" + ",\n".join(map(json.dumps, EVENTS)) + "\n]").encode(),
    "an element a line, from the first": (
        "[" + ",\n".join(map(json.dumps, EVENTS)) + "\n]"
    ).encode(),
    "one after another": "".join(json.dumps(each, indent=1) for each in EVENTS).encode(),
}


def read(path, skip=None):
    with open_source(path) as source:
        return list(read_events(source, None, None, None, skip))


@pytest.mark.parametrize("form", FORMS)
def test_every_layout_gives_the_same_messages(tmp_path, form):
    path = tmp_path / "events.log"
    path.write_bytes(FORMS[form])
    assert holds_events(head_of(path))
    assert read(path) == list(map(event_message, EVENTS))


def test_a_log_that_begins_with_a_comment_is_still_known(tmp_path):
    assert holds_events(head_of(write(tmp_path / "events.log", "# rotated\n" + LINES)))


def test_a_table_with_a_column_of_event_times_is_no_file_of_events():
    assert not holds_events('{"eventTime": "2026-01-01", "job": "cook", "runId": 3}\n' * 3)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"eventTime": "yesterday"}, "`eventTime` is 'yesterday', which is not a time"),
        ({"eventTime": "0001-01-01T00:00:00Z"}, "which is not a time"),
        ({"eventTime": None}, "`eventTime` is missing"),
        ({"eventType": "COMPLETED"}, "Did you mean 'COMPLETE'"),
        ({"job": None}, "`job` is missing"),
        ({"run": {}}, "`run.runId` is missing"),
        ({"inputs": {"name": "a"}}, "`inputs` is an object. Make it a list"),
        ({"outputs": [{"namespace": "x"}]}, r"`outputs\[0\].name` is missing"),
        ({"deep": json.loads("[" * 300 + "]" * 300)}, "nested more than 250"),
    ],
)
def test_a_bad_event_is_named_by_its_line(tmp_path, change, problem):
    path = tmp_path / "events.jsonl"
    path.write_text(LINES + json.dumps(EVENTS[0] | change) + "\n" + LINES)
    with pytest.raises(InputError, match=f"events.jsonl line 3: .*{problem}.*--skip-bad"):
        read(path)
    skipped = []
    assert (len(read(path, skipped.append)), len(skipped)) == (4, 1)


def test_a_bad_event_in_an_array_is_named_by_the_line_that_it_begins_on(tmp_path):
    first = json.dumps(EVENTS[0], indent=2)
    path = write(tmp_path / "events.json", f'[\n{first},\n{{"job": 1}}]')
    with pytest.raises(InputError, match=f"line {first.count(chr(10)) + 3}: `eventTime`"):
        read(path)
    write(path, f'[\n{first},\n{{"job": oops}}]')
    with pytest.raises(InputError, match=r"It is not JSON: expecting value at column 9\.$"):
        read(path, print)


def test_harmless_departures_are_accepted(tmp_path):
    path = write(
        tmp_path / "e.json",
        r"""{"eventTime": "2026-03-01T10:00:00.123456789", "eventType": "complete", "inputs": null,
        "run": {"runId": 17, "facets": {"x": {"mean": NaN, "half": "\ud83d", "n": 1e999}}},
        "job": {"name": "j", "facets": null}, "outputs": [{"name": "b", "namespace": ""}]}""",
    )
    [body] = (each.body for each in read(path))
    assert body["run"] == {
        "runId": "17",
        "facets": {"x": {"mean": None, "half": "\ufffd", "n": None}},
    }
    assert body["outputs"] == [{"name": "b", "namespace": "default"}]


def test_a_bad_event_stops_the_whole_ingest_unless_it_is_skipped(cli, catalog):
    write("in/a.jsonl", LINES)
    write("in/b.jsonl", '{"eventTime": "2026-\n' + json.dumps(copy(3, "three", "c", "d")))
    write("in/notes.json", '{"about": "nothing"}')
    assert "b.jsonl line 1: It is not JSON" in cli("ingest in", code=2).output
    assert "3 new events (1 skipped)" in cli("ingest in --skip-bad --dry-run").output
    assert catalog.ingests() == []
    assert "Warning: Skipped in/b.jsonl line 1" in cli("ingest in --skip-bad").stderr
    Path("in/a.jsonl").unlink()
    assert "Nothing has changed" in cli("ingest in --skip-bad").output
    assert names(catalog.trace("d")) == ["d", "c", "b", "a"]


def test_events_come_through_a_pipe_and_the_namespace_only_fills_blanks(cli, catalog):
    blank = event("COMPLETE", 1, "j", [dataset("a", namespace="")], ["b"])
    cli("ingest - --namespace mine", input=gzip.compress(json.dumps(blank).encode()))
    assert [each["namespace"] for each in catalog.trace("b")["nodes"]] == [DB, "mine"]


def test_spellings_meet_across_loaders_and_a_user_can_part_them(cli, catalog):
    declare(catalog, copy_job("declared", "raw", "a", {"x": ["x"]}), namespace="postgresql://DB")
    catalog.receive(EVENTS)
    assert names(catalog.trace("c", column="x")) == ["c.x", "b.x", "a.x", "raw.x"]
    assert [each["why"] for each in catalog.aliases()] == ["spelling"]
    cli(f"alias postgresql://DB/a {DB}/a --remove")
    catalog.receive([copy(9, "one", "a", "b")])
    assert names(catalog.trace("c")) == ["c", "b", "a"]


def test_a_mapping_of_namespaces_applies_backwards(catalog):
    tunnel = event(
        "COMPLETE", 0, "j", ["raw"], [dataset("a", namespace="postgres://localhost:15432")]
    )
    catalog.ingest(write("events.json", json.dumps([tunnel, *EVENTS])))
    assert edges(catalog.trace("b")) == {("a", "b")}
    write("headwater.toml", f'[namespaces]\n"postgres://localhost:15432" = "{DB}"')
    ingest = catalog.ingest("events.json")["ingest"]
    assert edges(catalog.trace("b")) == {("raw", "a"), ("a", "b")}
    catalog.undo(ingest)
    assert catalog.aliases() == []


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        (("s3a://b", "/k/"), ("s3://b", "k"), True),
        (("s3://b/dir", "k"), ("s3://b", "dir/k"), True),
        (("file:/tmp", "x"), ("file://localhost", "/tmp/x"), True),
        (("hdfs://nn", "/x"), ("hdfs://nn:8020", "/x"), True),
        (("aws:glue:eu:1", "Db.T"), ("arn:aws:glue:eu:1", "table/db/t"), True),
        (("redshift://c.eu:5439", "DEV.T"), ("redshift://c.eu", "dev.t"), True),
        (("postgres://h:5432", "T"), ("postgres://h:5432", "t"), False),
        (("postgres://h:5433", "t"), ("postgres://h", "t"), False),
        (("abfss://one@acct", "x"), ("abfss://two@acct", "x"), False),
        (("snowflake://a", 'D."t"'), ("snowflake://a", 'D."T"'), False),
        (("file", "x"), ("file", "/x"), False),
        (("default", "T"), ("default", "t"), False),
    ],
)
def test_spellings(a, b, same):
    assert (canonical(Name(*a)) == canonical(Name(*b))) == same


@pytest.mark.parametrize(
    ("path", "table", "partition"),
    [
        ("/t/y=1/m=2/", "/t", "y=1/m=2"),
        ("t/y=1/data.parquet", "t", "y=1"),
        ("t/part-00001-ab.snappy.parquet", "t", None),
        ("land/dt=1/orders.csv", "land/orders.csv", "dt=1"),
        ("t/dt=1/000000_0", "t", "dt=1"),
        ("t/*.csv", "t", None),
        ("env=prod/t/orders.csv", "env=prod/t/orders.csv", None),
        ("/y=1", "/y=1", None),
    ],
)
def test_partitions(path, table, partition):
    assert split_partition(Name("s3://b", path)) == (Name("s3://b", table), partition)


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("mysql://me:p@ss@h:3306/db", "mysql://me:*****@h:3306/db"),
        (
            "jdbc:sqlserver://h;user=a;Password={x;y};db=b",
            "jdbc:sqlserver://h;user=a;Password=*****;db=b",
        ),
        ("jdbc:oracle:thin:scott/tiger@h:1521", "jdbc:oracle:thin:scott/*****@h:1521"),
        ("jdbc:postgresql://h/d?password=x:s.t", "jdbc:postgresql://h/d?password=*****:s.t"),
        ("s3a://KEY:se/cret@bucket/a@b", "s3a://KEY:*****@bucket/a@b"),
        (
            "x://h?api_key=1&X-Amz-Security-Token=2",
            "x://h?api_key=*****&X-Amz-Security-Token=*****",
        ),
        ("x://h;password=two words;db=b", "x://h;password=*****;db=b"),
        ("http://h:8080/people/a@b", "http://h:8080/people/a@b"),
        ("https://h/f?sv=1&sig=abc", "https://h/f?sv=1&sig=*****"),
        ('database.password=a"b', "database.password=*****"),
        ("http://h:8080?mail=a@b", "http://h:8080?mail=a@b"),
        ("abfss://box@acct/password", "abfss://box@acct/password"),
    ],
)
def test_passwords_are_masked_and_nothing_else(given, kept):
    assert json.loads(masked(json.dumps([given]).encode())) == [kept]


def test_a_name_that_looks_like_a_setting_is_left_alone():
    assert masked(b'{"name":"secret=a"}') == b'{"name":"secret=a"}'


def test_undo_keeps_the_events_and_the_mappings_that_a_later_ingest_needs(catalog):
    write("headwater.toml", f'[namespaces]\n"replica" = "{DB}"')
    replica = [dataset("b", namespace="replica")]
    readers = [event("COMPLETE", 5, each, replica, [each]) for each in ("first", "second")]
    first = catalog.receive([EVENTS[0], readers[0]])["ingest"]
    second = catalog.receive([EVENTS[0], readers[1]])["ingest"]
    catalog.undo(first)
    assert names(catalog.trace("a", down=True)) == ["a", "b", "second"]
    catalog.undo(second)
    assert catalog.query("MATCH (n:Name) RETURN n.name") == []
