"""Stories as they are stored."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field

from ....loaders.messages import Message
from ..facts.journal import Said
from ..transaction import Record, Transaction


@dataclass
class Story:
    messages: list[Message] = field(default_factory=list)  # those that are not spent
    facts: set[Said] = field(default_factory=set)

    @classmethod
    def of(cls, found: Record) -> "Story":
        key, format, needs = found["id"], found["format"], found["needs"]
        messages = [
            Message(format, key, stored[len(key) + 1 :], bytes(packed), needs)
            for stored, packed in found["messages"]
        ]
        return cls(messages, {Said(*each) for each in json.loads(found["facts"])})


def read_stories(tx: Transaction, keys: Iterable[str], *, whole: bool = False) -> dict[str, Story]:
    """`whole` includes the messages that are spent."""
    keys = sorted(set(keys))
    found = tx.run("events/whole_stories" if whole else "events/stories", ids=keys) if keys else []
    return {each["id"]: Story.of(each) for each in found}
