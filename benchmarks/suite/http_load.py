"""How fast does the server take events and answer a trace, beside bare FastAPI routes?"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

from .. import load
from ..bench import SCRIPTS, Bench, require
from ..results import Result, Target
from ..timing import Run, interleaved

_TEMPLATE = Path(__file__).parents[2] / "cypher" / "templates" / "column_upstream.cypher"
_TRACE = f"/api/v1/trace?dataset=step_{load.STEPS}.out&column=column_0"


def measure(bench: Bench) -> Iterator[Result]:
    with (
        bench.serving() as ours,
        bench.listening(sys.executable, SCRIPTS / "bare_server.py", _TEMPLATE) as bare,
    ):
        load.post(ours, load.chain())
        yield from _events(bench, ours, bare)
        yield _trace(bench, ours, bare)


def _events(bench: Bench, ours: str, bare: str) -> Iterator[Result]:
    hours, rounds, warm_ups = (5, 3, 1) if bench.quick else (25, 3, 2)
    starts, events = count(0, hours), hours * load.JOBS * 2

    def side(post: Callable[[list[list[bytes]]], Run]) -> Callable[[], Run]:
        return lambda: post(load.hours_of_events(range(first := next(starts), first + hours)))

    with bench.serving("--spool-first") as spooling:
        stored, spooled, least = interleaved(
            side(lambda shares: load.post(ours, shares)),
            side(lambda shares: _until_stored(spooling, shares)),
            side(lambda shares: load.post(bare, shares)),
            rounds=rounds,
            warm_ups=warm_ups,
        )
    sent = events * (rounds + warm_ups)
    found = bench.value("RETURN [COUNT { (:Run {state: 'completed'}) }, COUNT { (:BareEvent) }]")
    require(found == [sent + load.STEPS, sent], f"{found} were stored, of {sent}")
    for name, timing in (("", stored), (" with `--spool-first`", spooled)):
        yield Result(
            f"Rate of events over HTTP{name} / bare route",
            least.seconds / timing.seconds,
            Target("at least", 0.7),
            f"{events:,} events: {timing}, or {events / timing.seconds:,.0f} a second; "
            f"bare {least}, or {events / least.seconds:,.0f}",
        )


def _until_stored(url: str, shares: list[list[bytes]]) -> Run:
    """The time runs on until the spool is empty, and every event shows in answers."""
    started = time.perf_counter()
    load.post(url, shares, codes=[202])
    with closing(load.Client(url)) as client:
        while json.loads(client.request("/health").output)["spool"]["messages"]:
            time.sleep(0.05)
    return Run(time.perf_counter() - started, 0, "")


def _trace(bench: Bench, ours: str, bare: str) -> Result:
    with closing(load.Client(ours)) as first, closing(load.Client(bare)) as second:
        full, least = interleaved(
            lambda: first.request(_TRACE),
            lambda: second.request(_TRACE),
            rounds=100 if bench.quick else 300,
            warm_ups=100 if bench.quick else 1000,
        )
    sizes = {len(json.loads(each.runs[0].output)["nodes"]) for each in (full, least)}
    require(sizes == {load.STEPS + 1}, f"the traces have {sizes} nodes")
    return Result(
        "Time of a trace over HTTP / bare route",
        full.seconds / least.seconds,
        Target("at most", 2),
        f"{load.STEPS} steps: {full.seconds * 1000:.1f} ms; bare {least.seconds * 1000:.1f} ms",
    )
