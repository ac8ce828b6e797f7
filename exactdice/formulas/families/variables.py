"""What the derivation asks of a roll that is no pool of like dice: a hand of cards, a remainder, a series or a game."""

from collections.abc import Sequence
from typing import Any

from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import Terms


class RandomVariable:
    """A roll that can average terms over itself. Its symbols stand for whole numbers."""

    symbols: Sequence[Expr]
    sizes: Sequence[Expr] = ()  # Each must be whole, and at least 0.
    integers: Sequence[Expr] = ()  # Each must be whole.
    weights: Sequence[Expr] = ()  # Each must be at least 0,
    divisors: Sequence[Expr] = ()  # and none of these may be 0.
    subject = "the game"  # The heading of its step in the working,
    ideas: list[str]  # and the reasons that are given there.

    is_game = False
    law: Any = None  # The MassFunction
    series: Any = None  # or the SeriesVariable by which it was averaged, if one was.

    def generating_function(self, x: Expr) -> Expr:
        raise NotImplementedError

    def averaged(self, terms: Terms, known: Region) -> Terms:
        """The expectation of the terms over its symbols, for parameters in the known region."""
        raise NotImplementedError
