"""Does a trace read the same amount, however much else the catalog holds?"""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, LiteralString, cast
from unittest.mock import patch

import neo4j

from ..bench import Bench, require
from ..layers import layer, load_layers, write_layers
from ..results import Result, Target

_STEPS = 3
_ROWS = 500


def measure(bench: Bench) -> Iterator[Result]:
    pipelines = 1 if bench.quick else 4
    _add_pipelines(bench, range(pipelines))
    questions = _questions(as_of=datetime.now(UTC))
    small, before = _size(bench), _hits_of_each(bench, questions)
    _add_pipelines(bench, range(pipelines, 10 * pipelines))
    large, after = _size(bench), _hits_of_each(bench, questions)
    for name in questions:
        require(before[name][1] == after[name][1], f"the {name} trace changed its answer")
        few, many = before[name][0], after[name][0]
        yield Result(
            f"Hits in ten times the catalog: {name}",
            many / few,
            Target("at most", 1),
            f"{many:,} hits in {large:,} nodes; {few:,} in {small:,}",
        )


def _questions(as_of: datetime) -> dict[str, dict[str, Any]]:
    grains: dict[str, dict[str, Any]] = {
        "dataset": {},
        "column": {"column": "c0"},
        "row": {"key": "1"},
        "cell": {"column": "c0", "key": "1"},
    }
    ways = {
        "up": {"dataset": layer("p0", _STEPS)},
        "down": {"dataset": layer("p0", 0), "down": True},
        "as of": {"dataset": layer("p0", _STEPS), "as_of": as_of},
    }
    return {f"{grain}, {way}": grains[grain] | ways[way] for grain in grains for way in ways}


def _add_pipelines(bench: Bench, numbers: range) -> None:
    """They share table names, column names and keys, as the schemas of tenants do."""
    for number in numbers:
        bench.catalog.ingest(write_layers(f"p{number}", _STEPS))
        load_layers(bench, f"p{number}", _STEPS, _ROWS)


def _size(bench: Bench) -> int:
    return bench.value("MATCH (n) RETURN count(n)")


def _hits_of_each(
    bench: Bench, questions: Mapping[str, Mapping[str, Any]]
) -> dict[str, tuple[int, object]]:
    """The hits and the answer of each trace, with plans made for the catalog as it now is."""
    bench.driver.execute_query("CALL db.prepareForReplanning()")
    return {name: _profiled(bench, question) for name, question in questions.items()}


def _profiled(bench: Bench, question: Mapping[str, Any]) -> tuple[int, object]:
    """It listens at the driver, so that no query of the trace can go uncounted."""
    run, hits = neo4j.ManagedTransaction.run, []

    def profile_and_run(
        tx: neo4j.ManagedTransaction, query: str, parameters: dict[str, Any]
    ) -> neo4j.Result:
        profile = run(tx, cast(LiteralString, f"PROFILE\n{query}"), parameters).consume().profile
        hits.append(_hits(profile or {}))
        return run(tx, cast(LiteralString, query), parameters)

    with patch.object(neo4j.ManagedTransaction, "run", profile_and_run):
        trace = bench.catalog.trace(**question)
    depth = max(node["depth"] for node in trace["nodes"])
    require(depth == _STEPS and sum(hits), f"the trace of {question} is not whole")
    return sum(hits), trace


def _hits(operator: Mapping[str, Any]) -> int:
    return operator.get("dbHits", 0) + sum(map(_hits, operator.get("children", ())))
