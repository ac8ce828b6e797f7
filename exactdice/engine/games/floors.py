"""A lower bound on the results of a game whose states cannot all be listed, proved by induction on its text.

Suppose that every call gives a whole number of at least the bound. If each body then does so too, the bound holds.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from exactdice.algebra.outcomes import LABEL, NUMBER, TUPLE
from exactdice.engine.games.compiling.rules import Compiled, Defined, Rules
from exactdice.engine.games.graph import State
from exactdice.engine.games.thresholds import Floor
from exactdice.engine.terms.lowering import Lowering
from exactdice.engine.terms.scopes import Bits, Meaning
from exactdice.engine.terms.terms import Const, Extreme, If, Linear, Named, Term, Unknown, difference, linear
from exactdice.errors import DiceError
from exactdice.language.syntax import nodes

_CONSTANT_FLOORS = (1, 0)
# What may be supposed of an argument: that it is whole and not negative, that it is whole, or nothing.
_NATURAL, _WHOLE, _ANYTHING = range(3)
Bound = int | str  # A number, or the name of an argument.


class _Anything(Unknown):
    sort = NUMBER | LABEL | TUPLE


def _least(term: Term) -> Any:
    """A lower bound that looks into branches, where a sum may cancel."""
    if isinstance(term, Linear):
        for factor, arg in term.pairs:
            if isinstance(arg, If | Extreme | Named) and factor > 0 and len(term.args) > 1:
                rest = difference(term, linear([(factor, arg)]))
                branches = [arg.yes, arg.no] if isinstance(arg, If) else arg.args
                lows = [_least(linear([(1, rest), (factor, branch)])) for branch in branches]
                return max(lows) if isinstance(arg, Extreme) and arg.highest else min(lows)
    return term.low


def _grade(term: Term) -> int:
    if not term.whole:
        return _ANYTHING
    return _NATURAL if term.low >= 0 else _WHOLE


class _Induction:
    def __init__(self, rules: Rules, bound: Bound) -> None:
        self.rules, self.bound = rules, bound
        self.grades: dict[str, list[int]] = {}
        self.waiting: list[str] = []

    def meet(self, name: str, arguments: list[Term]) -> None:
        before = self.grades.get(name)
        grades = list(map(_grade, arguments))
        self.grades[name] = grades if before is None else list(map(max, before, grades))
        if self.grades[name] != before:
            self.waiting.append(name)

    def floor_of(self, name: str, arguments: list[Term]) -> Term:
        if isinstance(self.bound, int):
            return Const(self.bound)
        found = dict(zip(self.rules.question.definitions[name].parameters, arguments)).get(self.bound)
        if found is None or not found.whole:
            raise DiceError("the bound is not a whole argument of this definition")
        return found

    def entered(self, lowering: Lowering, node: nodes.Call | nodes.Choice, as_value: bool) -> Term:
        if isinstance(node, nodes.Choice):
            raise DiceError("a choice needs all the states")
        arguments = [lowering.value(argument) for argument in node.arguments]
        self.meet(node.name, arguments)
        more = Unknown(lowering.bits.take(1), 0, inf, True)
        return linear([(1, self.floor_of(node.name, arguments)), (1, more)])

    def holds_for(self, name: str) -> bool:
        definition = self.rules.question.definitions[name]
        shapes, body = self.rules.shapes, self.rules.shapes.definitions[name].body
        # What is lowered late, or as a pool, would slip past the induction.
        late = [own for own in body.walk() if isinstance(own, nodes.For | nodes.Modifier) and shapes.of[own].plays]
        if late or shapes.pool_parameters(name, False):
            return False
        bits = Bits()
        arguments: list[Term] = [
            _Anything(bits.take(1), -inf, inf, False)
            if grade == _ANYTHING
            else Unknown(bits.take(1), 0 if grade == _NATURAL else -inf, inf, True)
            for grade in self.grades[name]
        ]
        lowering = self.rules.top.within(dict(zip(definition.parameters, map(Meaning, arguments))), bits)
        lowering.games = self
        result = lowering.value(body)
        return result.whole and _least(difference(result, self.floor_of(name, arguments))) >= 0

    def holds_from(self, name: str, arguments: list[Term]) -> bool:
        self.meet(name, arguments)
        try:
            while self.waiting:
                if not self.holds_for(self.waiting.pop()):
                    return False
        except DiceError:
            return False
        return True


def _as_floor(bound: Bound) -> Callable[[State], Any]:
    def floor(state: State) -> Any:
        if not isinstance(state.rule, Defined):
            return -inf
        return bound if isinstance(bound, int) else state.arguments[state.rule.names.index(bound)]

    return floor


def proven_floor(root: State) -> Floor | None:
    rule = root.rule
    assert isinstance(rule, Compiled)
    if not isinstance(rule, Defined) or rule.pools:
        return None
    bounds: list[Bound] = [*rule.names, *_CONSTANT_FLOORS]
    for bound in bounds:
        if _Induction(rule.rules, bound).holds_from(rule.title, list(map(Const, root.arguments))):
            return _as_floor(bound)
    return None
