"""What a user may ask of a captured run. It is checked before anything runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ....loaders.errors import InputError
from ..session import Texts, check_names, texts


@dataclass(frozen=True)
class CaptureOptions:
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by a tail of a table's name
    keys_only: bool = False
    omit: tuple[str, ...] = ()  # COLUMN, or TABLE.COLUMN
    keep_pii: bool = False
    views: bool = False
    dry_run: bool = False
    run: str | None = None
    namespace: str | None = None
    encoding: str | None = None  # of a SQL file

    def __post_init__(self) -> None:
        check_names(run=self.run, namespace=self.namespace)


def keys_of(given: Mapping[str, Texts] | None) -> dict[str, tuple[str, ...]]:
    if not isinstance(given, Mapping | None):
        raise InputError('Give `key` as a mapping, such as {"orders": "order_id"}.')
    return {table: texts(columns) for table, columns in (given or {}).items()}
