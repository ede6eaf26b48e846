"""Uses and type changes, and a comparison of our verdicts with what a database does."""

import re
from datetime import date
from decimal import Decimal

from .cases import analysed, findings

NUMBERS, DAYS = ("1", "7", "10", "25"), ("2024-01-31", "2024-02-09", "2023-12-01")

# The old type, the new one, and values that both can take.
CHANGES = [
    ("INT", "BIGINT", NUMBERS),
    ("INT", "DECIMAL(18,2)", NUMBERS),
    ("INT", "FLOAT8", NUMBERS),
    ("INT", "TEXT", NUMBERS),
    ("INT", "BOOLEAN", ("0", "1")),
    ("DECIMAL(10,2)", "DECIMAL(18,4)", ("1.25", "7.50", "10.00")),
    ("DECIMAL(10,2)", "FLOAT8", ("1.25", "7.50", "10.00")),
    ("DECIMAL(10,2)", "INT", ("1.25", "7.50", "10.00")),
    ("VARCHAR(20)", "TEXT", NUMBERS),
    ("TEXT", "INT", NUMBERS),
    ("TEXT", "DATE", DAYS),
    ("DATE", "TIMESTAMP", DAYS),
    ("DATE", "TEXT", DAYS),
    ("TIMESTAMP", "DATE", ("2024-01-31 10:30:00", "2024-02-09 00:00:00")),
    ("TIMESTAMP", "BIGINT", DAYS),
    ("BOOLEAN", "INT", ("true", "false")),
    ("BOOLEAN", "TEXT", ("true", "false")),
]

# `c` is retyped. `same` keeps its old type, `n` is an integer and `s` is text.
EXPRESSIONS = """
    c + 1; c - same; c * 1.5; c / 2; c % 2; -c; c & 1; abs(c); round(c, 1); floor(c); sqrt(c)
    sum(c); avg(c); min(c); count(distinct c); bool_or(c); string_agg(c, ',' order by n)
    c = 7; c = '7'; c > 5; c > '5'; c = same; c < same; c in (1, 7); c between 1 and 9; c = true
    c >= '2024-01-31'; c = date '2024-01-31'; c is null; c is true; not c; c and n > 1
    coalesce(c, 0); coalesce(c, same); coalesce(c, 'none'); nullif(c, same); greatest(c, same)
    case when c then 1 else 0 end; case when n > 1 then c else same end
    c || 'x'; c || same; concat(c, 'x'); lower(c); length(c); c like '1%'; substring(c, 1, 1)
    substring(s, c); left(s, c); md5(c); trim(c); replace(c, '1', '2')
    cast(c as text); cast(c as int); cast(c as date); cast(c as boolean); cast(c as float8)
    extract(year from c); date_trunc('month', c); c + interval '1 day'; date '2024-01-01' + c
    rank() over (order by c); count(*) over (partition by c); lag(c) over (order by n)
    lag(n, c) over (order by n); round(1.2345, c); ntile(c) over (order by n)
    round(sum(c), 1); round(avg(c), 1); round(c * 2, 1); left(s, c + 1); repeat(s, c)
    c = any (select same from t); date '2024-03-01' - c; c * interval '1 day'; nullif(c, 0)
    c < now() - interval '1 day'; c < current_date - 7; c > length(s)
    c < date_trunc('year', current_date); c < extract(year from current_date)
"""
USES = [
    *(f"select {each} as x from t" for each in re.split(r"[;\n]\s*", EXPRESSIONS.strip())),
    "select n from t where c",
    "select n from t order by c limit 2",
    "select count(*) as x from t group by c",
    "select count(*) as x from t join (select same as c from t) u using (c)",
    "select n from t where c in (select same from t)",
    "select c from t union select same from t",
    "insert into sink select c from t",
]


def disagreements(dialect, change, run):
    """`run` gives a statement's rows, or the error's class: `refused` or `failed` on a value."""
    old, new, values = change
    columns = f"c {old}, same {old}, n INT, s TEXT"
    given = [f"('{each}', '{each}', {at}, 'abcdef')" for at, each in enumerate(values)]
    rows = ", ".join([*given, "(null, null, 9, null)"])
    run("drop table if exists t; drop table if exists sink")
    run(f"create table t ({columns}); create table sink (c {old}); insert into t values {rows}")

    def outcome(sql):
        if not sql.startswith("insert"):
            return run(sql)
        run("delete from sink")
        return error if isinstance(error := run(sql), str) else run("select c from sink")

    before = {sql: found for sql in USES if not isinstance(found := outcome(sql), str)}
    assert len(before) > 15
    seconds = (old, new) == ("TIMESTAMP", "BIGINT")
    converted = f"cast({'extract(epoch from c)' if seconds else 'c'} as {new})"
    assert not isinstance(run(f"alter table t alter c type {new} using {converted}"), str)
    for sql, was in before.items():
        analysis = analysed(sql, dialect, {"t": columns, "sink": f"c {old}"})
        found, now = findings(analysis, f"retype t.c {new}")[0], outcome(sql)
        if now == "refused":
            allowed = ["breaks"]
        elif now == "failed":
            allowed = ["breaks", "changes"]
        else:  # these few rows may not show a change
            allowed = ["changes", "safe"] if _plain(now) == _plain(was) else ["changes"]
        if found.effect not in allowed:
            yield f"{old} to {new}: {sql}: {found.effect}, not {' or '.join(allowed)}"


def _plain(rows):
    """Values as they compare across the types of one group."""
    return sorted((tuple(map(_value, row)) for row in rows), key=repr)


def _value(value):
    if isinstance(value, date):
        return value.isoformat()[:19].removesuffix("T00:00:00")
    return round(float(value), 9) + 0.0 if isinstance(value, int | float | Decimal) else value
