"""Bearer tokens, and the rights that they give."""

import hashlib
import hmac
import os
from collections.abc import Iterable
from typing import Literal, Self

Right = Literal["read", "write"]

VARIABLES: dict[Right, str] = {"read": "HEADWATER_READ_TOKENS", "write": "HEADWATER_WRITE_TOKENS"}


class Tokens:
    """False if there are none. Neither right implies the other."""

    def __init__(self, read: Iterable[str] = (), write: Iterable[str] = ()) -> None:
        given: dict[Right, Iterable[str]] = {"read": read, "write": write}
        self._grants: list[tuple[bytes, Right]] = [
            (_digest(os.fsencode(token)), right) for right in given for token in given[right]
        ]

    @classmethod
    def from_environment(cls) -> Self:
        read, write = (os.environ.get(name, "").replace(",", " ") for name in VARIABLES.values())
        return cls(read.split(), write.split())

    def __bool__(self) -> bool:
        return bool(self._grants)

    def rights(self, token: bytes) -> set[Right]:
        """Hashes are compared, and all of them, so that the time tells nothing of any token."""
        given = _digest(token)
        return {right for known, right in self._grants if hmac.compare_digest(known, given)}


def _digest(token: bytes) -> bytes:
    return hashlib.sha256(token).digest()
