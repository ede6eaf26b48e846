"""An export holds records as JSON without their defaults, and a reader skips a key that it does
not know. So a renamed field or a changed default would alter old files in silence.

A released line of format_1.fields.txt stays. After an addition, run this file to write it anew.
"""

from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

from headwater.catalog.store.rows.flows import StoredFlow
from headwater.catalog.store.rows.loads import Load
from headwater.loaders.records import Record

LISTED = Path(__file__).with_name("format_1.fields.txt")


def parts_of(kind):
    yield kind
    for each in get_args(kind):
        yield from parts_of(each)


def stored_fields():
    pending, seen = [*get_args(Record), Load, StoredFlow], set()
    for shape in pending:
        if shape in seen or not (is_dataclass(shape) or hasattr(shape, "_fields")):
            continue
        seen.add(shape)
        if is_dataclass(shape):
            places = {each.name: (each.name, each.default) for each in fields(shape)}
        else:  # most named tuples are stored as lists
            given = shape._field_defaults
            places = {e: (f"{n}:{e}", given.get(e, MISSING)) for n, e in enumerate(shape._fields)}
        for name, kind in get_type_hints(shape).items():
            place, default = places[name]
            field = f"{shape.__name__}.{place}"
            yield f"{field} is required" if default is MISSING else f"{field} = {default!r}"
            pending += parts_of(kind)
            for words in (each for each in parts_of(kind) if get_origin(each) is Literal):
                yield from (f"{field} may be {word}" for word in get_args(words))


def test_what_an_export_holds_keeps_its_names_and_defaults():
    listed, found = set(LISTED.read_text().splitlines()), set(stored_fields())
    assert listed - found == set(), "this needs a new format, and a migration"
    owners = {each.partition(".")[0] for each in listed}
    required = {e for e in found - listed if e.endswith("required") and e.split(".")[0] in owners}
    assert required == set(), "a new field needs a default"
    assert found - listed == set(), f"run {Path(__file__).name} to list these"


if __name__ == "__main__":
    LISTED.write_text("".join(f"{each}\n" for each in sorted(stored_fields())))
