"""Hides passwords and keys in SQL text, before it is stored. Every line keeps its number."""

import re

_HIDDEN = "***"
_SECRET = (
    r"(?:password|passwd|pwd|passphrase|secret(?:_string)?|credentials|token|key_id"
    r"|(?:secret|access|account|master|symmetric|private|api|encryption)[_. -]?key)"
)
_LEAD = (
    rf"(?:{_SECRET}(?:\s+for\s+\S+)?(?:\s*=>?\s*|\s*:=\s*|\s*\(\s*|\s+(?:as\s+|is\s+)?)"
    r"|identified\s+(?:with\s+\S+\s+)?(?:by|as)\s*(?:values\s+|password\s+)?)"
)
_STRING = r"'(?:[^'\\]|''|\\'(?![\s,;)]|\Z)|\\[^']|\\)*+'"
_FLAGS = re.IGNORECASE | re.DOTALL

# Looking for these first spares nearly all text the slow patterns.
_BY_POSITION = ("'akia", "'asia", "mysql", "postgresql", "remote", "mongodb")
_KEYS = ("access", "account", "master", "symmetric", "private", "api", "encryption", "key_id")
_WORDS = ("pass", "pwd", "secret", "credentials", "token", "identified", "://", "sig", "conn")
_SIGNS = _KEYS + _WORDS
_QUOTED = re.compile(rf"--[^\n]*|/\*.*?(?:\*/|\Z)|{_STRING}", _FLAGS)
# What stands before a string that is a secret as a whole.
_BEFORE_SECRET = re.compile(
    rf"""(?: {_LEAD} [neu]?
      | {_SECRET} (?: ["'] \s* (?:=>?|:)? | \s+ n?varchar\s*\(\w+\)\s*= ) \s* n?
      | 'A[KS]IA\w{{16}}' \s*,\s*
      | \b(?:mysql|postgresql|remote|remotesecure|mongodb) \s*\( (?:\s*'[^']*'\s*,){{4}} \s*
    )\Z""",
    _FLAGS | re.VERBOSE,
)
_SETTING_IN_STRING = re.compile(
    rf"""((?:{_SECRET}|[?&]sig|signature)(?:=|\s=\s|"\s*:\s*))"""
    r"""(?:\{[^}']*\}|"[^"']*"|[^\s;&'"]+)""",
    _FLAGS,
)
# These need no knowledge of where strings start, so they also hold in comments, in code that
# is itself quoted, and after a stray quote. Each hides its group `secret`.
_ANYWHERE = tuple(
    re.compile(pattern, _FLAGS)
    for pattern in (
        r"://[^\s/:@'\"]*:(?P<secret>[^\s'\"/]*[^\s'\"/\d][^\s'\"]{0,200}|\d+)@",
        rf"{_LEAD}n?(?:''?|\\')(?P<secret>[^\s'|,;)+\\][^'\n]*?)\\?(?:'|(?=\n)|\Z)",
        rf"{_LEAD}\$\$(?P<secret>[^\s$][^\n]{{0,200}}?)\$\$",
        r"identified\s+by\s+\"(?P<secret>[^\"\n]+)\"",
        rf"\b(?:options|properties|tblproperties)\s*\([^()]{{0,2000}}?{_SECRET}\"?\s*=?\s*"
        r"\"(?P<secret>[^\"\s=,][^\"\n]*)\"",
        r"(?m:^)[ \t]*conn(?:ect)?[ \t]+\w+/(?P<secret>[^\s@;]+)",
        rf"(?m:^|;)[ \t]*set\s+\w+\.\w+\.[\w.-]*{_SECRET}[\w.-]*\s*=\s*"
        r"(?P<secret>[^\s;']++)(?=\s*(?:;|\Z))",
        rf"(?m:^)[ \t]*(?:\\set|:setvar|define)[ \t]+\w*{_SECRET}[ \t=]+(?P<secret>[^\s'=]+)",
        r"(?m:^)\\c(?:onnect)?[ \t][^\n]*password=(?P<secret>[^\s'\"]+)",
        r"identified\s+by\s+(?!values\b|password\b|random\b)(?P<secret>[\w$#]+)",
        r"\b(?:create|alter|replace|modify)\s+(?:user|login)\b[^;]{0,500}?\bpassword\s*=\s*"
        r"(?!n')\"?(?P<secret>[^\s;,'\"]+)",
    )
)


def redacted(text: str) -> str:
    if not _has(text, _SIGNS + _BY_POSITION):
        return text
    return ";\n".join(map(_anywhere, _QUOTED.sub(_quoted, text).split(";\n")))


def _has(text: str, signs: tuple[str, ...]) -> bool:
    return any(map(text.lower().__contains__, signs))


def _anywhere(statement: str) -> str:
    if _has(statement, _SIGNS):
        for pattern in _ANYWHERE:
            statement = pattern.sub(_without_secret, statement)
    return statement


def _quoted(match: re.Match[str]) -> str:
    text, start = match[0], match.start()
    before = match.string[max(0, start - 300) : start]
    if text[0] == "'" and len(text) > 2 and _leads_to_secret(before):
        return "'" + _HIDDEN + "\n" * text.count("\n") + "'"
    if "=" not in text and '"' not in text:
        return text
    return _SETTING_IN_STRING.sub(_without_value, text)


def _leads_to_secret(before: str) -> bool:
    if before.rstrip().endswith(","):  # as most strings in a dump do
        return _has(before, _BY_POSITION) and bool(_BEFORE_SECRET.search(before))
    return _has(before[-100:], _SIGNS) and bool(_BEFORE_SECRET.search(before[-100:]))


def _without_value(match: re.Match[str]) -> str:
    quote = '"' if match[0].endswith('"') else ""
    return match[1] + quote + _HIDDEN + "\n" * match[0][len(match[1]) :].count("\n") + quote


def _without_secret(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + _HIDDEN + match.string[end : match.end()]
