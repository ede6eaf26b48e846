"""Follows the statements of one run, on connections that may be someone else's."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal

from sqlglot import exp

from ...errors import InputError
from ...records import DEFAULT_NAMESPACE, Name
from ..model import Capture, Relation
from .engines import Engine, Outcome
from .filling import append
from .finishing import finished, with_views
from .following import created, follow, is_inert, is_plain
from .ledger import Books, Ledger, State, changed
from .model import UntraceableError
from .statements import Statement, split
from .step import Step
from .transactions import Journal, control
from .unfollowed import reached, run_unfollowed, settle, states_of

_ASIDE = "it changed a table that it does not name"


class Tracker:
    """`engine` is `engines.engine_of(connection)`. `place` is as in "models/orders.sql".

    With `replays`, every statement of a transaction passes through here. So where tracing ends
    a transaction of DuckDB's, that can be run again, with the statement unchanged.
    """

    def __init__(
        self, namespace: str, file_namespace: str = DEFAULT_NAMESPACE, *, replays: bool = False
    ) -> None:
        self.ledger = Ledger(namespace, file_namespace)
        self._replays, self._journal = replays, Journal()
        self._lasting = Books()  # as of the last commit
        self._savepoints: list[tuple[str, Books]] = []
        self._writer: Engine | None = None  # whose transaction the books depend on
        self._prepared = ""  # the text of each PREPARE
        self._has_variables = False  # that hold what a query gave
        self._inserts: tuple[Step, State] | None = None  # a run of INSERTs that is still going on

    def execute(
        self, engine: Engine, text: str, place: str, job: Name | None = None, *, fetch: bool = False
    ) -> Outcome:
        """Run some statements, BEGIN, COMMIT and ROLLBACK too. Errors are the driver's own."""
        try:
            statements = split(text, engine.dialect, place, numbered=False)
        except InputError:  # let the database say what is wrong with it
            statements = []
        try:
            outcomes = [self.run(engine, each, job, fetch=fetch) for each in statements]
        finally:
            self._end_inserts()
        return outcomes[-1] if outcomes else engine.run(text, fetch=fetch)

    def run(
        self, engine: Engine, statement: Statement, job: Name | None = None, *, fetch: bool = False
    ) -> Outcome:
        if self._inserts and _continues(first := self._inserts[0], engine, statement, job):
            self._journal.add(statement, job, None)
            outcome = engine.run(statement.text, fetch=fetch)
            first.outcome = Outcome(outcome.rowcount + (first.outcome or outcome).rowcount)
            return outcome
        self._end_inserts()
        if control(statement):
            return self._control(engine, statement)
        try:
            with _quiet():
                return self._run(engine, statement, job, fetch)
        except UntraceableError as error:
            raise error.__cause__ or error from None

    def wrote(
        self,
        engine: Engine,
        table: str,
        source: Literal["nothing", "unknown"],
        place: str,
        job: Name | None = None,
        reads: Sequence[Relation] = (),
    ) -> None:
        """Someone else has just written a table, named as in SQL. Call it after each write.

        `source` is where its rows are from. If that is unknown, they may be from `reads`.
        """
        self._journal.spoil()
        engine.forget()
        ledger, self._writer = self.ledger, engine
        if entry := engine.find(exp.to_table(table, dialect=engine.dialect)):
            try:
                scan = ledger.scan(engine, entry)
                if source == "unknown":
                    gap = ledger.gap("The rows that it wrote were not followed.", place)
                    state = changed(ledger.books.states.get(entry), scan, gap, reads)
                else:
                    state = State(scan.relation(), scan)
                ledger.write(entry, state, job)
            except UntraceableError:
                ledger.drop(entry)
                ledger.books.written[entry] = job
        if not engine.in_transaction():
            self.committed(engine)

    def will_read(self, engine: Engine, code: str) -> list[Relation]:
        """The tables that someone else's code names, or reaches through views, as they stand."""
        states = states_of(engine, self.ledger, reached(engine, [], [code]))
        return [each.relation for each in states.values()]

    def committed(self, engine: Engine) -> None:
        """The connection committed, other than through `execute`."""
        if self._writer is engine:
            self._lasting, self._writer = self.ledger.books.copy(), None
        self._ended()

    def rolled_back(self, engine: Engine) -> None:
        """The connection rolled back or was closed, other than through `execute`."""
        if self._writer is engine:
            self.ledger.books, self._writer, self._inserts = self._lasting.copy(), None, None
        engine.forget()
        self._ended()

    def finish(self, engine: Engine, *, views: bool = False) -> Capture:
        """Read what the run left. Any open connection to the database will do."""
        self._end_inserts()
        if not (self._replays and self._writer is engine):  # or it has seen every change
            engine.forget()
        with _quiet():
            capture = finished(engine, self.ledger)
        return self.add_views(engine, capture) if views else capture

    def add_views(self, engine: Engine, capture: Capture) -> Capture:
        """Evaluate the lasting views that the run made and never read."""
        with _quiet():
            return with_views(engine, self.ledger, capture)

    def _ended(self) -> None:
        self._savepoints, self._journal = [], Journal()
        self.ledger.expire()

    def _control(self, engine: Engine, statement: Statement) -> Outcome:
        kind, name = control(statement), statement.lexemes[-1].text.strip('"').lower()
        fails = kind == "commit" and engine.aborted()
        try:
            outcome = engine.run(statement.text)
        except engine.error:
            if kind == "commit":
                self.rolled_back(engine)
            raise
        names = [each for each, _ in self._savepoints]
        if kind == "rollback" or fails:
            self.rolled_back(engine)
        elif kind == "commit":
            self.committed(engine)
        elif kind == "begin" and self._replays:
            self._journal = Journal()
            self._journal.open(engine)
        elif kind == "savepoint":
            self._savepoints.append((name, self.ledger.books.copy()))
        elif kind in ("release", "return") and name in names:
            index = len(names) - 1 - names[::-1].index(name)
            if kind == "return":
                self.ledger.books = self._savepoints[index][1].copy()
                self.ledger.expire()
            del self._savepoints[index + (kind == "return") :]
        return outcome

    def _run(
        self, engine: Engine, statement: Statement, job: Name | None, fetch: bool, why: str = ""
    ) -> Outcome:
        """With `why`, it is known that it cannot be traced."""
        if is_inert(engine, statement):
            self._note(engine, statement)
            self._journal.add(statement, job, None)
            return engine.run(statement.text, fetch=fetch)
        # A procedure may commit, and some changes to the catalog cannot be in a transaction.
        is_alone, self._writer = not engine.in_transaction(), engine
        wraps = is_alone and not is_plain(statement) and statement.verb not in ("CALL", "DO")
        if is_alone:
            self._ended()
        if wraps:
            engine.run("BEGIN")
        try:
            self._journal.open(engine)
            outcome = self._recovering(engine, statement, job, fetch, why, self._replays or wraps)
            if wraps:
                self._end_inserts()
                engine.run("COMMIT")
        except BaseException:
            if is_alone:
                with suppress(engine.error):
                    engine.run("ROLLBACK")
                self.rolled_back(engine)
            raise
        if is_alone:
            self.committed(engine)
        return outcome

    def _recovering(
        self,
        engine: Engine,
        statement: Statement,
        job: Name | None,
        fetch: bool,
        why: str,
        replays: bool,
    ) -> Outcome:
        try:
            outcome = self._step(engine, statement, job, fetch, why)
        except UntraceableError as error:
            journal = self._journal
            is_ours = not why and not engine.is_violation(error.__cause__)
            if not (is_ours and replays and engine.dialect == "duckdb" and engine.aborted()):
                raise
            engine.run("ROLLBACK")
            self.rolled_back(engine)
            if not journal.can_replay(engine):
                raise
            engine.run("BEGIN")
            self._journal.open(engine)
            for earlier, its_job, reason in journal.entries:
                self._end_inserts()
                self._run(engine, earlier, its_job, False, reason or "")
            self._end_inserts()
            why, self._writer = str(error), engine
            outcome = self._step(engine, statement, job, fetch, why)
        self._journal.add(statement, job, why)
        return outcome

    def _step(
        self, engine: Engine, statement: Statement, job: Name | None, fetch: bool, why: str
    ) -> Outcome:
        engine.forget()
        step = Step(engine, self.ledger, statement, job, fetch)
        if self._has_variables and "getvariable" in statement.calls:
            why = why or "it uses a variable that a query has set"
        with engine.scratch():
            try:
                if is_plain(statement):
                    step.run()
                elif not why and statement.literal_head and statement.tree:
                    entry = step.target(statement.tree.this, inserting=True)
                    before = self.ledger.current(engine, entry)
                    step.run()
                    step.settled.add(entry)
                    self._inserts = step, before
                elif not why:
                    follow(step)
            except Exception as error:
                is_ours = not isinstance(error, engine.error | InputError)
                if not is_ours or engine.aborted():
                    raise
                is_known = isinstance(error, UntraceableError)
                why = str(error) if is_known else f"tracing it failed ({type(error).__name__})"
            if step.outcome is None:
                run_unfollowed(step, why, self._prepared if "EXECUTE" in statement.keys else "")
            elif not self._inserts:
                tables = statement.tree.find_all(exp.Table) if why and statement.tree else ()
                named = [each for each in map(engine.find, tables) if each]
                known = [self.ledger.books.states.get(each) for each in named]
                suspects = [each for each, state in zip(named, known, strict=True) if state]
                settle(step, why or _ASIDE, suspects, [each.relation for each in known if each])
        return step.outcome or Outcome()

    def _note(self, engine: Engine, statement: Statement) -> None:
        if statement.verb == "PREPARE":
            self._prepared += f" {statement.text}"
        elif statement.key(1) == "VARIABLE" and not statement.keys.isdisjoint(("SELECT", "FROM")):
            self._has_variables = True
        elif statement.verb in ("VACUUM", "CLUSTER", "CHECKPOINT", "FORCE"):
            self.ledger.expire()
        elif statement.verb == "CREATE" and created(statement) in ("MACRO", "FUNCTION"):
            engine.forget_functions()

    def _end_inserts(self) -> None:
        pending, self._inserts = self._inserts, None
        if pending and not pending[0].engine.aborted():
            step, before = pending
            [entry] = step.settled
            try:
                append(step, entry, before, None)
            except UntraceableError as error:
                step.settled.clear()
                settle(step, str(error), [entry])
            else:
                settle(step, _ASIDE)


def _continues(first: Step, engine: Engine, statement: Statement, job: Name | None) -> bool:
    """A dump's INSERTs into one table are looked at together, after the last."""
    same = first.engine is engine and first.job == job
    return same and first.statement.literal_head == statement.literal_head


@contextmanager
def _quiet() -> Iterator[None]:
    """sqlglot logs each statement that it cannot parse, and here that is a gap."""
    logger = logging.getLogger("sqlglot")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
