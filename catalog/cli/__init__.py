"""The `headwater` command. Each subcommand parses, calls `Catalog`, and prints."""

from .program import main

__all__ = ["main"]
