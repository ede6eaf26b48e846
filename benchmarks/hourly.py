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

FIRST_HOUR = datetime(2020, 1, 1, tzinfo=UTC)
SIGNED = {"_producer": "https://example.com/benchmarks", "_schemaURL": "https://example.com/facet"}


def runs(job: str, hours: Iterable[int], left: str | None = None) -> Iterator[Event]:
    """A START and a COMPLETE for each hour. The job writes `JOB.out`."""
    names = left or f"{job}.left", f"{job}.right"
    inputs = list(map(dataset, names))
    sources = {name: [field(names[n % 2], name, "IDENTITY")] for n, name in enumerate(COLUMNS)}
    lineage = {
        "fields": {name: {"inputFields": fields} for name, fields in sources.items()},
        "dataset": [field(each, COLUMNS[0], "JOIN") for each in names],
    }
    output = dataset(
        f"{job}.out",
        columnLineage=lineage | SIGNED,
        lifecycleStateChange={"lifecycleStateChange": "OVERWRITE"} | SIGNED,
    )
    for hour in hours:
        statistics = {"outputFacets": {"outputStatistics": {"rowCount": hour} | SIGNED}}
        for minute, kind, more in ((0, "START", {}), (5, "COMPLETE", statistics)):
            yield {
                "eventType": kind,
                "eventTime": (FIRST_HOUR + timedelta(hours=hour, minutes=minute)).isoformat(),
                "producer": SIGNED["_producer"],
                "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{job} {hour}"))},
                "job": {"namespace": "hourly", "name": job},
                "inputs": inputs,
                "outputs": [output | more],
            }


def write(path: str, events: Iterable[Event]) -> str:
    with Path(path).open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(each, separators=(",", ":")) + "\n" for each in events)
    return path


def dataset(name: str, columns: list[str] = COLUMNS, **facets: object) -> Event:
    schema = {"fields": [{"name": each, "type": "integer"} for each in columns]} | SIGNED
    return {"namespace": NAMESPACE, "name": name, "facets": {"schema": schema, **facets}}


def field(table: str, name: str, subtype: str) -> Event:
    how = {"type": "INDIRECT" if subtype == "JOIN" else "DIRECT", "subtype": subtype}
    return {
        "namespace": NAMESPACE,
        "name": table,
        "field": name,
        "transformations": [how],
    }
