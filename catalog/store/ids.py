"""Ids are hashes of names, so they are the same in every catalog and fit in an index."""

from functools import lru_cache

from ...loaders.records import Name, digest

# An index key holds about 8 kB. Names of any length are indexed by this many characters.
INDEXED_LENGTH = 1000


@lru_cache(8192)
def name_id(name: Name) -> str:
    """A dataset's id is that of its preferred name, so the ids of its other names resolve too."""
    return "d" + digest(*name)


def column_id(dataset: str, column: str) -> str:
    return f"{dataset}.{_column_digest(column)}"


@lru_cache(8192)
def _column_digest(column: str) -> str:
    return digest(column)[:12]


def dataset_of(node: str) -> str:
    """The dataset's id, given its own or one of its columns'."""
    return node.partition(".")[0]


def is_column(node: str) -> bool:
    return "." in node


def is_name(subject: str) -> bool:
    """Whether statements with this subject are about a dataset, under one of its names."""
    return subject.startswith("d")


def is_job(key: str) -> bool:
    return key.startswith("j")


def is_script(subject: str) -> bool:
    return subject.startswith("s")


@lru_cache(8192)
def job_id(job: Name) -> str:
    return "j" + digest(*job)


def script_key(job: str) -> str:
    """The subject of a job's scripts, given its id. They are large, and seldom wanted with it."""
    return "s" + job[1:]


def script_job(subject: str) -> str:
    """For the subject of scripts, their job's id. Any other stays as it is."""
    return "j" + subject[1:] if is_script(subject) else subject


def run_key(job: Name, run: str) -> str:
    """Two jobs may both call a run `17`, so a run is known by its job too."""
    return "r" + digest(*job, run)
