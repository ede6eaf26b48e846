"""The user's project: its root folder, and its optional `headwater.toml`."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from ...loaders.errors import InputError, quoted, suggest
from ...loaders.text import decode

FILE = "headwater.toml"

_MOST_BYTES = 100_000
_LONGEST_LINE = 2000  # tomllib's cost grows with the square of a dotted key's length


@dataclass(frozen=True)
class Project:
    root: Path | None = None
    name: str | None = None
    namespace: str | None = None
    dialect: str | None = None
    database: str | None = None
    schema: str | None = None
    mappings: dict[str, str] = field(default_factory=dict)  # each namespace, and its preferred one

    @property
    def identity(self) -> str:
        """What tells it from other projects that have files at the same paths."""
        if self.name or self.root is None:
            return self.name or ""
        try:
            config = (self.root / ".git" / "config").read_text(errors="replace")
        except OSError:
            config = ""
        remote = re.search(
            r'\[remote "origin"\][^[]*?url\s*=\s*\S*?([^/:\s]+?)(\.git)?/?\s', config
        )
        return remote[1] if remote else self.root.name

    def job_name(self, path: Path) -> str:
        """A script's job: its path from the root with no suffix, or outside a project its stem."""
        whole = (path.parent.resolve() / path.name).with_suffix("")
        inside = self.root is not None and whole.is_relative_to(self.root)
        return self.source_name(whole) if inside else path.stem

    def source_name(self, path: Path) -> str:
        """A source is known by its path from the root, so that every checkout names it alike."""
        if self.root is None:
            return path.as_posix()
        relative = path.relative_to(self.root).as_posix()
        return (f"{self.name}:" if self.name else "") + ("" if relative == "." else relative)


def project_of(folder: Path) -> Project:
    """The project around a folder: that of the nearest `headwater.toml`, else git's."""
    folders = [folder, *folder.parents]
    if root := next((each for each in folders if os.access(each / FILE, os.F_OK)), None):
        return _read(root)
    return Project(next((each for each in folders if os.access(each / ".git", os.F_OK)), None))


def _text(path: Path) -> str:
    if path.stat().st_size <= _MOST_BYTES:
        text = decode(path.read_bytes(), str(path))
        if max(map(len, text.split("\n"))) <= _LONGEST_LINE:
            return text
    raise InputError(
        f"{path} passes the limit of {_MOST_BYTES:,} bytes, or of {_LONGEST_LINE:,} characters "
        "in a line. Shorten it."
    )


def _read(root: Path) -> Project:
    path = root / FILE
    try:
        settings = tomllib.loads(_text(path))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error
    known = ("name", "namespace", "dialect", "database", "schema", "namespaces")
    mappings = settings.pop("namespaces", {})
    if not isinstance(mappings, dict) or not all(
        e and isinstance(e, str) for e in mappings.values()
    ):
        raise InputError(
            f"{path}: under [namespaces], map each namespace to another, both in quotes, "
            'as in "postgres://localhost:5432" = "postgres://db:5432".'
        )
    for key, value in settings.items():
        if key not in known:
            raise InputError(
                f"{path}: unknown key {quoted(key)}.{suggest(key, known, noun='keys')}"
            )
        if not isinstance(value, str) or not value.strip():
            raise InputError(f'{path}: {key} must be text, as in {key} = "shop".')
    mappings = {other: preferred for other, preferred in mappings.items() if other != preferred}
    return Project(root, **settings, mappings=mappings)
