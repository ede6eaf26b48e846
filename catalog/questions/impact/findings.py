"""The entries of an impact, as they are found."""

from collections.abc import Callable, Sequence

from ...store.ids import dataset_of, is_job
from ...store.view.reader import View
from .. import nodes
from ..answer import order
from ..code_gaps import code_gaps
from ..places import NOWHERE, Place
from ..shapes import Affected, Effect, Gap, Impact, Node
from ..walk import Bounds, Walk, walk
from .conditions import Change, Consequence, State
from .consequences import Consequences
from .redefinitions import Redefinitions


class Findings:
    """Keeps, for each thing that is reached, its gravest effect and the shortest path to that."""

    def __init__(self, view: View, change: Change, found: Redefinitions | None = None) -> None:
        self._view = view
        self._change = change
        self.rules = Consequences(view, change, found)
        self.start: dict[str, Node] = {}
        self.affected: dict[str, Affected] = {}
        self.gaps: list[Gap] = []
        self.truncated = False
        # What is unknown may break, unless only values change.
        redefines = change.kind in ("drop", "rename", "retype", "proposed")
        middle = ("unknown", "changes") if redefines else ("changes", "unknown")
        self._gravity = {effect: n for n, effect in enumerate(("breaks", *middle, "safe"))}

    def follow(
        self,
        starts: dict[State, list[str]],
        bounds: Bounds,
        added: Callable[[Affected], None] = lambda _: None,
    ) -> None:
        """Add what follows from each start, which comes with the path to it."""
        expand = self.rules.expand
        walked: Walk[State, Consequence] = walk(list(starts), expand, bounds, lambda s: s.node)
        self.truncated |= walked.truncated
        self.gaps += self.rules.gaps
        nodes.preload(self._view, (state.node for state in walked.depths))
        paths = dict(starts)
        for state in walked.depths:
            if is_job(state.node):
                self.gaps += code_gaps(self._view, state.node, state.node)
            else:
                written = state.node not in self.start
                self.gaps += nodes.stored_gaps(self._view, state.node, written=written)
            for far, (effect, why, place), _ in walked.steps[state]:
                paths.setdefault(far, [*paths[state], far.node])
                if entry := self.add_named(far.node, effect, why, paths[state], 1, place):
                    added(entry)

    def add_named(
        self,
        key: str,
        effect: Effect,
        why: str,
        before: list[str],
        further: int = 0,
        place: Place = NOWHERE,
    ) -> Affected | None:
        """`further` is how many steps it lies beyond the end of the path `before` it."""
        if not self._improves(key, effect):
            return None
        view = self._view
        owner = view.jobs[key] if is_job(key) else view.datasets[dataset_of(key)]
        node = nodes.node(view, key, len(before) - 1 + further)
        if not place.file and is_job(key):
            place = nodes.script_place(view, key)
        if place.file:
            node["file"], node["line"] = place
        self.add(node, effect, why, [*before, key], owner.owners)
        return self.affected[key]

    def add(
        self, node: Node, effect: Effect, why: str, path: list[str], owners: Sequence[str]
    ) -> None:
        if self._improves(node["id"], effect):
            entry = Affected(**node, effect=effect, why=why, path=path, owners=list(owners))
            self.affected[node["id"]] = entry

    def _improves(self, key: str, effect: Effect) -> bool:
        known = self.affected.get(key)
        graver = known is None or self._gravity[effect] < self._gravity[known["effect"]]
        return graver and key not in self.start

    def result(self) -> Impact:
        affected = sorted(
            self.affected.values(), key=lambda each: (self._gravity[each["effect"]], order(each))
        )
        return {
            "start": list(self.start.values()),
            "change": str(self._change),
            "affected": affected,
            "truncated": self.truncated,
            "gaps": nodes.distinct(self.gaps),
        }
