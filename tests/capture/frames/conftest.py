import linecache
import logging
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from capture_support import Asked
from headwater.loaders.capture.frames import capturing


@pytest.fixture(autouse=True)
def no_rule_fails(caplog, tmp_path, monkeypatch):
    """A rule that raises becomes a gap, which would hide it from these tests."""
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.DEBUG, "headwater.loaders.capture.frames")
    yield
    faults = [each for each in caplog.get_records("call") if each.exc_info]
    assert not faults, "\n".join(map(caplog.handler.format, faults))


@pytest.fixture
def run():
    """Runs code as job.py. The frames given to it are sources, and its `out` is an output."""

    def run(code, **sources):
        Path("job.py").write_text(code := textwrap.dedent(code).lstrip("\n"))
        linecache.cache.pop("job.py", None)
        names = {"pd": pd, "np": np, **{name: each.copy() for name, each in sources.items()}}
        with capturing("test", root=Path.cwd()) as watch:
            for name in sources:
                watch.source(names[name], name)
            exec(compile(code, "job.py", "exec"), names)
            if "out" in names:
                watch.output(names["out"], "out")
        asked = Asked(watch.finish())
        asked.names = names
        return asked

    return run
