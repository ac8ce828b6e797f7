"""Rewrites that keep the meaning of a form in a game, and make its rolls depend on less."""

from collections.abc import Callable, Set
from typing import NamedTuple, cast

from exactdice.language.core import building, forms
from exactdice.language.core.building import replaced
from exactdice.language.core.forms import Form, Let, Read, Variable

_ONCE = (forms.Operation, forms.If, Let, forms.Call, forms.Dice, forms.Sides, forms.Faces, forms.Draw)
_PLAIN = (forms.Operation, forms.If, Read, forms.Constant, forms.Parameter)
_OF_A_POOL = (forms.Total, forms.Statistic, forms.Count, forms.Function, forms.PoolFunction)


def named_first(root: Form, part: Form) -> Let:
    """The same form, with a part that it is sure to evaluate once rolled beforehand."""
    variable = Variable("roll", part.is_pool)
    return Let(variable, part, replaced(root, {part: Read(variable, part.at)}), root.at)


def written_out(call: forms.Call) -> Form:
    """A call as its body, with a name for each argument."""
    parameters, body = call.definition.translate()
    return building.named(list(zip(parameters, call.arguments)), body)


def without_unused_arguments(call: forms.Call) -> forms.Call:
    """Dice that the definition never reads need not be rolled."""
    parameters, body = call.definition.body
    unused = [
        argument for name, argument in zip(parameters, call.arguments) if argument.rolls and name not in body.reads
    ]
    return call.with_parts(lambda argument: forms.Constant(0, argument.at) if argument in unused else argument)


def _uses(form: Form, variable: Variable) -> list[Form | None]:
    """The places where a name stands. None is a place that a player sees, or that may come round several times."""
    if variable not in form.reads:
        return []
    if isinstance(form, Read):
        return [form]
    if isinstance(form, forms.For) and variable not in form.body.reads and not form.plays:
        return _uses(form.source, variable)
    if isinstance(form, _ONCE):
        return [use for part in form.parts for use in _uses(part, variable)]
    return [None]


def without_name(let: Let) -> Form | None:
    """A roll that is used at most once needs no name."""
    match _uses(let.body, let.variable):
        case []:
            return let.body
        case [Form() as use] if let.value.rolls:
            return replaced(let.body, {use: let.value})
    return None


def as_argument(let: Let) -> Form:
    """A name that is only handed on to a call, as that call's argument."""
    uses = _uses(let.body, let.variable)
    if isinstance(let.body, forms.Call) and len(uses) == 1 and (use := uses[0]) and use in let.body.arguments:
        return replaced(let.body, {use: let.value})
    return let


def first_call(form: Form, recurs: Callable[[Form], bool]) -> Form | None:
    """The first part that `recurs` and is sure to be evaluated exactly once, as small as it can be."""
    for part in filter(recurs, form.settings):
        if isinstance(part, forms.Call | forms.Choice | Let | forms.If):
            return part
        if inner := first_call(part, recurs):
            return inner
    return None


class Inputs(NamedTuple):
    """A form in which variables stand for the parts that hold no dice."""

    form: Form
    parts: dict[Variable, Form]


def with_inputs(root: Form) -> Inputs:
    """`(min(a, 3))d6` depends on `min(a, 3)`, which has fewer values than `a`."""
    outer = set(root.reads)
    parts: dict[Variable, Form] = {}

    def rewritten(form: Form, keeps_shape: bool = False) -> Form:
        if outer.isdisjoint(form.reads):
            return form
        if isinstance(form, Read | forms.Choice):
            # A choice is known by the names that it sees, so those must stay.
            parts.update({variable: Read(variable, form.at) for variable in form.reads if variable in outer})
            return form
        if form.rolls or keeps_shape or isinstance(form, forms.Items) or not outer.issuperset(form.reads):
            # A reroll goes to each member of a `pool(...)`, which may be of another kind than the rest.
            return form.with_parts(lambda part: rewritten(part, isinstance(form, forms.RollAgain) and part.is_pool))
        variable = Variable("input", form.is_pool)
        parts[variable] = form
        return Read(variable, form.at)

    return Inputs(rewritten(root), parts)


class Merged(NamedTuple):
    form: Let
    parts: dict[Variable, Form]


