"""What every part of `Catalog` shares: the connection, the namespace, checks on arguments."""

import unicodedata
from collections.abc import Callable, Container, Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import TypeVar

from ...loaders.errors import InputError, quoted
from ...loaders.records import DEFAULT_NAMESPACE, Name
from ...loaders.times import Time, parse_time
from ..questions.lookup import Scope
from ..store.connection import Database
from ..store.setup import open_catalog
from ..store.view.reader import View, view_at
from .project import Project, project_of

T = TypeVar("T")
Texts = str | Iterable[str]


class Session:
    def __init__(
        self, db: Database, namespace: str | None, progress: Callable[[str], None] | None
    ) -> None:
        self._db = db
        self._project: Project | None = None
        self.namespace = namespace if namespace is None else checked("namespace", namespace)
        self.recording: dict[Name, str] = {}  # each job that is being recorded, and its run
        self.progress = progress or (lambda _: None)

    @property
    def db(self) -> Database:
        """The open catalog. The first use connects, and starts the local server if need be."""
        open_catalog(self._db)
        return self._db

    @property
    def project(self) -> Project:
        return self._project or project_of(Path.cwd())

    def pin_project(self) -> None:
        """For a server, which must not start to refuse events when the file is edited."""
        self._project = self.project

    def close(self) -> None:
        self._db.close()

    def ask(self, question: Callable[[View], T], as_of: Time | None = None) -> T:
        return self.ask_at(question, optional_time(as_of))

    def ask_at(self, question: Callable[[View], T], at: int | None) -> T:
        return self.db.snapshot(lambda tx: question(view_at(tx, at)))

    def scope(self, namespace: str | None) -> Scope:
        given = namespace or self.namespace
        return Scope(given, given or self.project.namespace)

    def name(self, kind: str, text: str, namespace: str | None) -> Name:
        """The name that something is written under. It is never matched against others."""
        namespace = checked("namespace", self.scope(namespace).preferred or DEFAULT_NAMESPACE)
        return Name(namespace, checked(kind, text))


def checked(kind: str, text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The {kind} needs a name, and {quoted(str(text))} is none.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise InputError(f"The {kind} {quoted(text)} holds a character that no name may have.")
    return text


def check_names(**given: str | None) -> None:
    for kind, text in given.items():
        if text is not None:
            checked(kind, text)


def check_keywords(given: Mapping[str, object], known: Container[str]) -> None:
    """Refuse for `**keywords` what Python refuses for a signature that lists them."""
    if unknown := sorted(each for each in given if each not in known):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")


def optional_time(time: Time | None) -> int | None:
    return None if time is None else parse_time(time)


def texts(given: Texts | None) -> tuple[str, ...]:
    """A lone text is one item, not its characters."""
    return () if given is None else (given,) if isinstance(given, str) else tuple(given)


def count(name: str, given: int | None) -> int | None:
    """A limit, where 0 and None both mean that there is none."""
    if given is not None and (not isinstance(given, Integral) or given < 0):
        raise InputError(f"The {name} must be a whole number, 0 or more.")
    return given if given and given < 2**31 - 1 else None
