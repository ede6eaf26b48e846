"""Statements that run unchanged and leave a gap, and whatever else a statement did."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from sqlglot import exp

from ..model import Relation
from .engines import Engine, Entry
from .ledger import Ledger, State, changed
from .model import UntraceableError
from .statements import words_of
from .step import Step

WRITERS = (exp.Insert, exp.Update, exp.Delete, exp.Merge)


def run_unfollowed(step: Step, why: str, code: str = "") -> None:
    """`code` is more SQL that it runs. All that it may read or write is looked at beforehand."""
    engine, ledger, tree = step.engine, step.ledger, step.statement.tree
    targets = set(filter(None, map(engine.find, _written(tree)))) if tree else set()
    if tree:
        made = tree.this.find(exp.Table) if isinstance(tree, exp.Create) else None
        tables = [each for each in tree.find_all(exp.Table) if each is not made]
        named, words = list(filter(None, map(engine.find, tables))), step.statement.calls
    else:
        named, words = [], words_of(step.statement.text)
        named = [each for each in engine.entries() if each.name.lower() in words]
    states = states_of(engine, ledger, reached(engine, named, [code, *engine.routines(words)]))
    step.run()
    if targets or step.made() or (tree is None and step.statement.verb not in ("CALL", "DO")):
        ledger.gap(_message(why), step.statement.at)
    settle(step, why, [*targets, *states], [each.relation for each in states.values()])
    ledger.expire()


def states_of(engine: Engine, ledger: Ledger, entries: Iterable[Entry]) -> dict[Entry, State]:
    """Of those that can be read."""
    states = {}
    for entry in entries:
        with suppress(UntraceableError):
            states[entry] = ledger.current(engine, entry)
    return states


def settle(
    step: Step, why: str, suspects: Iterable[Entry] = (), reads: Sequence[Relation] = ()
) -> None:
    """Bring the books up to date with what a statement did and nothing has accounted for."""
    engine, books, verb = step.engine, step.ledger.books, step.statement.verb
    now, made, suspects = engine.entries(), set(step.made()), set(suspects)
    remaining = set(now)
    vanished = {each.oid: each for each in step.before if each not in remaining}
    for entry in made - step.before.keys():
        if entry.oid in vanished:
            step.ledger.rename(vanished.pop(entry.oid), entry, step.job)
            step.settled.add(entry)
    for entry in vanished.values():
        step.ledger.drop(entry)
    relatives = {oid for each in step.settled & remaining for oid in engine.relatives(each)}
    for entry in (each for each in now if each not in step.settled):
        old = step.before.get(entry)
        if entry.kind == "view":
            if entry in made:
                step.ledger.drop(entry)
                books.views[entry] = step.job
        elif entry.kind != "table" or (entry.oid in relatives and old):
            continue
        elif entry in made and (old is None or verb != "ALTER"):
            _record(step, entry, None, why, reads)
        elif entry in suspects or (old and old.stamp != entry.stamp and verb != "ALTER"):
            _record(step, entry, books.states.get(entry), why, reads)
    if relatives or verb == "ALTER":
        step.ledger.expire()


def _record(
    step: Step, entry: Entry, before: State | None, why: str, reads: Sequence[Relation]
) -> None:
    ledger, at = step.ledger, step.statement.at
    try:
        scan = ledger.scan(step.engine, entry)
    except UntraceableError as error:
        ledger.drop(entry)
        ledger.books.written[entry] = step.job
        ledger.gap(_message(str(error)), at)
        return
    if before is None and not len(scan.ids):
        step.write(entry, State(scan.relation(), scan))
    elif not (
        before
        and before.scan.columns == scan.columns
        and np.array_equal(before.scan.ids, scan.ids)
        and np.array_equal(before.scan.hashes, scan.hashes)
    ):
        step.write(entry, changed(before, scan, ledger.gap(_message(why), at), reads))


def _message(why: str) -> str:
    return f"The statement ran unchanged, and its rows were not followed: {why}."


def _written(tree: exp.Expr) -> Iterator[exp.Table]:
    for node in tree.find_all(*WRITERS, exp.Copy, exp.Alter):
        is_export = isinstance(node, exp.Copy) and not node.args.get("kind")
        if node.this and not is_export and (table := node.this.find(exp.Table)):
            yield table


def reached(engine: Engine, named: Sequence[Entry], code: list[str]) -> list[Entry]:
    """The tables that are named, and those that their views, triggers and routines name."""
    entries, pending, seen = dict.fromkeys(named), list(named), set()
    while pending or code:
        for entry in pending:
            code += [text for _, text in engine.reactions(entry, inserting=False)]
            code += [engine.definition(entry)] if entry.kind == "view" else []
        words = words_of(" ".join(code)) - seen
        seen |= words
        pending = [e for e in engine.entries() if e.name.lower() in words and e not in entries]
        entries |= dict.fromkeys(pending)
        code = engine.routines(words)
    return [each for each in entries if each.kind == "table"]
