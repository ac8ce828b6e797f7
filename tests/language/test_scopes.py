"""The built-in functions are the outermost scope, and the words of the vocabulary are rules into the core."""

from fractions import Fraction

import pytest

import exactdice as xd
from exactdice.language.core import building, vocabulary


@pytest.mark.parametrize("name", ["kind", "floor", "max", "count", "size"])
def test_a_definition_hides_a_built_in_function(name):
    assert xd.mean(f"def {name}(x) = 10 * x; {name}(d6)") == 35


def test_a_hidden_function_is_hidden_in_a_game_too():
    assert xd.mean("def abs(x) = x + 1; def f(n) = if n == 0 then 0 else abs(f(n - 1)); f(4)") == 4


def test_one_entry_makes_a_word_for_rolls_and_games(monkeypatch, run):
    def rule(at, first, second):
        return building.function("abs", [building.added([first, building.negated(second, at)], at)], at)

    monkeypatch.setitem(vocabulary.FUNCTIONS, "gap", vocabulary.Word(2, "the gap between {0} and {1}", rule))
    assert xd.mean("gap(d6, d6)") == Fraction(70, 36)
    assert xd.mean("def f(n) = if n == 0 then 0 else gap(n, d2) + f(n - 1); f(3)") == Fraction(5, 2)
    assert "the gap between" in run("gap(d6, 3)").out


@pytest.mark.parametrize("question", ["sum(x for x of 2d2)", "sum(x for in 2d2)"])
def test_a_for_without_its_name_or_its_in(question):
    with pytest.raises(xd.DiceError, match="needs a name and then `in`"):
        xd.mean(question)
