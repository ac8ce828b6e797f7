"""A threshold that is reached step by step, against the same game with a countdown or its whole series."""

from fractions import Fraction
from math import comb
from random import Random

import pytest

import exactdice as xd
import random_games as games
from exactdice.engine.games import plays


def test_a_long_walk_between_two_walls():
    # Within 400 steps only one wall can be met. By reflection, that is to end on it, or twice to end past it.
    to_one_wall = Fraction(comb(400, 300) + 2 * sum(comb(400, ups) for ups in range(301, 401)), 2**400)
    walk = "def w(x) = if x == 0 or x == 400 then 0 else 1 + w(x + d{-1, 1}); "
    assert xd.probability(walk + "w(200) <= 400") == 2 * to_one_wall


@pytest.mark.parametrize("seed", range(12))
def test_random_games_agree_with_their_series(seed, monkeypatch):
    lot = Random(seed)
    gains = lot.choice([range(1, 4), range(4), [1], [2, 5]])
    rules = games.random_game(lot, most_options=1, gains=gains, leaks=True).text
    questions = [rules + text for text in ("g(0) <= 9", "g(1) == 7", "g(0) + g(1) >= 12", "g(0) > -3")]
    by_series = list(map(xd.probability, questions))
    monkeypatch.setattr(plays, "_SMALL_LOOPS", 0)
    assert list(map(xd.probability, questions)) == by_series


def test_a_threshold_that_no_state_settles_is_refused():
    with pytest.raises(xd.LimitError, match="still grow"):
        xd.probability("def w(t) = if d2 == 1 then 1 else w(t + 1); w(0) <= 1", limit=0.1)
