"""Telling CDAP's forms from each other, and from other formats, by shape alone."""

from typing import Any, Literal

Form = Literal[
    "export", "stages", "platform", "datasets", "all_fields", "operations", "field", "fields"
]

STAGE_KEYS = ("stages", "stageOperations")

_OF_STAGE_FORM = {"inputFields", "outputFields", "sink"}
_OF_ANY_OPERATION = {*_OF_STAGE_FORM, "source", "destination"}
_OF_OTHER_FORMATS = {"datasets", "jobs", "eventTime", "schemaURL"}


def is_cdap(value: object) -> bool:
    """Whether parsed JSON is evidently CDAP's, valid or not. A list of names could be anyone's."""
    if isinstance(value, dict) and not _OF_OTHER_FORMATS.isdisjoint(value):
        return False
    form = form_of(value)
    return form is not None and (form != "fields" or bool(_mappings(value)))


def form_of(value: object) -> Form | None:
    if isinstance(value, list):
        return _form_of_list(value)
    if not isinstance(value, dict):
        return None
    config = value.get("config", value)
    if isinstance(config, dict) and _any_has(config.get("stages"), "plugin"):
        return "stages" if _any_has(config["stages"], "operations") else "export"
    if "relations" in value and ("programs" in value or "data" in value):
        return "datasets"
    if (form := _form_of_reply(value)) or (form := _form_of_operations(value.get("operations"))):
        return form
    stages = next((value[key] for key in STAGE_KEYS if key in value), value)
    return "stages" if _holds_stages(stages) else None


def _form_of_list(value: list[Any]) -> Form | None:
    if form := _form_of_operations(value):
        return form
    if _holds_stages(value):
        return "stages"
    is_field = (
        isinstance(each, str) or (isinstance(each, dict) and each.keys() == {"name", "lineage"})
        for each in value
    )
    return "fields" if value and all(is_field) else None


def _form_of_reply(value: dict[str, Any]) -> Form | None:
    if "entityId" in value and ("direction" in value or "fields" in value):
        return "all_fields"
    entries = [*_mappings(value.get("incoming")), *_mappings(value.get("outgoing"))]
    if _any_has(entries, "programs"):
        return "operations"
    is_empty = value and value.keys() <= {"incoming", "outgoing"} and not any(value.values())
    return "field" if is_empty or any({"dataset", "fields"} <= e.keys() for e in entries) else None


def _form_of_operations(value: object) -> Form | None:
    operations = [each for each in _mappings(value) if "type" in each]
    keys = {key for each in operations for key in each}
    if keys & _OF_STAGE_FORM:
        return "stages"
    is_ours = any(each["type"] in ("READ", "TRANSFORM", "WRITE") for each in operations)
    return "platform" if is_ours and keys & {*_OF_ANY_OPERATION, "inputs", "outputs"} else None


def _holds_stages(value: object) -> bool:
    stages = value.values() if isinstance(value, dict) else _mappings(value)
    lists = (each.get("operations") if isinstance(each, dict) else each for each in stages)
    return any(_form_of_operations(each) == "stages" for each in lists)


def _mappings(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _any_has(value: object, key: str) -> bool:
    return any(key in each for each in _mappings(value))
