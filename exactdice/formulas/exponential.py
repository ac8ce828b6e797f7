"""Formulas in the number of dice, by exponential generating functions.

A class of faces with chance p contributes exp(p x), less or restricted to a few terms of its series. In the product,
each term c x**j exp(q x) stands for c j! C(n, j) q**(n - j). A total or count that is only added and multiplied
rides along as a marker t: each die is weighted by exp(t * its score), up to the power of t that is needed.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import ceil, factorial, inf, prod
from typing import Any

import sympy

from exactdice import limits
from exactdice.algebra.ranges import Bound, times
from exactdice.errors import NoFormulaError
from exactdice.formulas.branches import Measure
from exactdice.formulas.faces import Faces, Source
from exactdice.formulas.functions import Expr, Power, number
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, possible, where
from exactdice.formulas.summation import Terms, coefficients_in, gathered, with_values
from exactdice.statistics import Additive, Count, Kind, Pattern, Total

Powers = tuple[int, ...]
Function = dict[tuple[Any, int, Powers], Any]  # (q, j, powers of the markers): the coefficient.
Bounds = Mapping[Expr, tuple[Bound, Bound]]


def _light(expr: Expr) -> Any:
    """Fractions are much faster than SymPy's numbers."""
    return Fraction(expr.p, expr.q) if expr.is_Rational else expr


def _sum(pairs: Iterable[tuple[tuple[Any, int, Powers], Any]]) -> Function:
    found: Function = {}
    for key, value in pairs:
        found[key] = found[key] + value if key in found else value
    return {key: value for key, value in found.items() if value != 0}


def multiplied(left: Function, right: Function, degree: int, most: Bound = inf) -> Function:
    symbolic = any(isinstance(value, sympy.Basic) for side in (left, right) for value in side.values())
    limits.spend(len(left) * len(right) * (1.5e-4 if symbolic else 1.4e-5))
    pairs = (
        ((p + q, i + j, tuple(map(sum, zip(a, b)))), x * y)
        for (p, i, a), x in left.items()
        for (q, j, b), y in right.items()
        if sum(a) + sum(b) <= degree and i + j <= most
    )
    return _sum(pairs)


def extracted(function: Function, count: Expr, known: Region) -> Iterator[tuple[Region, dict[Powers, Expr]]]:
    """n! [x**n] for each power of the markers: once for all large n, and once for each n that is too small for that."""
    merged = _sum(((sympy.factor(number(q)), j, powers), number(c)) for (q, j, powers), c in function.items())
    limits.spend(len(function) * 3e-4)
    # Below this, a term with q = 0 counts, or a q that can be 0 has a negative power.
    large = max((j + (q == 0) for q, j, _ in merged if q == 0 or q.free_symbols), default=0)
    cases = [(EVERYWHERE, count)]
    if not count.is_Integer:
        limits.foresee(large * len(merged) * 2e-4)
        small = [(where(EVERYWHERE, count - n, n - count), sympy.Integer(n)) for n in range(large)]
        cases = [(region, n) for region, n in [*small, (where(EVERYWHERE, count - large), count)] if region is not None]
    for region, n in cases:
        if possible(region | known):
            found: dict[Powers, list[Expr]] = {}
            for (q, j, powers), c in merged.items():
                if (j <= n and (q != 0 or j == n)) if n.is_Integer else q != 0:
                    scale = factorial(j) * prod(map(factorial, powers))
                    found.setdefault(powers, []).append(sympy.Mul(c * scale, sympy.binomial(n, j), Power(q, n - j)))
            limits.spend(sum(map(len, found.values())) * 1.5e-4)
            yield region, {powers: sympy.Add(*parts) for powers, parts in found.items()}


class _Watch:
    """A statistic followed face by face, from the top face down, with its value clamped at a cap."""

    def __init__(self, measure: Measure, cap: Bound, dice: Bound) -> None:
        self.measure, self.cap = measure, cap
        self.statistic = measure.statistic(measure.setting, cap)
        keeps = measure.keeps
        if keeps and all(mode[0] == "d" for mode, _ in keeps) and dice == inf:
            raise NoFormulaError("it drops dice, and then needs more than a total or a count of the rest")
        # The dice at one end that the first keep looks at, with those dropped before it.
        first = next((i for i, (mode, _) in enumerate(keeps) if mode[0] == "k"), len(keeps))
        self.held = min(sum(n for _, n in keeps[: first + 1]) if first < len(keeps) else dice, dice) if keeps else 0
        self.top = first == len(keeps) or keeps[first][0] == "kh"
        self.summing = measure.statistic is Total and keeps == (("kh", self.held),)
        self.start = (0, 0) if self.summing else () if keeps else self.statistic.start

    def enough(self, score: Any) -> Bound:
        if self.measure.keeps:
            return self.held
        if isinstance(self.statistic, Additive):
            return 0 if not score else inf if self.cap == inf else ceil(self.cap / score)
        return self.statistic.enough() or self.cap

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        if self.summing:
            taken = min(count, self.held - state[0])
            return state[0] + taken, state[1] + taken * face
        if self.measure.keeps:
            seen = state + ((face, score),) * count
            return seen[: int(self.held)] if self.top else seen[max(len(seen) - int(self.held), 0) :]
        if isinstance(self.statistic, Additive):
            return min(state + count * score, self.cap)
        return self.statistic.step(state, face, count)

    def finish(self, state: Any) -> Any:
        measure = self.measure
        if self.summing:
            return state[1] if state[0] >= measure.needs else measure.otherwise
        if not measure.keeps:
            return measure.setting(state) if measure.statistic is Pattern else self.statistic.finish(state)
        return measured(measure, [face for face, _ in reversed(state)], [score for _, score in reversed(state)])


