"""The installed DuckDB judges each retype, by running every use before and after."""

import duckdb
import pytest

from .retypes import CHANGES, disagreements


@pytest.fixture(scope="module")
def run():
    settings = {"threads": 1, "autoinstall_known_extensions": False}
    with duckdb.connect(config=settings) as connection:

        def outcome(sql):
            try:
                return connection.execute(sql).fetchall()
            except duckdb.BinderException:
                return "refused"
            except duckdb.Error:
                return "failed"

        yield outcome


@pytest.mark.parametrize("change", CHANGES, ids=lambda each: f"{each[0]} to {each[1]}")
def test_verdicts(run, change):
    assert list(disagreements("duckdb", change, run)) == []
