"""Rows and parameters of routines, judged by the lineage that they give."""

import pytest
from headwater.loaders.records import Column, Job, Name, Script, Table, Write
from headwater.loaders.sql import batch
from headwater.loaders.sql.binding import what_if
from headwater.loaders.sql.model import Alteration

SCHEMA = {"u": "id email n", "v": "id email", "a": "id email"}
TRIGGER = "create trigger t after insert on u for each row execute function f();"
COPY = "insert into a(email) values (NEW.email);"


def function(code):
    heading = "create function f() returns trigger language plpgsql"
    return f"{heading} as $$ begin {code} return NEW; end $$;"


class Read:
    def __init__(self, sql, dialect="postgres", schema=SCHEMA):
        def lookup(wants):
            spell = str.upper if dialect == "oracle" else str
            return {
                x: Table(x.name, tuple(map(Column, spell(columns).split())), True)
                for x in wants
                if (columns := schema.get(x.name.name.lower()))
            }

        script = Script(Name("jobs", "j"), sql, "j.sql", "db", dialect)
        (self.analysis,) = batch.analyse_all([script], lookup)
        (job,) = (each for each in self.analysis.records if isinstance(each, Job))
        self.gaps = [each.code for each in job.gaps]
        self.uses = {f"{each.dataset.name}.{each.column}".lower() for each in job.uses}
        self.edges = {
            f"{edge.source.name}.{edge.column}>{write.dataset.name}.{edge.target}".lower()
            for write in self.analysis.records
            if isinstance(write, Write)
            for edge in write.edges or ()
            if edge.target and not edge.influence
        }

    def dropping(self, table, column):
        found = what_if(self.analysis.reading, [Alteration(Name("db", table), column, "drop")])
        return found[0].effect


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("postgres", function(COPY) + TRIGGER),
        ("postgres", TRIGGER + function(COPY)),
        ("postgres", function(COPY) + f"do $$ begin {TRIGGER} end $$"),
        ("postgres", function("update a set email = old.email;") + TRIGGER),
        (
            "postgres",
            function("insert into a(email) select email from fresh;")
            + TRIGGER.replace("for each row", "referencing new table as fresh"),
        ),
        ("mysql", f"create trigger t after insert on `u` for each row {COPY}"),
        ("sqlite", f"create trigger t after insert on u begin {COPY} end;"),
        (
            "oracle",
            "create trigger t after insert on u referencing new as x for each row "
            "begin insert into a(email) values (:x.email); end;",
        ),
        (
            "postgres",
            "do $$ declare r record; begin for r in select * from u loop "
            "insert into a(email) values (r.email); end loop; end $$",
        ),
        (
            "postgres",
            "do $$ begin for r in select email e from u loop for s in select r.e f loop "
            "insert into a(email) values (s.f); end loop; end loop; end $$",
        ),
        (
            "oracle",
            "declare cursor c is select * from u; begin for r in c loop "
            "insert into a(email) values (r.email); end loop; end;",
        ),
    ],
)
def test_a_rows_field_is_a_column(dialect, sql):
    read = Read(sql, dialect)
    assert (read.edges, read.gaps) == ({"u.email>a.email"}, [])
    spell = str.upper if dialect == "oracle" else str
    assert read.dropping(spell("u"), spell("email")) == "breaks"
    assert read.dropping(spell("u"), spell("n")) in ("safe", "changes")


@pytest.mark.parametrize(
    "sql",
    [
        function("if tg_op = 'x' and new.email <> old.email then null; end if;") + TRIGGER,
        function("raise notice '%', new.email;") + TRIGGER,
        function("x := new.email;") + TRIGGER,
        function("new.email := 'x';") + TRIGGER,
        function("") + TRIGGER.replace("insert", "update of id, email"),
        function("") + TRIGGER.replace("execute", "when (new.email is null) execute"),
        "do $$ begin for r in select * from u loop if r.email then null; end if; end loop; end $$",
    ],
)
def test_a_field_outside_a_statement_counts(sql):
    read = Read(sql)
    assert (read.dropping("u", "email"), read.gaps) == ("breaks", [])


def test_setting_a_field_writes_its_column():
    assert Read(function("new.n = length(new.email);") + TRIGGER).edges == {"u.email>u.n"}
    mysql = "create trigger t before insert on u for each row set new.n = new.id, new.email = ''"
    assert Read(mysql, "mysql").edges == {"u.id>u.n"}


def test_a_function_serves_each_of_its_triggers():
    read = Read(function(COPY) + TRIGGER + TRIGGER.replace("on u", "on v"))
    assert read.edges == {"u.email>a.email", "v.email>a.email"}


@pytest.mark.parametrize(
    ("code", "edges"),
    [
        ("insert into a values (new.*);", {"v.id>a.id", "v.email>a.email"}),
        ("insert into a select new.*;", {"v.id>a.id", "v.email>a.email"}),
        ("insert into a(email) values (to_jsonb(new));", {"v.id>a.email", "v.email>a.email"}),
    ],
)
def test_a_whole_row(code, edges):
    assert Read(function(code) + TRIGGER.replace("on u", "on v")).edges == edges


def test_a_trigger_and_its_function_apart_are_gaps():
    assert Read(function(COPY)).gaps == ["sql_trigger"]
    assert Read(function("if new.n then null; end if;")).gaps == ["sql_trigger"]
    alone = Read(TRIGGER)
    assert (alone.gaps, alone.dropping("u", "email")) == (["sql_trigger"], "unknown")


def sql_function(body):
    return f"create function g(n int, p int) returns setof int language sql as $$ {body} $$"


@pytest.mark.parametrize(
    ("body", "uses", "edges"),
    [
        ("select n from u", {"u.n"}, set()),
        ("select id from u where id = p and id = g.n", {"u.id"}, set()),
        ("select n from v", set(), set()),
        ("insert into a(id) values (n)", {"a.id"}, set()),
        ("insert into a(id) select n + p from u", {"a.id", "u.n"}, {"u.n>a.id"}),
        ("update u set id = n + p", {"u.id", "u.n"}, {"u.n>u.id"}),
        ("delete from u where n = p", {"u.n"}, set()),
    ],
)
def test_a_column_wins_over_a_parameter_in_sql(body, uses, edges):
    read = Read(sql_function(body))
    assert (read.uses, read.edges, read.gaps) == (uses, edges, [])


def test_a_parameter_takes_the_place_of_a_dropped_column():
    read = Read(sql_function("select n from u"))
    assert (read.dropping("u", "n"), read.dropping("u", "id")) == ("changes", "safe")


def test_a_column_wins_in_oracle_and_a_variable_in_mysql():
    sql = "create procedure p(n int) {} begin insert into a(id) select n from u; end;"
    assert Read(sql.format("is"), "oracle").edges == {"u.n>a.id"}
    assert Read(sql.format(""), "mysql").edges == set()


def test_no_column_is_inferred_from_a_parameter():
    records = Read(sql_function("select id from u where id = p"), schema={}).analysis.records
    assert "p" not in [x.name for each in records for x in getattr(each, "columns", None) or ()]
