"""Which way each kind of statement is followed."""

from sqlglot import exp

from ...sql.text.scanning import find, words
from ..model import Hop, passed_on
from .altering import alter, alters_columns
from .changing import change, delete
from .engines import Engine
from .files import loaded
from .filling import append, create_as, insert_query, select_into
from .model import UntraceableError
from .statements import Statement
from .step import Step
from .unfollowed import WRITERS

_QUERIES = words("SELECT FROM WITH VALUES TABLE ( PIVOT UNPIVOT EXPLAIN")
_WRITING = words("INSERT UPDATE DELETE MERGE INTO CREATE EXECUTE")
_INERT = words(
    "SET RESET USE SHOW DESC DESCRIBE SUMMARIZE COMMENT GRANT REVOKE REASSIGN SECURITY ANALYZE "
    "ANALYSE PRAGMA INSTALL LOAD LOCK VACUUM CHECKPOINT FORCE CLUSTER REINDEX ATTACH PREPARE "
    "DEALLOCATE LISTEN UNLISTEN NOTIFY DECLARE FETCH MOVE CLOSE"
)
_MODIFIERS = words("OR REPLACE TEMP TEMPORARY LOCAL GLOBAL UNLOGGED RECURSIVE")


def created(statement: Statement) -> str:
    """What a CREATE makes, as in TABLE."""
    return next((e.key for e in statement.lexemes[1:7] if e.key not in _MODIFIERS), "")


def is_inert(engine: Engine, statement: Statement) -> bool:
    """Whether it can neither write a row nor make, rename or drop a table or a view."""
    verb = statement.verb
    if verb == "CREATE":
        return created(statement) not in ("TABLE", "VIEW", "MATERIALIZED", "SCHEMA", "EXTENSION")
    if verb == "EXPLAIN" and statement.keys.isdisjoint(("ANALYZE", "ANALYSE")):
        return True
    if verb in _QUERIES and statement.keys.isdisjoint(_WRITING):
        return engine.dialect == "duckdb" or not engine.routines(statement.calls)
    return verb in _INERT and statement.key(1) != "CONSTRAINTS"


def is_plain(statement: Statement) -> bool:
    """Whether all that it does shows in the catalog."""
    verb = statement.verb
    if verb == "CREATE":
        kind, has_query = created(statement), statement.key(find(statement.lexemes, 0, ("AS",)))
        return kind != "MATERIALIZED" and not (kind == "TABLE" and has_query)
    if verb == "ALTER":
        return not alters_columns(statement)
    return verb in ("DROP", "DETACH", "DISCARD", "SET")


def follow(step: Step) -> None:
    """Run a statement and record its rows, or raise UntraceableError."""
    statement = step.statement
    if (tree := statement.tree) is None:
        opens = statement.verb in ("CALL", "DO", "EXECUTE", "REFRESH", "IMPORT", "EXPORT")
        raise UntraceableError(f"it is {statement.verb}" if opens else "it cannot be parsed")
    if any(each.find(*WRITERS) for each in tree.find_all(exp.CTE)):
        raise UntraceableError("it has a CTE that writes")
    step.reading.check_calls(tree)
    if isinstance(tree, exp.Create) and created(statement) == "TABLE" and tree.expression:
        return create_as(step, tree)
    if isinstance(tree, exp.Insert):
        return _insert(step, tree)
    if isinstance(tree, exp.Update | exp.Merge):
        return change(step, tree)
    if isinstance(tree, exp.Delete | exp.TruncateTable):
        return delete(step, tree)
    if isinstance(tree, exp.Alter):
        return alter(step, tree)
    if isinstance(tree, exp.Copy):
        return _copy(step, tree)
    if isinstance(tree, exp.Query):
        return select_into(step, tree) if tree.find(exp.Into) else step.run()
    what = "makes a materialized view" if statement.verb == "CREATE" else f"is {statement.verb}"
    raise UntraceableError(f"it {what}")


def _insert(step: Step, tree: exp.Insert) -> None:
    conflict, source = tree.args.get("conflict"), tree.expression
    resolves = conflict or tree.args.get("alternative") or tree.args.get("ignore")
    updates = "REPLACE" in step.statement.keys if not conflict else bool(conflict.expressions)
    is_literal = source is None or (isinstance(source, exp.Values) and not source.find(exp.Query))
    if is_literal and not (resolves and updates):
        entry = step.target(tree.this, inserting=True)
        before = step.ledger.current(step.engine, entry)
        step.run()
        append(step, entry, before, None)
    elif resolves or tree.args.get("returning") or isinstance(source, exp.Values):
        change(step, tree)
    else:
        insert_query(step, tree)


def _copy(step: Step, tree: exp.Copy) -> None:
    engine, ledger, at = step.engine, step.ledger, step.statement.at
    if not tree.args.get("kind"):
        step.run()
        ledger.gap("The rows of the file that it writes were not followed.", at)
        return
    if engine.dialect != "duckdb":
        raise UntraceableError("it reads a file on the server")
    entry = step.target(tree.this, inserting=True)
    before, generated = ledger.current(engine, entry), engine.generated(entry)
    names = [step.spelled(each, before.scan.names) for each in tree.this.expressions]
    names = names or [each for each in before.scan.names if each not in generated]
    step.run()
    columns = [before.scan.columns[before.scan.names.index(name)] for name in names]
    rows = ledger.rows(engine, entry, columns, skip=before.relation.size)
    source = loaded(ledger, tree.args["files"][0].name, names, rows, at)
    cells = step.with_generated(passed_on(names), generated)
    append(step, entry, before, Hop(source, cells=cells))
