"""How many rounds a game can take, from its rules alone. Each round may make one call at most.

A game is within the level m if it takes no more rounds than this says. It fails to be with a chance of at most 2**-m.
There are two proofs: that each round may stop, whatever the state; or that one argument drifts to where the game ends.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import Number
from exactdice.engine.bounds.growth import LEVEL, UNIT, Growth, constant
from exactdice.engine.lowering.context import Context
from exactdice.engine.terms.terms import Const, Term
from exactdice.errors import DiceError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Call, Definition, Form, Variable
from exactdice.language.words import Scaling

_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_DIRECTIONS = {"<": [1], "<=": [1], ">": [-1], ">=": [-1], "==": [1, -1], "!=": []}

Rolled = frozenset[Variable]  # The names whose values owe nothing to the state.


class NoProofError(DiceError):
    """The rules are not of a kind that the proofs cover."""


def _worst_case(form: Form, rolled: Rolled, of_call: Callable[[Call, Rolled], Form], no_call: Number) -> Form:
    """A roll that sees no state, and is at least what `of_call` makes of the form's call in any state."""
    playing = [part for part in form.parts if part.plays]
    match form:
        case _ if not form.plays:
            return forms.Constant(no_call, form.at)
        case Call() if not playing:
            return of_call(form, rolled)
        case forms.Let(variable, value, body) if not value.plays and rolled.issuperset(value.reads):
            return forms.Let(variable, value, _worst_case(body, rolled | {variable}, of_call, no_call), form.at)
        case forms.If(event, yes, no) if not event.plays:
            return _either(event, *[_worst_case(side, rolled, of_call, no_call) for side in (yes, no)], rolled=rolled)
        case forms.Let() | forms.Operation() if len(playing) == 1:
            return _worst_case(playing[0], rolled, of_call, no_call)
    raise NoProofError


def _either(event: Form, *sides: Form, rolled: Rolled) -> Form:
    yes, no = sides
    if rolled.issuperset(event.reads):
        return forms.If(event, yes, no, event.at)
    if isinstance(event, forms.If):  # An `and` or an `or`, of which one side may see no state.
        inner = [_either(side, yes, no, rolled=rolled) for side in (event.yes, event.no)]
        return _either(event.event, *inner, rolled=rolled)
    return building.function("max", sides, event.at)


def _law(term: Term, context: Context) -> Counts:
    law = context.law_of(term)
    if not isinstance(law, Counts):
        raise NoProofError
    return law


def _by_stopping(definitions: Sequence[Definition], context: Context) -> Growth:
    """With a chance p to stop in each round, m / p rounds leave less than 2**-m."""
    least = Fraction(1)
    for definition in definitions:
        calls = _worst_case(definition.body.form, frozenset(), lambda call, _: forms.Constant(1, call.at), 0)
        least = min(least, _law(context.term(calls), context).chance(lambda number: number == 0))
    if not least:
        raise NoProofError
    return LEVEL.times(constant(1 / least))


class _Wall(NamedTuple):
    """The game ends at once where an argument has this relation to a number."""

    variable: Variable
    relation: str
    number: Form


def _walls_in(event: Form, holds: bool) -> Iterator[_Wall]:
    """Each is enough for the event to hold, or to fail."""
    match event:
        case forms.Compare((forms.Read(variable), number), (relation,)) if not number.reads and not number.rolls:
            yield _Wall(variable, str(relation) if holds else _OPPOSITE[relation], number)
        case forms.If(first, forms.Constant(1), second) if holds:
            yield from [*_walls_in(first, holds), *_walls_in(second, holds)]
        case forms.If(first, second, forms.Constant(0)) if not holds:
            yield from [*_walls_in(first, holds), *_walls_in(second, holds)]


def _walls(body: Form) -> Iterator[_Wall]:
    match body:
        case forms.Let(_, value, rest) if not value.plays:
            yield from _walls(rest)
        case forms.If(event, yes, no) if yes.plays != no.plays:
            yield from _walls_in(event, holds=no.plays)
            yield from _walls(no if no.plays else yes)


def _rise(definition: Definition, variable: Variable, change: Callable[[Form], Form], context: Context) -> Term:
    """At least what `change` makes of the amount that one round adds to an argument. A last round counts as -1."""
    parameters, body = definition.body

    def of_call(call: Call, rolled: Rolled) -> Form:
        argument = call.arguments[parameters.index(variable)]
        signed = list(zip(argument.operands, argument.setting)) if isinstance(argument, forms.Sum) else [(argument, 1)]
        added = [(part, sign) for part, sign in signed if rolled.issuperset(part.reads)]
        match [(part, sign) for part, sign in signed if not rolled.issuperset(part.reads)]:
            case [(forms.Read(name), 1)] if name is variable:
                return change(building.signed_sum(added, call.at))
        raise NoProofError

    return context.term(_worst_case(body, frozenset(), of_call, -1))


def _fractional_part(amount: Form) -> Form:
    return forms.Product((amount, forms.Constant(1, amount.at)), (Scaling.REMAINDER,), amount.at)


def _number(form: Form, context: Context) -> Number:
    term = None if form.reads or form.rolls else context.term(form)
    if type(term) is not Const or isinstance(term.value, tuple):
        raise NoProofError
    number: Number = term.value
    return number


def _by_drift(call: Call, start: Growth, wall: _Wall, direction: int, context: Context) -> Growth:
    """The direction times the argument falls towards the wall."""
    definition, number = call.definition, _number(wall.number, context)

    def rise_of(sign: int) -> Term:
        return _rise(definition, wall.variable, lambda amount: forms.Sum((amount,), (sign,), amount.at), context)

    if wall.relation == "==":
        # It must not start behind the wall, or step over it.
        gap = direction * (_number(call.arguments[definition.body.parameters.index(wall.variable)], context) - number)
        is_whole = gap.denominator == 1 and _rise(definition, wall.variable, _fractional_part, context).high <= 0
        if gap < 0 or not is_whole or rise_of(-direction).high > 1:
            raise NoProofError
    rise = rise_of(direction)
    distance = start.plus(constant(number)).plus(UNIT)
    if rise.high < 0:
        return distance.times(constant(-1 / Fraction(rise.high))).plus(UNIT)
    law = _law(rise, context)
    mean, _ = law.moments()
    if mean >= 0:
        raise NoProofError
    # By Hoeffding's inequality, n rounds from 2 * distance / |mean| on leave less than exp(-n * mean**2 / 2 / span**2).
    span = max(law.ways) - min(law.ways)
    return distance.times(constant(2 / mean)).plus(LEVEL.times(constant(2 * span**2 / mean**2))).plus(UNIT)


def circle_of(first: Definition) -> list[Definition]:
    """The games that it leads to, with itself."""
    definitions = [first]
    for definition in definitions:
        called = [form.definition for form in definition.body.form.walk() if isinstance(form, Call)]
        definitions += {callee for callee in called if callee.is_game and callee not in definitions}
    return definitions


def most_rounds(call: Call, start: Growth, context: Context) -> Growth:
    """`start` bounds the size of the arguments."""
    definitions = circle_of(call.definition)
    with suppress(DiceError):
        return _by_stopping(definitions, context)
    parameters, body = call.definition.body
    for wall in _walls(body) if len(definitions) == 1 else ():
        for direction in _DIRECTIONS[wall.relation] if wall.variable in parameters else ():
            with suppress(DiceError):
                return _by_drift(call, start, wall, direction, context)
    raise NoProofError
