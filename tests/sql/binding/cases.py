"""Binds a script against a few small tables, and writes what it finds as short text."""

from headwater.loaders.records import Column, Dataset, Job, Name, Script, Table, Write
from headwater.loaders.sql.binding import analyse, outline, what_if
from headwater.loaders.sql.model import Alteration

SCHEMA = {
    "t": "k INT, a INT, b INT",
    "u": "k INT, c INT",
    "w": "x INT, y INT",
    "typed": "n INT, d DECIMAL(10,2), s VARCHAR(20), day DATE, ok BOOLEAN, list INT[]",
    "nest": "id INT, s STRUCT, s.p INT, s.q INT",
}


def name(text):
    return Name("db", text)


def table(text, columns):
    pairs = (each.split(" ") for each in columns.split(", "))
    found = (Column(n, type, parent=n.rpartition(".")[0] or None) for n, type in pairs)
    return Table(name(text), tuple(found), True)


def analysed(sql, dialect="duckdb", schema=SCHEMA, **options):
    script = Script(name("job"), sql, "job.sql", "db", dialect, **options)
    known = [table(*each) for each in schema.items()]
    tables = {
        want: each
        for want in outline(script).wants
        for each in known
        if each.name == want.name
        or (want.any_case and each.name.name.lower() == want.name.name.lower())
    }
    return analyse(script, tables)


def records(analysis, kind):
    return [each for each in analysis.records if isinstance(each, kind)]


def job(analysis):
    return records(analysis, Job)[0]


def writes(analysis):
    return {each.dataset.name: each for each in records(analysis, Write)}


def datasets(analysis):
    return {each.dataset.name: each for each in records(analysis, Dataset)}


def uses(analysis):
    return {f"{each.dataset.name}.{each.column}" for each in job(analysis).uses}


def codes(analysis):
    return [each.code for each in job(analysis).gaps]


def edges(analysis):
    """`t.a>x` for a value, `t.a>filter` for the rows, `t.a>window:x`; `?` marks the inexact."""
    return {
        f"{edge.source.name}.{edge.column or '*'}>"
        + (":".join(filter(None, (edge.influence, edge.target))) or "*")
        + "?" * (not edge.exact)
        for write in writes(analysis).values()
        for edge in write.edges or ()
    }


def findings(analysis, *changes):
    """Each change is like `drop t.a` or `retype t.a TEXT`."""
    alterations = []
    for each in changes:
        kind, subject, *to = each.split(" ", 2)
        dataset, _, column = subject.partition(".")
        alterations.append(Alteration(name(dataset), column or None, kind, *to))
    return what_if(analysis.reading, alterations)
