"""Tombstones: keyed hashes, by which a load knows what was forgotten without holding it.

Each has its salt, so it works in any catalog. A dataset's new ones share one salt, so that a
row costs the same to test however many people have been forgotten.
"""

import json
import re
import secrets
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Literal, NamedTuple

from ....loaders.errors import InputError
from ....loaders.formats.rows import composite_key
from ....loaders.formats.tables import key_text
from ....loaders.records import Name, digest
from ..ids import name_id
from ..names import Names
from ..transaction import Transaction
from .quoting import ERASED, phrase, quoted_in, redacted

Cells = Mapping[str, str]  # a row's texts, by the case-folded names of their columns

# key, values: these columns hold just these texts.   row: the same, as pandas may read them.
# quote: the column holds these words; with no column, a discard's reason does.   salt: no test.
Kind = Literal["key", "values", "row", "quote", "salt"]

_TOKEN = "forgotten-"

NULL_WORDS = {"", "NULL", "null", "NA", "N/A", "n/a", "NaN", "nan", "None", "<NA>", "#N/A"}


class _Test(NamedTuple):
    kind: Kind
    columns: tuple[str, ...]
    words: int
    salt: str


@dataclass(frozen=True)
class _HashedPhrases:
    lengths: tuple[int]
    has: Callable[[str], bool]

    def __contains__(self, words: str) -> bool:
        return self.has(words)


class Tombstones:
    """Those of one dataset. It is false if there are none, and then no row of it is forgotten."""

    def __init__(self, tx: Transaction, names: Names, dataset: Name | str) -> None:
        own = dataset if isinstance(dataset, str) else name_id(dataset)
        self._names = names.ids(own) or [own]
        self._digests: dict[_Test, set[str]] = defaultdict(set)
        for kind, columns, words, salt, hashed in tx.values(
            "forgetting/tombstones", names=self._names
        ):
            self._digests[_Test(kind, tuple(columns), words, salt)].add(hashed)
        self._salts = sorted({test.salt for test in self._digests})
        self.unsaved: list[dict[str, object]] = []

    def __bool__(self) -> bool:
        return bool(self._salts)

    def tokens(self, key: str) -> list[str]:
        """What the key is stored as, if it was erased."""
        return [f"{_TOKEN}{_hash(salt, 'token', key)[:16]}" for salt in self._salts if key]

    def keys_by_token(self, keys: Iterable[str]) -> dict[str, str]:
        return {token: key for key in keys for token in self.tokens(key)} if self else {}

    def token(self, key: str) -> str:
        self._salt()
        return self.tokens(key)[0] if key else key

    def seals(self, columns: Sequence[str], cells: Cells) -> list[str]:
        """What stands in a forgotten row for its values, so that a later run knows it again."""
        return [_hash(salt, "row", _text("row", columns, cells)) for salt in self._salts]

    def seal(self, columns: Sequence[str], cells: Cells) -> str:
        self._salt()
        return self.seals(columns, cells)[0]

    def stop(self, cells: Cells, key: str | None = None) -> bool:
        """Whether a row was forgotten. Its `key` counts where the key's columns were renamed."""
        for test, digests in self._digests.items():
            if not test.columns:
                continue
            if not all(column in cells for column in test.columns):
                text = key if test.kind == "key" else None
            elif test.kind != "quote":
                text = _text(test.kind, test.columns, cells)
            elif quoted_in([cells[test.columns[0]]], self._phrases(test)):
                return True
            else:
                continue
            if text is not None and _hash(test.salt, test.kind, text) in digests:
                return True
        return False

    def stop_key(self, key: str) -> bool:
        """Whether it is the key of someone who was forgotten."""
        return self.stop({}, key)

    def had_key(self, key: str) -> bool:
        """Whether it is the key of any erased row, be that only a copy."""
        return bool(self) and self.redacted(phrase(key)) == ERASED

    def redacted(self, reason: str) -> str:
        for test in self._digests:
            if test.kind == "quote" and not test.columns:
                reason = redacted(reason, self._phrases(test))
        return reason

    def _phrases(self, test: _Test) -> _HashedPhrases:
        digests = self._digests[test]
        return _HashedPhrases((test.words,), lambda e: _hash(test.salt, "quote", e) in digests)

    def add(self, kind: Kind, columns: Sequence[str], cells: Cells) -> None:
        self._add(kind, tuple(columns), 0, _text(kind, columns, cells))

    def add_quote(self, column: str | None, words: str) -> None:
        if words:
            self._add("quote", () if column is None else (column,), words.count(" ") + 1, words)

    def _add(self, kind: Kind, columns: tuple[str, ...], words: int, text: str) -> None:
        test = _Test(kind, columns, words, self._salt())
        if (hashed := _hash(test.salt, kind, text)) not in self._digests[test]:
            self._digests[test].add(hashed)
            stored = {**test._asdict(), "columns": list(columns), "digest": hashed}
            # Under each name, since an alias may be taken back.
            self.unsaved += [
                {**stored, "name": name, "id": digest(name, test, hashed)} for name in self._names
            ]

    def _salt(self) -> str:
        if not self._salts:
            self._salts = [secrets.token_hex(16)]
            self._add("salt", (), 0, "")
        return self._salts[0]

    def save(self, tx: Transaction) -> None:
        if self.unsaved:
            tx.run("forgetting/add_tombstones", tombstones=self.unsaved)


def is_token(key: str) -> bool:
    return re.fullmatch(_TOKEN + "[0-9a-f]{16}", key) is not None


def check_import(tx: Transaction, names: Iterable[str], carried: Collection[str]) -> None:
    """Refuse an export that has rows under these names, and lacks their tombstones."""
    found = tx.values("forgetting/tombstone_ids", names=sorted(set(names)))
    if not set(found).issubset(carried):
        raise InputError(
            "This catalog has forgotten rows that the export may still hold, so nothing was "
            "imported. Import it into an empty catalog, run the same `headwater forget` there, "
            "and use that catalog."
        )


def _hash(salt: str, kind: str, text: str) -> str:
    data = text.encode(errors="surrogatepass")
    return blake2b(data, key=salt.encode(), person=kind.encode(), digest_size=16).hexdigest()


def _text(kind: Kind, columns: Sequence[str], cells: Cells) -> str:
    texts = [cells[column] for column in columns]
    if kind == "row":
        return json.dumps(list(map(loosely, texts)))
    return texts[0] if len(texts) == 1 else composite_key(texts)


def loosely(text: str) -> str:
    """The same for a value in a file, and for what pandas or a database makes of it."""
    if text in NULL_WORDS:
        return ""
    if text[0].isdigit() or text[0] in "+-.":
        with suppress(ValueError):
            return str(int(text))
        with suppress(ValueError):
            return key_text(float(f"{float(text):.15g}"))
        with suppress(ValueError):
            return datetime.fromisoformat(text).isoformat()
    return text.casefold()
