"""Answers that show themselves in a notebook and convert to a DataFrame.

They are dictionaries and lists still, and equal to their JSON.
"""

import warnings
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

from ..reports import picture_of, view_of

if TYPE_CHECKING:
    import pandas as pd

Front = TypeVar("Front", bound=type)

# Each method that answers a question, and the kind of report that its answer has.
_KINDS = {
    **{name: name for name in ("trace", "impact", "graph", "plan", "activity")},
    **{name: name for name in ("audit", "diff", "repair", "search", "show")},
    **dict.fromkeys(("query", "templates", "aliases", "ingests"), "records"),
    "list": "rows",
}


class Result:
    _kind: str

    def to_frame(self) -> "pd.DataFrame":
        """The table that `--format csv` gives, with its values as they are."""
        import pandas as pd

        whole = self
        if isinstance(self, dict) and self._kind == "rows" and self["more"]:
            # In CSV a last line says so. In a frame it would pass for a row.
            warnings.warn("This frame has one page of the rows. limit=0 gives all.", stacklevel=2)
            whole = self | {"more": False}
        columns, rows = view_of(self._kind, whole, "sheet")
        table = [[row.get(column) for column in columns] for row in rows]
        frame = pd.DataFrame(table, dtype=object)  # pandas would make floats of large integers
        frame = frame.reindex(columns=range(len(columns)))
        frame = frame.astype({number: _dtype(frame[number]) for number in frame})
        return frame.set_axis(list(columns), axis="columns")

    def _repr_html_(self) -> str:
        from ..reports.notebook import fragment

        return fragment(view_of(self._kind, self, "document"), picture_of(self._kind, self))


class DictResult(Result, dict[str, Any]):
    pass


class ListResult(Result, list[Any]):
    pass


def with_results(front: Front) -> Front:
    """Make the questions of a class answer with a `Result`."""
    for name, kind in _KINDS.items():
        if method := getattr(front, name, None):
            setattr(front, name, _wrapped(method, kind))
    return front


def as_result(answer: dict[str, Any] | list[Any], kind: str) -> Result:
    result = DictResult(answer) if isinstance(answer, dict) else ListResult(answer)
    result._kind = kind
    return result


def _dtype(column: Iterable[Any]) -> str:
    values = [value for value in column if value is not None]
    kinds = set(map(type, values))
    if kinds == {bool}:
        return "boolean"
    if kinds == {int} and max(map(abs, values)) < 2**63:
        return "Int64"
    if kinds in ({float}, {int, float}) and all(type(e) is float or abs(e) < 2**53 for e in values):
        return "Float64"
    return "object"


def _wrapped(method: Callable[..., Any], kind: str) -> Callable[..., Result]:
    @wraps(method)
    def ask(*arguments: Any, **options: Any) -> Result:
        return as_result(method(*arguments, **options), kind)

    return ask
