"""The name of the dataset that a file is, whichever job reads or writes it."""

from pathlib import Path


def file_dataset(path: Path, root: Path) -> str:
    """Its path from the root, or outside that its whole path. Both are given resolved.

    Only `.csv` is left off, so that `x.csv` and the `x.parquet` made from it are two datasets.
    """
    path = path.relative_to(root) if path.is_relative_to(root) else path
    return (path.with_suffix("") if path.suffix.lower() == ".csv" else path).as_posix()
