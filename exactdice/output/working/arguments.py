"""The short arguments that a person would make, where a question is simple enough to have one."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import cycle
from math import comb
from typing import NamedTuple

from exactdice.algebra.die import Die
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import Number
from exactdice.engine.planning.plans import MomentRecord
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.pools import Dice, Exploding, Explosion, Rolled
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Additive, Total
from exactdice.engine.terms.terms import Linear, Term, Test
from exactdice.output.document import Grid, MathPiece, with_mathematics
from exactdice.output.working.page import Page, literal
from exactdice.output.working.parts import described

_GRID_FACES = 20  # The most on a die that is a side of a grid.
_SPELLED_OUT = 6  # A longer sum or product is written with dots.
_MOST_FACES = 10_000  # On a die whose mean is worked out face by face.

_TIMES = MathPiece("*", r"\cdot")
_IS = literal("=")
_SO = MathPiece("so", r"\quad\text{so}\quad")


def _fraction(page: Page, above: Number, below: Number) -> MathPiece:
    top, bottom = page.numeral(above), page.numeral(below)
    return MathPiece(f"{top.text}/{bottom.text}", f"\\frac{{{top.latex}}}{{{bottom.latex}}}")


def _raised(base: MathPiece, exponent: int) -> MathPiece:
    return MathPiece(f"({base.text})^{exponent}", f"\\left({base.latex}\\right)^{{{exponent}}}")


def extreme_die(page: Page, count: int, highest: bool, face: int, reaching: int, sides: int) -> None:
    """Advantage and disadvantage."""
    if highest:
        page.say(f"The highest die stays below {face} only if every die does. So it reaches {face} with chance:")
        left = [literal("1 -"), _raised(_fraction(page, sides - reaching, sides), count)]
        chance = 1 - Fraction(int(sides - reaching), int(sides)) ** count
    else:
        page.say(f"The lowest die reaches {face} only if every die does, which has the chance:")
        left = [_raised(_fraction(page, reaching, sides), count)]
        chance = Fraction(int(reaching), int(sides)) ** count
    page.math(*left, _IS, page.numeral(chance))


def all_different(page: Page, count: int, sides: int) -> None:
    """The birthday problem."""
    page.say("For no two dice to match, each must avoid the faces of those before it. That has the chance:")
    if count <= _SPELLED_OUT:
        factors = [str(sides - earlier) for earlier in range(count)]
        above = MathPiece(" * ".join(factors), r" \cdot ".join(factors))
    else:
        last = sides - count + 1
        above = MathPiece(f"{sides} * {sides - 1} * ... * {last}", rf"{sides} \cdot {sides - 1} \cdots {last}")
    page.math(MathPiece(f"{above.text} / {sides}^{count}", f"\\frac{{{above.latex}}}{{{sides}^{{{count}}}}}"))


class _GridDie(NamedTuple):
    name: str
    faces: Sequence[Number]
    worth: list[Number]  # What each face adds to the sum.


def _grid_die(factor: Number, term: Term) -> _GridDie | None:
    match term:
        case Stat(statistic=Additive() as statistic, pool=Dice(count=1, die=Die(weights=None) as die)):
            if die.sides <= _GRID_FACES and all(type(face) is int for face in die.faces):
                return _GridDie(described(term.pool), die.faces, [factor * statistic.score(face) for face in die.faces])
    return None


def _two_dice(term: Term) -> tuple[_GridDie, _GridDie] | None:
    """The dice of an event that compares a sum or a difference of two small fair ones."""
    if not (isinstance(term, Test) and isinstance(term.item, Linear) and len(term.item.pairs) == 2):
        return None
    first, second = term.item.args
    down, across = (_grid_die(*pair) for pair in sorted(term.item.pairs, key=lambda pair: pair[0] < 0))
    if down and across and not first.rolls & second.rolls:
        return down, across
    return None


def _grid(page: Page, event: Term, down: _GridDie, across: _GridDie) -> None:
    assert isinstance(event, Test) and isinstance(event.item, Linear)
    offset = event.item.offset
    marks = []
    for first in down.worth:
        marks.append(["x" if event.ranges.holds(offset + first + second) else "." for second in across.worth])
    page.say(
        f"Each pair of faces is equally likely. With the {down.name} down and the {across.name} across, "
        "an x marks those at which the event holds:"
    )
    rows = [[page.number(face), *row, page.number(row.count("x"))] for face, row in zip(down.faces, marks)]
    page.blocks.append(Grid([down.name, *map(page.number, across.faces), "ways"], rows))


class _ScoreWeights(NamedTuple):
    values: list[Number]
    weights: list[int]

    def moment(self, order: int) -> Fraction:
        weighted = sum(value**order * weight for value, weight in zip(self.values, self.weights))
        return Fraction(weighted, sum(self.weights))


def _scores(statistic: Additive, die: Die) -> _ScoreWeights:
    ways: dict[Number, int] = {}
    for face, weight in zip(die.faces, die.weights or [1] * die.sides):
        score = statistic.score(face)
        ways[score] = ways.get(score, 0) + int(weight)
    return _ScoreWeights(sorted(ways), [ways[score] for score in sorted(ways)])


def _average(page: Page, scores: _ScoreWeights, order: int) -> list[MathPiece]:
    """Such as (1 + 2 + ... + 6)/6 = 7/2."""

    def summand(place: int) -> MathPiece:
        value, weight = scores.values[place], scores.weights[place]
        piece = page.numeral(value)
        if value < 0 or value.denominator != 1:
            piece = MathPiece(f"({piece.text})", f"\\left({piece.latex}\\right)")
        if order > 1:
            piece = piece.then(literal(f"^{order}"))
        return piece if weight == 1 else page.numeral(weight).then(MathPiece("*", r" \cdot ")).then(piece)

    if len(scores.values) <= _SPELLED_OUT:
        summands = list(map(summand, range(len(scores.values))))
    else:
        summands = [summand(0), summand(1), MathPiece("...", r"\cdots"), summand(-1)]
    text, latex = (" + ".join(side) for side in zip(*summands))
    faces = page.numeral(sum(scores.weights))
    return [
        MathPiece(f"({text})/{faces.text}", f"\\frac{{{latex}}}{{{faces.latex}}}"),
        _IS,
        page.numeral(scores.moment(order)),
    ]


def _one_die(page: Page, scores: _ScoreWeights, with_variance: bool) -> tuple[Fraction, Fraction]:
    mean, square = scores.moment(1), scores.moment(2)
    page.say_with_math("Let $X$ be what one die adds.")
    page.math(literal("E(X) ="), *_average(page, scores, 1))
    if with_variance:
        page.math(literal("E(X^2) ="), *_average(page, scores, 2))
        difference = [page.numeral(square), literal("-"), _raised(page.numeral(mean), 2)]
        page.math(MathPiece("Var(X) =", r"\operatorname{Var}(X) ="), *difference, _IS, page.numeral(square - mean**2))
    return mean, square - mean**2


def _exploding_die(
    page: Page, statistic: Additive, explosion: Explosion, with_variance: bool
) -> tuple[Fraction, Fraction]:
    chance = explosion.chance
    stopping, exploding = _scores(statistic, explosion.stopping), _scores(statistic, explosion.exploding)
    first, square = ((1 - chance) * stopping.moment(order) + chance * exploding.moment(order) for order in (1, 2))
    mean = first / (1 - chance)
    again = page.numeral(chance)
    page.say_with_math(
        f"Let $E$ be the mean of one die. Its first roll has the mean {page.number(first)}, and with chance "
        f"{page.number(chance)} a new die of the same kind is added:"
    )
    page.math(
        literal("E ="),
        page.numeral(first),
        literal("+"),
        again,
        _TIMES,
        literal("E,"),
        _SO,
        literal("E ="),
        page.numeral(mean),
    )
    if not with_variance:
        return mean, Fraction(0)
    # After an explosion on the face f, the square is f**2 + 2 f Y + Y**2, with Y the new die.
    known = square + 2 * chance * exploding.moment(1) * mean
    mean_square = known / (1 - chance)
    page.say_with_math(
        "Its mean square $S$ has such an equation too, from the square of the first roll plus the new die:"
    )
    page.math(
        literal("S ="),
        page.numeral(known),
        literal("+"),
        again,
        _TIMES,
        literal("S,"),
        _SO,
        literal("S ="),
        page.numeral(mean_square),
    )
    page.math(MathPiece("Var =", r"\operatorname{Var} ="), literal("S - E^2 ="), page.numeral(mean_square - mean**2))
    return mean, mean_square - mean**2


def like_dice(page: Page, record: MomentRecord) -> bool:
    """The mean and variance of one die, and from those the pool's. False if the roll is not that simple."""
    term, with_variance = record.term, record.variance is not None
    if not (isinstance(term, Stat) and isinstance(term.statistic, Additive)):
        return False
    pool = term.pool
    match pool:
        case Dice(die=Die() as die) | Rolled(die=Die() as die) if die.sides <= _MOST_FACES:
            mean, variance = _one_die(page, _scores(term.statistic, die), with_variance)
        case Exploding(explosion=Explosion(depth=None) as explosion) if explosion.stopping.sides <= _MOST_FACES:
            mean, variance = _exploding_die(page, term.statistic, explosion, with_variance)
        case _:
            return False
    if isinstance(pool, Rolled):
        page.say_with_math("The number $N$ of dice is rolled, so by Wald's identities:")
        page.math(MathPiece("mean =", r"\text{mean} ="), literal("E(N) E(X)"))
        if with_variance:
            page.math(
                MathPiece("variance =", r"\text{variance} ="),
                MathPiece("E(N) Var(X) + Var(N) E(X)^2", r"E(N) \operatorname{Var}(X) + \operatorname{Var}(N) E(X)^2"),
            )
    elif pool.count > 1:
        page.say(f"The {pool.count} dice are independent, so their {'variances' if with_variance else 'means'} add:")
        one = variance if with_variance else mean
        page.math(page.numeral(pool.count), _TIMES, page.numeral(one), _IS, page.numeral(pool.count * one))
    return True


