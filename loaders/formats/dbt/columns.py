"""A table's columns: those that catalog.json found, with what the manifest says of them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...records import Column, Name, Table
from .adapters import folded, unquoted
from .artifacts import BuiltTable, Catalog, Node
from .describing import tags
from .graph import Graph


class Tables:
    def __init__(self, graph: Graph, catalog: Catalog | None) -> None:
        self._graph = graph
        self._built = catalog.nodes | catalog.sources if catalog else {}
        nodes: dict[Name, list[Node]] = {}
        for key, name in graph.datasets.items():  # a source may name a seed's or a model's table
            nodes.setdefault(name, []).append(graph.nodes[key])
        self._tables = {name: self._table(name, each) for name, each in nodes.items()}

    def __getitem__(self, name: Name) -> Table:
        return self._tables[name]

    def spelling(self, dataset: Name, written: str) -> str | None:
        """The column that a test or a constraint names. None if it is an expression."""
        name = unquoted(written)
        if name == written and not re.fullmatch(r"\w+(\.\w+)*", name):
            return None
        known = [each.name for each in self[dataset].columns]
        alike = (each for each in known if each.casefold() == name.casefold())
        otherwise = folded(name, self._graph.dialect) if name == written else name
        return name if name in known else next(alike, otherwise)

    def _table(self, name: Name, nodes: list[Node]) -> Table:
        built = next(filter(None, map(self._as_built, nodes)), None)
        found = sorted(built.columns.values(), key=lambda each: each.index) if built else []
        columns = {e.name: Column(e.name, e.type or None, e.comment or None) for e in found}
        spellings = {each.casefold(): each for each in columns}
        code = "".join(each.code for each in nodes).casefold()
        for said in (column for node in nodes for column in self._documented(node)):
            key = said.name if said.name in columns else spellings.get(said.name.casefold())
            if key is not None:
                columns[key] = _merged(columns[key], said)
            # The catalog may be older than a model's code, whose new columns must get their tags.
            elif not built or (code and (said.tags or _is_word(said.name.casefold(), code))):
                columns[said.name], spellings[said.name.casefold()] = said, said.name
        nested = (_with_parent(each, columns) for each in columns.values())
        return Table(name, tuple(nested), complete=built is not None)

    def _as_built(self, node: Node) -> BuiltTable | None:
        """An entry from before the node was pointed at another table says nothing of this one."""
        built = self._built.get(node.unique_id)
        if built is None or not built.columns:
            return None
        same = built.metadata.name.casefold() in ("", unquoted(node.table or node.name).casefold())
        return built if same else None

    def _documented(self, node: Node) -> Iterator[Column]:
        dialect = self._graph.dialect
        for each in node.columns.values():
            name = unquoted(each.name)
            name = name if each.quote or name != each.name else folded(name, dialect)
            yield Column(name, each.data_type or None, each.description or None, tags(each))
        for name, kind in node.config.column_types.items():
            if name in node.columns:  # a folder's types are given to all its seeds
                yield Column(name if node.config.quote_columns else folded(name, dialect), kind)


def _merged(known: Column, said: Column) -> Column:
    return Column(
        known.name,
        known.type or said.type,
        said.description or known.description,
        tuple(sorted({*known.tags, *said.tags})),
    )


def _is_word(word: str, text: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


def _with_parent(column: Column, columns: dict[str, Column]) -> Column:
    holder = column.name.rpartition(".")[0]
    return replace(column, parent=holder) if holder in columns else column
