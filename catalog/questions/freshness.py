"""Whether a dataset is behind what it is made from."""

from collections.abc import Iterable

from ..store.view.links import Links
from ..store.view.model import DatasetInfo


def newer_inputs(links: Links, datasets: Iterable[DatasetInfo]) -> dict[str, list[DatasetInfo]]:
    """For each dataset that has any, the inputs that another run has written since it was."""
    written = {each.id: each.updated for each in datasets if each.updated and not each.dropped}
    sources = {
        key: {link.far for link in around.up if link.far and link.far != key}
        for key, around in links.around(written).items()
    }
    inputs = links.view.datasets({source for each in sources.values() for source in each})
    found: dict[str, list[DatasetInfo]] = {}
    for key, ids in sources.items():
        at, job, run = written[key]
        for source in map(inputs.__getitem__, ids):
            then = source.updated
            if then and then.at > at and (then.job, then.run) != (job, run) and not source.dropped:
                found.setdefault(key, []).append(source)
    return {key: sorted(each, key=lambda source: source.name) for key, each in found.items()}
