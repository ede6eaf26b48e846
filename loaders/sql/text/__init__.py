"""Turns the text of a script into statements, each with its tree or the reason it has none.

The parser is slow to import, so it loads only when one of these names is asked for.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .parsed import Parsed
    from .parsing import forget_parses, parse_script

__all__ = ["Parsed", "forget_parses", "parse_script"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(".parsed" if name == "Parsed" else ".parsing", __name__), name)
