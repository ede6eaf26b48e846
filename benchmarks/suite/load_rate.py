"""What do leases, checks, binding and publishing cost a load, over the bare writes?"""

from collections.abc import Iterator

from ..bench import Bench, require
from ..orders import Orders
from ..results import Result, Target
from ..timing import interleaved

_WRITTEN = """
MATCH (r:Row) WHERE r._batch = $batch AND r._key IS NOT NULL
MATCH (r)-[e]->(parent)
WITH r, e, parent ORDER BY r._position
WITH collect([labels(r), r {.*, _batch: size(r._batch)}, type(e), e {.*}, parent._key]) AS rows
RETURN [size(rows), rows[..100], rows[-100..]]
"""


def measure(bench: Bench) -> Iterator[Result]:
    rows, rounds = (100_000, 3) if bench.quick else (200_000, 5)
    orders = Orders(bench, rows)

    written = []
    for warm_up in (orders.load, orders.load_bare):
        warm_up()
        written.append(bench.value(_WRITTEN, batch=orders.last_batch))
    require(written[0][0] == rows, "the load left out rows or edges")
    require(written[0] == written[1], "the bare script and the load write different graphs")

    # Java is still compiling during the second load, so that one is not timed either.
    ours, bare = interleaved(orders.load, orders.load_bare, rounds=rounds, warm_ups=1)
    yield Result(
        "Rate of `rows load` / bare UNWIND",
        bare.seconds / ours.seconds,
        Target("at least", 0.8),
        f"{rows:,} rows: {ours}, or {rows / ours.seconds:,.0f} a second; bare {bare}",
    )
