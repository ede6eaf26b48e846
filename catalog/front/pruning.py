"""To be written."""

from .session import Session


class Pruning:
    _session: Session
