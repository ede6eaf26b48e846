"""One statement on its way through the database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

import sqlglot
from sqlglot import exp

from ...records import Name
from ..model import Flow, Positions
from .engines import Engine, Entry, Outcome
from .ledger import Ledger, State
from .model import TracedQuery, UntraceableError
from .reading import Reading
from .statements import Statement

Cells = dict[str, tuple[Flow, ...]]


@dataclass
class Step:
    engine: Engine
    ledger: Ledger
    statement: Statement
    job: Name | None
    fetch: bool
    outcome: Outcome | None = None  # once it is there, the statement must not run again
    settled: set[Entry] = field(default_factory=set)  # the tables whose states are up to date

    def __post_init__(self) -> None:
        self.before = {each: each for each in self.engine.entries()}
        self.reading = Reading(self.engine, self.ledger, self.statement.at)

    def run(self) -> None:
        """Run the user's own text."""
        self.outcome = self.engine.run(self.statement.text, fetch=self.fetch)

    def trace(self, query: exp.Expr) -> TracedQuery:
        while isinstance(query, exp.Subquery) and not any(
            value for key, value in query.args.items() if key != "this"
        ):
            query = query.this
        query = self.reading.with_files(query.copy())
        return self.reading.trace(query, self.statement.place)

    def target(self, node: exp.Expr, *, inserting: bool = False) -> Entry:
        """The table that is written, if a write to it does nothing else."""
        table = node.this if isinstance(node, exp.Schema) else node
        entry = self.engine.find(table) if isinstance(table, exp.Table) else None
        if entry is None or entry.kind != "table":
            raise UntraceableError(f"it writes to {table.name}, which is no plain table")
        if reactions := self.engine.reactions(entry, inserting=inserting):
            raise UntraceableError(f"it may set off {reactions[0][0]} on {entry.name}")
        return entry

    def made(self) -> list[Entry]:
        """What is new in the catalog, or has been replaced."""
        known = {(each, each.oid) for each in self.before}
        return [each for each in self.engine.entries() if (each, each.oid) not in known]

    def write(self, entry: Entry, state: State) -> None:
        self.ledger.write(entry, state, self.job)
        self.settled.add(entry)

    def check_count(self, entry: Entry, before: State, old: Positions, *, adds: bool) -> None:
        """Under READ COMMITTED, others may have written a table while the statement did."""
        count = self.outcome.rowcount if self.outcome else -1
        same = int((old >= 0).sum())
        added, removed = len(old) - same, before.relation.size - same
        wanted = (count, 0) if adds else (0, count)
        if count >= 0 and (added, removed) != wanted and self.engine.horizon() is not None:
            raise UntraceableError(f"{entry.name} was changed by others while it ran")

    def spelled(self, name: exp.Expr, names: tuple[str, ...]) -> str:
        """A column's name as its table has it."""
        is_exact = self.engine.dialect == "postgres"
        identifier = name.this if isinstance(name, exp.Column) else name
        text = name.name if is_exact and identifier.args.get("quoted") else name.name.lower()
        for each in names:
            if text == (each if is_exact else each.lower()):
                return each
        raise UntraceableError(f"it names {name.name}, which is no plain column")

    def with_generated(self, cells: Cells, generated: Mapping[str, str]) -> Cells:
        """A generated column comes from whatever the columns of its expression come from."""
        cells, reads = dict(cells), {}
        for name, text in generated.items():
            tree = sqlglot.parse_one(text, read=self.engine.dialect)
            used = {each.name.lower() for each in tree.find_all(exp.Column)}
            reads[name] = [e for e in {**cells, **generated} if e != name and e.lower() in used]
        # In DuckDB one may be made from another that is declared after it.
        for name in TopologicalSorter(reads).static_order():
            if text := generated.get(name):
                flows = (flow for column in reads[name] for flow in cells[column])
                cells[name] = tuple(Flow(e.column, None, "transformation", text) for e in flows)
        return cells
