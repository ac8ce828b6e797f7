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
from exactdice.engine.planning.answer import parameter_values, program_of
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.terms import Const, Fail, Term
from exactdice.errors import DiceError, UndefinedError, pointing_at
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Sign
from exactdice.output.answers import Asked
from exactdice.output.document import Block, Grid, Lazy, Paragraph, abridged
from exactdice.output.shown import Layout, Shown

_MOST_ROWS = 100  # On a screen.

Faces = tuple[int, ...]
Factor = tuple[int, ...]  # Coefficients, from the constant up.
Share = tuple[int, ...]  # How many of each factor a die takes.


def _refusal(question: Question, node: nodes.Node) -> DiceError:
    problem = "only a sum of plain dice with whole faces and whole weights can be relabelled"
    return pointing_at(question.source, node.at, problem, "such as `2d6`, `d4 + d6` or `2d{1,2,2,3}`")


class _QuestionParts(NamedTuple):
    question: Question
    values: Mapping[str, Number]

    def term(self, node: nodes.Expression) -> Term:
        """The value of one part of the question."""
        return lowered(program_of(self.question._replace(body=node)), self.values, None, Planner().solve).body


def _written_dice(question: Question, values: Mapping[str, Number]) -> list[Faces]:
    """The faces of each die in a sum of dice."""
    parts = _QuestionParts(question, values)
    if question.measure not in ("distribution", "value") or question.given:
        raise _refusal(question, question.given or question.body)
    dice: list[Faces] = []
    waiting: list[nodes.Node] = [question.body]
    for node in waiting:
        match node:
            case nodes.Dice(count, nodes.Defined(call)):
                number = _constant(count, parts)
                limits.check(len(waiting) + number, limits.CELLS, "faces")
                waiting += [call] * question.place(count).whole(number, "the number of dice", 1)
            case nodes.Call(name, ()) if len(waiting) < limits.CELLS:
                waiting.append(question.definitions[name].body)
            case nodes.Dice():
                dice += _faces_of_each(node, parts)
            case nodes.PoolOf(members):
                waiting += members
            case nodes.Sum(terms, signs) if Sign.MINUS not in signs:
                waiting += terms
            case nodes.Statistic("sum", pool):
                waiting.append(pool)
            case _:
                raise _refusal(question, node)
    return dice


def _constant(node: nodes.Expression, parts: _QuestionParts) -> int:
    term = parts.term(node)
    if not isinstance(term, Const) or type(term.value) is not int:
        raise _refusal(parts.question, node)
    return term.value


def _faces_of_each(dice: nodes.Dice, parts: _QuestionParts) -> list[Faces]:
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
    """The irreducible factors of a die's polynomial, apart from x and whole numbers, each with its multiplicity.

    A d4 is x (1 + x) (1 + x**2):

    >>> list(_factors((1, 2, 3, 4)))
    [((1, 1), 1), ((1, 0, 1), 1)]
    """
    x = sympy.Symbol("x")
    low, high = faces[0], faces[-1]
    degree = high - low
    if faces == tuple(range(low, high + 1)):
        # (x**n - 1)/(x - 1) is the product of the cyclotomic polynomials of the divisors of n, other than 1.
        limits.spend(degree * degree * 2e-7)
        pairs = [(sympy.cyclotomic_poly(d, x, polys=True), 1) for d in sympy.divisors(len(faces))[1:]]
    else:
        limits.spend((degree / 60) ** 4 + degree * 1e-3)
        polynomial = sympy.Poly({(face - low,): copies for face, copies in Counter(faces).items()}, x)
        _, pairs = polynomial.factor_list()
    return ((tuple(map(int, factor.all_coeffs()[::-1])), times) for factor, times in pairs)


