"""Texts with small changes pair with their sources, and lookalikes do not convince."""

import json
import random
from collections import defaultdict

import pytest
from headwater.loaders.repair.values import TextColumn, match_texts
from repair.values.samples import TEXTS, changed, names, typo

pytestmark = pytest.mark.filterwarnings("error")
CROWD = names(random.Random(0), 200)


def sources(match):
    found = defaultdict(set)
    for pair in match.pairs:
        found[pair.target].add(pair.source)
    return found


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        (["John Smith"], "J. Smith", {"John Smith"}),
        (["John Smith"], "John S.", {"John Smith"}),
        (["John Smith"], "Smith, J.", {"John Smith"}),
        (["John Smith"], "SMITH John", {"John Smith"}),
        (["John Smith"], "Smiht, John", {"John Smith"}),
        (["John Smith"], "John T. Smythe", {"John Smith"}),
        (["John Tom Smith"], "J. T. Smith", {"John Tom Smith"}),
        (["Zoë O'Neill"], "ZOE ONEILL", {"Zoë O'Neill"}),
        (["Анна Петрова"], "Анна Петорва", {"Анна Петрова"}),
        (["John Smith", "Jane Smith"], "J. Smith", {"John Smith", "Jane Smith"}),
        (["John A. Smith", "John B. Smith"], "John B. Smyth", {"John B. Smith"}),
        (["Mary Jones", "Mark Jones"], "Mar Jones", {"Mary Jones", "Mark Jones"}),
        (["Ann-Lee", "Ann Lee"], "Ann Lee", {"Ann Lee"}),
        (["John Smith"], "Peter Quill", set()),
        (["John Smith"], "P. Smith", set()),
        (["Lena Marks", "Nina Parks"], "Nina Marks", {"Nina Parks"}),
        (["Lena Marks", "Nina Quill"], "Nina Marks", set()),
    ],
)
def test_one_name(source, target, expected):
    assert sources(match_texts([*CROWD, *source], [*CROWD[:60], target]))[target] == expected


@pytest.mark.parametrize("strangers", [0, 100])
def test_precision_and_recall_on_ten_thousand_names(strangers):
    draw = random.Random(1)
    people = names(draw, 10_000 + strangers)
    source = people[:10_000]
    truth = {changed(draw, name): name for name in draw.sample(source, 1000)}
    match = match_texts(source, [*truth, *people[10_000:]], tried=10_000)
    found = sources(match)
    sure = [target for target, each in found.items() if len(each) == 1]
    right = sum(found[target] == {truth.get(target)} for target in sure)
    tied = sum(len(each) > 1 and truth.get(target) in each for target, each in found.items())
    assert (match.method, match.confidence > 0.95) == ("edits", True)
    assert right / len(sure) >= 0.98
    assert right / (len(truth) - tied) >= 0.95
    assert tied < 100
    assert json.loads(json.dumps(match.evidence)) == match.evidence


def test_a_column_turned_around_and_mistyped():
    draw = random.Random(2)
    truth = {typo(draw, " ".join(name.split()[::-1])): {name} for name in CROWD[:80]}
    found = sources(match_texts(CROWD, list(truth)))
    assert sum(found[target] == truth[target] for target in truth) >= 76


@pytest.mark.parametrize("method", ["auto", "symbols"])
def test_the_symbols_are_named(method):
    phones = TEXTS["phones"](random.Random(3), 500)
    truth = {f"({each[:3]}) {each[4:].replace('-', '')}": {each} for each in phones[:90]}
    match = match_texts(phones, list(truth), method=method)
    assert (match.method, match.confidence, sources(match)) == ("symbols", 1, truth)
    assert (match.evidence["inserted"], match.evidence["deleted"]) == ([" ", "(", ")"], ["-"])


def test_every_way_of_searching_gives_the_same_match():
    draw = random.Random(4)
    target = [changed(draw, name) for name in CROWD[:60]]
    first, *others = (match_texts(CROWD, target, method=m) for m in ("scan", "ngrams", "mtree"))
    assert [*others, match_texts(CROWD, target)] == [first] * 3


@pytest.mark.parametrize("kind", TEXTS)
def test_independent_lists_from_one_population_are_never_convincing(kind):
    draw, make = random.Random(kind), TEXTS[kind]
    for size, kept in ((40, 12), (150, 150), (700, 60)):
        source, other = TextColumn(make(draw, size)), make(draw, size)[:kept]
        for target in (other, [typo(draw, each) for each in other], [f"{e}." for e in other]):
            assert match_texts(source, target, at_least=0.8) is None


def test_running_codes_pair_but_prove_nothing():
    match = match_texts([f"C{n:05}" for n in range(900)], [f"C-{n:05}" for n in range(0, 900, 7)])
    assert sources(match)["C-00007"] == {"C00007"}
    assert match.confidence < 0.1
    assert "cannot tell" in match.evidence["note"]


@pytest.mark.parametrize("values", [[], ["same"] * 9, ["", " ", "-", "\0"], [None, float("nan")]])
def test_columns_that_say_nothing(values):
    for pair in ((values, CROWD), (CROWD, values), (values, values)):
        assert match_texts(*pair) is None


def test_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="Choose from auto, symbols, edits"):
        match_texts(CROWD, CROWD, method="fuzzy")
