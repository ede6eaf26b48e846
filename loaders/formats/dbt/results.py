"""run_results.json as OpenLineage events, so that runs add up while a manifest is replaced."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from ...records import Name, digest
from .artifacts import Node, Result, RunResults
from .graph import Graph

Json = dict[str, Any]

_COMMANDS = ("build", "run", "test", "seed", "snapshot", "retry", "")  # others build nothing
_ENDINGS = {
    "success": "COMPLETE",
    "pass": "COMPLETE",
    "warn": "COMPLETE",
    "error": "FAIL",
    "fail": "FAIL",
    "partial success": "FAIL",
    "skipped": "ABORT",
}
_RUNNABLE = ("model", "snapshot", "seed", "test")
_JOB_TYPE = {"jobType": {"processingType": "BATCH", "integration": "DBT"}}


class Invocation:
    """One dbt command. Each node that it ran is a run, and part of the command's own."""

    def __init__(self, results: RunResults, graph: Graph) -> None:
        self._graph, self._ended = graph, _in_utc(results.metadata.generated_at)
        self._id = digest(results.metadata.invocation_id, self._ended.isoformat(), graph.namespace)
        self._job = Name(graph.namespace, f"dbt-run-{graph.project}")
        listed = results.results if results.args.command in _COMMANDS else []
        ran = [e for e in listed if e.status in _ENDINGS and _kind(e) in _RUNNABLE]
        self._results = [each for each in ran if each.unique_id in graph.nodes]
        self.unknown = [each.unique_id for each in ran if each.unique_id not in graph.nodes]

    def events(self) -> Iterator[Json]:
        if not self._results:
            return
        started = min(self._times(each)[0] for each in self._results)
        ended = max(self._ended, *(self._times(each)[1] for each in self._results))
        failed = any(_ENDINGS[each.status] == "FAIL" for each in self._results)
        own = self._run(self._job)
        yield own | _event("START", started)
        for result in self._results:
            node = self._graph.nodes[result.unique_id]
            if node.config.materialized != "ephemeral":
                yield from self._node_events(node, result, own)
        yield own | _event("FAIL" if failed else "COMPLETE", ended)

    def _node_events(self, node: Node, result: Result, parent: Json) -> Iterator[Json]:
        ending, (started, ended) = _ENDINGS[result.status], self._times(result)
        facets: Json = {"parent": {"run": parent["run"], "job": _named(self._job)}}
        if ending != "COMPLETE":
            facets["errorMessage"] = {"message": result.message or f"dbt says: {result.status}."}
        run = self._run(self._graph.job(node))
        run["run"]["facets"] = facets
        if ending == "ABORT":  # it never began, so it read and wrote nothing
            yield run | _event(ending, ended)
            return
        yield run | _event("START", started)
        inputs, outputs = [_named(each) for each in self._graph.inputs(node)], []
        if written := self._graph.datasets.get(node.unique_id):
            outputs.append(_named(written) | _statistics(node, result))
            if _reads_itself(node):
                inputs.append(_named(written))
        yield run | {"inputs": inputs, "outputs": outputs} | _event(ending, ended)

    def _run(self, job: Name) -> Json:
        key = str(uuid5(NAMESPACE_URL, f"dbt:{self._id}/{job.name}"))
        return {"run": {"runId": key}, "job": _named(job) | {"facets": _JOB_TYPE}}

    def _times(self, result: Result) -> tuple[datetime, datetime]:
        times = [_in_utc(t) for e in result.timing for t in (e.started_at, e.completed_at) if t]
        return min(times, default=self._ended), max(times, default=self._ended)


def _kind(result: Result) -> str:
    return result.unique_id.partition(".")[0]


def _reads_itself(node: Node) -> bool:
    """An incremental model does, through `this`, which is not among its dependencies."""
    pattern = rf"\b(?:from|join)\s+{re.escape(node.relation_name)}(?!\w)"
    return bool(node.relation_name and re.search(pattern, node.code, re.IGNORECASE))


def _statistics(node: Node, result: Result) -> Json:
    rows, code = result.adapter_response.get("rows_affected"), result.adapter_response.get("code")
    # Snowflake answers a CREATE with one row, which is its message.
    is_message = code == "SUCCESS" and rows == 1
    if not isinstance(rows, int) or rows < 0 or is_message or node.config.materialized == "view":
        return {}
    return {"outputFacets": {"outputStatistics": {"rowCount": rows}}}


def _event(kind: str, at: datetime) -> Json:
    return {"eventType": kind, "eventTime": at.isoformat()}


def _named(name: Name) -> Json:
    return {"namespace": name.namespace, "name": name.name}


def _in_utc(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
