import pytest
from headwater.loaders.records import Name, Script, Table
from headwater.loaders.sql.text import parse_script


def read(text, file="m.sql", **more):
    script = Script(Name("jobs", "j"), text, file, "db", "postgres", **more)
    return [(each.line, each.text) for each in parse_script(script)]


@pytest.mark.parametrize(
    ("up", "down"),
    [
        ("-- +goose Up", "-- +goose Down"),
        ("-- migrate:up", "-- migrate:down transaction:false"),
        ("-- +migrate Up", "--+migrate down notransaction"),
        ("# --- !Ups", "# --- !Downs"),
        ("-- Up Migration", "-- Down Migration"),
        ("-- migrate:up", "-- //@UNDO"),
        ("-- migrate:up", "---- create above / drop below ----"),
    ],
)
def test_a_rollback_is_skipped_up_to_the_next_migration(up, down):
    text = f"{up}\nSELECT 1\n{down}\nDROP TABLE 't;\n{up}\nSELECT 2;\n{down}\nDROP TABLE u"
    assert read(text) == [(2, "SELECT 1"), (6, "SELECT 2")]


@pytest.mark.parametrize(
    "text", ["-- down", "-- +goose Downstream", "SELECT '\n-- migrate:down\n';"]
)
def test_what_only_looks_like_a_marker_skips_nothing(text):
    assert read(f"{text}\nSELECT 2")[-1][1] == "SELECT 2"


@pytest.mark.parametrize(
    "file", ["m/2_x.down.sql", "m/2/down.sql", "x.rollback.sql", "U2__x.sql", "m/U2.1__x.sql"]
)
def test_a_rollback_file_is_skipped(file):
    assert read("DROP TABLE t", file) == []


@pytest.mark.parametrize("file", ["2_drill_down.sql", "down/a.sql", "V2__x.sql", "2_x.up.sql"])
def test_other_files_are_read(file):
    assert read("SELECT 1", file) == [(1, "SELECT 1")]


def test_a_model_may_have_any_name():
    assert read("SELECT 1", "down.sql", target=Table(Name("db", "down"))) == [(1, "SELECT 1")]
