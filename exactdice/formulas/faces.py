"""A die with parameters in it: its faces in classes that the question cannot tell apart, each with its chance."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.errors import NoFormulaError
from exactdice.formulas.branches import Condition, Measure, Roll, Splitter
from exactdice.formulas.functions import Expr, number
from exactdice.formulas.inequalities import EVERYWHERE, Region, possible, where
from exactdice.formulas.summation import total
from exactdice.solver.planner import Planner


class Faces(NamedTuple):
    """Consecutive faces, all with the same chance."""

    first: Expr
    last: Expr
    chance: Expr  # Of each one.
    meets: frozenset[Condition]

    def moment(self, exponent: int) -> Expr:
        """The sum of chance * face**exponent."""
        face = sympy.Dummy()
        if self.first == self.last:
            return self.chance * self.first**exponent
        return sympy.cancel(self.chance * total(face**exponent, face, self.first, self.last))


class Source:
    """What is rolled: how many dice, and of which kind."""

    def __init__(self, splitter: Splitter, roll: Roll) -> None:
        self.roll, self.measures = roll, roll.measures
        self.count = splitter.setting(roll.base.args[0])
        self.weights: dict[Expr, Expr] = {}  # For a die that is not a fair run of faces.
        self.wholes, self.positives = [self.count], []  # What must be whole and at least 0, and just at least 0.
        sides = roll.base.args[1]
        if roll.base.op == "repeat":
            law = None
            if not splitter.varies(sides) and not any(part.op == "name" for part in sides.walk()):
                law = Planner().solve(splitter.resolver.number(sides))
            if not isinstance(law, Counts):
                raise NoFormulaError("it repeats something endless, named, or with a parameter in it")
            self.weights = {number(face): number(ways) for face, ways in law.ways.items()}
        elif sides.op != "faces":
            self.low, self.high = sympy.S.One, splitter.setting(sides)
        else:
            faces = [[splitter.setting(arg) for arg in face.args] for face in sides.args]
            self.low, self.high, _ = faces[0]
            self.positives = [weight for _, _, weight in faces]
            for low, high, weight in faces if len(faces) > 1 or self.low == self.high else ():
                if not (low.is_Rational and high.is_Rational):
                    raise NoFormulaError("a listed face is a parameter")
                limits.check(int(high - low), limits.FORMULA_FACES, "faces in a formula")
                for step in range(high - low + 1):
                    self.weights[low + step] = self.weights.get(low + step, 0) + weight
        if self.weights:
            self.low, self.high = min(self.weights), max(self.weights)
            if not all(face.is_Integer for face in self.weights):
                raise NoFormulaError("its faces are not whole numbers")
        self.wholes.append(self.high - self.low)
        top: Condition = ((self.high, self.high),)
        self.modifiers = [(m.value, splitter.condition(m.args[1]) if m.args[1:] else top) for m in roll.modifiers]
        self.explodes = self.modifiers.pop() if self.modifiers and self.modifiers[-1][0][0] == "!" else None
        if any(name[0] == "!" for name, _ in self.modifiers) or (self.explodes and splitter.resolver.depth is not None):
            raise NoFormulaError("its dice are rerolled after they explode, or explode to a depth")

    @property
    def sides(self) -> Expr:
        return self.high - self.low + 1

    @property
    def fair(self) -> bool:
        """Whether the die is a run of equally likely faces that does nothing more."""
        return not (self.weights or self.modifiers or self.explodes)

    @property
    def only(self) -> tuple[Expr, Measure]:
        if len(self.measures) != 1:
            raise NoFormulaError("it takes several statistics of one roll that cannot be followed together")
        return next(iter(self.measures.items()))

    def classes(self, each_face: bool, known: Region) -> Iterator[tuple[Region, list[Faces]]]:
        """For each way in which the conditions can fall among the faces: where that is so, and the classes."""
        counted = [m.setting for m in self.measures.values() if m.statistic.takes == "condition"]
        conditions: list[Condition] = [*counted, *(c for _, c in [*self.modifiers, *filter(None, [self.explodes])])]
        edges = [e for c in conditions for a, b in c for e in (a, None if b is None else b + 1) if e is not None]
        if each_face or self.weights:
            if not self.sides.is_Integer:
                raise NoFormulaError("it follows single faces, while both the number of dice and their sides are free")
            limits.check(len(self.weights) or int(self.sides), limits.FORMULA_FACES, "faces in a formula")
            firsts = sorted(self.weights) or [self.low + i for i in range(self.sides)]
        else:
            firsts = [self.low]
        starts = [*firsts, self.high + 1]
        for region, cuts, places in _placed(
            starts, list(dict.fromkeys(edges)), not each_face and not self.weights, known
        ):
            whole = sum(self.weights.values()) or self.sides
            found = []
            for i, (first, following) in enumerate(itertools.pairwise(cuts)):
                met = [c for c in conditions if any(_inside(a, b, i, cuts, places) for a, b in c)]
                chance = self.weights[first] / whole if self.weights else 1 / whole
                found.append(Faces(first, first if self.weights else following - 1, chance, frozenset(met)))
            for name, condition in self.modifiers:
                hit = sum(faces.moment(0) for faces in found if condition in faces.meets)
                stays = [int(condition not in faces.meets) for faces in found]
                shares = [stay + hit if name == "ro" else stay / (sympy.S.One - hit) for stay in stays]
                found = [faces._replace(chance=sympy.cancel(faces.chance * s)) for faces, s in zip(found, shares)]
            if not any(faces.chance.has(sympy.zoo, sympy.nan) for faces in found):
                yield region, [faces for faces in found if faces.chance != 0]


def _inside(low: Expr | None, high: Expr | None, place: int, cuts: list[Expr], places: dict[Expr, Expr]) -> bool:
    return (low is None or cuts.index(places[low]) <= place) and (high is None or place < cuts.index(places[high + 1]))


def _placed(
    cuts: Sequence[Expr], edges: Sequence[Expr], splitting: bool, known: Region
) -> list[tuple[Region, list[Expr], dict[Expr, Expr]]]:
    """Each way to sort edges in among the first faces of classes: the region, those faces, and each edge's face."""
    found: list[tuple[Region, list[Expr], dict[Expr, Expr]]] = [(EVERYWHERE, list(cuts), {})]
    for edge in edges:
        options = []
        for region, own, places in found:
            options += [(where(region, own[0] - edge), own, {**places, edge: own[0]})]
            for i in range(1, len(own)):
                # An edge on the next class's first face makes no class, so that no class is ever empty.
                beyond = [] if i == len(own) - 1 else [own[i] - edge]
                past = edge - own[i] if splitting else edge - own[i - 1] - 1
                options.append((where(region, past, *beyond), own, {**places, edge: own[i]}))
                if splitting:
                    between = where(region, edge - own[i - 1] - 1, own[i] - edge - 1)
                    options.append((between, [*own[:i], edge, *own[i:]], {**places, edge: edge}))
        limits.spend(len(options) * 3e-4)
        found = [
            (region, own, places) for region, own, places in options if region is not None and possible(region | known)
        ]
    return found
