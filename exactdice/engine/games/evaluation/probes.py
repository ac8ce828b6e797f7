"""Named dice of which the rest of a rule needs only some values, its *probes*.

`r = 20d6; ... count(r, 1) ... count(r, 6)` needs the joint law of two counts, and not every roll. `r = d6!; ... r > 3
... r > 8` has three cases, although the die has endlessly many.
"""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Form, If, Let, Read, Variable
from exactdice.language.syntax import quoting

Bindings = Sequence[tuple[Variable, Form]]
_Guards = tuple[tuple[Form, bool], ...]  # The events that a place lies behind, each with whether it must hold.


def signature(field: Any, renamed: Sequence[Variable] = ()) -> Hashable:
    """It is equal for forms that are written alike. The `renamed` variables count only by their place."""
    if isinstance(field, Form):
        return type(field), *[signature(getattr(field, name), renamed) for name in field.__match_args__]
    if isinstance(field, Variable) and field in renamed:
        return renamed.index(field), field.is_pool
    if type(field) in (tuple, list):
        return tuple([signature(part, renamed) for part in field])
    return tuple(field.items()) if isinstance(field, dict) else field


def _text_at(source: str, start: int) -> str:
    """The name or the call that starts here, by which a strategy shows its value."""
    masked, _ = quoting.masked(source)
    depth = 0
    for at in range(start, len(masked)):
        depth += (masked[at] in "([{") - (masked[at] in ")]}")
        if depth < 0 or (not depth and masked[at] in " ,;"):
            return source[start:at]
    return source[start:]


class _Search:
    def __init__(self, source: str, bindings: Bindings, outer: Collection[Variable]) -> None:
        self.source, self.bindings = source, bindings
        self.names = {variable for variable, _ in bindings}
        self.visible, self.endless = {*self.names, *outer}, any(value.endless for _, value in bindings)
        self.last_uses: set[Form] = set()  # On the way to each, the dice are read only by `if`s.
        self.probes: dict[Hashable, tuple[Variable, Form]] = {}
        self.needs_every_roll = False

    def _is_known_now(self, form: Form) -> bool:
        return not form.rolls and self.visible.issuperset(form.reads)

    def _is_probe(self, form: Form, in_choice: bool) -> bool:
        if form.is_pool or not self._is_known_now(form):
            return False
        if self.endless or isinstance(form, Read):
            return True  # Endless dice need every bound and comparison around them.
        pools = [part for part in form.parts if part.is_pool and not self.names.isdisjoint(part.reads)]
        if in_choice:
            # A strategy shows it as a part of the state, so it must be as plain as a name.
            return isinstance(form, forms.Operation) and any(isinstance(pool, Read) for pool in pools)
        return bool(pools) or self.names.issuperset(form.reads)

    def rewritten(self, form: Form, guards: _Guards = (), in_choice: bool = False) -> Form:
        if self.names.isdisjoint(form.reads):
            return form
        if self._can_be_rolled_afresh(form, guards):
            return self._afresh(form, guards)
        if self._is_probe(form, in_choice):
            return self._taken(form, guards, in_choice)
        if isinstance(form, Read):
            self.needs_every_roll = True
        if isinstance(form, If) and self.endless and self._is_known_now(form.event):
            event = self.rewritten(form.event, guards, in_choice)
            yes = self.rewritten(form.yes, (*guards, (form.event, True)), in_choice)
            return If(event, yes, self.rewritten(form.no, (*guards, (form.event, False)), in_choice), form.at)
        return form.with_parts(lambda part: self.rewritten(part, guards, in_choice or isinstance(form, forms.Choice)))

    def note_last_uses(self, form: Form) -> None:
        reading = [part for part in form.parts if not self.names.isdisjoint(part.reads)]
        if not form.plays:
            self.last_uses.add(form)
        elif isinstance(form, If) and self._is_known_now(form.event):
            self.note_last_uses(form.yes)
            self.note_last_uses(form.no)
        elif isinstance(form, forms.Sum) and len(reading) == 1:
            self.note_last_uses(*reading)

    def _can_be_rolled_afresh(self, form: Form, guards: _Guards) -> bool:
        return bool(guards) and form in self.last_uses and not form.is_pool and self.visible.issuperset(form.reads)

    def _afresh(self, form: Form, guards: _Guards) -> Form:
        """In `x = d6!; if x > 3 then x else f`, the result is as good as a new `x` among those above 3."""
        never = Constant(0, form.at)
        reached: Form = Constant(1, form.at)
        for event, holds in reversed(guards):
            reached = If(event, reached, never, form.at) if holds else If(event, never, reached, form.at)
        value = building.named(self.bindings, If(reached, form, never, form.at))
        return building.total(forms.Given(value, building.named(self.bindings, reached), form.at))

    def _taken(self, form: Form, guards: _Guards, in_choice: bool) -> Form:
        name = self._name_of(form, in_choice)
        probe, unused = form, Constant(0, form.at)
        for event, holds in reversed(guards):
            # In `if r >= hp then 0 else f(hp - r)`, the difference has few values where it is used.
            probe = If(event, probe, unused, form.at) if holds else If(event, unused, probe, form.at)
        variable, _ = self.probes.setdefault(signature(probe), (Variable(name, False), probe))
        return Read(variable, form.at)

    def _name_of(self, probe: Form, in_choice: bool) -> str:
        match probe:
            case Read(variable) | forms.Total((Read(variable),)):
                return variable.name
        is_plain = isinstance(probe, forms.Statistic | forms.Count | forms.Function)
        return _text_at(self.source, probe.at) if in_choice or is_plain else "value"


def _leading_rolls(let: Let) -> tuple[Bindings, Form]:
    """The first names that are new pools or endless rolls, or follow from those, and the form after them."""
    bindings: dict[Variable, Form] = {}
    rest: Form = let
    while isinstance(rest, Let) and not rest.value.plays:
        value = rest.value
        is_new = value.rolls and (value.is_pool or value.endless) and bindings.keys().isdisjoint(value.reads)
        follows = bool(value.reads) and bindings.keys() >= set(value.reads)
        if not is_new and not follows:
            break
        bindings[rest.variable], rest = value, rest.body
    return list(bindings.items()), rest


def probed(let: Let, source: str, pools_needed: Collection[Variable]) -> Let | None:
    """The same form with one roll for all the probes, if its first names are pools that it needs only to probe."""
    bindings, rest = _leading_rolls(let)
    search = _Search(source, bindings, let.reads)
    if search.endless:
        search.note_last_uses(rest)
    elif search.names.isdisjoint(pools_needed):
        return None
    rest = search.rewritten(rest)
    if search.needs_every_roll or not search.probes:
        return None
    probes = list(search.probes.values())
    if len(probes) == 1:
        [(variable, probe)] = probes
        return Let(variable, building.named(bindings, probe), rest, let.at)
    record = Variable("probes", False)
    members = [
        (variable, forms.Member((Read(record, let.at),), (index, len(probes)), let.at))
        for index, (variable, _) in enumerate(probes)
    ]
    joint = building.named(bindings, building.function("record", [probe for _, probe in probes], let.at))
    return Let(record, joint, building.named(members, rest), let.at)


def is_joint(form: Form) -> bool:
    """Whether it rolls several probes, of which some may fail on a roll that uses only the others."""
    while isinstance(form, Let):
        form = form.body
    return isinstance(form, forms.Function) and form.setting == "record"
