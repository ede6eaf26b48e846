"""Gathers the statements of one database session that share temporary tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .likeness import Likeness
from .log_rows import Entry

_USE = re.compile(
    r"""\s*(?:use\s+(?:(database|catalog|schema)\s+)?|set\s+(search_path)\s*(?:to|=)\s*)"""
    r"""['"`\[]?([\w.]+)['"`\]]?\s*(?:[;,]|\Z)""",
    re.IGNORECASE,
)
_USE_NAMES_A_SCHEMA = frozenset({"mysql", "hive", "spark", "databricks", "clickhouse", "trino"})


class Logged(NamedTuple):
    entry: Entry
    like: Likeness


def groups(session: list[Logged], dialect: str) -> Iterator[list[Logged]]:
    """Each group is in the session's order. Most statements are a group by themselves."""
    statements = list(_placed(session, dialect))
    temporary = {name for each in statements for name in each.like.temporary}
    leaders = list(range(len(statements)))

    def leader(index: int) -> int:
        while leaders[index] != index:
            leaders[index] = leaders[leaders[index]]
            index = leaders[index]
        return index

    makers: dict[str, int] = {}
    kept = []
    for index, (_, like) in enumerate(statements):
        if like.verb == "drop" and like.subject.rpartition(".")[2] in temporary:
            makers.pop(like.subject.rpartition(".")[2], None)
            continue
        for name in like.names - like.temporary:
            if name in makers:
                leaders[leader(makers[name])] = leader(index)
        makers.update(dict.fromkeys(like.temporary, index))
        kept.append(index)
    gathered: dict[int, list[Logged]] = defaultdict(list)
    for index in kept:
        gathered[leader(index)].append(statements[index])
    yield from gathered.values()


def _placed(session: list[Logged], dialect: str) -> Iterator[Logged]:
    """The statements that matter, with what USE has set where the log does not say."""
    database = schema = None
    for entry, like in session:
        used = _USE.match(entry.text)
        if used and ";" not in entry.text.rstrip("; \n"):
            kind = (used[1] or used[2] or "").lower()
            if "." in used[3]:
                database, _, schema = used[3].rpartition(".")
            elif kind in ("schema", "search_path") or (not kind and dialect in _USE_NAMES_A_SCHEMA):
                schema = used[3]
            else:
                database, schema = used[3], None
        elif like.matters and like.verb != "use":
            place = {"database": entry.database or database, "schema": entry.schema or schema}
            yield Logged(entry._replace(**place), like)
