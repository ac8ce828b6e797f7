"""A die with parameters in it: its faces in classes that the question cannot tell apart, each with its chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import sympy

from exactdice import limits
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches
from exactdice.formulas.families.measures import FaceCondition, FaceSpan, RollStatistic, edges_of
from exactdice.formulas.inequalities import EVERYWHERE, Region, possible, where
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import total

_SECONDS_PER_PLACED_EDGE = 3e-4  # One place among the faces at which a condition may begin or end.


class FaceRun(NamedTuple):
    """Consecutive faces, all with the same chance."""

    first: Expr
    last: Expr
    chance: Expr  # Of each one.
    meets: frozenset[FaceCondition]  # The conditions that they meet.

    def moment(self, exponent: int) -> Expr:
        """The sum of chance * face**exponent."""
        face = sympy.Dummy()
        if self.first == self.last:
            return self.chance * self.first**exponent
        return sympy.cancel(self.chance * total(face**exponent, face, self.first, self.last))


def chance_of(condition: FaceCondition, classes: Sequence[FaceRun]) -> Expr:
    return sympy.Add(*(faces.moment(0) for faces in classes if condition in faces.meets))


class RerollRule(NamedTuple):
    condition: FaceCondition
    once: bool


class ExplosionRule(NamedTuple):
    condition: FaceCondition
    compound: bool


@dataclass
class SymbolicDice:
    """What is rolled: how many dice and of which kind, and the statistics that the question takes, by their symbols."""

    count: Expr
    low: Expr
    high: Expr
    weights: dict[Expr, Expr] = field(default_factory=dict)  # For a die that is not a fair run of faces.
    rerolls: tuple[RerollRule, ...] = ()
    explosion: ExplosionRule | None = None  # It comes after the rerolls.
    written_weights: tuple[Expr, ...] = ()  # Each must be at least 0,
    needed_weights: tuple[Expr, ...] = ()  # and none of these may be 0.
    one_die: Term | None = None  # One of its dice as a pool, if that holds no parameter.
    measures: dict[Expr, RollStatistic] = field(default_factory=dict)
    faces: Sequence[Any] = ()  # Its labels or tuples, if it has such faces. Their places, from 1, stand in for them.
    sizes: list[Expr] = field(default_factory=list)  # Each must be whole, and at least 0.
    divisors: Sequence[Expr] = ()  # None may be 0.
    copies: Expr = None  # For a hand of cards, the copies of each face in its deck.
    method: Any = None  # For values that are no dice, the one way to average over them.
    ideas: list[str] = field(default_factory=list)  # How it was averaged, for the working,
    law: Any = None  # and the MassFunction
    series: Any = None  # or the SeriesVariable that was used.

    @property
    def is_dice(self) -> bool:
        return self.copies is None and self.method is None

    @property
    def has_rolled_count(self) -> bool:
        return any(symbol.is_Dummy for symbol in self.count.free_symbols)

    @property
    def setting_symbols(self) -> set[Expr]:
        """Those of the rolls that decide its number of dice, or a condition that it counts."""
        settings = sympy.Tuple(self.count, *edges_of(self.counted))
        return {symbol for symbol in settings.free_symbols if symbol.is_Dummy}

    @property
    def is_rolled(self) -> bool:
        return bool(self.setting_symbols)

    @property
    def sides(self) -> Expr:
        return self.high - self.low + 1

    @property
    def fair(self) -> bool:
        """Whether the die is a run of equally likely faces that does nothing more."""
        return self.is_dice and not (self.weights or self.rerolls or self.explosion)

    @property
    def explodes_on_top_face(self) -> bool:
        return self.explosion is not None and self.explosion.condition == (FaceSpan(self.high, self.high),)

    @property
    def only(self) -> tuple[Expr, RollStatistic]:
        """Its one statistic, with the symbol for it. A roll with several is refused."""
        if len(self.measures) != 1:
            raise NoFormulaError("it takes several statistics of one roll that cannot be followed together")
        return next(iter(self.measures.items()))

    @property
    def counted(self) -> list[FaceCondition]:
        """The conditions of its statistics."""
        return [measure.setting for measure in self.measures.values() if measure.statistic.takes == "condition"]

    @property
    def triggers(self) -> list[FaceCondition]:
        """The conditions on which a die is rolled again."""
        rerolled = [reroll.condition for reroll in self.rerolls]
        return [*rerolled, self.explosion.condition] if self.explosion else rerolled

    def symbol_for(self, measure: RollStatistic) -> Expr:
        measure = measure._replace(met_by=None)  # On whole faces, its spans say the same.
        for symbol, known in self.measures.items():
            if known == measure:
                return symbol
        symbol = sympy.Dummy("roll")
        self.measures[symbol] = measure
        return symbol

    def classes(self, each_face: bool, known: Region) -> Iterator[tuple[Region, list[FaceRun]]]:
        """For each way in which the conditions can fall among the faces: where that is so, and the classes.

        A d6 that rerolls a 1 once has two classes:

        >>> one, six = sympy.Integer(1), sympy.Integer(6)
        >>> die = SymbolicDice(one, one, six, rerolls=(RerollRule((FaceSpan(one, one),), once=True),))
        >>> [(_, classes)] = die.classes(False, EVERYWHERE)
        >>> [(faces.first, faces.last, faces.chance) for faces in classes]
        [(1, 1, 1/36), (2, 6, 7/36)]
        """
        for region, classes in self._first_roll([*self.counted, *self.triggers], each_face, known):
            for reroll in self.rerolls:
                classes = _rerolled(classes, reroll)
            if possible_classes := [faces for faces in classes if faces.chance != 0]:
                yield region, possible_classes

    def stopping_chances(self) -> Branches:
        """For each reroll that repeats and for the explosion, the chance of a face that ends it."""
        if not self.triggers:
            return []
        chances = []
        for region, classes in self._first_roll(self.triggers, False, EVERYWHERE):
            for reroll in self.rerolls:
                if not reroll.once:
                    chances.append((region, 1 - chance_of(reroll.condition, classes)))
                classes = _rerolled(classes, reroll)
            if self.explosion:
                chances.append((region, 1 - chance_of(self.explosion.condition, classes)))
        return chances

    def _first_roll(
        self, conditions: list[FaceCondition], each_face: bool, known: Region
    ) -> Iterator[tuple[Region, list[FaceRun]]]:
        one_by_one = each_face or bool(self.weights)
        firsts = self._each_face() if one_by_one else [self.low]
        all_weight = sum(self.weights.values())
        for placing in _placings([*firsts, self.high + 1], edges_of(conditions), not one_by_one, known):
            classes = []
            for place, (first, following) in enumerate(pairwise(placing.cuts)):
                met = frozenset(condition for condition in conditions if placing.meets(place, condition))
                if self.weights:
                    classes.append(FaceRun(first, first, self.weights[first] / all_weight, met))
                else:
                    classes.append(FaceRun(first, following - 1, 1 / self.sides, met))
            yield placing.region, classes

    def _each_face(self) -> list[Expr]:
        if not self.sides.is_Integer:
            raise NoFormulaError("it follows single faces, while the number of sides is free")
        limits.check(len(self.weights) or int(self.sides), limits.FORMULA_FACES, "faces in a formula")
        return sorted(self.weights) or [self.low + step for step in range(self.sides)]


def _rerolled(classes: list[FaceRun], reroll: RerollRule) -> list[FaceRun]:
    """The classes with their chances after a reroll; none if it never ends."""
    hit = chance_of(reroll.condition, classes)
    if not reroll.once and sympy.cancel(1 - hit) == 0:
        return []
    rerolled = []
    for faces in classes:
        stays = int(reroll.condition not in faces.meets)
        share = stays + hit if reroll.once else stays / (1 - hit)
        rerolled.append(faces._replace(chance=sympy.cancel(faces.chance * share)))
    return rerolled


class _Placing(NamedTuple):
    """One way for the edges of conditions to fall among the faces."""

    region: Region
    cuts: list[Expr]  # The first face of each class, and the face after the last class.
    cut_at: dict[Expr, Expr]  # For each edge, the cut that parts the faces as it does.

    def meets(self, place: int, condition: FaceCondition) -> bool:
        """Whether the class in this place meets the condition."""
        for low, high in condition:
            begun = low is None or self.cuts.index(self.cut_at[low]) <= place
            ended = high is not None and self.cuts.index(self.cut_at[high + 1]) <= place
            if begun and not ended:
                return True
        return False


def _placings(cuts: list[Expr], edges: Sequence[Expr], splitting: bool, known: Region) -> list[_Placing]:
    """Each way to sort edges in among the cuts. With `splitting`, an edge inside a class makes two of it."""
    placings = [_Placing(EVERYWHERE, cuts, {})]
    for edge in edges:
        before, placings = placings, []
        for placing in before:
            for gaps, new_cuts, cut in _places_for(edge, placing.cuts, splitting):
                limits.spend(_SECONDS_PER_PLACED_EDGE)
                region = where(placing.region, *gaps)
                if region is not None and possible(region | known):
                    placings.append(_Placing(region, new_cuts, {**placing.cut_at, edge: cut}))
    return placings


def _places_for(edge: Expr, cuts: list[Expr], splitting: bool) -> Iterator[tuple[list[Expr], list[Expr], Expr]]:
    """For each place of an edge: what is at least 0 there, the cuts afterwards, and the edge's cut."""
    yield [cuts[0] - edge], cuts, cuts[0]
    for place, (previous, cut) in enumerate(pairwise(cuts), 1):
        # An edge on a class's first face makes no new class, so that no class is ever empty.
        gaps = [edge - cut if splitting else edge - previous - 1]
        if place < len(cuts) - 1:
            gaps.append(cut - edge)
        yield gaps, cuts, cut
        if splitting:
            yield [edge - previous - 1, cut - edge - 1], [*cuts[:place], edge, *cuts[place:]], edge
