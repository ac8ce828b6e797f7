"""The term of each form. Each written die gets its own roll, and a name is one shared term.

A parameter with a value is a constant, and one without is a `Parameter`. Whatever it sets up then stays `Deferred`,
with a recipe that holds its settings as terms.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.engine.lowering import calls, dice, operations
from exactdice.engine.lowering.context import Context, Entrance, Meaning
from exactdice.engine.terms.deferred import deferred
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.recipes import DiceRecipe
from exactdice.engine.terms.statistic_terms import stat
from exactdice.engine.terms.statistics import SortedRoll
from exactdice.engine.terms.terms import Const, Fail, Parameter, Term, choice, named
from exactdice.engine.terms.totals import Choosing
from exactdice.errors import DiceError
from exactdice.language.core import forms
from exactdice.language.core.forms import Form, Program


class Lowered(NamedTuple):
    body: Term
    given: Term | None
    written: Mapping[int, DiceRecipe]  # By the first bit of their roll.


def lowered(
    program: Program,
    values: Mapping[str, Number],
    depth: int | None,
    law_of: Callable[[Term], Law],
    games: Entrance | None = None,
) -> Lowered:
    """The terms of a question. One that asks for a pool gets its sorted rolls."""
    lowering = Lowering(program, values, depth, law_of, games).with_named_rolls()
    body = lowering.term(program.body)
    if isinstance(body, Pool):
        body = stat(SortedRoll(), body)
    given = lowering.term(program.given) if program.given else None
    return Lowered(body, given, lowering.written)


class Lowering(Context):
    def with_named_rolls(self) -> "Lowering":
        """Roll what the question names before its body."""
        scope = self.scope = dict(self.scope)
        for variable, value in self.program.names:
            scope[variable] = self._bound(value)
        return self

    def _bound(self, value: Form) -> Meaning:
        term, die = self.meaning(value)
        return Meaning(named(term), die)

    def meaning(self, form: Form) -> Meaning:
        """The commonest forms come first."""
        match form:
            case forms.Constant():
                return Meaning(Const(form.value))
            case forms.Operation():
                return operations.applied(self, form, [self.meaning(operand) for operand in form.operands])
            case forms.Read():
                return self.scope[form.variable]
            case forms.Roll():
                return dice.rolled(self, form)
            case forms.Parameter(name):
                return Meaning(Const(self.values[name]) if name in self.values else Parameter(name))
            case forms.If():
                return Meaning(self._either(form))
            case forms.Let():
                return self._with_names(form)
            case forms.Call(definition) if not definition.is_game:
                return calls.called(self, form)
            case forms.Call() | forms.Choice():
                if self.games is None:
                    raise DiceError("this needs plain dice, and not a choice or a definition that calls itself")
                return Meaning(self.games.entered(self, form))
            case forms.For() | forms.Guard():
                from exactdice.engine.lowering import loops  # Most questions have none.

                return Meaning(loops.looped(self, form))
            case forms.Held(meaning):
                return Meaning(*meaning)
            case forms.Mistake(message):
                return Meaning(Fail(message))
        raise AssertionError(f"a {type(form).__name__} has no term")

    def _with_names(self, form: Form) -> Meaning:
        scope = dict(self.scope)
        inner = self.within(scope)
        while isinstance(form, forms.Let):
            scope[form.variable] = inner._bound(form.value)
            form = form.body
        return inner.meaning(form)

    def _either(self, form: forms.If) -> Term:
        event = self.term(form.event)
        if type(event) is Const:
            # The other branch may hold a `for` or a call that is out of reach for these values.
            return self.term(form.yes if event.value else form.no)
        yes, no = self.term(form.yes), self.term(form.no)
        return deferred(Choosing(event), yes, no) if form.is_pool else choice(event, yes, no)
