"""JSON values that know their place, so that an error can name it."""

import re
from dataclasses import dataclass
from typing import NoReturn

from ...errors import InputError, quoted
from ...operations.values import MAX_NAME, kind_of
from ...payloads import masked

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_CURE = "Correct it, or save the file from CDAP again."


@dataclass(frozen=True)
class Node:
    """An absent key and a null are the same, because Gson leaves nulls out."""

    value: object
    label: str
    path: str = "$"

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Node":
        step = f".{key}" if key.isidentifier() else f"[{quoted(key)}]"
        return Node(self._mapping().get(key), self.label, self.path + step)

    def first(self, *keys: str) -> "Node":
        """The first of these keys that is present."""
        return next(filter(None, (self[key] for key in keys)), self[keys[0]])

    def pairs(self) -> list[tuple[str, "Node"]]:
        return [(Node(key, self.label, self.path).name(), self[key]) for key in self._mapping()]

    def items(self) -> list["Node"]:
        if self.value is None:
            return []
        if not isinstance(self.value, list):
            self._expected("a list")
        return [Node(each, self.label, f"{self.path}[{at}]") for at, each in enumerate(self.value)]

    def raw(self) -> str:
        if not isinstance(self.value, str | None):
            self._expected("text")
        return self.value or ""

    def text(self) -> str | None:
        return storable(self.raw()) or None

    def name(self) -> str:
        text = self.raw()
        if not text.strip():
            self.fail(f"a name is missing. {_CURE}")
        if not is_name(text):
            self.fail(f"the name {quoted(text)} is too long or holds a control character. {_CURE}")
        return text

    def name_or(self, fallback: str) -> str:
        return self.name() if self.raw().strip() else fallback

    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name() for each in self.items()))

    def fail(self, message: str) -> NoReturn:
        raise InputError(f"{self.label} at {self.path}: {message}") from None

    def _mapping(self) -> dict[str, object]:
        if not isinstance(self.value, dict | None):
            self._expected("a mapping")
        return self.value or {}

    def _expected(self, kind: str) -> NoReturn:
        found = "text" if isinstance(self.value, str) else kind_of(self.value)  # it may be a secret
        self.fail(f"this must be {kind}, but is {found}. {_CURE}")


def is_name(text: str) -> bool:
    return bool(text.strip()) and len(text) <= MAX_NAME and not _UNPRINTABLE.search(text)


def storable(text: str) -> str:
    """Text on one line, without the passwords in its URLs."""
    return masked(_UNPRINTABLE.sub(" ", text).strip().encode()).decode(errors="replace")
