"""The names that URLs yield, and errors that keep their passwords."""

import socket
import subprocess
import sys
import time
import traceback

import pytest
from headwater.loaders.errors import InputError
from headwater.loaders.sql.live import is_url, read_database
from headwater.loaders.sql.live.address import parse_url


def refusal(url, attempt=lambda url: read_database(url, namespace=None)):
    with pytest.raises(InputError) as caught:
        attempt(url)
    assert caught.value.__context__ is None
    whole = "".join(traceback.format_exception(caught.value))
    assert "hunter" not in whole and "xyzzy" not in whole
    return str(caught.value)


@pytest.fixture
def port():
    """A port of ours that refuses connections, until it is told to listen."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


@pytest.mark.parametrize(
    ("url", "namespace", "shown"),
    [
        ("postgresql://u:p@DB/shop?sslmode=require", "postgres://db:5432", "/shop"),
        ("postgres://u@corp:p/q@[::1]:6543/shop", "postgres://[::1]:6543", "/shop"),
        ("postgres:///shop?host=/run/pg&port=5433", "postgres://localhost:5433", "/shop"),
        ("mariadb+pymysql://u:p@db/shop", "mysql://db:3306", "/shop"),
        ("sqlserver://u:p@db/shop?driver=x", "mssql://db:1433", "/shop"),
        ("oracle://u:p@db?service_name=orcl", "oracle://db:1521", "/orcl"),
        ("snowflake://u:p@org-acct/shop/raw?role=r", "snowflake://org-acct", "/shop/raw"),
        ("redshift://u:p@c.x1.eu-1.redshift.amazonaws.com/d", "redshift://c.eu-1:5439", "/d"),
    ],
)
def test_names(url, namespace, shown):
    address = parse_url(url)
    assert (address.namespace, address.shown()) == (namespace, namespace + shown)


@pytest.mark.parametrize(
    "url",
    [
        "postgres://u:hunter@xyzzy@db/shop",
        "postgres://u:hunter@xyzzy/more@db/shop",
        "postgres://u:hunter/shop",
        "postgres://u:hunter@db:port/shop",
        "postgres://db:5432/shop?password=hunter@xyzzy",
        "postgres://db/shop&password=hunter",
        "postgres:///u:hunter@db/shop",
        "postgres:/u:hunter@db/shop",
        "postgres//u:hunter@db/shop",
        "postgress:u:hunter@db/shop",
        "mssql://db;user=u;password=hunter",
        "jdbc:postgresql://db/shop?password=hunter",
        "duckdb://u:hunter@db/shop",
        "duckdb:///md:shop?token=hunter",
        "sqlite:///shop.db;password=hunter",
        "sqlite+pysqlcipher://:hunter@/shop.db",
    ],
)
def test_a_url_that_does_not_parse_is_not_repeated(url):
    assert is_url(url)
    assert "URL" in refusal(url, parse_url)


@pytest.mark.parametrize("text", ["-", "postgres", "duckdb/a.sql", "C:/a@b/c.sql", "me@home.sql"])
def test_a_path_is_no_url(text):
    assert not is_url(text)


def test_a_refused_login_and_a_wrong_database(cluster):
    place = f"127.0.0.1:{cluster.port}/postgres"
    for url in (f"postgres://tester:hunter@{place}", f"postgres://tester@{place}?password=hunter"):
        assert "password authentication failed" in refusal(url)
    assert '"shpo" does not exist' in refusal(cluster._replace(database="shpo").url)


def test_a_server_that_is_down_or_silent(port, monkeypatch):
    place = f"127.0.0.1:{port.getsockname()[1]}/shop"
    assert f"Cannot connect to postgres://{place}" in refusal(f"postgres://u:hunter@{place}")
    assert "sslmode" in refusal(f"postgres://u:hunter@{place}?sslmode=hunter")
    port.listen()
    monkeypatch.setattr("headwater.loaders.sql.live.connecting._SECONDS", 2)
    started = time.monotonic()
    assert "timeout" in refusal(f"postgres://u:hunter@{place}")
    assert time.monotonic() - started < 15


def test_a_missing_driver_says_what_to_install(port, monkeypatch):
    rest = f"://u:hunter@127.0.0.1:{port.getsockname()[1]}/shop"
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.setitem(sys.modules, "pymysql", None)
    assert refusal(f"postgres{rest}").endswith("pip install 'headwater[postgres]'")
    assert "pymysql" in refusal(f"mysql+pymysql{rest}")
    assert "Did you mean 'postgres'?" in refusal(f"postgers{rest}")


def test_telling_a_url_imports_no_library():
    code = "import sys, headwater.loaders.sql.live; assert 'sqlalchemy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
