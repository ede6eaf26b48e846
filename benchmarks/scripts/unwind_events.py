"""The least that writes each run of a file of events, and its edges: `unwind_events.py FILE`.

With `--no-columns` it writes only the edges from runs to jobs and datasets.
"""

import json
import os
import sys
from itertools import islice
from pathlib import Path
from typing import Any

CHUNK_RUNS = 2000
QUERY = """
UNWIND $runs AS run
MERGE (j:BareJob {id: run.job})
MERGE (r:BareRun {id: run.id})
SET r.state = run.state, r.started = run.started, r.ended = run.ended
MERGE (r)<-[:HAS_RUN]-(j)
FOREACH (id IN run.inputs | MERGE (d:BareDataset {id: id}) MERGE (r)-[:READ]->(d))
FOREACH (id IN run.outputs | MERGE (d:BareDataset {id: id}) MERGE (r)-[:WROTE]->(d))
FOREACH (edge IN run.edges |
  MERGE (source:BareColumn {id: edge[0]})
  MERGE (target:BareColumn {id: edge[1]})
  MERGE (target)-[:BARE_FROM]->(source)
)
"""


def main(path: str, *options: str) -> None:
    # The driver would import these, and `headwater` spares itself that too.
    sys.modules.update(numpy=None, pandas=None, pyarrow=None)  # pyright: ignore[reportCallIssue, reportArgumentType]
    from neo4j import GraphDatabase

    runs: dict[str, dict[str, Any]] = {}
    with Path(path).open("rb") as file:
        for event in map(json.loads, file):
            run = runs.setdefault(event["run"]["runId"], {"id": event["run"]["runId"]})
            run["started" if event["eventType"] == "START" else "ended"] = event["eventTime"]
            run.update(job=event["job"]["name"], state=event["eventType"])
            for side in ("inputs", "outputs"):
                run[side] = [f"{each['namespace']}/{each['name']}" for each in event[side]]
            run["edges"] = [] if options else _edges(event["outputs"])

    auth = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    with (
        GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth) as driver,
        driver.session(database="neo4j") as session,
    ):
        left = iter(runs.values())
        while chunk := list(islice(left, CHUNK_RUNS)):
            session.run(QUERY, runs=chunk).consume()


def _edges(outputs: list[dict[str, Any]]) -> list[list[str]]:
    edges = []
    for output in outputs:
        lineage = output["facets"]["columnLineage"]
        targets = {name: each["inputFields"] for name, each in lineage["fields"].items()}
        edges += [
            [f"{each['name']}.{each['field']}", f"{output['name']}.{name}"]
            for name, sources in (targets | {"": lineage["dataset"]}).items()
            for each in sources
        ]
    return edges


if __name__ == "__main__":
    main(*sys.argv[1:])
