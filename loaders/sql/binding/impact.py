"""What alterations would do to a script: it is bound with and without them, and compared."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ...records import Column, ColumnName, Reading, Table
from ..model import Alteration, Effect, Finding, Wanted
from ..text import Parsed
from .altering import locate, same_table
from .context import Context, Finder
from .dialects import rules_of
from .differences import column_findings, gravest
from .restating import statements_of
from .statements import bind
from .tables import TableState
from .wording import listed


class _Unaltered(NamedTuple):
    statements: list[Parsed]  # kept, because choices are known by the identity of their nodes
    find: Finder
    ctx: Context


def what_if(reading: Reading, alterations: Sequence[Alteration]) -> list[Finding]:
    """The script's own finding, then one for each dataset and column of its that is affected."""
    reading = _with_altered_columns(reading, alterations)
    statements, find, before = _unaltered(reading)
    if assumed := frozenset(_behind_stars(before, alterations)):
        before = bind(reading.script, statements, find, assumed=assumed)
    findings: list[Finding] = []
    if any(_may_matter(before, each) for each in alterations):
        after = bind(reading.script, statements, find, alterations, before)
        findings = list(_findings(before, after))
    if all(each.effect in ("safe", "changes") for each in findings):
        findings += _doubts(before, alterations)
    own = gravest(findings)
    if own is None or own.effect == "safe":
        own = _safe(before, alterations)
    places: dict[object, list[Finding]] = {}
    for each in findings:
        if each.dataset:
            places.setdefault((each.dataset, each.column), []).append(each)
    return [Finding(own.effect, own.why, own.line), *filter(None, map(gravest, places.values()))]


@lru_cache(128)
def _unaltered(reading: Reading) -> _Unaltered:
    statements, rules = statements_of(reading.script), rules_of(reading.script.dialect)
    named = {each.name: each for each in reading.tables}

    def find(wanted: Wanted) -> Table | None:
        same = (each for each in reading.tables if same_table(each.name, wanted.name, rules))
        return named.get(wanted.name) or next(same, None)

    ctx = bind(reading.script, statements, find)
    wants = sorted(ctx.wants)
    if len(wants) == len(reading.tables) and not all(map(find, wants)):
        # A table that was found under an alias has another name, and only its position tells.
        pairs = zip(wants, reading.tables, strict=True)
        named.update({want.name: table for want, table in pairs if not find(want)})
        ctx = bind(reading.script, statements, find)
    return _Unaltered(statements, find, ctx)


def _with_altered_columns(reading: Reading, alterations: Sequence[Alteration]) -> Reading:
    """A column that is altered exists, even if its table's schema does not say so."""
    rules, tables = rules_of(reading.script.dialect), list(reading.tables)
    for at, table in enumerate(tables):
        known = set() if table.complete else {each.name.lower() for each in table.columns}
        added = {
            each.column: Column(each.column)
            for each in (() if table.complete else alterations)
            if each.column and each.kind != "add" and same_table(each.dataset, table.name, rules)
            if each.column.lower() not in known
        }
        if added:
            tables[at] = replace(table, columns=(*table.columns, *added.values()))
            reading = replace(reading, tables=tuple(tables))
    return reading


def _behind_stars(ctx: Context, alterations: Sequence[Alteration]) -> Iterator[ColumnName]:
    """The same for a table that the script makes from a star whose columns are not known."""
    for each in alterations:
        for state in _states(ctx, each) if each.kind != "add" else ():
            partly = state.made == "query" and not state.complete
            if partly and each.column and not locate(state.slots, each.column)[1]:
                yield ColumnName(state.name, each.column)


def _states(ctx: Context, alteration: Alteration) -> list[TableState]:
    return [each for each in ctx.history if same_table(each.name, alteration.dataset, ctx.rules)]


