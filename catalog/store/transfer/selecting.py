"""What goes into an export: everything, or what one namespace needs.

A statement is known by its hash, so it cannot be cut. And whether it is current depends on all
else that was said of its subject. So a namespace takes whole subjects: its datasets, and the jobs,
runs and datasets whose statements name one of those. Every other dataset that these name is on
the *border*. It brings its schema, which wildcards need, and never its rows.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from ....loaders.errors import NotFoundError, quoted, suggest
from ....loaders.records import Job, Name, Run, Write, digest
from ..facts.statements import decode, names_in
from ..ids import job_id, name_id, run_key, script_key
from ..rows.loads import Load
from .parts import FACTS, Item, Line

Read = Callable[[str], Iterator[Item]]  # all that the catalog has of one kind of line

_ROWS_A_GAP = 5000


class Everything:
    def __init__(self, read: Read) -> None:
        self._read = read
        self._loads = {load["id"] for load in read("load")}
        self.border: list[Name] = []

    def facts(self, kind: str) -> Iterator[Item]:
        return self._read(kind)

    def rows(self, kind: str, items: Iterable[Item]) -> Iterator[Line]:
        """Given what the chosen loads made, it leaves out what refers to any other's rows."""
        loads = self._loads
        for item in items:
            if kind == "note":
                item["rows"] = [row for row in item["rows"] if row[0] in loads]
            elif kind == "edge":
                if item["from"][0] not in loads or item["to"][0] not in loads:
                    continue
            elif item["_batch"] not in loads:
                continue
            yield kind, item


@dataclass(slots=True)
class _Subject:
    names: set[str] = field(default_factory=set)  # the datasets in its statements
    needs: set[str] = field(default_factory=set)  # other subjects, without which it cannot stand


