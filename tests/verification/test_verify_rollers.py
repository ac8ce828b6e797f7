"""Rollers and tallies of rolls, and the binomial test that judges them."""

from collections import Counter
from fractions import Fraction
from math import comb
from random import Random

import numpy
import pytest

import exactdice as xd
from exactdice.verification.binomial_test import p_value

D4S = dict(zip(range(2, 9), [1, 2, 3, 4, 3, 2, 1]))


def test_rollers():
    random = Random(5)
    assert xd.verify(lambda n: sum(random.randint(1, 6) for _ in range(n)), "n d6", n=[1, 3], trials=5000).ok
    assert not xd.verify(lambda: random.randrange(16) % 6 + 1, "d6", trials=20000).ok
    assert xd.verify(Counter(random.choice("ab") for _ in range(999)), "d{'a', 'b'}").ok
    rolls = iter([1, 2, 7, 3])
    report = xd.verify(lambda: next(rolls), "d6", trials=10**6)
    assert ([row.outcome for row in report.failures], next(rolls)) == ([7], 3)


def test_false_alarms_stay_below_alpha():
    tallies = numpy.random.default_rng(0).multinomial(400, [ways / 16 for ways in D4S.values()], 200)
    alarms = sum(not xd.verify(Counter(dict(zip(D4S, map(int, tally)))), "2d4", alpha=0.1).ok for tally in tallies)
    assert 0 < alarms <= 26


@pytest.mark.parametrize("hits", [0, 3, 9, 10, 11, 25, 60])
def test_the_binomial_test_against_its_definition(hits):
    terms = [Fraction(comb(60, k) * 5 ** (60 - k), 6**60) for k in range(61)]
    expected = min(1, 2 * min(sum(terms[: hits + 1]), sum(terms[hits:])))
    assert float(p_value(hits, 60, Fraction(1, 6))) == pytest.approx(float(expected), rel=1e-9)
