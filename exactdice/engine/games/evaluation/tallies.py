"""What a form does with one member of a tuple: whether it leaves it aside, adds to it, or scales it."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from exactdice.language.core import forms
from exactdice.language.core.forms import Definition, Form, Let, Variable
from exactdice.language.words import Scaling

_MOST_MEMBERS = 4  # That are tried, where a helper takes the tuple apart.


class Use(IntEnum):
    """The parts that do not depend on the member may roll dice, and may depend on the other members."""

    NONE = 0
    ADDED_TO = 1  # The member plus something.
    LINEAR = 2  # A multiple of it plus something.
    TUPLE = 3  # A tuple that has it, added to, in its own place and nowhere else.
    OTHER = 4


def use_of(form: Form, member: int, names: Mapping[Variable, Use], may_add: bool = True) -> Use:
    if not any(names.get(name) for name in form.reads):
        return Use.NONE
    match form:
        case forms.Read(variable):
            return names[variable]
        case Let(variable, value, body):
            return use_of(body, member, {**names, variable: use_of(value, member, names, may_add)}, may_add)
    uses = [use_of(part, member, names, may_add) for part in form.parts]
    if not any(uses):
        return Use.NONE
    match form:
        case forms.Member(_, (index, _)) if uses == [Use.TUPLE]:
            return Use.ADDED_TO if index == member else Use.NONE
        case forms.Function(_, "tuple") if uses == [Use.ADDED_TO * (index == member) for index in range(len(uses))]:
            return Use.TUPLE
        case forms.Call(definition) if not definition.is_game:
            parameters, body = definition.body
            return use_of(body, member, dict(zip(parameters, uses)), may_add)
        case forms.If() if not uses[0]:
            if uses[1] == uses[2]:
                return uses[1]
            return Use.LINEAR if max(uses) <= Use.LINEAR else Use.OTHER
    if max(uses) > Use.LINEAR:
        return Use.OTHER
    match form:
        case forms.AsNumber():
            return uses[0]
        case forms.Sum(_, signs) if may_add:
            return (
                Use.ADDED_TO
                if [(use, sign) for use, sign in zip(uses, signs) if use] == [(Use.ADDED_TO, 1)]
                else Use.LINEAR
            )
        case forms.Product(_, scalings) if set(scalings) <= {Scaling.TIMES, Scaling.DIVIDE}:
            using = [scaling for use, scaling in zip(uses, [Scaling.TIMES, *scalings]) if use]
            return Use.LINEAR if using == [Scaling.TIMES] else Use.OTHER
    return Use.OTHER


class Running(NamedTuple):
    """Of the members of a call's result. In `(w, n = duel; (w, n + 1))` both are `kept`, and n is `added_to`."""

    kept: frozenset[int] = frozenset()  # Each stays in its place, with at most something added.
    added_to: frozenset[int] = frozenset()


def running_members(let: Let) -> Running:
    if let.body.plays:
        return Running()

    def members(may_add: bool) -> frozenset[int]:
        return frozenset(
            [one for one in places if use_of(let.body, one, {let.variable: Use.TUPLE}, may_add) is Use.TUPLE]
        )

    lengths = [part.setting[1] for part in let.body.walk() if isinstance(part, forms.Member)]
    places = range(max(lengths, default=_MOST_MEMBERS))
    return Running(members(True), members(True) - members(False))


def keeps_a_total(definition: Definition) -> bool:
    """Whether it, or a game that it calls, adds to one member of its own result."""
    games = [definition]
    for game in games:
        for form in game.body.form.walk():
            if isinstance(form, Let) and form.value.circles & game.traits.circle and running_members(form).added_to:
                return True
            if isinstance(form, forms.Call) and form.definition.is_game and form.definition not in games:
                games.append(form.definition)
    return False
