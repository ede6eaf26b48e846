"""Telling a catalog file from the other YAML and JSON files of a project."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice

import yaml

from ...errors import InputError
from ...operations.specs import DatasetSpec, JobSpec
from ...text import decode
from .document import Document, is_extra
from .syntax import yaml_events
from .tree import MAX_DEPTH

_HEAD = 200_000
_MOST_EVENTS = 20_000
_TELLING = {"datasets": {"columns"}, "jobs": {"operations", "reads", "writes", "accesses"}}
_KEYS = {"datasets": set(DatasetSpec.model_fields), "jobs": set(JobSpec.model_fields)}
_MENTION = re.compile("dataset|job|namespace", re.IGNORECASE)
_SECTION = re.compile(r"""^[\s{]{0,9}["']?(datasets|jobs)["']?[ ]*:""", re.MULTILINE)
_TELLING_KEY = re.compile(r"""\b(columns|operations|reads|writes)["']?[ ]*:""")


@dataclass
class _Outline:
    """The top-level keys, which of them hold lists, and the keys of those lists' items."""

    keys: set[str] = field(default_factory=set)
    lists: set[str] = field(default_factory=set)
    item_keys: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    broken: bool = False


def looks_like_catalog_file(content: bytes) -> bool:
    """Whether the file is evidently meant to be a catalog file, valid or not."""
    text = _head(content)
    if not _MENTION.search(text):
        return False
    outline = _outline(text)
    alone = outline.keys <= Document.model_fields.keys()
    for section in outline.lists & _KEYS.keys():
        keys = outline.item_keys[section]
        ours = keys & _KEYS[section]
        if keys & _TELLING[section] and (alone or "name" in keys):
            return True
        if alone and (keys == ours or "namespace" in outline.keys or _all_near(keys, section)):
            return True
    if alone and "namespace" in outline.keys and len(outline.keys) > 1:
        return True
    return outline.broken and alone and bool(_SECTION.search(text) and _TELLING_KEY.search(text))


def _head(content: bytes) -> str:
    # The cut may split a character, which is no reason to doubt the rest.
    for end in range(_HEAD, _HEAD - 4, -1):
        try:
            return re.sub("[\x00-\x08\t\x0b\x0c\x0e-\x1f\x7f-\x9f]", " ", decode(content[:end], ""))
        except InputError:
            continue
    return content[:_HEAD].decode("ascii", "ignore")


def _all_near(keys: set[str], section: str) -> bool:
    return all(_nearest(key, _KEYS[section]) in _KEYS[section] for key in keys)


def _nearest(key: str, known: set[str]) -> str:
    return next(iter(get_close_matches(key[:40].lower(), known, n=1, cutoff=0.8)), key)


def _outline(text: str) -> _Outline:
    outline, section = _Outline(), ""
    counts: list[int | None] = []  # for each open mapping, its children so far; None for a list
    try:
        for event in islice(yaml_events(text), _MOST_EVENTS):
            if isinstance(event, yaml.CollectionEndEvent):
                counts.pop()
            if not isinstance(event, yaml.NodeEvent):
                continue
            count = counts[-1] if counts else None
            if count is not None:
                counts[-1] = count + 1
            if isinstance(event, yaml.ScalarEvent) and count is not None and count % 2 == 0:
                if len(counts) == 1:
                    section = _nearest(event.value, set(Document.model_fields))
                    outline.keys |= set() if is_extra(event.value) else {section}
                elif len(counts) == 3 and counts[0] is not None and event.value != "<<":
                    outline.item_keys[section].add(event.value)
            elif isinstance(event, yaml.MappingStartEvent):
                counts.append(0)
            elif isinstance(event, yaml.SequenceStartEvent):
                if len(counts) == 1 and count is not None:
                    outline.lists.add(section)
                counts.append(None)
            if len(counts) > MAX_DEPTH:
                break
    except (yaml.YAMLError, UnicodeError):
        outline.broken = True
    return outline
