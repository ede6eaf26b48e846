"""`Catalog.run`: which kind of job it was given, and whether the options suit that kind."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ....loaders.errors import InputError, suggest
from ....loaders.sql.live import is_url
from ..receipts import RunReceipt
from ..session import Session
from .options import CaptureOptions

if TYPE_CHECKING:
    from ....loaders.pipeline import Pipeline


def run_job(
    session: Session,
    job: "Pipeline | str | os.PathLike[str]",
    options: CaptureOptions,
    *,
    on: str | None,
    arguments: Sequence[str],
    check: bool,
) -> list[RunReceipt]:
    """The runners are imported here, because each brings a heavy library."""
    target = _path(job) if isinstance(job, str | os.PathLike) else job
    kind = _kind(target) if isinstance(target, Path) else "python"
    if kind == "sql" and on is None:
        raise InputError(f"Say where to run {target}, as in --on duckdb:///shop.duckdb.")
    if on is not None and Path(on).suffix in (".duckdb", ".db") and not is_url(on):
        raise InputError(f"--on takes a URL. Write it as duckdb:///{on}.")
    if kind != "sql" and on is not None:
        raise InputError("--on is for a SQL file. Other jobs make their own connections.")
    if kind == "sql" and arguments:
        raise InputError(f"A SQL file takes no arguments. Run one file at a time, as {target}.")
    if kind != "sql" and options.encoding:
        raise InputError("--encoding is for a SQL file.")
    if kind == "python" and options.views:
        raise InputError("--views is for SQL and dbt.")
    if not options.dry_run:
        session.db  # noqa: B018  (a job is not begun if its lineage could not be stored)
    if kind == "sql":
        from .of_sql import run_sql

        assert isinstance(target, Path) and on is not None
        return run_sql(session, target, on, options)
    if kind == "dbt":
        from .of_dbt import run_dbt

        assert isinstance(target, Path)
        return run_dbt(session, target if target.is_dir() else target.parent, arguments, options)
    from .of_python import run_python

    return run_python(session, target, arguments, options, check=check)


def _path(given: str | os.PathLike[str]) -> Path:
    if isinstance(given, str) and is_url(given):
        raise InputError("Give the file to run first, and the database's URL with --on.")
    if not (path := Path(given)).exists():
        near = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
        raise InputError(f"{path}: there is no such file.{suggest(path.name, near)}")
    return path


def _kind(path: Path) -> str:
    if path.name == "dbt_project.yml" or (path / "dbt_project.yml").is_file():
        return "dbt"
    if path.is_file() and (kind := {".py": "python", ".sql": "sql"}.get(path.suffix.lower())):
        return kind
    raise InputError(
        f"{path}: `run` takes a .py file, a .sql file, or a folder with a dbt_project.yml."
    )
