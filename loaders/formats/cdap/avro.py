"""CDAP's schemas, which are Avro's, as columns."""

import json
from dataclasses import replace

from ...records import Column
from .nodes import Node

_MOST_DEPTH = 50
_MOST_COLUMNS = 100_000

Schema = dict[str, Column]  # by dotted name, each holder before its fields


def read_schema(node: Node) -> Schema | None:
    """None for a schema that is blank, or a macro."""
    if isinstance(node.value, str):
        text = node.value.strip()
        if not text or text.startswith("${"):
            return None
        try:
            node = replace(node, value=json.loads(text))
        except (ValueError, RecursionError):
            if "${" in text:
                return None
            node.fail("the schema is not JSON. Correct it, or export the pipeline again.")
    if isinstance(node.value, list):
        return {name: Column(name) for name in node.names()} or None
    reader = _Reader()
    if node["fields"]:
        reader.record(node, None, ())
    return reader.columns or None


def schemas_by_name(node: Node) -> dict[str, Schema | None]:
    """A stage's schemas by port or by input stage. One that is given alone has a blank name."""
    if isinstance(node.value, list) and all(isinstance(each, dict) for each in node.value):
        return {each["name"].raw(): read_schema(each["schema"]) for each in node.items()}
    return {"": read_schema(node)}


def top_level(schema: Schema) -> list[str]:
    return [name for name, column in schema.items() if column.parent is None]


class _Reader:
    def __init__(self) -> None:
        self.columns: Schema = {}
        self._records: dict[str, Node] = {}
        self._visits = 0

    def record(self, node: Node, parent: str | None, within: tuple[str, ...]) -> None:
        name = node["name"].raw()
        self._records.setdefault(name, node)
        for field in node["fields"].items():
            path = field["name"].name() if parent is None else f"{parent}.{field['name'].name()}"
            column = self.columns[path] = Column(path, None, field["doc"].text(), parent=parent)
            type = self._type(field["type"], path, (*within, name))
            self.columns[path] = replace(column, type=type or None)

    def _type(self, node: Node, path: str, within: tuple[str, ...]) -> str:
        """A type's name. The fields of any record inside it are added under `path`."""
        self._visits += 1
        too_many = len(self.columns) > _MOST_COLUMNS or self._visits > 5 * _MOST_COLUMNS
        if too_many or len(within) > _MOST_DEPTH:
            node.fail(
                f"the schema passes the limit of {_MOST_DEPTH} levels or {_MOST_COLUMNS:,} "
                "fields. Flatten it."
            )
        deeper = (*within, "")
        if isinstance(node.value, list):
            members = (each for each in node.items() if each.value != "null")
            return " | ".join(self._type(each, path, deeper) for each in members)
        if not isinstance(node.value, dict):
            name = node.text() or ""
            if name not in self._records or not name:
                return name
            if name not in within:  # a record may hold itself
                self.record(self._records[name], path, within)
            return "record"
        if logical := node["logicalType"].text():
            precision, scale = node["precision"].value, node["scale"].value
            sized = isinstance(precision, int) and isinstance(scale, int)
            return f"{logical}({precision},{scale})" if sized else logical
        match node["type"].value:
            case "record":
                self.record(node, path, within)
                return "record"
            case "array":
                return f"array<{self._type(node['items'], path, deeper)}>"
            case "map":
                keys = self._type(node["keys"], path, deeper) or "string"
                return f"map<{keys},{self._type(node['values'], path, deeper)}>"
        return self._type(node["type"], path, deeper)