def with_merging_names(let: Let, telling: Set[Variable]) -> Merged | None:
    """After the roll of x, `(y = d8; f(a - x, b - y))` reads a and x only as `a - x`, so many rows come to the same.

    None unless such a part stands for several of the variables that tell the rows apart.
    """
    _, parts = with_inputs(let)
    direct = {part.variable for part in parts.values() if isinstance(part, Read)}
    plain = {name: part for name, part in parts.items() if all(isinstance(piece, _PLAIN) for piece in part.walk())}
    merging = {name: part for name, part in plain.items() if len(telling & {*part.reads} - direct) > 1}
    if not merging:
        return None
    return Merged(cast(Let, replaced(let, {part: Read(name, part.at) for name, part in merging.items()})), merging)


def is_of_one_roll(form: Form) -> bool:
    """Whether it is dice, or a keep or a statistic of dice, which the planner counts without listing them."""
    if isinstance(form, _OF_A_POOL) and sum(operand.is_pool for operand in form.operands) == 1:
        is_joined = isinstance(form, forms.PoolFunction) and form.setting == "pool" and len(form.operands) > 1
        return not is_joined and is_of_one_roll(form.operands[0])
    return isinstance(form, forms.Roll)


def _can_be_opened(form: Form) -> bool:
    """Whether all its dice are in its parts, each of which it evaluates at most once."""
    if isinstance(form, forms.For):
        return not form.body.rolls
    if isinstance(form, forms.Call):
        return not form.definition.is_game and not form.definition.body.form.rolls
    return isinstance(form, forms.Operation | forms.If | Let)


def with_rolls_named(root: Form) -> Inputs | None:
    """The form with variables for its rolls, so that it holds no dice itself; None if a roll depends on another.

    `kind(pool(kept, n d6))` becomes `kind(pool(kept, roll))`, for each roll of `n d6`.
    """
    if is_of_one_roll(root) or not _can_be_opened(root):
        return None
    outer = set(root.reads)
    rolls: dict[Variable, Form] = {}

    def rewritten(form: Form) -> Form:
        if not form.rolls:
            return form
        is_closed_value = not form.reads and not form.is_pool
        stays_whole = (is_closed_value or is_of_one_roll(form)) and outer.issuperset(form.reads)
        if _can_be_opened(form) and (isinstance(form, forms.Items) or not stays_whole):
            return form.with_parts(rewritten)
        variable = Variable("roll", form.is_pool)
        rolls[variable] = form
        return Read(variable, form.at)

    rest = root.with_parts(rewritten)
    return Inputs(rest, rolls) if all(outer.issuperset(roll.reads) for roll in rolls.values()) else None


def with_added_roll_named(form: Form) -> Let | None:
    """In `s + d6 - d4` only the dice are rolled, so that one law serves every state."""
    if not isinstance(form, forms.Sum) or not form.reads:
        return None
    signed = list(zip(form.operands, form.setting))
    rolled = [(term, sign) for term, sign in signed if term.rolls]
    if any(term.reads or term.plays for term, _ in rolled):
        return None
    variable = Variable("roll", False)
    steady = [(term, sign) for term, sign in signed if not term.rolls]
    first_roll, _ = rolled[0]
    dice = building.signed_sum(rolled, form.at)
    rest = building.signed_sum([*steady, (Read(variable, first_roll.at), 1)], form.at)
    return Let(variable, dice, rest, form.at)


def with_steady_parts_first(let: Let) -> Inputs:
    """The body with variables for the arithmetic that the roll does not change, which each state then does only once.

    In `(w = d3; f(a - min(a, b) + w))` that is `min(a, b)`. Only a call's arguments are sure to be evaluated.
    """
    parts: dict[Variable, Form] = {}

    def rewritten(form: Form) -> Form:
        if not isinstance(form, forms.Operation) or form.rolls or form.is_pool or not form.reads:
            return form
        if let.variable in form.reads:
            return form.with_parts(rewritten)
        variable = Variable("steady", False)
        parts[variable] = form
        return Read(variable, form.at)

    is_last_call = isinstance(let.body, forms.Call) and not any(part.rolls for part in let.body.parts)
    return Inputs(let.body.with_parts(rewritten) if is_last_call else let.body, parts)
