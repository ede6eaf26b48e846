"""A PostgreSQL cluster of the tests' own, in a temporary folder and on a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import psycopg
import pytest

_DATABASES = count(1)


class Postgres(NamedTuple):
    port: int
    database: str = "postgres"
    password: str = "s3cr@t/pass:w?rd"

    @property
    def namespace(self):
        return f"postgres://127.0.0.1:{self.port}"

    @property
    def url(self):
        login = f"tester:{quote(self.password, safe='')}"
        return f"postgres://{login}@127.0.0.1:{self.port}/{self.database}"

    def execute(self, sql):
        with psycopg.connect(self.url, autocommit=True, connect_timeout=5) as connection:
            connection.execute(sql)


def programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if found := debian[-1] if debian else shutil.which("initdb"):
        return Path(found).resolve().parent
    if os.environ.get("HEADWATER_TEST_POSTGRES") == "required":
        pytest.fail("PostgreSQL is not installed")
    pytest.skip("PostgreSQL is not installed")


def account():
    """PostgreSQL refuses to run as root."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def running(folder, binaries):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        cluster = Postgres(probe.getsockname()[1])
    (folder / "password").write_text(cluster.password)
    if who := account():
        for path in (folder, folder / "password"):
            os.chown(path, who["user"], who["group"])
    create = "-D data -U tester --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
    command = [binaries / "initdb", *create.split()]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL, **who)
    serve = f"-D data -F -h 127.0.0.1 -p {cluster.port} -c unix_socket_directories="
    with subprocess.Popen([binaries / "postgres", *serve.split()], cwd=folder, **who) as process:
        try:
            wait_for(cluster, process)
            yield cluster
        finally:
            process.send_signal(signal.SIGINT)  # its fast shutdown


def wait_for(cluster, process):
    deadline = time.monotonic() + 60
    while True:
        try:
            return cluster.execute("SELECT 1")
        except psycopg.OperationalError:
            if process.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


@pytest.fixture(scope="session")
def cluster():
    binaries = programs()
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder, running(Path(folder), binaries) as found:
        yield found


@pytest.fixture
def postgres(cluster):
    """An empty database."""
    name = f"shop{next(_DATABASES)}"
    cluster.execute(f"CREATE DATABASE {name}")
    return cluster._replace(database=name)
