"""From accepted proposals to the store, and its verdicts back onto them."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from ....loaders.errors import InputError, NotFoundError, quoted, suggest
from ....loaders.formats.rows import RowFile
from ....loaders.formats.tables import open_table
from ....loaders.records import Column, ColumnName, Name
from ....loaders.repair.inputs import Data
from ...questions.lookup import Scope, find_name
from ...questions.repair_shapes import ColumnEnd, ColumnProposal, Proposal, Repair, RowProposal
from ...store.guesses import ColumnGuess, missing_column
from ...store.inferring import Guesses, store_guesses
from ...store.rows.inferred import ComparedRows, RowGuess
from ..session import Session, checked
from .results import unpack

_UNCHANGED_VALUES = ("key", "foreign_key", "copy")
_NO_DIRECTION = "Its direction is not known. Give --source and --target."
_NOT_SETTLED = 'Its direction is not known. Flip it, or set its "known" to true.'


class Application:
    """Making one checks the proposals. `label` says in messages where they are from."""

    def __init__(
        self, session: Session, result: Repair, data: Mapping[Name, Data], scope: Scope, label: str
    ) -> None:
        self._session = session
        self._result = result
        self._data = data
        self._scope = scope
        self._label = label
        self._no_direction = _NOT_SETTLED if result["reviewed"] else _NO_DIRECTION
        self._compared = {each["dataset"]: each for each in result["datasets"]}
        self._columns = [
            (entry, guess)
            for number, entry in enumerate(result["columns"])
            if (guess := self._column_guess(entry, f"columns[{number}]"))
        ]
        self._rows = [
            (entry, guess)
            for number, entry in enumerate(result["rows"])
            if (guess := self._row_guess(entry, f"rows[{number}]"))
        ]

    def store(self) -> None:
        """Store them as one ingest, and note in the result what became of each."""
        result, session = self._result, self._session
        result["status"] = "unchanged"
        if not (self._columns or self._rows):
            return
        stored = store_guesses(session.db, self._guesses(), session.progress)
        entries: list[Proposal] = [entry for entry, _ in (*self._columns, *self._rows)]
        for entry, verdict in zip(entries, (*stored.columns, *stored.rows), strict=True):
            entry["status"] = verdict.status
            if verdict.reason:
                entry["reason"] = verdict.reason
        for (rows, _), verdict in zip(self._rows, stored.rows, strict=True):
            rows["linked"] = verdict.links
        result["warnings"] += stored.warnings
        if stored.ingest:
            result["status"], result["ingest"] = "stored", stored.ingest

    def _guesses(self) -> Guesses:
        schemas, compared, files = {}, {}, {}
        for label, each in self._compared.items():
            name = self._name(label, "datasets")
            data = self._data.get(name)
            data = data if data and data.content == each["content"] else None
            schemas[name] = data.columns if data else tuple(map(Column, each["columns"]))
            file = partial(_row_file, data) if data else None
            compared[name] = ComparedRows(each["content"], each["rows"], each["truncated"], file)
            if each["kind"] == "file":
                files[name] = each["origin"]
        columns, rows = [e for _, e in self._columns], [e for _, e in self._rows]
        return Guesses(columns, rows, schemas, compared, files)

    def _name(self, text: str, place: str) -> Name:
        if found := self._compared.get(text):
            return Name(checked("namespace", found["namespace"]), checked("dataset", found["name"]))
        try:
            return self._session.ask(lambda view: find_name(view, text, self._scope))
        except InputError as error:
            near = isinstance(error, NotFoundError) and suggest(text, self._compared)
            said = f"There is no dataset {quoted(text)}.{near}" if near else error
            raise type(error)(f"{self._label}: {place}: {said}") from None

    def _end(self, end: ColumnEnd, place: str) -> ColumnName:
        name = ColumnName(self._name(end["dataset"], place), end["column"])
        if (found := self._compared.get(end["dataset"])) is None:
            problem = self._session.ask(lambda view: missing_column(view, name))
        elif name.column not in found["columns"]:
            hint = suggest(name.column, found["columns"], noun="columns")
            problem = f"{end['dataset']} has no column {quoted(name.column)}.{hint}"
        else:
            problem = None
        if problem:
            raise InputError(f"{self._label}: {place}: {problem}")
        return name

    def _column_guess(self, entry: ColumnProposal, place: str) -> ColumnGuess | None:
        source = self._end(entry["source"], f"{place}.source")
        target = self._end(entry["target"], f"{place}.target")
        if not entry["direction"]["known"]:
            return _skip(entry, self._no_direction)
        method = entry["method"]
        subtype = "identity" if method in _UNCHANGED_VALUES else "transformation"
        # A formula is never stored: it would let an omitted column be rebuilt from its source.
        return ColumnGuess(source, target, entry["confidence"], subtype, method)

    def _row_guess(self, entry: RowProposal, place: str) -> RowGuess | None:
        labels = entry["source"], entry["target"]
        ends = self._name(labels[0], f"{place}.source"), self._name(labels[1], f"{place}.target")
        if not entry["direction"]["known"]:
            return _skip(entry, self._no_direction)
        ways = {(guess.source.dataset, guess.target.dataset) for _, guess in self._columns}
        if ends[::-1] in ways and ends not in ways:
            return _skip(entry, "Their columns go the other way. Flip this entry too.")
        if "pairs" not in entry or not self._compared.keys() >= set(labels):
            return _skip(entry, 'It lacks the "pairs" and "datasets" that `repair` wrote.')
        try:
            pairs = self._pairs(entry["pairs"], labels)
        except (KeyError, ValueError):
            raise InputError(
                f"{self._label}: {place}.pairs is not as `repair` wrote it for these two datasets. "
                "Leave it as it was, or delete the whole entry."
            ) from None
        # Once flipped, a row that several were copied from has several parents to choose among.
        parents = Counter(child for _, child in pairs)
        if not (pairs := [pair for pair in pairs if parents[pair[1]] == 1]):
            return _skip(entry, "No row has one best match.")
        return RowGuess(*ends, entry["confidence"], pairs)

    def _pairs(self, packed: Mapping[str, str], labels: tuple[str, str]) -> list[tuple[int, int]]:
        counts = [self._compared[each]["rows"] for each in labels]
        sides = [unpack(packed[each], max(counts)) for each in labels]
        for side, count in zip(sides, counts, strict=True):
            if side and not 0 <= min(side) <= max(side) < count:
                raise ValueError("a position is beyond the rows")
        return list(zip(*sides, strict=True))


def _skip(entry: Proposal, reason: str) -> None:
    entry["status"], entry["reason"] = "skipped", reason


def _row_file(data: Data) -> RowFile:
    with open_table(data.input.frame) as table:
        return RowFile(table, key=(), pointers=(), run_column=None, omit=(), keys_only=False)
