"""A hand of cards with free sizes: the hypergeometric distribution."""

from collections.abc import Mapping
from functools import partial

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.families.mass_functions import MassFunction, expectation_over
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.inequalities import EVERYWHERE, Region, where
from exactdice.formulas.simplifying.functions import Expr, falling
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered

_ZERO = sympy.S.Zero


class DrawnHand(RandomVariable):
    """Cards from a deck with so many copies of each face. Each symbol counts the cards of some faces.

    >>> hand = DrawnHand(sympy.Integer(5), {"ace": sympy.Integer(4), "other": sympy.Integer(48)})
    >>> hand.averaged({EVERYWHERE: hand.symbol_for(frozenset(["ace"]))}, EVERYWHERE)
    {frozenset(): 5/13}
    """

    subject = "the hand"

    def __init__(self, count: Expr, copies: Mapping[object, Expr]) -> None:
        self.count, self.copies, self.size = count, copies, sympy.Add(*copies.values())
        self.sizes = [count, *copies.values(), self.size - count]
        self.groups: dict[frozenset[object], Expr] = {}
        self.ideas = ["Every hand is equally likely, so its chance is a quotient of binomial coefficients."]

    @property
    def symbols(self) -> list[Expr]:  # type: ignore[override]
        return list(self.groups.values())

    def symbol_for(self, faces: frozenset[object]) -> Expr:
        """The symbol for the number of cards in the hand that have one of these faces."""
        if any(faces & other and faces != other for other in self.groups):
            raise NoFormulaError("it counts one card of a hand in two ways")
        return self.groups.setdefault(faces, sympy.Dummy("roll")) if faces else _ZERO

    def _cards(self, faces: frozenset[object]) -> Expr:
        return sympy.Add(*(self.copies[face] for face in faces))

    def _by_moments(self, terms: Terms) -> Terms | None:
        """E[X (X - 1) ...] counts lists of different cards that are all in the hand."""
        polynomials = {region: coefficients_in(expr, self.symbols) for region, expr in terms.items()}
        if not compared_in(terms).isdisjoint(self.symbols) or None in polynomials.values():
            return None
        averaged = []
        for region, polynomial in polynomials.items():
            for exponents, coefficient in (polynomial or {}).items():
                if sum(exponents) > 2:
                    return None
                cards = [self._cards(faces) for faces, exponent in zip(self.groups, exponents) for _ in range(exponent)]
                repeats = 2 in exponents
                lists = falling(cards[0], 2) if repeats else sympy.Mul(*cards)
                moment = lists * falling(self.count, len(cards)) / falling(self.size, len(cards))
                averaged.append((where(region, self.size - len(cards)), coefficient * moment))
                if repeats:
                    averaged.append((where(region, self.size - 1), coefficient * cards[0] * self.count / self.size))
        return gathered(averaged)

    def averaged(self, terms: Terms, known: Region) -> Terms:
        if (by_moments := self._by_moments(terms)) is not None:
            self.ideas = ["Each card of the hand is any card of the deck, and two of them are two different cards."]
            return by_moments
        symbols = self.symbols
        cards = [self._cards(faces) for faces in self.groups]
        others = self.size - sum(cards)
        hands = sympy.binomial(self.size, self.count)

        def factor_of_group(place: int, left: Expr, drawn: Expr) -> Expr:
            ways = sympy.binomial(cards[place], drawn)
            if place < len(symbols) - 1:
                return ways
            # What the last group leaves of the hand is filled with cards that are not counted.
            return ways * (sympy.binomial(others, left - drawn) / hands)

        for place in reversed(range(len(symbols))):
            left = self.count - sum(symbols[:place])
            at = partial(factor_of_group, place, left)
            factor = MassFunction(EVERYWHERE, _ZERO, left, at, whole=len(symbols) == 1)
            terms, self.law = expectation_over([factor], symbols[place], terms, known), factor
        return terms
