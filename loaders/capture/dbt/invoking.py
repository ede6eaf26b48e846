"""Running dbt's own command line, in this process."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ...errors import InputError, quoted, suggest
from ...formats.dbt.settings import PROJECT_FILE

COMMANDS = ("build", "run", "seed", "snapshot", "retry")

_REFUSED = {
    "--project-dir": "the project is the folder that `headwater run` is given",
    "--no-write-json": "the lineage of columns is read from the manifest that dbt writes",
}


def command_line(folder: Path, arguments: Sequence[str]) -> list[str]:
    """What dbt is given. Raises for whatever can be seen to be wrong without starting it."""
    if not (folder / PROJECT_FILE).is_file():
        raise InputError(f"{folder} has no {PROJECT_FILE}. Name a dbt project's own folder.")
    given = list(arguments)
    if not given or given[0].startswith("-"):
        given.insert(0, "build")
    if given[0] not in COMMANDS:
        raise InputError(
            f"{quoted(given[0])} is not one of dbt's commands that build tables."
            + suggest(given[0], COMMANDS, noun="commands")
        )
    for each in given:
        if (option := each.partition("=")[0]) in _REFUSED:
            raise InputError(f"Leave out {option}: {_REFUSED[option]}.")
    if find_spec("dbt") is None or find_spec("dbt.cli") is None:
        raise InputError(
            f"{folder} is a dbt project, and dbt is not installed beside Headwater. "
            "Run: pip install 'headwater[dbt]'"
        )
    # The last of two counts. One thread, because tables are followed a statement at a time.
    return [*given, "--project-dir", str(folder.resolve()), "--threads", "1", "--write-json"]


def invoke(folder: Path, command: list[str]) -> bool:
    """Whether dbt is content. It raises if dbt stopped before it had results for its nodes."""
    from dbt.cli.main import dbtRunner
    from dbt_common.events.event_manager_client import cleanup_event_logger

    try:
        outcome = dbtRunner().invoke(command)
    finally:
        cleanup_event_logger()  # it holds on to standard output and to its log file
    if isinstance(error := outcome.exception, KeyboardInterrupt):
        raise error
    if error is not None:
        raise InputError(f"{folder}: dbt stopped. {error}".strip()) from error
    if outcome.result is None:
        raise InputError(f"{folder}: dbt ran nothing. Check the arguments after `--`.")
    return outcome.success
