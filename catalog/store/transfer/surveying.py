"""What a file holds, and whether that can join what a catalog holds."""

from collections import Counter
from collections.abc import Iterable

from ....loaders.errors import InputError, counted, quoted
from ....loaders.naming import canonical
from ....loaders.records import Name
from ..facts.standing import LATEST, PARSED
from ..forgetting.tombstones import check_import
from ..ids import name_id
from ..transaction import Transaction
from .file import Reader
from .parts import BORDER, ROWS, Item

_NAMED = 5


class Survey:
    """It reads the file as far as its rows."""

    def __init__(self, file: Reader) -> None:
        self._file = file
        self._groups: dict[Name, str] = {}  # the dataset that each name stands for
        self._sources: dict[str, str] = {}  # the name of each
        self._stories: list[str] = []
        self._ingests: list[list[int]] = []
        self._tombstones: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.loads: dict[str, str | None] = {}  # for a batch, the id of its dataset's name
        self.border: list[Name] = []
        self.earliest = LATEST  # of its facts
        for kind, item, _ in file.lines():
            if kind in ROWS:
                break
            self.counts[kind] += 1
            self._note(kind, item)

    def _note(self, kind: str, item: Item) -> None:
        match kind:
            case "name":
                self._groups[Name(item["namespace"], item["name"])] = item["dataset"]
            case "ingest":
                self._ingests.append([item["id"], item["ingested"]])
            case "fact":
                self.earliest = min(self.earliest, item["at"])
            case "revision" if not item["source"].startswith(PARSED):
                self._sources[item["source"]] = item["name"]
            case "story":
                self._stories.append(item["id"])
            case "load":
                self.loads[item["id"]] = item.get("_name") if item["kind"] == "rows" else None
                self.counts["row"] += item["rows"] if item["kind"] == "rows" else 0
            case "tombstone":
                self._tombstones.add(item["id"])
        if kind == BORDER:
            self.border.append(Name(item["namespace"], item["name"]))

    def is_imported(self, tx: Transaction) -> bool:
        imports = tx.values("transfer/part", kind="import")
        return any(each["checksum"] == self._file.checksum for each in imports)

    def admit(self, tx: Transaction) -> None:
        """Facts add up in any order. Two histories of one source, run or dataset's rows do not."""
        names = set(self.loads.values())
        datasets = {dataset for name, dataset in self._groups.items() if name_id(name) in names}
        loaded = [name for name, dataset in self._groups.items() if dataset in datasets]
        kindred = tx.run("transfer/kindred", spellings=[name_id(canonical(e)) for e in loaded])
        check_import(tx, [*map(name_id, loaded), *(e["id"] for e in kindred)], self._tombstones)
        # Two namespaces may well have come in one ingest.
        ingests = self._ingests if self._file.header["namespace"] is None else []
        given = {"sources": list(self._sources), "stories": self._stories, "ingests": ingests}
        [shared] = tx.run("transfer/shared", loads=list(self.loads), **given)
        both = []
        if with_rows := [each["name"] for each in kindred if each["loaded"]]:
            both.append(f"rows of {_listed(with_rows)}")
        elif count := len(shared["loads"]):  # one that spans namespaces is in the export of each
            both.append(f"{count:,} of the same files of links or discards")
        if shared["sources"]:
            both.append(f"what {_listed(self._sources[e] for e in shared['sources'])} said")
        if stories := shared["stories"]:
            here = [str(each) for each in sorted({key for each in stories for key in each})]
            what = counted(len(stories), "run, job or dataset", "runs, jobs or datasets")
            both.append(f"events of {what} (here, in ingest {_few(here)})")
        if shared["ingests"]:
            both = ["the same ingests, so one is a copy of the other"]
        if both:
            raise InputError(
                f"{self._file.path} cannot join this catalog, because both hold {'; '.join(both)}. "
                "Nothing was imported. Import it into an empty catalog, or undo the ingests that "
                "overlap on one side."
            )


def _listed(names: Iterable[str]) -> str:
    return _few([quoted(each) for each in sorted(set(names))])


def _few(words: list[str]) -> str:
    more = f" and {len(words) - _NAMED:,} more" if len(words) > _NAMED else ""
    return ", ".join(words[:_NAMED]) + more
