"""Lineage to walk: layers of ten columns, each made from three of the layer before."""

import json
from pathlib import Path

from .bench import Bench

WIDTH, PARENTS = 10, 3
COLUMNS = [f"c{number}" for number in range(WIDTH)]


def layer(pipeline: str, number: int) -> str:
    return f"{pipeline}.layer_{number}"


def write_layers(pipeline: str, steps: int) -> Path:
    """A catalog file in which `steps` jobs lead from layer 0 to layer `steps`."""
    datasets = [{"name": layer(pipeline, n), "columns": COLUMNS} for n in range(steps + 1)]
    jobs = [_job(pipeline, number) for number in range(1, steps + 1)]
    path = Path(f"{pipeline}.json")
    path.write_text(json.dumps({"datasets": datasets, "jobs": jobs}), encoding="utf-8")
    return path


def load_layers(bench: Bench, pipeline: str, steps: int, rows: int) -> None:
    """Give every layer rows. `c0` is the key, and also the pointer to the layer before."""
    path = Path("layer.csv")
    lines = (",".join([str(number)] * WIDTH) for number in range(rows))
    path.write_text("\n".join([",".join(COLUMNS), *lines, ""]), encoding="utf-8")
    bench.catalog.rows.load(path, layer(pipeline, 0), key="c0")
    for number in range(1, steps + 1):
        parent, job = {layer(pipeline, number - 1): "c0"}, _job_name(pipeline, number)
        bench.catalog.rows.load(path, layer(pipeline, number), key="c0", from_=parent, job=job)


def _job_name(pipeline: str, number: int) -> str:
    return f"{pipeline}.make_{number}"


def _job(pipeline: str, number: int) -> dict[str, object]:
    source, target = layer(pipeline, number - 1), layer(pipeline, number)
    transforms = [
        {
            "type": "transform",
            "inputs": [f"in.{COLUMNS[(position + step) % WIDTH]}" for step in range(PARENTS)],
            "outputs": [column],
        }
        for position, column in enumerate(COLUMNS)
    ]
    return {
        "name": _job_name(pipeline, number),
        "operations": [
            {"type": "read", "name": "in", "dataset": source, "fields": COLUMNS},
            *transforms,
            {"type": "write", "dataset": target, "fields": COLUMNS},
        ],
    }
