"""The OpenAPI description, with schemas made from the library's own result types.

Pydantic could make them, but on Python 3.11 it refuses the TypedDict of `typing`.
"""

from http import HTTPStatus
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from .access import right_needed
from .replies import Problem
from .tokens import VARIABLES

Json = dict[str, Any]

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


class Shapes:
    """Gathers the named schemas that the routes refer to."""

    def __init__(self) -> None:
        self._named: dict[str, Json] = {}
        self._names: dict[type, str] = {}

    def reply(self, description: str, shape: Any) -> Json:
        return {"description": description, "content": self._content(shape)}

    def body(self, description: str, shape: Any) -> Json:
        return {"requestBody": self.reply(description, shape) | {"required": True}}

    def problems(self, *statuses: int) -> dict[int | str, Json]:
        return {each: self.reply(HTTPStatus(each).phrase, Problem) for each in statuses}

    def complete(self, description: Json, *, tokens: bool) -> Json:
        """Add the schemas to what FastAPI wrote, and the right that each route needs."""
        for path, operations in description["paths"].items():
            for method, operation in operations.items():
                if right := right_needed(method.upper(), path):
                    operation["security"] = [{right: []}] if tokens else [{right: []}, {}]
                    operation["responses"] |= {
                        str(k): v for k, v in self.problems(401, 403).items()
                    }
        schemes = {
            right: {"type": "http", "scheme": "bearer", "description": f"One of {variable}."}
            for right, variable in VARIABLES.items()
        }
        return description | {"components": {"schemas": self._named, "securitySchemes": schemes}}

    def _content(self, shape: Any) -> Json:
        return {"application/json": {"schema": self._schema(shape)}}

    def _schema(self, shape: Any) -> Json:
        origin, parts = get_origin(shape), get_args(shape)
        if is_typeddict(shape):
            return {"$ref": f"#/components/schemas/{self._name(shape)}"}
        if origin is Literal:
            return {"enum": list(parts)}
        if origin in (Union, UnionType):
            return {"anyOf": list(map(self._schema, parts))}
        if origin is list:
            return {"type": "array", "items": self._schema(parts[0])}
        if origin is dict:
            return {"type": "object", "additionalProperties": self._schema(parts[1])}
        return {"type": _SCALARS[shape]} if shape in _SCALARS else {}

    def _name(self, shape: Any) -> str:
        if shape not in self._names:
            name = shape.__name__
            while name in self._names.values():
                name += "_"
            self._names[shape] = name
            fields = get_type_hints(shape)
            self._named[name] = {
                "type": "object",
                **({"description": shape.__doc__} if shape.__doc__ else {}),
                "properties": {key: self._schema(each) for key, each in fields.items()},
                "required": [key for key in fields if key in shape.__required_keys__],
            }
        return self._names[shape]
