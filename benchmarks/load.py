"""`python -m benchmarks.load URL`: load on any OpenLineage server. It leaves its events there."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from time import perf_counter, time
from urllib.parse import urlsplit

import click

from . import hourly
from .bench import BenchmarkError, require
from .timing import Run, Timing

CLIENTS, JOBS, STEPS = 8, 40, 20


class Client:
    """One connection that is kept open. It is light, as it shares the cores with the server."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._connection, self._prefix = kind(parts.netloc, timeout=120), parts.path.rstrip("/")
        self._headers = {"Content-Type": "application/json"}
        if token := os.environ.get("OPENLINEAGE_API_KEY"):
            self._headers["Authorization"] = f"Bearer {token}"

    def close(self) -> None:
        self._connection.close()

    def request(self, path: str, body: bytes | None = None, codes: Sequence[int] = (200,)) -> Run:
        started = perf_counter()
        self._connection.request(
            "POST" if body else "GET", self._prefix + path, body, self._headers
        )
        reply = self._connection.getresponse()
        text = reply.read().decode()
        require(reply.status in codes, f"{path} answered {reply.status}: {text[:200]}")
        return Run(perf_counter() - started, 0, text)


def hours_of_events(hours: range) -> list[list[bytes]]:
    """What each client sends. A job stays with one client, so a START precedes its COMPLETE."""
    return [
        _bodies(
            event
            for hour in hours
            for job in range(client, JOBS, CLIENTS)
            for event in hourly.runs(f"job_{job}", [hour])
        )
        for client in range(CLIENTS)
    ]


def chain() -> list[list[bytes]]:
    """Jobs that carry 20 columns from `step_0.out` to `step_20.out`."""
    steps = (hourly.runs(f"step_{n + 1}", [n], left=f"step_{n}.out") for n in range(STEPS))
    return [_bodies(event for step in steps for event in step)]


def post(url: str, shares: list[list[bytes]], codes: Sequence[int] = (200, 201)) -> Run:
    def send(bodies: list[bytes]) -> None:
        with closing(Client(url)) as client:
            for body in bodies:
                client.request("/api/v1/lineage", body, codes)

    started = perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(send, shares))
    return Run(perf_counter() - started, 0, "")


def _bodies(events: Iterable[hourly.Event]) -> list[bytes]:
    return [json.dumps(each, separators=(",", ":")).encode() for each in events]


def _report(url: str, hours: int, ask: str | None) -> Iterator[str]:
    first = int((time() - hourly.FIRST_HOUR.timestamp()) // 3600) - 2 * hours
    post(url, chain())
    post(url, hours_of_events(range(first, first + hours)))
    shares = hours_of_events(range(first + hours, first + 2 * hours))
    yield f"{sum(map(len, shares)) / post(url, shares).seconds:,.0f} events a second"
    if ask:
        with closing(Client(url)) as client:
            asked = Timing([client.request(ask) for _ in range(200)][100:])
        yield f"{ask}: median {asked.seconds * 1000:.1f} ms, p95 {asked.p95 * 1000:.1f} ms"


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("url")
@click.option("--hours", default=25, help="Of 40 hourly jobs, after as many to warm up.")
@click.option("--ask", metavar="PATH", help="A GET to time, such as a trace of step_20.out.")
def main(url: str, hours: int, ask: str | None) -> None:
    """Post events to URL/api/v1/lineage from eight clients. Use a server with no real work."""
    try:
        for line in _report(url, hours, ask):
            click.echo(line)
    except (BenchmarkError, OSError) as error:
        raise click.ClickException(f"{url}: {error}") from error


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.load")
