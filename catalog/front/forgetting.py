"""To be written."""

from .session import Session


class Forgetting:
    _session: Session
