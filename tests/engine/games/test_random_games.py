import os
import re
from random import Random

import pytest

import exactdice as xd
import random_games as games
from exactdice.errors import UndefinedError


def test_chains_agree_with_elimination():
    lot, ended, endless = Random(1), 0, 0
    for _ in range(150):
        game = games.random_game(lot, 1, gains=range(-2, 4))
        found = games.moments_under([options[0] for options in game.options])
        if found is None:
            endless += 1
            with pytest.raises(xd.DiceError, match="never end"):
                xd.mean(game.text + "g(0)")
            continue
        ended += 1
        mean, square = found
        assert (xd.mean(game.text + "g(0)"), xd.variance(game.text + "g(0)")) == (mean, square - mean**2), game.text
    assert ended > 80 and endless > 10


@pytest.mark.parametrize("sign", [1, -1])
def test_running_totals_agree_with_following_every_path(sign):
    lot = Random(2)
    for _ in range(40):
        game = games.random_game(lot, 1, gains=range(1, 4), leaks=True)
        dice = [[face._replace(gain=face.gain or 1) for face in options[0]] for options in game.options]
        signed = [[[face._replace(gain=sign * face.gain) for face in faces]] for faces in dice]
        text = game._replace(options=signed).text
        found = xd.distribution(text + "g(0)")
        expected = [games.chance_of(dice, total) for total in range(14)]
        assert [found[sign * total] for total in range(14)] == expected, text
        assert xd.probability(f"{text} {sign} * g(0) < 14") == sum(expected)


HALF_THE_TIME = [
    "(d2 - 1) * g({})",
    "g({}) * (d4 > 2)",
    "sum((d2 - 1) g({}))",
    "sum(g({}) for i in 2..d2)",
    "sum(repeat(d2 - 1, g({})))",
    "(if d2 == 1 then 0 else g({}))",
]


def test_loops_whose_calls_may_not_be_played():
    lot = Random(5)
    for _ in range(30):
        game = games.random_game(lot, 1, gains=range(1, 4), leaks=True)
        game = game._replace(options=[[[f._replace(gain=f.gain or 1) for f in faces]] for (faces,) in game.options])
        text = re.sub(r"g\((\d)\)", lambda call: lot.choice(HALF_THE_TIME).format(call[1]), game.text)
        dice = [[*faces, *[face._replace(state=None) for face in faces]] for (faces,) in game.options]
        mean, square = games.moments_under(dice)
        assert (xd.mean(text + "g(0)"), xd.variance(text + "g(0)")) == (mean, square - mean**2), text
        expected = [games.chance_of(dice, total) for total in range(8)]
        assert xd.probability(text + "g(0) < 8") == sum(expected), text
        found = xd.distribution(text + "g(0)")
        assert [found[total] for total in range(8)] == expected, text


@pytest.mark.parametrize("players", [(True,), (False,), (True, False)])
def test_best_play_agrees_with_trying_every_policy(players):
    lot = Random(3)
    for _ in range(50):
        game = games.random_game(lot, 3, players, gains=range(-3, 4), leaks=True)
        assert xd.mean(game.text + "g(0)") == games.value_by_every_policy(game), game.text


@pytest.mark.parametrize("highest", [True, False])
def test_best_play_among_options_that_need_not_end(highest):
    lot, answered = Random(4), 0
    for _ in range(100):
        # No round gains, so going on for ever is never better than an end.
        game = games.random_game(lot, 3, (highest,), gains=[0, 0, -1] if highest else [0, 0, 1])
        ends = [[games.Face(lot.randint(-5, 5), None)] for _ in game.options]
        game = game._replace(options=[[*options, end] for options, end in zip(game.options, ends)])
        best = games.value_by_every_policy(game)
        assert xd.mean(game.text + "g(0)") == best, game.text
        answered += best.denominator > 1
    assert answered > 10


def outcome(question, **options):
    try:
        return dict(xd.distribution(question, **options))
    except UndefinedError:
        return None


def hold_to_the_enumerator(asked, lot):
    """Ask for the distribution, a threshold, the mean and the variance. Gives the number of outcomes."""
    question = asked.text()
    try:
        expected = outcome(question, method="enumerate", limit=0.01)
    except xd.LimitError:
        return 0
    found = outcome(question)
    assert found == expected, question
    if found is None:
        return 0
    mean = sum(value * chance for value, chance in expected.items())
    variance = sum((value - mean) ** 2 * chance for value, chance in expected.items())
    threshold = lot.choice(list(expected))
    reaching = sum(chance for value, chance in expected.items() if value >= threshold)
    assert xd.probability(asked.text(f" >= {threshold}")) == reaching, (question, threshold)
    assert xd.mean(question) == mean, question
    assert xd.variance(question) == variance, question
    return len(expected)


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("EXACTDICE_FUZZ", "1"))))
def test_rules_with_calls_agree_with_the_enumerator(seed):
    lot = Random(seed)
    bodies = games.Bodies(lot, failing=seed % 2 == 0)
    sizes = [hold_to_the_enumerator(bodies.question(), lot) for _ in range(60)]
    assert sum(size > 1 for size in sizes) > 20
