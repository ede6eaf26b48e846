import pytest


@pytest.fixture(autouse=True)
def _nothing_leaves_the_machine(monkeypatch):
    """dbt asks for newer versions only on `--version`, which no test gives."""
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    monkeypatch.setenv("DBT_SEND_ANONYMOUS_USAGE_STATS", "false")
    monkeypatch.setenv("DBT_VERSION_CHECK", "false")
