"""TPC-H in a DuckDB file, and in a PostgreSQL of the benchmark's own, as the tests have them.

Imports are late, since the other benchmarks need neither the drivers nor pytest.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .bench import BenchmarkError, require

_INTERPRETER = "HEADWATER_TEST_TPC_PYTHON"


def tpch(scale: float) -> tuple[str, list[str]]:
    """The URL of a DuckDB file in the current folder, and the queries."""
    from tests.capture.tpc.databases import generate

    python = os.environ.get(_INTERPRETER)
    wheels = "duckdb==1.5.5 and duckdb-extension-tpch==1.5.5"
    require(python, f"set {_INTERPRETER} to a Python that has {wheels}")
    path, queries = generate(python, "tpch", scale, Path.cwd())
    return f"duckdb:///{path}", list(queries.values())


@contextmanager
def postgres_with_tpch() -> Iterator[str]:
    """The URL of a copy of what `tpch` made."""
    import pytest

    from tests.capture.tpc.databases import copy_tpch
    from tests.postgres_server import programs, running

    try:
        binaries = programs()
    except (pytest.skip.Exception, pytest.fail.Exception):
        raise BenchmarkError("install PostgreSQL") from None
    with tempfile.TemporaryDirectory() as folder, running(Path(folder), binaries) as cluster:
        copy_tpch(Path("tpch.duckdb").resolve(), cluster.url)
        yield cluster.url


def connect(url: str) -> Any:
    import duckdb
    import psycopg

    if url.startswith("duckdb"):
        return duckdb.connect(url.removeprefix("duckdb:///"))
    options = r"-c default_transaction_isolation=repeatable\ read"
    return psycopg.connect(url, autocommit=True, options=options)
