"""How long until a large map can be used, beside opening its finished picture?"""

import json
from collections.abc import Iterator
from pathlib import Path
from random import Random
from time import perf_counter
from urllib.parse import urlencode

import requests
from playwright.sync_api import Browser

from ..bench import Bench, require
from ..browsing import chromium
from ..results import Result, Target
from ..timing import Run, interleaved

_NODES, _EDGES, _WIDTH, _DEPENDANTS = 600, 6000, 30, 300

# From the start of the navigation to the first task after the frame that has the picture.
# The page attaches its handlers before it adds the picture.
_STOPWATCH = """
window.painted = new Promise((resolve) => {
    const look = () => document.querySelector(".hw-node") && document.readyState !== "loading"
        ? setTimeout(() => resolve(performance.now() / 1000))
        : requestAnimationFrame(look);
    requestAnimationFrame(look);
});
"""


def measure(bench: Bench) -> Iterator[Result]:
    with bench.serving() as url, chromium() as browser:
        bench.catalog.ingest(_write("mesh", _mesh()))
        graph = bench.catalog.graph()
        size = len(graph["nodes"]), len(graph["edges"])
        require(size == (_NODES, _EDGES), f"the map has {size} nodes and edges")
        yield _compare(bench, browser, url, f"{_NODES} nodes and {_EDGES:,} edges", {})

        fan = {f"spoke_{number}": ["hub"] for number in range(_DEPENDANTS)}
        bench.catalog.ingest(_write("fan", fan))
        yield _compare(bench, browser, url, f"{_DEPENDANTS} dependants", {"dataset": "hub"})


def _compare(bench: Bench, browser: Browser, url: str, what: str, asked: dict[str, str]) -> Result:
    def ask(**more: str) -> Run:
        started = perf_counter()
        response = requests.get(f"{url}/api/v1/graph", asked | more, timeout=120)
        require(response.ok, response.text)
        return Run(perf_counter() - started, 0, response.text)

    def open_page(address: str) -> Run:
        with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
            page = context.new_page()  # with nothing in its cache
            page.add_init_script(_STOPWATCH)
            page.goto(address, wait_until="commit")
            seconds = page.evaluate("painted")
            page.locator("[aria-busy=true]").first.wait_for(state="detached")
            return Run(seconds, 0, str(page.locator(".hw-node").count()))

    picture = Path("picture.svg").resolve()
    picture.write_text(ask(format="svg").output, encoding="utf-8")
    ours, static, trace = interleaved(
        lambda: open_page(f"{url}/?{urlencode({'view': 'graph', **asked})}"),
        lambda: open_page(picture.as_uri()),
        ask,
        rounds=3 if bench.quick else 9,
        warm_ups=2,
    )
    boxes = ours.runs[0].output
    require(boxes == static.runs[0].output, "the page shows another picture")
    return Result(
        f"Page with {what}, less the trace / static SVG",
        (ours.seconds - trace.seconds) / static.seconds,
        Target("at most", 5),
        f"{boxes} boxes: {ours}; trace {trace}; static {static}",
    )


def _mesh() -> dict[str, list[str]]:
    """Layers of datasets, each made from about 20 of the layer before, which cross in every way."""
    jobs, random = (_NODES - _WIDTH) // 2, Random(0)
    reads, extra = divmod(_EDGES - jobs, jobs)
    made: dict[str, list[str]] = {}
    for first in range(0, jobs, _WIDTH):
        before = random.sample(range(first, first + _WIDTH), _WIDTH) * 2
        for place, job in enumerate(range(first, min(first + _WIDTH, jobs))):
            parents = before[place : place + reads + (job < extra)]
            made[f"table_{job + _WIDTH}"] = [f"table_{number}" for number in parents]
    return made


def _write(name: str, made: dict[str, list[str]]) -> Path:
    """A catalog file, with a job for each dataset that is made from others."""

    def job(target: str, sources: list[str]) -> dict[str, object]:
        reads = [{"type": "read", "name": s, "dataset": s, "fields": ["id"]} for s in sources]
        inputs = [f"{source}.id" for source in sources]
        merge = {"type": "transform", "name": "merge", "inputs": inputs, "outputs": ["id"]}
        write = {"type": "write", "dataset": target, "fields": ["id"]}
        return {"name": f"make_{target}", "operations": [*reads, merge, write]}

    path = Path(f"{name}.json")
    path.write_text(json.dumps({"jobs": [job(*each) for each in made.items()]}), encoding="utf-8")
    return path
