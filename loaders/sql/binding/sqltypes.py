"""Types as families and widths, which can be compared across dialects."""

from dataclasses import dataclass, replace
from functools import lru_cache

from sqlglot import exp
from sqlglot.errors import SqlglotError

from .dialects import Rules

_INTEGER_BITS = {
    **dict.fromkeys(("TINYINT", "UTINYINT"), 8),
    **dict.fromkeys(("SMALLINT", "USMALLINT", "SMALLSERIAL"), 16),
    **dict.fromkeys(("MEDIUMINT", "UMEDIUMINT"), 24),
    **dict.fromkeys(("INT", "UINT", "SERIAL"), 32),
    **dict.fromkeys(("BIGINT", "UBIGINT", "BIGSERIAL"), 64),
    **dict.fromkeys(("INT128", "UINT128"), 128),
    **dict.fromkeys(("INT256", "UINT256"), 256),
}
_MEMBERS = {
    "decimal": "DECIMAL UDECIMAL BIGDECIMAL BIGNUM MONEY SMALLMONEY",
    "float": "FLOAT DOUBLE UDOUBLE",
    "text": "CHAR NCHAR BPCHAR VARCHAR NVARCHAR TEXT TINYTEXT MEDIUMTEXT LONGTEXT FIXEDSTRING NAME",
    "boolean": "BOOLEAN BIT",
    "date": "DATE DATE32",
    "timestamp": "DATETIME DATETIME2 DATETIME64 SMALLDATETIME TIMESTAMP TIMESTAMPNTZ "
    "TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS",
    "instant": "TIMESTAMPTZ TIMESTAMPLTZ",
    "time": "TIME TIMETZ TIME_NS",
    "binary": "BINARY VARBINARY BLOB TINYBLOB MEDIUMBLOB LONGBLOB",
    "json": "JSON JSONB VARIANT SUPER OBJECT",
    "unknown": "UNKNOWN USERDEFINED NULL",
}
_FAMILIES = {name: family for family, names in _MEMBERS.items() for name in names.split()}
_GROUPS = {
    **dict.fromkeys(("integer", "decimal", "float"), "number"),
    **dict.fromkeys(("date", "timestamp", "instant"), "moment"),
}
_PLAIN_DECIMAL = {"duckdb": (18, 3), "snowflake": (38, 0), "bigquery": (38, 9), "mysql": (10, 0)}
_PLAIN_DECIMAL |= dict.fromkeys(("tsql", "fabric", "redshift"), (18, 0))
_PLAIN_DECIMAL |= dict.fromkeys(("spark", "databricks", "hive"), (10, 0))
_FRACTIONS = {"TIMESTAMP_S": 0, "SMALLDATETIME": 0, "TIMESTAMP_MS": 3, "TIMESTAMP_NS": 9}
_UNLIMITED = float("inf")


@dataclass(frozen=True, slots=True)
class SqlType:
    family: str
    text: str | None = None  # given only where the type is certain
    size: float = _UNLIMITED  # a number's largest value, a float's digits, or a text's length
    scale: float = 0  # digits after the point, of a number or of seconds
    signed: bool = True
    literal: str | None = None  # of the family "literal": quoted text, which takes any type
    was: "SqlType | None" = None  # before the alterations, if they change it

    @property
    def group(self) -> str:
        return _GROUPS.get(self.family, self.family)

    @property
    def is_big(self) -> bool:
        """An integer that is known to need more than four bytes."""
        return self.family == "integer" and 2**31 < self.size < _UNLIMITED

    @property
    def before(self) -> "SqlType":
        return self.was or self

    def since(self, old: "SqlType") -> "SqlType":
        return self if self == old else replace(self, was=old)

    def __str__(self) -> str:
        return self.text or self.family


UNKNOWN = SqlType("unknown")
NULL = SqlType("null")
BOOLEAN = SqlType("boolean")
INTEGER = SqlType("integer")
DECIMAL = SqlType("decimal")
FLOAT = SqlType("float")
TEXT = SqlType("text")
DATE = SqlType("date")
TIMESTAMP = SqlType("timestamp")
INTERVAL = SqlType("interval")


@lru_cache(4096)
def parse_type(text: str | None, rules: Rules) -> SqlType:
    """A catalog holds types of many dialects, so others are tried after the script's."""
    if not text:
        return UNKNOWN
    for dialect in (rules.name, "duckdb", "snowflake", "bigquery"):
        try:
            found = _measured(exp.DataType.build(text, dialect=dialect or None), text, rules)
        except (SqlglotError, ValueError, RecursionError):
            continue
        if found.family != "unknown":
            return found
    return SqlType("unknown", text)


def type_of(node: exp.Expr | None, rules: Rules) -> SqlType:
    if not isinstance(node, exp.DataType):
        return UNKNOWN
    # SQLite's generator maps types to affinities, which would lose what the script declared.
    dialect = None if rules.name in ("", "sqlite") else rules.name
    return _measured(node, node.sql(dialect), rules)


def _measured(node: exp.DataType, text: str, rules: Rules) -> SqlType:
    name = getattr(node.this, "name", "UNKNOWN")
    given = [int(each.name) for each in node.expressions if each.name.isdecimal()]
    if name in _INTEGER_BITS:
        if rules.name == "snowflake":
            return SqlType("decimal", text, 10**38)
        bits = 64 if rules.name in ("bigquery", "sqlite") else _INTEGER_BITS[name]
        signed = not name.startswith("U")
        return SqlType("integer", text, 2 ** (bits - signed), signed=signed)
    family = _FAMILIES.get(name, name.lower())
    if family == "decimal":
        plain = _PLAIN_DECIMAL.get(rules.name) if name == "DECIMAL" else None
        if not (given or plain):
            return SqlType(family, text, scale=_UNLIMITED)
        digits, scale = (*given, 0)[:2] if given or not plain else plain
        return SqlType(family, text, 10 ** min(digits - scale, 300), scale)
    if family == "float":
        single = name == "FLOAT" and rules.name not in ("snowflake", "bigquery", "sqlite")
        return SqlType(family, text, 6 if single else 15)
    if family in ("timestamp", "instant", "time"):
        return SqlType(family, text, scale=given[0] if given else _FRACTIONS.get(name, 6))
    bounded = given and family in ("text", "binary") and not rules.lenient
    return SqlType(family, text, given[0] if bounded else _UNLIMITED)


def holds(wide: SqlType, narrow: SqlType) -> bool:
    """Whether every value of `narrow` is kept unharmed by `wide`."""
    if wide.group == narrow.group == "number":
        if wide.family == "float":
            if narrow.family == "float":
                return wide.size >= narrow.size
            return narrow.scale == 0 and narrow.size <= 10**wide.size
        wider = wide.size >= narrow.size and wide.scale >= narrow.scale
        return narrow.family != "float" and wider and wide.signed >= narrow.signed
    if wide.family == narrow.family:
        if wide.family in _MEMBERS:
            return wide.size >= narrow.size and wide.scale >= narrow.scale
        return (wide.text or "").lower() == (narrow.text or "").lower()
    if wide.family == "text":
        return wide.size >= 40
    return narrow.family == "date" and wide.group == "moment"
