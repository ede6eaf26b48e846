"""From the files, folders, URLs and datasets that `repair` is given to tables."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from pandas import DataFrame

from ....loaders.errors import InputError, NotFoundError, quoted, suggest
from ....loaders.formats.tables import ReadOptions, Value, is_table_file
from ....loaders.records import DEFAULT_NAMESPACE, Column, Name, digest
from ....loaders.repair import inputs
from ....loaders.repair.inputs import Data
from ....loaders.repair.model import Input
from ....loaders.sql.live import is_url
from ....loaders.sql.live.platforms import SCHEMES
from ...questions.lookup import find_dataset
from ...store.rows.inferred import stored_rows
from ...store.rows.loads import state_of
from ...store.view.reader import View
from ..project import project_of
from ..session import Session, checked

Role = Literal["source", "target"]
Place: TypeAlias = "str | os.PathLike[str]"
Given: TypeAlias = "Place | Mapping[str, Place | DataFrame]"

_CONNECTION_STRING = re.compile(r"(password|pwd)\s*=|^\s*\w+\s*=.*[\s;]\w+\s*=", re.IGNORECASE)


@dataclass
class Tables:
    """The tables of one search. Only the name of a dataset makes it connect to the catalog."""

    session: Session
    namespace: str | None
    options: ReadOptions
    schemas: tuple[str, ...]
    most: int
    found: dict[Name, Data] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    _read: dict[object, list[Name]] = field(default_factory=dict)  # by resolved path, or by text

    def read(
        self, given: Sequence[Given], sources: Sequence[Place], targets: Sequence[Place]
    ) -> None:
        """A source or a target names some of the tables, or else is one more to read."""
        places = [*given, *filter(is_place, (*sources, *targets))]
        for each in sorted(places, key=lambda each: not _is_named_file(each)):
            self._add(each)  # a file keeps the name that it is given, even in a folder
        roles: list[tuple[Role, list[Name]]] = [
            (role, (isinstance(each, str) and self._called(each)) or self._add(each))
            for role, named in zip(get_args(Role), (sources, targets), strict=True)
            for each in named
        ]
        # What is said of one table goes before what is said of its whole folder or database.
        said: dict[Name, tuple[Role, int]] = {}
        for role, names in sorted(roles, key=lambda each: len(each[1])):
            for name in names:
                first, among = said.setdefault(name, (role, len(names)))
                if first != role and among == len(names):
                    raise InputError(f"{quoted(name.name)} is both a --source and a --target.")
        for name, (role, _) in said.items():
            data = self.found[name]
            self.found[name] = replace(data, input=replace(data.input, role=role))

    def _add(self, given: Given) -> list[Name]:
        if isinstance(given, Mapping):
            return [self._add_named(name, each) for name, each in given.items()]
        if not isinstance(given, str | os.PathLike):
            raise InputError(
                "Give each file, folder, URL or dataset as an argument of its own, and DataFrames "
                'by name, as in {"orders": frame}.'
            )
        text = os.fspath(given)
        if text not in self._read:
            self._read[text] = self._add_text(text, may_be_a_name=isinstance(given, str))
        return self._read[text]

    def _called(self, text: str) -> list[Name]:
        names = list(self.found)
        whole = [e for e in names if text in (e.name, f"{e.namespace}/{e.name}")]
        found = whole or [e for e in names if e.name.endswith((f".{text}", f"/{text}"))]
        files = [name for name in names if self.found[name].kind == "file"]
        if not (found or os.path.exists(text)):  # noqa: PTH110
            found = [name for name in files if Path(self.found[name].origin).name == text]
        if len(found) > 1:
            listed = " or ".join(quoted(f"{each.namespace}/{each.name}") for each in found[:8])
            raise InputError(f"{quoted(text)} could be {listed}. Write it so.")
        return found

    def _add_text(self, text: str, *, may_be_a_name: bool) -> list[Name]:
        if text == "-" or not text.strip():
            raise InputError("`repair` needs a name for each table. Give a file, and no pipe.")
        name, _, file = text.partition("=")
        if os.path.isdir(text):  # noqa: PTH112
            return self._add_folder(Path(text))
        if os.path.exists(text):  # noqa: PTH110
            return [self._add_file(Path(text))]
        if _is_named_file(text):
            return [self._add_named(name, file)]
        if is_url(text):
            return self._add_url(text)
        if _CONNECTION_STRING.search(text):
            raise InputError(
                "One SOURCE looks like a connection string, which may hold a password and is not "
                "shown. Give a database as a URL, such as postgresql://USER@HOST/DATABASE."
            )
        path = Path(file or text)
        beside = os.listdir(path.parent) if os.path.isdir(path.parent) else None  # noqa: PTH112, PTH208
        hint = suggest(path.name, beside or ())
        if not may_be_a_name or (is_table_file(path) and beside is not None):
            raise InputError(f"{path}: there is no such file or folder.{hint}")
        if near := suggest(text, (each.name for each in self.found)):
            hint = near
        try:
            return [self._keep(self.session.ask(lambda view: self._stored(view, text)))]
        except NotFoundError as error:
            said = f"{quoted(text)} is no file, folder or dataset."
            raise NotFoundError(said + (hint or f" {error}")) from None

    def _add_url(self, text: str) -> list[Name]:
        namespace, progress = self.namespace or self.session.namespace, self.session.progress
        if _may_be_a_dataset(text):
            with suppress(NotFoundError):
                return [self._keep(self.session.ask(lambda view: self._stored(view, text)))]
        tables, notes = inputs.read_tables(text, namespace, self.schemas, self.most, progress)
        self.notes += notes
        return list(map(self._keep, tables))

    def _add_folder(self, folder: Path) -> list[Name]:
        paths, names = inputs.table_files(folder), []
        if not paths:
            raise InputError(f"{folder} holds no CSV, TSV, Excel, Parquet or JSON Lines file.")
        for path in paths:
            try:
                names.append(self._add_file(path))
            except _SameNameError:
                raise
            except InputError as error:
                self.notes.append(f"A file was left out. {error}")
        return names

    def _add_file(self, path: Path) -> Name:
        whole = path.parent.resolve() / path.name
        if whole not in self._read:
            name = Name(self._namespace(whole.parent), checked("dataset", inputs.stem_of(path)))
            self.session.progress(f"Reading {path}")
            self._read[whole] = [self._keep(inputs.read_table(path, name, self.options, self.most))]
        return self._read[whole][0]

    def _add_named(self, text: str, source: "Place | DataFrame") -> Name:
        name = Name(self._namespace(Path.cwd()), checked("dataset", text))
        if "/" in text:  # perhaps NAMESPACE/NAME, and only the catalog can tell where that splits
            scope = self.session.scope(None)
            try:
                name = self.session.ask(lambda view: find_dataset(view, text, scope).name)
            except NotFoundError:
                self.notes.append(f"{quoted(text)} is taken for a new dataset's name.")
        table = Path(source) if isinstance(source, str | os.PathLike) else source
        self._keep(inputs.read_table(table, name, self.options, self.most))
        if isinstance(table, Path):
            self._read[table.parent.resolve() / table.name] = [name]
        return name

    def _namespace(self, folder: Path) -> str:
        given = self.namespace or self.session.namespace or project_of(folder).namespace
        return checked("namespace", given or self.session.project.namespace or DEFAULT_NAMESPACE)

    def _stored(self, view: View, text: str) -> Data:
        dataset = find_dataset(view, text, self.session.scope(self.namespace))
        state, name = state_of(view.tx, view.names, dataset.id), dataset.name
        if not state.batches:
            raise InputError(
                f"{quoted(name.name)} has no rows in the catalog. Load them with `headwater rows "
                f"load FILE --dataset {name.name}`, or give their file as {name.name}=FILE."
            )
        self.session.progress(f"Reading {name.name}")
        key = state.latest.key
        headers = list(dict.fromkeys(each for batch in state.batches for each in batch.columns))
        omitted = [position for position, each in enumerate(key) if each not in headers]
        rows: list[list[Value]] = []
        for row, values in islice(stored_rows(view.tx, state, headers), self.most + 1):
            parts = json.loads(row.key) if omitted and row.key and len(key) > 1 else None
            rows.append(values + [parts[e] if parts else row.key or None for e in omitted])
        headers += (key[position] for position in omitted)
        table = Input(
            name,
            inputs.frame_of(headers, rows[: self.most]),
            key or (dataset.key if set(dataset.key) <= set(headers) else ()),
            dataset.foreign_keys,
            dataset.updated.at if dataset.updated else state.latest.at,
        )
        origin, columns = f"version {state.latest.version}", tuple(map(Column, headers))
        return Data(table, "catalog", origin, digest(state.ids), columns, len(rows) > self.most)

    def _keep(self, data: Data) -> Name:
        if known := self.found.get(data.name):
            if (known.kind, known.origin, known.content) == (data.kind, data.origin, data.content):
                return data.name
            first, second = (_origin(each) for each in (known, data))
            raise _SameNameError(
                f"{first} and {second} are both the dataset {quoted(data.name.name)}. Leave one "
                "out, or give a file another name by writing it as NAME=FILE."
            )
        self.found[data.name] = data
        self.notes += data.notes
        if data.cut:
            self.notes.append(
                f"Only the first {self.most:,} rows of {data.name.name} were read, so what came "
                "from the others is missed. --max-rows sets that bound."
            )
        return data.name


class _SameNameError(InputError):
    pass


def is_place(given: Place) -> bool:
    """Whether it is a file, a folder or a database, and not the name of a table in one."""
    text = os.fspath(given)
    is_database = is_url(text) and not _may_be_a_dataset(text)
    return os.path.exists(text) or _is_named_file(text) or is_database  # noqa: PTH110


def _is_named_file(given: Given) -> bool:
    """NAME=FILE. A URL with a login or settings is never that, lest they be taken for a name."""
    if not isinstance(given, str) or os.path.exists(given):  # noqa: PTH110
        return False
    name, _, file = given.partition("=")
    return bool(name) and not set("@?") & set(name) and os.path.isfile(file)  # noqa: PTH113


def _may_be_a_dataset(url: str) -> bool:
    """NAMESPACE/NAME may look like a URL, as `postgres://db:5432/shop.public.orders` does."""
    scheme, _, rest = url.partition("://")
    server, _, path = rest.partition("/")
    if not (server and path) or set("@?") & set(rest):
        return False
    return "." in path or scheme == "sqlite" or scheme.partition("+")[0] not in SCHEMES


def _origin(data: Data) -> str:
    return f"{data.origin} in the catalog" if data.kind == "catalog" else data.origin
