"""All that one binding of a script knows and has found."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from ...records import ColumnName, Gap, Name, Script, Table
from ..model import Alteration, Wanted
from ..text import Parsed
from .altering import apply_alterations
from .dialects import rules_of
from .names import Names
from .relations import Field, Relation, Rest
from .tables import Making, TableState, state_of
from .values import Link, Note, Path, Site, Source, Value

if TYPE_CHECKING:
    from .scopes import Scope

Finder = Callable[[Wanted], Table | None]


class Problem(NamedTuple):
    gap: Gap
    line: int
    position: int  # of its statement
    place: Hashable  # the same before and after alterations
    fatal: bool  # the database would refuse the statement


@dataclass
class Step:
    """What one statement did."""

    statement: Parsed
    position: int
    reads: dict[TableState, set[str | None]] = field(default_factory=dict)  # with their aliases
    uses: dict[ColumnName, None] = field(default_factory=dict)
    writes: dict[TableState, dict[str, Value]] = field(default_factory=dict)
    rejoined: set[Name] = field(default_factory=set)  # behind a CTE that is joined to itself
    result: Relation | None = None  # of a bare query
    gaps: list[Gap] = field(default_factory=list)
    unread: list[TableState] | None = None  # if it was not understood, the tables that it names
    unplaced: bool = False  # it inserts constants by position into unknown columns


class Context:
    step: Step

    def __init__(
        self,
        script: Script,
        find: Finder,
        query: "Callable[[Context, exp.Expr, Scope], Relation]",
        transient: frozenset[Making] = frozenset(),
        alterations: Sequence[Alteration] = (),
        before: "Context | None" = None,
        assumed: frozenset[ColumnName] = frozenset(),
    ) -> None:
        self.script = script
        self.rules = rules_of(script.dialect)
        self.names = Names(script, self.rules)
        self.alterations = alterations
        self.transient = transient  # tables that are gone by the end of the script
        self.short_lived: set[Making] = set()  # those found to be so
        self.wants: dict[Wanted, Table] = {}
        self.tables: dict[Name, TableState] = {}
        self.temporaries: dict[str, TableState] = {}
        self.history: list[TableState] = []  # with those whose name another has taken
        self.steps: list[Step] = []
        self.problems: list[Problem] = []
        self.choices: dict[Hashable, Hashable] = {}
        self.resolved: dict[int, Value] = {}  # by a name's node, what it stands for
        self.assumed = before.assumed if before else assumed  # columns that a star must give
        self.before = before  # the binding without the alterations
        self._derived: dict[int, exp.Expr] = before._derived if before else {}
        self._find = find
        self._query = query
        self._spelled: dict[Wanted, Name] = {}
        self._folded: dict[Name, Name] = {}  # by the name in lower case

    def query(self, node: exp.Expr, scope: "Scope") -> Relation:
        return self._query(self, node, scope)

    def derived(self, node: exp.Expr, make: Callable[[], exp.Expr]) -> exp.Expr:
        """A tree that stands in for a node. It is the same one before and after alterations."""
        if id(node) not in self._derived:
            self._derived[id(node)] = make()
        return self._derived[id(node)]

    def path(self, node: exp.Expr) -> Path:
        return Path(Site(self.step.statement, node))

    def line(self, node: exp.Expr | None) -> int:
        statement = self.step.statement
        return statement.line if node is None else Site(statement, node).line

    def gap(self, code: str, message: str, node: exp.Expr | None, fatal: bool = False) -> Value:
        """Records what was not understood, and gives a value of unknown origin to go on with."""
        line = self.line(node)
        gap = Gap(code, message, f"{self.script.file}:{line}")
        place = (self.step.position, id(node), code)
        self.problems.append(Problem(gap, line, self.step.position, place, fatal))
        self.step.gaps.append(gap)
        notes = [Note("unexplained", message, line)]
        if self.before and all(place != each.place for each in self.before.problems):
            notes.append(Note("breaks" if fatal else "unknown", message, line))
        return Value(notes=tuple(notes))

    def fail(self, code: str, message: str, node: exp.Expr | None) -> Value:
        return self.gap(code, message, node, fatal=True)

    def differs(self, place: Hashable, choice: Hashable) -> bool:
        """Whether the alterations change a choice, such as the column that a name stands for."""
        if self.before is None:
            self.choices[place] = choice
            return False
        return self.before.choices.get(place, choice) != choice

    def chosen(self, place: Hashable) -> Hashable:
        """The choice that was made without the alterations."""
        return self.before.choices.get(place) if self.before else None

    def changed(self, why: str, node: exp.Expr | None) -> Note:
        return Note("changes", why, self.line(node))

    def use(self, value: Value) -> None:
        for source, link in value.links.items():
            if source.column is not None and not link.named:
                self.step.uses[ColumnName(source.table, source.column)] = None

    def expose(self, relation: Relation) -> None:
        """Notes that a relation's columns are taken without being named."""
        for source in relation.rows.links:
            if source.role == "read" and source.table in self.tables:
                self.tables[source.table].whole = True

    def take(self, rest: Rest, name: str, certain: bool = True) -> Field:
        """One of the columns whose names were not known."""
        key = self.rules.key(name)
        value = Value().absorb(rest.value)
        for origin in rest.origins:
            state, exact = origin.table, certain and origin.exact
            spelled = state.seen.setdefault(key, name) if exact else state.seen.get(key, name)
            value.links[Source(state.name, spelled, origin.via)] = Link(exact=exact)
        return Field(name, key, value, (*((e.table.name, e.via) for e in rest.origins), key))

    def table(self, node: exp.Expr) -> TableState:
        """The table that a name stands for, which may be one that nobody knows."""
        if file := self.names.file_of(node):
            return self.state(Wanted(file, False))
        parts = self.names.parts(node)
        if temporary := self.temporary(parts):
            return temporary
        if parts[-1].startswith(("#", "@")):
            message = f"The temporary table {parts[-1]} is made outside this script."
            state = self.temporaries[parts[-1]] = TableState(Name("", parts[-1]), temporary=True)
            state.rests = [Rest(value=self.gap("unknown_table", message, node))]
            return state
        states = [self.state(each) for each in self.names.candidates(parts)]
        known = (each for each in states if (each.slots or each.made) and not each.missing)
        return next(known, states[0])

    def temporary(self, parts: Sequence[str]) -> TableState | None:
        if len(parts) == 1 or parts[-2].lower() in ("temp", "pg_temp", "tempdb", "_session", ""):
            return self.temporaries.get(parts[-1])
        return None

    def spelling(self, wanted: Wanted) -> Name:
        name = self._spelled.get(wanted, wanted.name)
        return self._folded.get(name, name) if wanted.any_case and name not in self.tables else name

    def state(self, wanted: Wanted) -> TableState:
        if state := self.tables.get(self.spelling(wanted)):
            state.touched = True
            return state
        table = self.script.target
        if table is None or table.name != wanted.name:
            table = self.wants[wanted] = self._find(wanted) or Table(wanted.name)
        self._spelled[wanted] = table.name
        if table.name not in self.tables:
            self.place(state := state_of(table, self.rules))
            apply_alterations(state, self.alterations, self.rules)
        return self.tables[table.name]

    def place(self, state: TableState) -> None:
        self.tables[state.name] = state
        self._folded.setdefault(Name(state.name.namespace, state.name.name.lower()), state.name)
        self.history.append(state)

    def forget(self, wanted: Wanted) -> None:
        """Takes back the asking for a table."""
        name = self.spelling(wanted)
        del self.tables[name]
        self._folded.pop(Name(name.namespace, name.name.lower()), None)
        self._spelled.pop(wanted, None)
        self.wants.pop(wanted, None)

    def is_made(self, node: exp.Expr) -> bool:
        parts = self.names.parts(node)
        state = self.temporary(parts) or self.tables.get(
            self.spelling(self.names.candidates(parts)[0])
        )
        return bool(state and state.made and not state.dropped)

    def datasets(self) -> list[TableState]:
        """Each table that outlives the script, as the script last left it."""
        lasting = {
            each.name: each
            for each in self.history
            if not each.temporary and (each.touched or self.tables.get(each.name) is each)
        }
        gone = {e.name for e in self.tables.values() if e.temporary}
        return [
            lasting[name]
            for name in sorted(lasting)
            if name not in gone or not lasting[name].dropped
        ]

    def existing(self, node: exp.Expr) -> TableState:
        state = self.table(node)
        if state.missing:
            self.fail("unknown_table", f"There is no table {state.name.name}.", node)
        return state

    def read(self, state: TableState, via: str | None) -> Relation:
        self.step.reads.setdefault(state, set()).add(via)
        if state.temporary:
            self.step.gaps += state.gaps
        return state.read(via)
