"""OpenLineage events of hourly jobs, about as large as Spark's: 20 columns from two tables."""

import json
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

Event = dict[str, Any]

NAMESPACE = "postgres://db:5432"
COLUMNS = [f"column_{n}" for n in range(20)]

_FIRST_HOUR = datetime(2020, 1, 1, tzinfo=UTC)
_SIGNED = {"_producer": "https://example.com/benchmarks", "_schemaURL": "https://example.com/facet"}


def runs(job: str, hours: Iterable[int]) -> Iterator[Event]:
    """A START and a COMPLETE for each hour. The job writes `JOB.out`."""
    inputs = [_dataset(f"{job}.left"), _dataset(f"{job}.right")]
    sources = {name: [_field(inputs[n % 2], name, "IDENTITY")] for n, name in enumerate(COLUMNS)}
    lineage = {
        "fields": {name: {"inputFields": fields} for name, fields in sources.items()},
        "dataset": [_field(each, COLUMNS[0], "JOIN") for each in inputs],
    }
    output = _dataset(
        f"{job}.out",
        columnLineage=lineage | _SIGNED,
        lifecycleStateChange={"lifecycleStateChange": "OVERWRITE"} | _SIGNED,
    )
    for hour in hours:
        statistics = {"outputFacets": {"outputStatistics": {"rowCount": hour} | _SIGNED}}
        for minute, kind, more in ((0, "START", {}), (5, "COMPLETE", statistics)):
            yield {
                "eventType": kind,
                "eventTime": (_FIRST_HOUR + timedelta(hours=hour, minutes=minute)).isoformat(),
                "producer": _SIGNED["_producer"],
                "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{job} {hour}"))},
                "job": {"namespace": "hourly", "name": job},
                "inputs": inputs,
                "outputs": [output | more],
            }


def write(path: str, events: Iterable[Event]) -> str:
    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(each, separators=(",", ":")) + "\n" for each in events)
    return path


def _dataset(name: str, **facets: object) -> Event:
    schema = {"fields": [{"name": each, "type": "integer"} for each in COLUMNS]} | _SIGNED
    return {"namespace": NAMESPACE, "name": name, "facets": {"schema": schema, **facets}}


def _field(dataset: Event, name: str, subtype: str) -> Event:
    how = {"type": "INDIRECT" if subtype == "JOIN" else "DIRECT", "subtype": subtype}
    return {
        "namespace": NAMESPACE,
        "name": dataset["name"],
        "field": name,
        "transformations": [how],
    }
