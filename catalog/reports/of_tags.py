"""What there is to show of tags, in a dataset's details and in a search."""

from collections.abc import Iterable

from ..questions.shapes import ColumnDetails, DatasetDetails, InheritedTag
from .model import Block, Note, Route, Span, section
from .wording import listed


def own(holder: ColumnDetails | DatasetDetails) -> str:
    return listed([*holder["tags"], *(f"{tag} (stopped)" for tag in holder.get("stops", ()))])


def name(inherited: InheritedTag) -> Span:
    tag = inherited["tag"]
    return Span(tag) if inherited["exact"] else Span(f"{tag} (perhaps)", "warning")


def doubts(inherited: Iterable[InheritedTag]) -> list[Block]:
    """Each reason once, however many columns it concerns."""
    reasons = dict.fromkeys(each["why"] for each in inherited)
    return [Note(reason, "warning") for reason in reasons if reason]


def inherited_section(dataset: DatasetDetails) -> list[Block]:
    """What comes to every column through the dataset itself is not repeated for each."""
    found = [("(any)", each) for each in dataset.get("inherited", ())]
    found += [
        (column["name"], each)
        for column in dataset["columns"]
        for each in column.get("inherited", ())
        if each["path"][-2] != dataset["name"]
    ]
    rows = [(Span(column, "name"), name(each), Route(each["path"])) for column, each in found]
    return [
        *section("Inherited tags", ("Column", "Tag", "Path"), rows),
        *doubts(each for _, each in found),
    ]
