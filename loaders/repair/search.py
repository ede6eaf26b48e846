"""Find keys, foreign keys, and column and row lineage, given only tables."""

from collections.abc import Callable, Sequence
from itertools import permutations

from . import anchors, changes, proposals, references
from .derivations import LEAST_CONFIDENCE, WHOLE, Context, Derivation, derive, has_roles, may_feed
from .direction import direction, nearest, oriented, with_unions
from .keys import find_key
from .model import Findings, FoundKey, Input
from .naming import is_key_name
from .overlap import Overlap
from .profiles import Profile, Table, profile
from .references import Keys, Reference

Progress = Callable[[str], None]


def search(inputs: Sequence[Input], progress: Progress) -> Findings:
    """All that the tables tell of where they came from. `progress` is told of each step."""
    tables = []
    for position, given in enumerate(inputs):
        progress(f"Profiling {given.name.name} ({position + 1} of {len(inputs)})")
        tables.append(profile(position, given))
    progress("Finding keys and foreign keys")
    overlap = Overlap.of_values(tables)
    keys = {table.position: find_key(table) for table in tables}
    candidates = references.candidates(tables, keys, overlap)
    context = _context(tables, references.choose(candidates))
    compared = _compared(tables)
    finder = changes.Finder(compared, [table for table in compared if table.input.role != "source"])
    derivations, notes = nearest(_derivations(compared, overlap, finder, context, progress))
    derivations = with_unions(derivations)
    if finder.skipped:
        notes.append(
            f"{finder.skipped:,} pairs of similar columns were not tested for changed values. "
            "To test more of them, name fewer tables, or say which are sources and targets."
        )
    copies = _copies_aside(tables, candidates, overlap, context)
    foreign = _foreign_keys(candidates, [*derivations, *copies])
    return _findings(tables, keys, foreign, derivations, notes)


def _compared(tables: Sequence[Table]) -> Sequence[Table]:
    """Where both sources and targets are named, the other tables serve only for foreign keys."""
    named = [table for table in tables if table.input.role]
    return named if len({table.input.role for table in named}) == 2 else tables


def _copies_aside(
    tables: Sequence[Table], candidates: Sequence[Reference], overlap: Overlap, context: Context
) -> list[Derivation]:
    """Copies between tables that their roles keep apart, which would pass for foreign keys."""
    compared = _compared(tables)
    pairs = dict.fromkeys(
        (tables[each.parent[0].table], tables[each.child[0].table])
        for each in candidates
        if each.one_to_one and each.confidence >= LEAST_CONFIDENCE
    )
    found = (
        derive(parent, child, anchors.shared_values(parent, child, overlap), context)
        for parent, child in pairs
        if parent is not child
        and not (parent in compared and child in compared and may_feed(parent, child))
    )
    return [each for each in found if each]


def _context(tables: Sequence[Table], foreign: Sequence[Reference]) -> Context:
    def ends(some: Sequence[Reference]) -> set[anchors.Ends]:
        return {pair for each in some for pair in zip(each.parent, each.child, strict=True)}

    def looked_up(each: Reference) -> bool:
        """A name or a title that a join brought to a given target only looks like a foreign key."""
        parent, child = (tables[end[0].table] for end in (each.parent, each.child))
        keyed = each.known_by != "values" or any(is_key_name(c) or c.counter for c in each.parent)
        return not keyed and not each.one_to_one and has_roles(parent, child)

    likely = [r for r in foreign if r.confidence >= LEAST_CONFIDENCE and not looked_up(r)]
    tried = sum(len(a.columns) * len(b.columns) for a, b in permutations(tables, 2))
    one_to_one = [each for each in likely if each.one_to_one]
    return Context(max(tried, 1), ends(likely), ends(one_to_one))


def _derivations(
    tables: Sequence[Table],
    overlap: Overlap,
    finder: changes.Finder,
    context: Context,
    progress: Progress,
) -> list[Derivation]:
    """Equal values first. Changed values cost more, and are sought for what is left."""
    found: dict[tuple[Table, Table], Derivation] = {}
    for done, target in enumerate(tables, 1):
        progress(f"Comparing {target.name} ({done} of {len(tables)})")
        for source in (table for table in tables if may_feed(table, target)):
            links = anchors.shared_values(source, target, overlap)
            if each := derive(source, target, links, context):
                found[source, target] = each

    explained = {child for _, child in context.referring}
    settled = set[frozenset[Table]]()

    def note(each: Derivation) -> None:
        if each.sure and each.pairing.covered >= WHOLE:
            explained.update(link.target for link in each.sure_links)
            if each.pairing.matched >= each.target.rows / 2:
                settled.add(frozenset((each.source, each.target)))

    for each in found.values():
        note(each)
    for done, target in enumerate(sorted(tables, key=_latest_first), 1):
        progress(f"Seeking changed values in {target.name} ({done} of {len(tables)})")
        sources = [t for t in tables if may_feed(t, target) and {t, target} not in settled]
        for source, links in finder.links(sources, target, explained).items():
            links += anchors.shared_values(source, target, overlap)
            if each := derive(source, target, links, context, found.get((source, target))):
                found[source, target] = each
                note(each)

    either_way: dict[frozenset[Table], list[Derivation]] = {}
    for pair, each in found.items():
        either_way.setdefault(frozenset(pair), []).append(each)
    chosen = map(oriented, either_way.values())
    return sorted(chosen, key=lambda d: (d.target.position, -d.confidence, d.source.position))


def _latest_first(table: Table) -> tuple[int, ...]:
    return -(table.input.written or 0), table.rows, -table.position


def _foreign_keys(
    candidates: Sequence[Reference], derivations: Sequence[Derivation]
) -> list[Reference]:
    """A key that was copied along with its rows refers to nothing."""
    sure = [each for each in derivations if each.sure]
    copied = {link.ends for each in sure for link in each.sure_links}
    related = {frozenset(ends) for ends in copied}

    def is_copy(each: Reference) -> bool:
        pairs = zip(each.parent, each.child, strict=True)
        return each.known_by != "metadata" and all(frozenset(pair) in related for pair in pairs)

    derived = frozenset(each.target.position for each in sure)
    chosen = references.choose([each for each in candidates if not is_copy(each)], derived)
    chosen = [each for each in chosen if each.confidence >= LEAST_CONFIDENCE]
    return sorted(chosen, key=lambda r: (r.child[0].table, [c.position for c in r.child]))


def _findings(
    tables: Sequence[Table],
    keys: Keys,
    foreign: Sequence[Reference],
    derivations: Sequence[Derivation],
    notes: list[str],
) -> Findings:
    found_keys, key_columns = [], set[Profile]()
    for table in tables:
        if key := keys[table.position]:
            key_columns.update(key.columns)
            found_keys.append(
                FoundKey(table.input.name, proposals.names(key.columns), key.known_by)
            )
        notes += proposals.without_source(table, derivations)
        if not table.rows:
            notes.append(f"{table.name} has no rows, so its values tell nothing.")
    for each in derivations:
        way = direction(each)
        if each.sure and not way.known:
            pair = f"{each.source.name} and {each.target.name}"
            notes.append(f"The direction between {pair} cannot be known: {way.why}.")
    children = {column for each in foreign if each.sure for column in each.child}
    return Findings(
        tuple(found_keys),
        tuple(proposals.foreign_key(each, tables) for each in foreign),
        tuple(c for each in derivations for c in proposals.columns(each, key_columns, children)),
        tuple(proposals.rows(each) for each in derivations),
        tuple(notes),
    )
