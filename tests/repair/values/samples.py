"""Seeded columns of numbers and of text."""

import random
import string
from datetime import date, timedelta

import numpy as np

PAPER = {
    "uniform": lambda r, n: r.uniform(0, 100, n),
    "normal": lambda r, n: r.normal(50, 10, n),
    "discrete": lambda r, n: r.integers(0, 100, n).astype(float),
}
NUMBERS = PAPER | {
    "sparse integers": lambda r, n: r.integers(0, 10**6, n).astype(float),
    "half-full integers": lambda r, n: r.integers(0, n, n).astype(float),
    "skewed": lambda r, n: r.lognormal(3, 1.5, n),
    "prices": lambda r, n: r.lognormal(4, 1, n).round(2),
    "shelf prices": lambda r, n: r.integers(1, 60, n) + r.choice([0.49, 0.95, 0.99], n),
    "keys": lambda r, n: np.arange(n) + float(r.integers(1, 1000)),
    "counts": lambda r, n: r.poisson(6, n).astype(float),
    "ages": lambda r, n: r.normal(40, 12, n).round(),
    "thirds": lambda r, n: r.integers(0, 300, n) / 3,
    "squares": lambda r, n: r.integers(0, 40, n) ** 2.0,
    "powers": lambda r, n: 2.0 ** r.integers(0, 12, n),
    "days": lambda r, n: 20240000.0 + 100 * r.integers(1, 13, n) + r.integers(1, 29, n),
    "office hours": lambda r, n: 86400.0 * r.integers(0, 20, n) + 3600 * r.integers(9, 17, n),
    "mostly zero": lambda r, n: r.exponential(100, n).round(1) * (r.random(n) < 0.2),
    "singles": lambda r, n: r.normal(1000, 1, n).astype(np.float32).astype(float),
}


def words(count, seed, syllables=(2, 3)):
    draw, made = random.Random(seed), {}
    onsets = [*"bcdfghjklmnprstvwz", "br", "ch", "st", "th", "gr"]
    while len(made) < count:
        parts = (draw.choice(onsets) + draw.choice("aeiou") for _ in range(draw.choice(syllables)))
        made[("".join(parts) + draw.choice(["", "n", "r", "s", "ll"])).title()] = None
    return list(made)


FIRST, LAST, TOWNS = words(300, 1, (2,)), words(1000, 2), words(3000, 3)


def names(draw, count, first=FIRST, last=LAST):
    return distinct(lambda: f"{draw.choice(first)} {draw.choice(last)}", count)


def distinct(make, count):
    made = {}
    while len(made) < count:
        made[make()] = None
    return list(made)


def typo(draw, text):
    at, letter = draw.randrange(1, len(text) - 1), draw.choice(string.ascii_lowercase)
    return draw.choice(
        [
            text[:at] + text[at + 1 :],
            text[:at] + letter + text[at:],
            text[:at] + letter + text[at + 1 :],
            text[:at] + text[at + 1] + text[at] + text[at + 2 :],
        ]
    )


def changed(draw, name):
    first, last = name.split()
    return draw.choice(
        [
            typo(draw, name),
            typo(draw, typo(draw, name)),
            f"{first[0]}. {last}",
            f"{first} {draw.choice(string.ascii_uppercase)}. {last}",
            f"{last}, {first}",
            f"{first}-{last}.",
            name.upper(),
        ]
    )


def _day(draw, days):
    return str(date(2020, 1, 1) + timedelta(draw.randrange(days)))


TEXTS = {
    "names": names,
    "common names": lambda d, n: names(d, n, FIRST[:40], LAST[: n // 20 + 10]),
    "changed names": lambda d, n: [changed(d, each) for each in names(d, n)],
    "towns": lambda d, n: d.sample(TOWNS, n),
    "dense codes": lambda d, n: [f"C{each:05}" for each in d.sample(range(100, 111 + n), n)],
    "sparse codes": lambda d, n: [f"C-{each:05}" for each in d.sample(range(10**5), n)],
    "running codes": lambda d, n: [f"Customer#{each}" for each in range(1, n + 1)],
    "dates": lambda d, n: distinct(lambda: _day(d, n + n // 10), n),
    "times": lambda d, n: distinct(lambda: f"{_day(d, 90)} {d.randrange(24):02}:00:00", n),
    "phones": lambda d, n: [f"555-{d.randrange(999):03}-{d.randrange(9999):04}" for _ in range(n)],
    "emails": lambda d, n: [f"{each.replace(' ', '.')}@example.com" for each in names(d, n)],
    "streets": lambda d, n: distinct(lambda: f"{d.randrange(99)} {d.choice(TOWNS[:40])} Road", n),
    "sentences": lambda d, n: [" ".join(d.choices(TOWNS[:30], k=6)) for _ in range(n)],
    "hashes": lambda d, n: [f"{d.getrandbits(64):016x}" for _ in range(n)],
    "countries": lambda d, n: d.choices(TOWNS[:25], k=n),
}