def division(page: Page, ask: str, chance: Fraction, value: Fraction | None) -> None:
    """The last step under a `given`."""
    words = "The steps begin with the condition. The later ones count a roll that fails it as 0, so divide by"
    if value is None:
        page.say(f"{words} the condition's chance, {page.number(chance)}.")
        return
    page.say(f"{words} the condition's chance:")
    above, below = page.numeral(value * chance), page.numeral(chance)
    name = "P" if ask == "probability" else "E"
    quotient = MathPiece(f"({above.text}) / ({below.text})", rf"{above.latex} \div {below.latex}")
    page.math(literal(f"{name} ="), quotient, _IS, page.numeral(value))


def _exploding_reaches(page: Page, sides: int, target: int) -> Fraction:
    """One fair die that explodes on its top face."""
    explosions, face = divmod(target - 1, sides)
    chance = Fraction(sides - face, sides ** (explosions + 1))
    times = {0: "", 1: "explode once, and then "}.get(explosions, f"explode {explosions} times, and then ")
    page.say(f"To reach {target}, the die must {times}show {f'at least {face + 1}' if face else 'anything'}:")
    factors = [_raised(_fraction(page, 1, sides), explosions), _TIMES] if explosions else []
    page.math(
        MathPiece(f"P(X >= {target}) =", rf"P(X \ge {target}) ="),
        *factors,
        _fraction(page, sides - face, sides),
        _IS,
        page.numeral(chance),
    )
    return chance


