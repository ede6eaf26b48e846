"""To be written."""

from .session import Session


class Checking:
    _session: Session
