"""`headwater serve` as a process."""

import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals")


def test_a_taken_port_is_bad_usage(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in cli(f"serve --port {taken.getsockname()[1]}", code=2).stderr


def test_beyond_loopback_it_needs_tokens(cli, monkeypatch):
    monkeypatch.setenv("HEADWATER_READ_TOKENS", " , ")
    monkeypatch.delenv("HEADWATER_WRITE_TOKENS", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("It listened."))
    assert "HEADWATER_WRITE_TOKENS" in cli("serve --host 0.0.0.0 --port 0", code=2).stderr


def test_help_does_not_import_the_server():
    code = (
        "import sys; from headwater.catalog.cli.program import program;"
        "program(['serve', '--help'], standalone_mode=False);"
        "assert not {'fastapi', 'uvicorn'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@posix
def test_sigterm_lets_accepted_writes_finish(driver, serving, running, connect, event):
    blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    with serving() as (process, url), ThreadPoolExecutor(1) as pool:
        api = connect(url)
        assert api.emit({}).status_code == 400
        with driver.session() as session, session.begin_transaction() as lock:
            lock.run("MATCH (c:Catalog) SET c._held = true").consume()
            write = pool.submit(api.emit, event())
            while not write.done() and not driver.execute_query(blocked).records:
                time.sleep(0.02)
            process.send_signal(signal.SIGTERM)
            time.sleep(0.3)
            lock.rollback()
        assert write.result().status_code in (201, 202)
        assert process.wait(60) == 0
        assert f"{url}/producer" in process.stdout.read()
        log = process.stderr.read()
    assert "Refused POST '/api/v1/lineage'" in log and "Traceback" not in log
    with running() as api:
        api.drained()
        assert api.datasets() == ["clean", "raw"]


@posix
def test_ctrl_c_stops_it_while_the_store_hangs(serving, relay, connect, event):
    with serving("--neo4j", relay.uri) as (process, url), ThreadPoolExecutor(1) as pool:
        relay.freeze()
        write = pool.submit(connect(url).emit, event())
        assert connect(url).get("/api/v1/show").status_code == 503
        assert write.result().status_code == 202
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()
