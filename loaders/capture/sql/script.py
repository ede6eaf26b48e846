"""Running a script from start to end, on a connection of our own."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import InputError
from ...records import DEFAULT_NAMESPACE, Name
from ...sql.live.address import Address, parse_url
from ...sql.text.redaction import redacted
from ..model import Capture
from .engines import Engine, engine_of
from .model import UntraceableError
from .statements import Statement, split
from .tracker import Tracker
from .transactions import control, lasting_effect, opening

_OWN_TRANSACTION = re.compile("inside a transaction block|invalid transaction termination")
_CURE = " Put BEGIN and COMMIT around the other statements, and this one will run by itself."


class ScriptError(InputError):
    """A statement failed. `capture` is of the work that the script had committed, if any."""

    def __init__(self, message: str, capture: Capture | None = None) -> None:
        super().__init__(message)
        self.capture = capture


@dataclass
class ScriptCapture(Capture):
    snapshot_seconds: float = 0.0  # of the run's time, what went on copying tables' values out
    files: dict[str, Name] = field(default_factory=dict)  # those read, by their paths as written


class Target(NamedTuple):
    """What a script's text means on a database."""

    dialect: str
    namespace: str
    database: str
    schema: str | None
    shown: str  # the URL, with no login or secrets


def target_of(url: str, *, namespace: str | None = None) -> Target:
    address = _address(url)
    with _unless_new(address, keep=False), _connected(address) as engine:
        [(database, schema)] = engine.rows("SELECT current_database(), current_schema()")
    return Target(engine.dialect, namespace or address.namespace, database, schema, address.shown())


def run_script(
    text: str,
    label: str,
    url: str,
    *,
    namespace: str | None = None,
    file_namespace: str | None = None,
    root: Path | None = None,
    dry_run: bool = False,
    views: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> ScriptCapture:
    """`namespace` takes the place of the URL's, and is that of data files unless they have one."""
    address = _address(url)
    statements = split(text, address.platform.scheme, label)
    if dry_run:
        statements = _undoable(statements)
    is_own = any(control(each) in ("begin", "commit", "rollback") for each in statements)
    files = file_namespace or namespace or DEFAULT_NAMESPACE
    tracker = Tracker(namespace or address.namespace, files, replays=True)
    tracker.ledger.root = (root or Path.cwd()).resolve()
    with _unless_new(address, keep=not dry_run), _connected(address) as engine:
        at = label
        try:
            if not is_own:
                tracker.execute(engine, opening(engine, text), label)
            for number, statement in enumerate(statements, 1):
                at = statement.at
                progress(f"Running {at} ({number} of {len(statements)})")
                tracker.run(engine, statement)
            at = label
            progress("Reading the tables that it wrote")
            capture = _end(engine, tracker, label, is_own, dry_run, views)
        except (engine.error, UntraceableError, _UncommittedError) as error:
            reason = redacted(address.reason(error.__cause__ or error))
            cure = _CURE if _OWN_TRANSACTION.search(reason) and not dry_run else ""
            message = f"{at}: {reason}.{cure}"
        else:
            seconds, files = tracker.ledger.snapshot_seconds, tracker.ledger.books.files
            return ScriptCapture(capture.tables, capture.gaps, seconds, files)
        # Raised out here, so that no traceback holds the driver's own words.
        raise _failure(engine, tracker, message, is_own)


class _UncommittedError(Exception):
    pass


def _end(
    engine: Engine, tracker: Tracker, label: str, is_own: bool, dry_run: bool, views: bool
) -> Capture:
    if is_own:
        if engine.in_transaction():
            raise _UncommittedError("its last transaction has no COMMIT. Add one")
        return tracker.finish(engine, views=views)
    if engine.dialect == "postgres":
        tracker.execute(engine, "SET CONSTRAINTS ALL IMMEDIATE", label)
    # On DuckDB, a view that fails would take the script's transaction with it.
    later = views and engine.dialect == "duckdb" and not dry_run
    capture = tracker.finish(engine, views=views and not later)
    if not dry_run:
        engine.run("SELECT 1")  # a transaction that has failed would take COMMIT for ROLLBACK
    tracker.execute(engine, "ROLLBACK" if dry_run else "COMMIT", label)
    return tracker.add_views(engine, capture) if later else capture


def _failure(engine: Engine, tracker: Tracker, message: str, is_own: bool) -> ScriptError:
    with suppress(engine.error):
        engine.run("ROLLBACK")
    tracker.rolled_back(engine)
    if not is_own:
        return ScriptError(f"{message} The script was rolled back.")
    capture = None
    with suppress(engine.error, UntraceableError):
        capture = tracker.finish(engine)
    is_empty = capture is None or not any(each.left for each in capture.tables)
    return ScriptError(f"{message} What it had committed stays.", None if is_empty else capture)


def _undoable(statements: Sequence[Statement]) -> list[Statement]:
    """The statements of a dry run, which is one transaction whatever the script says."""
    for each in statements:
        why = (
            "it has a ROLLBACK of its own" if control(each) == "rollback" else lasting_effect(each)
        )
        if why:
            raise InputError(
                f"{each.at}: a dry run could not take this back, since {why}. Nothing was run. "
                "Take it out, or run the script on a copy of the database."
            )
    return [each for each in statements if control(each) not in ("begin", "commit")]


def _address(url: str) -> Address:
    address = parse_url(url, may_be_new=True)
    if address.platform.scheme not in ("duckdb", "postgres"):
        raise InputError(
            f"Scripts run on DuckDB and PostgreSQL, and {address.shown()} is neither. "
            "For lineage between its columns, give the script to `headwater ingest`."
        )
    return address


@contextmanager
def _unless_new(address: Address, *, keep: bool) -> Iterator[None]:
    """DuckDB makes a file that is not there. It stays only if a script has put something in it."""
    if address.path is None or address.path.exists():
        yield
        return
    try:
        yield
    except BaseException as error:
        keep = keep and isinstance(error, ScriptError) and error.capture is not None
        error.add_note(f"There was no file {address.path.name}, so the database was empty.")
        raise
    finally:
        if not keep:
            address.path.unlink(missing_ok=True)


@contextmanager
def _connected(address: Address) -> Iterator[Engine]:
    try:
        connection = _duckdb(address) if address.path else _postgres(address)
    except ImportError:
        problem = f"The driver is missing. Run: pip install {address.platform.package}"
    except Exception as error:  # the drivers share no base class
        cure = " Close whatever has it open." if address.path and "lock" in str(error) else ""
        problem = f"Cannot connect to {address.shown()}: {address.reason(error)}.{cure}"
    else:
        with closing(connection):
            yield engine_of(connection)
        return
    raise InputError(problem)


def _duckdb(address: Address) -> Any:
    import duckdb

    connection = duckdb.connect(str(address.path))
    connection.execute("SET python_enable_replacements = false")  # our variables are no tables
    return connection


def _postgres(address: Address) -> Any:
    import psycopg
    from sqlalchemy.dialects.postgresql.psycopg import dialect

    settings = {"connect_timeout": 5, **dialect().create_connect_args(address.url)[1]}
    return psycopg.connect(**settings, autocommit=True)
