"""A bound on the result of a game whose states have no end, proved by induction on its rules.

Take `def w(t) = if d2 == 1 then t else w(t + 1)`. In any state it stops with a chance of 1/2, so it is within the level
m if it takes at most 2 m rounds. A round raises its argument by at most 1, and so the result is at most 1 + 2 m.
"""

from collections.abc import Mapping, Sequence

from exactdice.algebra.rationals import Number
from exactdice.engine.bounds.durations import NoProofError, circle_of, most_rounds
from exactdice.engine.bounds.growth import NOTHING, UNBOUNDED, UNIT, Growth
from exactdice.engine.bounds.reach import UNKNOWN, Reach, Reaches, either
from exactdice.engine.lowering.context import Context
from exactdice.errors import DiceError
from exactdice.language.core import forms
from exactdice.language.core.forms import Definition, Form

_X = Growth(0, 0, 1)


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
        raise NoProofError
    return each_round._replace(carried=0).times(rounds)


def _by_induction(call: forms.Call, start: Reach, context: Context) -> Reach:
    definitions, rounds = circle_of(call.definition), most_rounds(call, start.height, context)
    for denominator in (start.denominator, 0):
        supposed = Reach(_X, denominator=denominator)
        passed, _ = _one_round(definitions, context.values, supposed, supposed)
        argument = Reach(start.height.plus(_added_up(passed.height, rounds)), denominator=denominator)
        _, result = _one_round(definitions, context.values, argument, supposed)
        if either([passed, result, supposed]).denominator == denominator:
            break
    if either([start, passed, result]).dice != UNIT or result.rolls.carried:
        raise NoProofError
    return Reach(_added_up(result.height, rounds), UNIT, denominator, UNIT.plus(result.rolls.times(rounds)))


def _by_ends(call: forms.Call, context: Context) -> Reach | None:
    """A game that only hands results on comes to one of its ends, however long it takes. Tennis gives 0 or 1."""
    definitions = circle_of(call.definition)
    if call.endless or any(isinstance(form, forms.Choice) for each in definitions for form in each.body.form.walk()):
        return None
    anything = UNKNOWN._replace(dice=UNBOUNDED)
    _, ends = _one_round(definitions, context.values, anything, Reach())
    _, again = _one_round(definitions, context.values, anything, ends._replace(rolls=NOTHING))
    is_closed = (again.height, again.dice, again.denominator) == (ends.height, UNIT, ends.denominator)
    return Reach(ends.height, UNIT, ends.denominator, UNIT) if is_closed and ends.height.is_constant else None


def reach_by_rules(call: forms.Call, arguments: Sequence[Reach], context: Context) -> Reach:
    """UNKNOWN unless the rules show how long the game can take, and that a round only adds."""
    try:
        return _by_ends(call, context) or _by_induction(call, either([Reach(), *arguments]), context.within({}))
    except DiceError:
        return UNKNOWN
