"""Reading one file of a known kind, with the settings that the user and the project give."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...loaders.errors import InputError, quoted
from ...loaders.formats.catalog_file import read_catalog_file
from ...loaders.formats.cdap import read_cdap
from ...loaders.formats.event_files import read_events
from ...loaders.formats.tables import ReadOptions, open_table
from ...loaders.formats.tables.source import Source as Opened
from ...loaders.messages import Message
from ...loaders.payloads import JsonError, parse
from ...loaders.records import DEFAULT_NAMESPACE, Dataset, Name, Plan, Record, Script, digest
from ...loaders.sql.dialects import check_dialect, dialect_of
from ...loaders.sql.logs import is_query_log, read_log
from ...loaders.text import decode
from .detection import TABLE_FORMATS, content_of
from .project import Project, project_of

_MOST_SQL = 64 * 2**20


def read_sql(path: Path, label: str, encoding: str | None) -> str:
    if path.stat().st_size > _MOST_SQL:
        raise InputError(
            f"{label} is larger than the limit of {_MOST_SQL // 2**20} MiB for SQL. "
            "Split it, or if it is a dump, leave out the data."
        )
    return decode(content_of(path), label, encoding)


@dataclass(frozen=True)
class File:
    path: Path
    label: str  # for messages
    place: str | None  # its path from the project's root. None: it came through a pipe
    project: Project
    folder: Path | None = None  # the one that was given, if it was found there

    @property
    def stem(self) -> str:
        return Path(Path(self.place or "pipe").name.removesuffix(".gz")).stem


@dataclass
class Readers:
    namespace: str | None = None
    dataset: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    dialect: str | None = None
    schemas: tuple[str, ...] = ()
    source: str | None = None
    skip_bad: bool = False
    skipped: list[str] = field(default_factory=list)  # why, for each bad event
    warnings: list[str] = field(default_factory=list)

    def namespace_in(self, project: Project) -> str | None:
        return self.namespace or project.namespace or project_of(Path.cwd()).namespace

    def dialect_in(self, project: Project) -> str | None:
        given = self.dialect or project.dialect or project_of(Path.cwd()).dialect
        return check_dialect(given) if given else None

    def refuse_dataset(self, label: str) -> None:
        if self.dataset is not None:
            raise InputError(f"{label} names its own datasets. --dataset is for a data file.")

    def events(self, opened: Opened, project: Project) -> list[Message]:
        self.refuse_dataset(opened.label)
        wanted, encoding = self.options.format, self.options.encoding
        format = wanted if wanted in ("openlineage", "spline") else None
        skip = self.skipped.append if self.skip_bad else None
        return list(read_events(opened, self.namespace_in(project), format, encoding, skip))

    def records(self, kind: str, file: File) -> list[Record]:
        readers = {"catalog": self._catalog, "cdap": self._cdap, "sql": self._sql}
        return readers.get(kind, self._table)(file)

    def _catalog(self, file: File) -> list[Record]:
        self.refuse_dataset(file.label)
        namespace, encoding = self.namespace_in(file.project), self.options.encoding
        records = read_catalog_file(content_of(file.path), file.label, namespace, encoding)
        self.warnings += [
            f"{file.label}: {quoted(each.name)} has an expression but no outputs, so it drops its "
            "inputs. If it is a filter, add `indirect: filter`."
            for plan in records
            for each in (plan.operations if isinstance(plan, Plan) else ())
            if each.type == "transform" and each.expression and not (each.outputs or each.influence)
        ]
        return records

    def _cdap(self, file: File) -> list[Record]:
        try:
            value = parse(content_of(file.path))
        except JsonError as error:
            raise InputError(f"{file.label} line {error.line}: {error}") from None
        namespace = self.namespace_in(file.project)
        return read_cdap(
            value, file.label, job=file.stem, dataset=self.dataset, namespace=namespace
        )

    def _sql(self, file: File) -> list[Record]:
        self.refuse_dataset(file.label)
        text = read_sql(file.path, file.label, self.options.encoding)
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        return [replace(self._script(file, text), text=text)]

    def _table(self, file: File) -> list[Record]:
        wanted = self.options.format
        options = replace(self.options, format=wanted if wanted in TABLE_FORMATS else None)
        with open_table(file.path, options) as table:
            self.warnings += table.notes
            if wanted == "query-log" or (not (wanted or self.dataset) and is_query_log(table)):
                scripts, warnings = read_log(table, self._script(file, ""))
                self.warnings += warnings
                return list(scripts)
            if file.place is None and self.dataset is None:
                raise InputError("A pipe has no name to give its dataset. Give --dataset.")
            namespace = self.namespace_in(file.project) or DEFAULT_NAMESPACE
            name = Name(namespace, self.dataset or file.stem)
            return [Dataset(name, table.columns, "complete", headers=True)]

    def _script(self, file: File, text: str) -> Script:
        """Outside a project, a path differs between machines, so less of it names the job."""
        project, here = file.project, project_of(Path.cwd())
        namespace = self.namespace_in(project) or DEFAULT_NAMESPACE
        if file.place is None:
            job = self.source or f"pipe {digest(text)[:12]}"
        elif project.root is None:
            inside = file.path.parent.relative_to(file.folder or file.path.parent)
            job = (inside / file.stem).as_posix()
        else:
            place = Path(file.place.removesuffix(".gz"))
            job = (f"{project.name}:" if project.name else "") + place.with_suffix("").as_posix()
        return Script(
            Name(namespace, job),
            "",
            file.place or self.source or file.label,
            namespace,
            self.dialect_in(project) or dialect_of(namespace),
            project.database or here.database,
            project.schema or here.schema,
        )
