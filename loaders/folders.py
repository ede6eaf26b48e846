"""Searching a user's folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from .errors import InputError

_SKIPPED = ("node_modules", "__pycache__", "site-packages")


def walk(folder: Path) -> Iterator[tuple[Path, list[str], list[Path]]]:
    """Each folder with its subfolders and files, in order, less hidden ones and tools' own.

    Clearing the subfolders keeps the walk out of them.
    """

    def fail(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(e for e in folders if e[0] != "." and e not in _SKIPPED)
        paths = (Path(parent, each) for each in sorted(names) if not each.startswith((".", "~$")))
        yield Path(parent), folders, [path for path in paths if path.is_file()]
