"""Which names a form needs as pools. Of any other pool a state holds only the total, so that fewer states differ."""

from exactdice.language.core import building, forms
from exactdice.language.core.forms import Definition, Form, Variable


class PoolUses:
    """In `def f(p, q) = max(p) + q`, a call such as `f(3d6, 3d6)` has 56 values of p, but only 16 of q."""

    def __init__(self) -> None:
        self.parameters: dict[Definition, frozenset[Variable]] = {}
        self.unsettled: list[Definition] = []

    def needed_by(self, form: Form) -> set[Variable]:
        if not any(variable.is_pool for variable in form.reads):
            return set()
        match form:
            case forms.Read(variable):
                return {variable}
            case forms.Total((forms.Read(),)):
                return set()
            case forms.Let(variable, value, body):
                needed = self.needed_by(body)
                return needed | self.needed_by(value if variable in needed else building.total(value))
            case forms.Call():
                parts = self.arguments(form)
            case _:
                parts = list(form.parts)
        return set().union(*map(self.needed_by, parts))

    def arguments(self, call: forms.Call) -> list[Form]:
        """Each as it is passed: as a pool, or as its total."""
        if not any(argument.is_pool for argument in call.arguments):
            return list(call.arguments)
        needed = self._parameters_of(call.definition)
        pairs = zip(call.definition.body.parameters, call.arguments)
        return [argument if parameter in needed else building.total(argument) for parameter, argument in pairs]

    def _parameters_of(self, definition: Definition) -> frozenset[Variable]:
        """The sets only grow, so definitions that call each other come to a fixed point."""
        if definition in self.parameters:
            return self.parameters[definition]
        self.parameters[definition] = frozenset()
        self.unsettled.append(definition)
        if len(self.unsettled) > 1:
            return frozenset()
        changed = True
        while changed:
            changed = False
            for unsettled in self.unsettled:
                needed = frozenset(self.needed_by(unsettled.body.form))
                changed |= needed != self.parameters[unsettled]
                self.parameters[unsettled] = needed
        self.unsettled = []
        return self.parameters[definition]
