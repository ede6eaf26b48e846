"""The files of one local server. Every command reads them, so the imports here are light."""

import errno
import json
import os
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

HOST = "127.0.0.1"
USERNAME = "neo4j"


@dataclass(frozen=True)
class Address:
    """What a client needs to connect."""

    uri: str
    username: str
    password: str = field(repr=False)


@dataclass(frozen=True)
class Launch:
    """The latest start of the server. It is written down before the process exists."""

    port: int
    version: str
    ready: bool = False


class ServerFolder:
    def __init__(self, home: Path) -> None:
        self.path = home / "neo4j"
        self.data = self.path / "data"
        self.log = self.path / "logs" / "console.log"
        self.lock = self.path / "start.lock"
        self.password_file = self.path / "password"
        self.launch_file = self.path / "launch.json"
        self.unfinished = self.path / "unfinished"  # Exists until new data first answers a query.

    def launch(self) -> Launch | None:
        try:
            record = json.loads(self.launch_file.read_bytes())
            return Launch(int(record["port"]), str(record["version"]), bool(record["ready"]))
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def record(self, launch: Launch) -> None:
        write_private(self.launch_file, json.dumps(asdict(launch)).encode())

    def password(self) -> str | None:
        try:
            return self.password_file.read_text(encoding="utf-8").strip() or None
        except (OSError, ValueError):
            return None

    def address(self, launch: Launch) -> Address | None:
        password = self.password()
        return Address(f"bolt://{HOST}:{launch.port}", USERNAME, password) if password else None

    def in_use(self) -> bool:
        """Whether a Neo4j has this data open.

        Neo4j locks this file for as long as it lives. Unlike a process id or an open port,
        the lock cannot outlast the server and pass to some other program.
        """
        try:
            with (self.data / "databases" / "store_lock").open("r+b") as file:
                return _is_locked(file.fileno())
        except OSError:
            return False


def _is_locked(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        else:
            os.lockf(descriptor, os.F_TEST, 0)
    except OSError as error:
        return error.errno in (errno.EACCES, errno.EAGAIN)
    return False


def write_private(path: Path, content: bytes) -> None:
    """Replace a file in one step, readable by its owner alone. The caller holds the lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600)
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is synced."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
