"""Storing messages, and telling each story again when its messages change.

Messages are what was ingested, and only `undo` removes one. The facts of a story are drawn from
all of its messages together, so a late one can take back what an earlier one seemed to say.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import orjson

from ....loaders.errors import counted
from ....loaders.formats import events
from ....loaders.messages import Message
from ....loaders.records import Record
from ....loaders.times import DAY, format_time, now
from ..facts.journal import Journal, Said
from ..facts.standing import NO_RUN
from ..facts.statements import Statement, timed_statements
from ..transaction import Transaction
from .stories import Story, read_stories

T = TypeVar("T")

_CHUNK = 1000


class Told(NamedTuple):
    records: list[Record]  # each once, and no runs
    warnings: list[str]


def unknown_messages(tx: Transaction, messages: Iterable[Message]) -> list[Message]:
    by_id = {_id(each): each for each in messages}
    chunks = _chunks(sorted(by_id))
    return [by_id[key] for ids in chunks for key in tx.values("events/unknown", ids=ids)[0]]


def add_messages(journal: Journal, ingest: int, messages: Sequence[Message]) -> Told:
    """Store messages that are new."""
    added: dict[str, list[Message]] = defaultdict(list)
    for message in messages:
        added[message.story].append(message)
    teller = _Teller(journal, added)
    for chunk in _chunks(messages):
        nodes = [[_id(each), each.packed] for each in chunk]
        journal.tx.send("events/add", messages=nodes, ingest=ingest)
    teller.tell(afresh=False)
    warning = (
        f"The plan of {counted(teller.waiting, 'Spline event')} has not arrived. "
        "Such an event is kept, and counts once its plan is ingested."
    )
    warnings = [warning] if teller.waiting else []
    if teller.latest > now() + DAY:
        warnings.append(
            f"An event is dated {format_time(teller.latest)}, so until then it outranks every "
            f"other. Check its producer's clock; `headwater undo {ingest}` takes it back."
        )
    return Told(list(teller.told.values()), warnings)


def add_repeats(
    tx: Transaction, ingest: int, given: Iterable[Message], new: Iterable[Message]
) -> None:
    """So that they outlive the undoing of the ingest that first had them."""
    if repeats := sorted(set(map(_id, given)) - set(map(_id, new))):
        tx.send("events/add_repeats", ids=repeats, ingest=ingest)


def remove_messages(journal: Journal, ingest: int) -> None:
    tx = journal.tx
    keys = sorted({key.rpartition(":")[0] for key in tx.values("events/remove", ingest=ingest)})
    left = {key: story.messages for key, story in read_stories(tx, keys, whole=True).items()}
    _Teller(journal, left).tell(afresh=True)


class _Teller:
    def __init__(self, journal: Journal, changed: dict[str, list[Message]]) -> None:
        self._journal = journal
        self._tx = journal.tx
        self._changed = changed
        self._stored = read_stories(self._tx, changed)
        self._unsaid: list[Said] = []
        self.waiting = 0
        self.latest = 0
        self.told: dict[str, Record] = {}

    def tell(self, *, afresh: bool) -> None:
        """Tell the stories that gained these messages, or that `afresh` now have just these."""
        changed = self._changed
        needing = {key for key, messages in changed.items() if messages and messages[0].needs}
        silent = []  # such as plans: they say nothing themselves, and other stories may need them
        for keys in _chunks(sorted(changed.keys() - needing)):
            silent += self._tell(keys, afresh)
        needing.update(self._tx.values("events/needing", ids=silent) if silent else ())
        for keys in _chunks(sorted(needing)):
            self.waiting += len(self._tell(keys, afresh))
        self._journal.retract(self._unsaid)  # last, so that what is said anew is not swept

    def _tell(self, keys: list[str], afresh: bool) -> list[str]:
        """Returns the stories that say nothing."""
        changed = self._changed
        stored = {key: self._stored[key] for key in keys if key in self._stored}
        stored |= read_stories(self._tx, (key for key in keys if key not in changed))
        stories = {key: stored.get(key) or Story() for key in keys}
        for key in stories.keys() & changed.keys():
            stories[key].messages = changed[key] + ([] if afresh else stories[key].messages)
        needs = {key: each.messages[0].needs for key, each in stories.items() if each.messages}
        needed = read_stories(self._tx, filter(None, needs.values()))
        statements: list[Statement] = []
        new: list[Said] = []
        nodes, silent = [], []
        for key, story in stories.items():
            need = needed.get(needs.get(key) or "")
            account = events.tell(story.messages, need.messages if need else ())
            run = account.run or NO_RUN + min((each.id for each in story.messages), default="")
            timed = timed_statements(account.facts)
            facts = {Said(*each.key, at, run): each for at, each in timed}
            new += [each for each in facts if each not in story.facts]
            statements += [statement for e, statement in facts.items() if e not in story.facts]
            self._unsaid += story.facts - facts.keys()
            silent += [] if facts else [key]
            if story.messages:
                nodes.append(
                    {
                        "id": key,
                        "format": story.messages[0].format,
                        "needs": needs[key],
                        "messages": [_id(e) for e in story.messages if e.id not in account.spent],
                        "facts": orjson.dumps(list(map(tuple, facts))).decode(),
                    }
                )
        self.latest = max([self.latest, *(each.at for each in new)])
        self.told |= {each.id: each.record for each in statements if each.kind != "run"}
        self._journal.add_facts(statements, new, None)
        self._tx.send("events/set_stories", gone=sorted(stored), stories=nodes)
        return silent


def _id(message: Message) -> str:
    return f"{message.story}:{message.id}"


def _chunks(items: Sequence[T]) -> Iterator[list[T]]:
    return (list(items[start : start + _CHUNK]) for start in range(0, len(items), _CHUNK))
