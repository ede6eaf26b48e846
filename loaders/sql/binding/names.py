"""From the names in a script to the names of datasets."""

import re
from collections.abc import Sequence

from sqlglot import exp

from ...naming import ignores_case
from ...records import Name, Script
from ..model import Wanted
from .dialects import Rules, fold

_URL = re.compile(r"([A-Za-z][\w+.-]*)://([^/]*)(.*)", re.DOTALL)
_FILE = re.compile(r"(?i).+\.(csv|tsv|parquet|json|jsonl|ndjson|xlsx|avro|orc)(\.(gz|zst))?")
_FORMATS = frozenset({"parquet", "csv", "json", "orc", "delta", "avro", "text"})


class Names:
    def __init__(self, script: Script, rules: Rules) -> None:
        self._script = script
        self._rules = rules
        self.database = self._default(script.database)
        self.schemas = [self._default(script.schema)]  # the search path
        self._preferred = (*([script.target.name] if script.target else []), *script.inputs)

    def part(self, identifier: exp.Expr) -> str:
        text = fold(identifier, self._rules.tables)
        return text.lower() if self._rules.tables == "ignore" else text

    def parts(self, table: exp.Expr) -> list[str]:
        """A table's name as written and folded. A part that is skipped, as in `a..b`, is blank."""
        this = table.this
        if isinstance(this, exp.DynamicIdentifier) and this.this.is_string:
            return self.parts(exp.to_table(this.name, dialect=self._rules.name or None))
        if isinstance(this, exp.Parameter):
            return ["@" + this.name.lower()]
        last = list(this.flatten()) if isinstance(this, exp.Dot) else [this]
        given = [table.args.get("catalog"), table.args.get("db"), *last]
        parts = [self.part(each) if isinstance(each, exp.Expr) else "" for each in given]
        if last[-1] is not None and self._rules.tsql:
            marks = last[-1].args
            parts[-1] = "#" * bool(marks.get("temporary") or marks.get("global_")) + parts[-1]
        while len(parts) > 1 and not parts[0]:
            del parts[0]
        return parts

    def candidates(self, parts: Sequence[str]) -> list[Wanted]:
        """What a name may stand for, in the order of the search path."""
        schemas = self.schemas if len(parts) == 1 else self.schemas[:1]
        return [self._wanted(self._complete(parts, schema)) for schema in schemas]

    def _complete(self, parts: Sequence[str], schema: str) -> str:
        if self._rules.two_levels:
            whole = [schema or self.database, *parts] if len(parts) == 1 else list(parts)
        else:
            whole = [*[self.database, schema][: max(3 - len(parts), 0)], *parts]
            whole[1] = whole[1] or schema
        return ".".join(filter(None, whole))

    def _wanted(self, text: str) -> Wanted:
        name = Name(self._script.namespace, text)
        any_case = self._rules.tables == "ignore"
        if self._preferred:
            blind = any_case or ignores_case(name) or self._rules.tables == "upper"
            spelled = str.lower if blind else str
            same = [each for each in self._preferred if each.name == text]
            same = same or [e for e in self._preferred if spelled(e.name) == spelled(text)]
            tail = "." + spelled(text)
            tails = {each for each in self._script.inputs if spelled(each.name).endswith(tail)}
            name = same[0] if same else tails.pop() if len(tails) == 1 else name
        return Wanted(name, any_case)

    def _default(self, given: str | None) -> str:
        text = given or ""
        if self._rules.tables == "upper" and text.islower():
            return text.upper()
        return text.lower() if self._rules.tables == "ignore" else text

    def file_of(self, table: exp.Expr) -> Name | None:
        """The file or stage that stands where a table's name would."""
        this = table.this if isinstance(table, exp.Table) else table
        if not isinstance(this, exp.Literal | exp.Var | exp.Identifier):
            return None
        text = this.name
        if isinstance(this, exp.Identifier):
            if not this.quoted:
                return None
            if table.text("db").lower() in _FORMATS and "/" in text:
                return self.file(text)
            if self._rules.name not in ("", "duckdb"):
                return None
            return self.file(text) if _FILE.fullmatch(text) or _URL.match(text) else None
        return self.file(text)

    def is_file(self, name: Name) -> bool:
        return name.namespace == "file" or any(name == each for _, each in self._script.files)

    def file(self, path: str) -> Name:
        """A file as a run named it, else as OpenLineage does, less a URL's password and query."""
        if named := dict(self._script.files).get(path):
            return named
        if path.startswith("@"):
            return Name(self._script.namespace, path)
        url = _URL.fullmatch(path)
        if not url:
            return Name("file", path)
        scheme, host, rest = url[1].lower(), url[2], url[3].partition("?")[0]
        if scheme == "file":
            return Name("file", host + rest)
        if not scheme.startswith(("abfs", "wasb")):  # there, a container stands before the @
            host = host.rpartition("@")[2]
        rooted = scheme in ("hdfs", "dbfs")
        return Name(f"{scheme}://{host}", (rest if rooted else rest.lstrip("/")) or "/")
