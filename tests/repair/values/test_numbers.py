"""Numbers under a selection and a line: found exactly, or not claimed."""

import json

import numpy as np
import pytest
from headwater.loaders.repair.values import NumberColumn, Pair, match_numbers
from headwater.loaders.repair.values.shapes import ks_statistic
from repair.values.samples import NUMBERS, PAPER
from scipy.stats import ks_2samp

pytestmark = pytest.mark.filterwarnings("error")


def drawn(kind, rows=4000, kept=500, seed=1):
    random = np.random.default_rng(seed)
    source = NUMBERS[kind](random, rows)
    return source, random.choice(source, kept, replace=False)


def line(match):
    return match.evidence["a"], match.evidence["b"]


def confidence(source, target, **options):
    match = match_numbers(source, target, **options)
    return match.confidence if match else 0


@pytest.mark.parametrize("rows", [10_000, 5_000, 2_000])
@pytest.mark.parametrize("kind", PAPER)
def test_the_papers_table_is_right_to_six_digits(kind, rows):
    source, sample = drawn(kind, rows, 1000)
    assert line(match_numbers(source, 10 * sample + 50)) == pytest.approx((10, 50), rel=1e-7)


@pytest.mark.parametrize("kind", [*PAPER, "sparse integers", "prices", "squares"])
def test_the_source_beats_fifty_decoys_or_the_match_says_it_cannot_tell(kind):
    source, sample = drawn(kind)
    target = NumberColumn(10 * sample + 50)
    match = match_numbers(source, target, tried=51)
    decoys = [confidence(drawn(kind, seed=2 + n)[0], target, tried=51) for n in range(50)]
    assert max(decoys) < 0.8
    if kind in ("discrete", "squares"):
        assert match.confidence < 0.8
        assert "cannot tell" in match.evidence["note"]
    else:
        assert match.confidence > 0.99


def middle(x):
    return x[(x > np.quantile(x, 0.3)) & (x < np.quantile(x, 0.8))]


CASES = {
    "copy": (lambda x, sample: sample, 1, 0),
    "rounded copy": (lambda x, sample: sample.round(2), 1, 0),
    "falling": (lambda x, sample: -2.5 * sample + 7, -2.5, 7),
    "long digits": (lambda x, sample: np.pi * sample - np.e, np.pi, -np.e),
    "rounded": (lambda x, sample: (1.37 * sample + 3).round(2), 1.37, 3),
    "falling and rounded": (lambda x, sample: (32 - 1.8 * sample).round(2), -1.8, 32),
    "every row, coarsely rounded": (lambda x, sample: (1.1 * x).round(), 1.1, 0),
    "a range": (lambda x, sample: (1.37 * middle(x)).round(1), 1.37, 0),
    "a sample of a range": (lambda x, sample: 3 * middle(sample) + 1, 3, 1),
    "a rounded sample of the top": (lambda x, s: (13.7 * s[s > np.median(s)]).round(2), 13.7, 0),
    "repeated by a join": (lambda x, sample: np.repeat(2 * sample, 11), 2, 0),
    "with strangers": (lambda x, sample: np.append(2 * sample, [-1e7 / 3, 1e7 / 3]), 2, 0),
    "with gaps": (lambda x, sample: np.append(2 * sample, [np.nan, np.inf, -np.inf]), 2, 0),
    "in single precision": (lambda x, sample: (1.25 * sample + 3).astype(np.float32), 1.25, 3),
}


@pytest.mark.parametrize("kind", ["uniform", "normal", "skewed"])
@pytest.mark.parametrize("case", CASES)
def test_a_line_is_found(kind, case):
    make, a, b = CASES[case]
    source, sample = drawn(kind, 2000, 600)
    match = match_numbers(source, make(source, sample), tried=10_000)
    assert line(match) == pytest.approx((a, b), rel=1e-6, abs=1e-6)
    assert match.confidence > 0.95
    assert json.loads(json.dumps(match.evidence, allow_nan=False)) == match.evidence


def test_unrelated_columns_are_never_convincing():
    random = np.random.default_rng(3)
    for rows, kept in ((12, 5), (60, 60), (400, 30), (1500, 300)):
        for kind, make in NUMBERS.items():
            source, other = make(random, rows), make(random, kept)
            stranger = NUMBERS[random.choice(list(NUMBERS))](random, kept)
            for target in (other, 10 * other + 50, (other / 3).round(1), stranger):
                assert confidence(source, target) < 0.8, (kind, rows)


def test_a_rounded_value_pairs_with_every_source_that_rounds_to_it():
    source = np.array([1.01, 1.02, 2.53, 4.68, 7.31, 9.97])
    match = match_numbers(source, np.array([1.0, 2.5, 4.7, 7.3]))
    expected = [(1.0, 1.01), (1.0, 1.02), (2.5, 2.53), (4.7, 4.68), (7.3, 7.31)]
    assert match.pairs == tuple(Pair(*pair, 1.0) for pair in expected)


def test_a_symmetric_source_leaves_the_sign_open():
    half = drawn("uniform", 200, 1)[0]
    source = np.concatenate((half, -half))
    match = match_numbers(source, 3 * source[::3] + 1)
    assert line(match) == (3, 1)
    assert match.confidence <= 0.5
    assert "sign" in match.evidence["note"]


def test_repeats_tell_what_dense_values_cannot():
    source, sample = drawn("discrete")
    assert confidence(source, 5 - 2 * sample) < 0.1
    whole = match_numbers(source, 5 - 2 * source)
    assert (line(whole), whole.confidence) == ((-2, 5), 1)


def test_more_pairs_tried_need_more_evidence():
    source, sample = drawn("sparse integers", 1000, 6)
    assert confidence(source, sample) > 0.99
    assert confidence(source, sample, tried=10**16) < 0.5
    assert match_numbers(source, sample, tried=10**16, at_least=0.8) is None


def test_the_statistic_is_scipys():
    first, second = (np.sort(each) for each in drawn("ages"))
    assert ks_statistic(first, second) == pytest.approx(ks_2samp(first, second).statistic)


@pytest.mark.parametrize(
    "values",
    [[], [7] * 9, [0, 1] * 9, [np.nan] * 9, [np.inf, -np.inf] * 9, [1e308, -1e308, 1e307]],
)
def test_columns_that_say_nothing(values):
    useless, useful = np.array(values, dtype=float), drawn("normal")[1]
    for pair in ((useless, useful), (useful, useless), (useless, useless)):
        assert match_numbers(*pair) is None