class OneNamespace(Everything):
    """Unlike `Everything`, it keeps in memory the id of each statement and story."""

    def __init__(self, read: Read, namespace: str) -> None:
        self._read, self._namespace = read, namespace
        named = {name_id(Name(e["namespace"], e["name"])): e for e in read("name")}
        self._names = {key: Name(e["namespace"], e["name"]) for key, e in named.items()}
        self._groups = {key: each["dataset"] for key, each in named.items()}
        self._own = self._aliased(key for key in named if named[key]["namespace"] == namespace)
        self._choose_statements()
        self._choose_stories()
        self._choose_loads()
        self._ingests = {
            item.get("ingest")
            for kind in FACTS.keys() - {"ingest", "statement", "body", "story"}
            for item in self.facts(kind)
        }
        self._ingests |= {e.get("pruned") for e in read("ingest") if e["id"] in self._ingests}
        if list(self.facts("tombstone")):
            self._ingests |= {each["id"] for each in read("ingest") if each["kind"] == "forget"}

    def _aliased(self, names: Iterable[str]) -> set[str]:
        datasets = {self._groups.get(each) for each in names}
        return {key for key, dataset in self._groups.items() if dataset in datasets}

    def _choose_statements(self) -> None:
        subjects: dict[str, _Subject] = defaultdict(_Subject)
        chosen, namespaces = set(self._own), {each.namespace for each in self._names.values()}
        statements = {
            e["id"]: (e["subject"], e["kind"], e.get("source")) for e in self._read("statement")
        }
        for key, body in self._bodies():
            about, kind, _ = statements[key]
            record, subject = decode(kind, body), subjects[about]
            subject.names.update(map(name_id, names_in(record)))
            if isinstance(record, Job | Run | Write):
                subject.needs |= {job := job_id(record.job), script_key(job)}
            if isinstance(record, Job | Run):
                subject.needs.add(record.plan or about)
                namespaces.add(record.job.namespace)
                if record.job.namespace == self._namespace:
                    chosen.add(about)
            if isinstance(record, Run) and record.parent:
                subject.needs.add(run_key(*record.parent))
        chosen |= self._aliased(found := {k for k, e in subjects.items() if e.names & self._own})
        chosen |= found
        if not chosen:
            raise NotFoundError(
                f"Nothing is in the namespace {quoted(self._namespace)}."
                + suggest(self._namespace, namespaces, noun="namespaces")
            )
        frontier = set(chosen)
        while frontier := {key for each in frontier for key in subjects[each].needs} - chosen:
            chosen |= frontier
        self._named = self._aliased({key for e in chosen for key in subjects[e].names} | self._own)
        outside = {self._groups[key] for key in self._named - self._own}
        self.border = sorted(self._names[key] for key in outside)
        self._subjects = chosen | self._named
        self._statements = {
            key: source
            for key, (about, kind, source) in statements.items()
            if about in chosen or (about in self._named and kind in ("dataset", "alias", "tagging"))
        }
        self._sources = set(self._statements.values())
        self._cut = {e[2] for key, e in statements.items() if key not in self._statements} - {None}

    def _bodies(self) -> Iterator[tuple[str, str]]:
        """Each statement's JSON, under the id of its node or its lane."""
        self._lanes: dict[str, set[str]] = defaultdict(set)
        lanes = set()
        for each in self._read("statement"):
            if "body" in each:
                yield each["id"], each["body"]
            else:
                lanes.add(each["id"])
        for fact in self._read("fact"):
            if fact["statement"] in lanes:
                self._lanes[fact["content"]].add(fact["statement"])
        for each in self._read("body"):
            yield from ((lane, each["body"]) for lane in self._lanes[each["id"]])

    def _choose_stories(self) -> None:
        self._stories: set[str | None] = set()
        for story in self._read("story"):
            if self._told(story):
                self._stories |= {story["id"], story.get("needs")}

    def _told(self, story: Item) -> list[list[object]]:
        return [fact for fact in json.loads(story["facts"]) if fact[0] in self._statements]

    def _choose_loads(self) -> None:
        self._loaded = {each["id"]: each.get("_name") for each in self._read("load")}
        self._loads = {key for key, name in self._loaded.items() if name in self._own}
        attached = [each for each in self._read("touch") if each["attached"]]
        self._spanning = {each["load"] for each in attached if each["batch"] not in self._loads}
        self._loads |= {each["load"] for each in attached if each["batch"] in self._loads}

    def facts(self, kind: str) -> Iterator[Item]:
        return (self._trimmed(kind, each) for each in self._read(kind) if self._keeps(kind, each))

    def _keeps(self, kind: str, item: Item) -> bool:
        match kind:
            case "name":
                return item["dataset"] in self._named
            case "alias":
                return item["other"] in self._named and item["preferred"] in self._named
            case "ingest":
                return item["id"] in self._ingests
            case "statement":
                return item["id"] in self._statements
            case "body":
                return any(lane in self._statements for lane in self._lanes[item["id"]])
            case "fact":
                return item["statement"] in self._statements
            case "revision":
                return item["source"] in self._sources
            case "story":
                return item["id"] in self._stories
            case "message":
                return self._is_told(item["id"])
            case "repeats":
                return any(map(self._is_told, item["ids"]))
            case "load":
                return item["id"] in self._loads
            case "touch":
                return item["load"] in self._loads and item["batch"] in self._loads
            case "reuse":
                return item["batch"] in self._loads
            case "horizon":
                own = item.get("namespace", self._namespace) == self._namespace
                return own or item["subject"] in self._subjects
            case "tombstone":  # it may have outlived its name
                return item["name"] in self._own or item["name"] not in self._names
            case "import":
                return False
        raise AssertionError(kind)

    def _is_told(self, message: str) -> bool:
        return message.rpartition(":")[0] in self._stories

    def _trimmed(self, kind: str, item: Item) -> Item:
        match kind:
            case "story":
                item["facts"] = json.dumps(self._told(item), separators=(",", ":"))
            case "repeats":
                item["ids"] = list(filter(self._is_told, item["ids"]))
            case "load":
                load = Load.of(item)
                reads = [e for e in load.reads if self._are_own(e.dataset, e.into or e.dataset)]
                return item | {
                    "_details": replace(load, reads=tuple(reads)).properties()["_details"]
                }
            # Part of a source is another content, so that ingesting the whole of it is no repeat.
            case "fact" if self._statements[item["statement"]] in self._cut:
                item["content"] = digest(item["content"], self._namespace)
            case "revision" if item["source"] in self._cut:
                item["content"] = digest(item["content"], self._namespace)
                item["subjects"] = [each for each in item["subjects"] if each in self._subjects]
        return item

    def _are_own(self, *datasets: Name) -> bool:
        return all(name_id(each) in self._own for each in datasets)

    def rows(self, kind: str, items: Iterable[Item]) -> Iterator[Line]:
        """A row whose parents stay behind gets a gap, which tells nothing of them."""
        cut: dict[tuple[str, str], set[tuple[str, int]]] = defaultdict(set)
        for item in items:
            if kind == "edge" and (outside := self._crossing(item)):
                load = item["properties"].get("link", item["from"][0])
                cut[load, outside].add(tuple(item["from"]))
                if len(cut[load, outside]) >= _ROWS_A_GAP:
                    yield self._gap(load, outside, cut.pop((load, outside)))
            elif kind != "note" or self._is_own_note(item):
                yield from super().rows(kind, [item])
        yield from (self._gap(load, outside, rows) for (load, outside), rows in cut.items())

    def _crossing(self, edge: Item) -> str | None:
        """The name of the dataset, if it is outside, that an edge from one of ours points into."""
        (near, _), (far, _) = edge["from"], edge["to"]
        return self._loaded.get(far) if near in self._loads and far not in self._loads else None

    def _is_own_note(self, note: Item) -> bool:
        if note["rows"]:
            return any(batch in self._loads for batch, _ in note["rows"])
        about = note["properties"]  # a key that matched no row, which may be another's
        return note["label"] == "Gap" and about["load"] not in self._spanning

    def _gap(self, load: str, outside: str, rows: set[tuple[str, int]]) -> Line:
        namespace, name = self._names[outside]
        message = f"Its parents in {name}, of the namespace {namespace}, were not exported with it."
        gap = {"code": "not_exported", "message": message, "load": load}
        return "note", {"label": "Gap", "properties": gap, "rows": sorted(rows)}
