"""The short arguments that a person would make, where a question is simple enough to have one."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdice.algebra.die import Die
from exactdice.algebra.rationals import Number
from exactdice.engine.planning.plans import MomentRecord
from exactdice.engine.terms.pools import Dice, Exploding, Explosion, Rolled
from exactdice.engine.terms.statistics import Additive
from exactdice.engine.terms.stats import Stat
from exactdice.engine.terms.terms import Linear, Term, Test
from exactdice.output.document import Grid, Signs
from exactdice.output.working.page import Page, same
from exactdice.output.working.parts import described

_GRID_FACES = 20
_SPELLED_OUT = 6
_MOST_FACES = 10_000


def _fraction(page: Page, above: Number, below: Number) -> Signs:
    top, bottom = page.signs(above), page.signs(below)
    return Signs(f"{top.text}/{bottom.text}", f"\\frac{{{top.latex}}}{{{bottom.latex}}}")


def _raised(base: Signs, exponent: int) -> Signs:
    return Signs(f"({base.text})^{exponent}", f"\\left({base.latex}\\right)^{{{exponent}}}")


_TIMES, _IS = Signs("*", r"\cdot"), same("=")


def extreme_die(page: Page, count: int, highest: bool, face: int, reaching: int, sides: int) -> None:
    """Advantage and disadvantage."""
    if highest:
        page.say(f"The highest die stays below {face} only if every die does. So it reaches {face} with chance:")
        left = [same("1 -"), _raised(_fraction(page, sides - reaching, sides), count)]
        chance = 1 - Fraction(int(sides - reaching), int(sides)) ** count
    else:
        page.say(f"The lowest die reaches {face} only if every die does, which has the chance:")
        left = [_raised(_fraction(page, reaching, sides), count)]
        chance = Fraction(int(reaching), int(sides)) ** count
    page.math(*left, _IS, page.signs(chance))


def all_different(page: Page, count: int, sides: int) -> None:
    """The birthday problem."""
    page.say("For no two dice to match, each must avoid the faces of those before it. That has the chance:")
    if count <= _SPELLED_OUT:
        factors = [str(sides - earlier) for earlier in range(count)]
        above = Signs(" * ".join(factors), r" \cdot ".join(factors))
    else:
        last = sides - count + 1
        above = Signs(f"{sides} * {sides - 1} * ... * {last}", rf"{sides} \cdot {sides - 1} \cdots {last}")
    page.math(Signs(f"{above.text} / {sides}^{count}", f"\\frac{{{above.latex}}}{{{sides}^{{{count}}}}}"))


class _Side(NamedTuple):
    name: str
    faces: Sequence[Number]
    worth: list[Number]  # What each face adds to the sum.


def _side(factor: Number, term: Term) -> _Side | None:
    match term:
        case Stat(statistic=Additive() as statistic, pool=Dice(count=1, die=Die(weights=None) as die)):
            if die.sides <= _GRID_FACES and all(type(face) is int for face in die.faces):
                return _Side(described(term.pool), die.faces, [factor * statistic.score(face) for face in die.faces])
    return None


def two_dice(term: Term) -> tuple[_Side, _Side] | None:
    """The dice of an event that compares a sum or a difference of two small fair ones."""
    if not (isinstance(term, Test) and isinstance(term.item, Linear) and len(term.item.pairs) == 2):
        return None
    first, second = term.item.args
    down, across = (_side(*pair) for pair in sorted(term.item.pairs, key=lambda pair: pair[0] < 0))
    return (down, across) if down and across and not first.rolls & second.rolls else None


def grid(page: Page, event: Term, down: _Side, across: _Side) -> None:
    assert isinstance(event, Test) and isinstance(event.item, Linear)
    offset = event.item.offset
    marks = [["x" if event.ranges.holds(offset + own + other) else "." for other in across.worth] for own in down.worth]
    page.say(
        f"Each pair of faces is equally likely. With the {down.name} down and the {across.name} across, "
        "an x marks those at which the event holds:"
    )
    rows = [[page.number(face), *row, page.number(row.count("x"))] for face, row in zip(down.faces, marks)]
    page.blocks.append(Grid([down.name, *map(page.number, across.faces), "ways"], rows))


class _Scores(NamedTuple):
    values: list[Number]
    weights: list[int]

    def moment(self, order: int) -> Fraction:
        return Fraction(sum(own**order * weight for own, weight in zip(self.values, self.weights)), sum(self.weights))


def _scores(statistic: Additive, die: Die) -> _Scores:
    ways: dict[Number, int] = {}
    for face, weight in zip(die.faces, die.weights or [1] * die.sides):
        score = statistic.score(face)
        ways[score] = ways.get(score, 0) + int(weight)
    return _Scores(sorted(ways), [ways[score] for score in sorted(ways)])


def _average(page: Page, scores: _Scores, order: int) -> list[Signs]:
    """Such as (1 + 2 + ... + 6)/6 = 7/2."""

    def summand(place: int) -> Signs:
        value, weight = scores.values[place], scores.weights[place]
        sign = page.signs(value)
        if value < 0 or value.denominator != 1:
            sign = Signs(f"({sign.text})", f"\\left({sign.latex}\\right)")
        if order > 1:
            sign = sign.then(same(f"^{order}"))
        return sign if weight == 1 else page.signs(weight).then(Signs("*", r" \cdot ")).then(sign)

    if len(scores.values) <= _SPELLED_OUT:
        summands = list(map(summand, range(len(scores.values))))
    else:
        summands = [summand(0), summand(1), Signs("...", r"\cdots"), summand(-1)]
    text, latex = (" + ".join(side) for side in zip(*summands))
    faces = page.signs(sum(scores.weights))
    return [
        Signs(f"({text})/{faces.text}", f"\\frac{{{latex}}}{{{faces.latex}}}"),
        _IS,
        page.signs(scores.moment(order)),
    ]


def _one_die(page: Page, scores: _Scores, spread: bool) -> tuple[Fraction, Fraction]:
    mean, square = scores.moment(1), scores.moment(2)
    page.state("Let $X$ be what one die adds.")
    page.math(same("E(X) ="), *_average(page, scores, 1))
    if spread:
        page.math(same("E(X^2) ="), *_average(page, scores, 2))
        difference = [page.signs(square), same("-"), _raised(page.signs(mean), 2)]
        page.math(Signs("Var(X) =", r"\operatorname{Var}(X) ="), *difference, _IS, page.signs(square - mean**2))
    return mean, square - mean**2


def _exploding_die(page: Page, statistic: Additive, explosion: Explosion, spread: bool) -> tuple[Fraction, Fraction]:
    chance, stopping, exploding = explosion.chance, *(_scores(statistic, die) for die in explosion[1:3])
    first, square = ((1 - chance) * stopping.moment(order) + chance * exploding.moment(order) for order in (1, 2))
    mean = first / (1 - chance)
    again = page.signs(chance)
    page.state(
        f"Let $E$ be the mean of one die. Its first roll has the mean {page.number(first)}, and with chance "
        f"{page.number(chance)} a new die of the same kind is added:"
    )
    page.math(same("E ="), page.signs(first), same("+"), again, _TIMES, same("E,"), _SO, same("E ="), page.signs(mean))
    if not spread:
        return mean, Fraction(0)
    # After an explosion on the face f, the square is f**2 + 2 f Y + Y**2, with Y the new die.
    known = square + 2 * chance * exploding.moment(1) * mean
    whole = known / (1 - chance)
    page.state("Its mean square $S$ has such an equation too, from the square of the first roll plus the new die:")
    page.math(same("S ="), page.signs(known), same("+"), again, _TIMES, same("S,"), _SO, same("S ="), page.signs(whole))
    page.math(Signs("Var =", r"\operatorname{Var} ="), same("S - E^2 ="), page.signs(whole - mean**2))
    return mean, whole - mean**2


_SO = Signs("so", r"\quad\text{so}\quad")


def like_dice(page: Page, record: MomentRecord) -> bool:
    """The mean and variance of one die, and from those the pool's. False if the roll is not that simple."""
    term, spread = record.term, record.variance is not None
    if not (isinstance(term, Stat) and isinstance(term.statistic, Additive)):
        return False
    pool = term.pool
    match pool:
        case Dice(die=Die() as die) | Rolled(die=Die() as die) if die.sides <= _MOST_FACES:
            mean, variance = _one_die(page, _scores(term.statistic, die), spread)
        case Exploding(explosion=Explosion(depth=None) as explosion) if explosion.stopping.sides <= _MOST_FACES:
            mean, variance = _exploding_die(page, term.statistic, explosion, spread)
        case _:
            return False
    if isinstance(pool, Rolled):
        page.state("The number $N$ of dice is rolled, so by Wald's identities:")
        page.math(Signs("mean =", r"\text{mean} ="), same("E(N) E(X)"))
        if spread:
            page.math(
                Signs("variance =", r"\text{variance} ="),
                Signs("E(N) Var(X) + Var(N) E(X)^2", r"E(N) \operatorname{Var}(X) + \operatorname{Var}(N) E(X)^2"),
            )
    elif pool.count > 1:
        page.say(f"The {pool.count} dice are independent, so their {'variances' if spread else 'means'} add:")
        one = variance if spread else mean
        page.math(page.signs(pool.count), _TIMES, page.signs(one), _IS, page.signs(pool.count * one))
    return True
