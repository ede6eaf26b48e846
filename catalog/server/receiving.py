"""What both receivers do: take one message, or each of an array that can be taken."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from starlette.types import Scope

from ...loaders.errors import InputError
from ...loaders.messages import Message
from .intake import Intake
from .replies import Refusal, refusal_of
from .visits import EVENTS, Events

MOST_EVENTS = 100_000  # in one array

_log = logging.getLogger("headwater.server")
_LOGGED = 20  # refusals of one array


@dataclass(frozen=True)
class Batch:
    """The events of an array by their index."""

    messages: dict[int, Message]
    refusals: dict[int, Refusal]

    def __len__(self) -> int:
        return len(self.messages.keys() | self.refusals.keys())


def batch_of(values: Any, convert: Callable[[Any], Message]) -> Batch:
    if not isinstance(values, list):
        raise InputError("The body must be a JSON array of events.")
    if len(values) > MOST_EVENTS:
        raise Refusal(413, f"The array holds more than the limit of {MOST_EVENTS:,} events.")
    batch = Batch({}, {})
    for index, value in enumerate(values):
        try:
            batch.messages[index] = convert(value)
        except Exception as error:
            batch.refusals[index] = refusal_of(error)
    return batch


async def take(intake: Intake, message: Message) -> bool:
    """True if it was spooled."""
    accepted = await intake.accept([message])
    if accepted.failures:
        raise refusal_of(accepted.failures[message.id])
    return accepted.spooled


async def take_batch(intake: Intake, batch: Batch, scope: Scope) -> bool:
    """True if it was spooled. What the store refuses is added to the batch's refusals."""
    path, scope[EVENTS] = scope["path"], Events(refused=len(batch))  # unless it is accepted
    accepted = await intake.accept(list(batch.messages.values()))
    for index, message in batch.messages.items():
        if message.id in accepted.failures:
            batch.refusals[index] = refusal_of(accepted.failures[message.id])
    for index in sorted(batch.refusals)[:_LOGGED]:
        _log.warning("Refused the event at index %d of %s: %s", index, path, batch.refusals[index])
    if len(batch.refusals) > _LOGGED:
        _log.warning("Refused %d more events of %s.", len(batch.refusals) - _LOGGED, path)
    refused = len(batch.refusals)
    kept = len(batch) - refused
    scope[EVENTS] = Events(0, kept, refused) if accepted.spooled else Events(kept, 0, refused)
    return accepted.spooled