def measured(measure: Measure, roll: Sequence[Any], scores: Sequence[Any]) -> Any:
    """A statistic of a roll from low to high, in which each die's score is given. Equal faces are equal objects."""
    start, stop = 0, len(roll)
    for mode, n in measure.keeps:
        size = min(n, stop - start) if mode[0] == "k" else max(stop - start - n, 0)
        start, stop = (stop - size, stop) if mode in ("kh", "dl") else (start, start + size)
    if len(roll) < measure.needs or (measure.needs and start == stop):
        return measure.otherwise
    if issubclass(measure.statistic, Additive):
        return sum(scores[start:stop])
    value = measure.statistic(measure.setting).of(roll[start:stop])
    return measure.setting(value) if measure.statistic is Pattern else value


def bounds_of(source: Source, measure: Measure) -> tuple[Bound, Bound]:
    def end(value: Expr, otherwise: float) -> Bound:
        return int(value) if value.is_Integer else otherwise

    most = min([end(source.count, inf), *(n for mode, n in measure.keeps if mode[0] == "k")])
    most = inf if source.explodes else most
    if measure.statistic is Total:
        return min(0, times(most, end(source.low, -inf))), max(0, times(most, end(source.high, inf)))
    return 0, most if measure.statistic in (Count, Kind, Pattern) else min(most, end(source.sides, inf))


