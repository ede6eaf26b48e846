"""A generated company, in domains that are alike but for their names.

A domain has 100 tables of 30 columns, in ten layers. Each column is made from four of the layer
before, which gives 10,800 column edges. It has 1,000 runs, and 50,000 rows in five tables.
"""

import random
import uuid
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

from . import hourly
from .hourly import Event

LAYERS, WIDTH, COLUMNS = 10, 10, [f"column_{n}" for n in range(30)]
JOBS = (LAYERS - 1) * WIDTH
EDGES = JOBS * len(COLUMNS) * 4
RUNS, ROWS, LAYERS_WITH_ROWS = 1000, 50_000, 5
KEYS = ROWS // LAYERS_WITH_ROWS


def table(domain: int, layer: int, number: int = 0) -> str:
    return f"domain_{domain}.layer_{layer}.table_{number % WIDTH}"


def add_lineage(catalog: Any, domain: int) -> None:
    """The first run of each job."""
    catalog.receive(_runs(domain, range(JOBS)))


def add_runs(catalog: Any, domain: int) -> None:
    """The later runs, each of which reports its whole lineage again."""
    catalog.receive(_runs(domain, range(JOBS, RUNS)))


def add_rows(catalog: Any, domain: int, *, pointers: bool = True) -> None:
    """Rows of eight columns, each of which points to one in the layer before."""
    for layer in range(LAYERS_WITH_ROWS):
        catalog.rows.load(
            _rows_file(Path.cwd()),
            table(domain, layer),
            key=COLUMNS[0],
            from_={table(domain, layer - 1): COLUMNS[1]} if layer and pointers else (),
            mode="append",
            namespace=hourly.NAMESPACE,
        )


STAGES = {
    add_lineage: (EDGES, "column edge"),
    add_runs: (RUNS - JOBS, "run"),
    add_rows: (ROWS, "row"),
}


def _runs(domain: int, numbers: range) -> Iterator[Event]:
    for number in numbers:
        hour, job = divmod(number, JOBS)
        layer, place = 1 + job // WIDTH, job % WIDTH
        name = table(domain, layer, place)
        inputs = [table(domain, layer - 1, place + step) for step in (0, 1)]
        fields = {
            column: {
                "inputFields": [
                    hourly.field(each, COLUMNS[other], "TRANSFORMATION")
                    for each in inputs
                    for other in (position, position ^ 1)
                ]
            }
            for position, column in enumerate(COLUMNS)
        }
        yield {
            "eventType": "COMPLETE",
            "eventTime": (hourly.FIRST_HOUR + timedelta(hours=hour, minutes=layer)).isoformat(),
            "producer": hourly.SIGNED["_producer"],
            "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{name} {hour}"))},
            "job": {"namespace": "company", "name": f"make {name}"},
            "inputs": [hourly.dataset(each, COLUMNS) for each in inputs],
            "outputs": [
                hourly.dataset(name, COLUMNS, columnLineage={"fields": fields} | hourly.SIGNED)
            ],
        }


@cache
def _rows_file(folder: Path) -> Path:
    choose = random.Random(0)
    lines = [",".join(COLUMNS[:8])]
    for key, parent in enumerate(choose.sample(range(KEYS), KEYS)):
        values = (f"{choose.randrange(10**8):08}" for _ in range(6))
        lines.append(",".join([f"K{key}", f"K{parent}", *values]))
    (path := folder / "company_rows.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
