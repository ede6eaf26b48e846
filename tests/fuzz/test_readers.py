"""Damaged input gives one of our errors or storable records: never a traceback, never a hang.

HEADWATER_TEST_SEEDS=100 tries a hundred times as many cases. Each has a seed of its own, so a
failure comes again in the next run.
"""

import os
import random
from contextlib import suppress

import pytest
from headwater.loaders.errors import HeadwaterError

from .targets import TARGETS
from .watch import Hang, no_hang

SEEDS = int(os.environ.get("HEADWATER_TEST_SEEDS", "1"))


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_read_or_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    target, accepted = TARGETS[name], 0
    samples = target.samples()
    for number in range(SEEDS * target.cases):
        chance = random.Random(f"{name} {number}")
        case = target.damage(chance.choice(samples), chance)
        try:
            with no_hang(), suppress(HeadwaterError):
                target.read(case)
                accepted += 1
        except (Exception, Hang) as error:
            error.add_note(f"Case {number} of {name}: {case!a:.2000}")
            raise
    assert accepted, "Every case was refused, so none got far into the reader."


@pytest.mark.skipif(os.name == "nt", reason="Windows has no timer of CPU time")
def test_a_hang_fails():
    with pytest.raises(Hang), no_hang(0.05):
        while True:
            pass
