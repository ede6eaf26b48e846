"""From the files, folders and URLs that `ingest` is given to what each source says."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...loaders.errors import InputError, suggest
from ...loaders.folders import walk
from ...loaders.formats import dbt
from ...loaders.formats.tables.source import open_source
from ...loaders.messages import Message
from ...loaders.records import Record, Script, digest
from ...loaders.sql.live import is_url, read_database
from ...loaders.sql.text.redaction import redacted
from ..store.facts.journal import Source
from . import detection
from .detection import kind_of
from .project import Project, project_of
from .readers import File, Readers


@dataclass
class Gathered:
    """All the sources of one ingest, read in full before anything is stored."""

    readers: Readers
    records: dict[str, list[Record]] = field(default_factory=dict)
    messages: list[Message] = field(default_factory=list)
    event_files: list[str] = field(default_factory=list)
    folders: dict[str, Path] = field(default_factory=dict)  # by the prefix of their sources' names
    projects: dict[str, str] = field(default_factory=dict)  # of each file and folder, by name
    mappings: dict[str, str] = field(default_factory=dict)
    _manifests: set[Path] = field(default_factory=set)

    @property
    def warnings(self) -> list[str]:
        return self.readers.warnings

    def add(self, given: str | os.PathLike[str]) -> None:
        if isinstance(given, str) and is_url(given):
            self._add_database(given)
            return
        path, wanted = Path(given), self.readers.options.format
        try:
            if given == "-" or (path.exists() and not path.is_dir() and not path.is_file()):
                self._add_pipe(os.fspath(given))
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

    def sources(self) -> list[Source]:
        name = self.readers.source
        said = {key: list(map(_redacted, records)) for key, records in self.records.items()}
        if name is not None and (self.records or not self.event_files):
            return [Source.of(name, (record for each in said.values() for record in each))]
        return [
            Source.of(key, records, self.projects.get(key)) for key, records in sorted(said.items())
        ]

    def is_deleted(self, source: str) -> bool:
        """Whether a source that lay in one of the folders is no longer there."""
        return any(
            source.startswith(prefix) and not (folder / source.removeprefix(prefix)).exists()
            for prefix, folder in self.folders.items()
        )

    def _add_database(self, url: str) -> None:
        """A URL gives its own namespace, which a project's default is not meant to override."""
        self.readers.refuse_dataset("A database")
        live = read_database(url, namespace=self.readers.namespace, schemas=self.readers.schemas)
        only = f" ({', '.join(sorted(set(self.readers.schemas)))})" if self.readers.schemas else ""
        self.records[live.name + only] = list(live.records)
        self.warnings.extend(live.warnings)

    def _add_pipe(self, given: str) -> None:
        project, wanted = self._project(Path.cwd()), self.readers.options.format
        with open_source(given) as opened:
            kind = kind_of(wanted) if wanted else detection.piped_kind(opened.path)
            if kind == "events":
                self.messages += self.readers.events(opened, project)
                self.event_files.append(opened.label)
                return
            if kind == "dbt":
                self._add_dbt(opened.path, project)
                return
            try:
                records = self.readers.records(kind, File(opened.path, opened.label, None, project))
            except InputError as error:
                raise InputError(str(error).replace(str(opened.path), opened.label)) from None
        self.records[f"pipe {digest(repr(records))[:12]}"] = records
        if self.readers.source is None:
            self.warnings.append("Without --source, nothing can replace what a pipe said.")

    def _add_folder(self, folder: Path) -> None:
        whole = folder.resolve()
        project = project_of(whole)
        prefix = project.source_name(whole)
        prefix += "" if prefix[-1:] in ("", ":", "/") else "/"
        self.folders[prefix], self.projects[prefix] = whole, project.identity
        count = len(self.records) + len(self.event_files)
        for parent, folders, files in walk(folder):
            if not self._add_files(parent, files, folder):
                folders.clear()
        if len(self.records) + len(self.event_files) == count:
            self.warnings.append(f"{folder} holds no file in a format that `ingest` reads.")

    def _add_files(self, folder: Path, files: list[Path], top: Path) -> bool:
        """False if the folder is dbt's: the manifest then speaks for the SQL below it."""
        wanted = self.readers.options.format
        takes_dbt = wanted in (None, "dbt")
        try:
            manifest = dbt.project_manifest(folder) if takes_dbt else None
        except InputError as error:
            if folder == top:
                raise
            self.warnings.append(str(error))
            return False
        if manifest:
            self._add_file(manifest, "dbt")
            return False
        kinds = {path: detection.evident_kind(path) for path in files}
        for path, kind in kinds.items():
            if kind and (wanted is None or kind_of(wanted) == kind):
                self._add_file(path, kind, top)
        return not (takes_dbt and "dbt" in kinds.values() and "compiled" in os.listdir(folder))  # noqa: PTH208

    def _add_file(self, path: Path, kind: str, folder: Path | None = None) -> None:
        whole = path.parent.resolve() / path.name
        project = self._project(whole.parent)
        name = project.source_name(whole)
        if kind == "dbt":
            self._add_dbt(path, project)
        elif kind == "events":
            with open_source(path) as opened:
                self.messages += self.readers.events(opened, project)
            self.event_files.append(name)
        else:
            place = replace(project, name=None).source_name(whole)
            self.records[name] = self.readers.records(
                kind, File(path, str(path), place, project, folder)
            )
            self.projects[name] = project.identity

    def _add_dbt(self, path: Path, project: Project) -> None:
        """A project is known by its own name, wherever its manifest was put."""
        self.readers.refuse_dataset(str(path))
        kind = detection.dbt_kind(path)
        manifest = path if kind in ("manifest", None) else dbt.companions(path).get("manifest")
        if manifest is None:
            raise InputError(f"{path} is read with dbt's manifest.json. Put that beside it.")
        if manifest.resolve() in self._manifests:
            return
        self._manifests.add(manifest.resolve())
        namespace, dialect = self.readers.namespace_in(project), self.readers.dialect
        found = dbt.read_dbt(manifest, namespace=namespace, dialect=dialect)
        name = f"dbt project {found.name}"
        if name in self.records:
            name = f"{name} in {project.source_name(manifest.resolve())}"
            self.warnings.append(
                f"Several manifests are of one project, so this one is the {name}."
            )
        self.records[name] = found.records
        self.messages += found.messages
        self.warnings.extend(found.warnings)

    def _project(self, folder: Path) -> Project:
        project = project_of(folder)
        self.mappings.update(project.mappings)
        return project


def _redacted(record: Record) -> Record:
    return replace(record, text=redacted(record.text)) if isinstance(record, Script) else record


def gather(given: Sequence[str | os.PathLike[str]], readers: Readers) -> Gathered:
    detection.check_format(readers.options.format)
    readers.dialect = readers.dialect and readers.dialect_in(Project())
    if not given:
        raise InputError("Give a file, a folder or a database's URL, or - for standard input.")
    gathered = Gathered(readers)
    for each in given:
        if not isinstance(each, str | os.PathLike):
            raise InputError("Give each file or folder to ingest as an argument of its own.")
        gathered.add(each)
    if readers.dataset is not None and len(gathered.records) > 1:
        raise InputError("--dataset names the dataset of one data file, and there are several.")
    if readers.schemas and not any(isinstance(each, str) and is_url(each) for each in given):
        raise InputError("--schema is for a database's URL. For SQL, set it in headwater.toml.")
    return gathered
