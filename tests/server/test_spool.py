"""The spool's files."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from headwater.catalog import InputError, UnreachableError
from headwater.catalog.server.spool import Spool
from headwater.loaders.messages import Message

MESSAGES = [Message.of("spline", f"story {n}", {"n": n}, needs="plan") for n in range(60)]


@pytest.fixture
def spool(tmp_path):
    return Spool(tmp_path, "local", 2**20)


def drain(spool):
    with spool.claim() as messages:
        return list(messages)


def test_a_torn_tail_and_a_damaged_line_cost_only_themselves(spool, caplog):
    spool.append(MESSAGES[:4])
    file = spool.folder / "waiting"
    file.write_bytes(file.read_bytes().replace(b"story 1", b"story 7")[:-9])
    spool.append(MESSAGES[4:5])
    assert drain(spool) == [MESSAGES[0], MESSAGES[2], MESSAGES[4]]
    assert caplog.text.count("torn or damaged") == 2
    assert (drain(spool), spool.state()["bytes"]) == ([], 0)


def test_a_drain_that_is_cut_short_loses_nothing(spool):
    spool.append(MESSAGES[:2])
    with pytest.raises(KeyboardInterrupt), spool.claim():
        spool.append(MESSAGES[2:3])
        raise KeyboardInterrupt
    assert spool.state()["messages"] == 3
    assert drain(spool) + drain(spool) == MESSAGES[:3]


def test_servers_that_share_it_drain_each_message_once(tmp_path, spool):
    def work(messages):
        own, drained = Spool(tmp_path, "local", 2**20), []
        for message in messages:
            own.append([message])
            drained += drain(own)
        return drained

    with ThreadPoolExecutor(3) as pool:
        parts = list(pool.map(work, [MESSAGES[start::3] for start in range(3)]))
    found = [each.id for part in (*parts, drain(spool)) for each in part]
    assert sorted(found) == sorted(each.id for each in MESSAGES)


def test_another_format_is_left_as_it_is(spool):
    spool.prepare()
    (spool.folder / "waiting").write_bytes(b"headwater spool, format 2\n")
    with pytest.raises(InputError, match="Upgrade Headwater"):
        spool.prepare()
    with pytest.raises(UnreachableError):
        spool.append(MESSAGES)
    assert (spool.folder / "waiting").read_bytes() == b"headwater spool, format 2\n"


def test_a_full_disk_is_told_like_a_full_spool(spool, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UnreachableError, match="No space left"):
        spool.append(MESSAGES)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_its_owner_can_read_it(spool):
    spool.append(MESSAGES)
    for path in (spool.folder, *spool.folder.iterdir()):
        assert path.stat().st_mode & 0o077 == 0, path