def _shares_to_try(factors: Mapping[Factor, int], sides: int, spare: int) -> int:
    """How many shares have a size that suits a die. The size is the sum of the coefficients of their product."""
    sizes = Counter({1: 1})
    for factor, times in factors.items():
        grown: Counter[int] = Counter()
        for size, ways in sizes.items():
            if sum(factor) == 1:
                grown[size] += ways * (times + 1)
            else:
                for taken in range(min(times, sides.bit_length()) + 1):
                    grown[size * sum(factor) ** taken] += ways
        sizes = Counter({size: ways for size, ways in grown.items() if sides % size == 0})
    return sum(ways for size, ways in sizes.items() if spare % (sides // size) == 0)


def _possible_dice(factors: Mapping[Factor, int], sides: int, spare: int) -> dict[Share, Faces]:
    """Each share of the factors that makes a die: no coefficient is negative, and they add up to its sides.

    They may add up to less by a divisor of `spare`; each face then stands on the die several times.
    The faces are counted from 0. From the factors of 2d4, there are three dice of four sides:

    >>> sorted(_possible_dice({(1, 1): 2, (1, 0, 1): 2}, sides=4, spare=1).items())
    [((0, 2), (0, 2, 2, 4)), ((1, 1), (0, 1, 2, 3)), ((2, 0), (0, 1, 1, 2))]
    """
    # A polynomial is held as its value at 2**width, where a negative coefficient shows as a digit's top bit.
    width = sum(sum(map(abs, factor)).bit_length() * times for factor, times in factors.items()) + 2
    length = sum((len(factor) - 1) * times for factor, times in factors.items()) + 1
    shares = _shares_to_try(factors, sides, spare)
    limits.spend(2 * shares * (2e-6 + limits.multiplying(width * length / 2, width * length / 8)), width * length)
    top_bits = pack([big(1) << (width - 1)] * length, width)
    order = sorted(factors, key=sum, reverse=True)
    packed = [sum(big(c) << (width * i) for i, c in enumerate(factor)) for factor in order]
    dice: dict[Share, Faces] = {}
    waiting: list[tuple[Share, int, int]] = [((), big(1), 1)]
    while waiting:
        share, product, size = waiting.pop()
        place = len(share)
        # The factors that leave the size as it is come last, so a wrong size is known before they are tried.
        size_is_final = place == len(order) or sum(order[place]) == 1
        if size_is_final and spare % (sides // size):
            continue
        if place == len(order):
            if not product & top_bits:
                faces = tuple(face for face, n in enumerate(unpack(product, width)) for _ in range(n * sides // size))
                dice[tuple(share[order.index(factor)] for factor in factors)] = faces
            continue
        for times in range(factors[order[place]] + 1):
            if sides % size:
                break
            waiting.append(((*share, times), product, size))
            product *= packed[place]
            size *= sum(order[place])
    return dice


def _deals(factors: Mapping[Factor, int], sides: Sequence[int], spare: int) -> Iterator[tuple[Faces, ...]]:
    """Each way to use up the factors, with the faces of each die counted from 0."""
    dice = {size: _possible_dice(factors, size, spare) for size in set(sides)}
    shares = {size: sorted(by_share) for size, by_share in dice.items()}
    tries = prod(comb(len(dice[size]) + n - 1, n) for size, n in Counter(sides[:-1]).items())
    limits.foresee(min(tries, 10**30) * (2e-7 + len(sides) * 1e-7))
    # Dice with as many sides come in order, so that each set is dealt once.
    waiting: list[tuple[tuple[Share, ...], Share, int]] = [((), tuple(factors.values()), 0)]
    while waiting:
        dealt, left, start = waiting.pop()
        size = sides[len(dealt)]
        if not dealt or sides[len(dealt) - 1] != size:
            start = 0
        if len(dealt) == len(sides) - 1:
            if left in dice[size] and left >= shares[size][start]:
                yield tuple(dice[die_sides][share] for die_sides, share in zip(sides, (*dealt, left)))
            continue
        limits.spend((len(shares[size]) - start) * 2e-6)
        for place, share in enumerate(shares[size][start:], start):
            rest = tuple(have - taken for have, taken in zip(left, share))
            if min(rest, default=0) >= 0:
                waiting.append(((*dealt, share), rest, place))


def _in_order(dice: Iterable[Faces]) -> tuple[Faces, ...]:
    return tuple(sorted(dice, key=lambda faces: (len(faces), faces)))


def _checked_sides(sides: Iterable[int | str] | str | None, dice: Sequence[Faces]) -> list[int]:
    """The sides that were asked for, or else those of the written dice."""
    if sides is None:
        sides = map(len, dice)
    elif isinstance(sides, str):
        sides = sides.split(",")
    elif not isinstance(sides, Iterable):
        raise DiceError("the sides are a list with a number for each die, such as [4, 9]")
    checked = sorted(whole(size, "a number of sides", 1) for size in sides)
    limits.check(sum(checked), limits.CELLS, "faces")
    return checked


def _sets_with_same_totals(dice: Sequence[Faces], sides: Sequence[int]) -> set[tuple[Faces, ...]]:
    """Every set of dice with these sides and positive faces whose total has the distribution of that of `dice`.

    >>> sorted(_sets_with_same_totals([(1, 2, 3, 4)] * 2, [4, 4]))
    [((1, 2, 2, 3), (1, 3, 3, 5)), ((1, 2, 3, 4), (1, 2, 3, 4))]
    """
    factors: Counter[Factor] = Counter()
    for faces, copies in Counter(dice).items():
        factors.update({factor: times * copies for factor, times in _factors(faces)})
    rolls = prod(sum(factor) ** times for factor, times in factors.items())
    if not sides or prod(sides) % rolls:
        raise DiceError(
            f"no such dice give these totals: the product of their sides must be a multiple of {big(rolls)}"
        )
    # The lowest faces add up to the lowest total, and each is at least 1.
    least = sum(faces[0] for faces in dice)
    if least < len(sides):
        return set()
    shifts = comb(least - 1, len(sides) - 1)
    sets = set()
    for done, deal in enumerate(_deals(factors, sides, prod(sides) // rolls), 1):
        limits.check(done * shifts, limits.CELLS, "sets of dice")
        limits.spend(shifts * sum(sides) * 2e-7, done * shifts * sum(sides) * 16)
        for cuts in combinations(range(1, least), len(deal) - 1):
            lows = [end - start for start, end in zip((0, *cuts), (*cuts, least))]
            sets.add(_in_order(tuple(low + face for face in faces) for low, faces in zip(lows, deal)))
    return sets


class Relabelling(Shown):
    """The other sets of dice that give the totals of a sum of dice."""

    def __init__(self, text: str, sides: Iterable[int | str] | str | None, given: Mapping[str, object]) -> None:
        question = parse(text, given)
        self.asked = Asked(question, parameter_values(question, given))
        dice = _written_dice(question, self.asked.values)
        self.sides = _checked_sides(sides, dice)
        self.sets = sorted(_sets_with_same_totals(dice, self.sides) - {_in_order(dice)})

    def _grid(self) -> Grid:
        rows = [[",".join(map(str, faces)) for faces in dice] for dice in self.sets]
        return Grid([f"die {i}" for i in range(1, len(self.sides) + 1)], rows)

    def _blocks(self, layout: Layout) -> list[Block]:
        count = len(self.sets)
        noun, verb = ("sets", "give") if count > 1 else ("set", "gives")
        subject = f"{count or 'No'} other {noun} of dice with {', '.join(map(str, self.sides))} sides"
        blocks = [*self.asked.blocks(), Paragraph(f"{subject} and positive whole faces {verb} the same totals.")]
        if not count:
            return blocks
        grid = self._grid()
        if not layout.whole_tables:
            grid = grid._replace(rows=abridged(list(grid.rows), _MOST_ROWS))
        return [*blocks, grid]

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
