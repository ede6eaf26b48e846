"""Which revisions of sources stay."""

from collections import defaultdict
from collections.abc import Iterator

from ..facts.standing import PARSED, Revision, standing_revision
from ..ids import is_job, is_name, is_script, script_job
from .inventory import Inventory
from .model import Loss, Policy, Removal
from .runs import Moments


def removals(found: Inventory, policy: Policy, moments: Moments) -> Iterator[Removal]:
    lasting = _lasting(found)
    for source, said in found.revisions.items():
        subjects = {script_job(each) for revision in said.values() for each in revision}
        datasets = [each for each in subjects if is_name(each)]
        places = {
            found.namespace(each) for each in datasets or subjects if is_name(each) or is_job(each)
        }
        if len(said) < 2 or not all(map(policy.covers, (places - {None}) or {None})):
            continue
        revisions = sorted(said)
        times = set().union(*map(moments.of, datasets))
        kept = _kept(revisions, policy, found.now, times, lasting[source])
        # Scripts apply in the order in which their files first came.
        if not source.startswith(PARSED) and any(is_script(e) for r in said.values() for e in r):
            kept = _kept(revisions, policy, found.now, times, {revisions[0].ingest, *kept})
        found_here: dict[int, Removal] = {}
        following = revisions[-1]
        for revision in reversed(revisions):
            if revision.ingest in kept:
                following = revision
                continue
            statements = found.said.get((source, revision.ingest), ())
            removal = found_here.setdefault(
                revision.ingest,
                Removal(
                    "revision",
                    [revision.ingest],
                    source=source,
                    subjects=found.subjects(statements),
                ),
            )
            removal.sealed.add(following.ingest)
            removal.losses += (
                Loss(e, revision.at, following.at) for e in subjects if is_name(e) or is_job(e)
            )
        yield from found_here.values()


def _kept(
    revisions: list[Revision], policy: Policy, now: int, moments: set[int], ingests: set[int]
) -> set[int]:
    """The ingests whose revisions stay, with `ingests` among them."""
    recent = policy.recent([(each.at, each.at) for each in revisions], now)
    floor = min(now, *recent, now if policy.cutoff is None else policy.cutoff)
    first = standing_revision(revisions, floor) or revisions[0]
    standing = {standing_revision(revisions, at) for at in moments if at < first.at}
    kept = {each.ingest for each in revisions if each.at >= first.at or each in standing}
    kept |= {*ingests, max(each.ingest for each in revisions)}
    # A content counts from when it came. If it came twice, something must stay between the two.
    while True:
        left = [each for each in revisions if each.ingest in kept]
        wanted = (each for each in (first, *standing) if each)
        blurred = [each for each in wanted if standing_revision(left, each.at) != each]
        if not blurred:
            return kept
        kept.add(max(e for e in revisions if e < min(blurred) and e.ingest not in kept).ingest)


def _lasting(found: Inventory) -> dict[str, set[int]]:
    """By source, the last ingest to state each alias, and to speak of each name that has one.

    An alias holds for all time, for as long as anything is stored of its names.
    """
    latest: dict[tuple[str, str], int] = {}
    for (source, ingest), statements in found.said.items():
        for key in statements:
            kind, subject, _ = found.statements[key]
            if kind == "alias" or len(found.spellings.get(found.dataset(subject), ())) > 1:
                which = source, key if kind == "alias" else subject
                latest[which] = max(ingest, latest.get(which, 0))
    lasting = defaultdict(set)
    for (source, _), ingest in latest.items():
        lasting[source].add(ingest)
    return lasting
