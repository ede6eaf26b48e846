"""Telling dbt's artifacts from other JSON, and finding those that belong together."""

import re
from pathlib import Path

from ...errors import InputError
from .settings import PROJECT_FILE, target_folder

KINDS = ("manifest", "catalog", "run_results")

_HEAD_BYTES = 256 * 1024
_FIRST_KEY = re.compile(r'\ufeff?\s*\{\s*"(\w+)"\s*:')
_SCHEMA = re.compile(r'"dbt_schema_version"\s*:\s*"[^"]*?([\w-]+)\\?/v\d+\.json"')
_NODES = re.compile(r'"nodes"\s*:\s*\{\s*"(?:model|seed|snapshot|test)\.[^"]+"\s*:\s*\{\s*"(\w+)"')
_OPENING_KEYS = ("metadata", "nodes", "sources", "results", "args", "errors", "elapsed_time")
# A manifest with sorted keys has its metadata far from the start. The others have none.
_BY_FIRST_KEY = {"child_map": "manifest", "semantic_models": "other", "_invocation_id": "other"}


def artifact_kind(head: str) -> str | None:
    """One of `KINDS`, "other" for dbt's other artifacts, or None, from the start of JSON text."""
    first = _FIRST_KEY.match(head)
    if first is None or first[1] not in _OPENING_KEYS:
        return _BY_FIRST_KEY.get(first[1]) if first else None
    if schema := _SCHEMA.search(head):
        kind = schema[1].replace("-", "_")
        return kind if kind in KINDS else "other"
    if nodes := _NODES.search(head):
        return "catalog" if nodes[1] == "metadata" else "manifest"
    return None


def project_manifest(folder: Path) -> Path | None:
    """The manifest of a dbt project's folder. None for any other folder."""
    if not (folder / PROJECT_FILE).is_file():
        return None
    manifest = target_folder(folder) / "manifest.json"
    if not manifest.is_file():
        raise InputError(
            f"{folder} is a dbt project, and has no {manifest}. Run `dbt compile` there, "
            "or give the path of its manifest.json."
        )
    return manifest


def companions(path: Path) -> dict[str, Path]:
    """An artifact and those that go with it, by kind.

    Their names differ only in the kind, or else they are the only ones of their kinds there.
    """
    own = kind_of(path)
    if own is None:
        return {}
    found = {own: path} if own in KINDS else {}
    word = re.compile(own.replace("_", "[-_]?") if found else "sources", re.IGNORECASE)
    for kind in KINDS:
        twin = path.with_name(word.sub(kind, path.name))
        if kind not in found and kind_of(twin) == kind:
            found[kind] = twin
    return found if len(found) == len(KINDS) else _only_ones(path.parent, own) | found


def kind_of(path: Path) -> str | None:
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES)
    except OSError:
        return None
    wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    return artifact_kind(head.decode("utf-16" if wide else "utf-8", errors="replace"))


def _only_ones(folder: Path, own: str) -> dict[str, Path]:
    files: dict[str | None, list[Path]] = {}
    for each in folder.glob("*.json"):
        files.setdefault(kind_of(each), []).append(each)
        if len(files.get("manifest", ())) > 1:
            return {}
    alone = {kind: files[kind][0] for kind in KINDS if len(files.get(kind, ())) == 1}
    # Any number of results may go with one manifest.
    return alone if own in alone else {k: v for k, v in alone.items() if k == "manifest"}
