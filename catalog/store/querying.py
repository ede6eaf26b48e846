"""Users' own Cypher: read-only, with a time limit, and with results as plain JSON values."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, LiteralString, cast

import neo4j
from neo4j.exceptions import ClientError, TransientError
from neo4j.graph import Node, Path, Relationship

from ...loaders.errors import InputError
from .connection import Database
from .transaction import Record

# A read-only session lets these through, though they reach beyond the graph.
_REFUSED = {"LoadCSV": "read files or URLs", "TerminateTransactions": "end transactions"}
# Neo4j calls these transient, but the query would only run into them again.
_ITS_OWN = re.compile("Memory|StackOverFlow|TimedOut|LockClientStopped")


def run_query(
    db: Database, text: str, parameters: Mapping[str, object], timeout: float | None
) -> list[Record]:
    @neo4j.unit_of_work(timeout=timeout)
    def work(tx: neo4j.ManagedTransaction) -> list[Record]:
        try:
            _check(tx.run(cast(LiteralString, "EXPLAIN\n" + text), dict(parameters)).consume())
            result = tx.run(cast(LiteralString, text), dict(parameters))
            return [{key: _plain(value) for key, value in record.items()} for record in result]
        except (ClientError, TransientError) as error:
            if isinstance(error, TransientError) and not _ITS_OWN.search(error.code or ""):
                raise  # the server's trouble, so the driver tries again
            raise _explained(error, timeout) from error
        except (OverflowError, TypeError, ValueError) as error:
            raise InputError(f"The query cannot be sent to Neo4j: {error}") from error

    return db.read_directly(work)


def _check(summary: neo4j.ResultSummary) -> None:
    if summary.query_type != "r":
        raise InputError("That query would change the database, and `query` is read-only.")
    for operator in _operators(summary.plan or {}):
        if operator in _REFUSED:
            raise InputError(f"A query may read the catalog, but not {_REFUSED[operator]}.")


def _operators(plan: Mapping[str, Any]) -> Iterator[str]:
    pending = [plan]
    while pending:
        step = pending.pop()
        yield step.get("operatorType", "").partition("@")[0]
        pending += step.get("children", ())


def _explained(error: ClientError | TransientError, timeout: float | None) -> InputError:
    code, message = error.code or "", (error.message or "").strip()
    if "TimedOut" in code or "LockClientStopped" in code:
        return InputError(
            f"The query ran past its limit of {timeout:g} seconds. Raise --timeout, or narrow it. "
            "A walk of any length needs DISTINCT, or Neo4j follows every path."
        )
    if "ParameterMissing" in code:
        return InputError(f"{message}. Give each as --param NAME=VALUE.")
    # The line that EXPLAIN stands on is not the user's.
    message = re.sub(r"\(line (\d+), column (\d+) \(offset: \d+\)\)", _users_place, message)
    return InputError(f"Neo4j refused the query: {message}")


def _users_place(found: re.Match[str]) -> str:
    return f"(line {max(1, int(found[1]) - 1)}, column {found[2]})"


def _plain(value: object) -> object:
    match value:
        case Node() if "Row" in value.labels:
            return {key: _plain(each) for key, each in sorted(value.items()) if key != "_series"}
        case Node() | Relationship():
            return {key: _plain(each) for key, each in sorted(value.items()) if key[:1] != "_"}
        case Path():
            steps = zip(value.relationships, value.nodes[1:], strict=True)
            return [
                _plain(each) for each in (value.start_node, *(e for step in steps for e in step))
            ]
        case dict():
            return {key: _plain(each) for key, each in value.items()}
        case list():
            return list(map(_plain, value))
        case float() if not math.isfinite(value):
            return str(value)
        case None | bool() | int() | float() | str():
            return value
        case bytes() | bytearray():
            return value.hex()
        case _:  # times, durations and points
            return str(value)
