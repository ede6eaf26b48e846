"""YAML or JSON text as trees in which every scalar is the text that was typed."""

import json
import re
from collections.abc import Iterator

import yaml

from ...errors import quoted
from ...operations.values import NullWord
from .tree import MERGE, TOO_DEEP, Items, Node, Pairs, ParseError, TreeBuilder

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}\n]|[^\s\[\]{},:"]+')
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NO_BREAK_SPACE = re.compile(r"^ *(?:-|(?:- )?\w+:)?\u00a0", re.MULTILINE)
_STANDARD_TAGS = {"!"} | {
    f"tag:yaml.org,2002:{name}"
    for name in ("str", "int", "float", "bool", "null", "timestamp", "seq", "map", "merge")
}


def parse(text: str, *, json_only: bool) -> list[Node]:
    """The documents that hold anything."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if found := _CONTROL.search(text):
        raise ParseError(
            text.count("\n", 0, found.start()) + 1,
            f"holds the control character U+{ord(found[0]):04X}. Remove it, or give the "
            "file's encoding if it was misread.",
        )
    start = text.lstrip()
    if start.startswith("```"):
        line = text.count("\n", 0, len(text) - len(start)) + 1
        raise ParseError(line, "a Markdown code fence. Remove the ``` lines around the content.")
    tree = TreeBuilder()
    if start and (json_only or start[0] in "{[") and _is_json(text, required=json_only):
        _build_json(text, tree)
    else:
        _build_yaml(text, tree)
    return [node for node in tree.documents if not isinstance(node.value, NullWord | None)]


def yaml_events(text: str) -> Iterator[yaml.Event]:
    """Events only: the composer recurses, and in C a deep enough file would crash it."""
    return yaml.parse(text, Loader=_Loader)


def _is_json(text: str, *, required: bool) -> bool:
    try:
        json.loads(text, parse_int=str)
    except RecursionError:
        raise ParseError(1, TOO_DEEP) from None
    except json.JSONDecodeError as error:
        if not required:
            return False
        raise ParseError(
            error.lineno,
            f"not valid JSON at column {error.colno}: {error.msg.removesuffix(' at')}. Check the "
            "commas, quotes and brackets; JSON allows no comments and no comma after a last item.",
        ) from None
    return True


def _build_json(text: str, tree: TreeBuilder) -> None:
    """The text is known to be valid. The `json` module would not tell the lines."""
    line = 1
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif token in ("{", "["):
            tree.open(Pairs() if token == "{" else Items(), line)
        elif token in ("}", "]"):
            tree.close()
        elif token.startswith('"'):
            tree.scalar(json.loads(token), line)
        else:
            tree.scalar(None if token == "null" else token, line)


def _build_yaml(text: str, tree: TreeBuilder) -> None:
    try:
        for event in yaml_events(text):
            line = event.start_mark.line + 1 if event.start_mark else 1
            if (tag := getattr(event, "tag", None)) and tag not in _STANDARD_TAGS:
                raise ParseError(
                    line, f"the YAML tag {quoted(tag)} is not supported. Remove it, or quote it."
                )
            if isinstance(event, yaml.ScalarEvent):
                tree.scalar(_scalar(event, is_key=tree.wants_key), line, event.anchor)
            elif isinstance(event, yaml.MappingStartEvent):
                tree.open(Pairs(), line, event.anchor)
            elif isinstance(event, yaml.SequenceStartEvent):
                tree.open(Items(), line, event.anchor)
            elif isinstance(event, yaml.CollectionEndEvent):
                tree.close()
            elif isinstance(event, yaml.AliasEvent):
                tree.alias(event.anchor or "", line)
    except yaml.MarkedYAMLError as error:
        raise _explained(error, text) from None


def _scalar(event: yaml.ScalarEvent, *, is_key: bool) -> object:
    if event.style or event.tag == "tag:yaml.org,2002:str":
        return event.value
    if is_key:
        return MERGE if event.value == "<<" else event.value
    if event.value in ("null", "Null", "NULL", "~"):
        return NullWord(event.value)
    return event.value or None


def _explained(error: yaml.MarkedYAMLError, text: str) -> ParseError:
    lines = text.split("\n")
    at = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    cause = error.problem or "it cannot be parsed"
    if "nesting depth" in cause:  # libyaml scans ahead, and may meet its own limit before ours
        return ParseError(at + 1, TOO_DEEP)
    if error.context and error.context_mark and error.context_mark.line != at:
        cause += f", {error.context} that starts on line {error.context_mark.line + 1}"
    if "alias" in (error.context or ""):
        cure = "Put a wildcard in quotes: '*'."
    elif re.match(r" *\t", lines[at]):
        cure = "Indent with spaces; YAML allows no tabs there."
    elif spaced := _NO_BREAK_SPACE.search(text):
        line = text.count("\n", 0, spaced.end()) + 1
        cure = f"Line {line} has a no-break space where YAML needs a plain one. Replace it."
    else:
        cure = "Check the indentation and brackets, and quote any text that holds ': ' or a comma."
    return ParseError(at + 1, f"not valid YAML: {cause}. {cure}")