def _exploding_event(sides: int, page: Page, holds: Ranges) -> None:
    reached = [_exploding_reaches(page, sides, int(cut)) for cut in holds.cuts()]
    if holds.below or len(reached) > 1:
        signs = cycle("-+" if holds.below else "+-")
        terms = [literal(f"{sign} ").then(page.numeral(chance)) for sign, chance in zip(signs, reached)]
        page.say("The event's chance follows from those:")
        page.math(literal("1") if holds.below else page.numeral(reached[0]), *terms[not holds.below :])


def _hand_event(count: int, wanted: int, others: int, page: Page, holds: Ranges) -> None:
    page.say_with_math(
        f"Each of the $C({wanted + others}, {count})$ hands is equally likely. Of the cards, {wanted} count and "
        f"{others} do not. For a hand with exactly $k$ that count, choose those and then the rest:"
    )

    def row(k: int) -> list[object]:
        return [
            k,
            with_mathematics(f"$C({wanted}, {k}) * C({others}, {count - k})$"),
            comb(wanted, k) * comb(others, count - k),
        ]

    page.table(
        ["k", "term", "ways"], [k for k in range(max(0, count - others), min(count, wanted) + 1) if holds.holds(k)], row
    )


def short_argument(event: Term) -> Callable[[Page], None] | None:
    """For a comparison of two small dice, of one exploding die, or of a count of cards."""
    if not isinstance(event, Test):
        return None
    if dice := _two_dice(event):
        return lambda page: _grid(page, event, *dice)
    holds = event.ranges
    match event.item:
        case Stat(statistic=Total(), pool=Exploding(count=1, explosion=Explosion(chance, stopping, exploding, None))):
            sides = stopping.sides + 1
            is_plain = (
                stopping.is_run and stopping.faces[0] == 1 and list(exploding.faces) == [sides] and chance * sides == 1
            )
            if is_plain and all(type(cut) is int and 1 < cut < _MOST_FACES for cut in holds.cuts()):
                return lambda page: _exploding_event(sides, page, holds)
        case Stat(statistic=Additive() as statistic, pool=Hand(count=count, cards=cards, earlier=())):
            if all(statistic.score(face) in (0, 1) for face, _ in cards):
                wanted, others = (
                    sum(copies for face, copies in cards if statistic.score(face) == score) for score in (1, 0)
                )
                return lambda page: _hand_event(count, wanted, others, page, holds)
    return None
