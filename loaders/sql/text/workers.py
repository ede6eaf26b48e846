"""Spreads calls over this process and some helper processes, each call to the one asked for.

The helpers are fresh interpreters that talk over pipes. A fork is unsafe in a caller that has
threads, and multiprocessing's other ways would run the caller's `__main__` again.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")
Calls = Sequence[tuple[Any, ...]]

_AT_A_TIME = 100  # calls in one message, so a helper soon notices that its caller is gone
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """Worker 0 is this process. It also does the share of a helper that fails in any way."""

    def __init__(self, count: int) -> None:
        self._helpers = [_Helper() for _ in range(count - 1)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for helper in self._helpers:
            helper.stop()

    def run(
        self, function: Callable[..., T], shares: Sequence[Calls]
    ) -> Iterator[tuple[int, int, T]]:
        """Each result, after its worker's number and its position in that worker's share."""
        for start in range(0, max(map(len, shares)), _AT_A_TIME):
            parts = [share[start : start + _AT_A_TIME] for share in shares]
            for helper, part in zip(self._helpers, parts[1:], strict=True):
                if part:
                    helper.send(function, part)
            for worker, part in enumerate(parts):
                results = self._helpers[worker - 1].receive() if worker and part else None
                if results is None:
                    results = [function(*arguments) for arguments in part]
                for position, result in enumerate(results, start):
                    yield worker, position, result


class _Helper:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        # Where Python is embedded or frozen, the executable is some other program.
        if Path(sys.executable or "").name.lower().startswith(("python", "pypy")):
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )

    def send(self, function: Callable[..., Any], calls: Calls) -> None:
        if self._process and self._process.stdin:
            try:
                pickle.dump((function, calls), self._process.stdin)
                self._process.stdin.flush()
            except OSError:
                self.stop()

    def receive(self) -> list[Any] | None:
        if self._process and self._process.stdout:
            try:
                return pickle.load(self._process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                self.stop()
        return None

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # closes the pipes, and waits
                pass
            process.wait()


def serve() -> None:
    """A helper's whole life: it answers until its input ends."""
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    gc.set_threshold(50_000)  # the trees stay in use, so most collections would find nothing
    while True:
        try:
            function, calls = pickle.load(requests)
        except EOFError:
            return
        pickle.dump([function(*arguments) for arguments in calls], replies)
        replies.flush()
