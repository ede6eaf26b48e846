"""UPDATE, MERGE, upserts and DELETE, which run in the user's own words.

No engine says which row a changed one was. So the rows to be written are foretold by queries that
are traced, and each row that the statement wrote is then matched to one with the same values.
A row that was not foretold is a gap.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from ...sql.dialects import quote
from ...sql.text.scanning import find, outermost
from ..model import Drop, Flow, Hop, Positions, Relation, Unknown, passed_on
from .branches import Branch, Branches
from .engines import Entry
from .ledger import Scan, State, kept, survivors
from .matching import counts, located, nowhere, paired, unclaimed
from .statements import Statement
from .step import Step

_FLOAT = re.compile(r"float|double|real", re.IGNORECASE)


class _Hashes(NamedTuple):
    names: tuple[str, ...]
    values: Positions
    strict: bool


@dataclass
class _Foretold:
    """Arrays have an entry for each row of `relation`."""

    branch: Branch
    relation: Relation
    olds: Positions  # the row that it updates, or -1
    hashes: list[_Hashes]  # then without floats, whose sums differ from one time to the next
    rows: Positions  # the row that it became, or -1


def delete(step: Step, tree: exp.Expr) -> None:
    """Also TRUNCATE. A table that is emptied before anything has read it is not read."""
    engine, ledger = step.engine, step.ledger
    is_whole = not any(tree.args.get(key) for key in ("where", "using"))
    is_whole = is_whole and "ONLY" not in step.statement.keys
    entries = [step.target(each) for each in ([tree.this] if tree.this else tree.expressions)]
    is_read = [not is_whole or each in ledger.books.states for each in entries]
    states = [ledger.current(engine, e) if read else None for e, read in zip(entries, is_read)]  # noqa: B905
    step.run()
    for entry, before in zip(entries, states, strict=True):
        scan = ledger.scan(engine, entry)
        drop = Drop(step.statement.shown(find(step.statement.lexemes, 0, ("DELETE", "TRUNCATE"))))
        hops = []
        if before:
            old = survivors(before, scan)
            step.check_count(entry, before, old, adds=False)
            hops.append(kept(before, old, drop))
        step.write(entry, State(scan.relation(hops), scan))


def change(step: Step, tree: exp.Expr) -> None:
    engine, statement = step.engine, step.statement
    is_insert = isinstance(tree, exp.Insert) and "UPDATE" not in statement.keys
    entry = step.target(tree.this, inserting=is_insert)
    before, generated = step.ledger.current(engine, entry), engine.generated(entry)
    branches = Branches(step, entry, before, tree).all()
    foretold = [_foretell(step, entry, before, each, tuple(generated)) for each in branches]
    step.run()
    scan = step.ledger.scan(engine, entry)
    same = survivors(before, scan)
    taken = (same >= 0) & ~np.isin(same, np.concatenate([[-1], *(e.olds for e in foretold)]))
    _match(step, entry, before, scan, foretold, taken)
    for each in foretold:
        same[each.rows[each.rows >= 0]] = -1
    updated = np.concatenate([[-1], *(each.olds[each.rows >= 0] for each in foretold)])
    same[np.isin(same, updated)] = -1
    hops = [kept(before, same, *_deleted(statement, before, same, foretold))]
    for each in foretold:
        hops += _hops(step, before, each, generated)
    unknowns = []
    if len(lost := np.flatnonzero(~taken & (same < 0))):
        why = f"Some rows that it wrote to {entry.name} could not be matched to their sources."
        reads = (before.relation, *(each.relation for each in foretold))
        unknowns.append(Unknown(step.ledger.gap(why, statement.at), lost, reads=reads))
    step.write(entry, State(scan.relation(hops, unknowns), scan))


def _foretell(
    step: Step, entry: Entry, before: State, branch: Branch, generated: Sequence[str]
) -> _Foretold:
    engine, traced = step.engine, step.trace(branch.query)
    types = {each.name: each.type or "" for each in before.scan.columns}
    given = dict(zip(branch.columns, traced.columns, strict=False))
    values = {name: engine.cast(f"q.{column}", types[name]) for name, column in given.items()}
    source, id = f"{traced.table} q", "-1"
    if branch.updates:
        others = types.keys() - {*given, *branch.unforetold, *generated}
        values |= {name: f"t.{quote(name)}" for name in others}
        id = f"q.{traced.columns[-1]}"
        source += f" JOIN {entry.sql} t ON {engine.row_id(entry)('t')} = {id}"
    names = tuple(name for name in types if name in values)
    firm = tuple(name for name in names if name not in given or not _FLOAT.match(types[name]))
    tiers = list(dict.fromkeys((names, firm)))
    hashed = ", ".join(engine.hashed([values[name] for name in each]) for each in tiers)
    ids, *hashes = engine.fingerprints(
        f"SELECT {id}, {hashed} FROM {source} ORDER BY q.{traced.position}"
    )
    olds = step.reading.base(before, entry).positions(ids)
    tried = [_Hashes(a, b, a == names) for a, b in zip(tiers, hashes, strict=True)]
    return _Foretold(branch, traced.relation, olds, tried, nowhere(len(olds)))


def _match(
    step: Step,
    entry: Entry,
    before: State,
    scan: Scan,
    foretold: Sequence[_Foretold],
    taken: np.ndarray,
) -> None:
    """Fills in each one's `rows`, and marks them as taken. The surest evidence goes first."""
    actual = {scan.names: scan.hashes}
    tries = [(each, hashes) for each in foretold for hashes in each.hashes]
    tries.sort(key=lambda pair: (not pair[1].strict, -len(pair[1].names)))
    for in_place in (True, False):
        for each, hashes in tries:
            waiting = np.flatnonzero(each.rows < 0)
            if each.branch.updates:
                waiting = waiting[~np.isin(each.olds[waiting], each.olds[each.rows >= 0])]
            if not len(waiting) or taken.all() or (in_place and not each.branch.updates):
                continue
            if hashes.names not in actual:
                actual[hashes.names] = step.ledger.hashes(step.engine, entry, hashes.names)[1]
            ours, theirs, olds = hashes.values[waiting], actual[hashes.names], each.olds[waiting]
            if in_place:
                rows = located(before.scan.ids[olds], scan.ids)
                rows[(theirs[rows] != ours) | taken[rows]] = -1
            else:
                rows = _by_values(ours, olds, theirs, scan.hashes, taken, hashes.strict)
            each.rows[waiting] = rows
            taken[rows[rows >= 0]] = True


