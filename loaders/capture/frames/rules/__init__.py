"""The rules, by family. Importing a module enters its rules in `calls.RULES`."""

from . import (
    assigning,
    databases,
    files,
    filling,
    functions,
    grouping,
    joining,
    labels,
    leaving,
    picking,
    reducing,
    reshaping,
    selecting,
    values,
)

__all__ = [
    "assigning",
    "databases",
    "files",
    "filling",
    "functions",
    "grouping",
    "joining",
    "labels",
    "leaving",
    "picking",
    "reducing",
    "reshaping",
    "selecting",
    "values",
]
