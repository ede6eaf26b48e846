"""To be written."""

from .session import Session


class Transferring:
    _session: Session