def _uses(ctx: Context, alteration: Alteration) -> Iterator[int]:
    """The lines of the statements that name the column, or what holds it or is inside it."""
    names = {each.name for each in _states(ctx, alteration)}
    root = (alteration.column or "").lower().partition(".")[0]
    for step in ctx.steps:
        if any(n in names and c.lower().partition(".")[0] == root for n, c in step.uses):
            yield step.statement.line


def _may_matter(ctx: Context, alteration: Alteration) -> bool:
    states = _states(ctx, alteration)
    if alteration.column is None or alteration.kind in ("add", "rename"):
        return bool(states)
    return any(each.whole or each.made or ctx.problems for each in states) or any(
        _uses(ctx, alteration)
    )


def _findings(before: Context, after: Context) -> Iterator[Finding]:
    known = {each.place for each in before.problems}
    new = [each for each in after.problems if each.place not in known]
    if fatal := next((each for each in new if each.fatal), None):
        yield Finding("breaks", fatal.gap.message, fatal.line)
        origins = {  # where the change is made, before the statement that fails
            each.name
            for each in after.datasets()
            if (each.asked or each.missing) and each.made == "query"
            if each.made_at is not None and each.made_at < fatal.position
        }
        outputs = _outputs(before, "breaks", fatal.gap.message, fatal.line)
        yield from (each for each in outputs if each.dataset not in origins)
    for each in new:
        if not each.fatal and each.gap.code not in ("unknown_column", "wrong_type"):
            yield Finding("unknown", each.gap.message, each.line)
    for each in column_findings(before, after):
        if not fatal or each.effect == "breaks":
            yield each


def _outputs(ctx: Context, effect: Effect, why: str, line: int | None) -> Iterable[Finding]:
    """The same finding for each dataset that the script fills from others."""
    return [
        Finding(effect, why, line, each.name)
        for each in ctx.datasets()
        if not each.dropped
        if each.rows.links or each.made == "query" or each.opaque or each.inherits
    ]


def _doubts(ctx: Context, alterations: Sequence[Alteration]) -> Iterator[Finding]:
    """What was not understood may hide a use of what is altered."""
    names = {each.dataset for each in alterations}
    states = {state for each in alterations for state in _states(ctx, each)}
    for step in ctx.steps:
        problem, line = step.statement.problem, step.statement.line
        named = {*step.reads, *step.writes, *(step.unread or ())}
        near = not states.isdisjoint(named)
        why = None
        if step.unread is not None:
            words = set(re.findall(r"\w+", step.statement.text.lower()))
            spelled = any(each.name.lower().rpartition(".")[2] in words for each in names)
            hides = problem and problem.code in ("sql_dynamic", "sql_template", "sql_call")
            if near or spelled or hides or not names.isdisjoint(ctx.script.inputs):
                why = step.gaps[0].message if step.gaps else "A statement is not understood."
        elif near and problem:
            why = problem.message
        elif near and any(each.whole for each in states & named):
            hiding = (each.message for each in step.gaps if each.code == "unknown_position")
            why = next(hiding, None)
            if step.unplaced:
                why = "An INSERT goes by position into a table whose columns are not known."
        if why:
            why = f"A use may be hidden. {why}"
            yield Finding("unknown", why, line)
            yield from _outputs(ctx, "unknown", why, line)
            return
        if any(each.whole for each in states & step.reads.keys()):  # its columns may be passed on
            states.update(step.writes)


def _safe(ctx: Context, alterations: Sequence[Alteration]) -> Finding:
    names = (".".join(filter(None, (each.dataset.name, each.column))) for each in alterations)
    subject = listed(names, "or")
    lines = [line for each in alterations if each.kind == "retype" for line in _uses(ctx, each)]
    if lines:
        why = f"Every use of {subject} works as before with the new type."
        return Finding("safe", why, lines[0])
    if any(state.whole for each in alterations for state in _states(ctx, each)):
        return Finding(
            "safe", f"No value or column of its results depends on the change to {subject}."
        )
    return Finding("safe", f"It does not use {subject or 'anything that is altered'}.")
