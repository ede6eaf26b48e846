"""Listing the public templates, and filling in their parameters."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ... import cypher
from ...loaders.errors import InputError, NotFoundError, quoted, suggest
from ...loaders.formats.rows import key_as_stored
from ..questions.lookup import Scope, find_column, find_dataset
from ..store.rows.reading import RowReader
from ..store.view.reader import View
from .receipts import Template


def describe(name: str) -> Template:
    template = find(name)
    return {
        "name": name,
        "question": template.question,
        "parameters": [
            {"name": each.name, "required": each.required, "description": each.description}
            for each in template.parameters
        ],
        "cypher": template.text,
    }


def find(name: str) -> cypher.Template:
    names = cypher.template_names()
    if name not in names:
        hint = suggest(name, names) or " `headwater query` lists them."
        raise NotFoundError(f"There is no template {quoted(name)}.{hint}")
    return cypher.template(name)


def typed(pairs: Iterable[tuple[str, str]], option: str) -> dict[str, object]:
    """Parameters as they are typed after `option`, where NAME:=JSON gives a number and so on."""
    values: dict[str, object] = {}
    for left, text in pairs:
        if (name := left.removesuffix(":")) in values:
            raise InputError(f"The parameter {quoted(name)} is given twice.")
        try:
            values[name] = text if name == left else json.loads(text)
        except (ValueError, RecursionError):
            raise InputError(f"{option}{left}= takes JSON, and {quoted(text)} is none.") from None
    return values


def filled(template: cypher.Template, given: Mapping[str, object]) -> dict[str, Any]:
    known = [each.name for each in template.parameters]
    for name in given:
        if name not in known:
            raise InputError(
                f"The template {template.name} has no parameter {quoted(name)}."
                + suggest(name, known, noun="parameters")
            )
    for each in template.parameters:
        if each.required and given.get(each.name) is None:
            raise InputError(
                f"The template {template.name} needs --param {each.name}=..., {each.description}."
            )
    if not re.fullmatch("[0-9]{1,9}", str(given.get("limit") or 0)):
        raise InputError("The parameter limit is a whole number, of at most 9 digits.")
    return {each.name: given.get(each.name, each.default) for each in template.parameters}


def resolved(view: View, parameters: dict[str, Any], scope: Scope) -> dict[str, Any]:
    """A template takes exact names, and finds nothing for any other. So look them up first."""
    namespace = parameters.get("namespace") or scope.namespace
    if parameters.get("dataset") is None:
        return parameters | {"namespace": namespace}
    dataset = find_dataset(view, str(parameters["dataset"]), Scope(namespace, scope.preferred))
    exact = {"namespace": dataset.name.namespace, "dataset": dataset.name.name}
    if parameters.get("column") is not None:
        exact["column"] = find_column(view, dataset, str(parameters["column"]))[0].name
    if parameters.get("key") is not None and (state := RowReader(view).state(dataset.id)).batches:
        exact["key"] = key_as_stored(str(parameters["key"]), len(state.latest.key))
    return parameters | exact
