"""A project's own YAML files. A profile holds secrets, so no error ever quotes one."""

import re
from pathlib import Path
from typing import Any

import yaml

PROJECT_FILE = "dbt_project.yml"

_DEFAULT_OF_VARIABLE = re.compile(r"""\{\{\s*env_var\([^,()]+,\s*['"]([^'"]+)['"]\s*\)\s*\}\}""")


def target_folder(project: Path) -> Path:
    given = _mapping(project / PROJECT_FILE).get("target-path")
    named = _DEFAULT_OF_VARIABLE.sub(r"\1", given) if isinstance(given, str) else ""
    return project / (named if named and "{{" not in named else "target")


def profile_outputs(manifest: Path, project: str) -> list[dict[str, Any]]:
    """The targets in the profiles.yml of the project that a manifest lies in, if it does."""
    for folder in manifest.resolve().parents[:4]:
        settings = _mapping(folder / PROJECT_FILE)
        if settings.get("name") == project:
            name = settings.get("profile")
            profile = isinstance(name, str) and _mapping(folder / "profiles.yml").get(name)
            outputs = _as_mapping(_as_mapping(profile).get("outputs"))
            return [_as_mapping(each) for each in outputs.values()]
    return []


def _mapping(path: Path) -> dict[str, Any]:
    """Empty if it cannot be read: these files only add to what the manifest says."""
    try:
        return _as_mapping(yaml.safe_load(path.read_bytes()))
    except Exception:  # for a bad tag or date, PyYAML lets errors of many classes through
        return {}


def _as_mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
