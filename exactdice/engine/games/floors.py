"""A lower bound on the results of a game whose states cannot all be listed, proved by induction on its rules.

Suppose that every call gives a whole number of at least the bound. If each body then does so too, the bound holds.
For `def run(t) = if d6 == 1 then t else run(t + 1)` the bound is t, since t + 1 is no less.
"""

from math import inf
from typing import Any

from exactdice.algebra.outcomes import LABEL, NUMBER, TUPLE
from exactdice.engine.games.evaluation.columns import tidy
from exactdice.engine.games.evaluation.rules import DefinitionRule, ExactRules
from exactdice.engine.games.thresholds import Floor
from exactdice.engine.lowering.context import Bits, Context, Meaning
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.terms import Const, Extreme, Fail, If, Linear, Named, Term, Unknown, difference, linear
from exactdice.errors import DiceError
from exactdice.language.core import forms
from exactdice.language.core.forms import Definition

_CONSTANT_FLOORS = (1, 0)
# What may be supposed of an argument: that it is whole and not negative, that it is whole, or nothing.
_NATURAL, _WHOLE, _ANYTHING = range(3)
Bound = int | str  # A number, or the name of an argument.


class _Anything(Unknown):
    sort = NUMBER | LABEL | TUPLE


def _least(term: Term) -> Any:
    """A lower bound that looks into branches, where a sum may cancel."""
    if not isinstance(term, Linear) or len(term.args) == 1:
        return term.low
    for factor, summand in term.pairs:
        if isinstance(summand, If | Extreme | Named) and factor > 0:
            rest = difference(term, linear([(factor, summand)]))
            branches = [summand.yes, summand.no] if isinstance(summand, If) else summand.args
            lows = [_least(linear([(1, rest), (factor, branch)])) for branch in branches]
            return max(lows) if isinstance(summand, Extreme) and summand.highest else min(lows)
    return term.low


def _grade(term: Term) -> int:
    if not term.whole:
        return _ANYTHING
    return _NATURAL if term.low >= 0 else _WHOLE


def _supposed(grade: int, bit: int) -> Term:
    if grade == _ANYTHING:
        return _Anything(bit, -inf, inf, False)
    return Unknown(bit, 0 if grade == _NATURAL else -inf, inf, True)


def _names_of(definition: Definition) -> list[str]:
    return [parameter.name for parameter in definition.body.parameters]


class _Induction:
    def __init__(self, rules: ExactRules, bound: Bound) -> None:
        self.rules, self.bound = rules, bound
        self.grades: dict[Definition, list[int]] = {}
        self.waiting: list[Definition] = []

    def meet(self, definition: Definition, arguments: list[Term]) -> None:
        before = self.grades.get(definition)
        grades = list(map(_grade, arguments))
        self.grades[definition] = grades if before is None else list(map(max, before, grades))
        if self.grades[definition] != before:
            self.waiting.append(definition)

    def floor_of(self, definition: Definition, arguments: list[Term]) -> Term:
        if isinstance(self.bound, int):
            return Const(self.bound)
        argument = dict(zip(_names_of(definition), arguments)).get(self.bound)
        if argument is None or not argument.whole:
            raise DiceError("the bound is not a whole argument of this definition")
        return argument

    def entered(self, lowering: Context, game: forms.Call | forms.Choice) -> Term:
        if isinstance(game, forms.Choice) or game.is_pool:
            raise DiceError("a choice or a pool needs all the states")
        arguments = list(map(lowering.term, self.rules.values.pool_uses.arguments(game)))
        if any(isinstance(argument, Pool) for argument in arguments):
            raise DiceError("nothing is supposed of a pool")
        self.meet(game.definition, arguments)
        more = Unknown(lowering.bits.take(1), 0, inf, True)
        return linear([(1, self.floor_of(game.definition, arguments)), (1, more)])

    def holds_for(self, definition: Definition) -> bool:
        parameters, body = definition.body
        # What is lowered late, or as a die, would slip past the induction.
        if any(isinstance(form, forms.For | forms.RollAgain) and form.plays for form in body.walk()):
            return False
        bits = Bits()
        arguments = [_supposed(grade, bits.take(1)) for grade in self.grades[definition]]
        lowering = self.rules.context.within(dict(zip(parameters, map(Meaning, arguments))), bits)
        lowering.games = self
        result = lowering.term(body)
        return result.whole and _least(difference(result, self.floor_of(definition, arguments))) >= 0

    def holds_from(self, definition: Definition, arguments: list[Term]) -> bool:
        self.meet(definition, arguments)
        try:
            while self.waiting:
                if not self.holds_for(self.waiting.pop()):
                    return False
        except DiceError:
            return False
        return True


def proven_floor(rules: ExactRules, root: int) -> Floor | None:
    graph = rules.graph
    rule, state = graph.rules[root], graph.states[root]
    if not isinstance(rule, DefinitionRule) or any(isinstance(value, KnownPool | Fail) for value in state):
        return None
    for bound in [*_names_of(rule.definition), *_CONSTANT_FLOORS]:
        assert isinstance(bound, int | str)
        if _Induction(rules, bound).holds_from(rule.definition, list(map(Const, state))):
            return _as_floor(rules, bound)
    return None


def _as_floor(rules: ExactRules, bound: Bound) -> Floor:
    def floor(node: int) -> Any:
        if isinstance(bound, int):
            return bound
        rule = rules.graph.rules[node]
        if not isinstance(rule, DefinitionRule):
            return -inf
        return tidy(rules.graph.states[node][_names_of(rule.definition).index(bound)])

    return floor
