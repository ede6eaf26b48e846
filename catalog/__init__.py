"""Headwater, a lineage catalog on Neo4j.

    from headwater.catalog import Catalog

    with Catalog() as catalog:
        catalog.ingest("lineage.yaml")
        catalog.trace("customers", column="email")

The names listed here are the library's whole public surface. Every module below is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ..loaders.errors import HeadwaterError, InputError, NotFoundError, UnreachableError

if TYPE_CHECKING:
    from ..loaders.operations import Recorder
    from ..loaders.pipeline import Pipeline, transformation
    from .front.catalog import Catalog

__all__ = [
    "Catalog",
    "HeadwaterError",
    "InputError",
    "NotFoundError",
    "Pipeline",
    "Recorder",
    "UnreachableError",
    "transformation",
]

# Imported on use, so that `headwater --help` loads neither the driver nor pandas.
_HOMES = {
    "Catalog": ".front.catalog",
    "Pipeline": "..loaders.pipeline",
    "Recorder": "..loaders.operations",
    "transformation": "..loaders.pipeline",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
