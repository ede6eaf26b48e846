"""What generic tests and constraints say of columns: which they use, and which are keys."""

import re
from collections.abc import Iterator

from ...records import ColumnName, ForeignKey, Name
from .artifacts import Node
from .columns import Tables
from .graph import Graph

_REFERENCE = re.compile(r"\b(ref|source)\(([^()]*)\)")


class Checks:
    def __init__(self, graph: Graph, tables: Tables) -> None:
        self._graph, self._tables = graph, tables
        self._unique: dict[Name, list[tuple[str, ...]]] = {}
        self._not_null: set[ColumnName] = set()
        self._foreign: dict[Name, set[ForeignKey]] = {}
        for node in graph.nodes.values():
            if node.test_metadata and not node.config.where:  # else it holds for some rows only
                self._note(node.test_metadata.name, node)

    def subject(self, test: Node) -> Node | None:
        """The node that a generic test is written under."""
        return self._graph.nodes.get(test.attached_node) or self._referred(test, "model")

    def uses(self, test: Node) -> tuple[ColumnName, ...]:
        return tuple(sorted({*self._tested(test), *self._referenced(test)}))

    def key(self, node: Node) -> tuple[str, ...]:
        """Its declared primary key, else unique columns, by preference ones that are not null."""
        dataset = self._graph.datasets[node.unique_id]
        declared = [c for e in node.constraints if e.type == "primary_key" for c in e.columns]
        for column in node.columns.values():
            declared += (column.name for e in column.constraints if e.type == "primary_key")
        if declared:
            return tuple(self._tables.spelling(dataset, each) or each for each in declared)

        def rank(key: tuple[str, ...]) -> tuple[bool, int, tuple[str, ...]]:
            return any((dataset, each) not in self._not_null for each in key), len(key), key

        return min(self._unique.get(dataset, ()), key=rank, default=())

    def foreign_keys(self, dataset: Name) -> tuple[ForeignKey, ...]:
        return tuple(sorted(self._foreign.get(dataset, ())))

    def _note(self, kind: str, test: Node) -> None:
        if not (tested := self._tested(test)):
            return
        dataset, columns = tested[0].dataset, tuple(each.column for each in tested)
        if kind in ("unique", "unique_combination_of_columns"):
            self._unique.setdefault(dataset, []).append(columns)
        elif kind == "not_null":
            self._not_null.update(tested)
        elif kind == "relationships":
            for other, column in self._referenced(test):
                self._foreign.setdefault(dataset, set()).add(ForeignKey(columns, other, (column,)))

    def _tested(self, test: Node) -> list[ColumnName]:
        several = _argument(test, "combination_of_columns")
        one = test.column_name or _argument(test, "column_name")
        return self._columns(self.subject(test), several if isinstance(several, list) else [one])

    def _referenced(self, test: Node) -> list[ColumnName]:
        return self._columns(self._referred(test, "to"), [_argument(test, "field")])

    def _columns(self, node: Node | None, written: list[object]) -> list[ColumnName]:
        """None at all if any is an expression, since the rest would pass for a key."""
        dataset = node and self._graph.datasets.get(node.unique_id)
        if dataset is None:
            return []
        names = [self._tables.spelling(dataset, e) for e in written if isinstance(e, str)]
        found = [ColumnName(dataset, each) for each in names if each]
        return found if len(found) == len(written) else []

    def _referred(self, test: Node, argument: str) -> Node | None:
        """Which of a test's parents the `ref` or `source` in one of its arguments means."""
        found = list(self._matches(test, str(_argument(test, argument))))
        others = [each for each in found if each.unique_id != test.attached_node]
        found = others if argument == "to" and others else found  # two versions of one model
        return found[0] if len(found) == 1 else None

    def _matches(self, test: Node, text: str) -> Iterator[Node]:
        call = _REFERENCE.search(text)
        words = re.findall(r"""(?:^|,)\s*['"]([^'"]+)['"]""", call[2]) if call else []
        for key in dict.fromkeys(test.depends_on.nodes):
            node = self._graph.nodes.get(key)
            if not (call and words and node and node.name == words[-1]):
                continue
            is_source = node.resource_type == "source"
            if is_source == (call[1] == "source") and f".{'.'.join(words)}." in f"{key}.":
                yield node


def _argument(test: Node, name: str) -> object:
    given = test.test_metadata.kwargs if test.test_metadata else {}
    nested = given.get("arguments")
    return given.get(name, nested.get(name) if isinstance(nested, dict) else None)
