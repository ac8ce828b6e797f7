"""Rolls of which the question takes one statistic whose distribution has a formula."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from math import factorial

import sympy

from exactdice import limits
from exactdice.engine.terms.statistics import Count, Distinct, Kind, Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere, mapped
from exactdice.formulas.families import kept_dice
from exactdice.formulas.families.faces import SymbolicDice, chance_of
from exactdice.formulas.families.mass_functions import MassFunction, expectation_over
from exactdice.formulas.families.measures import KeepDice, PoolEnd, RollStatistic
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, where
from exactdice.formulas.simplifying.functions import Coefficient, Expr, FiniteSum, PatternSum, Power, falling
from exactdice.formulas.simplifying.special import Stirling
from exactdice.formulas.simplifying.summation import UNROLLED, Terms, gathered, total

_SECONDS_PER_PRODUCT = 2e-3  # Of two chances with parameters in them.

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_IDEA_OF_TOTALS = "Share out the total as if no die had a top face, and correct for that by inclusion and exclusion."
IDEA_OF_EXTREMES = "The highest value stays below a level just if every value does, and the lowest likewise."
_IDEA_OF_KINDS = (
    "A face that shows fewer than k times has the series of $exp(x)$ up to $x^(k-1)$, and the faces multiply. "
    "A set of more than half the dice can be on one face only."
)
_LARGEST_NESTED_SET = 12  # Past this the nested sum is too slow to add up, and a coefficient stands in its place.


def by_distribution(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """The expectation of terms in one statistic, as a sum over its values. For the chance that 2d6 shows 7:

    >>> two_d6 = SymbolicDice(*map(sympy.Integer, (2, 1, 6)))
    >>> roll = two_d6.symbol_for(RollStatistic(Total))
    >>> by_distribution(two_d6, {where(EVERYWHERE, roll - 7, 7 - roll): _ONE}, EVERYWHERE)
    {frozenset(): 1/6}
    """
    symbol, measure = source.only
    mass_functions = list(_mass_functions(source, measure, known))
    source.ideas = [part.idea for part in mass_functions if part.idea]
    source.law = next((part for part in reversed(mass_functions) if part.idea), None)
    return expectation_over(mass_functions, symbol, terms, known)


def by_multinomial(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """Counts of faces that exclude one another. Each takes its dice from those that the earlier ones have left."""
    factors = [pair for region in terms for item in region for pair in item.terms]

    def largest_factor(symbol: Expr) -> int:
        return max((abs(factor) for atom, factor in factors if atom == symbol), default=0)

    # The innermost sum is over a count that is compared without a factor, so that its bounds need no rounding.
    symbols = sorted(source.measures, key=largest_factor, reverse=True)
    measures = [source.measures[symbol] for symbol in symbols]
    if source.explosion or any(measure.statistic is not Count or measure.selections for measure in measures):
        raise NoFormulaError("it takes several statistics of one roll that cannot be followed together")
    averaged: list[tuple[Region, Expr]] = []
    for region, classes in source.classes(False, known):
        if any(len(faces.meets.intersection(source.counted)) > 1 for faces in classes):
            raise NoFormulaError("it compares a parameter with counts that one die can add to together")
        chances = [sympy.factor(chance_of(measure.setting, classes)) for measure in measures]
        miss = sympy.factor(1 - sum(chances))
        rest = gathered((narrowed(region, *part), expr) for part, expr in terms.items())
        for place in reversed(range(len(symbols))):
            left = source.count - sum(symbols[:place])
            # Only the dice that the last count leaves are in no class.
            at = partial(_binomial_term, left, chances[place], miss if place == len(symbols) - 1 else _ONE)
            factor = MassFunction(EVERYWHERE, _ZERO, left, at, whole=False)
            rest = expectation_over([factor], symbols[place], rest, known)
        averaged += rest.items()
    source.ideas = ["The dice fall into classes independently, so the counts have a multinomial distribution."]
    return gathered(averaged)


def _binomial_term(count: Expr, hit: Expr, miss: Expr, k: Expr) -> Expr:
    return sympy.binomial(count, k) * Power(hit, k) * Power(miss, count - k)


def _mass_functions(source: SymbolicDice, measure: RollStatistic, known: Region) -> Iterator[MassFunction]:
    """Mass functions that add up to the distribution of a statistic."""
    count, statistic = source.count, measure.statistic
    of_all_dice = not measure.selections
    is_extreme_of_compounded = measure.extreme and measure.needs and source.explosion and source.explosion.compound
    if measure.is_free:
        yield from kept_dice.mass_functions(source, measure)
    elif statistic is Count and of_all_dice and not source.explosion:
        for region, classes in source.classes(False, known):
            yield binomial(region, count, sympy.factor(chance_of(measure.setting, classes)))
    elif statistic is Total and source.explodes_on_top_face and (count == 1 or is_extreme_of_compounded):
        if source.weights or source.rerolls or source.low != 1 or not (of_all_dice or is_extreme_of_compounded):
            raise NoFormulaError("its exploding die is weighted, rerolled or kept from, or does not start at 1")
        one = _exploding(source.high)
        yield _extreme_of(one, count, measure.extreme) if measure.extreme else one
    elif statistic is Total and of_all_dice and count.is_Integer and source.weights and not source.explosion:
        yield from _multiplied_out(source, known)
    elif not source.fair:
        raise NoFormulaError("its dice are weighted, rerolled or exploding")
    elif rank := rank_of(measure, count):
        yield from _ranked(source, rank, measure.needs)
    elif statistic is Total and of_all_dice:
        yield from _totals(source)
    elif statistic is Kind and of_all_dice:
        yield _kind(count, source.sides)
    elif statistic is Distinct and of_all_dice:
        idea = "Choose the faces that show, split the dice into so many groups, and give each group a face."
        yield MassFunction(EVERYWHERE, _ZERO, count, partial(_distinct, count, source.sides), idea=idea)
    elif statistic is Total and len(measure.selections) == 1 and not (count - measure.selections[0].count).is_negative:
        yield from kept_dice.mass_functions(source, measure)
    else:
        raise NoFormulaError(f"it needs the distribution of this `{statistic.name}` with these parameters free")


def rank_of(measure: RollStatistic, count: Expr) -> KeepDice | None:
    """If a measure is the die of one rank, the keep of which that die is the last."""
    if measure.statistic is not Total:
        return None
    match measure.selections:
        case [KeepDice(_, 1) as keep]:
            return keep
        case [KeepDice(end, place) as keep, KeepDice(other_end, 1)] if other_end is not end:
            # With too few dice, the two keeps would leave a die of another rank.
            if measure.needs == place or (count.is_Integer and count >= place):
                return keep
    return None


def binomial(region: Region, count: Expr, hit: Expr) -> MassFunction:
    if hit in (0, 1):
        return MassFunction(region, count * hit, count * hit, lambda _: _ONE)
    miss = sympy.factor(1 - hit)
    idea = "Each die counts or not, independently of the others, so the count is binomial."
    return MassFunction(region, _ZERO, count, partial(_binomial_term, count, hit, miss), idea=idea)


def _multiplied_out(source: SymbolicDice, known: Region) -> Iterator[MassFunction]:
    """The total of a fixed number of weighted dice, value by value."""
    limits.check(int(source.count * source.sides), limits.FORMULA_FACES, "faces in a formula")
    for region, classes in source.classes(True, known):
        chances = {_ZERO: _ONE}
        for _ in range(source.count):
            limits.spend(len(chances) * len(classes) * _SECONDS_PER_PRODUCT)
            before, chances = chances, {}
            for (value, chance), faces in product(before.items(), classes):
                chances[value + faces.first] = sympy.factor(chances.get(value + faces.first, 0) + chance * faces.chance)
        for value, chance in chances.items():
            yield MassFunction(region, value, value, sympy.Lambda(sympy.Dummy(), chance), whole=False)


def _exploding(sides: Expr) -> MassFunction:
    """The distribution of one fair die that explodes on its top face."""

    def at_least(value: Expr) -> Expr:
        # So many explosions are needed, and then a high enough face.
        needed = sympy.floor((value - 1) / sides)
        return Power(1 / sides, needed) * ((needed + 1) * sides - value + 1) / sides

    def at(value: Expr) -> Expr:
        # The bracket is 0 at a multiple of the sides, where the die cannot stop, and otherwise 1.
        rolls = -sympy.floor(-value / sides)
        return Power(1 / sides, rolls) * (rolls - sympy.floor(value / sides))

    idea = "Each value is reached in one way: some explosions, and then one other face."
    return MassFunction(EVERYWHERE, _ONE, None, at, lambda value: everywhere(at_least(value)), idea=idea)


def extreme_reaches(end: PoolEnd, count: Expr, chance: Expr) -> Expr:
    """The chance that the highest or the lowest of some values reaches a level, from the chance that one does."""
    return 1 - Power(1 - chance, count) if end is PoolEnd.HIGHEST else Power(chance, count)


def _extreme_of(one: MassFunction, count: Expr, end: PoolEnd) -> MassFunction:
    def at_least(level: Expr) -> Branches:
        assert one.at_least
        return mapped(one.at_least(level), partial(extreme_reaches, end, count))

    return MassFunction(EVERYWHERE, one.low, None, None, at_least, idea=IDEA_OF_EXTREMES)


def _ranked(source: SymbolicDice, rank: KeepDice, needs: int) -> Iterator[MassFunction]:
    """The distribution of an order statistic: a binomial tail in the number of dice that reach a face."""
    count, place, highest = source.count, rank.count, rank.end is PoolEnd.HIGHEST

    def at_least(face: Expr) -> Expr:
        under, over = (face - source.low) / source.sides, (source.high + 1 - face) / source.sides
        near, far = (over, under) if highest else (under, over)
        fewer = sum(sympy.binomial(count, j) * near**j * Power(far, count - j) for j in range(place))
        return 1 - fewer if highest else fewer

    def at(face: Expr) -> Expr:
        return at_least(face) - at_least(face + 1)

    yield MassFunction(
        where(EVERYWHERE, count - place),
        source.low,
        source.high,
        at,
        lambda face: everywhere(at_least(face)),
        idea="A ranked die reaches a face when enough of the dice do.",
    )
    if not needs:
        yield MassFunction(where(EVERYWHERE, -count), _ZERO, _ZERO, lambda _: _ONE)


def _totals(source: SymbolicDice) -> Iterator[MassFunction]:
    """Inclusion and exclusion over the j dice that pass their top face."""
    count, sides = source.count, source.sides
    low, high, shift = count * source.low, count * source.high, count * (source.low - 1)
    yield MassFunction(where(EVERYWHERE, -count), _ZERO, _ZERO, lambda _: _ONE)
    if count.is_Integer:
        limits.check(int(count), limits.FORMULA_DICE_IN_TOTAL, "dice in a formula for their total")
        for j in range(count):
            scale = (-1) ** j * sympy.binomial(count, j) / (sides**count * factorial(count - 1))

            def at(value: Expr, j: int = j, scale: Expr = scale) -> Expr:
                return scale * falling(value - shift - j * sides - 1, count - 1)

            yield MassFunction(EVERYWHERE, low + j * sides, high, at, whole=False, idea="" if j else _IDEA_OF_TOTALS)
        return

    def alternating(top: Expr, bottom: Expr) -> Expr:
        """The sum over j of (-1)**j C(count, j) C(top - j sides, bottom), divided by the number of rolls."""
        j = sympy.Dummy("j")
        term = Power(-1, j) * sympy.binomial(count, j) * sympy.binomial(top - j * sides, bottom)
        last = sympy.floor(top / sides)
        if last.is_Integer and last < UNROLLED:
            return Power(1 / sides, count) * total(term, j, _ZERO, last)
        return Power(1 / sides, count) * FiniteSum(term, (j, 0, sympy.floor((top - bottom) / sides)))

    yield MassFunction(
        where(EVERYWHERE, count - 1),
        low,
        high,
        lambda value: alternating(value - shift - 1, count - 1),
        lambda value: everywhere(1 - alternating(value - shift - 1, count)),
        idea=_IDEA_OF_TOTALS,
    )


def _kind(count: Expr, sides: Expr) -> MassFunction:
    """The distribution of the size of the largest matching set."""

    def below(size: Expr) -> Expr:
        """The chance that no face shows `size` times: a sum over how many faces show twice, three times, and so on."""
        if not size.is_Integer or size > _LARGEST_NESTED_SET:
            return sympy.factorial(count) * Power(1 / sides, count) * Coefficient(count, size, sides)
        if size < 1:
            return _ZERO
        if size == 1:
            return Power(_ZERO, count)
        left, faces, orders, ranges = count, _ZERO, _ONE, []
        for times in range(size - 1, 1, -1):
            index = sympy.Dummy(f"m_{times}")
            ranges.append((index, 0, sympy.floor(left / times)))
            left, faces = left - times * index, faces + index
            orders *= sympy.factorial(index) * Power(factorial(times), index)
        if not ranges:
            return sympy.factorial(count) * sympy.binomial(sides, count) * Power(1 / sides, count)
        term = sympy.factorial(faces + left) * sympy.binomial(sides, faces + left) / (orders * sympy.factorial(left))
        return sympy.factorial(count) * Power(1 / sides, count) * PatternSum(term, *reversed(ranges))

    def at_least(size: Expr) -> Branches:
        if size.is_Integer:
            return everywhere(_ONE if size == 1 else 1 - below(size))
        # A set of more than half the dice can be on one face only, so the faces' chances add up.
        j = sympy.Dummy("j")
        one_face = sympy.binomial(count, j) * Power(1 / sides, j) * Power((sides - 1) / sides, count - j)
        cases = [(2 * size - count - 1, sides * total(one_face, j, size, count)), (count - 2 * size, 1 - below(size))]
        return [(region, chance) for gap, chance in cases if (region := where(EVERYWHERE, gap)) is not None]

    return MassFunction(
        EVERYWHERE, _ZERO, count, lambda size: below(size + 1) - below(size), at_least, idea=_IDEA_OF_KINDS
    )


def _distinct(count: Expr, sides: Expr, faces: Expr) -> Expr:
    """The chance that exactly so many different faces show.

    >>> _distinct(*map(sympy.Integer, (3, 6, 3)))  # 6 * 5 * 4 of the 216 rolls.
    5/9
    """
    if not faces.is_Integer:
        return sympy.binomial(sides, faces) * sympy.factorial(faces) * Stirling(count, faces) * Power(1 / sides, count)
    i = sympy.Dummy("i")
    onto = Power(-1, faces - i) * sympy.binomial(faces, i) * Power(i / sides, count)
    return sympy.binomial(sides, faces) * total(onto, i, _ZERO, faces)
