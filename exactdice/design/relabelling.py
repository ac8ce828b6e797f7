"""Other dice with the same totals: factor the generating function, and deal the factors out again."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from math import comb, prod
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.integers import big, pack, unpack
from exactdice.algebra.rationals import Number, whole
from exactdice.api.questions import Value
from exactdice.engine.lowering.expressions import lowered
from exactdice.engine.planning.answer import parameter_values
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.terms import Const, Fail, Term
from exactdice.errors import DiceError, UndefinedError, pointing_at
from exactdice.language.core.translation import translated
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Sign
from exactdice.output.answers import Asked
from exactdice.output.document import Block, Grid, Lazy, Paragraph, abridged
from exactdice.output.shown import Layout, Shown

Faces = tuple[int, ...]
Factor = tuple[int, ...]  # Coefficients, from the constant up.
Share = tuple[int, ...]  # How many of each factor a die takes.


def _refusal(question: Question, node: nodes.Node) -> DiceError:
    problem = "only a sum of plain dice with whole faces and whole weights can be relabelled"
    return pointing_at(question.source, node.at, problem, "such as `2d6`, `d4 + d6` or `2d{1,2,2,3}`")


class _Parts(NamedTuple):
    question: Question
    values: Mapping[str, Number]

    def term(self, node: nodes.Expression) -> Term:
        """The value of one part of the question."""
        return lowered(translated(self.question._replace(body=node)), self.values, None, Planner().solve).body


def _written_dice(question: Question, values: Mapping[str, Number]) -> list[Faces]:
    """The faces of each die in a sum of dice."""
    parts = _Parts(question, values)
    if question.ask != "distribution" or question.given:
        raise _refusal(question, question.given or question.body)
    found: list[Faces] = []
    waiting: list[nodes.Node] = [question.body]
    for node in waiting:
        match node:
            case nodes.Dice(count, nodes.Defined(call)):
                dice = _constant(count, parts)
                limits.check(len(waiting) + dice, limits.CELLS, "faces")
                waiting += [call] * question.place(count).whole(dice, "the number of dice", 1)
            case nodes.Call(name, ()) if len(waiting) < limits.CELLS:
                waiting.append(question.definitions[name].body)
            case nodes.Dice():
                found += _faces_of_each(node, parts)
            case nodes.PoolOf(members):
                waiting += members
            case nodes.Sum(terms, signs) if Sign.MINUS not in signs:
                waiting += terms
            case nodes.Statistic("sum", pool):
                waiting.append(pool)
            case _:
                raise _refusal(question, node)
    return found


def _constant(node: nodes.Expression, parts: _Parts) -> int:
    term = parts.term(node)
    if not isinstance(term, Const) or type(term.value) is not int:
        raise _refusal(parts.question, node)
    return term.value


def _faces_of_each(dice: nodes.Dice, parts: _Parts) -> list[Faces]:
    """A face is listed as many times as its weight."""
    assert not isinstance(dice.sides, nodes.Defined)
    constant = partial(_constant, parts=parts)
    count = parts.question.place(dice.count).whole(constant(dice.count), "the number of dice", 1)
    if isinstance(dice.sides, nodes.Faces):
        spans = [(constant(face.low), constant(face.high), constant(face.weight)) for face in dice.sides.faces]
    else:
        spans = [(1, constant(dice.sides), 1)]
    if isinstance(pool := parts.term(dice), Fail):
        raise UndefinedError(pool.message)
    limits.check(count * sum((high - low + 1) * weight for low, high, weight in spans), limits.CELLS, "faces")
    faces = [face for low, high, weight in spans for _ in range(weight) for face in range(low, high + 1)]
    return [tuple(sorted(faces))] * count


def _factors(faces: Faces) -> Iterator[tuple[Factor, int]]:
    """The irreducible factors of a die's polynomial, apart from x and whole numbers."""
    x, degree = sympy.Symbol("x"), faces[-1] - faces[0]
    if faces == tuple(range(faces[0], faces[-1] + 1)):
        limits.spend(degree * degree * 2e-7)
        pairs = [(sympy.cyclotomic_poly(d, x, polys=True), 1) for d in sympy.divisors(len(faces))[1:]]
    else:
        limits.spend((degree / 60) ** 4 + degree * 1e-3)
        pairs = sympy.Poly({(face - faces[0],): n for face, n in Counter(faces).items()}, x).factor_list()[1]
    return ((tuple(map(int, factor.all_coeffs()[::-1])), times) for factor, times in pairs)


