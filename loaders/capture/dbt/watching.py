"""Standing between dbt's adapter and its database, for one command."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ...errors import quoted
from ...formats.dbt.adapters import namespace_from_profile
from ...formats.dbt.settings import profile_outputs
from ...records import DEFAULT_NAMESPACE, Name
from ..model import Capture
from ..sql.tracker import Tracker
from .connections import Connection, Sender

ADAPTERS = ("duckdb", "postgres")

_BUILT = ("model", "seed", "snapshot")


class Watch:
    """All but `attached` is for after dbt has made its adapter."""

    adapter: Any = None
    tracker: Tracker
    namespace: str

    def __init__(self, namespace: str | None, root: Path) -> None:
        self._root = root
        self._given = namespace
        self._undo = ExitStack()

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Only objects are changed, never classes, and they are put back at the end."""
        from dbt.adapters.factory import FACTORY

        register = FACTORY.register_adapter

        def registering(config: Any, *more: Any, **named: Any) -> None:
            _check(config.credentials)
            register(config, *more, **named)
            if (adapter := FACTORY.lookup_adapter(config.credentials.type)) is not self.adapter:
                self._attach(adapter)

        with self._undo:
            self._replace(FACTORY, "register_adapter", registering)
            yield

    @property
    def target(self) -> Path:
        return Path(self.adapter.config.project_target_path).resolve()

    @property
    def own_job(self) -> Name:
        """The command's, which also runs the project's own hooks."""
        return Name(self.namespace, f"dbt-run-{self.adapter.config.project_name}")

    def node(self, key: str | None) -> Any:
        return self.adapter.get_macro_resolver().nodes.get(key)

    def finish(self, views: bool) -> Capture:
        manager = self.adapter.connections
        try:
            return self.tracker.finish(manager.set_connection_name().handle.engine, views=views)
        finally:
            manager.cleanup_all()

    def _attach(self, adapter: Any) -> None:
        self.adapter, manager = adapter, adapter.connections
        self.namespace = self._given or _namespace(adapter.config, self.target)
        self.tracker = Tracker(self.namespace, self._given or DEFAULT_NAMESPACE, replays=True)
        self.tracker.ledger.root = self._root
        open_plain, submit_plain = manager.open, adapter.submit_python_job

        def open_watched(connection: Any) -> Any:
            opened = open_plain(connection)
            if not isinstance(opened.handle, Connection):
                opened.handle = Connection(opened.handle, self.tracker, self._sender)
            return opened

        def submit_unwatched(*given: Any, **named: Any) -> Any:
            connection = manager.get_thread_connection()
            watched = connection.handle
            connection.handle = watched.handle
            try:
                with watched.unwatched(self._parents(), connection.transaction_open):
                    return submit_plain(*given, **named)
            finally:
                connection.handle = watched

        # dbt-duckdb would keep the database's file locked until the process ends.
        self._undo.callback(getattr(manager, "close_all_connections", manager.cleanup_all))
        self._replace(manager, "open", open_watched)
        self._replace(adapter, "submit_python_job", submit_unwatched)

    def _replace(self, owner: object, name: str, method: Callable[..., Any]) -> None:
        setattr(owner, name, method)
        self._undo.callback(delattr, owner, name)

    def _running(self) -> Any:
        from dbt_common.events.contextvars import get_node_info

        return self.node(get_node_info().get("unique_id"))

    def _parents(self) -> str:
        """The names of the tables that the running node refers to."""
        sources = self.adapter.get_macro_resolver().sources
        nodes = (self.node(key) or sources.get(key) for key in self._running().depends_on.nodes)
        return " ".join(each.identifier for each in nodes if each)

    def _sender(self) -> Sender:
        if (node := self._running()) is None:
            return Sender(self.own_job, "dbt_project.yml")
        job = Name(self.namespace, node.unique_id) if node.resource_type in _BUILT else self.own_job
        seed = node.relation_name if node.resource_type == "seed" else None
        is_python = getattr(node, "language", None) == "python"
        return Sender(job, Path(node.original_file_path).as_posix(), seed, is_python)


def _check(credentials: Any) -> None:
    """The error is of dbt's kind, since dbt prints a traceback for any other."""
    from dbt_common.exceptions import DbtRuntimeError

    if credentials.type not in ADAPTERS:
        raise DbtRuntimeError(
            f"The target has the adapter {quoted(credentials.type)}, and rows are followed only on "
            "DuckDB and PostgreSQL. Nothing was run. For the lineage of columns, run dbt itself "
            "and then `headwater ingest`."
        )


def _namespace(config: Any, target: Path) -> str:
    """As `ingest` has it for the project where the profile tells, and else as for the URL."""
    login = config.credentials
    if login.type == "postgres":
        host = login.host if login.host and not login.host.startswith("/") else "localhost"
        output = {"host": host, "port": login.port}
    else:
        written = profile_outputs(target / "manifest.json", config.project_name)
        is_stated = any(each.get("path") == login.path for each in written)
        output = {"path": login.path if is_stated else Path(login.path.partition("?")[0]).name}
    return namespace_from_profile(login.type, [output], ()) or DEFAULT_NAMESPACE
