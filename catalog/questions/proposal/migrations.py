"""Versioned migrations, which run once and in order, so a later one cannot break an earlier."""

import re
from pathlib import PurePosixPath

from ...store.ids import dataset_of
from ...store.view.reader import View
from ..impact.conditions import Altered
from ..impact.retirement import Retirement
from .wording import Wording, last_part

_VERSIONED = re.compile(r"(?:v(\d+(?:[._]\d+)*)(?:__.*)?|(\d+)[_-].*)\.sql", re.IGNORECASE)


class Migrations:
    """`files` are those that make the proposal's alterations."""

    def __init__(self, view: View, files: dict[Altered, str | None]) -> None:
        self._view, self._files = view, files
        self._retirement = Retirement(view)

    def spares(self, job: str, altered: Altered) -> bool:
        """Whether the job has run by the time of the change, and leaves no view that feels it."""
        scripts = [each.script for each in self._view.readings.get(job) or ()]
        # What a star passes on may be due to any of them.
        makers = {self._files[altered]} if altered in self._files else set(self._files.values())
        if not scripts or not all(
            each.target is None and _has_run(each.file, maker)
            for each in scripts
            for maker in makers
        ):
            return False
        if altered.change.kind == "add":
            return True
        view, names = self._view, Wording(scripts).views
        fed = {dataset_of(e.target) for e in view.edges_from[altered.state.node] if e.job_id == job}
        return not any(
            last_part(each.name.name) in names and self._retirement.stands(job, key)
            for key, each in view.datasets(fed).items()
        )


def _has_run(file: str, by: str | None) -> bool:
    first, second = PurePosixPath(file), PurePosixPath(by or "")
    early, late = _version(first.name), _version(second.name)
    return bool(early and late) and first.parent == second.parent and (early < late or file == by)


def _version(name: str) -> tuple[int, ...]:
    found = _VERSIONED.fullmatch(name)
    return tuple(map(int, re.findall(r"\d+", found[1] or found[2]))) if found else ()
