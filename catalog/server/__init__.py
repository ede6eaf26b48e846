"""The catalog over HTTP: questions, and receivers for OpenLineage and Spline.

An event passes `gate`, `bodies`, `receiving` and `intake`. From there `writer` commits it, or
`spool` keeps it until `drain` can hand it back. `watch` tells which of the two it is to be.
`gate` notes every request in `visits`, for `metrics` and `logs`.
"""

from .logs import Log
from .running import Server
from .settings import Patience, Settings
from .tokens import Tokens

__all__ = ["Log", "Patience", "Server", "Settings", "Tokens"]
