"""What each benchmark works with: a Neo4j of its own, a folder, and commands to time."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any, LiteralString

import neo4j

# pyright does not follow the package-dir mapping that gives these their names.
from headwater.catalog import Catalog  # pyright: ignore[reportMissingImports]
from headwater.catalog.store.local import LocalServer  # pyright: ignore[reportMissingImports]

from .timing import Run

SCRIPTS = Path(__file__).resolve().parent / "scripts"
HEADWATER = Path(sysconfig.get_path("scripts"), "headwater")
_BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024


class BenchmarkError(Exception):
    """A command failed, or did other work than the benchmark means to measure."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise BenchmarkError(problem)


@dataclass(frozen=True)
class Bench:
    """`catalog` and `driver` are for preparing and checking. Only whole processes are timed."""

    quick: bool
    catalog: Catalog
    driver: neo4j.Driver
    environment: dict[str, str]

    def headwater(self, command: str) -> Run:
        return self._run(HEADWATER, *command.split())

    def script(self, name: str, *arguments: str) -> Run:
        return self._run(sys.executable, SCRIPTS / f"{name}.py", *arguments)

    def value(self, query: LiteralString, **parameters: Any) -> Any:
        return self.driver.execute_query(query, parameters).records[0][0]

    def serving(self, *options: str) -> AbstractContextManager[str]:
        return self.listening(HEADWATER, "serve", "--port", "0", *options)

    @contextmanager
    def listening(self, *command: str | Path) -> Iterator[str]:
        """Starts a server whose first line ends in its URL, and gives that."""
        with (
            tempfile.TemporaryFile("w+") as log,
            subprocess.Popen(
                command, env=self.environment, stdout=subprocess.PIPE, stderr=log, text=True
            ) as server,
        ):
            try:
                if not (words := server.stdout.readline().split() if server.stdout else []):
                    log.seek(0)
                    raise BenchmarkError(f"the server did not start: {log.read()}")
                yield words[-1]
            finally:
                server.terminate()

    def _run(self, *command: str | Path) -> Run:
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            started = perf_counter()
            with subprocess.Popen(
                command, env=self.environment, stdout=output, stderr=errors
            ) as process:
                _, status, usage = os.wait4(process.pid, 0)
            seconds = perf_counter() - started
            output.seek(0)
            errors.seek(0)
            require(status == 0, f"{' '.join(map(str, command))}: {errors.read().decode()}")
            return Run(seconds, usage.ru_maxrss * _BYTES_IN_MAXRSS, output.read().decode())


@contextmanager
def fresh_bench(*, quick: bool) -> Iterator[Bench]:
    """A new server each time, so that no benchmark depends on which ran before it."""
    with tempfile.TemporaryDirectory(prefix="headwater-benchmarks-") as folder, chdir(folder):
        server = LocalServer(Path(folder, "home"))
        try:
            address = server.start()
            uri, username, password = address.uri, address.username, address.password
            elsewhere = ("HEADWATER_NEO4J", "NEO4J_DATABASE")
            environment = {k: v for k, v in os.environ.items() if k not in elsewhere} | {
                "HEADWATER_HOME": str(server.home),  # commands find the server as a user's do
                "NEO4J_URI": uri,
                "NEO4J_USERNAME": username,
                "NEO4J_PASSWORD": password,
            }
            with (
                Catalog(uri, username=username, password=password, database="neo4j") as catalog,
                neo4j.GraphDatabase.driver(
                    uri, auth=(username, password), notifications_min_severity="OFF"
                ) as driver,
            ):
                yield Bench(quick, catalog, driver, environment)
        finally:
            server.stop()
