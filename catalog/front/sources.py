"""From the files and folders that `ingest` is given to what each source says."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...loaders.errors import InputError, quoted, suggest
from ...loaders.formats.catalog_file import looks_like_catalog_file, read_catalog_file
from ...loaders.formats.tables import ReadOptions, is_table_file, open_table
from ...loaders.records import DEFAULT_NAMESPACE, Dataset, Name, Plan, Record, digest
from ..store.facts.journal import Source
from .project import Project, project_of

TABLE_FORMATS = ("csv", "tsv", "excel", "parquet", "jsonl")
FORMATS = ("catalog", *TABLE_FORMATS)

_CATALOG_SUFFIXES = (".yaml", ".yml", ".json")
_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")
_MOST_READ = 256 * 2**20  # past the catalog file's own limit, which then gives the message


@dataclass
class Gathered:
    """All the sources of one ingest, read in full before anything is stored."""

    namespace: str | None
    dataset: str | None
    options: ReadOptions
    records: dict[str, list[Record]] = field(default_factory=dict)
    folders: dict[str, Path] = field(default_factory=dict)  # by the prefix of their sources' names
    projects: dict[str, str] = field(default_factory=dict)  # of each file and folder, by name
    warnings: list[str] = field(default_factory=list)

    def add(self, given: str | os.PathLike[str]) -> None:
        if given == "-":
            self._add_standard_input()
            return
        path = Path(given)
        try:
            if path.is_dir():
                self._add_folder(path)
            elif path.exists():
                self._add_file(path, self.options.format or _format_of(path))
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
        if name is not None:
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

    def _add_standard_input(self) -> None:
        project = project_of(Path.cwd())
        if self.options.format in TABLE_FORMATS:
            if self.dataset is None:
                raise InputError("Standard input has no name to give its dataset. Give --dataset.")
            records = self._schema("-", self.dataset, project, self.options.format)
        else:
            records = self._catalog(sys.stdin.buffer.read(_MOST_READ), "standard input", project)
        self._add_unnamed(records)

    def _add_unnamed(self, records: list[Record]) -> None:
        name = f"pipe {digest(repr(records))[:12]}"
        self.records[name] = records

    def _add_folder(self, folder: Path) -> None:
        whole = folder.resolve()
        project = project_of(whole)
        prefix = project.source_name(whole)
        prefix += "" if prefix[-1:] in ("", ":", "/") else "/"
        self.folders[prefix], self.projects[prefix] = whole, project.identity
        count = len(self.records)
        for path in _files_in(folder):
            suffix = path.suffix.lower()
            if suffix in _CATALOG_SUFFIXES and looks_like_catalog_file(_content(path)):
                kind = "catalog"
            elif is_table_file(path) and suffix != ".txt":
                kind = None
            else:
                continue
            wanted = self.options.format
            if wanted is None or (wanted == "catalog") == (kind == "catalog"):
                self._add_file(path, wanted or kind)
        if len(self.records) == count:
            self.warnings.append(f"{folder} holds no catalog file and no data file.")

    def _add_file(self, path: Path, kind: str | None) -> None:
        whole = path.parent.resolve() / path.name
        project = project_of(whole.parent)
        if kind == "catalog":
            records = self._catalog(_content(path), str(path), project)
        else:
            stem = Path(path.name.removesuffix(".gz")).stem
            records = self._schema(path, self.dataset or stem, project, kind)
        if path.is_file():
            name = project.source_name(whole)
            self.records[name], self.projects[name] = records, project.identity
        else:
            self._add_unnamed(records)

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

    def _schema(
        self, source: str | Path, name: str, project: Project, kind: str | None
    ) -> list[Record]:
        dataset = Name(self._namespace(project) or DEFAULT_NAMESPACE, name)
        with open_table(source, replace(self.options, format=kind)) as table:
            self.warnings += table.notes
            return [Dataset(dataset, table.columns, "complete", headers=True)]


def check_format(name: str | None) -> None:
    if name is not None and name not in FORMATS:
        raise InputError(f"{quoted(name)} is not a format.{suggest(name, FORMATS, noun='formats')}")


def _format_of(path: Path) -> str | None:
    """None leaves it to the table reader, which also explains what it cannot read."""
    if path.suffix.lower() in _CATALOG_SUFFIXES or not path.is_file():
        return "catalog"
    if not is_table_file(path) and looks_like_catalog_file(_content(path)):
        return "catalog"
    return None


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_MOST_READ)


def _files_in(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(folder, onerror=fail):
        folders[:] = sorted(e for e in folders if e[0] != "." and e not in _SKIPPED_FOLDERS)
        visible = (name for name in sorted(files) if not name.startswith((".", "~$")))
        yield from (path for name in visible if (path := Path(parent, name)).is_file())


def gather(given: Sequence[str | os.PathLike[str]], gathered: Gathered) -> Gathered:
    check_format(gathered.options.format)
    if not given:
        raise InputError("Give a file or a folder to ingest, or - for standard input.")
    for each in given:
        if not isinstance(each, str | os.PathLike):
            raise InputError("Give each file or folder to ingest as an argument of its own.")
        gathered.add(each)
    if gathered.dataset is not None and len(gathered.records) > 1:
        raise InputError("--dataset names the dataset of one data file, and there are several.")
    return gathered
