"""Characters that act on a terminal instead of showing on it."""

import re

# As ranges of a character class: DEL and the C1 controls, the marks and overrides of text
# direction, Unicode's line breaks, and lone surrogates, which no encoding can write.
UNSAFE_BEYOND_C0 = r"\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"

_UNSAFE = rf"[\x00-\x1f{UNSAFE_BEYOND_C0}]"


def plain(text: str) -> str:
    """Users' text as one harmless line: control characters become visible escapes."""
    return text if text.isprintable() else re.sub(_UNSAFE, _escape, text)


def plain_lines(text: str) -> str:
    """As `plain`, but tabs and line breaks stay."""
    return text if text.isprintable() else re.sub(rf"(?![\t\r\n]){_UNSAFE}", _escape, text)


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode("ascii")
