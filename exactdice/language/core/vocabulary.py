"""The built-in functions that are a rule into the core, and nothing more. A new word is one entry in FUNCTIONS."""

from collections.abc import Callable
from typing import NamedTuple

from exactdice.language.core.building import function, negated
from exactdice.language.core.forms import Form


class Word(NamedTuple):
    """A function of numbers. Its rule takes its place in the text, and then the form of each argument."""

    arguments: int
    phrase: str  # Its reading, in which {0}, {1} and so on are the arguments.
    rule: Callable[..., Form]


def _ceil(at: int, number: Form) -> Form:
    return negated(function("floor", [negated(number, at)], at), at)


FUNCTIONS = {
    "floor": Word(1, "{0} rounded down", lambda at, number: function("floor", [number], at)),
    "ceil": Word(1, "{0} rounded up", _ceil),
    "abs": Word(1, "the absolute value of {0}", lambda at, number: function("abs", [number], at)),
    "round": Word(1, "{0} rounded to the nearest", lambda at, number: function("round", [number], at)),
}
