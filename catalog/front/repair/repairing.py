"""One repair, from its request to its result and the command to run next."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ....loaders.errors import InputError
from ....loaders.formats.tables import ReadOptions
from ....loaders.records import DEFAULT_NAMESPACE
from ....loaders.repair.inputs import shown_url
from ....loaders.repair.model import DEFAULT_CONFIDENCE
from ....loaders.sql.live import is_url
from ...questions.repair_shapes import Repair
from ..session import Session, count
from .applying import Application
from .results import compared, labels_of, result_of
from .review import read_proposals
from .tables import Given, Place, Tables, is_place

MOST_ROWS = 1_000_000


@dataclass(frozen=True)
class Request:
    given: Sequence[Given]
    sources: Sequence[Place]
    targets: Sequence[Place]
    apply: bool
    minimum: float | None
    proposals: "Place | Mapping[str, Any] | None"
    max_rows: int | None
    schemas: tuple[str, ...]
    namespace: str | None
    options: ReadOptions


def places(given: "Place | Iterable[Place]") -> tuple[Place, ...]:
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)


def repair(session: Session, request: Request) -> Repair:
    _check(request)
    if request.proposals is None:
        tables, label = _read(session, request), "The proposals"
        result = _search(session, tables, request.minimum)
    else:
        result, label = read_proposals(request.proposals, request.minimum or 0.0)
        tables = _read(session, request)
        listed = {(each["namespace"], each["name"]) for each in result["datasets"]}
        labels = labels_of(tables.found)
        new = (data for name, data in tables.found.items() if name not in listed)
        result["datasets"] += [compared(data, labels[data.name]) for data in new]
    result["warnings"][:0] = tables.notes
    if request.apply or request.proposals is not None:
        scope = session.scope(request.namespace)
        application = Application(session, result, tables.found, scope, label)
        if request.apply:
            application.store()
    result["next"] = _next(session, request, result)
    return result


def _check(request: Request) -> None:
    minimum = request.minimum
    if minimum is not None and not (isinstance(minimum, Real) and 0 <= minimum <= 1):
        raise InputError("The minimum confidence is a number from 0 to 1, such as 0.9.")
    if request.proposals is not None and (request.sources or request.targets):
        raise InputError(
            "A proposals file says each direction itself, so it takes no --source or --target. "
            "To turn an entry round, swap its source and target."
        )
    named = (*request.given, *request.sources, *request.targets)
    if request.proposals is None and not named:
        raise InputError("Give the files, folders, database URLs or datasets to compare.")
    if request.schemas and not any(isinstance(each, str) and is_url(each) for each in named):
        raise InputError("--schema is for a database's URL.")


def _read(session: Session, request: Request) -> Tables:
    most = MOST_ROWS if request.max_rows is None else count("most rows", request.max_rows)
    tables = Tables(session, request.namespace, request.options, request.schemas, most or 2**31 - 2)
    tables.read(request.given, request.sources, request.targets)
    return tables


def _search(session: Session, tables: Tables, minimum: float | None) -> Repair:
    from ....loaders.repair.search import search  # a reviewed file has no need of SciPy

    found = list(tables.found.values())
    if not found:
        raise InputError(" ".join(["There is no table to compare.", *tables.notes[:5]]))
    if len(found) == 1:
        tables.notes.append("Lineage takes two tables, and there is one. Give its likely sources.")
    findings = search([each.input for each in found], session.progress)
    return result_of(findings, found, DEFAULT_CONFIDENCE if minimum is None else minimum)


def _next(session: Session, request: Request, result: Repair) -> str | None:
    """The command that stores what was shown, or that shows what was stored."""
    ends = [
        *((e, e["source"]["dataset"], e["target"]["dataset"]) for e in result["columns"]),
        *((e, e["source"], e["target"]) for e in result["rows"]),
    ]
    if stored := [target for entry, _, target in ends if entry["status"] == "stored"]:
        known = next((e for e in result["datasets"] if e["dataset"] == stored[0]), None)
        words = [known["name"] if known else stored[0]]
        if known and known["namespace"] != DEFAULT_NAMESPACE:
            words += ["--namespace", known["namespace"]]
        return shlex.join(["headwater", "trace", *words])
    if any(isinstance(each, Mapping) for each in (*request.given, request.proposals)):
        return None
    words = ["headwater", "repair", *_arguments(session, request)]
    if not request.apply and any(entry["direction"]["known"] for entry, *_ in ends):
        return shlex.join([*words, "--apply"])
    for entry, source, target in ends:
        if not (entry["direction"]["known"] or result["reviewed"]):
            # The order is arbitrary, so this command must store nothing.
            arguments = _arguments(session, request, (source, target))
            return shlex.join(["headwater", "repair", *arguments])
    return None


def _arguments(
    session: Session, request: Request, way: tuple[str, str] | None = None
) -> Iterator[str]:
    """The request as it would be typed. `way` is a source and a target in place of its own."""

    def shown(given: object) -> str:
        text = os.fspath(given) if isinstance(given, os.PathLike) else str(given)
        holds_secrets = is_url(text) and not os.path.exists(text) and set("@?") & set(text)  # noqa: PTH110
        return shown_url(text) if holds_secrets else text

    sources, targets = ([way[0]], [way[1]]) if way else (request.sources, request.targets)
    more = (*request.sources, *request.targets) if way else ()
    yield from map(shown, (*request.given, *filter(is_place, more)))
    reading = request.options
    options = {
        "--source": sources,
        "--target": targets,
        "--proposals": [request.proposals],
        "--min-confidence": [request.minimum],
        "--max-rows": [request.max_rows],
        "--schema": request.schemas,
        "--as": [reading.format],
        "--sheet": [reading.sheet],
        "--delimiter": [reading.delimiter],
        "--encoding": [reading.encoding],
        "--header-line": [reading.header_line],
        "--null": reading.nulls,
        "--namespace": [request.namespace or session.namespace],
    }
    for flag, values in options.items():
        for value in (each for each in values if each is not None):
            yield from (flag, shown(value))
