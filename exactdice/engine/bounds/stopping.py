"""A bound on the result of a game whose states have no end, proved by induction on its rules.

Take `def w(t) = if d2 == 1 then t else w(t + 1)`. In any state it stops with a chance of 1/2, so it is within the level
m if it takes at most 2 m rounds. A round raises its argument by at most 1, and so the result is at most 1 + 2 m.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import Number
from exactdice.engine.bounds.growth import LEVEL, UNIT, Growth, constant
from exactdice.engine.bounds.reach import UNKNOWN, Reach, Reaches, either
from exactdice.engine.lowering.context import Context
from exactdice.errors import DiceError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Definition, Form, Variable

_X = Growth(0, 0, 1)


class _NoProofError(DiceError):
    """The rules are not of the kind that the induction covers."""


def _calls(form: Form, rolled: frozenset[Variable], circle: int) -> Form:
    """At least the number of calls that a form makes, whatever the state. It reads only names that were `rolled`."""
    if not form.plays:
        return forms.Constant(0, form.at)
    match form:
        case forms.Call(definition, arguments) if definition.traits.circle == circle:
            if not any(argument.plays for argument in arguments):
                return forms.Constant(1, form.at)
        case forms.Let(variable, value, body) if not value.plays and rolled.issuperset(value.reads):
            return forms.Let(variable, value, _calls(body, rolled | {variable}, circle), form.at)
        case forms.If(event, yes, no) if not event.plays:
            return _either(event, _calls(yes, rolled, circle), _calls(no, rolled, circle), rolled)
        case forms.Let() | forms.Operation():
            return building.added([_calls(part, rolled, circle) for part in form.parts], form.at)
    raise _NoProofError


def _either(event: Form, yes: Form, no: Form, rolled: frozenset[Variable]) -> Form:
    if rolled.issuperset(event.reads):
        return forms.If(event, yes, no, event.at)
    if isinstance(event, forms.If):  # An `and` or an `or`, of which one side may see no state.
        return _either(event.event, _either(event.yes, yes, no, rolled), _either(event.no, yes, no, rolled), rolled)
    return building.function("max", [yes, no], event.at)


def _circle_of(first: Definition) -> list[Definition]:
    definitions = [first]
    for definition in definitions:
        called = [form.definition for form in definition.body.form.walk() if isinstance(form, forms.Call)]
        definitions += {callee for callee in called if callee.is_game and callee not in definitions}
    return definitions


def _least_chance_to_stop(definitions: Sequence[Definition], context: Context) -> Fraction:
    least = Fraction(1)
    for definition in definitions:
        calls = _calls(definition.body.form, frozenset(), definitions[0].traits.circle)
        law = context.law_of(context.within({}).term(calls))
        if not isinstance(law, Counts) or 0 not in law.ways or max(law.ways) > 1:
            raise _NoProofError
        least = min(least, law.chance(lambda number: number == 0))
    return least


def _one_round(
    definitions: Sequence[Definition], values: Mapping[str, Number], argument: Reach, result: Reach
) -> tuple[Reach, Reach]:
    """The arguments that it passes on and its result, if its own arguments and its call are within these."""
    passed = [Reach()]

    def of_call(call: Form, arguments: Sequence[Reach]) -> Reach:
        passed.extend(arguments)
        return result

    reaches = Reaches(values, of_call, are_cut=False)
    results = [reaches.of(form, dict.fromkeys(names, argument)) for names, form in [each.body for each in definitions]]
    return either(passed), either(results)


def _added_up(each_round: Growth, rounds: Growth) -> Growth:
    """The most that x comes to, if each round may raise it to this."""
    if each_round.carried > 1:
        raise _NoProofError
    return each_round._replace(carried=0).times(rounds)


def _by_induction(definition: Definition, start: Reach, context: Context) -> Reach:
    definitions = _circle_of(definition)
    rounds = LEVEL.times(constant(1 / _least_chance_to_stop(definitions, context)))
    for denominator in (start.denominator, 0):
        supposed = Reach(_X, denominator=denominator)
        passed, _ = _one_round(definitions, context.values, supposed, supposed)
        argument = Reach(start.height.plus(_added_up(passed.height, rounds)), denominator=denominator)
        _, result = _one_round(definitions, context.values, argument, supposed)
        if either([passed, result, supposed]).denominator == denominator:
            break
    if either([start, passed, result]).dice != UNIT:
        raise _NoProofError
    return Reach(_added_up(result.height, rounds), UNIT, denominator, UNIT.plus(result.rolls.times(rounds)))


def reach_by_stopping(call: forms.Call, arguments: Sequence[Reach], context: Context) -> Reach:
    """For a game that has, in each state, the same least chance to stop, and otherwise makes one call."""
    try:
        return _by_induction(call.definition, either([Reach(), *arguments]), context)
    except DiceError:
        return UNKNOWN
