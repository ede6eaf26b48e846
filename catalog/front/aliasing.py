"""Which two names an `alias` call means."""

from ...loaders.errors import InputError, NotFoundError, looks_misspelt, quoted
from ...loaders.records import Name
from ..questions.lookup import Scope, find_name
from ..store.facts.aliases import Pair
from ..store.ids import name_id
from ..store.view.reader import View
from .session import checked


def choose_pair(view: View, other: str, preferred: str, scope: Scope) -> Pair:
    """One of the two may be a name that nothing has used yet. It takes the other's namespace."""
    loose = Scope(preferred=scope.preferred)
    found: dict[str, Name] = {}
    missing: dict[str, NotFoundError] = {}
    for text in (other, preferred):
        try:
            found[text] = find_name(view, text, loose)
        except NotFoundError as error:
            missing[text] = error
    if not found:
        raise missing[other]
    known = next(iter(found.values()))
    for text, error in missing.items():
        name = found[text] = Name(scope.namespace or known.namespace, checked("dataset", text))
        rivals = [each for each in view.names.resembling(text) if each != known]
        is_new = not view.names.spellings(name_id(name))
        if is_new and any(looks_misspelt(text, each.name) for each in rivals):
            raise error
    if found[other] == found[preferred]:
        raise InputError(
            f"Both names mean {quoted(f'{known.namespace}/{known.name}')}. "
            "Write each as NAMESPACE/NAME to tell them apart."
        )
    return found[other], found[preferred]
