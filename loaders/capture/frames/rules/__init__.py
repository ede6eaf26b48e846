"""The rules, by family. Importing a module enters its rules in `calls.RULES`."""

from . import files, leaving

__all__ = ["files", "leaving"]
