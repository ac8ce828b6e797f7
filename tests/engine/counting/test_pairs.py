"""Two pools compared pair by pair, against every roll."""

import operator
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

import exactdice as xd

SIGNS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}


@pytest.mark.parametrize("seed", range(60))
def test_scores_of_pairs_equal_brute_force(seed):
    lot = Random(seed)
    counts = [lot.randint(2, 4) for _ in range(2)]
    dice = [[lot.randint(-1, 4) for _ in range(lot.randint(2, 3))] for _ in range(2)]
    scores = [(lot.randint(-3, 3), lot.choice(list(SIGNS)), rank) for rank in range(min(counts)) for _ in range(2)]
    first, second = (f"{count}d{{{', '.join(map(str, faces))}}}" for count, faces in zip(counts, dice))
    summands = [f"({worth}) * (highest(a, {rank + 1}) {sign} highest(b, {rank + 1}))" for worth, sign, rank in scores]
    rolls = [[sorted(roll)[::-1] for roll in product(faces, repeat=count)] for count, faces in zip(counts, dice)]
    ways = Counter(
        sum(worth * SIGNS[sign](a[rank], b[rank]) for worth, sign, rank in scores) for a, b in product(*rolls)
    )
    expected = {score: Fraction(count, ways.total()) for score, count in ways.items()}
    assert dict(xd.distribution(f"a = {first}; b = {second}; {' + '.join(summands)}")) == expected
