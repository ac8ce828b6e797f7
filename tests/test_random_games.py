from random import Random

import games
import pytest

import exactdice as xd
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


@pytest.mark.parametrize("seed", range(2))
def test_compiled_rules_agree_with_the_enumerator(seed):
    bodies, varied = games.Bodies(Random(seed)), 0
    for _ in range(120):
        question = bodies.question()
        try:
            expected = outcome(question, method="enumerate", limit=0.01)
        except xd.LimitError:
            continue
        # A game works out every argument, and the enumerator only those that are used.
        found = outcome(question)
        assert found == expected or (found is None and ("(6 /" in question or "lowest(" in question)), question
        varied += len(found or ()) > 1
    assert varied > 40
