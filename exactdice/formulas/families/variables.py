"""Rolls that are no pool of like dice, each with its own way of averaging: hands of cards, remainders and series."""

from collections.abc import Mapping, Sequence

import sympy

from exactdice import limits
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import everywhere
from exactdice.formulas.families.spreads import Spread, over_spreads
from exactdice.formulas.inequalities import EVERYWHERE, Region, where
from exactdice.formulas.simplifying.functions import Expr, Power, falling
from exactdice.formulas.simplifying.special import ResidueSum, SeriesTerm, in_x
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered, with_values

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_MOST_MODULUS = 60
_MOST_FIRST_TERMS = 200


class Variable:
    """Its symbols stand for whole numbers."""

    symbols: Sequence[Expr]
    sizes: Sequence[Expr] = ()  # Each must be whole, and at least 0.
    weights: Sequence[Expr] = ()  # Each must be at least 0,
    divisors: Sequence[Expr] = ()  # and none of these may be 0.
    subject = "the game"
    ideas: list[str]

    def averaged(self, terms: Terms, known: Region) -> Terms:
        raise NotImplementedError


class Hand(Variable):
    """Cards from a deck with so many copies of each face. Each symbol counts the cards of some faces."""

    subject = "the hand"

    def __init__(self, count: Expr, copies: Mapping[object, Expr]) -> None:
        self.count, self.copies, self.size = count, copies, sympy.Add(*copies.values())
        self.sizes = [count, *copies.values(), self.size - count]
        self.groups: dict[frozenset[object], Expr] = {}
        self.ideas = ["Every hand is equally likely, so its chance is a quotient of binomial coefficients."]

    @property
    def symbols(self) -> list[Expr]:  # type: ignore[override]
        return list(self.groups.values())

    def counting(self, faces: frozenset[object]) -> Expr:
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
        found = []
        for region, polynomial in polynomials.items():
            for exponents, coefficient in (polynomial or {}).items():
                if sum(exponents) > 2:
                    return None
                cards = [self._cards(faces) for faces, own in zip(self.groups, exponents) for _ in range(own)]
                repeats = 2 in exponents
                lists = falling(cards[0], 2) if repeats else sympy.Mul(*cards)
                moment = lists * falling(self.count, len(cards)) / falling(self.size, len(cards))
                found.append((where(region, self.size - len(cards)), coefficient * moment))
                if repeats:
                    found.append((where(region, self.size - 1), coefficient * cards[0] * self.count / self.size))
        return gathered(found)

    def averaged(self, terms: Terms, known: Region) -> Terms:
        if (found := self._by_moments(terms)) is not None:
            self.ideas = ["Each card of the hand is any card of the deck, and two of them are two different cards."]
            return found
        groups = [(symbol, self._cards(faces)) for faces, symbol in self.groups.items()]
        others, hands = self.size - sum(cards for _, cards in groups), sympy.binomial(self.size, self.count)
        for place, (symbol, cards) in reversed(list(enumerate(groups))):
            left = self.count - sum(earlier for earlier, _ in groups[:place])

            def at(k: Expr, cards: Expr = cards, left: Expr = left, is_last: bool = place == len(groups) - 1) -> Expr:
                return sympy.binomial(cards, k) * (sympy.binomial(others, left - k) / hands if is_last else 1)

            terms = over_spreads([Spread(EVERYWHERE, _ZERO, left, at, whole=len(groups) == 1)], symbol, terms, known)
        return terms


