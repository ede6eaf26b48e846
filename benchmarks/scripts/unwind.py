"""The least that writes a file's rows and pointers: `unwind.py FILE BATCH PARENT_BATCH`."""

import csv
import os
import sys
from itertools import islice
from pathlib import Path

CHUNK_ROWS = 10_000
QUERY = """
UNWIND $rows AS row
MATCH (parent:Row {_batch: $parent, _key: row.customer}) USING INDEX SEEK parent:Row(_batch, _key)
CREATE (r:Row)-[:DERIVED_FROM {basis: 'declared', exact: true}]->(parent)
SET r = row
"""


def main(path: str, batch: str, parent: str) -> None:
    # The driver would import these, and `headwater` spares itself that too.
    sys.modules.update(numpy=None, pandas=None, pyarrow=None)  # pyright: ignore[reportCallIssue, reportArgumentType]
    from neo4j import GraphDatabase

    auth = os.environ["NEO4J_USERNAME"], os.environ["NEO4J_PASSWORD"]
    with (
        GraphDatabase.driver(os.environ["NEO4J_URI"], auth=auth) as driver,
        driver.session(database="neo4j") as session,
        Path(path).open(encoding="utf-8", newline="") as file,
    ):
        reader = csv.reader(file)
        names = [*next(reader), "_batch", "_position", "_key", "_line"]
        rows = (
            dict(zip(names, (*row, batch, position, row[0], position + 1), strict=True))
            for position, row in enumerate(reader, 1)
        )
        while chunk := list(islice(rows, CHUNK_ROWS)):
            session.run(QUERY, rows=chunk, parent=parent).consume()


if __name__ == "__main__":
    main(*sys.argv[1:])
