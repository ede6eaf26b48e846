import os

import pytest
from capture.tpc.databases import generate


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """Given a suite's name, a DuckDB file with its tables, and its queries by number."""
    python = os.environ.get("HEADWATER_TEST_TPC_PYTHON")
    if not python:
        pytest.skip("HEADWATER_TEST_TPC_PYTHON names no interpreter with the TPC extensions")
    scale = os.environ.get("HEADWATER_TEST_TPC_SCALE", "0.01")
    return lambda suite: generate(python, suite, scale, tmp_path_factory.mktemp(suite))
