"""Hides passwords and keys in SQL text, before it is stored.

The text keeps its tokens, and every line its number: no mask reaches past the string or comment
that it starts in, and outside those only the letters of words are replaced.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

_HIDDEN = "***"
_HIDDEN_WORD = "xxx"  # where stars would be operators, or would open or close a comment
_KEYS = ("secret", "access", "account", "master", "symmetric", "private", "api", "encryption")
_SECRET = (
    r"(?:password|passwd|pwd|passphrase|secret(?:_string)?|credentials|token|key_id"
    rf"|(?:{'|'.join(_KEYS)})[_. -]?key)"
)
_LEAD = (
    rf"(?:{_SECRET}(?:\s+for\s+\S+)?(?:\s*=>?\s*|\s*:=\s*|\s*\(\s*|\s+(?:is\s+)?)"
    r"|identified\s+(?:with\s+\S+\s+)?(?:by|as)\s*(?:values\s+|password\s+)?)"
)
_TEMPLATE = r"\{\{-?\s*[A-Za-z_][^{}\n]{0,500}\}\}"  # it may hold quotes of its own
_STRING = rf"'(?:[^'\\{{]++|''|{_TEMPLATE}|\\'(?![\s,;)]|::|\Z)|\\[^']|[\\{{])*+'"
_FLAGS = re.IGNORECASE | re.DOTALL

# Looking for these first spares nearly all text the slow patterns.
_BY_POSITION = ("'akia", "'asia", "mysql", "postgresql", "remote", "mongodb")
_WORDS = ("password", "passwd", "passphrase", "pwd", "secret", "credentials", "token", "signature")
_KEY = "key(?:_id|" + "|".join(f"(?<={x}key)|(?<={x}.key)" for x in _KEYS) + ")"
_NO_MERE_COLUMN = r"(?!\s*[,)]|\s+from\s)"
_SIGNS = tuple(  # apart, because a pattern that starts with a literal is found far sooner
    map(
        re.compile,
        (
            *(each + _NO_MERE_COLUMN for each in (*_WORDS, _KEY)),
            *("identified", "://", r"sig[\s=\"]", r"conn(?:ect)?[ \t]+[^\s/]+/"),
        ),
    )
)

# Each group is the inside of something.
_ENCLOSED = re.compile(
    r"(?=[-/#'\"`$q])(?:(?:--|(?<![^\n])(?:#|//)[ \t])(?P<remark>[^\n]*)"
    r"|/\*(?P<comment>.*?)(?:\*/|\Z)"
    r"|(?<![^\Wn])q'(?:(\[)|(\{)|(\()|<)(?P<raw>.*?)(?:(?(3)\]|(?(4)\}|(?(5)\)|>)))'|\Z)"
    rf"|(?P<string>(?<=\be)'(?:[^'\\]++|''|\\.)*+'|{_STRING})"
    r'|"(?P<name>[^"\n]*)"|`(?P<ticked>[^`\n]*)`'
    r"|(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$)(?P<body>.*?)(?P=tag))",
    _FLAGS,
)
_MAX_DEPTH = 10
# What stands before a string that is a secret as a whole.
_BEFORE_SECRET = re.compile(
    rf"""(?: {_LEAD} [neu]?
      | {_SECRET} (?: ["'] \s* (?:=>?|:)? | \s+ n?varchar\s*\(\w+\)\s*= | \s+as ) \s* n?
      | 'A[KS]IA\w{{16}}' \s*,\s*
      | \b(?:mysql|postgresql|remote|remotesecure|mongodb) \s*\( (?:\s*'[^']*'\s*,){{4}} \s*
    )\Z""",
    _FLAGS | re.VERBOSE,
)
_BEFORE_ALIAS = re.compile(rf'{_SECRET}"?\s+(as\s*)?\Z', _FLAGS)
_CLAUSE = re.compile(r";|\b(?:select|returning|from|to|options|create|alter|set)\b", _FLAGS)
_COPYING = re.compile(r"(?:\b(?:copy|unload)\b[^;]*|\bto\s+'\w+://[^;]*)\Z", _FLAGS)
_CODE = re.compile(r"\s*(?:select|insert|update|delete|merge|with|begin|declare)\s", _FLAGS)
_INNER_STRING = re.compile(r"(''|\\')(.*?)\1", _FLAGS)
_SETTING = re.compile(
    rf"""(?:{_SECRET}|[?&]sig|signature)(?:=|\s=\s|"\s*:\s*)(?!\{{[{{%])"""
    r"""(?:"(?P<quoted>[^"']*)"|(?P<secret>(?:\{[^}']*\}|[^\s;&'"])[^\s;&'"]*))""",
    _FLAGS,
)
# These also hold in comments, in code that is itself quoted, and after a stray quote.
# Each has a word that the text must contain, and hides its group `secret`.
_AFTER_QUOTE = re.compile(
    rf"{_LEAD}n?(?:''?|\\')(?P<secret>[^\s'|,;)+\\][^'\n]*?)\\?(?:'|(?=\n)|\Z)", _FLAGS
)
_ANYWHERE = (
    ("'", _AFTER_QUOTE),
    *(
        (sign, re.compile(pattern, _FLAGS))
        for sign, pattern in (
            ("://", r"://[^\s/:@'\"]*:(?P<secret>[^\s'\"/]*[^\s'\"/\d][^\s'\"]{0,200}|\d+)@"),
            ("identified", r"identified\s+by\s+\"(?P<secret>[^\"\n]+)\""),
            (
                '"',
                rf"\b(?:options|properties|tblproperties)\s*\([^()]{{0,2000}}?{_SECRET}\"?\s*=?\s*"
                r"\"(?P<secret>[^\"\s=,][^\"\n]*)\"",
            ),
            ("conn", r"(?m:^)[ \t]*conn(?:ect)?[ \t]+[\w$#]+/\"(?P<secret>[^\"\n]+)\""),
            ("conn", r"(?m:^)[ \t]*conn(?:ect)?[ \t]+[\w$#]+/(?![\"*])(?P<secret>[^\s@;]+)"),
            (
                "set",
                rf"(?m:^|;)[ \t]*set\s+\w+\.\w+\.[\w.-]*{_SECRET}[\w.-]*\s*=\s*"
                r"(?P<secret>[^\s;']++)(?=\s*(?:;|\Z))",
            ),
            (
                "",
                rf"(?m:^)[ \t]*(?:\\set|:setvar|define)[ \t]+\w*{_SECRET}[ \t=]+\"?"
                r"(?P<secret>[^\s'\"=]+)",
            ),
            ("\\c", r"(?m:^)\\c(?:onnect)?[ \t][^\n]*password=(?P<secret>[^\s'\"]+)"),
            (
                "identified",
                r"identified\s+by\s+(?!values\b|password\b|random\b|\w'|\$\w*\$)"
                r"(?P<secret>[\w$#]+)",
            ),
            (
                "password",
                r"\b(?:create|alter|replace|modify)\s+(?:user|login)\b[^;]{0,500}?\bpassword\s*=\s*"
                r"(?!\w'|\$\w*\$|\{[{%])\"?(?P<secret>[^\s;,'\"]+)",
            ),
        )
    ),
)
_ESCAPED_QUOTE = re.compile(r"\\'")
_WORD = re.compile(r"\w+")
_LIKE_A_PASSWORD = re.compile(r"\w\S*")


class _Region(NamedTuple):
    """Code, or the inside of a string, a quoted name or a comment."""

    start: int
    end: int
    kind: str  # `code`, or a group of _ENCLOSED
    opening: int  # where its quote starts


def redacted(text: str) -> str:
    """Masking a second time changes nothing."""
    lower = text.lower()
    if not (_has_sign(lower) or _has_position(lower)):
        return text
    regions = list(_regions(text, 0, len(text), 0))
    spans = [span for region in regions for span in _enclosed_secrets(text, region)]
    spans += _marked_secrets(text, regions)
    # Dialects disagree on whether \' ends a string, so what follows one may be code.
    doubtful = escape.end() if (escape := _ESCAPED_QUOTE.search(text)) else len(text)
    parts, at = [], 0
    for start, end, bare in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= at and end > start:
            bare = bare or (start > doubtful and text[start - 1] not in "'$")
            parts += text[at:start], _mask(text, start, end, bare)
            at = end
    return "".join(parts) + text[at:]


def _has_sign(lower: str) -> bool:
    return any(sign.search(lower) for sign in _SIGNS)


def _has_position(lower: str) -> bool:
    return any(map(lower.__contains__, _BY_POSITION))


def _mask(text: str, start: int, end: int, bare: bool) -> str:
    secret = text[start:end]
    if bare:
        return _WORD.sub(lambda word: "000" if word[0][0].isdigit() else _HIDDEN_WORD, secret)
    beside_slash = "/" in (text[start - 1 : start], text[end : end + 1])
    return (_HIDDEN_WORD if beside_slash else _HIDDEN) + "\n" * secret.count("\n")


def _regions(text: str, start: int, end: int, depth: int) -> Iterator[_Region]:
    """In order. What is between dollar quotes is code, unless it is a secret or a connection."""
    for match in _ENCLOSED.finditer(text, start, end):
        yield _Region(start, match.start(), "code", start)
        kind, start = match.lastgroup or "", match.end()
        first, last = match.span(kind)
        if kind == "string":
            first, last = first + 1, last - 1
        if kind == "body" and depth < _MAX_DEPTH and not _is_data(text, match):
            yield from _regions(text, first, last, depth + 1)
        else:
            yield _Region(first, last, kind, match.start())
    yield _Region(start, end, "code", start)


def _is_data(text: str, body: re.Match[str]) -> bool:
    return bool(re.match(r"\s*\w+=", body["body"])) or _leads_to_secret(text, body.start())


def _enclosed_secrets(text: str, region: _Region) -> Iterator[tuple[int, int, bool]]:
    start, end, kind, opening = region
    if kind in ("code", "ticked"):
        return
    if kind in ("string", "raw", "body") and _leads_to_secret(text, opening):
        yield start, end, False
    elif (text.find("=", start, end) >= 0 or text.find('"', start, end) >= 0) and _has_sign(
        text[start:end].lower()
    ):
        places = [(start, end)]
        if kind in ("string", "name") and _CODE.match(text, start, end):  # `token = t` is a test
            inner = _INNER_STRING if kind == "string" else re.compile(r"(')(.*?)'")
            places = [each.span(2) for each in inner.finditer(text, start, end)]
        for place in places:
            for match in _SETTING.finditer(text, *place):
                yield _within(text, region, *match.span(match.lastgroup or 0))


def _leads_to_secret(text: str, opening: int) -> bool:
    before = text[max(0, opening - 300) : opening]
    if before.rstrip().endswith(","):  # as most strings in a dump do
        return _has_position(before.lower()) and bool(_BEFORE_SECRET.search(before))
    before = before[-100:]
    if not (_has_sign(before.lower()) and _BEFORE_SECRET.search(before)):
        return False
    alias = _BEFORE_ALIAS.search(before)
    if not alias or text[opening] != "'":
        return not (alias and alias[1])
    statement = text[max(0, opening - 5000) : opening]
    clauses = _CLAUSE.findall(statement)
    if clauses and clauses[-1].lower() in ("select", "returning"):
        return False
    return not alias[1] or bool(_COPYING.search(statement))


def _marked_secrets(text: str, regions: list[_Region]) -> Iterator[tuple[int, int, bool]]:
    offset = 0
    for statement in text.split(";\n"):
        lower = statement.lower()
        for sign, pattern in _ANYWHERE if _has_sign(lower) else ():
            for match in pattern.finditer(statement) if sign in lower else ():
                start, end = (offset + each for each in match.span("secret"))
                region = regions[bisect_right(regions, start, key=lambda each: each.start) - 1]
                if pattern is _AFTER_QUOTE and not _is_stray(text, region, start, end):
                    continue
                yield _within(text, region, start, end)
        offset += len(statement) + 2


def _is_stray(text: str, region: _Region, start: int, end: int) -> bool:
    """Whether a quote opens a secret, though no string starts there. It may also close one."""
    if region.kind == "code":
        return text[end : end + 1] == "'" and bool(_LIKE_A_PASSWORD.fullmatch(text, start, end))
    return start > region.start


def _within(text: str, region: _Region, start: int, end: int) -> tuple[int, int, bool]:
    """A secret's span without what closes its region or escapes a quote, and if it is bare."""
    if region.kind != "code":
        end = min(end, region.end)
    elif region.end < end and text[region.end] == "$":
        end = region.end
    secret = text[start:end]
    for mark in ("/*", "*/") if region.kind == "comment" else ():  # comments may nest
        secret = secret.partition(mark)[0]
    if region.kind != "code" and "{{" in secret and "}}" not in secret:
        secret = secret.partition("{{")[0]
    return start, start + len(secret.rstrip("\\")), region.kind == "code"
