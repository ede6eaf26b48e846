"""Each case in scripts.txt is a dialect and a title, a script, and what is read from it."""

import random
import sys
from pathlib import Path

import pytest
from headwater.loaders.records import Name, Script
from headwater.loaders.sql.text import parse_script, parsing
from sqlglot import ErrorLevel, exp

CASES = {}
for case in ("\n" + (Path(__file__).parent / "scripts.txt").read_text()).split("\n==== ")[1:]:
    title, _, rest = case.partition("\n")
    CASES[title] = rest.split("\n----\n")


def parse(text, dialect=None, first_line=1):
    return parse_script(
        Script(Name("jobs", "j"), text, "f.sql", "db", dialect, first_line=first_line)
    )


def dialect_in(title):
    return None if title.startswith("default") else title.split()[0]


def summary(statement):
    sql = statement.tree and statement.tree.sql(unsupported_level=ErrorLevel.IGNORE)
    code = statement.problem and f"!{statement.problem.code}"
    return " ".join(filter(None, [str(statement.line), code, sql]))


def codes(text, dialect=None):
    return [each.problem and each.problem.code for each in parse(text, dialect)]


@pytest.mark.parametrize("title", CASES)
def test_script(title, caplog):
    text, expected = CASES[title]
    assert [summary(each) for each in parse(text, dialect_in(title))] == expected.strip().split(
        "\n"
    )
    assert not caplog.records


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_lines_are_those_of_the_file(newline):
    text = (
        "-- note\nDO $$ BEGIN\nSELECT 'a\nb', /* c\n */ x\nFROM t GROUP\nBY y;\nSELECT )(; END $$"
    )
    good, bad = parse(text.replace("\n", newline), "postgres", first_line=11)
    lines = {each.name: good.line_of(each) for each in good.tree.find_all(exp.Column, exp.Table)}
    assert (good.line, lines) == (13, {"x": 15, "t": 16, "y": 17})
    assert bad.problem.at == "f.sql:18"


def test_a_gap_names_a_dialect_only_when_none_was_given():
    assert "--dialect tsql" in parse("SELECT TOP 3 [a b] FROM t")[0].problem.message
    assert "--dialect" not in parse("SELECT TOP 3 [a b] FROM t", "postgres")[0].problem.message


def test_a_template_gap_gives_the_cure():
    assert "dbt compile" in parse("SELECT a FROM {{ ref('t') }}")[0].problem.message


@pytest.mark.parametrize(
    "dialect", [None, "postgres", "mysql", "tsql", "snowflake", "bigquery", "oracle", "duckdb"]
)
def test_bind_parameters_are_never_columns(dialect):
    binds = ["?", ":name", "$1", "%s", "%(x)s", "@x", "${x}"]
    (statement,) = parse("SELECT a FROM t WHERE " + " OR ".join(f"a = {x}" for x in binds), dialect)
    assert statement.problem is None
    assert {column.name for column in statement.tree.find_all(exp.Column)} == {"a"}


def test_nesting_meets_its_limit():
    usual = sys.getrecursionlimit()
    assert codes("SELECT * FROM (" * 100 + "SELECT 1" + ") t" * 100) == [None]
    assert codes("SELECT " + "(" * 101 + "1" + ")" * 101 + "; SELECT 1") == ["sql_limit", None]
    assert codes("SELECT " + "NOT " * 5000 + "a") == ["sql_limit"]
    assert sys.getrecursionlimit() == usual


def test_backtracking_meets_its_limit():
    assert codes("SELECT " + "STRUCT(" * 40 + "a" + ")" * 40) in (["sql_limit"], [None])


def test_length_meets_its_limit(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_TOKENS", 10)
    assert codes("SELECT a, b, c, d, e, f, g; SELECT a") == ["sql_limit", None]


def test_long_chains_are_ordinary():
    assert codes(" UNION ALL ".join(["SELECT a FROM t"] * 1500)) == [None]
    assert codes("SELECT 1 FROM t WHERE " + " AND ".join(["a"] * 3000)) == [None]


def test_a_dump_is_sampled_but_keeps_what_is_not_a_literal():
    rows = "(1, 'it''s', NULL, now()),\n" * 20_000
    (statement,) = parse(f"INSERT INTO t VALUES {rows}((SELECT a FROM s), '', 0, 0)")
    assert len(statement.tree.expression.expressions) == 21
    assert statement.line_of(statement.tree.find(exp.Column)) == 20_001
    assert len(parse("INSERT INTO t VALUES (1, 'a');\n" * 2000 + "SELECT 1")) == 21


def test_damaged_scripts_never_raise(caplog):
    chance = random.Random(6)
    scraps = [
        *"'\"`();,$\\[",
        "/*",
        "$$",
        "{{",
        "{%",
        "\nGO\n",
        " END ",
        " BEGIN ",
        " INTO ",
        " AS ",
    ]
    for _ in range(400):
        title = chance.choice(list(CASES))
        words = CASES[title][0].split(" ")
        start = chance.randrange(len(words))
        words = words[start * chance.randrange(2) : start + chance.randint(1, 30)][-60:]
        for _ in range(chance.randint(0, 3)):
            words[chance.randrange(len(words))] = chance.choice([*scraps, *words, ""])
        for statement in parse(" ".join(words), dialect_in(title) or "duckdb"):
            assert statement.tree is not None or statement.problem is not None
    assert not caplog.records
