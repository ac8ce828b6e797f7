"""Ranks, matches and totals of a hand, from a deck with the same number of copies of each of a run of faces."""

from collections.abc import Iterator
from functools import partial

import sympy

from exactdice.engine.terms.statistics import Count, Distinct, Kind, Sets, Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere
from exactdice.formulas.families.faces import SymbolicDice, chance_of
from exactdice.formulas.families.hands import DrawnHand
from exactdice.formulas.families.known_distributions import rank_of
from exactdice.formulas.families.mass_functions import MassFunction, expectation_over
from exactdice.formulas.families.measures import PoolEnd, RollStatistic
from exactdice.formulas.families.moments import with_moments
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, where
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.special import SeriesTerm, in_x
from exactdice.formulas.simplifying.summation import Terms, compared_in, gathered, total

_ZERO, _ONE = sympy.S.Zero, sympy.S.One


def _share(hand: SymbolicDice, cards: Expr, drawn: Expr) -> Expr:
    """The chance that the hand has just so many of some cards."""
    deck = hand.copies * hand.sides
    return (
        sympy.binomial(cards, drawn)
        * sympy.binomial(deck - cards, hand.count - drawn)
        / sympy.binomial(deck, hand.count)
    )


def _ranked(hand: SymbolicDice, end: PoolEnd, place: Expr) -> MassFunction:
    count, low, high, j = hand.count, hand.low, hand.high, sympy.Dummy("j")
    below = count - place if end is PoolEnd.HIGHEST else place - 1  # The cards of the hand under the ranked one.

    def at_least(face: Expr) -> Expr:
        under, over = hand.copies * (face - low), hand.copies * (high + 1 - face)
        if end is PoolEnd.HIGHEST:
            return 1 - total(_share(hand, over, j), j, _ZERO, place - 1)
        return total(_share(hand, under, j), j, _ZERO, place - 1)

    def alone(face: Expr) -> Expr:
        ways = sympy.binomial(face - low, below) * sympy.binomial(high - face, count - 1 - below)
        return ways / sympy.binomial(hand.sides, count)

    def tail(face: Expr) -> Branches:
        return everywhere(at_least(face))

    if hand.copies == 1:
        idea = "With the ranked card fixed, choose the cards below it and those above it."
        return MassFunction(
            where(EVERYWHERE, count - place), low + below, high - count + 1 + below, alone, tail, idea=idea
        )
    idea = "A ranked card reaches a face when enough of the hand does."
    return MassFunction(
        where(EVERYWHERE, count - place), low, high, lambda v: at_least(v) - at_least(v + 1), tail, idea=idea
    )


def _without_a_set(hand: SymbolicDice, size: Expr) -> Expr:
    """The chance that no face comes `size` times. One face has the series of (1 + x)**copies, cut off there."""
    if not size.is_Integer:
        raise NoFormulaError("the size of a set in a hand of cards is free")
    count, x = hand.count, sympy.Dummy("x")
    some = sum(sympy.binomial(hand.copies, cards) * x**cards for cards in range(1, size))
    if size <= 1:
        ways = Power(_ZERO, count) if size == 1 else _ZERO
    elif size == 2:
        ways = sympy.binomial(hand.sides, count) * Power(hand.copies, count)
    elif count.is_Integer:
        ways = sum(
            sympy.binomial(hand.sides, faces) * sympy.expand(some**faces).coeff(x, count) for faces in range(count + 1)
        )
    else:
        ways = SeriesTerm(in_x(Power(1 + some, hand.sides), x), count)
    return ways / sympy.binomial(hand.copies * hand.sides, count)


def _with_faces(hand: SymbolicDice, faces: Expr) -> Expr:
    """The chance of exactly so many different faces, by inclusion and exclusion over those that are missing."""
    j = sympy.Dummy("j")
    onto = Power(-1, j) * sympy.binomial(faces, j) * sympy.binomial(hand.copies * (faces - j), hand.count)
    ways = _ONE * Power(hand.copies, faces) if faces == hand.count else total(onto, j, _ZERO, faces)
    return sympy.binomial(hand.sides, faces) * ways / sympy.binomial(hand.copies * hand.sides, hand.count)


