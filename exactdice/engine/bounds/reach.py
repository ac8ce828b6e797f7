"""How large a question's value can be, and how many endless rolls it can make, if none of them passes some level.

An exploding die that stops with a chance of at least 1/n is within the level m if it stops within n * m rolls. It
fails to with a chance below 2**-m. So `d6!` is at most 42 m, and `(d6!)d4!` makes at most 1 + 42 m endless rolls.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import lcm
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import Number
from exactdice.engine.bounds.growth import LEVEL, NOTHING, UNBOUNDED, UNIT, Growth, constant, largest, summed
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Definition, Form, Program, Variable
from exactdice.language.words import Scaling

_FORM_SECONDS = 1e-5
_HIGHEST_POWER = 200
_COUNTS_OF_DICE = ("size", "kind", "sets", "distinct", "straight", "pattern")
_PICKING = ("max", "min", "highest", "lowest", "tuple", "record", "abs")


class Reach(NamedTuple):
    height: Growth = UNIT  # The size of the value, or of each die.
    dice: Growth = UNIT
    denominator: int = 1  # A multiple of that of each value; 0 if none is known.
    rolls: Growth = NOTHING  # The endless rolls and the games that it makes, apart from those of the names it reads.
    # Of the die that a reroll or an explosion would roll:
    odds: Growth = UNBOUNDED  # No face is rarer than one in so many.
    is_endless: bool = False
    is_derived: bool = False  # Its faces are the outcomes of a definition that makes endless rolls.


Scope = Mapping[Variable, Reach]
UNKNOWN = Reach(UNBOUNDED, denominator=0)


def _denominator(value: Any) -> int:
    if isinstance(value, tuple):
        return lcm(*[_denominator(member) for member in value if not isinstance(member, str)])
    return int(value.denominator)


def either(parts: Sequence[Reach]) -> Reach:
    """What holds for any one of them."""
    return Reach(
        largest([part.height for part in parts]),
        largest([part.dice for part in parts]),
        lcm(*[part.denominator for part in parts]),
        summed([part.rolls for part in parts]),
        largest([part.odds for part in parts]),
        any(part.is_endless for part in parts),
        any(part.is_derived for part in parts),
    )


def among(values: Any) -> Reach:
    return Reach(largest(map(constant, values)), denominator=lcm(*set(map(_denominator, values))))


def is_wrapper(definition: Definition) -> bool:
    """Whether it never leads back to itself."""
    return not definition.body.form.circles & definition.traits.circle


def _span(ends: Sequence[Reach]) -> Growth:
    """The number of values in one value or a range."""
    if len(ends) == 1:
        return UNIT
    return summed([UNIT, *[end.height for end in ends]])


def _inverse(divisor: Reach) -> Growth:
    return constant(divisor.denominator) if divisor.denominator else UNBOUNDED


class Reaches:
    """`of_game` gives the reach of a call or a choice, from those of its arguments.

    If the dice `are_cut`, the level is instead a bound on each of their faces, and on the extra dice of each pool.
    """

    def __init__(
        self, values: Mapping[str, Number], of_game: Callable[[Form, Sequence[Reach]], Reach], are_cut: bool
    ) -> None:
        self.values, self.of_game, self.are_cut = values, of_game, are_cut
        self.bodies: dict[tuple[Any, ...], Reach] = {}

    def of_question(self, program: Program) -> Reach:
        body = program.body
        if program.given:
            body = forms.If(program.given, body, forms.Constant(0, body.at), body.at)
        return self.of(building.named(program.names, body), {})

    def of(self, form: Form, scope: Scope) -> Reach:
        limits.spend(_FORM_SECONDS)
        match form:
            case forms.Constant(value):
                return among([value])
            case forms.Parameter(name):
                return among([self.values[name]])
            case forms.Mistake():
                return Reach()
            case forms.Read(variable):
                return scope[variable]._replace(rolls=NOTHING)
            case forms.Let(variable, value, body):
                named = self.of(value, scope)
                return _after([named], self.of(body, {**scope, variable: named}))
            case forms.For():
                return self._looped(form, scope)
            case forms.Choice():
                return self.of_game(form, [])
            case forms.Defined():
                call = self.of(form.call, scope)
                height = call.height.times(call.dice)
                return Reach(height, UNIT, call.denominator, call.rolls, is_derived=call.rolls != NOTHING)
        parts = [self.of(part, scope) for part in form.parts]
        match form:
            case forms.Call():
                return _after(parts, self._called(form, [part._replace(rolls=NOTHING) for part in parts]))
            case forms.If():
                return _after(parts[:1], either(parts[1:]))
            case forms.Guard():
                return _after(parts[1:], parts[0])
            case forms.Draw():
                return _after(parts[:1], parts[1])
            case forms.Dice() | forms.Repeat():
                count, each = parts
                return _after([count], each._replace(dice=count.height, rolls=count.height.times(each.rolls)))
            case forms.Die():
                return self._die(form, parts)
            case forms.RollAgain():
                return _after(parts[1:], self._rolled_again(form.word, parts[0]))
            case forms.Operation():
                return _applied(form, parts)._replace(rolls=summed([part.rolls for part in parts]))
        return UNKNOWN._replace(dice=UNBOUNDED, rolls=UNBOUNDED)

    def _called(self, call: forms.Call, arguments: Sequence[Reach]) -> Reach:
        if not is_wrapper(call.definition):
            return self.of_game(call, arguments)
        key = call.definition, *arguments
        if key not in self.bodies:
            parameters, body = call.definition.body
            self.bodies[key] = self.of(body, dict(zip(parameters, arguments)))
        return self.bodies[key]

    def _looped(self, loop: forms.For, scope: Scope) -> Reach:
        source = self.of(loop.source, scope)
        turns = source.dice
        if isinstance(loop.source, forms.Items) and loop.source.setting == "subsets":
            turns = _power(constant(2), source.dice)
        each = self.of(loop.body, {**scope, loop.variable: source if loop.variable.is_pool else _one_of(source)})
        if loop.body.plays and (loop.source.rolls or loop.source.reads) and not self.are_cut:
            each = each._replace(height=UNBOUNDED)  # Its games may start from states that no one has looked at.
        return _after([source], each._replace(dice=turns.times(each.dice), rolls=turns.times(each.rolls)))

    def _die(self, die: forms.Die, parts: Sequence[Reach]) -> Reach:
        match die:
            case forms.Sides():
                return parts[0]._replace(denominator=1, odds=parts[0].height)
            case forms.Faces(faces):
                remaining = iter(parts)
                listed = [[next(remaining) for _ in face] for face in faces]
                weight = summed([_span(ends).times(weight.height) for *ends, weight in listed])
                odds = weight.times(_inverse(either([weight for *_, weight in listed])))
                shown = either([end for *ends, _ in listed for end in ends])
                return _after(parts, Reach(shown.height, UNIT, shown.denominator, odds=odds))
            case forms.Supplied(weights) if weights:
                return among(weights)._replace(odds=constant(sum(weights.values())))
        return Reach(LEVEL if self.are_cut else UNBOUNDED, denominator=0, rolls=UNIT, is_endless=True)

    def _rolled_again(self, word: str, pool: Reach) -> Reach:
        if pool.is_derived:
            return pool._replace(height=UNBOUNDED, rolls=UNBOUNDED)
        if word in ("ro", "rr") and not pool.is_endless:
            return pool._replace(odds=pool.odds.times(pool.odds))
        pool = pool._replace(rolls=pool.rolls.plus(pool.dice), is_endless=word != "!")
        if word == "ro" or (word == "rr" and self.are_cut):
            return pool._replace(height=largest([pool.height, LEVEL]))
        if word == "rr":
            return pool._replace(height=UNBOUNDED)  # The faces that it accepts may lie anywhere in the tail.
        length = (LEVEL if self.are_cut else LEVEL.times(pool.odds)).plus(UNIT)
        if word == "!":
            return pool._replace(dice=pool.dice.times(length))
        return pool._replace(height=pool.height.times(length))


def _one_of(pool: Reach) -> Reach:
    return pool._replace(dice=UNIT)


def _after(earlier: Sequence[Reach], last: Reach) -> Reach:
    return last._replace(rolls=summed([part.rolls for part in [*earlier, last]]))


def _power(base: Growth, exponent: Growth) -> Growth:
    if not exponent.is_constant or exponent.factor > _HIGHEST_POWER:
        return UNBOUNDED
    return reduce(Growth.times, [base] * exponent.factor, UNIT)


def _applied(form: forms.Operation, parts: Sequence[Reach]) -> Reach:
    """Apart from the rolls."""
    joint = either(parts)
    match form:
        case forms.Compare() | forms.Within() | forms.Function(_, "among" | "all" | "any"):
            return Reach()
        case forms.AsNumber() | forms.AsEvent() | forms.Member():
            return joint
        case forms.Total():
            return Reach(joint.height.times(joint.dice), denominator=joint.denominator)
        case forms.Count():
            return Reach(parts[0].height.times(parts[0].dice))  # One die may show many symbols.
        case forms.Statistic(_, name) if name in _COUNTS_OF_DICE:
            return Reach(parts[0].dice)
        case forms.Sum():
            return Reach(summed([part.height for part in parts]), denominator=joint.denominator)
        case forms.Product():
            return _product(form, parts)
        case forms.Function(_, name) if name in _PICKING:
            return _one_of(joint)
        case forms.Function(_, "floor" | "round"):
            return Reach(joint.height)
        case forms.Function((_, forms.Constant(int(power))), "^") if 0 <= power <= _HIGHEST_POWER:
            return Reach(_power(parts[0].height, parts[1].height), denominator=parts[0].denominator ** power)
        case forms.Function(_, "^"):
            base, exponent = parts
            return Reach(_power(largest([base.height, _inverse(base)]), exponent.height), denominator=0)
        case forms.PoolFunction(_, "pool"):
            return joint._replace(dice=largest([summed([part.dice for part in parts])]))
        case forms.PoolFunction(_, "copies"):
            return joint._replace(dice=_span(parts[:-1]).times(parts[-1].height))
        case forms.PoolFunction(_, "pairs"):
            return joint
        case forms.PoolFunction(_, "kh" | "kl" | "dh" | "dl" | "faces" | "without") | forms.Items(_, str()):
            return parts[0]
        case forms.Items():
            return joint._replace(dice=_span(parts).plus(constant(len(parts))))
    return UNKNOWN._replace(dice=UNBOUNDED)


def _product(form: forms.Product, parts: Sequence[Reach]) -> Reach:
    height, denominator = parts[0].height, parts[0].denominator
    for scaling, operand, factor in zip(form.setting, form.operands[1:], parts[1:]):
        if scaling is Scaling.TIMES:
            height, denominator = height.times(factor.height), denominator * factor.denominator
        elif scaling is Scaling.REMAINDER:
            height, denominator = factor.height, lcm(denominator, factor.denominator)
        elif scaling is Scaling.FLOOR_DIVIDE:
            height, denominator = height.times(_inverse(factor)), 1
        elif isinstance(operand, forms.Constant) and type(operand.value) is int:
            denominator *= abs(operand.value)
        else:
            height, denominator = height.times(_inverse(factor)), 0
    return Reach(height, denominator=denominator)
