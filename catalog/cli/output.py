"""Results go to standard output, and everything else to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Mapping
from typing import Any, Self

from ...loaders.records import DEFAULT_NAMESPACE
from ..reports import plain, write_report
from ..reports.streams import encodable, encoding_of

FOUND_SOMETHING = 1  # the exit code of a check that did

_QUIET_SECONDS = 1.0  # a quick command shows no progress at all
_LOG_SECONDS = 10.0


def report(kind: str, result: Any, output: str) -> None:
    Progress.clear()
    write_report(kind, result, output, sys.stdout)


def report_all_rows(heading: Any, rows: Iterable[Any]) -> None:
    from ..reports import as_csv, of_rows

    Progress.clear()
    as_csv.write(of_rows.sheet(heading, rows), sys.stdout)


def say(text: str = "") -> None:
    Progress.clear()
    print(encodable(plain(text), encoding_of(sys.stdout)))


def tell(message: str) -> None:
    Progress.clear()
    print("\n".join(map(plain, message.split("\n"))), file=sys.stderr)


def receipt(result: Mapping[str, Any] | list[Any], output: str, *lines: str) -> None:
    """Print what a write returned: its warnings, and then `lines` or all of it as JSON."""
    for each in result if isinstance(result, list) else [result]:
        for warning in each.get("warnings", ()):
            tell(f"Warning: {warning}")
    if output == "json":
        Progress.clear()
        print(json.dumps(result, indent=2))
    else:
        for line in lines:
            say(line)


def where(namespaces: list[str]) -> str:
    return "" if namespaces in ([], [DEFAULT_NAMESPACE]) else f", in {', '.join(namespaces[:5])}"


class Progress:
    """One line that rewrites itself on a terminal, and now and then a line in a log."""

    _showing = False

    def __init__(self) -> None:
        self._due = time.monotonic() + _QUIET_SECONDS

    def __call__(self, message: str) -> None:
        if time.monotonic() < self._due:
            return
        if sys.stderr.isatty():
            print(f"\r\x1b[K{plain(message)}", end="", file=sys.stderr, flush=True)
            Progress._showing = True
        else:
            tell(message)
            self._due = time.monotonic() + _LOG_SECONDS

    @classmethod
    def clear(cls) -> None:
        if cls._showing:
            cls._showing = False
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()
