"""A plan's attributes and expressions as nodes, whether it lists them or has them inline."""

from typing import Any

from ...errors import InputError
from .checks import (
    Json,
    identifier,
    loose,
    loose_text,
    mapping,
    new_identifier,
    objects,
    text,
)
from .datatypes import DataTypes
from .graph import Node, upstream_first

_ATTRIBUTE, _EXPRESSION = "__attrId", "__exprId"


class Expressions:
    def __init__(self, plan: Json, *, inline: bool) -> None:
        """With `inline`, the plan is of version 1."""
        extra = mapping(plan.get("extraInfo"), "extraInfo")
        self._inline = inline
        self._types = DataTypes(extra.get("dataTypes"))
        self.attributes: dict[str, Node] = {}
        self._expressions: dict[str, Node] = {}
        holder, place = (extra, "extraInfo.attributes") if inline else (plan, "attributes")
        listed = [self._attribute(*each) for each in objects(holder.get("attributes"), place)]
        expressions = mapping(plan.get("expressions"), "expressions")
        for entry, at in objects(expressions.get("constants"), "expressions.constants"):
            self._add(entry, Node("constant", at, value=entry.get("value")))
        for entry, at in objects(expressions.get("functions"), "expressions.functions"):
            listed.append((entry, self._add(entry, _function(entry, at))))
        for entry, node in listed:
            references = objects(entry.get("childRefs"), f"{node.place}.childRefs")
            node.children = [self._referred(*each) for each in references]
        upstream_first((node for _, node in listed), lambda node: node.children)

    def resolved(self, params: Json, place: str) -> Json:
        """Put nodes in place of the references and inline expressions in `params`."""
        pending: list[Any] = [params]
        while pending:
            holder = pending.pop()
            for key, each in holder.items() if isinstance(holder, dict) else enumerate(holder):
                if isinstance(each, dict) and (_ATTRIBUTE in each or _EXPRESSION in each):
                    holder[key] = self._referred(each, place)
                elif self._inline and loose_text(each, "_typeHint").startswith("expr."):
                    holder[key] = self._tree(each, place)
                elif isinstance(each, dict | list):
                    pending.append(each)
        return params

    def _attribute(self, entry: Json, place: str) -> tuple[Json, Node]:
        key = new_identifier(entry, place, self.attributes)
        name = entry.get("name")
        name = "_" if name == "" else text(name, f"{place}.name", "" if name else None)
        datatype = self._types.find(entry.get("dataType", entry.get("dataTypeId")))
        self.attributes[key] = Node("attribute", place, name, datatype)
        return entry, self.attributes[key]

    def _add(self, entry: Json, node: Node) -> Node:
        node.type = self._types.find(entry.get("dataType"))
        self._expressions[new_identifier(entry, node.place, self._expressions)] = node
        return node

    def _referred(self, reference: Json, place: str) -> Node:
        """An unknown id is let pass: the agent omits the expressions that a MERGE assigns."""
        attribute, expression = reference.get(_ATTRIBUTE), reference.get(_EXPRESSION)
        if (attribute is None) == (expression is None):
            raise InputError(
                f"A reference in `{place}` names both or neither of `{_ATTRIBUTE}` and "
                f"`{_EXPRESSION}`. Give exactly one."
            )
        if attribute is not None:
            found = self.attributes.get(identifier(attribute, f"{place}.{_ATTRIBUTE}"))
        else:
            found = self._expressions.get(identifier(expression, f"{place}.{_EXPRESSION}"))
        return found or Node("missing", place)

    def _tree(self, tree: Json, place: str) -> Node:
        root: list[Node] = []
        pending = [(tree, root)]
        while pending:
            entry, siblings = pending.pop()
            siblings.append(node := self._inline_node(entry, place))
            if node.kind == "function":
                given = [entry["child"]] if "child" in entry else entry.get("children")
                children = [each for each, _ in objects(given, f"{place}...children")]
                pending += [(each, node.children) for each in reversed(children)]
        return root[0]

    def _inline_node(self, entry: Json, place: str) -> Node:
        hint, datatype = entry.get("_typeHint"), self._types.find(entry.get("dataTypeId"))
        if hint == "expr.AttrRef":
            return self.attributes.get(str(entry.get("refId"))) or Node("missing", place)
        if hint == "expr.Literal":
            return Node("constant", place, type=datatype, value=entry.get("value"))
        return Node(
            "function",
            place,
            loose_text(entry, "name"),
            datatype,
            spark_class="Alias" if hint == "expr.Alias" else loose_text(entry, "exprType"),
            symbol=loose_text(entry, "symbol"),
            params=mapping(entry.get("params"), f"{place}...params"),
        )


def _function(entry: Json, place: str) -> Node:
    name, extra = text(entry.get("name"), f"{place}.name", ""), entry.get("extra")
    spark_class = loose_text(extra, "simpleClassName")
    if loose(extra, "_typeHint") == "expr.Alias":
        spark_class = "Alias"
    elif name == "union" and not spark_class:
        spark_class = "Union"
    params = mapping(entry.get("params"), f"{place}.params")
    symbol = loose_text(extra, "symbol")
    return Node("function", place, name, spark_class=spark_class, symbol=symbol, params=params)
