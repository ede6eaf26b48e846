"""dbt's artifacts: a manifest, with the catalog and the run results beside it."""

from dataclasses import dataclass
from pathlib import Path

from ...messages import Message
from ...records import Record


@dataclass(frozen=True)
class Project:
    name: str
    records: list[Record]
    messages: list[Message]
    warnings: list[str]


def artifact_kind(head: str) -> str | None:
    return None


def project_manifest(folder: Path) -> Path | None:
    return None


def companions(path: Path) -> dict[str, Path]:
    return {}


def read_dbt(
    path: Path,
    *,
    namespace: str | None,
    dialect: str | None,
    catalog: Path | None = None,
    run_results: Path | None = None,
) -> Project:
    raise NotImplementedError