def cap_of(symbol: Expr, terms: Terms, bounds: Bounds) -> int:
    """A value of the statistic from which on every comparison of it comes out the same."""
    cap = 0
    for item in {item for region in terms for item in region if symbol in item.symbols}:
        others = dict(item.terms)
        own = others.pop(symbol, 0)
        if not own or any(atom not in bounds for atom in others):
            raise NoFormulaError(
                "it compares a count or a total with a parameter, along with other statistics of its roll"
            )
        # The worst that the rest can do to keep the comparison open.
        sign = 1 if own > 0 else -1
        worst = item.constant * sign + sum(
            min(times(c * sign, end) for end in bounds[atom]) for atom, c in others.items()
        )
        if isinstance(worst, float):
            raise NoFormulaError("it compares two counts or totals that both grow with the number of dice")
        cap = max(cap, int(-worst // abs(own)) + 1 - (own > 0 and worst % own == 0))
    return cap


def by_classes(source: Source, terms: Terms, known: Region, bounds: Bounds) -> Terms:
    """The expectation of the terms over one roll."""
    dice: Bound = int(source.count) if source.count.is_Integer else inf
    compared = {symbol for region in terms for item in region for symbol in item.symbols}
    used = {symbol for expr in terms.values() for symbol in expr.free_symbols}
    watches: dict[Expr, _Watch] = {}
    markers: dict[Expr, Expr] = {}
    for symbol, measure in source.measures.items():
        growing = not measure.keeps and (
            issubclass(measure.statistic, Additive) or measure.statistic in (Kind, Pattern)
        )
        marked = growing and issubclass(measure.statistic, Additive) and (dice == inf or symbol not in compared)
        if marked and symbol in used:
            markers[symbol] = sympy.Dummy()
        if growing and dice == inf:
            if measure.statistic is Pattern or (symbol in used and not marked):
                raise NoFormulaError("it needs every size of matching set, and those grow with the number of dice")
            if symbol in compared and measure.statistic is Total and not bounds[symbol][0] >= 0:
                raise NoFormulaError("it compares a total of dice that can be negative")
        if symbol in compared or not marked:
            watches[symbol] = _Watch(measure, cap_of(symbol, terms, bounds) if growing and dice == inf else inf, dice)
    terms = {region: expr.xreplace(markers) for region, expr in terms.items()}
    shapes = [coefficients_in(expr, list(markers.values())) for expr in terms.values()]
    if None in shapes:
        raise NoFormulaError("it rounds, or divides by, a total or a count")
    degree = max((sum(powers) for shape in shapes for powers in shape or ()), default=0)
    each_face = any(watch.measure.statistic is not Count or watch.measure.keeps for watch in watches.values())
    found = []
    for region, classes in source.classes(each_face, known):
        ends = _swept(classes, list(watches.values()), [source.measures[m] for m in markers], degree, dice)
        # Each term's expectation is linear in the functions, so those of like terms are added before they are read off.
        functions: dict[tuple[Region, Expr], list[tuple[Any, Function]]] = {}
        for values, function in ends.items():
            put_in = {symbol: None if v is None else number(v) for symbol, v in zip(watches, values)}
            for left, expr in with_values(terms, put_in):
                for part in sympy.Add.make_args(expr if expr.free_symbols & set(markers.values()) else expr.expand()):
                    scale, rest = part.as_coeff_Mul()
                    functions.setdefault((left, rest), []).append((_light(scale), function))
        for (left, rest), parts in functions.items():
            shape = coefficients_in(rest, list(markers.values())) or {}
            limits.spend(sum(len(function) for _, function in parts) * 4e-6)
            added = _sum(
                (key, scale * c) for scale, function in parts for key, c in function.items() if key[2] in shape
            )
            for own, moments in extracted(added, source.count, known):
                expr = sympy.Add(*(shape[powers] * moment for powers, moment in moments.items()))
                found.append((narrowed(region, *left, *own), expr))
    return gathered(found)


def _score(measure: Measure, faces: Faces) -> Any:
    return int(measure.setting in faces.meets) if measure.statistic is Count else _light(faces.first)


def _swept(
    classes: list[Faces], watches: list[_Watch], marked: list[Measure], degree: int, dice: Bound
) -> dict[Any, Function]:
    """For each tuple of the watches' values, the generating function of the rolls that give it."""
    none: Powers = (0,) * len(marked)
    one: Function = {(0, 0, none): Fraction(1)}
    layer = {tuple(watch.start for watch in watches): one}
    for done, faces in enumerate(reversed(classes)):
        single: Function = {}
        for powers in product(range(degree + 1), repeat=len(marked)):
            pairs = list(zip(marked, powers))
            if sum(powers) <= degree and all(_score(m, faces) for m, e in pairs if e and m.statistic is Count):
                moment = faces.moment(sum(e for m, e in pairs if m.statistic is Total))
                single[0, 1, powers] = _light(moment / prod(map(factorial, powers)))
        scores = [_score(watch.measure, faces) for watch in watches]
        enough = int(min(max((watch.enough(score) for watch, score in zip(watches, scores)), default=0), dice + 1))
        if dice == inf:
            limits.check(enough, limits.FORMULA_DICE_ON_FACE, "dice on one face for a formula to write out")
        limits.foresee(len(layer) * (enough + 1) * (len(classes) - done) * 2e-5)
        exactly = _series(single, enough - 1, degree, none)
        chance = single.pop((0, 1, none))
        anything = _sum(
            ((chance, j, p), c) for f in _series(single, degree, degree, none) for (_, j, p), c in f.items()
        )
        before, following = limits.spent(), {}  # type: ignore[var-annotated]
        for state, function in layer.items():
            *few, many = (
                tuple(w.step(own, _light(faces.first), s, count) for w, own, s in zip(watches, state, scores))
                for count in range(enough + 1)
            )
            moves: dict[Any, list[Any]] = {} if enough > dice else {many: list(anything.items())}
            for new, term in zip(few, exactly):
                if new != many or enough > dice:
                    moves.setdefault(new, []).extend(term.items())
                    if enough <= dice:
                        moves[many] += [(key, -c) for key, c in term.items()]
            for new, pairs_of_terms in moves.items():
                following.setdefault(new, []).extend(multiplied(function, _sum(pairs_of_terms), degree, dice).items())
        layer = {state: function for state, pairs in following.items() if (function := _sum(pairs))}
        limits.foresee((limits.spent() - before) * (len(classes) - done - 1) * (1 + len(classes) / (done + 1)) / 2)
    ends: dict[Any, list[Any]] = {}
    for state, function in layer.items():
        ends.setdefault(tuple(watch.finish(own) for watch, own in zip(watches, state)), []).extend(function.items())
    return {values: _sum(pairs) for values, pairs in ends.items()}


def _series(single: Function, highest: int, degree: int, none: Powers) -> list[Function]:
    """The terms f**i / i! of exp(f), for i from 0 to `highest`."""
    found: list[Function] = [{(0, 0, none): Fraction(1)}]
    for i in range(1, highest + 1):
        found.append({key: c / i for key, c in multiplied(found[-1], single, degree).items()})
    return found
