"""Definitions that are no games. One whose arguments are known is lowered once, and each use is a fresh roll."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless
from exactdice.engine.lowering.context import Bits, Context, Meaning
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Known, Recipe, deferred
from exactdice.engine.terms.graph import rolls_of
from exactdice.engine.terms.pools import Dice, Pool
from exactdice.engine.terms.settings import Outcomes
from exactdice.engine.terms.statistic_terms import stat
from exactdice.engine.terms.statistics import SortedRoll
from exactdice.engine.terms.terms import Const, Fail, Fresh, Term, named
from exactdice.engine.terms.totals import total_of
from exactdice.language.core.forms import Call, Definition

_MOST_NODES_WRITTEN_OUT = 400  # A larger definition waits for the values of its rolled arguments.


def as_settled(term: Term) -> Term:
    """The term whose value says all about an argument."""
    return stat(SortedRoll(), term) if isinstance(term, Pool) else term


def _from_settled(like: Meaning, value: Any) -> Meaning:
    return like._replace(term=pools.rolled_as(value) if isinstance(like.term, Pool) else Const(value))


class _Calling(Recipe):
    """A call that waits for the values of its arguments."""

    def __init__(
        self, bit: int, arguments: Sequence[Meaning], value: Callable[[int, list[Meaning]], Term], sorts: int
    ) -> None:
        self.bits, self.arguments, self.value, self.sorts = bit, arguments, value, sorts
        self.settings = tuple([as_settled(argument.term) for argument in arguments])

    def build(self, known: Known, *held: Term) -> Term:
        values = [known[setting] for setting in self.settings]
        return self.value(self.bits, list(map(_from_settled, self.arguments, values)))


def _arguments(context: Context, call: Call) -> list[Meaning]:
    return [Meaning(named(term), die) for term, die in map(context.meaning, call.arguments)]


def called(context: Context, call: Call) -> Meaning:
    definition, arguments = call.definition, _arguments(context, call)
    if not definition.body.form.rolls:
        return _body(context, definition, arguments)
    if context.has_free_parameters or call.is_pool:
        return _written_out(context, definition, arguments)
    if not any(argument.term.rolls for argument in arguments):
        return Meaning(_fresh(context, definition, context.bits.take(1), arguments))
    if call.size > _MOST_NODES_WRITTEN_OUT and all(argument.term.safe for argument in arguments):
        recipe = _Calling(context.bits.take(1), arguments, partial(_fresh, context, definition), context.program.sorts)
        return Meaning(total_of(deferred(recipe), context.place(call)))
    return _written_out(context, definition, arguments)


def _written_out(context: Context, definition: Definition, arguments: Sequence[Meaning]) -> Meaning:
    parameters, body = definition.body
    limits.spend(costs.LOWERED_NODE * min(body.size, _MOST_NODES_WRITTEN_OUT))
    return context.within(dict(zip(parameters, arguments))).meaning(body)


def _body(context: Context, definition: Definition, arguments: Sequence[Meaning]) -> Meaning:
    """A body whose own rolls, if it has any, meet no others."""
    key = definition, *[(argument.term, argument.die and argument.die.signature) for argument in arguments]
    if key not in context.bodies:
        # Lowering tells the rolls that a part makes from those that it is handed by their bits, which are higher.
        handed = rolls_of([argument.term for argument in arguments])
        context.bodies[key] = _written_out(context.within({}, Bits(1 << handed.bit_length())), definition, arguments)
    return context.bodies[key]


def _fresh(context: Context, definition: Definition, bit: int, arguments: Sequence[Meaning]) -> Term:
    body = _body(context, definition, arguments).term
    return Fresh(bit, body) if body.rolls and not isinstance(body, Fail) else body


def _die_for(context: Context, call: Call, arguments: Sequence[Meaning]) -> Die | Endless:
    """The die of a definition whose arguments are known."""
    body = _body(context, call.definition, arguments).term
    if isinstance(body, Dice) and body.count == 1:
        return body.die
    return context.die_of(total_of(body, context.place(call)))


def faces_of(context: Context, call: Call, may_wait: bool) -> Outcomes | None:
    """The faces of `3 red`. If they hang on named rolls, they are found only if they `may_wait` for those."""
    first = context.bits.next
    if call.definition.is_game:
        # Its law is found only if a modifier needs it, since a game may have just a mean.
        game = context.term(call)
        return Outcomes.computed_by(lambda: context.die_of(game)) if may_wait and not game.rolls % first else None
    arguments = _arguments(context, call)
    terms = [argument.term for argument in arguments]
    rolls = rolls_of(terms)
    if any(term.free for term in terms) or not call.parameters <= context.values.keys():
        return None
    if not rolls:
        return Outcomes.computed_by(lambda: _die_for(context, call, arguments))
    if not rolls % first:
        # Dice in the arguments are rolled afresh for each die.
        body = total_of(_written_out(context, call.definition, arguments).term, context.place(call))
        return Outcomes.computed_by(lambda: context.die_of(body))
    if rolls >= first or not may_wait:
        return None
    settled = tuple(map(as_settled, terms))

    def find(known: Known) -> Die | Endless:
        return _die_for(context, call, [_from_settled(like, known[term]) for like, term in zip(arguments, settled)])

    return Outcomes(settled, find, context.program.sorts, (call, *settled))
