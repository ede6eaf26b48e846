"""Binding the pointers of a file's rows to the rows that they name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from ....loaders.formats.rows import Pointer, Role, RowFile, Rows
from ..connection import Database
from .keys import RowRef
from .leases import Lease
from .loads import Load
from .parents import Parent
from .sets import NewSet, stage_sets
from .staging import slices

_FLAT_MATCHES = 20  # rows that share a pointer which matches more go through a row set

Nodes = list[dict[str, object]]
Screen = Callable[[Nodes, set[int]], None]  # it is told which of them point at forgotten rows


class Binder:
    """`parents` goes with the file's pointers. It adds what it finds to the load's counts."""

    def __init__(
        self, db: Database, lease: Lease, file: RowFile, parents: Sequence[Parent], load: Load
    ) -> None:
        self._db = db
        self._lease = lease
        self._file = file
        self._parents = parents
        self._load = load
        self._crowded: dict[int, set[str]] = defaultdict(set)  # by pointer: keys that match many
        self._sets: dict[int, dict[str, list[RowRef]]] = defaultdict(dict)
        self._forgotten: dict[int, set[str]] = defaultdict(set)  # keys that name only such rows

    def chunks(self, rows: Rows, nodes: Nodes, screen: Screen) -> Iterator[dict[str, object]]:
        self._mark_generated(rows, nodes)
        matched = self._match(rows)
        pointers = ((rows.pointers[number], keys) for number, keys in self._forgotten.items())
        screen(nodes, {n for own, keys in pointers for n, key in enumerate(own) if key in keys})
        return self._bind(rows, nodes, matched)

    def _mark_generated(self, rows: Rows, nodes: list[dict[str, object]]) -> None:
        # An empty look-up says only that the row has no such dimension.
        telling = self._pointer_keys(rows, "from", "origin")
        for node, keys in zip(nodes, zip(*telling, strict=True), strict=True) if telling else ():
            if not any(keys):
                node["_generated"] = True
                self._load.generated += 1

    def _pointer_keys(self, rows: Rows, *roles: Role) -> list[list[str]]:
        pointers = zip(self._file.pointers, rows.pointers, strict=True)
        return [keys for pointer, keys in pointers if pointer.role in roles]

    def _match(self, rows: Rows) -> list[list[list[RowRef] | None]]:
        """For each pointer and row, the rows that it matches, or a row set in their place."""
        matched = []
        for number, (pointer, keys) in enumerate(
            zip(self._file.pointers, rows.pointers, strict=True)
        ):
            sets = self._sets[number]
            found = self._parents[number].find(
                self._db, (key for key in keys if key and key not in sets)
            )
            self._note_forgotten(number, keys, found)
            crowded = sorted(key for key, each in found.items() if len(each) > _FLAT_MATCHES)
            if crowded and pointer.role != "origin":
                uses, seen = Counter(keys), self._crowded[number]
                shared = [key for key in crowded if uses[key] > 1 or key in seen]
                seen.update(crowded)
                # A set is named by number, for a hash of its key would outlast `forget`.
                numbered = enumerate(shared, len(sets) + 1)
                new = [NewSet(f"{number}.{n}", sorted(found[key])) for n, key in numbered]
                for key, handle in zip(
                    shared, stage_sets(self._lease, self._load.id, new), strict=True
                ):
                    sets[key] = [RowRef("", 0, key, handle)]
            matched.append(list(map((found | sets).get, keys)))
        return matched

    def _note_forgotten(self, number: int, keys: list[str], found: dict[str, list[RowRef]]) -> None:
        parent = self._parents[number]
        if not parent.tombstones:
            return
        gone = parent.forgotten(self._db, found.values())
        for key in set(filter(None, keys)) - self._sets[number].keys():
            rows = found.get(key)
            if all(e.handle in gone for e in rows) if rows else parent.tombstones.stop_key(key):
                self._forgotten[number].add(key)

    def _bind(
        self, rows: Rows, nodes: list[dict[str, object]], matched: list[list[list[RowRef] | None]]
    ) -> Iterator[dict[str, object]]:
        """The parameters that stage these rows, with their edges and gaps.

        Edges go as flat lists, a pair for each kind. Lists for each row would cost the client
        more, in garbage collection and packing, than all the rest of the load.
        """
        load, file = self._load, self._file
        relative = self._pointer_keys(rows, "from")
        for part in slices(range(len(nodes)), lambda i: sum(len(m[i] or ()) for m in matched)):
            edges: dict[str, list[dict[str, object]]] = {"relative": [], "absolute": []}
            gaps = []
            for pointer, parent, keys, found in zip(
                file.pointers, self._parents, rows.pointers, matched, strict=True
            ):
                absolute = pointer.role == "origin"
                kinds = defaultdict(lambda: ([], []))
                for child, index in enumerate(part):
                    if matches := found[index]:
                        sole = absolute and not any(other[index] for other in relative)
                        exact = len(matches) == 1 and not matches[0].is_set
                        children, handles = kinds[sole, exact]
                        for row in matches:
                            children.append(child)
                            handles.append(row.handle)
                        load.ambiguous += not exact
                    elif keys[index]:
                        line, blank = rows.lines[index], "_forgotten" in nodes[index]
                        gap = parent.gap(load, keys[index], line, file.table.place, blank=blank)
                        gaps.append([child, gap])
                edges["absolute" if absolute else "relative"] += [
                    {"properties": self._edge(pointer, *kind), "rows": ends[0], "parents": ends[1]}
                    for kind, ends in kinds.items()
                ]
            yield {"rows": nodes[part[0] : part[-1] + 1], "gaps": gaps, **edges}

    def _edge(self, pointer: Pointer, sole: bool, exact: bool) -> dict[str, object]:
        pointers = self._file.pointers
        reads = sum(each.dataset == pointer.dataset for each in pointers if each.role != "origin")
        properties = {
            "basis": "declared",
            "exact": exact,
            "lookup": pointer.role == "lookup" or None,
            "sole": sole or None,
            "via": ",".join(pointer.columns) if reads > 1 else None,
        }
        return {name: value for name, value in properties.items() if value is not None}
