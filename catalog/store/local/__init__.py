"""A Neo4j that needs no set-up: fetched on first use, and run as a process of its own."""

from .folder import Address
from .server import LocalServer, Status

__all__ = ["Address", "LocalServer", "Status"]
