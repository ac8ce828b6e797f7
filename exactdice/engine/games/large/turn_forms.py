"""Cutting a turn out of a game's rules, so that one graph serves the turns of many states.

In Yahtzee, `roll(open, upper, held, left)` and `choose(open, upper, r, left)` only hand `open` and `upper` on, until
a box is filled. Those two are *axes*. The turn is the same rules without them, and wherever a rule does read an axis,
the turn has an *exit*: a call that takes what the dice have decided, such as the box and its score.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactdice.engine.terms.known_pools import KnownPool
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Body, Constant, Definition, Form, If, Let, Read, Variable
from exactdice.language.words import Relation

ABSENT: Any = object()  # The value of an option that some states do not have.

Axes = Mapping[Variable, int]  # The number of the axis that each of these variables holds.


class Exit(NamedTuple):
    """Its definition's body also reads the axes. `sign` is that of the player for whom it may be absent."""

    definition: Definition
    axes: Axes
    sign: int


class _Conditions(NamedTuple):
    """What the axes must meet for an option to be there."""

    events: tuple[Form, ...] = ()
    sign: int = 1


_ALWAYS = _Conditions()


class TurnForms:
    """`universes` has, for an axis that options are chosen from, every item that it may hold."""

    def __init__(self, entry: forms.Call, axes: Axes, universes: Mapping[int, KnownPool]) -> None:
        self.traits, self.universes = entry.definition.traits, universes
        self.exits: list[Exit] = []
        self.chosen_from: set[int] = set()
        self.definitions: dict[tuple[Definition, tuple[int | None, ...]], Definition] = {}
        self.calls = 0
        self._unwritten: list[Definition] = []
        self.root = self._cut(entry, axes)
        while self._unwritten:
            _ = self._unwritten.pop().body

    def _cut(self, form: Form, axes: Axes, conditions: _Conditions = _ALWAYS) -> Form:
        def is_inside(part: Form) -> bool:
            return not part.plays and axes.keys().isdisjoint(part.reads)

        if isinstance(form, forms.Sum) and form.plays:
            others = [part for part, sign in zip(form.operands, form.setting) if not is_inside(part) or part.rolls]
            if len(others) == 1 and form.setting[form.operands.index(others[0])] > 0:
                return building.replaced(form, {others[0]: self._cut(others[0], axes, conditions)})
        match form:
            case _ if conditions.events or is_inside(form):
                pass
            case If(event, yes, no) if is_inside(event):
                return If(event, self._cut(yes, axes), self._cut(no, axes), form.at)
            case Let(variable, value, body) if is_inside(value):
                return Let(variable, value, self._cut(body, axes), form.at)
            case forms.Call() if call := self._handing_on(form, axes):
                return call
            case forms.Choice(options, highest) if all(_can_be_cut(option, axes) for option in options):
                cut = [self._option(option, axes, _Conditions((), 1 if highest else -1)) for option in options]
                return forms.Choice(tuple(cut), highest, form.is_event, form.wording, form.at)
        return self._exit(form, axes, conditions)

    def _handing_on(self, call: forms.Call, axes: Axes) -> Form | None:
        """The call without its axes, if it only hands them on."""
        numbers = tuple([axes.get(part.variable) if isinstance(part, Read) else None for part in call.arguments])
        others = tuple([argument for argument, number in zip(call.arguments, numbers) if number is None])
        if call.definition.traits.circle != self.traits.circle or len(others) == len(numbers):
            return None
        if any(other.plays or not axes.keys().isdisjoint(other.reads) for other in others):
            return None
        self.calls += 1
        if (call.definition, numbers) not in self.definitions:
            self._unwritten.append(self._without_axes(call.definition, numbers))
        return forms.Call(self.definitions[call.definition, numbers], others, call.is_event, call.at)

    def _without_axes(self, definition: Definition, numbers: tuple[int | None, ...]) -> Definition:
        def body() -> Body:
            parameters, form = definition.translate()
            axes = {parameter: number for parameter, number in zip(parameters, numbers) if number is not None}
            return Body(tuple([parameter for parameter in parameters if parameter not in axes]), self._cut(form, axes))

        self.definitions[definition, numbers] = Definition(definition.name, self.traits, False, body)
        return self.definitions[definition, numbers]

    def _option(self, form: Form, axes: Axes, conditions: _Conditions) -> Form:
        """The turn has every option that any state has, and those that a state lacks are absent at their exits."""
        match form:
            case forms.For(item, names, Read(variable) as pool, body) if variable in axes:
                self.chosen_from.add(axes[variable])
                universe = forms.Items(
                    (Constant(self.universes.get(axes[variable], KnownPool()), form.at),), "dice", form.at
                )
                conditions = conditions._replace(events=(*conditions.events, _holds(pool, Read(item, form.at))))
                return forms.For(item, names, universe, self._option(body, axes, conditions), form.at)
            case forms.Guard(event, body) if not axes.keys().isdisjoint(event.reads):
                return self._option(body, axes, conditions._replace(events=(*conditions.events, event)))
            case forms.For() | forms.Guard() | Let() if form.is_pool:
                return building.replaced(form, {form.body: self._option(form.body, axes, conditions)})
        return self._cut(form, axes, conditions)

    def _exit(self, form: Form, axes: Axes, conditions: _Conditions) -> Form:
        for event in reversed(conditions.events):
            form = If(event, form, Constant(ABSENT, form.at), form.at)
        inputs: dict[Variable, Form] = {}
        body = _with_inputs(form, set(form.reads) - axes.keys(), inputs)
        definition = Definition("an exit", self.traits, False, lambda: Body(tuple(inputs), body))
        self.exits.append(Exit(definition, axes, conditions.sign))
        return forms.Call(definition, tuple(inputs.values()), False, form.at)


