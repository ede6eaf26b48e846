"""How many bytes of Neo4j's store, with its indexes, does each kind of thing take?"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

# pyright does not follow the package-dir mapping that gives these their names.
from headwater.catalog import Catalog  # pyright: ignore[reportMissingImports]
from headwater.catalog.store.local import LocalServer  # pyright: ignore[reportMissingImports]

from .. import company
from ..bench import Bench
from ..results import Result


def measure(bench: Bench) -> Iterator[Result]:
    server = LocalServer(Path(bench.environment["HEADWATER_HOME"]))
    domains = 1 if bench.quick else 4
    size = 0

    def growth(stage: Callable[[Any, int], object], first: int = 0) -> int:
        """Only a server that has stopped has written all of its pages."""
        nonlocal size
        address = server.start()
        with Catalog(address.uri, username=address.username, password=address.password) as catalog:
            for domain in range(first, first + domains):
                stage(catalog, domain)
        server.stop()
        files = next(server.home.rglob("databases/neo4j")).rglob("*")
        before, size = size, sum(each.stat().st_size for each in files if each.is_file())
        return size - before

    def result(name: str, grown: int, items: int) -> Result:
        count = items * domains
        return Result(f"Bytes of {name}", grown / count, None, f"{count:,}: {grown / 1e6:.0f} MB")

    growth(lambda catalog, _: catalog.ingests())
    yield result("a column edge", growth(company.add_lineage), company.EDGES)
    yield result("a run", growth(company.add_runs), company.RUNS - company.JOBS)
    plain = growth(partial(company.add_rows, pointers=False), domains)
    yield result("a row of eight short values", plain, company.ROWS)
    yield result("a row edge", growth(company.add_rows) - plain, company.ROWS - company.KEYS)
