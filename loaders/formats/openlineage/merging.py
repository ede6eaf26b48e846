"""Adding up the events of one run: datasets join, and a newer facet replaces an older one whole."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from ...messages import Message
from ...records import Name, RunState
from .envelope import EVENT_TYPES, FACET_GROUPS, Json, is_snapshot, job_of, name_of, time_of

_ENDINGS: dict[str, RunState] = {"FAIL": "failed", "ABORT": "aborted", "COMPLETE": "completed"}
_RANK = {kind: rank for rank, kind in enumerate((None, *EVENT_TYPES))}


@dataclass
class Merged:
    """Each dataset has its facets of every group together. A dataset event has one output."""

    job: Name | None = None
    run: str | None = None
    snapshot: bool = False
    run_facets: Json = field(default_factory=dict)
    job_facets: Json = field(default_factory=dict)
    inputs: dict[Name, Json] = field(default_factory=dict)
    outputs: dict[Name, Json] = field(default_factory=dict)
    first: dict[str | None, int] = field(default_factory=dict)  # the times of each type of event
    last: dict[str | None, int] = field(default_factory=dict)
    met: dict[tuple[str, Name], int] = field(default_factory=dict)  # when each dataset first came
    _tellers: dict[object, str] = field(default_factory=dict)  # which message gave each part

    @property
    def state(self) -> RunState:
        """A failure sticks, and nothing reopens a run that has ended."""
        for kind, state in _ENDINGS.items():
            if kind in self.first:
                return state
        return "running" if self.first.keys() & {"START", "RUNNING"} else "unknown"

    @property
    def earliest(self) -> int:
        return min(self.first.values())

    @property
    def started(self) -> int | None:
        times = [self.first[kind] for kind in ("START", "RUNNING") if kind in self.first]
        return min(*times, self.latest) if times else None

    @property
    def ended(self) -> int | None:
        return max((self.last[kind] for kind in _ENDINGS if kind in self.last), default=None)

    @property
    def latest(self) -> int:
        """Its end, or while it has none, its last word."""
        ended = self.ended
        return max(self.last.values()) if ended is None else ended

    @property
    def needed(self) -> set[str]:
        """The messages that say something which no later one has replaced."""
        return set(self._tellers.values())

    def until(self, at: int) -> "Merged":
        """With only the datasets that had been named by then."""
        inputs = {e: facets for e, facets in self.inputs.items() if self.met["inputs", e] <= at}
        outputs = {e: facets for e, facets in self.outputs.items() if self.met["outputs", e] <= at}
        return replace(self, inputs=inputs, outputs=outputs)

    def add(self, event: Json, at: int, message: str) -> None:
        """Events come in order of time."""
        kind = event.get("eventType") if event.get("run") else None
        self.first.setdefault(kind, at)
        self.last[kind] = at
        self._tellers.setdefault(("first", kind), message)
        self._tellers["last", kind] = message
        if event.get("job") is None:
            self._add_dataset("outputs", self.outputs, event["dataset"], message)
            return
        self.job, self.snapshot = job_of(event), is_snapshot(event)
        self._add_facets("job", self.job_facets, event["job"].get("facets"), message)
        if run := event.get("run"):
            self.run = run["runId"]
            self._add_facets("run", self.run_facets, run["facets"], message)
        for side, known in (("inputs", self.inputs), ("outputs", self.outputs)):
            for dataset in event[side]:
                self._add_dataset(side, known, dataset, message)
                self.met.setdefault((side, name_of(dataset)), at)

    def _add_dataset(self, side: str, known: dict[Name, Json], dataset: Json, message: str) -> None:
        name = name_of(dataset)
        self._tellers.setdefault((side, name), message)
        facets = known.setdefault(name, {})
        for group in FACET_GROUPS:
            self._add_facets((side, name), facets, dataset.get(group), message)

    def _add_facets(self, owner: object, known: Json, facets: Json | None, message: str) -> None:
        for name, facet in facets.items() if facets else ():
            if facet is not None:
                known[name] = facet
                self._tellers["facet", owner, name] = message


def merge(messages: Iterable[Message], until: int | None = None) -> Merged:
    events = [(time_of(body := each.body), body, each.id) for each in messages]
    events.sort(key=lambda each: (each[0], _RANK.get(str(each[1].get("eventType")), 0), each[2]))
    merged = Merged()
    for at, event, key in events:
        if until is None or at <= until:
            merged.add(event, at, key)
    return merged
