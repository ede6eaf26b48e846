"""ALTER TABLE, where it changes columns."""

import numpy as np
from sqlglot import exp

from ..model import Flow, Hop, passed_on
from .ledger import State
from .matching import recognised
from .model import UntraceableError
from .statements import Statement
from .step import Step

_NO_COLUMNS = ("CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "EXCLUDE", "DEFAULT", "NOT")
_NO_COLUMNS += ("TO", "GENERATED", "IDENTITY")


def alters_columns(statement: Statement) -> bool:
    return statement.key(1) == "TABLE" and any(
        each.key in ("TYPE", "ATTACH", "DETACH")
        or (each.key in ("ADD", "DROP", "RENAME") and statement.key(index + 1) not in _NO_COLUMNS)
        for index, each in enumerate(statement.lexemes)
    )


def alter(step: Step, tree: exp.Alter) -> None:
    engine, ledger = step.engine, step.ledger
    entry = engine.find(tree.this)
    if entry is None or entry.kind != "table":
        return step.run()
    before = ledger.current(engine, entry)
    names = before.scan.names
    renamed, retyped, removed = {}, {}, set()
    for action in tree.args.get("actions") or ():
        if isinstance(action, exp.RenameColumn):
            renamed[action.args["to"].name.lower()] = step.spelled(action.this, names)
        elif isinstance(action, exp.AlterColumn) and action.args.get("dtype"):
            using = action.args.get("using")
            used = using.find_all(exp.Column) if using else [action.this]
            text = (using or exp.cast(action.this, action.args["dtype"])).sql(engine.dialect)
            flows = (Flow(step.spelled(e, names), None, "transformation", text) for e in used)
            retyped[step.spelled(action.this, names)] = tuple(dict.fromkeys(flows))
        elif isinstance(action, exp.Drop):
            removed |= {each.name.lower() for each in action.find_all(exp.Identifier)}
    touched = {*retyped, *renamed.values()}
    steady = [each for each in names if each not in touched and each.lower() not in removed]
    old_ids, old_hashes = ledger.hashes(engine, entry, steady)
    step.run()
    scan = ledger.scan(engine, entry)
    ids, hashes = ledger.hashes(engine, entry, steady)
    parents = None  # a table that is written anew keeps its order
    if not np.array_equal(hashes, old_hashes):
        parents = recognised(ids, hashes, old_ids, old_hashes)
        if (parents < 0).any() or len(np.unique(hashes)) < len(hashes):
            raise UntraceableError("its rows could not be found again")
    cells = passed_on(steady) | retyped
    for name in set(scan.names) - set(cells):
        if name.lower() in renamed:
            cells[name] = (Flow(renamed[name.lower()]),)
    generated = {a: b for a, b in engine.generated(entry).items() if a not in cells}
    cells = step.with_generated(cells, generated)
    hop = Hop(before.relation, parents=parents, cells=cells, succession="updated")
    step.write(entry, State(scan.relation([hop]), scan))
