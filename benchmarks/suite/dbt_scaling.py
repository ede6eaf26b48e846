"""Does a dbt project's ingest grow in step with its models, and a change cost what it reaches?"""

import json
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from ..bench import Bench, require
from ..models import COLUMNS, DEPTH, Project
from ..results import Result, Target
from ..timing import Run, interleaved

_TRACED_COLUMNS = (
    "MATCH (:Dataset {namespace: $namespace})-[:HAS_COLUMN]->(c:Column) "
    "WHERE EXISTS { (c)-[:DERIVED_FROM]->() } RETURN count(c)"
)


def measure(bench: Bench) -> Iterator[Result]:
    few, rounds = (20, 1) if bench.quick else (200, 3)
    numbers, ingested = count(), {}

    def first_ingest(models: int) -> Run:
        project = ingested[models] = Project(f"shop_{next(numbers)}", models)
        run = _ingest(bench, project.write())
        require(_scripts(run) == models, "not every model was parsed")
        traced = bench.value(_TRACED_COLUMNS, namespace=f"duckdb://{project.name}.duckdb")
        require(traced == models * len(COLUMNS), "some columns have no lineage")
        return run

    for _ in range(1 if bench.quick else 3):  # a cold server would flatter the ratio
        first_ingest(few)
    sides = (partial(first_ingest, models) for models in (few, 10 * few))
    small, large = interleaved(*sides, rounds=rounds, warm_ups=0)
    yield Result(
        "Time of ten times the models",
        large.seconds / small.seconds,
        Target("at most", 12),
        f"{10 * few:,} models: {large}; {few:,} models: {small}",
    )
    # Its child's star gains the column, but the child's own columns stay, so there it ends.
    changed = _ingest(bench, ingested[10 * few].write(widened=DEPTH // 2))
    require(_scripts(changed) > 0, "the changed model was not parsed")
    yield Result(
        "Models parsed when one gains a column",
        _scripts(changed),
        Target("at most", 2),
        f"itself and its one reader, of {10 * few:,}: {changed.seconds:.2f} s",
    )


def _ingest(bench: Bench, manifest: Path) -> Run:
    return bench.headwater(f"ingest {manifest} --format json")


def _scripts(run: Run) -> int:
    return json.loads(run.output)["scripts"]
