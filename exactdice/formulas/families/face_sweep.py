"""Formulas in the number of dice, by a sweep over the classes of faces that carries generating functions.

A class of faces with chance p contributes exp(p x): the term (p x)**j / j! is for the rolls with j dice in it. The
product over all classes, read at x**n and multiplied by n!, is a chance for n dice. A statistic that is compared is
followed by a tracker, which sorts those terms by its state. One that is only added and multiplied has a marker; see
`exponential_series`.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import factorial, inf, prod
from typing import Any

import sympy

from exactdice import limits
from exactdice.algebra.ranges import Bound, times
from exactdice.engine.terms.statistics import Count, Kind, Pattern, Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.exponential_series import (
    ExponentialSeries,
    Monomial,
    as_fraction,
    collected,
    extracted,
    multiplied,
    series,
)
from exactdice.formulas.families.faces import FaceRun, SymbolicDice
from exactdice.formulas.families.measures import KeepDice, RollStatistic
from exactdice.formulas.families.trackers import Tracker, tracker_for
from exactdice.formulas.inequalities import Region, narrowed
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered, with_values

_SECONDS_PER_FRACTION_SUM = 4e-6
_SECONDS_PER_SWEEP_MOVE = 2e-5

SymbolBounds = Mapping[Expr, tuple[Bound, Bound]]
TrackerStates = tuple[Any, ...]  # One state for each tracker.
Summands = list[tuple[Monomial, Any]]


def _bound(value: Expr, otherwise: float) -> Bound:
    """A known whole number as it is, and an infinite bound for an expression in the parameters."""
    return int(value) if value.is_Integer else otherwise


def bounds_of(source: SymbolicDice, measure: RollStatistic) -> tuple[Bound, Bound]:
    """Bounds on the value of a statistic, whatever the parameters are."""
    most = _bound(source.count, inf)  # The most dice that it can see.
    if source.method:
        return -inf, inf
    if source.explosion:
        most = inf
    elif not measure.is_free:
        most = min([most, *(keep.count for keep in measure.selections if isinstance(keep, KeepDice))])
    if measure.statistic is Total:
        return min(0, times(most, _bound(source.low, -inf))), max(0, times(most, _bound(source.high, inf)))
    if measure.statistic in (Count, Kind, Pattern):
        return 0, most
    return 0, min(most, _bound(source.sides, inf))


def cap_of(symbol: Expr, terms: Terms, bounds: SymbolBounds) -> int:
    """A value of the statistic from which on every comparison of it comes out the same.

    >>> from sympy.abc import c, d
    >>> from exactdice.formulas.inequalities import EVERYWHERE, where
    >>> cap_of(c, {where(EVERYWHERE, c - d - 1): sympy.S.One}, {d: (1, 6)})  # A count c beats a d6.
    7
    """
    cap = 0
    for item in {item for region in terms for item in region if symbol in item.symbols}:
        # Turned so that it holds for all large values.
        rising = item if dict(item.terms).get(symbol, 0) > 0 else item.opposite()
        others = dict(rising.terms)
        coefficient = others.pop(symbol, 0)
        if not coefficient or any(not atom.is_Symbol for atom in others):
            raise NoFormulaError("it compares a product or a rounding of a count or a total that has no bound")
        if any(atom not in bounds for atom in others):
            raise NoFormulaError("it compares a parameter with a count or a total whose distribution has no formula")
        # The worst that the rest can do to keep the comparison open.
        worst = rising.constant + sum(min(times(c, end) for end in bounds[atom]) for atom, c in others.items())
        if isinstance(worst, float):
            raise NoFormulaError("it compares two counts or totals, and neither has a bound")
        cap = max(cap, -(worst // coefficient))
    return cap


def by_classes(source: SymbolicDice, terms: Terms, known: Region, bounds: SymbolBounds) -> Terms:
    """The expectation of the terms over one roll. For the chance of no 1 among n d6:

    >>> from exactdice.formulas.families.measures import FaceSpan
    >>> from exactdice.formulas.inequalities import EVERYWHERE, where
    >>> dice = SymbolicDice(sympy.Symbol("n"), sympy.Integer(1), sympy.Integer(6))
    >>> ones = dice.symbol_for(RollStatistic(Count, (FaceSpan(dice.low, dice.low),)))
    >>> none = {where(EVERYWHERE, -ones): sympy.S.One}
    >>> list(by_classes(dice, none, EVERYWHERE, {ones: (0, inf)}).values())
    [Power(5/6, n)]
    """
    dice = _bound(source.count, inf)
    trackers, markers = _trackers_and_markers(source, terms, bounds)
    terms = {region: expr.xreplace(markers) for region, expr in terms.items()}
    marks = list(markers.values())
    degree = 0
    for expr in terms.values():
        polynomial = coefficients_in(expr, marks)
        if polynomial is None:
            raise NoFormulaError("it rounds, or divides by, a total or a count")
        degree = max([degree, *map(sum, polynomial)])
    sweep = _FaceSweep(list(trackers.values()), [source.measures[symbol] for symbol in markers], degree, dice)
    each_face = any(
        tracker.measure.statistic is not Count or tracker.measure.selections for tracker in trackers.values()
    )
    averaged = []
    for region, classes in source.classes(each_face, known):
        for (left, rest), parts in _by_like_terms(sweep.over(classes), list(trackers), terms, marks).items():
            polynomial = coefficients_in(rest, marks) or {}
            limits.spend(sum(len(function) for _, function in parts) * _SECONDS_PER_FRACTION_SUM)
            function_of_all = collected(
                ((q, j, powers), scale * c)
                for scale, function in parts
                for (q, j, powers), c in function.items()
                if powers in polynomial
            )
            for sizes, moments in extracted(function_of_all, source.count, known):
                expr = sympy.Add(*(polynomial[powers] * moment for powers, moment in moments.items()))
                averaged.append((narrowed(region, *left, *sizes), expr))
    return gathered(averaged)


def _trackers_and_markers(
    source: SymbolicDice, terms: Terms, bounds: SymbolBounds
) -> tuple[dict[Expr, Tracker], dict[Expr, Expr]]:
    """The statistics whose values the sweep tracks, and those whose powers it marks. One may be both."""
    dice = _bound(source.count, inf)
    compared = compared_in(terms)
    used = {symbol for expr in terms.values() for symbol in expr.free_symbols}
    trackers, markers = {}, {}
    for symbol, measure in source.measures.items():
        of_all_dice = not measure.selections
        markable = of_all_dice and measure.additive and (dice == inf or symbol not in compared)
        if markable and symbol in used:
            markers[symbol] = sympy.Dummy()
        if markable and symbol not in compared:
            continue
        cap: Bound = inf
        if dice == inf and of_all_dice and (measure.additive or measure.statistic in (Kind, Pattern)):
            # It grows with the number of dice, so it can be tracked only up to a cap.
            if measure.statistic is Pattern or (symbol in used and not markable):
                raise NoFormulaError("it needs every size of matching set, and those grow with the number of dice")
            lowest, _ = bounds[symbol]
            if lowest < 0:
                raise NoFormulaError("it compares a total of dice that can be negative")
            cap = cap_of(symbol, terms, bounds)
        trackers[symbol] = tracker_for(measure, cap, dice)
    return trackers, markers


def _by_like_terms(
    ends: Mapping[TrackerStates, ExponentialSeries], tracked: Sequence[Expr], terms: Terms, marks: Sequence[Expr]
) -> dict[tuple[Region, Expr], list[tuple[Any, ExponentialSeries]]]:
    """An expectation is linear in the functions, so those of like terms can be added before they are read off."""
    like_terms: dict[tuple[Region, Expr], list[tuple[Any, ExponentialSeries]]] = {}
    for values, function in ends.items():
        put_in = {symbol: None if value is None else number(value) for symbol, value in zip(tracked, values)}
        for region, expr in with_values(terms, put_in):
            if expr.free_symbols.isdisjoint(marks):
                expr = expr.expand()
            for part in sympy.Add.make_args(expr):
                scale, rest = part.as_coeff_Mul()
                like_terms.setdefault((region, rest), []).append((as_fraction(scale), function))
    return like_terms


def _score(measure: RollStatistic, faces: FaceRun) -> Any:
    return int(measure.setting in faces.meets) if measure.statistic is Count else as_fraction(faces.first)


class _FaceSweep:
    """Takes the classes from the top face down. A layer has a generating function for each state of the trackers."""

    def __init__(self, trackers: list[Tracker], marked: list[RollStatistic], degree: int, dice: Bound) -> None:
        self.trackers, self.marked, self.degree, self.dice = trackers, marked, degree, dice
        self.unmarked = (0,) * len(marked)

    def over(self, classes: list[FaceRun]) -> dict[TrackerStates, ExponentialSeries]:
        """For each tuple of the trackers' values, the generating function of the rolls that give it."""
        start = tuple(tracker.start for tracker in self.trackers)
        layer: dict[TrackerStates, ExponentialSeries] = {start: {(0, 0, self.unmarked): Fraction(1)}}
        for done, faces in enumerate(reversed(classes), 1):
            left, before = len(classes) - done, limits.spent()
            layer = self._after(layer, faces, left)
            # Later classes meet more states, so their cost is taken to grow in proportion.
            limits.foresee((limits.spent() - before) * left * (1 + len(classes) / done) / 2)
        ends: dict[TrackerStates, Summands] = {}
        for state, function in layer.items():
            values = tuple(tracker.finish(part) for tracker, part in zip(self.trackers, state))
            ends.setdefault(values, []).extend(function.items())
        return {values: collected(summands) for values, summands in ends.items()}

    def _one_die(self, faces: FaceRun) -> ExponentialSeries:
        """The function of one die that falls in this class."""
        function: ExponentialSeries = {}
        for powers in product(range(self.degree + 1), repeat=len(self.marked)):
            raised = [(measure, power) for measure, power in zip(self.marked, powers) if power]
            counted = all(_score(measure, faces) for measure, _ in raised if measure.statistic is Count)
            if counted and sum(powers) <= self.degree:
                moment = faces.moment(sum(power for measure, power in raised if measure.statistic is Total))
                function[0, 1, powers] = as_fraction(moment / prod(map(factorial, powers)))
        return function

    def _any_number(self, one_die: ExponentialSeries) -> ExponentialSeries:
        """exp(one die). The part without markers is the exponential, and the rest is a short series."""
        marked = dict(one_die)
        chance = marked.pop((0, 1, self.unmarked))
        terms = series(marked, self.degree, self.degree, self.unmarked)
        return collected(((chance, j, powers), c) for term in terms for (_, j, powers), c in term.items())

    def _after(
        self, layer: dict[TrackerStates, ExponentialSeries], faces: FaceRun, classes_left: int
    ) -> dict[TrackerStates, ExponentialSeries]:
        """The next layer, once any number of dice have fallen in one more class."""
        scores = [_score(tracker.measure, faces) for tracker in self.trackers]
        needed = max((tracker.enough(score) for tracker, score in zip(self.trackers, scores)), default=0)
        enough = int(min(needed, self.dice + 1))
        if self.dice == inf:
            limits.check(enough, limits.FORMULA_DICE_ON_FACE, "dice on one face for a formula to write out")
        limits.foresee(len(layer) * (enough + 1) * (classes_left + 1) * _SECONDS_PER_SWEEP_MOVE)
        one_die, face = self._one_die(faces), as_fraction(faces.first)
        exactly, any_number = series(one_die, enough - 1, self.degree, self.unmarked), self._any_number(one_die)
        following: dict[TrackerStates, Summands] = {}
        for state, function in layer.items():
            *few, many = (
                tuple(
                    tracker.step(part, face, score, count) for tracker, part, score in zip(self.trackers, state, scores)
                )
                for count in range(enough + 1)
            )
            moves: dict[TrackerStates, Summands] = {}
            if enough > self.dice:
                for new, term in zip(few, exactly):
                    moves.setdefault(new, []).extend(term.items())
            else:
                # Any number of dice leads to one state, but for the few numbers that lead elsewhere.
                moves[many] = list(any_number.items())
                for new, term in zip(few, exactly):
                    if new != many:
                        moves.setdefault(new, []).extend(term.items())
                        moves[many] += [(key, -c) for key, c in term.items()]
            for new, summands in moves.items():
                moved = multiplied(function, collected(summands), self.degree, self.dice)
                following.setdefault(new, []).extend(moved.items())
        return {state: function for state, summands in following.items() if (function := collected(summands))}
