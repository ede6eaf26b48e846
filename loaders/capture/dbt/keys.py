"""The columns by which a project says that a table's rows are known."""

from collections.abc import Iterator

from ...formats.dbt.artifacts import Node
from ...formats.dbt.checks import Checks
from ...formats.dbt.columns import Tables
from ...formats.dbt.graph import Graph
from ...formats.tables import Table, key_text
from ...records import ColumnName, Name
from ..model import CapturedTable


class Keys:
    def __init__(self, graph: Graph) -> None:
        self._tables = Tables(graph, None)
        checks = Checks(graph, self._tables)
        tested: dict[str, set[ColumnName]] = {"unique": set(), "not_null": set()}
        self._said: dict[Name, list[tuple[str, ...]]] = {}
        for node in graph.nodes.values():
            if node.test_metadata and node.test_metadata.name in tested and not node.config.where:
                tested[node.test_metadata.name].update(checks.uses(node))
            elif name := graph.datasets.get(node.unique_id):
                self._said.setdefault(name, []).extend(self._configured(node, name))
        for name, column in sorted(tested["unique"] & tested["not_null"]):
            self._said.setdefault(name, []).append((column,))

    def of(self, table: CapturedTable) -> tuple[str, ...]:
        """The first that its rows bear out: a test may fail, and a `unique_key` may repeat."""
        if table.key:
            return table.key
        states = [each.table for each in (table.left, table.found) if each]
        for said in self._said.get(table.dataset, ()) if states else ():
            key = _spelt(said, states[0])
            if key and all(_tells_apart(key, each) for each in states):
                return key
        return ()

    def _configured(self, node: Node, name: Name) -> Iterator[tuple[str, ...]]:
        config = node.config
        if node.resource_type == "snapshot":  # its `unique_key` has a row for each version
            yield (config.snapshot_meta_column_names.get("dbt_scd_id") or "dbt_scd_id",)
        elif given := config.unique_key:
            written = given.split(",") if isinstance(given, str) else given
            columns = [self._tables.spelling(name, each.strip()) for each in written]
            if all(columns):  # else it is an expression
                yield tuple(filter(None, columns))


def _spelt(said: tuple[str, ...], table: Table) -> tuple[str, ...]:
    """As the table spells them, or none if it lacks one."""
    folded = {each.casefold(): each for each in table.headers}
    found = [each if each in table.headers else folded.get(each.casefold()) for each in said]
    return tuple(filter(None, found)) if all(found) else ()


def _tells_apart(key: tuple[str, ...], table: Table) -> bool:
    if not set(key) <= set(table.headers):
        return False
    places, seen = [table.headers.index(each) for each in key], set()
    for row in table.rows():
        texts = tuple(key_text(row[each]) for each in places)
        if not all(texts) or texts in seen:
            return False
        seen.add(texts)
    return True
