"""What Spark's functions do with their arguments."""

from typing import Literal

from .checks import loose_text
from .datatypes import type_name
from .graph import Node

Role = Literal["identity", "transformation", "aggregation", "window", "conditional"]

CASTS = frozenset({"Cast", "AnsiCast", "TryCast", "UpCast"})
SUBQUERIES = frozenset({"ScalarSubquery", "ListQuery", "Exists", "LateralSubquery"})
RANKS = frozenset({"Rank", "DenseRank", "PercentRank"})  # their arguments are the window's order
WRAPPERS = frozenset(
    {
        "Alias",
        "KnownNotNull",
        "KnownNullable",
        "PromotePrecision",
        "CheckOverflow",
        "CheckOverflowInTableInsert",
        "objects.AssertNotNull",
    }
)
_MASKS = frozenset(
    {"md5", "sha", "sha1", "sha2", "crc32", "hash", "xxhash64", "mask", "aes_encrypt"}
)
_PANDAS_AGGREGATE = 202  # PySpark's SQL_GROUPED_AGG_PANDAS_UDF


def role(node: Node, position: int) -> Role:
    """How the child at `position` bears on the value of `node`."""
    kind = node.spark_class
    if node.kind == "attribute" or kind == "Union" or kind in WRAPPERS or _is_idle_cast(node):
        return "identity"
    if kind == "CaseWhen":
        is_test = position % 2 == 0 and position + 1 < len(node.children)
        return "conditional" if is_test else "transformation"
    if kind == "If" and position == 0:
        return "conditional"
    if kind in SUBQUERIES:  # its children are the outer columns that it is correlated with
        return "conditional"
    if kind in RANKS or kind == "WindowSpecDefinition":
        return "window"
    if kind == "aggregate.AggregateExpression" and position > 0:  # FILTER (WHERE ...)
        return "conditional"
    if kind.startswith("aggregate.") or node.params.get("evalType") == _PANDAS_AGGREGATE:
        return "aggregation"
    return "transformation"


def masks(node: Node) -> bool:
    return node.kind == "function" and node.spark_class != "Alias" and node.name in _MASKS


def accessed_field(node: Node) -> str | None:
    """The field that `node` takes out of a struct, if that is what it does."""
    if node.spark_class != "GetStructField" or len(node.children) != 1:
        return None
    struct, ordinal = node.children[0].type, node.params.get("ordinal")
    if struct and type(ordinal) is int and 0 <= ordinal < len(struct.fields):
        return struct.fields[ordinal][0]
    return loose_text(node.params, "name") or None


def built_fields(node: Node) -> dict[str, Node]:
    """The fields of the struct that `node` builds, if that is what it does."""
    if node.spark_class != "CreateNamedStruct" or len(node.children) % 2:
        return {}
    names, values = node.children[::2], node.children[1::2]
    if any(each.kind != "constant" for each in names):
        return {}
    return {str(name.value): value for name, value in zip(names, values, strict=True)}


def _is_idle_cast(node: Node) -> bool:
    if node.spark_class not in CASTS or len(node.children) != 1:
        return False
    wanted = type_name(node.type)
    return wanted is not None and wanted == type_name(node.children[0].type)
