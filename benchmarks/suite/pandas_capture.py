"""What does following a pandas script cost, with its lineage composed?

The frames are in memory, so no reading of files dilutes the ratio. Taking the snapshots of the
sources and results is not timed, and neither is storing.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

# pyright does not follow the package-dir mapping that gives these their names.
from headwater.loaders.capture import composing, frames  # pyright: ignore[reportMissingImports]

from ..bench import Bench, require
from ..results import Result, Target
from ..timing import Run, interleaved


def measure(bench: Bench) -> Iterator[Result]:
    size = 60_000 if bench.quick else 600_000
    sources = _sources(size)
    expected = _script(**sources)
    sides = partial(_captured, sources, expected), partial(_plain, sources)
    # Capture looks through the variables of its callers, which here would be the whole bench.
    with ThreadPoolExecutor(1) as thread:
        rounds = 1 if bench.quick else 5
        ours, plain = thread.submit(interleaved, *sides, rounds=rounds, warm_ups=1).result()
    yield Result(
        "Time of a captured pandas script / the plain script's",
        ours.seconds / plain.seconds,
        Target("at most", 2),
        f"{size:,} rows, CPU time: {ours}; plain {plain}",
    )


def _sources(size: int) -> dict[str, Any]:
    rng, people = np.random.default_rng(0), size // 20
    orders = {
        "id": rng.integers(0, size * 10, size),
        "customer": rng.integers(0, people, size),
        "status": rng.choice(["paid", "Paid", "sent", "void"], size),
        "quantity": rng.integers(1, 9, size),
        "price": np.where(rng.random(size) < 0.02, np.nan, rng.random(size) * 100),
        "discount": np.where(rng.random(size) < 0.5, np.nan, 0.1),
    }
    customers = {"customer": np.arange(people), "region": rng.choice(list("NESW"), people)}
    return {"orders": pd.DataFrame(orders), "customers": pd.DataFrame(customers)}


def _script(orders: Any, customers: Any) -> Any:
    df = orders.drop_duplicates("id")
    df = df.dropna(subset=["price"])
    df = df.assign(status=df["status"].str.lower())
    df = df[df["status"] != "void"]
    df = df.fillna({"discount": 0})
    df["amount"] = df["quantity"] * df["price"] * (1 - df["discount"])
    df = df.merge(customers, on="customer")
    df = df.sort_values("amount")
    df["share"] = df["amount"] / df.groupby("customer")["amount"].transform("sum")
    df = pd.concat([df[df["quantity"] > 4], df[df["quantity"] < 3]])
    totals = df.groupby(["region", "customer"]).agg(total=("amount", "sum"), top=("share", "max"))
    return totals.reset_index()


def _plain(sources: dict[str, Any]) -> Run:
    started = process_time()
    _script(**sources)
    return Run(process_time() - started, 0, "")


def _captured(sources: dict[str, Any], expected: Any) -> Run:
    started = process_time()
    with frames.capturing("bench", root=None) as watch:
        for name, frame in sources.items():
            watch.source(frame, name)
        watch.output(report := _script(**sources), "report")
    following = process_time() - started
    capture = watch.finish()
    started = process_time()
    [lineage] = composing.compose(capture).values()
    seconds = following + process_time() - started
    require(report.equals(expected), "capture changed the result")
    require(lineage.links and not capture.gaps, "the lineage is not whole")
    return Run(seconds, 0, "")
