"""From what a user typed to the dataset, column, job or rows that it means."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...loaders.errors import InputError, NotFoundError, quoted, suggest
from ...loaders.formats.rows import MAX_KEY_LENGTH, key_as_stored
from ...loaders.naming import canonical, ignores_case, job_name, split_partition
from ...loaders.records import Name, Run
from ...loaders.times import format_time
from ..store.facts.horizons import horizons_of, latest_horizon
from ..store.facts.standing import LATEST
from ..store.ids import INDEXED_LENGTH, job_id, name_id
from ..store.names import Names
from ..store.rows.keys import RowRef
from ..store.rows.loads import Load, State
from ..store.rows.reading import RowReader
from ..store.view.model import ColumnInfo, DatasetInfo, JobInfo
from ..store.view.reader import View


@dataclass(frozen=True)
class Scope:
    """Where names are looked for. A namespace that is only `preferred` settles ties."""

    namespace: str | None = None
    preferred: str | None = None

    def admits(self, name: Name) -> bool:
        return self.namespace in (None, name.namespace)

    def narrow(self, names: Sequence[Name]) -> Sequence[Name]:
        return [name for name in names if name.namespace == self.preferred] or names


def find_name(view: View, text: str, scope: Scope, *, ever: bool = False) -> Name:
    """The dataset's name that `text` is: in full, as an id, as NAMESPACE/NAME, or as a tail.

    Failing those, it may be a URL, another spelling, or the path of a partition. With `ever`, the
    dataset need not exist at the view's time.
    """
    names = view.names
    for candidates in _readings(names, text, scope):
        names.load(map(name_id, candidates))
        ids = set(map(names.dataset, candidates))
        existing = ids if ever else view.datasets(ids)
        found = scope.narrow([name for name in candidates if names.dataset(name) in existing])
        if len(set(map(names.dataset, found))) > 1:
            cure = ", or give --namespace" if len({name.namespace for name in found}) > 1 else ""
            raise InputError(f"{quoted(text)} could be {_listed(found)}. Write it so{cure}.")
        if found:
            return found[0]
    raise _no_dataset(view, text, scope, names.ending_in(text))


def _readings(names: Names, text: str, scope: Scope) -> Iterator[list[Name]]:
    """The names that `text` may mean, the surest first."""
    admitted = [name for name in names.ending_in(text) if scope.admits(name)]
    yield [name for name in admitted if name.name == text]
    yield names.with_ids([text[:INDEXED_LENGTH], *map(name_id, _qualified(text))])
    yield [name for name in admitted if name.name.endswith((f".{text}", f"/{text}"))]
    whole = [Name(scope.namespace, text)] if scope.namespace else []
    for namespace, name in _qualified(text):
        if ":" in namespace or namespace in ("file", "dbfs"):
            whole += [Name(namespace, name), Name(namespace, f"/{name}")]
    spellings = {canonical(name): name for name in whole}.values()
    yield sorted({found for name in spellings for found in names.spelled_like(name)})
    yield list(filter(ignores_case, admitted))
    folder = split_partition(Name("file", text))[0].name
    if folder != text:
        for found in _readings(names, folder, scope):
            yield [name for name in found if _has_partitions(name)]


def _has_partitions(name: Name) -> bool:
    return split_partition(Name(name.namespace, "table/key=value"))[1] is not None


def _qualified(text: str) -> list[Name]:
    """Each way to read `text` as NAMESPACE/NAME."""
    slashes = [position for position, character in enumerate(text) if character == "/"][:50]
    return [Name(text[:slash], text[slash + 1 :]) for slash in slashes]


def find_dataset(view: View, text: str, scope: Scope) -> DatasetInfo:
    return view.datasets[view.names.dataset(find_name(view, text, scope))]


def _no_dataset(view: View, text: str, scope: Scope, ending: list[Name]) -> NotFoundError:
    message = f"There is no dataset {quoted(text)}"
    if scope.namespace:
        message += f" in the namespace {quoted(scope.namespace)}"
    if view.at != LATEST:
        message += f" as of {format_time(view.at)}"
        if pruned := _pruned(view, view.at):
            return NotFoundError(f"{message}.{pruned}")
    known = view.names.some()
    if same := [name for name in ending if name.name.endswith(text)]:
        if elsewhere := [name for name in same if not scope.admits(name) and name in known]:
            return NotFoundError(f"{message}. Did you mean {_listed(elsewhere)}?")
        if view.at == LATEST:
            return NotFoundError(f"{message} now, but there was one. Ask with --as-of.")
        return NotFoundError(f"{message}. `headwater ingests` shows when things arrived.")
    if not known:
        return NotFoundError(
            f"{message}: the catalog is empty. Fill it with `headwater ingest` or "
            "`headwater rows load`, or try `headwater demo`."
        )
    full = {name.name for name in known}
    tails = set(map(_tail, full))
    hint = suggest(text, full | tails - {text}) or " `headwater show` lists those that there are."
    return NotFoundError(f"{message}.{hint}")


def _pruned(view: View, at: int = -LATEST) -> str:
    """A sentence to append where something is not found that a prune may have removed."""
    horizon = latest_horizon(view.tx, at)
    if horizon is None:
        return ""
    return f" If it is from before {format_time(horizon)}, it may have been pruned."


def _listed(names: Sequence[Name]) -> str:
    shown = [quoted(f"{name.namespace}/{name.name}") for name in names[:8]]
    return " or ".join(shown) + (f", or {len(names) - 8} others" if len(names) > 8 else "")


def find_column(view: View, dataset: DatasetInfo, text: str) -> list[ColumnInfo]:
    """The column, followed by the fields nested in it."""
    columns = view.columns_of[dataset.id]
    found = [each for each in columns if each.name == text] or [
        each for each in columns if each.name.casefold() == text.strip().casefold()
    ]
    if len(found) != 1:
        hint = suggest(text, (each.name for each in columns), noun="columns")
        raise NotFoundError(
            f"{quoted(dataset.name.name)} has no column {quoted(text)}."
            + (hint or " None of its columns is known: ingest its schema.")
        )
    inside = found[0].name + "."
    nested = (each for each in columns if each.parent or not each.declared)
    return found + [each for each in nested if each.name.startswith(inside)]


def find_job(view: View, text: str, scope: Scope) -> JobInfo:
    """The job that `text` names, in full, as NAMESPACE/NAME, by its file, or by a tail."""
    elsewhere: list[Name] = []
    for candidates, within in _job_readings(view, text, scope):
        jobs = {job.name: job for job in candidates}
        found = within.narrow(sorted(filter(within.admits, jobs)))
        if len(found) > 1:
            cure = "Give --namespace" if len({e.name for e in found}) == 1 else "Write it so"
            raise InputError(f"The job {quoted(text)} could be {_listed(found)}. {cure}.")
        if found:
            return jobs[found[0]]
        elsewhere = elsewhere or sorted(jobs)
    if elsewhere:
        raise NotFoundError(
            f"There is no job {quoted(text)} in {quoted(scope.namespace or '')}. "
            f"Did you mean {_listed(elsewhere)}?"
        )
    labels = view.job_names() - {text}
    hint = suggest(text, labels | set(map(_tail, labels)) - {text})
    raise NotFoundError(
        f"There is no job {quoted(text)}.{hint or suggest(text, labels, noun='jobs')}"
    )


def _job_readings(view: View, text: str, scope: Scope) -> Iterator[tuple[list[JobInfo], Scope]]:
    """The jobs that `text` may mean, the surest first, and where to look among them."""
    stem = text[:-4] if text.lower().endswith(".sql") else text
    spellings = list(dict.fromkeys([text, job_name(text), stem]))
    for spelling in spellings:
        yield view.jobs_named(spelling), scope
        yield list(view.jobs(map(job_id, _qualified(spelling))).values())[:1], Scope()
    labels = view.job_names()
    for spelling in spellings:
        tails = tuple(mark + spelling for mark in "./:")
        yield [job for e in labels if e.endswith(tails) for job in view.jobs_named(e)], scope


def _tail(name: str) -> str:
    return name.replace("/", ".").rpartition(".")[2]


def find_run(view: View, text: str, job: JobInfo | None, scope: Scope) -> Run:
    runs = [e for e in view.runs_named(text) if (e.job == job.name if job else scope.admits(e.job))]
    if not runs:
        raise NotFoundError(
            f"There is no run {quoted(text)}. `headwater show --job JOB` lists a job's runs."
            + _pruned(view)
        )
    if len(runs) > 1:
        jobs = ", ".join(sorted(quoted(each.job.name) for each in runs))
        raise InputError(f"The jobs {jobs} each have a run {quoted(text)}. Choose one with --job.")
    return runs[0]


def find_run_of(view: View, run: str, job: str | None, scope: Scope) -> Run:
    return find_run(view, str(run), None if job is None else find_job(view, job, scope), scope)


def find_version(rows: RowReader, dataset: DatasetInfo, version: str) -> Load:
    found, count = rows.versions(dataset.id, 8, version)
    name = quoted(dataset.name.name)
    if count > 1:
        ids = " or ".join(load.id for load in found)
        raise InputError(f"Aliases gave {name} several versions {version}. Choose {ids}.")
    if not found:
        latest, _ = rows.versions(dataset.id, 1)
        known = f"The latest is {latest[0].version}." if latest else "No rows were loaded into it."
        is_earlier = (
            latest and version.isdecimal() and 0 < float(version) < (latest[0].version or 0)
        )
        if is_earlier and horizons_of(rows.view.tx, rows.view.names.ids(dataset.id)):
            raise NotFoundError(f"Version {version} of {name} has been pruned, or undone. {known}")
        known += "" if version.isdecimal() else _pruned(rows.view)
        raise NotFoundError(f"{name} has no version {quoted(version)}. {known}")
    return found[0]


@dataclass(frozen=True)
class RowChoice:
    """Rows by their key, their values' text or their id. None: not a question about rows."""

    key: str | None = None
    where: Mapping[str, str] | None = None
    row: str | None = None

    def __bool__(self) -> bool:
        return self.key is not None or bool(self.where) or self.row is not None


