"""Formulas in the number of sides, for a fixed number of fair dice."""

from collections.abc import Iterator
from itertools import combinations, product
from math import factorial, prod

import sympy

from exactdice import limits
from exactdice.algebra.integers import multinomial
from exactdice.counting.partitions import how_many, partitions, repeats
from exactdice.errors import NoFormulaError
from exactdice.formulas.branches import Condition, Measure
from exactdice.formulas.exponential import measured
from exactdice.formulas.faces import Source
from exactdice.formulas.functions import Expr, falling, number
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, possible, where
from exactdice.formulas.summation import Terms, gathered, summed, with_values
from exactdice.statistics import Count, Kind, Pattern, Sets, Straight


def by_patterns(source: Source, terms: Terms, known: Region) -> Terms:
    """Matching sets: each pattern with r sets has its faces in s (s - 1) ... (s - r + 1) ways, up to order."""
    measures = source.measures
    if not source.fair or any(m.keeps or not issubclass(m.statistic, Kind | Sets | Pattern) for m in measures.values()):
        raise NoFormulaError("it needs more than matching sets")
    count = int(source.count)
    limits.spend(how_many(count, count, count) * (2e-5 + count * 7e-7))
    ways: dict[tuple[int, ...], dict[int, int]] = {}
    for pattern in partitions(count, count, count):
        roll = [face for face, size in enumerate(pattern) for _ in range(size)]
        by_sets = ways.setdefault(tuple(measured(measure, roll, roll) for measure in measures.values()), {})
        orders = prod(map(factorial, repeats(pattern)))
        by_sets[len(pattern)] = by_sets.get(len(pattern), 0) + int(multinomial(pattern)) // orders
    found = []
    for values, by_sets in ways.items():
        chance = sum(w * falling(source.sides, sets) for sets, w in by_sets.items()) / source.sides**count
        found += [
            (region, expr * chance) for region, expr in with_values(terms, dict(zip(measures, map(number, values))))
        ]
    return gathered(found)


def by_faces(source: Source, terms: Terms, known: Region) -> Terms:
    """Any statistics: a sum over the different faces that show, in rising order, for each way to share out the dice."""
    if not source.fair:
        raise NoFormulaError("its dice are weighted, rerolled or exploding, and their sides are free")
    count, measures = int(source.count), source.measures
    limits.foresee(2.0 ** min(count, 100) * count**3 * 5e-4)
    found = []
    for different in range(min(count, 1), count + 1):
        steps = [sympy.Dummy() for _ in range(different)]
        faces = [source.low + step for step in steps]
        rising = where(EVERYWHERE, *(b - a - 1 for a, b in zip([source.low - 1, *faces], [*faces, source.high + 1])))
        inner = []
        for region, places, meets in _arrangements(rising, faces, list(measures.values()), known):
            for cuts in combinations(range(1, count), max(different - 1, 0)):
                sizes = [b - a for a, b in zip([0, *cuts], [*cuts, count])][:different]
                dice = [i for i, size in enumerate(sizes) for _ in range(size)]
                values = {}
                for symbol, measure in measures.items():
                    scores = meets[measure.setting] if measure.statistic is Count else faces
                    value = measured(measure, [places[i] for i in dice], [scores[i] for i in dice])
                    values[symbol] = None if value is None else number(value)
                ways = int(multinomial(sizes))
                inner += [(narrowed(region, *own), expr * ways) for own, expr in with_values(terms, values)]
        possibles = {region: expr for region, expr in gathered(inner).items() if possible(region | known)}
        found += [(region, expr / source.sides**count) for region, expr in summed(possibles, steps, known).items()]
    return gathered(found)


def _arrangements(
    rising: Region | None, faces: list[Expr], measures: list[Measure], known: Region
) -> Iterator[tuple[Region, list[int], dict[object, list[int]]]]:
    """Each way for the faces to lie: stand-ins that are consecutive where they are, and which meet each condition."""
    gaps = [(1, 2) if any(m.statistic is Straight for m in measures) else (0,)] * max(len(faces) - 1, 0)
    conditions: list[Condition] = list({m.setting: 0 for m in measures if m.statistic is Count})
    edges = list({e: 0 for c in conditions for a, b in c for e in (a, None if b is None else b + 1) if e is not None})
    limits.foresee(prod(map(len, gaps)) * (len(faces) + 1) ** len(edges) * 2e-2)
    for spacing in product(*gaps):
        apart = [a + 1 - b if gap == 1 else b - a - 2 for gap, a, b in zip(spacing, faces, faces[1:]) if gap]
        places = [sum(gap or 2 for gap in spacing[:i]) for i in range(len(faces))]
        for unders in product(range(len(faces) + 1), repeat=len(edges)):
            under = dict(zip(edges, unders))  # How many of the faces lie below each edge.
            sides = [edge - 1 - faces[n - 1] for edge, n in under.items() if n]
            sides += [faces[n] - edge for edge, n in under.items() if n < len(faces)]
            region = where(rising, *apart, *sides)
            if region is not None and possible(region | known):
                meets: dict[object, list[int]] = {
                    c: [
                        int(any((a is None or under[a] <= i) and (b is None or i < under[b + 1]) for a, b in c))
                        for i in range(len(faces))
                    ]
                    for c in conditions
                }
                yield region, places, meets
