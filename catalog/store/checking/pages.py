"""What every part of the check shares: pages of ids, and the comparison of items."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

from ..connection import Database
from ..ids import dataset_of, is_column
from ..transaction import Transaction
from ..view.resolver import Resolver

# A node or a relationship: its kind, whatever tells it from others, and last its properties.
Item = Sequence[Any]

_SHOWN_LENGTH = 60


class Difference(NamedTuple):
    kind: str  # of what it belongs to: a name, dataset, job, plan, run, version, load or node
    id: str
    name: str | None
    message: str


class Page(ABC):
    """Some things of one kind, as one transaction sees them."""

    kind: ClassVar[str]
    size: ClassVar[int]

    def __init__(self, tx: Transaction, ids: list[str]) -> None:
        self.tx = tx
        self.ids = ids
        self.resolver = Resolver(tx)
        self.names = self.resolver.names
        self.titles: dict[str, str] = {}  # what people call each id
        self.count = 0  # how many of the things should exist
        self._is_named = True

    @classmethod
    def paged(cls, db: Database) -> Iterator[list[str]]:
        def following(after: str) -> list[str]:
            query = f"checking/next_{cls.kind}s"
            return db.read(lambda tx: tx.values(query, after=after, size=cls.size))

        ids = [""]
        while ids := following(ids[-1]):
            yield ids

    @abstractmethod
    def differences(self) -> list[Difference]: ...

    def differing(self) -> list[str]:
        """The ids alone. To say what differs takes a look-up for each name."""
        self._is_named = False
        return sorted({each.id for each in self.differences()})


class ViewPage(Page):
    """Things that the facts imply in full."""

    @abstractmethod
    def expected(self) -> dict[str, list[Item]]:
        """The items of each thing that should exist."""

    def stored(self) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = defaultdict(list)
        for each in self.tx.run(f"checking/{self.kind}s", ids=self.ids):
            found[each["id"]] += each["items"]
        return found

    def differences(self) -> list[Difference]:
        expected, stored = self.expected(), self.stored()
        self.count = len(expected)
        found = []
        for key in self.ids:
            if key in expected and key in stored:
                messages = self._compared(_by_label(expected[key]), _by_label(stored[key]))
            elif key in expected or key in stored:
                messages = ["It is missing." if key in expected else "No fact calls for it."]
            else:
                continue
            title = self.titles.get(key) or _stored_name(stored.get(key, ()))
            found += (Difference(self.kind, key, title, message) for message in messages)
        return found

    def _compared(self, expected: dict, stored: dict) -> Iterator[str]:
        for label in expected | stored:
            missing, extra = list(expected.get(label, ())), []
            for properties in stored.get(label, ()):
                if properties in missing:
                    missing.remove(properties)
                else:
                    extra.append(properties)
            if not (missing or extra):
                continue
            what = " ".join([label[0], " -> ".join(map(self._title, label[1:]))]).strip()
            for right, wrong in zip(missing, extra, strict=False):
                for key in sorted(right.keys() | wrong.keys()):
                    if right.get(key) != wrong.get(key):
                        was, due = _shown(wrong.get(key)), _shown(right.get(key))
                        yield f"Its {what} has {was} for `{key}`, and should have {due}."
            if len(missing) > len(extra):
                yield f"Its {what} is missing."
            elif len(missing) < len(extra):
                yield f"Its {what} is {'stored too often' if label in expected else 'in no fact'}."

    def _title(self, key: str) -> str:
        """The name of a dataset or a column, given its id. Anything else stays as it is."""
        is_wanted = self._is_named and key not in self.titles
        if is_wanted and (names := self.names.spellings(dataset_of(key))):
            found = self.tx.values("read/columns", ids=[key])[0] if is_column(key) else []
            column = [each.get("name") for each in found[:1]] or key.split(".")[1:]
            self.titles[key] = ".".join(map(str, [names[0].name, *column]))
        return self.titles.get(key, key)


def _by_label(items: Iterable[Item]) -> dict[tuple[str, ...], list[dict[str, object]]]:
    found = defaultdict(list)
    for *label, properties in items:
        given = {key: value for key, value in properties.items() if value is not None}
        found[tuple(map(str, label))].append(given)
    return found


def _stored_name(items: Iterable[Item]) -> str | None:
    return next((str(e[1]["name"]) for e in items if e[0] == "node" and "name" in e[1]), None)


def _shown(value: object) -> str:
    text = "nothing" if value is None else repr(value)
    return text if len(text) <= _SHOWN_LENGTH else text[: _SHOWN_LENGTH - 3] + "..."