def _can_be_cut(option: Form, axes: Axes) -> bool:
    if not option.is_pool:
        return True
    assert isinstance(option, forms.For | forms.Guard | Let)
    (setting,) = option.settings
    may_read_axes = isinstance(option, forms.Guard) or (isinstance(option, forms.For) and isinstance(setting, Read))
    if setting.plays or not (may_read_axes or axes.keys().isdisjoint(setting.reads)):
        return False
    return not (setting.rolls and isinstance(option, forms.Guard)) and _can_be_cut(option.body, axes)


def _holds(pool: Form, item: Form) -> Form:
    """Whether the item is in the pool."""
    rest = forms.PoolFunction((pool, forms.PoolFunction((item,), "pool", item.at)), "without", item.at)
    sizes = [forms.Statistic((counted,), "size", item.at) for counted in (rest, pool)]
    return forms.Compare(tuple(sizes), (Relation.LESS,), item.at)


def _with_inputs(form: Form, inside: set[Variable], inputs: dict[Variable, Form]) -> Form:
    """The form with a variable for each largest part that the turn can work out from the names `inside` it."""
    if inside.isdisjoint(form.reads):
        return form
    if isinstance(form, Read):
        inputs[form.variable] = form
        return form
    if form.rolls or isinstance(form, forms.Items) or not inside.issuperset(form.reads) or _is_clause(form):
        return form.with_parts(lambda part: _with_inputs(part, inside, inputs))
    variable = Variable("input", form.is_pool)
    inputs[variable] = form
    return Read(variable, form.at)


def _is_clause(form: Form) -> bool:
    """Among the options of a choice, a `for` is no pool."""
    return isinstance(form, forms.For | forms.Guard | Let) and form.is_pool


def entry_of(call: forms.Call, arguments: Sequence[Form]) -> tuple[forms.Call, dict[Variable, Form]]:
    """The call with a variable for each argument that differs from state to state, and what those stand for."""
    varying = {
        argument: Variable("axis", written.is_pool)
        for argument, written in zip(arguments, call.arguments)
        if argument.reads
    }
    entry = [
        Read(varying[argument], call.at) if argument.reads else written
        for argument, written in zip(arguments, call.arguments)
    ]
    return forms.Call(call.definition, tuple(entry), call.is_event, call.at), {
        name: form for form, name in varying.items()
    }