def _mass_functions(hand: SymbolicDice, measure: RollStatistic) -> Iterator[MassFunction]:
    if measure.needs and measure.is_free:
        yield _ranked(hand, measure.selections[0].end, measure.selections[0].count)
    elif rank := rank_of(measure, hand.count):
        yield _ranked(hand, rank.end, sympy.Integer(rank.count))
        if not measure.needs:
            yield MassFunction(where(EVERYWHERE, -hand.count), _ZERO, _ZERO, lambda _: _ONE)
    elif measure.statistic is Kind and not measure.selections:
        below = partial(_without_a_set, hand)
        idea = "Choose the faces of the hand, and then the cards of each face."
        high = hand.copies if hand.copies.is_Integer else hand.count
        yield MassFunction(
            EVERYWHERE, _ZERO, high, lambda k: below(k + 1) - below(k), lambda k: everywhere(1 - below(k)), idea=idea
        )
    elif measure.statistic is Distinct and not measure.selections:
        idea = "Choose the faces that show, and count the hands that have them all by inclusion and exclusion."
        yield MassFunction(EVERYWHERE, _ZERO, hand.count, partial(_with_faces, hand), idea=idea)
    else:
        raise NoFormulaError(f"it needs the distribution of the `{measure.statistic.name}` of a hand of cards")


def _moment(hand: SymbolicDice, measure: RollStatistic, order: int) -> Branches:
    count, faces, deck, j = hand.count, hand.sides, hand.copies * hand.sides, sympy.Dummy("j")
    if measure.statistic is Total and order <= 2:
        mean = count * (hand.low + hand.high) / 2
        if order == 1:
            return everywhere(mean)
        # Any two cards have the covariance that makes the whole deck's total constant.
        variance = count * (faces**2 - 1) / 12 * (deck - count) / (deck - 1)
        if not deck.free_symbols:
            return everywhere(mean**2 + (variance if deck > 1 else 0))
        several_cards = where(EVERYWHERE, deck - 2)
        return [*everywhere(mean**2), (several_cards, variance)] if several_cards else everywhere(mean**2)
    enough = measure.statistic(measure.setting).enough() or 1
    rare = total(_share(hand, hand.copies, j), j, _ZERO, sympy.Integer(enough - 1))
    if order == 1:
        return everywhere(faces * (1 - rare))
    if order > 2 or enough > 1:
        raise NoFormulaError("it needs more than the mean of the sets in a hand of cards")
    return everywhere(faces * (1 - rare) + faces * (faces - 1) * (1 - 2 * rare + _share(hand, 2 * hand.copies, _ZERO)))


def by_drawing(hand: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """
    >>> from sympy.abc import N
    >>> hand = SymbolicDice(sympy.Integer(2), _ONE, N, copies=_ONE)
    >>> by_drawing(hand, {EVERYWHERE: hand.symbol_for(RollStatistic(Total))}, EVERYWHERE)
    {frozenset(): N + 1}
    """
    symbol, measure = hand.only
    if measure.statistic is Count and not measure.selections:
        averaged: list[tuple[Region | None, Expr]] = []
        for region, classes in hand.classes(False, known):
            cards = sympy.cancel(chance_of(measure.setting, classes) * hand.sides) * hand.copies
            counted = DrawnHand(hand.count, {True: cards, False: hand.copies * hand.sides - cards})
            counted.groups[frozenset([True])] = symbol
            averaged += [
                (narrowed(region, *part), expr) for part, expr in counted.averaged(terms, known | region).items()
            ]
            hand.ideas, hand.law = counted.ideas, counted.law
        return gathered(averaged)
    is_linear = measure.statistic is Total or issubclass(measure.statistic, Sets)
    if is_linear and not measure.selections and symbol not in compared_in(terms):
        hand.ideas = ["Each card of the hand is any card of the deck, and each face adds its own share."]
        return with_moments(symbol, terms, partial(_moment, hand, measure))
    functions = list(_mass_functions(hand, measure))
    hand.ideas, hand.law = [functions[0].idea], functions[0]
    return expectation_over(functions, symbol, terms, known)
