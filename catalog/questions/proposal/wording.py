"""What the words of a script tell that its lineage does not: an outer join, a limit, a constant."""

import re
from collections import Counter
from collections.abc import Iterable

from ....loaders.records import Script

_TOKEN = re.compile(
    r"""
      --[^\n]* | /\*.*?(?:\*/|\Z)
    | (?P<text> '(?:[^']|'')*+' )
    | (?P<quoted> "[^"]*" | `[^`]*` )
    | (?P<word> \w+(?:\.\d+)? | \( )
    """,
    re.VERBOSE | re.DOTALL,
)
_SHAPING = frozenset({"left", "right", "full", "cross", "semi", "anti", "asof", "distinct", "all"})
_SHAPING |= {"union", "except", "intersect", "minus", "limit", "offset", "top", "fetch"}
_SHAPING |= {"tablesample", "sample", "delete", "truncate"}
_COUNTED = ("limit", "offset", "top")


class Wording:
    """It keeps no order, so moving lines changes nothing. Nor do comments, layout or case."""

    def __init__(self, scripts: Iterable[Script]) -> None:
        found = (each for script in scripts for each in _TOKEN.finditer(script.text))
        self._tokens = [
            each["text"] or (each["word"] or each["quoted"][1:-1]).casefold()
            for each in found
            if each.lastgroup
        ]

    @property
    def shape(self) -> Counter[str]:
        """The words that decide which rows come out. LEFT(...) and COUNT(DISTINCT ...) do not."""
        tokens = ["", *self._tokens, ""]
        return Counter(
            f"{word} {after}" if word in _COUNTED else word
            for before, word, after in zip(tokens, tokens[1:], tokens[2:], strict=False)
            if word in _SHAPING
            and not (word in ("left", "right") and after == "(")
            and not (word == "distinct" and before in ("(", "is", "not"))
        )

    @property
    def constants(self) -> Counter[str]:
        return Counter(
            each
            for each in self._tokens
            if each[:1] == "'" or each[:1].isdigit() or each in ("true", "false")
        )

    def renames(self, old: str, new: str) -> bool:
        text = f" {' '.join(self._tokens)} "
        pair = f"{old} to {new} ".casefold()
        return f" rename {pair}" in text or f" rename column {pair}" in text
