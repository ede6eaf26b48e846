"""Wait for a starting server to answer, or explain from its log why it does not."""

import psutil
from neo4j import GraphDatabase
from neo4j.exceptions import AuthError, DriverError, Neo4jError

from ....loaders.errors import UnreachableError
from .folder import Address, Launch, ServerFolder
from .process import is_alive, wait_until

START_SECONDS = 600  # Recovery after a crash replays the log, which can be long.
ANSWER_SECONDS = 30


class StartError(UnreachableError):
    """The process died or does not answer, so that a new one may do better."""


def wait_for_answer(folder: ServerFolder, process: psutil.Process, launch: Launch) -> Address:
    # Until our own process says that it listens, the port may be another program's,
    # which must not be sent the password.
    if not launch.ready and not wait_until(
        lambda: " Started." in _read_log(folder) or not is_alive(process), START_SECONDS
    ):
        raise _failure(folder, f"Neo4j did not start in {START_SECONDS} seconds.")
    address = folder.address(launch)
    if address is None:
        raise _wrong_password(folder)
    problem: str | None = None

    def settled() -> bool:
        nonlocal problem
        if not is_alive(process):
            raise _failure(folder, "Neo4j stopped before it could answer.")
        problem = _ask(folder, address)
        return problem is None

    if not wait_until(settled, ANSWER_SECONDS):
        hint = f" {folder.log.with_name('debug.log')} says why a database did not open."
        raise _failure(folder, f"Neo4j started but does not answer a query: {problem}{hint}")
    return address


def answers(folder: ServerFolder, launch: Launch) -> bool:
    address = folder.address(launch)
    try:
        return address is not None and _ask(folder, address) is None
    except UnreachableError:
        return False


def lost_its_port(folder: ServerFolder) -> bool:
    return "BindException" in (log := _read_log(folder)) or "already in use" in log


def _ask(folder: ServerFolder, address: Address) -> str | None:
    """Run a query, and tell what went wrong if anything did."""
    try:
        with (
            GraphDatabase.driver(
                address.uri,
                auth=(address.username, address.password),
                connection_acquisition_timeout=ANSWER_SECONDS,
            ) as driver,
            driver.session(database="neo4j") as session,
        ):
            session.run("RETURN 1").consume()
    except AuthError as error:
        raise _wrong_password(folder) from error
    except (DriverError, Neo4jError) as error:
        return str(error)
    return None


def _wrong_password(folder: ServerFolder) -> UnreachableError:
    return UnreachableError(
        f"The local Neo4j's password is not the one in {folder.password_file}. If you changed "
        "it, write the new one there. If it is lost, run `headwater db stop` and delete "
        f"{folder.data / 'databases' / 'system'} and {folder.data / 'transactions' / 'system'}, "
        "which hold the logins and none of the catalog."
    )


def _failure(folder: ServerFolder, what: str) -> StartError:
    lines = _read_log(folder).splitlines()
    telling = [line[:300] for line in lines if line.strip() and not line.startswith("\t")]
    tail = "".join(f"\n  {line}" for line in telling[-8:])
    return StartError(
        f"{what} Check the free disk space and memory (HEADWATER_HEAP sets the heap), or use "
        f"a Neo4j of your own with --neo4j. The log is {folder.log}{tail and ', and ends:'}{tail}"
    )


def _read_log(folder: ServerFolder) -> str:
    try:
        return folder.log.read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""
