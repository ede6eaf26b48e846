"""What is said of a dataset or a job apart from its schema and lineage."""

from collections.abc import Iterable, Sequence

from ....loaders.records import Dataset, Job, Tagging, Write
from ..facts.standing import Fact
from .model import Occasion

Texts = tuple[str, ...]


def metadata(facts: Iterable[Fact[Dataset] | Fact[Job]]) -> tuple[str | None, Texts, Texts]:
    """The latest description, and the owners and tags of every source and of the latest run."""
    descriptions: dict[str | None, str] = {}
    owners: dict[str | None, Texts] = {}
    tags: dict[str | None, Texts] = {}
    for fact in facts:
        speaker, record = fact.source and fact.id, fact.record
        for part, said in (("description", descriptions), ("owners", owners), ("tags", tags)):
            value = getattr(record, part)
            if value or part in record.withdrawn:
                said.pop(speaker, None)
            if value:
                said[speaker] = value
    return next(reversed(descriptions.values()), None), _union(owners), _union(tags)


def column_tags(facts: Sequence[Fact[Dataset]]) -> tuple[tuple[str, str], ...]:
    """Those of the latest word on tags."""
    records = (fact.record for fact in reversed(facts) if fact.source is None)
    return next((e.column_tags for e in records if e.tags or "tags" in e.withdrawn), ())


def tagged(tags: Iterable[str], taggings: Iterable[Tagging]) -> tuple[Texts, Texts]:
    """The tags and the stops of a dataset or a column, once users have had their last word."""
    last = dict.fromkeys(tags, "add") | {each.tag: each.action for each in taggings}
    kept, stops = (sorted(tag for tag in last if last[tag] == each) for each in ("add", "stop"))
    return tuple(kept), tuple(stops)


def freshness(writes: Sequence[Fact[Write]]) -> tuple[Occasion | None, Occasion | None]:
    """The latest write by a run, and a failed one after it."""
    updated = failed = None
    for fact in writes:
        if fact.run and fact.record.outcome == "failed":
            failed = Occasion(fact.at, fact.record.job, fact.run)
        elif fact.run:
            updated, failed = Occasion(fact.at, fact.record.job, fact.run), None
    return updated, failed


def is_dropped(writes: Sequence[Fact[Write]], descriptions: Sequence[Fact[Dataset]]) -> bool:
    last = next((fact for fact in reversed(writes) if fact.record.outcome != "failed"), None)
    if last is None or last.record.outcome != "dropped":
        return False
    defined = (each for each in descriptions if each.record.coverage == "complete")
    return not any((e.at, e.source or "") > (last.at, last.source or "") for e in defined)


def _union(groups: dict[str | None, Texts]) -> Texts:
    return tuple(sorted({each for group in groups.values() for each in group}))
