"""Formulas in the number of dice, by a sweep over the classes of faces that carries generating functions.

A class of faces with chance p contributes exp(p x), less or restricted to a few terms of its series.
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
from exactdice.formulas.families.faces import Faces, Source
from exactdice.formulas.families.generating import Function, Monomial, collected, extracted, light, multiplied, series
from exactdice.formulas.families.measures import Keep, Measure
from exactdice.formulas.families.watches import Watch, watch_for
from exactdice.formulas.inequalities import Region, narrowed
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered, with_values

# Prices, in seconds unless the name or the comment says otherwise.
_FORMULA_FRACTION_SUM = 4e-6
_FORMULA_SWEEP_MOVE = 2e-5

Bounds = Mapping[Expr, tuple[Bound, Bound]]
State = tuple[Any, ...]  # One state for each watch.
Summands = list[tuple[Monomial, Any]]


def _bound(value: Expr, otherwise: float) -> Bound:
    return int(value) if value.is_Integer else otherwise


def bounds_of(source: Source, measure: Measure) -> tuple[Bound, Bound]:
    kept = [selection.count for selection in measure.selections if isinstance(selection, Keep) and not measure.is_free]
    most = inf if source.explosion else min([_bound(source.count, inf), *kept])
    if measure.statistic is Total:
        return min(0, times(most, _bound(source.low, -inf))), max(0, times(most, _bound(source.high, inf)))
    if measure.statistic in (Count, Kind, Pattern):
        return 0, most
    return 0, min(most, _bound(source.sides, inf))


def cap_of(symbol: Expr, terms: Terms, bounds: Bounds) -> int:
    """A value of the statistic from which on every comparison of it comes out the same."""
    cap = 0
    for item in {item for region in terms for item in region if symbol in item.symbols}:
        # Turned so that it holds for all large values.
        rising = item if dict(item.terms).get(symbol, 0) > 0 else item.opposite()
        others = dict(rising.terms)
        own = others.pop(symbol, 0)
        if not own or any(not atom.is_Symbol for atom in others):
            raise NoFormulaError("it compares a product or a rounding of a count or a total that has no bound")
        if any(atom not in bounds for atom in others):
            raise NoFormulaError("it compares a parameter with a count or a total whose distribution has no formula")
        # The worst that the rest can do to keep the comparison open.
        worst = rising.constant + sum(min(times(c, end) for end in bounds[atom]) for atom, c in others.items())
        if isinstance(worst, float):
            raise NoFormulaError("it compares two counts or totals, and neither has a bound")
        cap = max(cap, -(worst // own))
    return cap


def by_classes(source: Source, terms: Terms, known: Region, bounds: Bounds) -> Terms:
    """The expectation of the terms over one roll."""
    dice = _bound(source.count, inf)
    watches, markers = _followed(source, terms, bounds)
    terms = {region: expr.xreplace(markers) for region, expr in terms.items()}
    marks = list(markers.values())
    degree = 0
    for expr in terms.values():
        polynomial = coefficients_in(expr, marks)
        if polynomial is None:
            raise NoFormulaError("it rounds, or divides by, a total or a count")
        degree = max([degree, *map(sum, polynomial)])
    sweep = _Sweep(list(watches.values()), [source.measures[symbol] for symbol in markers], degree, dice)
    each_face = any(watch.measure.statistic is not Count or watch.measure.selections for watch in watches.values())
    found = []
    for region, classes in source.classes(each_face, known):
        for (left, rest), parts in _by_like_terms(sweep.over(classes), list(watches), terms, marks).items():
            polynomial = coefficients_in(rest, marks) or {}
            limits.spend(sum(len(function) for _, function in parts) * _FORMULA_FRACTION_SUM)
            whole = collected(
                ((q, j, powers), scale * c)
                for scale, function in parts
                for (q, j, powers), c in function.items()
                if powers in polynomial
            )
            for own, moments in extracted(whole, source.count, known):
                expr = sympy.Add(*(polynomial[powers] * moment for powers, moment in moments.items()))
                found.append((narrowed(region, *left, *own), expr))
    return gathered(found)


def _followed(source: Source, terms: Terms, bounds: Bounds) -> tuple[dict[Expr, Watch], dict[Expr, Expr]]:
    """The statistics whose values the sweep watches, and those whose powers it marks. One may be both."""
    dice = _bound(source.count, inf)
    compared = compared_in(terms)
    used = {symbol for expr in terms.values() for symbol in expr.free_symbols}
    watches, markers = {}, {}
    for symbol, measure in source.measures.items():
        of_all_dice = not measure.selections
        markable = of_all_dice and measure.additive and (dice == inf or symbol not in compared)
        if markable and symbol in used:
            markers[symbol] = sympy.Dummy()
        if markable and symbol not in compared:
            continue
        cap: Bound = inf
        if dice == inf and of_all_dice and (measure.additive or measure.statistic in (Kind, Pattern)):
            # It grows with the number of dice, so it can be watched only up to a cap.
            if measure.statistic is Pattern or (symbol in used and not markable):
                raise NoFormulaError("it needs every size of matching set, and those grow with the number of dice")
            lowest, _ = bounds[symbol]
            if lowest < 0:
                raise NoFormulaError("it compares a total of dice that can be negative")
            cap = cap_of(symbol, terms, bounds)
        watches[symbol] = watch_for(measure, cap, dice)
    return watches, markers


def _by_like_terms(
    ends: Mapping[State, Function], watched: Sequence[Expr], terms: Terms, marks: Sequence[Expr]
) -> dict[tuple[Region, Expr], list[tuple[Any, Function]]]:
    """An expectation is linear in the functions, so those of like terms can be added before they are read off."""
    found: dict[tuple[Region, Expr], list[tuple[Any, Function]]] = {}
    for values, function in ends.items():
        put_in = {symbol: None if value is None else number(value) for symbol, value in zip(watched, values)}
        for region, expr in with_values(terms, put_in):
            for part in sympy.Add.make_args(expr if expr.free_symbols.intersection(marks) else expr.expand()):
                scale, rest = part.as_coeff_Mul()
                found.setdefault((region, rest), []).append((light(scale), function))
    return found


def _score(measure: Measure, faces: Faces) -> Any:
    return int(measure.setting in faces.meets) if measure.statistic is Count else light(faces.first)


class _Sweep:
    def __init__(self, watches: list[Watch], marked: list[Measure], degree: int, dice: Bound) -> None:
        self.watches, self.marked, self.degree, self.dice = watches, marked, degree, dice
        self.unmarked = (0,) * len(marked)

    def over(self, classes: list[Faces]) -> dict[State, Function]:
        """For each tuple of the watches' values, the generating function of the rolls that give it."""
        layer: dict[State, Function] = {tuple(w.start for w in self.watches): {(0, 0, self.unmarked): Fraction(1)}}
        for done, faces in enumerate(reversed(classes), 1):
            left, before = len(classes) - done, limits.spent()
            layer = self._after(layer, faces, left)
            # Later classes meet more states, so their cost is taken to grow in proportion.
            limits.foresee((limits.spent() - before) * left * (1 + len(classes) / done) / 2)
        ends: dict[State, Summands] = {}
        for state, function in layer.items():
            values = tuple(watch.finish(own) for watch, own in zip(self.watches, state))
            ends.setdefault(values, []).extend(function.items())
        return {values: collected(summands) for values, summands in ends.items()}

    def _one_die(self, faces: Faces) -> Function:
        """The function of one die that falls in this class."""
        found: Function = {}
        for powers in product(range(self.degree + 1), repeat=len(self.marked)):
            raised = [(measure, power) for measure, power in zip(self.marked, powers) if power]
            counted = all(_score(measure, faces) for measure, _ in raised if measure.statistic is Count)
            if counted and sum(powers) <= self.degree:
                moment = faces.moment(sum(power for measure, power in raised if measure.statistic is Total))
                found[0, 1, powers] = light(moment / prod(map(factorial, powers)))
        return found

    def _any_number(self, one_die: Function) -> Function:
        """exp(one die). The part without markers is the exponential, and the rest is a short series."""
        marked = dict(one_die)
        chance = marked.pop((0, 1, self.unmarked))
        terms = series(marked, self.degree, self.degree, self.unmarked)
        return collected(((chance, j, powers), c) for term in terms for (_, j, powers), c in term.items())

    def _after(self, layer: dict[State, Function], faces: Faces, classes_left: int) -> dict[State, Function]:
        scores = [_score(watch.measure, faces) for watch in self.watches]
        needed = max((watch.enough(score) for watch, score in zip(self.watches, scores)), default=0)
        enough = int(min(needed, self.dice + 1))
        if self.dice == inf:
            limits.check(enough, limits.FORMULA_DICE_ON_FACE, "dice on one face for a formula to write out")
        limits.foresee(len(layer) * (enough + 1) * (classes_left + 1) * _FORMULA_SWEEP_MOVE)
        one_die, face = self._one_die(faces), light(faces.first)
        exactly, any_number = series(one_die, enough - 1, self.degree, self.unmarked), self._any_number(one_die)
        following: dict[State, Summands] = {}
        for state, function in layer.items():
            *few, many = (
                tuple(watch.step(own, face, score, count) for watch, own, score in zip(self.watches, state, scores))
                for count in range(enough + 1)
            )
            moves: dict[State, Summands] = {}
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
