"""How each node's run ended, as the reader of run_results.json tells it."""

from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...formats.dbt.artifacts import RunResults, load
from ...formats.dbt.graph import Graph
from ...formats.dbt.results import Invocation
from ...records import Name, Run, RunName, RunState
from ...times import format_time, parse_time

_STATES: dict[str, RunState] = {"COMPLETE": "completed", "FAIL": "failed", "ABORT": "aborted"}


@dataclass(frozen=True)
class Outcome:
    """One run in two forms. Only the events say which tables it read and wrote."""

    run: Run
    events: list[dict[str, Any]]

    def saying(self, error: str) -> "Outcome":
        """The same, with this in place of any error's message."""
        events = deepcopy(self.events)
        for event in events:
            if told := event["run"].get("facets", {}).get("errorMessage"):
                told["message"] = error
        return Outcome(_run(events[0], events[-1]), events)


def read_outcomes(path: Path, graph: Graph, run: str | None) -> list[Outcome]:
    """The command's own comes first. With `run`, that is the id of them all."""
    results = load(path, RunResults) if path.exists() else None
    if results is None or results.metadata.invocation_id != graph.manifest.metadata.invocation_id:
        return []  # dbt had nothing to do, and left the file as it was
    by_job: dict[Name, list[dict[str, Any]]] = {}
    for event in Invocation(results, graph).events():
        event["run"]["runId"] = run or event["run"]["runId"]
        by_job.setdefault(_job(event), []).append(event)
    return [Outcome(_run(events[0], events[-1]), events) for events in by_job.values()]


def _run(first: dict[str, Any], last: dict[str, Any]) -> Run:
    facets = last["run"].get("facets", {})
    parent = facets.get("parent")
    return Run(
        _job(last),
        last["run"]["runId"],
        _STATES[last["eventType"]],
        started=format_time(parse_time(first["eventTime"])),
        ended=format_time(parse_time(last["eventTime"])),
        error=facets.get("errorMessage", {}).get("message"),
        parent=parent and RunName(_job(parent), parent["run"]["runId"]),
    )


def _job(event: dict[str, Any]) -> Name:
    return Name(event["job"]["namespace"], event["job"]["name"])
