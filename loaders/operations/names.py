"""The parts of dotted names."""

import re

STAR = "*"


def is_wildcard(name: str) -> bool:
    return name == STAR or (name.endswith(".*") and name != ".*")


def splits(name: str) -> list[tuple[str, str]]:
    """Each way to cut a name at a dot, the longest first part first."""
    dots = [dot.start() for dot in re.finditer(r"(?<=.)\.(?=.)", name)]
    return [(name[:at], name[at + 1 :]) for at in reversed(dots)]


def holders(name: str) -> list[str]:
    """The fields that a nested field lies in, the nearest first."""
    return [head for head, _ in splits(name)] if "." in name else []


def tails(dataset: str) -> list[str]:
    """What follows each `.` or `/` of a dataset's name."""
    return [dataset[mark.end() :] for mark in re.finditer(r"[./](?=.)", dataset)]


def unqualified(name: str, qualifiers: set[str]) -> str:
    return next((rest for head, rest in splits(name) if head in qualifiers), name)
