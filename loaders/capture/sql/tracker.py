"""Follows the statements of one run, on connections that may be someone else's."""

from pathlib import Path
from typing import Literal

from ...records import DEFAULT_NAMESPACE, Name
from ..model import Capture
from .engines import Engine, Outcome


class Tracker:
    """`engine` is `engines.engine_of(connection)`. `place` is as in "models/orders.sql"."""

    def __init__(self, namespace: str, file_namespace: str = DEFAULT_NAMESPACE) -> None:
        self.namespace, self.file_namespace = namespace, file_namespace

    def execute(
        self, engine: Engine, text: str, place: str, job: Name | None = None, *, fetch: bool = False
    ) -> Outcome:
        """Run some statements, BEGIN, COMMIT and ROLLBACK too. Errors are the driver's own."""
        raise NotImplementedError

    def wrote(
        self,
        engine: Engine,
        table: str,
        source: Path | Literal["nothing", "unknown"],
        place: str,
        job: Name | None = None,
    ) -> None:
        """Someone else has just written a table, named as in SQL. Call it after each write.

        With a file, all the table's rows are the file's, in order, once there are as many.
        """
        raise NotImplementedError

    def committed(self, engine: Engine) -> None:
        """The connection committed, other than through `execute`."""
        raise NotImplementedError

    def rolled_back(self, engine: Engine) -> None:
        """The connection rolled back or was closed, other than through `execute`."""
        raise NotImplementedError

    def finish(self, engine: Engine, *, views: bool = False) -> Capture:
        """Read what the run left. Any open connection to the database will do."""
        raise NotImplementedError
