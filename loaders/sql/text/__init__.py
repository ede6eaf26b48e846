"""Turns the text of a script into statements, each with its tree or the reason it has none."""

from .parsed import Parsed
from .parsing import parse_script

__all__ = ["Parsed", "parse_script"]