class Residue(Variable):
    """The remainder of the total of so many like scores. `chances` has that of each score."""

    subject = "the remainder"

    def __init__(self, count: Expr, chances: Mapping[int, Expr], modulus: int, offset: int) -> None:
        limits.check(modulus, _MOST_MODULUS, "remainders in a formula")
        self.count, self.modulus, self.offset, self.x = count, modulus, offset, sympy.Dummy("x")
        self.one = sympy.Add(*(chance * self.x ** (score % modulus) for score, chance in chances.items()))
        self.symbols, self.sizes = [sympy.Dummy("roll")], [count]
        self.ideas = [
            f"Let $G$ be the generating function. In the mean of $w^(-r) G(w)$ over the roots of $w^{modulus} = 1$, "
            "only the terms with the remainder $r$ are left."
        ]

    def _chance(self, residue: int) -> Expr:
        found = _ZERO
        for order in sympy.divisors(self.modulus):
            # If a die has one rational value at all roots of an order, their powers add up to a whole number.
            value = sympy.rem(self.one, sympy.cyclotomic_poly(order, self.x), self.x)
            if value.has(self.x):
                return ResidueSum(in_x(self.one, self.x), self.count, self.modulus, residue)
            shared = sympy.divisors(sympy.igcd(order, residue))
            found += sum(sympy.mobius(order // own) * own for own in shared) * Power(sympy.factor(value), self.count)
        return found / self.modulus

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,), found = self.symbols, []
        for value in range(self.modulus):
            chance = self._chance((value - self.offset) % self.modulus)
            found += [(region, expr * chance) for region, expr in with_values(terms, {symbol: sympy.Integer(value)})]
        return gathered(found)


def _closed_term(function: Expr, x: Expr, k: Expr) -> tuple[int, Expr] | None:
    """The coefficient of x**k by partial fractions, if every pole is rational; and the k from which that holds."""
    above, below = sympy.fraction(sympy.cancel(function))
    _, factors = sympy.factor_list(below, x)
    if any(sympy.degree(factor, x) > 1 for factor, _ in factors):
        return None
    found = _ZERO
    poles = [(sympy.cancel(-factor.diff(x) / factor.subs(x, 0)), times) for factor, times in factors if factor.has(x)]
    start = max(sympy.degree(above, x) - sympy.degree(below, x) + 1, 0)
    for base, times in poles:
        # Near x = 1/base, in powers of y = 1 - base x.
        y = sympy.Dummy("y")
        regular = sympy.cancel((function * (1 - base * x) ** times).subs(x, (1 - y) / base))
        for order in range(times):
            share = sympy.cancel(regular.diff(y, order).subs(y, 0)) / sympy.factorial(order)
            depth = times - order - 1
            found += (
                sympy.factor(share * base**start)
                * falling(k + depth, depth)
                / sympy.factorial(depth)
                * Power(base, k - start)
            )
    return int(start), found


class Generated(Variable):
    """A whole number from `low` up, with a rational generating function in x."""

    def __init__(self, function: Expr, x: Expr, low: int, symbol: Expr) -> None:
        self.function, self.x, self.low, self.symbols = function, x, low, [symbol]
        self.ideas = ["Its generating function is a ratio of polynomials, and each chance is one of its coefficients."]

    def _term(self, function: Expr, first: int) -> tuple[Expr, Expr, int]:
        """A symbol k, the coefficient of x**k, and the k from which that holds; at least `first`."""
        k = sympy.Dummy("k")
        closed = _closed_term(function / self.x**first, self.x, k - first) if not function.atoms(Power) else None
        if closed is None:
            return k, SeriesTerm(in_x(function, self.x), k), first
        start, term = closed
        return k, term, first + start

    def _first(self, value: int) -> Expr:
        """The chance of one value."""
        shifted = sympy.cancel(self.function / self.x**self.low)
        above, below = (sympy.Poly(side, self.x) for side in sympy.fraction(shifted))
        limits.check(value - self.low, _MOST_FIRST_TERMS, "first terms of a series in a formula")
        found: list[Expr] = []
        for place in range(value - self.low + 1):
            earlier = sum(below.nth(back) * found[place - back] for back in range(1, min(place, below.degree()) + 1))
            found.append(sympy.cancel((above.nth(place) - earlier) / below.nth(0)))
        return sympy.factor(found[-1])

    def spreads(self) -> list[Spread]:
        k, term, start = self._term(self.function, self.low)
        # The coefficient of x**k in this is the chance to reach k.
        tails = (self.x**self.low - self.x * self.function) / (1 - self.x)
        index, reach, reach_start = self._term(tails if self.function.atoms(Power) else sympy.factor(tails), self.low)
        start = max(start, reach_start - 1)
        found = [
            Spread(EVERYWHERE, own, own, lambda _, own=own: self._first(int(own)), whole=False)  # type: ignore[misc]
            for own in map(sympy.Integer, range(self.low, start))
        ]
        rest = sympy.factor(1 - sum(self._first(own) for own in range(self.low, start)))
        at, from_there = (
            (lambda value: term.xreplace({k: value})),
            (lambda value: everywhere(reach.xreplace({index: value}))),
        )
        return [*found, Spread(EVERYWHERE, sympy.Integer(start), None, at, from_there, mass=rest)]

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,) = self.symbols
        return over_spreads(self.spreads(), symbol, terms, known)
