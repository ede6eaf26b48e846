"""Whose lineage ends in a gap or nowhere, why that is likely so, and how to repair it."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from ...loaders.records import DEFAULT_NAMESPACE
from ..store.rows.reading import RowReader
from ..store.view.model import DatasetInfo, Edge
from .lookup import Scope
from .shapes import Break, Cause
from .walk import reachable

# Gaps that leave it unknown where values came from. Others are about names and schemas.
_CAUSES: dict[str, Cause] = {
    **dict.fromkeys(("unknown_function", "python_model", "unreported_source"), "opaque_function"),
    **dict.fromkeys(("dynamic_name", "dynamic_columns", "extraction_error"), "opaque_function"),
    **dict.fromkeys(("no_column_lineage", "not_compiled", "sql_syntax"), "not_recorded"),
    **dict.fromkeys(("unrecorded_stage", "unreadable_facet", "too_many_edges"), "not_recorded"),
}
_FORMAT = re.compile(r"\.(csv|tsv|txt|jsonl?|parquet|orc|avro|xls[xm]?)(\.gz)?$", re.IGNORECASE)
_TEMPORARY = re.compile(r"(^|[\W_])(tmp|temp|temporary|scratch)($|[\W_\d])|(^|\.)#", re.IGNORECASE)
_BY_HAND = re.compile(
    r"(^|[_ -])(manual|edited|fixed|corrected|adjusted|patched|overrides?|final)(?=$|[_ -])"
)
_OLD = ("old", "legacy", "bak", "backup", "v1")
_GENERATION = re.compile(rf"(^|[_-])({'|'.join(_OLD)}|new|migrated|v\d+)(?=$|[_-])")
_OUTSIDE = ("http", "https", "ftp", "sftp", "kafka", "pubsub", "kinesis", "salesforce")
_MOST_SOURCES = 3
_MOST_CANDIDATES = 500


class _Finding(NamedTuple):
    dataset: DatasetInfo
    ends: Literal["gap", "nowhere"]
    cause: Cause
    evidence: str
    sources: Sequence[str] = ()  # the datasets to compare it with, if the catalog suggests any


def breaks(
    rows: RowReader, only: DatasetInfo | None, scope: Scope, limit: int
) -> tuple[list[Break], int]:
    """The first `limit` of them, gaps before the rest, and how many there are."""
    view = rows.view
    if only:
        known, datasets = _namesakes(rows, only), [only]
    else:
        known = list(view.datasets(view.tx.values("names/datasets")).values())
        datasets = [each for each in known if scope.admits(each.name)]
    finder = _Finder(rows, known)
    datasets = [each for each in datasets if not each.dropped]
    finder.read_ahead([each.id for each in datasets])
    found = [finding for finding in map(finder.find, datasets) if finding]
    found.sort(key=lambda each: (each.ends, each.cause == "not_recorded", each.dataset.name))
    return list(map(finder.described, found[:limit])), len(found)


class _Finder:
    def __init__(self, rows: RowReader, known: Iterable[DatasetInfo]) -> None:
        self._rows = rows
        self._view = rows.view
        self._families: dict[str, list[DatasetInfo]] = defaultdict(list)
        for each in sorted(known, key=lambda each: each.name):
            self._families[_base(each)].append(each)

    def read_ahead(self, ids: list[str]) -> None:
        view = self._view
        sources = {edge.source for each in view.edges_into(ids) for edge in self._inputs(each)}
        view.datasets(sources)
        view.edges_into(sources)
        view.edges_from(each for each in ids if not self._inputs(each))

    def find(self, dataset: DatasetInfo) -> _Finding | None:
        inputs = self._inputs(dataset.id)
        if found := self._gap(dataset, inputs):
            return found
        return None if inputs or dataset.generated else self._nowhere(dataset)

    def _inputs(self, dataset: str) -> list[Edge]:
        return [e for e in self._view.edges_into[dataset] if not e.indirect and e.source != dataset]

    def _gap(self, dataset: DatasetInfo, inputs: list[Edge]) -> _Finding | None:
        datasets = self._view.datasets
        for edge in (each for each in inputs if not self._inputs(each.source)):
            source = datasets[edge.source]
            if source.dropped or (_TEMPORARY.search(_tail(source)) and not source.generated):
                fate = "was dropped" if source.dropped else "has a temporary name"
                said = f"It comes from {source.name.name}, which {fate} and has no lineage."
                return _Finding(dataset, "gap", "temporary_object", said)
        sources = [edge.source for edge in inputs]
        for gap in dataset.gaps:
            if gap.code in _CAUSES:
                return _Finding(dataset, "gap", _CAUSES[gap.code], gap.message, sources)
        if opaque := [edge for edge in inputs if edge.opaque]:
            sources = [edge.source for edge in opaque]
            outside = [e for e in opaque if datasets[e.source].name[0] != dataset.name.namespace]
            edge = (outside or opaque)[0]
            name = datasets[edge.source].name
            origin = f"{name.name} in {name.namespace}" if outside else name.name
            said = f"{edge.job} makes it from {origin}, and does not say which columns feed which."
            cause = "external_system" if outside else "not_recorded"
            return _Finding(dataset, "gap", cause, said, sources)
        if columns := next((edge.unexplained for edge in inputs if edge.unexplained), None):
            more = f" and {len(columns) - 5} more" if len(columns) > 5 else ""
            said = f"No source is known for {', '.join(columns[:5])}{more}."
            if all(_is_repaired(edge) for edge in inputs if edge.unexplained):
                said = f"A repair explained only some of its columns. {said}"
                return _Finding(dataset, "gap", "not_recorded", said, sources)
            return _Finding(dataset, "gap", "opaque_function", said, sources)
        return None

    def _nowhere(self, dataset: DatasetInfo) -> _Finding | None:
        """A dataset that feeds others is taken for a plain source, unless it has a likely elder."""
        tail, namespace = _tail(dataset), dataset.name.namespace
        by_hand = bool(_BY_HAND.search(tail))
        if elders := self._elders(dataset):
            name = elders[0].name
            other = name.name + f" in {name.namespace}" * (name.namespace != namespace)
            how = "an edited copy" if by_hand else "a successor"
            said = f"Its name suggests {how} of {other}, and no lineage joins them."
            cause = "manual_handling" if by_hand else "migration"
            return _Finding(dataset, "nowhere", cause, said, [each.id for each in elders])
        if self._view.edges_from[dataset.id]:
            return None
        cause, said = "not_recorded", ""
        if by_hand or re.search(r"\.xls[xm]?$", dataset.name.name, re.IGNORECASE):
            cause, said = "manual_handling", ", and its name suggests work by hand"
        elif _TEMPORARY.search(tail):
            cause, said = "temporary_object", ", and it has a temporary name"
        elif namespace.partition(":")[0] in _OUTSIDE:
            cause, said = "external_system", f", and it lies in {namespace}"
        return _Finding(dataset, "nowhere", cause, f"No lineage leads to it or from it{said}.")

    def _elders(self, dataset: DatasetInfo) -> list[DatasetInfo]:
        """Datasets of much the same name that it may have been copied from."""
        if _is_old(dataset):
            return []
        feeds = bool(self._view.edges_from[dataset.id])

        def is_elder(other: DatasetInfo) -> bool:
            if _is_named_after(dataset, other):
                return True
            moved = other.name.namespace != dataset.name.namespace
            return moved and not feeds and _tail(other) == _tail(dataset)

        family = self._families[_base(dataset)][:_MOST_CANDIDATES]
        elders = [each for each in family if each.id != dataset.id and is_elder(each)]
        below = self._downstream(dataset.id) if elders and feeds else ()
        return [each for each in elders if each.id not in below]

    def _downstream(self, dataset: str) -> set[str]:
        edges = self._view.edges_from
        return set(reachable([dataset], lambda near: (edge.target for edge in edges[near])))

    def described(self, finding: _Finding) -> Break:
        return {
            "namespace": finding.dataset.name.namespace,
            "dataset": finding.dataset.name.name,
            "ends": finding.ends,
            "cause": finding.cause,
            "evidence": finding.evidence,
            "command": self._command(finding),
        }

    def _command(self, finding: _Finding) -> str:
        target = finding.dataset
        tried = {edge.source for edge in self._inputs(target.id) if _is_repaired(edge)}
        ids = [each for each in dict.fromkeys(finding.sources) if each not in tried]
        ids = (ids or [e for e in self._lookalikes(target) if e not in tried])[:_MOST_SOURCES]
        sources = list(self._view.datasets(ids).values())
        namespace = target.name.namespace
        in_full = any(each.name.namespace != namespace for each in sources)

        def argument(dataset: DatasetInfo) -> str:
            text = "/".join(dataset.name) if in_full else dataset.name.name
            return text if self._rows.state(dataset.id).batches else f"{text}=FILE"

        words = [word for each in sources for word in ("--source", argument(each))]
        words = [*(words or ["--source", "FOLDER"]), "--target", argument(target)]
        if not in_full and namespace != DEFAULT_NAMESPACE:
            words += ["--namespace", namespace]
        return shlex.join(["headwater", "repair", *words])

    def _lookalikes(self, target: DatasetInfo) -> list[str]:
        """The datasets with rows that share the most column names with it."""
        columns = self._view.columns_of

        def names(dataset: str) -> set[str]:
            return {column.name.casefold() for column in columns[dataset]}

        if not (own := names(target.id)):
            return []
        shared = {each: len(own & names(each)) for each in columns(self._with_rows)}
        found = [each for each in shared if 2 * shared[each] >= len(own) and each != target.id]
        found = [e for e in found if not _is_named_after(self._view.datasets[e], target)]
        below = self._downstream(target.id) if found else ()
        return sorted((each for each in found if each not in below), key=lambda e: -shared[e])

    @cached_property
    def _with_rows(self) -> list[str]:
        return list(self._view.datasets(sorted(self._rows.datasets())[:_MOST_CANDIDATES]))


def _namesakes(rows: RowReader, dataset: DatasetInfo) -> list[DatasetInfo]:
    """The datasets that may be its elders, found with no pass over the whole catalog."""
    view, base = rows.view, _base(dataset)
    if not base:
        return []
    tails = {base, _tail(dataset), *(f"{base}_{e}" for e in _OLD), *(f"{e}_{base}" for e in _OLD)}
    if extension := _FORMAT.search(dataset.name.name):
        tails |= {each + extension[0] for each in tails}
    names = [name for tail in sorted(tails) for name in view.names.ending_in(tail)]
    return list(view.datasets(set(map(view.names.dataset, names))).values())


def _tail(dataset: DatasetInfo) -> str:
    """A table's own name, without its schema, folder or format."""
    name = _FORMAT.sub("", dataset.name.name.casefold()).rstrip("/")
    return name.replace("/", ".").rpartition(".")[2]


def _base(dataset: DatasetInfo) -> str:
    """Its tail, without the words that mark a copy."""
    tail = _tail(dataset)
    return _GENERATION.sub("", _BY_HAND.sub("", tail)).strip("_- ") or tail


def _is_repaired(edge: Edge) -> bool:
    return edge.guessed or edge.basis == "inferred"


def _is_named_after(dataset: DatasetInfo, elder: DatasetInfo) -> bool:
    """As `prices_fixed` is after `prices`, and `stock` after `stock_legacy`."""
    if _is_old(dataset) or _base(dataset) != _base(elder):
        return False
    return _is_old(elder) or (_tail(dataset) != _base(dataset) and _tail(elder) == _base(elder))


def _is_old(dataset: DatasetInfo) -> bool:
    return any(word in _OLD for word in re.split("[_-]", _tail(dataset)))
