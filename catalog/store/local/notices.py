"""What the user sees on standard error while waiting for Neo4j."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, size: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that counts bytes: into a bar on a terminal, else into nothing."""
    if not sys.stderr.isatty():
        say(f"{title} ({size / 1e6:.0f} MB)...")
        yield lambda _: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(title, total=size)
        yield lambda count: bar.advance(task, count)


@contextmanager
def turn(lock_file: Path, activity: str) -> Iterator[None]:
    """Hold a lock between processes, and say why if that means waiting."""
    lock = FileLock(lock_file)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say(f"Waiting for another command that is {activity}...")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
