"""Turns a database's log of queries into scripts."""

from ..formats.tables import Table
from ..records import Script


def is_query_log(table: Table) -> bool:
    return False


def read_log(table: Table, template: Script) -> tuple[list[Script], list[str]]:
    raise NotImplementedError
