"""Owners and tags, from the several places in which dbt lets them be written."""

from collections.abc import Iterable
from typing import Any

from .artifacts import Described, Manifest, Node, Owner

_OWNER_KEYS = ("owner", "owners")
_LONGEST_TAG_VALUE = 60


def tags(described: Described) -> tuple[str, ...]:
    """Its tags, and its `meta` as `key=value`, or as `key` where the value is true."""
    found = {*listed(described.tags), *listed(described.config.tags)}
    for key, value in _meta(described).items():
        if key in _OWNER_KEYS or not isinstance(value, str | int | float):
            continue
        text = str(value).strip()
        if text.lower() in ("true", "yes"):
            found.add(key)
        elif text.lower() not in ("false", "no", "") and _is_label(text):
            found.add(f"{key}={text}")
    return tuple(sorted(found))


def owners(node: Node, manifest: Manifest) -> tuple[str, ...]:
    meta, group = _meta(node), node.group or node.config.group
    found = [name for key in _OWNER_KEYS for name in _names(meta.get(key))]
    declared = (node.owner, *(e.owner for e in manifest.groups.values() if e.name == group))
    found += (name for each in declared if each for name in _contacts(each))
    return tuple(sorted(set(found)))


def listed(value: list[str] | str) -> list[str]:
    return [each for each in ([value] if isinstance(value, str) else value) if each]


def _meta(described: Described) -> dict[str, Any]:
    inherited = described.source_meta if isinstance(described, Node) else {}
    return inherited | described.meta | described.config.meta


def _is_label(text: str) -> bool:
    """Prose, code and addresses, which may hold a secret, make no tags."""
    return len(text) <= _LONGEST_TAG_VALUE and not any(each in text for each in "\n(/{")


def _contacts(owner: Owner) -> list[str]:
    return listed(owner.email) or listed(owner.name)


def _names(value: object) -> Iterable[str]:
    for each in value if isinstance(value, list) else [value]:
        name = each.get("email") or each.get("name") if isinstance(each, dict) else each
        if isinstance(name, str) and name.strip():
            yield name.strip()
