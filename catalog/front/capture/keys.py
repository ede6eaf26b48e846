"""Each captured table's key. The job has run by now, so a mistake is a warning and no error."""

from collections.abc import Mapping, Sequence

from ....loaders.capture.model import CapturedTable
from ....loaders.errors import quoted, suggest
from ....loaders.records import Name
from ...store.rows.reading import RowReader
from ...store.view.reader import View
from .headers import Headers

Keys = dict[Name, tuple[str, ...]]


def chosen_keys(
    view: View,
    tables: Sequence[CapturedTable],
    given: Mapping[str, tuple[str, ...]],
    withheld: Mapping[Name, frozenset[str]],
) -> tuple[Keys, list[str]]:
    """The one that was given, else its primary key, else the key that its stored rows have."""
    headers, rows = Headers(tables), RowReader(view)
    keys, warnings = _given(headers, given)
    for table in (each for each in tables if each.dataset not in keys):
        name = table.dataset
        stored = rows.state(view.names.dataset(name)).batches
        wanted = table.key or (stored[-1].key if stored else ())
        key = tuple(filter(None, (headers.spelt(name, each) for each in wanted)))
        if secret := sorted(withheld[name].intersection(key)):
            warnings.append(
                f"{quoted(secret[0])} is left out of {name.name}, so it is not used as the key. "
                "The rows go by position, unless --key says otherwise."
            )
        keys[name] = key if len(key) == len(wanted) and not secret else ()
    return keys, warnings


def _given(headers: Headers, given: Mapping[str, tuple[str, ...]]) -> tuple[Keys, list[str]]:
    keys, warnings = {}, []
    for text, columns in given.items():
        if not (named := headers.named(text)):
            hint = suggest(text, (each.name.rpartition(".")[2] for each in headers), noun="tables")
            warnings.append(f"--key: this run has no table {quoted(text)}.{hint}")
        for name in named:
            if missing := [each for each in columns if not headers.spelt(name, each)]:
                hint = suggest(missing[0], headers[name], noun="columns")
                warnings.append(f"--key: {name.name} has no {quoted(missing[0])}.{hint}")
            else:
                keys[name] = tuple(headers.spelt(name, each) or each for each in columns)
    return keys, warnings
