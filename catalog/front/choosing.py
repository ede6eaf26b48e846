"""From a caller's keys and values to the texts that rows are found by."""

from collections.abc import Mapping, Sequence

from ...loaders.errors import InputError
from ...loaders.formats.rows import composite_key
from ...loaders.formats.tables import Value, key_text, to_value
from ..questions.lookup import RowChoice

Key = Value | Sequence[Value]
Where = Mapping[str, Value] | None


def row_choice(key: Key, where: Where, row: str | None) -> RowChoice:
    if key is not None and where:
        raise InputError("Choose rows with --key or with --where, not both.")
    if row is not None and (key is not None or where):
        raise InputError("--row is the id of one row, so it takes no --key or --where.")
    return RowChoice(whole_key(key), conditions(where), None if row is None else str(row))


def whole_key(key: Key) -> str | None:
    if isinstance(key, Sequence) and not isinstance(key, str | bytes):
        parts = list(map(_text, key))
        return parts[0] if len(parts) == 1 else composite_key(parts)
    return None if key is None else _text(key)


def conditions(where: Where) -> dict[str, str]:
    if not isinstance(where, Mapping | None):
        raise InputError('Give `where` as a mapping, such as {"city": "Oslo"}.')
    return {column: _text(value) for column, value in (where or {}).items()}


def _text(value: object) -> str:
    return key_text(to_value(value))
