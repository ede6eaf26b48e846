"""From the files and folders that `ingest` is given to what each source says."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...loaders.errors import InputError, quoted, suggest
from ...loaders.formats.catalog_file import read_catalog_file
from ...loaders.formats.cdap import read_cdap
from ...loaders.formats.event_files import read_events
from ...loaders.formats.tables import ReadOptions, open_table
from ...loaders.formats.tables.source import Source as Opened
from ...loaders.formats.tables.source import open_source
from ...loaders.messages import Message
from ...loaders.payloads import JsonError, parse
from ...loaders.records import DEFAULT_NAMESPACE, Dataset, Name, Plan, Record, digest
from ..store.facts.journal import Source
from . import detection
from .detection import content_of, kind_of
from .project import Project, project_of

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")


@dataclass
class Gathered:
    """All the sources of one ingest, read in full before anything is stored."""

    namespace: str | None
    dataset: str | None
    options: ReadOptions
    skip_bad: bool = False
    records: dict[str, list[Record]] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    event_files: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # why, for each bad event
    folders: dict[str, Path] = field(default_factory=dict)  # by the prefix of their sources' names
    projects: dict[str, str] = field(default_factory=dict)  # of each file and folder, by name
    mappings: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def add(self, given: str | os.PathLike[str]) -> None:
        path, wanted = Path(given), self.options.format
        try:
            if given == "-" or (path.exists() and not path.is_dir() and not path.is_file()):
                self._add_pipe(given if given == "-" else path)
            elif path.is_dir():
                self._add_folder(path)
            elif path.exists():
                self._add_file(path, kind_of(wanted) if wanted else detection.likeliest_kind(path))
            else:
                near = [each.name for each in path.parent.iterdir()] if path.parent.is_dir() else []
                raise InputError(
                    f"{path}: there is no such file or folder.{suggest(path.name, near)}"
                )
        except OSError as error:
            raise InputError(
                f"{error.filename or path} cannot be read: {error.strerror}."
            ) from error

    def sources(self, name: str | None) -> list[Source]:
        if name is not None and (self.records or not self.event_files):
            records = [record for each in self.records.values() for record in each]
            return [Source.of(name, records)]
        if self.records.keys() - self.projects.keys():
            self.warnings.append("Without --source, nothing can replace what a pipe said.")
        return [
            Source.of(key, records, self.projects.get(key))
            for key, records in sorted(self.records.items())
        ]

    def is_deleted(self, source: str) -> bool:
        """Whether a source that lay in one of the folders is no longer there."""
        return any(
            source.startswith(prefix) and not (folder / source.removeprefix(prefix)).exists()
            for prefix, folder in self.folders.items()
        )

    def _add_pipe(self, given: str | os.PathLike[str]) -> None:
        project, wanted = self._project(Path.cwd()), self.options.format
        if wanted and kind_of(wanted) == "table":
            if self.dataset is None:
                raise InputError("A pipe has no name to give its dataset. Give --dataset.")
            records = self._schema(os.fspath(given), self.dataset, project)
        else:
            with open_source(os.fspath(given)) as opened:
                kind = kind_of(wanted) if wanted else detection.tools_kind(opened.path) or "catalog"
                if kind == "events":
                    self._add_events(opened, opened.label, project)
                    return
                records = self._described(kind, opened.path, opened.label, "cdap", project)
        self.records[f"pipe {digest(repr(records))[:12]}"] = records

    def _add_folder(self, folder: Path) -> None:
        whole = folder.resolve()
        project = project_of(whole)
        prefix = project.source_name(whole)
        prefix += "" if prefix[-1:] in ("", ":", "/") else "/"
        self.folders[prefix], self.projects[prefix] = whole, project.identity
        count, wanted = len(self.records) + len(self.event_files), self.options.format
        for path in _files_in(folder):
            kind = detection.evident_kind(path)
            if kind and (wanted is None or kind_of(wanted) == kind):
                self._add_file(path, kind)
        if len(self.records) + len(self.event_files) == count:
            self.warnings.append(f"{folder} holds no file in a format that `ingest` reads.")

    def _add_file(self, path: Path, kind: str) -> None:
        whole = path.parent.resolve() / path.name
        project = self._project(whole.parent)
        name, stem = project.source_name(whole), Path(path.name.removesuffix(".gz")).stem
        if kind == "events":
            with open_source(path) as opened:
                self._add_events(opened, name, project)
            return
        if kind == "table":
            self.records[name] = self._schema(path, self.dataset or stem, project)
        else:
            self.records[name] = self._described(kind, path, str(path), stem, project)
        self.projects[name] = project.identity

    def _project(self, folder: Path) -> Project:
        project = project_of(folder)
        self.mappings.update(project.mappings)
        return project

    def _add_events(self, opened: Opened, name: str, project: Project) -> None:
        if self.dataset is not None:
            raise InputError(f"{opened.label} names its own datasets. Leave out --dataset.")
        wanted, encoding = self.options.format, self.options.encoding
        format = wanted if wanted in ("openlineage", "spline") else None
        skip = self.skipped.append if self.skip_bad else None
        self.messages += read_events(opened, self._namespace(project), format, encoding, skip)
        self.event_files.append(name)

    def _described(
        self, kind: str, path: Path, label: str, stem: str, project: Project
    ) -> list[Record]:
        if kind == "catalog":
            return self._catalog(content_of(path), label, project)
        try:
            value = parse(content_of(path))
        except JsonError as error:
            raise InputError(f"{label} line {error.line}: {error}") from None
        namespace = self._namespace(project)
        return read_cdap(value, label, job=stem, dataset=self.dataset, namespace=namespace)

    def _catalog(self, content: bytes, label: str, project: Project) -> list[Record]:
        if self.dataset is not None:
            raise InputError(f"{label} names its own datasets. --dataset is for a data file.")
        records = read_catalog_file(content, label, self._namespace(project), self.options.encoding)
        self.warnings += [
            f"{label}: {quoted(each.name)} has an expression but no outputs, so it drops its "
            "inputs. If it is a filter, add `indirect: filter`."
            for plan in records
            for each in (plan.operations if isinstance(plan, Plan) else ())
            if each.type == "transform" and each.expression and not (each.outputs or each.influence)
        ]
        return records

    def _namespace(self, project: Project) -> str | None:
        return self.namespace or project.namespace or project_of(Path.cwd()).namespace

    def _schema(self, source: str | Path, name: str, project: Project) -> list[Record]:
        dataset = Name(self._namespace(project) or DEFAULT_NAMESPACE, name)
        with open_table(source, self.options) as table:
            self.warnings += table.notes
            return [Dataset(dataset, table.columns, "complete", headers=True)]


def _files_in(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        folders[:] = sorted(e for e in folders if e[0] != "." and e not in _SKIPPED_FOLDERS)
        visible = (name for name in sorted(files) if not name.startswith((".", "~$")))
        yield from (path for name in visible if (path := Path(parent, name)).is_file())


def gather(given: Sequence[str | os.PathLike[str]], gathered: Gathered) -> Gathered:
    detection.check_format(gathered.options.format)
    if not given:
        raise InputError("Give a file or a folder to ingest, or - for standard input.")
    for each in given:
        if not isinstance(each, str | os.PathLike):
            raise InputError("Give each file or folder to ingest as an argument of its own.")
        gathered.add(each)
    if gathered.dataset is not None and len(gathered.records) > 1:
        raise InputError("--dataset names the dataset of one data file, and there are several.")
    return gathered