def _by_values(
    hashes: Positions,
    olds: Positions,
    actual: Positions,
    whole: Positions,
    taken: np.ndarray,
    strict: bool,
) -> Positions:
    """Rows that agree in all that was foretold are matched only if they agree in all else too."""
    free = np.flatnonzero(~taken)
    free = free[counts(actual[free]) == counts(whole[free])]
    if olds[0] < 0:
        first, group = np.arange(len(olds)), np.arange(len(olds))
    else:  # several matches may each foretell the same of one row
        pairs = np.stack([counts(olds), olds, hashes], axis=1)
        _, first, group = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
    places = paired(hashes[first], actual[free])
    if not strict:
        places[counts(hashes[first]) > 1] = -1
    if olds[0] >= 0:
        found = np.flatnonzero(places >= 0)
        places[found[counts(olds[first][found]) > 1]] = -1
    rows = np.append(free, -1)[places][group.ravel()]
    if olds[0] < 0 and strict:  # of equal rows with one key, any may be the one that got in
        distinct, one = np.unique(hashes, return_index=True)
        rows = np.where(rows < 0, rows[one][located(hashes, distinct)], rows)
    return rows


def _hops(step: Step, before: State, each: _Foretold, generated: dict[str, str]) -> Iterator[Hop]:
    branch, found = each.branch, np.flatnonzero(each.rows >= 0)
    rows, is_sure = each.rows[found], counts(each.rows[found]) == 1
    if branch.updates:
        is_sure &= counts(each.olds)[found] == 1
        others = set(before.scan.names) - {*branch.columns, *branch.unforetold, *generated}
        cells = passed_on(name for name in before.scan.names if name in others)
        distinct, first = np.unique(rows, return_index=True)
        cells = step.with_generated(cells, generated)
        yield Hop(before.relation, distinct, each.olds[found[first]], cells, succession="updated")
    cells = {a: (Flow(b),) for a, b in zip(branch.columns, each.relation.columns, strict=False)}
    cells = step.with_generated(cells, generated)
    drops = ()
    if len(left_out := np.flatnonzero(each.rows < 0)):
        why = "another match gave the row its values" if branch.updates else "its key was taken"
        drops = (Drop(f"{step.statement.at}: {why}", left_out),)
    yield Hop(each.relation, rows[is_sure], found[is_sure], cells, drops=drops)
    if not is_sure.all():
        yield Hop(each.relation, rows[~is_sure], found[~is_sure], cells, exact=False)


def _deleted(
    statement: Statement, before: State, same: Positions, foretold: Sequence[_Foretold]
) -> Iterator[Drop]:
    """The rows that a MERGE deleted, with its clauses that delete."""
    clauses, start = [], 0
    for index in outermost(statement.lexemes):
        if statement.key(index) == "WHEN":
            start = index
        elif statement.key(index) == "DELETE":
            clauses.append(statement.shown(start, index + 1))
    if clauses:
        others = np.concatenate([same, *(each.olds for each in foretold)])
        yield Drop(", or ".join(clauses), unclaimed(before.relation.size, others))
