"""From the books to a capture, at the end of a run."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ...records import Name
from ...sql.dialects import quote
from ..model import Capture, CapturedTable, Flow, Hop, Relation, Snapshot, Unknown
from .engines import Engine, Entry
from .ledger import Ledger
from .model import UntraceableError
from .reading import Reading


def finished(engine: Engine, ledger: Ledger) -> Capture:
    books, present = ledger.books, {each for each in engine.entries() if not each.session}
    left: dict[Name, CapturedTable] = {}
    for entry, job in list(books.written.items()):
        if entry in present:
            try:
                snapshot, key = ledger.left(engine, entry), engine.primary_key(entry)
            except UntraceableError as error:
                ledger.gap(f"The rows of {entry.name} were not captured: {error}.", None)
                continue
            left[ledger.name(entry)] = CapturedTable(ledger.name(entry), None, snapshot, key, job)
    return _capture(ledger, left)


def with_views(engine: Engine, ledger: Ledger, capture: Capture) -> Capture:
    left = [each for each in capture.tables if each.left]
    with suppress(UntraceableError):  # an earlier view has ended a dry run's transaction
        left.extend(_evaluated_views(engine, ledger))
    return _capture(ledger, {each.dataset: each for each in left})


def _capture(ledger: Ledger, left: dict[Name, CapturedTable]) -> Capture:
    books = ledger.books
    tables = {name: CapturedTable(name, e, key=key) for name, (e, key) in books.found.items()}
    for name, table in left.items():
        tables[name] = replace(table, found=tables[name].found if name in tables else None)
    return Capture(list(tables.values()), list(books.gaps))


def _evaluated_views(engine: Engine, ledger: Ledger) -> Iterator[CapturedTable]:
    """The lasting views that the run made and never read, each in a transaction of its own."""
    present = {each for each in engine.entries() if not each.session and each.kind == "view"}
    for entry, job in list(ledger.books.views.items()):
        if entry not in present:
            continue
        is_alone = not engine.in_transaction()
        if is_alone:
            engine.run("BEGIN")
        try:
            with engine.scratch():
                snapshot = _evaluated(engine, ledger, entry)
            yield CapturedTable(ledger.name(entry), left=snapshot, job=job)
        except Exception as error:  # the script has done its work, and nothing here may fail it
            why = error if isinstance(error, UntraceableError) else type(error).__name__
            ledger.gap(f"The view {entry.name} was not evaluated: {why}.", None)
        finally:
            if is_alone:
                with suppress(engine.error):
                    engine.run("ROLLBACK")
                ledger.expire()


def _evaluated(engine: Engine, ledger: Ledger, entry: Entry) -> Snapshot:
    at = f"the view {entry.name}"
    reading, columns = Reading(engine, ledger, at), engine.columns(entry)
    view = reading.view(entry)
    if reading.advances_sequence(view.query):
        raise UntraceableError("it would advance a sequence")
    names = tuple(each.name for each in columns)
    try:
        traced = reading.trace(view.query, lambda _: at)
    except UntraceableError as error:
        scan, table = ledger.snapshot(engine, entry)
        gap = ledger.gap(f"The rows of the view {entry.name} were not followed: {error}.", None)
        return Snapshot(scan.relation(unknowns=[Unknown(gap)]), table)
    named = ", ".join(f"{a} AS {quote(b)}" for a, b in zip(traced.columns, names, strict=True))
    order = f"{traced.table}.{traced.position}"
    helper = engine.helper(f"SELECT {named} FROM {traced.table} ORDER BY {order}")
    table = replace(ledger.rows(engine, helper, columns), label=entry.dotted)
    cells = {a: (Flow(b),) for a, b in zip(names, traced.relation.columns, strict=True)}
    hop = Hop(traced.relation, cells=cells)
    return Snapshot(Relation(traced.relation.size, names, (hop,)), table)
