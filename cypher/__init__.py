"""Every query, one file each. `templates` are public; `internal` ones may change freely."""

import json
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent
_PARAMETER = re.compile(r"//\s+\$(\w+)(?: = (\S+))?\s\s+(.+)")


class Parameter(NamedTuple):
    name: str
    description: str
    required: bool
    default: object


class Template(NamedTuple):
    name: str
    question: str
    parameters: tuple[Parameter, ...]
    text: str


@cache
def internal(name: str) -> str:
    return (_FOLDER / "internal" / f"{name}.cypher").read_text(encoding="utf-8")


def template_names() -> list[str]:
    return sorted(path.stem for path in (_FOLDER / "templates").glob("*.cypher"))


@cache
def template(name: str) -> Template:
    """A template, with the question and the parameters that its opening comment gives."""
    text = (_FOLDER / "templates" / f"{name}.cypher").read_text(encoding="utf-8")
    lines = text.splitlines()
    parameters = tuple(
        Parameter(found[1], found[3], found[2] is None, json.loads(found[2] or "null"))
        for line in lines
        if (found := _PARAMETER.fullmatch(line))
    )
    return Template(name, lines[0].removeprefix("// "), parameters, text)
