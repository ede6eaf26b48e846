"""The local server's front: find it, start it, stop it.

Every command calls `address`, so whatever only a start or a stop needs is imported there.
"""

import os
from pathlib import Path
from typing import TypedDict

from .folder import USERNAME, Address, ServerFolder


class Status(TypedDict):
    running: bool
    home: str
    version: str
    uri: str | None
    username: str
    password: str | None
    pid: int | None
    log: str


class LocalServer:
    """The Neo4j whose data lives in `home`: HEADWATER_HOME, else the user's data folder."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = (home or _default_home()).expanduser().absolute()
        self._folder = ServerFolder(self.home)

    def address(self) -> Address | None:
        """Where the server listens, if it has been seen ready and is still alive."""
        # In this order: a launch is marked not ready before its process takes the lock,
        # so a dead server's record is never paired with its successor's lock.
        if not self._folder.in_use():
            return None
        launch = self._folder.launch()
        return self._folder.address(launch) if launch and launch.ready else None

    def start(self) -> Address:
        """Fetch and start Neo4j as needed, and return once it has answered a query."""
        from .lifecycle import start

        return start(self._folder)

    def stop(self) -> bool:
        """Stop the server, and tell whether it was running."""
        from .lifecycle import stop

        return stop(self._folder)

    def stop_if_failed(self) -> None:
        """So that no shutdown of the machine stops it gently. `process.kill` says why."""
        from .lifecycle import stop

        stop(self._folder, only_failed=True)

    def status(self) -> Status:
        """The server's state. A stopped server shows the address that it had last."""
        from .pins import pinned_release
        from .process import find_server

        process = find_server(self._folder)
        launch = self._folder.launch()
        # Nobody is invited to write to data that the next start may set aside.
        usable = launch and not self._folder.unfinished.exists()
        address = self._folder.address(launch) if launch and usable else None
        return Status(
            running=process is not None or self._folder.in_use(),
            home=str(self.home),
            version=launch.version if launch and process else pinned_release().version,
            uri=address.uri if address else None,
            username=USERNAME,
            password=address.password if address else None,
            pid=process.pid if process else None,
            log=str(self._folder.log),
        )


def _default_home() -> Path:
    if home := os.environ.get("HEADWATER_HOME"):
        return Path(home)
    from platformdirs import user_data_path

    return user_data_path("headwater", appauthor=False)
