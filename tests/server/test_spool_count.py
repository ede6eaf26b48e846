"""Each scrape and each health check counts the spool's messages, however large it has grown."""

import psutil
import pytest
from headwater.catalog.server.spool import Spool
from headwater.loaders.messages import Message

MESSAGES = [Message.of("spline", f"story {n:04}", {"n": n}, needs="plan") for n in range(3000)]


@pytest.fixture
def spools(tmp_path):
    """Those of two servers with one home."""
    return [Spool(tmp_path, "local", 2**30) for _ in range(2)]


def bytes_read():
    try:
        return psutil.Process().io_counters().read_chars
    except (AttributeError, OSError, RuntimeError, ValueError):
        pytest.skip("this system does not count what a process reads")


def test_only_what_was_added_is_read(spools):
    ours, theirs = spools
    theirs.append(MESSAGES)
    size = ours.state()["bytes"]
    before = bytes_read()
    for added in range(1, 4):
        theirs.append(MESSAGES[:1])
        assert ours.state()["messages"] == len(MESSAGES) + added
    assert bytes_read() - before < size


@pytest.mark.parametrize("count", [1, 5, 9])
def test_a_file_that_another_server_drained_and_began_again(spools, count):
    ours, theirs = spools
    theirs.append(MESSAGES[:5])
    assert ours.state()["messages"] == 5
    with theirs.claim():
        theirs.append([Message.of("spline", "s" * 99 * n, {"n": n}) for n in range(count)])
    assert ours.state()["messages"] == count


def test_a_line_counts_once_it_is_whole(spools):
    ours, _ = spools
    ours.append(MESSAGES[:2])
    file = ours.folder / "waiting"
    whole = file.read_bytes()
    for content, count in ((whole[:-9], 1), (whole, 2)):
        file.write_bytes(content)
        assert ours.state()["messages"] == count
