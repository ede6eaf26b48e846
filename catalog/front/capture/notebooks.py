"""`Catalog.capture`: following pandas inside a `with` block."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ....loaders.capture.frames import Watch, capturing
from ..receipts import RunReceipt
from ..session import Session, Texts, checked, texts
from .options import CaptureOptions
from .storing import begun, record_failure, store_frames

if TYPE_CHECKING:
    from pandas import DataFrame, Series

F = TypeVar("F", "DataFrame", "Series")

_log = logging.getLogger("headwater")


class CaptureBlock:
    """One run of a job. `receipt` says what was stored, once the block has ended."""

    receipt: RunReceipt | None = None

    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    def source(self, dataset: str, frame: F, *, key: Texts = ()) -> F:
        """Say that a frame which was made before the block holds this dataset's rows."""
        self._watch.source(frame, checked("dataset", dataset), texts(key))
        return frame

    def output(self, dataset: str, frame: F, *, key: Texts = ()) -> F:
        """Store a frame as a dataset, although it is written to no file or table."""
        self._watch.output(frame, checked("dataset", dataset), texts(key))
        return frame


@contextmanager
def capture_block(session: Session, job: str, options: CaptureOptions) -> Iterator[CaptureBlock]:
    run = begun(session.name("job", job, options.namespace), options.run)
    session.db  # noqa: B018  (the work is not begun if its lineage could not be stored)
    with capturing(run.job.namespace, root=session.project.root or Path.cwd()) as watch:
        block = CaptureBlock(watch)
        try:
            yield block
        except BaseException as error:
            record_failure(session, run, error, options)
            raise
    block.receipt = store_frames(session, watch.finish(), run, options)
    for warning in block.receipt["warnings"]:
        _log.warning(warning)
