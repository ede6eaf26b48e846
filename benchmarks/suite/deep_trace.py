"""Does a trace cost the columns that it reaches, and not the 3^100 paths to them?"""

import json
from collections.abc import Iterator
from functools import partial

from ..bench import Bench, require
from ..layers import layer, write_layers
from ..results import Result, Target
from ..timing import interleaved

_STEPS = 100


def measure(bench: Bench) -> Iterator[Result]:
    bench.catalog.ingest(write_layers("diamonds", _STEPS))
    far, near = (f"trace {layer('diamonds', number)} --column c0" for number in (_STEPS, 1))
    trace = json.loads(bench.headwater(f"{far} --format json").output)
    depth = max(node["depth"] for node in trace["nodes"])
    require(depth == _STEPS and not trace["truncated"], "the trace stops short of the sources")

    for output in ("text", "json"):
        deep, shallow = interleaved(
            *(partial(bench.headwater, f"{each} --format {output}") for each in (far, near)),
            rounds=5 if bench.quick else 15,
            warm_ups=3,
        )
        yield Result(
            f"Trace of {_STEPS} layers / of one, as {output}",
            deep.seconds / shallow.seconds,
            Target("under", 3),
            f"{len(trace['nodes']):,} columns: {deep}; one step {shallow}",
        )
