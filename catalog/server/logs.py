"""The server's log on standard error, as text or as a JSON object a line."""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from ..reports.escapes import plain
from .visits import Visit


class Log(logging.Handler):
    def __init__(self, *, as_json: bool = False) -> None:
        super().__init__()
        self._as_json = as_json

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Take the messages of Headwater and of uvicorn."""
        loggers = [logging.getLogger(name) for name in ("headwater", "uvicorn")]
        loggers[0].setLevel(logging.INFO)
        for logger in loggers:
            logger.addHandler(self)
        try:
            yield
        finally:
            for logger in loggers:
                logger.removeHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        message = self.format(record)
        if self._as_json:
            _write(json.dumps({"time": _now(), "level": record.levelname, "message": message}))
        else:
            lines = "\n    ".join(map(plain, message.split("\n")))  # none can pass for an entry
            _write(f"{_now()} {record.levelname} {lines}")

    def request(self, visit: Visit) -> None:
        """It makes no `LogRecord`, which would cost more than the line."""
        client, method, route, status, seconds, events = visit
        counts = events._asdict() if events else {}
        if self._as_json:
            entry = {"time": _now(), "level": "INFO", "message": "request", "client": client}
            asked = {"method": method, "route": route, "status": status}
            _write(json.dumps(entry | asked | {"ms": round(seconds * 1000, 1)} | counts))
        else:
            told = "".join(f" {outcome}={number}" for outcome, number in counts.items() if number)
            asked = f"{plain(client)} {method} {route}"
            _write(f"{_now()} INFO {asked} {status} {seconds * 1000:.1f}ms{told}")


def _write(line: str) -> None:
    try:
        sys.stderr.write(line + "\n")
    except OSError:  # a full disk or a closed pipe must not cost a client its reply
        return


def _now() -> str:
    seconds, milliseconds = divmod(time.time_ns() // 10**6, 1000)
    return f"{_second(seconds)}.{milliseconds:03}Z"


@lru_cache(1)
def _second(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))
