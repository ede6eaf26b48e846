"""Start and stop, one command at a time, from whatever state the last command left."""

import errno
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from ....loaders.errors import UnreachableError
from .folder import HOST, Address, Launch, ServerFolder
from .notices import say, turn
from .password import prepare_password
from .pins import pinned_release
from .process import end, find_server, kill, spawn, wait_until
from .settings import heap_megabytes, write_settings

PORT_ATTEMPTS = 3


def start(folder: ServerFolder) -> Address:
    with _exclusive(folder):
        return _adopt(folder) or _start_anew(folder)


def stop(folder: ServerFolder, *, only_failed: bool = False) -> bool:
    if not folder.path.is_dir():
        return False
    with _exclusive(folder):
        process, launch = find_server(folder), folder.launch()
        is_sound = bool(process and launch and _is_sound(folder, launch))
        if only_failed and (is_sound or not process):
            return False
        if process and launch:
            with suppress(OSError):  # A full disk must not keep the server from stopping.
                folder.record(replace(launch, ready=False))
        if process:
            (end if is_sound else kill)(process)
        _wait_for_release(folder)
        return process is not None


def _is_sound(folder: ServerFolder, launch: Launch) -> bool:
    from .readiness import answers

    return launch.ready and answers(folder, launch)


@contextmanager
def _exclusive(folder: ServerFolder) -> Iterator[None]:
    try:
        folder.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with turn(folder.lock, "starting or stopping Neo4j"):
            yield
    except OSError as error:
        cure = "Set HEADWATER_HOME to a folder that you can write to."
        if error.errno == errno.ENOSPC:
            cure = "Free some space, and try again."
        raise UnreachableError(
            f"Cannot keep the catalog in {folder.path.parent}: {error}. {cure}"
        ) from error


def _adopt(folder: ServerFolder) -> Address | None:
    """Use the server that is running, or that a killed command left starting."""
    process = find_server(folder)
    if process is None:
        return None
    from .readiness import StartError

    if launch := folder.launch():
        with suppress(StartError):
            return _confirm(folder, process, launch)
    kill(process)
    return None


def _start_anew(folder: ServerFolder) -> Address:
    from .download import fetch

    heap, release = heap_megabytes(), pinned_release()
    jars = fetch(release)
    say(f"Starting Neo4j {release.version}. It keeps running until `headwater db stop`.")
    previous = folder.launch()
    port = free_port(previous.port if previous else 0)
    attempts = PORT_ATTEMPTS
    while True:
        _wait_for_release(folder)
        _prepare_data(folder)
        launch = Launch(port, release.version)
        write_settings(folder, jars, port, heap)
        folder.record(launch)
        process = spawn(folder)
        # The driver takes a while to import, and now does so while Java starts.
        from .readiness import StartError, lost_its_port

        try:
            return _confirm(folder, process, launch)
        except StartError:
            kill(process)
            attempts -= 1
            if not (attempts and lost_its_port(folder)):
                raise
        port = free_port(0)


def _prepare_data(folder: ServerFolder) -> None:
    """Neo4j recovers from a kill at any moment but one: while it creates its store.

    Such a store has never answered, so it holds nothing. It is moved and not deleted
    all the same, in case somebody has put a backup in its place.
    """
    databases = folder.data / "databases"
    if folder.unfinished.exists() and databases.exists():
        folder.data.rename(Path(tempfile.mkdtemp(prefix="set-aside-", dir=folder.path), "data"))
    if not databases.exists():
        folder.unfinished.touch()
    prepare_password(folder)


def _confirm(folder: ServerFolder, process: psutil.Process, launch: Launch) -> Address:
    from .readiness import wait_for_answer

    address = wait_for_answer(folder, process, launch)
    if not launch.ready:
        folder.unfinished.unlink(missing_ok=True)
        folder.record(replace(launch, ready=True))
    return address


def _wait_for_release(folder: ServerFolder) -> None:
    """A killed process leaves the process list a moment before its locks are released."""
    if not wait_until(lambda: not folder.in_use(), 10):
        raise UnreachableError(
            f"The data in {folder.data} is open in a Neo4j that another user, container or "
            "machine started. Stop it there, or connect to it with --neo4j."
        )


def free_port(preferred: int) -> int:
    """The preferred port if it is free, so that other clients' settings last; else any."""
    try:
        probe = socket.create_server((HOST, preferred))
    except (OSError, OverflowError):
        probe = socket.create_server((HOST, 0))
    with probe:
        return probe.getsockname()[1]
