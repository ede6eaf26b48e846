"""The rows that a request names, in every version, and what in them tells who the person is."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ....loaders.errors import InputError, quoted, suggest
from ....loaders.formats.rows import MAX_KEY_LENGTH, key_as_stored
from ..ids import column_id, is_column
from ..rows.loads import Load
from .blanking import folded, key_cells, key_in
from .quoting import Phrases, is_telling
from .stored import Row, StoredRows
from .tombstones import Tombstones

Key = tuple[tuple[str, ...], str]  # its case-folded columns, and its text

_NAMES_OF_ANY_KEY = ("id", "key")


@dataclass
class Person:
    dataset: str = ""
    rows: list[Row] = field(default_factory=list)
    keys: set[Key] = field(default_factory=set)  # those that nobody else has
    where: Mapping[str, str] = field(default_factory=dict)
    identifiers: set[str] = field(default_factory=set)  # their keys, and a lone --where's value
    columns: set[str] = field(default_factory=set)  # ids and names of those that hold identifiers
    values: set[str] = field(default_factory=set)  # telling ones that no other row here holds
    warnings: list[str] = field(default_factory=list)

    @property
    def phrases(self) -> Phrases:
        return Phrases.of(self.values)

    def owns_key_of(self, row: Row) -> bool:
        """Whether a row of another dataset has the person's identifier for a key, or in it.

        A short number may be equal by chance, so its column must be known to hold theirs.
        """
        cells = row.cells
        return any(
            (text := cells.get(column.casefold(), "")) in self.identifiers
            and (
                is_telling(text)
                or not self.columns.isdisjoint([column.casefold(), column_id(row.dataset, column)])
            )
            for column in row.load.key
        )


def find_person(
    stored: StoredRows, dataset: str, key: str | None, where: Mapping[str, str]
) -> Person:
    name, batches = stored.name(dataset).name, stored.batches[dataset]
    if not batches:
        raise InputError(f"{quoted(name)} has no rows in the catalog, so none can be forgotten.")
    person = Person(dataset, where={c.strip().casefold(): text for c, text in where.items()})
    if key is None:
        _by_values(stored, person)
    elif columns := tuple(folded(batches[0].key)):
        person.keys.add((columns, key_as_stored(key, len(columns))))
    else:
        _by_position(stored, person, key)
    _by_keys(stored, person)
    person.rows = list({row.handle: row for row in person.rows}.values())
    _describe(stored, person)
    return person


def _by_values(stored: StoredRows, person: Person) -> None:
    batches, where = stored.batches[person.dataset], person.where
    name = stored.name(person.dataset).name
    known = {column for batch in batches for column in folded((*batch.columns, *batch.key))}
    if unknown := sorted(where.keys() - known):
        raise InputError(
            f"No version of {quoted(name)} stores a column {quoted(unknown[0])}."
            + suggest(unknown[0], known, noun="columns")
        )
    unsearched = []
    for batch in batches:
        if where.keys() <= set(folded(batch.columns)):
            person.rows += stored.with_values(batch, where)
        elif where.keys() == set(folded(batch.key)):
            person.keys.add((tuple(folded(batch.key)), key_in(batch.key, where) or ""))
        elif batch.rows:
            unsearched.append(batch)
    if unsearched:
        person.warnings.append(
            f"{len(unsearched):,} of the versions of {name} do not store the columns of --where. "
            "Their rows are reached only through a key that matched in another version."
        )
    matched, by_batch = {row.handle for row in person.rows}, defaultdict(list)
    for row in (each for each in person.rows if each.load.key and each.key):
        by_batch[row.load.id].append(row)
    keys, shared = set[Key](), set[Key]()
    for rows in by_batch.values():
        columns = tuple(folded(rows[0].load.key))
        for row in stored.with_keys([rows[0].load], {row.key for row in rows}):
            (keys if row.handle in matched else shared).add((columns, row.key))
    person.keys |= keys - shared


def _by_position(stored: StoredRows, person: Person, position: str) -> None:
    """In any other version, that position may be someone else's."""
    state = stored.reader.state(person.dataset)
    person.rows = stored.with_keys(state.batches, [position[:MAX_KEY_LENGTH]])
    for cells in [row.cells for row in person.rows if any(row.cells.values())]:
        for batch in stored.batches[person.dataset]:
            if cells.keys() <= set(folded(batch.columns)):
                person.rows += stored.with_values(batch, cells)
    person.warnings.append(
        f"The keys of {stored.name(person.dataset).name} are only positions. So this is the row "
        "that is at that position now, and in other versions and later loads only a row with the "
        "very same values. --where on a column that identifies the person reaches more."
    )


def _by_keys(stored: StoredRows, person: Person) -> None:
    tombstones = Tombstones(stored.view.tx, stored.view.names, person.dataset)
    by_columns: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for columns, key in person.keys:
        if len(key) <= MAX_KEY_LENGTH:
            by_columns[columns].add(key)
    for columns, keys in by_columns.items():
        keyed: list[Load] = []
        for batch in stored.batches[person.dataset]:
            if tuple(folded(batch.key)) == columns:
                keyed.append(batch)
            elif set(columns) <= set(folded(batch.columns)):  # it had another key then
                person.rows += stored.with_values(batch, *(key_cells(columns, e) for e in keys))
        person.rows += stored.with_keys(keyed, [*keys, *tombstones.keys_by_token(keys)])


def _describe(stored: StoredRows, person: Person) -> None:
    named = [(columns[0], key) for columns, key in person.keys if len(columns) == 1]
    named += person.where.items() if len(person.where) == 1 else ()
    person.identifiers = {text for _, text in named}
    person.columns = _columns_like(stored, person.dataset, {column for column, _ in named})
    values = set(filter(is_telling, (e for row in person.rows for e in row.cells.values())))
    for batch in stored.batches[person.dataset]:
        if values:
            own = (row.handle for row in person.rows if row.load.id == batch.id)
            common = stored.held(batch, values, but=own)
            values = {each for each in values if each.lower() not in common}
    person.values = values | set(filter(is_telling, person.identifiers))


def _columns_like(stored: StoredRows, dataset: str, columns: Iterable[str]) -> set[str]:
    """The ids of the columns that copy these, and the names that such columns tend to have."""
    view, columns = stored.view, set(columns)
    table = stored.name(dataset).name.rpartition(".")[2].casefold()
    names = {f"{stem}_{e}" for e in columns for stem in (table, table.removesuffix("s"))}
    pending = [e.id for e in view.columns_of.get(dataset) or () if e.name.casefold() in columns]
    ids = set(pending)
    while pending:
        edges = (edge for each in view.edges_from(pending).values() for edge in each)
        copies = {e.target for e in edges if is_column(e.target) and e.subtype == "identity"}
        pending = sorted(copies - ids)
        ids |= copies
    return ids | names | columns.difference(_NAMES_OF_ANY_KEY)
