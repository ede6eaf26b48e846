"""Writing the catalog to a file, and reading one in."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal, TypedDict

from ...loaders.errors import InputError, quoted
from .session import Session, checked

if TYPE_CHECKING:
    from ..store.view.reader import View

FORMATS = ("headwater", "openlineage")


class ExportReceipt(TypedDict):
    """What a file holds."""

    file: str
    namespace: str | None  # None: the whole catalog
    checksum: str | None  # the SHA-256 of its lines; None for OpenLineage events
    ingests: int
    events: int
    rows: int
    border: int  # datasets of other namespaces that its lineage names
    warnings: list[str]


class ImportReceipt(ExportReceipt):
    status: Literal["stored", "unchanged"]


class Transferring:
    _session: Session

    def export(
        self,
        file: str | os.PathLike[str],
        *,
        format: str = "headwater",
        overwrite: bool = False,
        namespace: str | None = None,
    ) -> ExportReceipt:
        """Write the catalog, or one namespace, to a file that `import_` reads.

        With `format="openlineage"` it writes the current lineage alone, as events.
        A name that ends in `.gz` makes either gzipped.
        """
        from ..store.transfer.exporting import export
        from ..store.transfer.file import created

        session, path = self._session, _path(file)
        if format not in FORMATS:
            raise InputError(f"An export is as {' or '.join(FORMATS)}, not {quoted(str(format))}.")
        # Never the project's namespace, which would make a backup partial in silence.
        only = session.namespace if namespace is None else checked("namespace", namespace)
        packed = path.suffix.lower() == ".gz"
        with created(path, overwrite=overwrite) as stream:
            if format == "openlineage":
                events = session.ask(lambda view: _write_events(view, only, stream, packed))
                return _transfer(path, only, None, {"message": events})
            exported = export(session.db, stream, only, session.progress, packed=packed)
        return _transfer(path, only, exported.checksum, exported.counts)

    def import_(self, file: str | os.PathLike[str]) -> ImportReceipt:
        """Add all that an export holds to this catalog, or nothing. A second time does nothing."""
        from ..store.transfer.file import opened
        from ..store.transfer.importing import import_

        session, path = self._session, _path(file)
        session.progress(f"Checking {path}")
        with opened(path) as reader:
            namespace = reader.header["namespace"]
            if session.namespace not in (None, namespace):
                held = f"the namespace {quoted(namespace)}" if namespace else "a whole catalog"
                raise InputError(
                    f"{path} holds {held}, and an import neither picks nor renames a namespace. "
                    "Leave out --namespace."
                )
            imported = import_(session.db, reader, session.progress)
        held = _transfer(path, namespace, reader.checksum, imported.survey.counts)
        if imported.offset:
            held["warnings"].append(
                f"This catalog had ingests of its own, so {imported.offset:,} was added to the "
                "number of each imported one."
            )
        if imported.border:
            held["warnings"].append(
                "The datasets that it names in other namespaces have the gap not_exported. Once "
                f"the catalog has their lineage, `headwater undo {imported.border}` removes it."
            )
        return {**held, "status": "unchanged" if imported.repeat else "stored"}


def _path(file: str | os.PathLike[str]) -> Path:
    if os.fspath(file) in ("", "-") or "\0" in os.fspath(file):
        raise InputError("Name a file. An export goes through neither standard input nor output.")
    return Path(file).expanduser()


def _write_events(view: "View", namespace: str | None, stream: IO[bytes], packed: bool) -> int:
    import gzip

    import orjson

    from ..questions.as_events import current_events

    stream.seek(0)  # a question may be asked again
    stream.truncate()
    count = 0
    with gzip.GzipFile("", "wb", 3, stream) if packed else nullcontext(stream) as lines:
        for event in current_events(view, namespace):
            lines.write(orjson.dumps(event, option=orjson.OPT_APPEND_NEWLINE))
            count += 1
    if namespace is not None and not count:
        raise InputError(f"No dataset is in the namespace {quoted(namespace)}.")
    return count


def _transfer(
    path: Path, namespace: str | None, checksum: str | None, lines: Mapping[str, int]
) -> ExportReceipt:
    return {
        "file": str(path),
        "namespace": namespace,
        "checksum": checksum,
        "ingests": lines.get("ingest", 0),
        "events": lines.get("message", 0),
        "rows": lines.get("row", 0),
        "border": lines.get("border", 0),
        "warnings": [],
    }
