"""Headwater, a lineage catalog on Neo4j.

    from headwater.catalog import Catalog

    with Catalog() as catalog:
        catalog.ingest("lineage.yaml")
        catalog.trace("customers", column="email")

The names listed here are the library's whole public surface. Every module below is private.
"""

from typing import TYPE_CHECKING

from ..loaders.errors import HeadwaterError, InputError, NotFoundError, UnreachableError

if TYPE_CHECKING:
    from ..loaders.operations import Recorder
    from .front.catalog import Catalog

__all__ = [
    "Catalog",
    "HeadwaterError",
    "InputError",
    "NotFoundError",
    "Recorder",
    "UnreachableError",
]


def __getattr__(name: str) -> type:
    # On use, so that `headwater --help` need not import the driver.
    if name == "Catalog":
        from .front.catalog import Catalog

        return Catalog
    if name == "Recorder":
        from ..loaders.operations import Recorder

        return Recorder
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
