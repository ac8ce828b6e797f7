"""Rolls of which the question takes one statistic whose distribution has a formula."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import factorial
from typing import NamedTuple

import sympy
from sympy.functions.combinatorial.numbers import stirling

from exactdice import limits
from exactdice.errors import NoFormulaError
from exactdice.formulas.branches import Branches, Measure, everywhere
from exactdice.formulas.exponential import Function, extracted, multiplied
from exactdice.formulas.faces import Faces, Source
from exactdice.formulas.functions import Coefficient, Expr, FiniteSum, Power, falling
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, stretches, where
from exactdice.formulas.summation import UNROLLED, Terms, coefficients_in, gathered, total
from exactdice.statistics import Additive, Count, Distinct, Kind, Sets, Total

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_INDICES = 12  # For larger sets the nested sum is too slow to add up, and a coefficient stands in its place.


class Spread(NamedTuple):
    """Chances for the values from low to high, within a region of the parameters. The spreads of a roll add up."""

    region: Region | None
    low: Expr
    high: Expr | None
    at: Callable[[Expr], Expr]
    reach: Callable[[Expr], Branches] | None = None  # The chance of at least a value above `low`.
    whole: bool = True  # Whether its chances add up to 1.


def by_distribution(source: Source, terms: Terms, known: Region) -> Terms:
    symbol, measure = source.only
    found = []
    for spread in _spreads(source, measure, known):
        for region, expr in terms.items():
            both = narrowed(spread.region, *region)
            for part, first, last in (
                stretches(symbol, spread.low, spread.high, both, known) if both is not None else ()
            ):
                found += [(narrowed(part, *own), value) for own, value in _over(spread, expr, symbol, first, last)]
    return gathered(found)


def _over(spread: Spread, expr: Expr, symbol: Expr, first: Expr, last: Expr | None) -> Branches:
    """The sum of expr times its chance, from first to last."""
    steady = spread.whole and not expr.has(symbol)
    from_start, to_end = first == spread.low, last == spread.high
    if steady and ((spread.reach and first != last) or (from_start and to_end)):
        starts = everywhere(_ONE) if from_start or not spread.reach else spread.reach(first)
        stops = [] if to_end or not spread.reach else spread.reach(last + 1)  # type: ignore[operator]
        return [(region, expr * chance) for region, chance in starts] + [(r, -expr * chance) for r, chance in stops]
    if last is None:
        raise NoFormulaError("it needs more of an endless die than a threshold, its mean or its variance")
    if steady and to_end and (first - spread.low).is_Integer and not (last - first).is_Integer:
        return everywhere(expr * (1 - total(spread.at(symbol), symbol, spread.low, first - 1)))
    if first == last:
        return everywhere(expr.xreplace({symbol: first}) * spread.at(first))
    factor, varying = expr.as_independent(symbol, as_Add=False)
    return everywhere(factor * total(varying * spread.at(symbol), symbol, first, last))


def _spreads(source: Source, measure: Measure, known: Region) -> Iterator[Spread]:
    count, statistic, keeps = source.count, measure.statistic, measure.keeps
    ranked = statistic is Total and measure.otherwise is None and keeps and keeps[-1][1] == 1 and keeps[-1][0][0] == "k"
    if statistic is Count and not keeps and not source.explodes:
        for region, classes in source.classes(False, known):
            hit = sympy.factor(sum(faces.moment(0) for faces in classes if measure.setting in faces.meets))
            yield _binomial(region, count, hit)
    elif statistic is Total and count == 1 and source.explodes and source.explodes[1] == ((source.high,) * 2,):
        if source.weights or source.modifiers or source.low != 1 or keeps:
            raise NoFormulaError("its exploding die is not a plain one")
        yield _exploding(source.high)
    elif not source.fair:
        raise NoFormulaError("its dice are weighted, rerolled or exploding")
    elif ranked and (len(keeps) == 1 or (len(keeps) == 2 and measure.needs == keeps[0][1] > 1)):
        yield from _ranked(source, keeps[0][1], keeps[0][0] == "kh", measure.needs)
    elif statistic is Total and not keeps:
        yield from _totals(source)
    elif statistic is Kind and not keeps:
        yield _kind(count, source.sides)
    elif statistic is Distinct and not keeps:
        yield Spread(EVERYWHERE, _ZERO, count, lambda faces: _distinct(count, source.sides, faces))
    else:
        raise NoFormulaError(f"it needs the distribution of this `{statistic.name}` with these parameters free")


def _binomial(region: Region, count: Expr, hit: Expr) -> Spread:
    if hit in (0, 1):
        return Spread(region, count * hit, count * hit, lambda _: _ONE)
    miss = sympy.factor(1 - hit)
    return Spread(region, _ZERO, count, lambda k: sympy.binomial(count, k) * Power(hit, k) * Power(miss, count - k))


def _exploding(sides: Expr) -> Spread:
    def reach(value: Expr) -> Expr:
        # So many explosions are needed, and then a high enough face.
        needed = sympy.floor((value - 1) / sides)
        return Power(1 / sides, needed) * ((needed + 1) * sides - value + 1) / sides

    return Spread(EVERYWHERE, _ONE, None, lambda x: reach(x) - reach(x + 1), lambda x: everywhere(reach(x)))


def _ranked(source: Source, place: int, highest: bool, needs: int) -> Iterator[Spread]:
    count = source.count

    def reach(face: Expr) -> Expr:
        under, over = (face - source.low) / source.sides, (source.high + 1 - face) / source.sides
        near, far = (over, under) if highest else (under, over)
        fewer = sum(sympy.binomial(count, j) * near**j * Power(far, count - j) for j in range(place))
        return 1 - fewer if highest else fewer

    def at(face: Expr) -> Expr:
        return reach(face) - reach(face + 1)

    yield Spread(where(EVERYWHERE, count - place), source.low, source.high, at, lambda face: everywhere(reach(face)))
    if not needs:
        yield Spread(where(EVERYWHERE, -count), _ZERO, _ZERO, lambda _: _ONE)


def _totals(source: Source) -> Iterator[Spread]:
    """Inclusion and exclusion over the j dice that pass their top face."""
    count, sides = source.count, source.sides
    low, high, shift = count * source.low, count * source.high, count * (source.low - 1)
    yield Spread(where(EVERYWHERE, -count), _ZERO, _ZERO, lambda _: _ONE)
    if count.is_Integer:
        limits.check(int(count), limits.FORMULA_DICE_IN_TOTAL, "dice in a formula for their total")
        for j in range(count):
            scale = (-1) ** j * sympy.binomial(count, j) / (sides**count * factorial(count - 1))

            def at(value: Expr, j: int = j, scale: Expr = scale) -> Expr:
                return scale * falling(value - shift - j * sides - 1, count - 1)

            yield Spread(EVERYWHERE, low + j * sides, high, at, whole=False)
        return

    def alternating(top: Expr, bottom: Expr) -> Expr:
        j = sympy.Dummy("j")
        term = Power(-1, j) * sympy.binomial(count, j) * sympy.binomial(top - j * sides, bottom)
        last = sympy.floor(top / sides)
        if last.is_Integer and last < UNROLLED:
            return Power(1 / sides, count) * total(term, j, _ZERO, last)
        return Power(1 / sides, count) * FiniteSum(term, (j, 0, sympy.floor((top - bottom) / sides)))

    yield Spread(
        where(EVERYWHERE, count - 1),
        low,
        high,
        lambda value: alternating(value - shift - 1, count - 1),
        lambda value: everywhere(1 - alternating(value - shift - 1, count)),
    )


def _kind(count: Expr, sides: Expr) -> Spread:
    def below(size: Expr) -> Expr:
        """The chance that no face shows `size` times: a sum over how many faces show twice, three times, and so on."""
        if not size.is_Integer or size > _INDICES:
            return sympy.factorial(count) * Power(1 / sides, count) * Coefficient(count, size, sides)
        if size < 2:
            return Power(_ZERO, count) if size == 1 else _ZERO
        left, faces, below, ranges = count, _ZERO, _ONE, []
        for times in range(size - 1, 1, -1):
            index = sympy.Dummy(f"m_{times}")
            ranges.append((index, 0, sympy.floor(left / times)))
            left, faces = left - times * index, faces + index
            below *= sympy.factorial(index) * Power(factorial(times), index)
        if not ranges:
            return sympy.factorial(count) * sympy.binomial(sides, count) * Power(1 / sides, count)
        term = sympy.factorial(faces + left) * sympy.binomial(sides, faces + left) / (below * sympy.factorial(left))
        return sympy.factorial(count) * Power(1 / sides, count) * FiniteSum(term, *reversed(ranges))

    def reach(size: Expr) -> Branches:
        if size.is_Integer:
            return everywhere(_ONE if size == 1 else 1 - below(size))
        j = sympy.Dummy("j")
        one_face = sympy.binomial(count, j) * Power(1 / sides, j) * Power((sides - 1) / sides, count - j)
        cases = [(2 * size - count - 1, sides * total(one_face, j, size, count)), (count - 2 * size, 1 - below(size))]
        return [(region, chance) for gap, chance in cases if (region := where(EVERYWHERE, gap)) is not None]

    return Spread(EVERYWHERE, _ZERO, count, lambda size: below(size + 1) - below(size), reach)


def _distinct(count: Expr, sides: Expr, faces: Expr) -> Expr:
    i = sympy.Dummy("i")
    onto = Power(-1, faces - i) * sympy.binomial(faces, i) * Power(i / sides, count)
    return sympy.binomial(sides, faces) * total(onto, i, _ZERO, faces)


def by_moments(source: Source, terms: Terms, known: Region) -> Terms:
    """For a statistic that is only added and multiplied."""
    symbol, measure = source.only
    shapes = {region: coefficients_in(expr, [symbol]) for region, expr in terms.items()}
    if None in shapes.values() or measure.keeps or any(symbol in item.symbols for region in terms for item in region):
        raise NoFormulaError("it needs more of its dice than a mean or a variance")
    found = []
    for region, shape in shapes.items():
        for (order,), coefficient in (shape or {}).items():
            moment = _moment(source, measure, order, known) if order else everywhere(_ONE)
            found += [(narrowed(region, *own), coefficient * value) for own, value in moment]
    return gathered(found)


def _moment(source: Source, measure: Measure, order: int, known: Region) -> Branches:
    if issubclass(measure.statistic, Sets) and source.fair:
        # Of the faces that show too rarely, the falling moments count lists of different such faces.
        sides, rare, found = source.sides, sympy.Dummy(), []
        one_face: Function = {
            (0, j, ()): 1 / (sides**j * factorial(j)) for j in range(measure.statistic(measure.setting).enough() or 1)
        }
        function: Function = {(0, 0, ()): Fraction(1)}
        shape = coefficients_in((sides - rare) ** order, [rare]) or {}
        for listed in range(order + 1):
            scale = sum(c * stirling(e, listed) for (e,), c in shape.items()) * falling(sides, listed)
            rest = multiplied(function, {((sides - listed) / sides, 0, ()): scale}, 0)
            found += [(region, moments.get((), _ZERO)) for region, moments in extracted(rest, source.count, known)]
            function = multiplied(function, one_face, 0)
        return found
    counted_whole = source.explodes and source.explodes[0] == "!!" and measure.statistic is Count
    if not issubclass(measure.statistic, Additive) or not source.explodes or counted_whole or order > 2:
        raise NoFormulaError(f"it needs the moments of this `{measure.statistic.name}` with these parameters free")
    found = []
    for region, classes in source.classes(False, known):
        again = [faces for faces in classes if source.explodes[1] in faces.meets]

        def scored(some: list[Faces], exponent: int) -> Expr:
            if measure.statistic is Count:
                return sum((faces.moment(0) for faces in some if measure.setting in faces.meets), _ZERO)
            return sum((faces.moment(exponent) for faces in some), _ZERO)

        # X is one roll's score, plus a fresh X if that roll explodes.
        stops = sympy.cancel(1 - sum(faces.moment(0) for faces in again))
        if stops != 0:
            mean = scored(classes, 1) / stops
            square = (scored(classes, 2) + 2 * scored(again, 1) * mean) / stops
            count = source.count
            found.append((region, count * mean if order == 1 else count * square + count * (count - 1) * mean**2))
    return found
