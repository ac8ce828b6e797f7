"""Formulas in the number of sides, for a fixed number of fair dice."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product
from math import factorial, prod
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.integers import multinomial
from exactdice.engine.counting.partitions import how_many, partitions, repeats
from exactdice.engine.terms.statistics import Count, Kind, Pattern, Sets, Straight
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.measures import FaceCondition, RollStatistic, edges_of
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, possible, where
from exactdice.formulas.simplifying.functions import Expr, falling, number
from exactdice.formulas.simplifying.summation import Terms, gathered, summed, with_values

_SECONDS_PER_PATTERN = 2e-5
_SECONDS_PER_DIE_OF_PATTERN = 7e-7
_SECONDS_PER_SHARING = 5e-4  # One way to share the dice among faces, times the cube of the number of dice.
_SECONDS_PER_ARRANGEMENT = 2e-2


def by_patterns(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """The expectation of terms in matching sets, as a sum over the partitions of the dice.

    A pattern with r sets has its faces in s (s - 1) ... (s - r + 1) ways, up to order. For a pair among two dice:

    >>> dice = SymbolicDice(sympy.Integer(2), sympy.Integer(1), sympy.Symbol("s"))
    >>> pair = where(EVERYWHERE, dice.symbol_for(RollStatistic(Kind)) - 2)
    >>> by_patterns(dice, {pair: sympy.S.One}, EVERYWHERE)
    {frozenset(): 1/s}
    """
    measures = source.measures
    matching = all(issubclass(m.statistic, Kind | Sets | Pattern) and not m.selections for m in measures.values())
    if not (source.fair and matching):
        raise NoFormulaError("it needs more than matching sets")
    count = int(source.count)
    limits.spend(how_many(count, count, count) * (_SECONDS_PER_PATTERN + count * _SECONDS_PER_DIE_OF_PATTERN))
    ways: dict[tuple[int, ...], dict[int, int]] = {}
    for pattern in partitions(count, count, count):
        roll = [face for face, size in enumerate(pattern) for _ in range(size)]
        by_sets = ways.setdefault(tuple(measure.of(roll, roll) for measure in measures.values()), {})
        orders = prod(map(factorial, repeats(pattern)))
        by_sets[len(pattern)] = by_sets.get(len(pattern), 0) + int(multinomial(pattern)) // orders
    averaged = []
    for values, by_sets in ways.items():
        chance = sum(w * falling(source.sides, sets) for sets, w in by_sets.items()) / source.sides**count
        put_in = dict(zip(measures, map(number, values)))
        averaged += [(region, expr * chance) for region, expr in with_values(terms, put_in)]
    return gathered(averaged)


class _Arrangement(NamedTuple):
    """One way for the different faces of a roll to lie, in rising order."""

    region: Region
    faces: list[Expr]
    stand_ins: list[int]  # Numbers that are consecutive just where the faces are.
    below: dict[Expr, int]  # How many of the faces lie below each edge of a condition.

    def meets(self, place: int, condition: FaceCondition) -> bool:
        for low, high in condition:
            if (low is None or self.below[low] <= place) and (high is None or place < self.below[high + 1]):
                return True
        return False

    def value(self, measure: RollStatistic, sizes: list[int]) -> Expr | None:
        """A statistic of the roll in which so many dice show each face."""
        dice = [place for place, size in enumerate(sizes) for _ in range(size)]
        if measure.statistic is Count:
            scores = [int(self.meets(place, measure.setting)) for place in dice]
        else:
            scores = [self.faces[place] for place in dice]
        value = measure.of([self.stand_ins[place] for place in dice], scores)
        return None if value is None else number(value)


def by_faces(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """Any statistics: a sum over the different faces that show, in rising order, for each way to share out the dice."""
    if not source.fair:
        raise NoFormulaError("its dice are weighted, rerolled or exploding, and their sides are free")
    count = int(source.count)
    limits.foresee(2.0 ** min(count, 100) * count**3 * _SECONDS_PER_SHARING)
    averaged = []
    for different in range(min(count, 1), count + 1):
        steps = [sympy.Dummy() for _ in range(different)]
        inner = []
        for arrangement in _arrangements(source, [source.low + step for step in steps], known):
            for sizes in _sharings(count, different):
                values = {symbol: arrangement.value(measure, sizes) for symbol, measure in source.measures.items()}
                ways = int(multinomial(sizes))
                for part, expr in with_values(terms, values):
                    inner.append((narrowed(arrangement.region, *part), expr * ways))
        possibles = {region: expr for region, expr in gathered(inner).items() if possible(region | known)}
        averaged += [(region, expr / source.sides**count) for region, expr in summed(possibles, steps, known).items()]
    return gathered(averaged)


def _sharings(dice: int, faces: int) -> Iterator[list[int]]:
    """Each way to give every face at least one of the dice."""
    if not faces:
        yield []
        return
    for cuts in combinations(range(1, dice), faces - 1):
        yield [stop - start for start, stop in pairwise([0, *cuts, dice])]


def _spacings(faces: list[Expr], matter: bool) -> Iterator[tuple[list[Expr], list[int]]]:
    """Each way for rising faces to be consecutive or not: what is at least 0 then, and stand-ins for the faces."""
    if not matter:
        yield [], list(range(0, 2 * len(faces), 2))
        return
    for touching in product((True, False), repeat=max(len(faces) - 1, 0)):
        gaps, stand_ins = [], [0]
        for touches, (lower, upper) in zip(touching, pairwise(faces)):
            gaps.append(lower + 1 - upper if touches else upper - lower - 2)
            stand_ins.append(stand_ins[-1] + (1 if touches else 2))
        yield gaps, stand_ins


def _arrangements(source: SymbolicDice, faces: list[Expr], known: Region) -> Iterator[_Arrangement]:
    """Each way for rising faces to lie among the edges of the conditions and, for a straight, next to one another."""
    with_ends = [source.low - 1, *faces, source.high + 1]
    rising = where(EVERYWHERE, *(upper - lower - 1 for lower, upper in pairwise(with_ends)))
    spacings = list(_spacings(faces, any(measure.statistic is Straight for measure in source.measures.values())))
    edges = edges_of(source.counted)
    limits.foresee(len(spacings) * (len(faces) + 1) ** len(edges) * _SECONDS_PER_ARRANGEMENT)
    for gaps, stand_ins in spacings:
        for numbers in product(range(len(faces) + 1), repeat=len(edges)):
            below = dict(zip(edges, numbers))
            over = [edge - 1 - faces[n - 1] for edge, n in below.items() if n]
            under = [faces[n] - edge for edge, n in below.items() if n < len(faces)]
            region = where(rising, *gaps, *over, *under)
            if region is not None and possible(region | known):
                yield _Arrangement(region, faces, stand_ins, below)
