"""Expressions as text that reads like SQL."""

from collections.abc import Iterable
from typing import NamedTuple

from ...errors import shortened
from .checks import loose_text
from .datatypes import type_name
from .functions import CASTS, RANKS, SUBQUERIES, WRAPPERS, accessed_field
from .graph import Node

LONGEST = 500

_OPERATORS = {"&&": "AND", "||": "OR"}
_INFIX = {"Like": "LIKE", "RLike": "RLIKE", "ILike": "ILIKE"}
_POSTFIX = {"IsNull": "IS NULL", "IsNotNull": "IS NOT NULL"}
_BOUNDS = {
    "UnboundedPreceding$": "UNBOUNDED PRECEDING",
    "UnboundedFollowing$": "UNBOUNDED FOLLOWING",
    "CurrentRow$": "CURRENT ROW",
}


class _Text(NamedTuple):
    bare: str
    compound: bool = False

    @property
    def operand(self) -> str:
        return f"({self.bare})" if self.compound else self.bare


class Renderer:
    def __init__(self, nodes: Iterable[Node], *, expand: bool) -> None:
        """`nodes` come upstream first. With `expand`, an attribute stands for its definition."""
        self._texts: dict[Node, _Text] = {}
        for node in nodes:
            if node.kind != "attribute":
                bare, compound = self._expression(node)
                self._texts[node] = _Text(shortened(bare, LONGEST), compound)
                continue
            definition = self._either(node.children) if expand and node.children else None
            fits = definition is not None and len(definition.bare) <= LONGEST // 2
            self._texts[node] = definition if definition and fits else _Text(node.name)

    def text(self, node: Node) -> str:
        return self._texts[node].bare

    def listed(self, nodes: Iterable[Node]) -> str:
        return shortened(", ".join(map(self.text, nodes)), LONGEST)

    def definition(self, attribute: Node) -> str | None:
        return shortened(self._either(attribute.children).bare, LONGEST) or None

    def _either(self, nodes: list[Node]) -> _Text:
        texts = list(dict.fromkeys(self._texts[each] for each in nodes))
        if len(texts) == 1:
            return texts[0]
        return _Text(" UNION ".join(each.operand for each in texts), True)

    def _expression(self, node: Node) -> _Text:
        kind, texts = node.spark_class, [self._texts[each] for each in node.children]
        if node.kind != "function":
            return _Text(_literal(node.value) if node.kind == "constant" else "?")
        if kind in SUBQUERIES:
            return _Text("EXISTS (subquery)" if kind == "Exists" else "(subquery)")
        if texts and (kind in WRAPPERS or kind == "Union"):
            return self._either(node.children)
        if len(texts) == 2 and (symbol := node.symbol or _INFIX.get(kind)):
            symbol = _OPERATORS.get(symbol, symbol)
            return _Text(f"{texts[0].operand} {symbol} {texts[1].operand}", True)
        if texts and (special := _special_form(node, texts) or self._window_part(node, texts)):
            return special
        if kind in _BOUNDS:
            return _Text(_BOUNDS[kind])
        name = loose_text(node.params, "name") if kind.startswith("Python") else ""
        name = "udf" if "$Lambda" in node.name else name or node.name  # it holds an address
        return _Text(f"{name}({'' if kind in RANKS else self.listed(node.children)})")

    def _window_part(self, node: Node, texts: list[_Text]) -> _Text | None:
        match node.spark_class:
            case "WindowExpression":
                return _Text(f"{texts[0].operand} OVER ({texts[-1].bare})")
            case "SortOrder":
                descending = node.params.get("direction") == "Descending"
                return _Text(texts[0].bare + " DESC" * descending)
            case "SpecifiedWindowFrame":
                unit = "RANGE" if node.params.get("frameType") == "RangeFrame" else "ROWS"
                return _Text(f"{unit} BETWEEN {texts[0].bare} AND {texts[-1].bare}")
            case "WindowSpecDefinition":
                clauses: dict[str, list[Node]] = {"PARTITION BY ": [], "ORDER BY ": [], "": []}
                for each in node.children:
                    keys = "ORDER BY " if each.spark_class == "SortOrder" else "PARTITION BY "
                    clauses["" if "Frame" in each.spark_class else keys].append(each)
                return _Text(" ".join(k + self.listed(v) for k, v in clauses.items() if v))
        return None


def _special_form(node: Node, texts: list[_Text]) -> _Text | None:
    kind, (first, *rest) = node.spark_class, texts
    if kind in CASTS:
        if node.children[0].kind == "constant" and type(node.children[0].value) in (int, float):
            return first  # Spark widens every number that meets another type
        return _Text(f"CAST({first.bare} AS {type_name(node.type) or '?'})")
    if field := accessed_field(node):
        return _Text(f"{first.operand}.{field}")
    if kind in _POSTFIX:
        return _Text(f"{first.operand} {_POSTFIX[kind]}", True)
    match kind:
        case "Not":
            return _Text(f"NOT {first.operand}", True)
        case "In":
            return _Text(f"{first.operand} IN ({', '.join(each.bare for each in rest)})", True)
        case "InSubquery":
            return _Text(f"{first.operand} IN (subquery)", True)
        case "GetArrayItem" | "GetMapValue":
            return _Text(f"{first.operand}[{texts[-1].bare}]")
        case "CaseWhen":
            pairs = zip(texts[::2], texts[1::2], strict=False)
            cases = "".join(f"WHEN {test.bare} THEN {value.bare} " for test, value in pairs)
            return _Text(f"CASE {cases}{f'ELSE {texts[-1].bare} ' * (len(texts) % 2)}END")
        case "aggregate.AggregateExpression":
            call = first.bare.replace("(", "(DISTINCT ", node.params.get("isDistinct") is True)
            return _Text(call + "".join(f" FILTER (WHERE {each.bare})" for each in rest))
    return None


def _literal(value: object) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if value is None or isinstance(value, bool):
        return {None: "NULL", True: "TRUE", False: "FALSE"}[value]
    return str(value)
