"""What the catalog knows of the tables that scripts name."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from ....loaders.naming import canonical, ignores_case
from ....loaders.records import Dataset, Name, Record, Table
from ....loaders.sql.model import Wanted
from ..facts.standing import Fact, Facts, in_order, only
from ..ids import name_id
from ..names import Names
from ..transaction import Transaction
from ..view.schema import own_schema, standing_descriptions


class KnownTables:
    """The stored facts, but for the sources that are being drawn anew."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._facts = Facts(tx)
        self.names = Names(tx)
        self._spellings: dict[Wanted, Name] = {}
        self._stored: dict[str, list[Fact[Dataset]]] = {}
        self._anew: dict[str, dict[str, list[Fact[Dataset]]]] = defaultdict(dict)  # by source
        self._redrawn: dict[str, list[str]] = {}

    def redraw(self, source: str, at: int, records: Iterable[Record]) -> set[str]:
        """Take a source to say this now. Returns the datasets that it describes."""
        for dataset in self._redrawn.get(source, ()):
            del self._anew[dataset][source]
        said = [each for each in records if isinstance(each, Dataset) and each.coverage != "seen"]
        self.load(Wanted(each.dataset, False) for each in said)
        described = set()
        for record in said:
            described.add(dataset := self.dataset(Wanted(record.dataset, False)))
            self._anew[dataset].setdefault(source, []).append(Fact("", record, at, source, None))
        self._redrawn[source] = sorted(described)
        return described

    def describers(self, dataset: str) -> set[str]:
        """The scripts that define or alter a dataset that has been read."""
        stored = (e for e in self._stored[dataset] if e.is_parsed and e.record.coverage != "seen")
        return {e.source or "" for e in stored if e.source not in self._redrawn} | set(
            self._anew[dataset]
        )

    def load(self, wanted: Iterable[Wanted]) -> None:
        new = sorted({each for each in wanted if each not in self._spellings})
        if not new:
            return
        found = self.names.like(each.name for each in new)
        for each in new:
            self._spellings[each] = _spelling(each, found.get(each.name, []))
        self.names.load(name_id(self._spellings[each]) for each in new)
        self.read({self.dataset(each) for each in new})

    def read(self, datasets: set[str]) -> None:
        datasets = datasets - self._stored.keys()
        said = self._facts.about(name for each in datasets for name in self.names.ids(each))
        for dataset in datasets:
            facts = (fact for name in self.names.ids(dataset) for fact in said[name])
            self._stored[dataset] = only(Dataset, facts)

    def lookup(self, wanted: Collection[Wanted], without: str = "") -> dict[Wanted, Table]:
        """`without` is one more source to leave out."""
        self.load(wanted)
        return {each: table for each in wanted if (table := self._table(each, without))}

    def dataset(self, wanted: Wanted) -> str:
        return self.names.dataset(self._spellings[wanted])

    def _table(self, wanted: Wanted, without: str) -> Table | None:
        dataset, spelling = self.dataset(wanted), self._spellings[wanted]
        stored = (each for each in self._stored[dataset] if each.source not in self._redrawn)
        anew = (fact for facts in self._anew[dataset].values() for fact in facts)
        said = in_order(each for each in (*stored, *anew) if each.source != without)
        standing = [e for e in standing_descriptions(said, []) if e.record.coverage != "seen"]
        name = Name(wanted.name.namespace, spelling.name)
        if not standing:
            return Table(name) if name != wanted.name else None
        whole = [each for each in standing if each.record.coverage == "complete"]
        # An INSERT goes by position, so the surest definition gives the order.
        first = max(reversed(whole), key=lambda each: not each.record.headers, default=None)
        order = {each.name: n for n, each in enumerate(first.record.columns)} if first else {}
        schema = own_schema(standing, [], ignores_case(name))
        columns = sorted(schema.columns.values(), key=lambda each: order.get(each.name, len(order)))
        # A data file's header matches in any case, so a name that SQL folds may yet be one.
        loose = not wanted.any_case and any(
            each.record.headers and not column.name.islower()
            for each in whole
            for column in each.record.columns
        )
        bare = tuple(replace(each, description=None, tags=()) for each in columns)
        return Table(name, bare, complete=bool(whole) and not loose)


def _spelling(wanted: Wanted, known: list[Name]) -> Name:
    """The known name that is meant, else the name as it was given."""
    if wanted.name in known:
        return wanted.name
    namespace, name = canonical(wanted.name)
    near = [each for each in known if canonical(each).namespace == namespace]
    same = [each for each in near if canonical(each).name == name]
    loose = [each for each in near if each.name.casefold() == wanted.name.name.casefold()]
    return min(same or (loose if wanted.any_case and len(loose) == 1 else [wanted.name]))
