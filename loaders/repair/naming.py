"""What the names of tables and columns suggest about keys."""

import re
from functools import lru_cache

from .profiles import Profile, Table

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_KEY_WORDS = frozenset(
    {"id", "key", "code", "no", "nr", "num", "number", "sk", "pk", "fk", "ref", "uuid", "guid"}
)
_GLUED_KEY = re.compile(r"(.{3,})(key|code|number|(?<!pa)(?<!val)(?<!qu)id)")
_TABLE_FILLER = frozenset({"dim", "fact", "fct", "tbl", "stg", "raw", "src", "ref", "table"})
_POINTING = frozenset({"by", "to", "via", "from", "of"})
_ABOVE = frozenset({"parent", "manager", "mgr", "boss", "supervisor", "reports", "previous"})
_MEASURES = frozenset(
    {"age", "amount", "count", "day", "days", "hour", "level", "month", "price", "qty", "quantity"}
    | {"rank", "rating", "score", "size", "stock", "total", "units", "value", "week", "year"}
)


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """`shipperID` as shipper and id, and `custkey` as cust and key."""
    found: list[str] = []
    for word in map(str.lower, _WORD.findall(name)):
        glued = _GLUED_KEY.fullmatch(word)
        found += glued.groups() if glued else [word]
    return tuple(found)


def column_words(column: Profile, table: Table) -> tuple[str, ...]:
    """Without a short prefix that all the table's columns have, as in `l_orderkey`."""
    own = words(column.name)
    if len(own) > 1 and len(own[0]) <= 3 and len(table.columns) > 1:
        shared = all(words(each.name)[:1] == own[:1] for each in table.columns)
        if shared and own[0] not in _KEY_WORDS:
            return own[1:]
    return own


def is_key_name(column: Profile) -> bool:
    own = words(column.name)
    return bool(own) and (own[-1] in _KEY_WORDS or own[0] in ("id", "fk", "pk"))


def is_measure(column: Profile) -> bool:
    return not is_key_name(column) and not _MEASURES.isdisjoint(words(column.name))


def points_elsewhere(column: Profile) -> bool:
    """As `created_by` and `manager` do."""
    own = words(column.name)
    return bool(own) and (own[-1] in _POINTING or points_above(column))


def points_above(column: Profile) -> bool:
    """As the columns do that refer to another row of their own table."""
    return not _ABOVE.isdisjoint(words(column.name))


def subject(column: Profile, table: Table) -> tuple[str, ...]:
    """What the column identifies: customer for `customer_id`, and nothing for `id`."""
    own = column_words(column, table)
    return tuple(_singular(w) for w in own if w not in _KEY_WORDS and w not in _POINTING)


def names_table(said: tuple[str, ...], table: Table) -> float:
    """How well a subject names a table: 1 in full, less in part or in short, or else 0."""
    entity = _entity(table.name)
    if not said or not entity or not any(len(word) > 2 for word in said):
        return 0.0
    whole, name = "".join(said), "".join(entity)
    if whole == name:
        return 1.0
    if said[-len(entity) :] == entity:
        return 0.9
    if len(entity) == 1 and len(said[-1]) > 2 and name.startswith(said[-1]):
        return 0.8
    return 0.7 if said in (entity[: len(said)], entity[-len(said) :]) else 0.0


def names_own_rows(column: Profile, table: Table) -> bool:
    """As `id` does, and `order_id` in `orders`."""
    said = subject(column, table)
    return is_key_name(column) and (not said or names_table(said, table) > 0)


def same_name(one: Profile, other: Profile) -> bool:
    return words(one.name) == words(other.name)


@lru_cache(maxsize=1024)
def _entity(name: str) -> tuple[str, ...]:
    own = words(re.split(r"[./]", name)[-1])
    return tuple(_singular(word) for word in own if word not in _TABLE_FILLER)


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses")):
        return word[:-2]
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")