def find_row(rows: RowReader, text: str) -> RowRef:
    """The row that has this id, or whose cell has, even if a later load has superseded it."""
    parts = re.fullmatch(r"([^:]{1,100}):([0-9]{1,18})(:\w+)?", text)
    if found := parts and rows.at([(parts[1], int(parts[2]))]):
        return found[0]
    when = "" if rows.view.at == LATEST else f" as of {format_time(rows.view.at)}"
    raise NotFoundError(
        f"There is no row with the id {quoted(text)}{when}. `headwater rows list` shows ids."
        + _pruned(rows.view)
    )


def find_rows(
    rows: RowReader, dataset: DatasetInfo, state: State, choice: RowChoice, limit: int
) -> list[RowRef]:
    name = quoted(dataset.name.name)
    if choice.row is not None:
        row = find_row(rows, choice.row)
        if (holder := rows.dataset_of(row)) != dataset.id:
            other = quoted(rows.view.datasets[holder].name.name)
            raise InputError(f"The row {quoted(choice.row)} is in {other}, and not in {name}.")
        return [row]
    if not state.batches and rows.view.at != LATEST:
        raise NotFoundError(f"{name} had no rows as of {format_time(rows.view.at)}.")
    if not state.batches:
        raise NotFoundError(f"{name} has no rows. Load them with `headwater rows load`.")
    key = state.latest.key
    if choice.key is not None:
        stored = key_as_stored(choice.key, len(key))
        if found := len(stored) <= MAX_KEY_LENGTH and rows.with_key(state, stored):
            return found
        problem = f"no row with the key {quoted(choice.key)}"
        cure = f"Its key is {', '.join(key) or 'the position of each row, from 1'}."
    else:
        wanted = stored_columns(rows.view, dataset, state, choice.where or {})
        if found := rows.with_values(state, wanted, limit):
            return found
        tests = " and ".join(f"{column} is {quoted(text)}" for column, text in wanted.items())
        problem, cure = f"no row where {tests}", "Values are compared exactly."
    if rows.versions(dataset.id, 0)[1] > len(state.batches) or state.upserts_after(
        state.batches[0]
    ):
        cure += " For an earlier row, give --version or --as-of."
    raise NotFoundError(f"{name} has {problem}. {cure}")


def stored_columns(
    view: View, dataset: DatasetInfo, state: State, where: Mapping[str, str]
) -> dict[str, str]:
    stored = {column.casefold(): column for batch in state.batches for column in batch.columns}
    for column in where:
        if column.strip().casefold() not in stored:
            known = find_column(view, dataset, column)[0]
            raise InputError(
                f"The values of {quoted(known.name)} were not stored as a column of the rows of "
                f"{quoted(dataset.name.name)}. Choose rows with --key, or by another column."
            )
    return {stored[column.strip().casefold()]: text for column, text in where.items()}