def _possible_dice(factors: Mapping[Factor, int], sides: int, spare: int) -> dict[Share, Faces]:
    """Each share of the factors that makes a die: no coefficient is negative, and they add up to its sides.

    They may add up to less by a divisor of `spare`; each face then stands on the die several times.
    """
    sizes = Counter({1: 1})
    for factor, times in factors.items():
        grown: Counter[int] = Counter()
        for size, ways in sizes.items():
            if sum(factor) == 1:
                grown[size] += ways * (times + 1)
            else:
                grown.update({size * sum(factor) ** e: ways for e in range(min(times, sides.bit_length()) + 1)})
        sizes = Counter({size: ways for size, ways in grown.items() if sides % size == 0})
    # A polynomial is held as its value at 2**width, where a negative coefficient shows as a digit's top bit.
    width = sum(sum(map(abs, factor)).bit_length() * times for factor, times in factors.items()) + 2
    length = sum((len(factor) - 1) * times for factor, times in factors.items()) + 1
    shares = sum(ways for size, ways in sizes.items() if spare % (sides // size) == 0)
    limits.spend(2 * shares * (2e-6 + limits.multiplying(width * length / 2, width * length / 8)), width * length)
    signs = pack([big(1) << (width - 1)] * length, width)
    order = sorted(factors, key=sum, reverse=True)
    packed = [sum(big(c) << (width * i) for i, c in enumerate(factor)) for factor in order]
    found: dict[Share, Faces] = {}
    waiting: list[tuple[Share, int, int]] = [((), big(1), 1)]
    while waiting:
        share, value, size = waiting.pop()
        place = len(share)
        if (place == len(order) or sum(order[place]) == 1) and spare % (sides // size):
            continue
        if place == len(order):
            if not value & signs:
                faces = tuple(face for face, n in enumerate(unpack(value, width)) for _ in range(n * sides // size))
                found[tuple(share[order.index(factor)] for factor in factors)] = faces
            continue
        for times in range(factors[order[place]] + 1):
            if sides % size:
                break
            waiting.append(((*share, times), value, size))
            value, size = value * packed[place], size * sum(order[place])
    return found


def _deals(factors: Mapping[Factor, int], sides: Sequence[int], spare: int) -> Iterator[tuple[Faces, ...]]:
    """Each way to use up the factors, with the faces of each die counted from 0."""
    dice = {size: _possible_dice(factors, size, spare) for size in set(sides)}
    shares = {size: sorted(own) for size, own in dice.items()}
    tries = prod(comb(len(dice[size]) + n - 1, n) for size, n in Counter(sides[:-1]).items())
    limits.foresee(min(tries, 10**30) * (2e-7 + len(sides) * 1e-7))
    # Dice with as many sides come in order, so that each set is dealt once.
    waiting: list[tuple[tuple[Share, ...], Share, int]] = [((), tuple(factors.values()), 0)]
    while waiting:
        dealt, left, start = waiting.pop()
        size = sides[len(dealt)]
        start *= bool(dealt) and sides[len(dealt) - 1] == size
        if len(dealt) == len(sides) - 1:
            if left in dice[size] and left >= shares[size][start]:
                yield tuple(dice[own][share] for own, share in zip(sides, (*dealt, left)))
            continue
        limits.spend((len(shares[size]) - start) * 2e-6)
        for place, share in enumerate(shares[size][start:], start):
            rest = tuple(have - taken for have, taken in zip(left, share))
            if min(rest, default=0) >= 0:
                waiting.append(((*dealt, share), rest, place))


def _in_order(dice: Iterable[Faces]) -> tuple[Faces, ...]:
    return tuple(sorted(dice, key=lambda faces: (len(faces), faces)))


class Relabelling(Shown):
    def __init__(self, text: str, sides: Iterable[int | str] | str | None, given: Mapping[str, object]) -> None:
        question = parse(text, given)
        self.asked = Asked(question, parameter_values(question, given))
        dice = _written_dice(question, self.asked.values)
        if sides is not None and not isinstance(sides, Iterable):
            raise DiceError("the sides are a list with a number for each die, such as [4, 9]")
        listed = map(len, dice) if sides is None else sides.split(",") if isinstance(sides, str) else sides
        self.sides = sorted(whole(size, "a number of sides", 1) for size in listed)
        limits.check(sum(self.sides), limits.CELLS, "faces")
        factors: Counter[Factor] = Counter()
        for faces, copies in Counter(dice).items():
            factors.update({factor: times * copies for factor, times in _factors(faces)})
        rolls = prod(sum(factor) ** times for factor, times in factors.items())
        if not self.sides or prod(self.sides) % rolls:
            raise DiceError(
                f"no such dice give these totals: the product of their sides must be a multiple of {big(rolls)}"
            )
        # The lowest faces add up to the lowest total, and each is at least 1.
        least, found = sum(faces[0] for faces in dice), set()
        shifts = comb(least - 1, len(self.sides) - 1) if least > 0 else 0
        for done, deal in enumerate(_deals(factors, self.sides, prod(self.sides) // rolls) if shifts else (), 1):
            limits.check(done * shifts, limits.CELLS, "sets of dice")
            limits.spend(shifts * sum(self.sides) * 2e-7, done * shifts * sum(self.sides) * 16)
            for cuts in combinations(range(1, least), len(deal) - 1):
                lows = [b - a for a, b in zip((0, *cuts), (*cuts, least))]
                found.add(_in_order(tuple(low + face for face in faces) for low, faces in zip(lows, deal)))
        self.sets = sorted(found - {_in_order(dice)})

    def _grid(self) -> Grid:
        rows = [[",".join(map(str, faces)) for faces in dice] for dice in self.sets]
        return Grid([f"die {i}" for i in range(1, len(self.sides) + 1)], rows)

    def _blocks(self, layout: Layout) -> list[Block]:
        count, grid = len(self.sets), self._grid()
        words = f"{count or 'No'} other set{'s' * (count > 1)} of dice with {', '.join(map(str, self.sides))} sides"
        said = Paragraph(f"{words} and positive whole faces give{'s' * (count < 2)} the same totals.")
        grid = grid if layout.whole_tables else grid._replace(rows=abridged(list(grid.rows), 100))
        return [*self.asked.blocks(), said, *[grid] * bool(count)]

    def _rows(self) -> Iterable[Sequence[str]]:
        grid = self._grid()
        return [grid.header, *grid.rows]

    def _data(self) -> Mapping[str, object]:
        sets = Lazy(lambda: ([list(map(str, faces)) for faces in dice] for dice in self.sets))
        return {**self.asked.data(), "sets": sets}


def relabel(
    dice: str, /, *, sides: Iterable[int] | None = None, limit: float | None = None, **values: Value
) -> list[tuple[Faces, ...]]:
    """Every other set of dice with positive whole faces and the same totals; `sides` asks for other shapes.

    >>> relabel("2d6")
    [((1, 2, 2, 3, 3, 4), (1, 3, 4, 5, 6, 8))]
    """
    with limits.Meter(limit):
        return Relabelling(dice, sides, values).sets
