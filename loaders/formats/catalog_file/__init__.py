"""The catalog file: schemas and field operations that people write by hand, in YAML or JSON."""

from .detect import looks_like_catalog_file
from .document import json_schema
from .read import read_catalog_file

__all__ = ["json_schema", "looks_like_catalog_file", "read_catalog_file"]
