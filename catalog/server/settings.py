"""What a server is told when it starts."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .tokens import Tokens
from .visits import Visit


@dataclass(frozen=True)
class Patience:
    """In seconds. `before_probe` and `for_probe` add up to less than the 5 that clients wait."""

    before_probe: float = 1.0  # how long a request waits before asking if the store is there
    for_probe: float = 2.5  # a store that takes longer to say so counts as unreachable
    for_commit: float = 15.0  # how long a write waits on a store that is there, but busy
    at_start: float = 10.0  # for the first probe, which may have a new catalog's indexes to make
    between_drains: float = 0.5
    between_retries: float = 600.0  # of the messages that were set aside


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8470
    allowed_hosts: tuple[str, ...] = ()
    tokens: Tokens = field(default_factory=Tokens)
    spool_bytes: int = 2**30
    spool_first: bool = False  # answer once a message is on disk, and store it afterwards
    namespace: str | None = None  # for events that name none
    neo4j: str | None = None  # as the `Catalog` was given it
    patience: Patience = Patience()
    on_request: Callable[[Visit], None] | None = None  # called in the event loop, after the reply
