"""Regular expressions for the words of a dialect, built from sqlglot's account of its quoting."""

import re
from functools import lru_cache
from typing import NamedTuple

from sqlglot import Dialect

from .limits import SAMPLE_ROWS

MYSQL = frozenset({"mysql", "doris", "starrocks", "singlestore"})
TSQL = frozenset({"tsql", "fabric"})

# Inside a string. It opens with a name, as an array's `{{1, 2}}` does not.
JINJA_VALUE = r"\{\{-?\s*[A-Za-z_][^{}\n]{0,500}\}\}"


class Patterns(NamedTuple):
    lexeme: re.Pattern[str]  # the name of the group that matched is the lexeme's kind
    rows: re.Pattern[str]  # rows of literals; group 1 is the first few
    nested_comments: bool


@lru_cache(64)
def patterns(dialect: str, delimiter: str = ";") -> Patterns:
    tokenizer = Dialect.get_or_raise(dialect).tokenizer_class
    backslash = "\\" in tokenizer.STRING_ESCAPES
    names = {"`": "`", **tokenizer._IDENTIFIERS}
    quotes = sorted(set(tokenizer._QUOTES) - set(names), key=lambda quote: (-len(quote), quote))
    string = "|".join(_string(quote, backslash) for quote in quotes)
    if dialect == "oracle":
        string = rf"[nN]?[qQ]'(?:\[.*?\]|\{{.*?\}}|\(.*?\)|<.*?>|(?P<q>\S).*?(?P=q))'|{string}"
    escaped = _string("'", backslash=True)
    string = rf"[eE]{escaped}|[nN]?(?:{string})"
    remarks = [re.escape(start) for start, end in tokenizer._COMMENTS.items() if not end]
    custom = re.escape(delimiter) if delimiter != ";" else "(?!)"
    letter = r"[\w$#]" if dialect in TSQL or dialect == "oracle" else r"[\w$]"
    letter = letter if delimiter == ";" else rf"(?:(?!{custom}){letter})"
    kinds = {
        "delimiter": custom,
        "string": string,
        "word": rf"{'#*' if dialect in TSQL else ''}[^\W\d](?:(?!\$[{{(]){letter})*+",
        "number": r"\d\w*+",
        "remark": rf"(?:{'|'.join(remarks)})[^\n]*|\{{#.{{0,20000}}?#\}}",
        "versioned": r"/\*M?!\d*|\*/" if dialect in MYSQL else "(?!)",
        "comment": r"/\*",
        "name": "|".join(_name(start, end) for start, end in names.items()),
        "template": r"\{\{.{0,5000}?\}\}|\$\{[^{}\n]{1,200}\}|\$\(\w+\)",
        "tag": r"\{%.{0,5000}?%\}",
        "dollars": r"\$(?:[^\W\d]\w*)?\$" if dialect not in MYSQL | TSQL else "(?!)",
        "variable": r"@@?\w+",
        "bind": r"""\?\d*|%s\b|%\(\w+\)s|\$\w+|:\w+|:'\w+'|:"\w+"|&&?[^\W\d]\w*""",
        "unclosed": r"""['"`]""",
        "symbol": r"::|:=|\S",
    }
    lexeme = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
    return Patterns(
        re.compile(rf"[\s\ufeff]*+(?:{lexeme}|\Z)", re.DOTALL),
        _rows(_string("'", backslash)),
        tokenizer.NESTED_COMMENTS,
    )


def _string(quote: str, backslash: bool) -> str:
    if len(quote) == 3:
        return rf"{quote}(?:[^\\]|\\.)*?{quote}"
    plain = rf"[^{quote}{{\\]++|\\." if backslash else rf"[^{quote}{{]++"
    return rf"{quote}(?:{plain}|{quote}{quote}|{JINJA_VALUE}|\{{)*+{quote}"


def _name(start: str, end: str) -> str:
    start, end = re.escape(start), re.escape(end)
    return rf"{start}(?:[^{end}]|{end}{end}){{0,2000}}+{end}"


def _rows(string: str) -> re.Pattern[str]:
    constant = (
        rf"[\s,.+-]++|\d\w*+|(?:[nexb]|_\w+\s*|date\s*|timestamp\s*)?{string}|::\w+"
        r"|(?:null|true|false|default|current_date|current_timestamp)\b"
    )
    row = rf"\s*+\((?:{constant}|\w*+\((?:{constant}|as\s+\w+(?:\([\d, ]+\))?)*+\))*+\)"
    more = rf"(?:\s*+,{row})"
    return re.compile(rf"({row}{more}{{0,{SAMPLE_ROWS - 1}}}+){more}*+", re.DOTALL | re.IGNORECASE)
