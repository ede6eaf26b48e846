"""How much longer is a small trace than the least that any client of Neo4j must do?"""

from collections.abc import Iterator
from functools import partial

from ..bench import Bench
from ..layers import layer, load_layers, write_layers
from ..results import Result, Target
from ..timing import interleaved

_STEPS = 3
_GRAINS = {"column": "--column c0", "row": "--key 1"}


def measure(bench: Bench) -> Iterator[Result]:
    bench.catalog.ingest(write_layers("shop", _STEPS))
    load_layers(bench, "shop", _STEPS, rows=1000)
    command = f"trace {layer('shop', _STEPS)}"
    bare, lean, *traces = interleaved(
        partial(bench.script, "return_one"),
        partial(bench.script, "return_one", "numpy", "pandas", "pyarrow"),
        *(partial(bench.headwater, f"{command} {options}") for options in _GRAINS.values()),
        rounds=5 if bench.quick else 15,
        warm_ups=3,
    )
    for name, base, target in (
        ("bare script", bare, Target("at most", 1.5)),
        ("bare script without pandas", lean, None),
    ):
        for grain, trace in zip(_GRAINS, traces, strict=True):
            ratio = trace.seconds / base.seconds
            yield Result(f"Warm {grain} trace / {name}", ratio, target, f"{trace}; bare {base}")
