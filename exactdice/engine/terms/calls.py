"""Definitions. One whose arguments are known is lowered once, and each use is a fresh roll with its law."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import LABEL, NUMBER, TUPLE
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Known, Recipe, deferred
from exactdice.engine.terms.die_arithmetic import as_die
from exactdice.engine.terms.graph import rolls_of
from exactdice.engine.terms.pools import Dice, Pool
from exactdice.engine.terms.scopes import Bits, Meaning
from exactdice.engine.terms.settings import Outcomes
from exactdice.engine.terms.statistics import SortedRoll
from exactdice.engine.terms.stats import stat
from exactdice.engine.terms.terms import Const, Fail, Fresh, Term, named
from exactdice.engine.terms.totals import total_of
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind

if TYPE_CHECKING:
    from exactdice.engine.terms.lowering import Lowering

_ROLLING = (nodes.Dice, nodes.Draw, nodes.Supplied, nodes.Reroll, nodes.Explode, nodes.Repeat, nodes.Choice)


class Outline(NamedTuple):
    """What can be seen of some text without lowering it, with the definitions that it uses written out."""

    size: int
    rolls: bool
    parameters: frozenset[str] = frozenset()


class Outlines:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.known: dict[nodes.Node, Outline] = {}

    def of(self, root: nodes.Node) -> Outline:
        if root not in self.known:
            size, rolls, parameters = 0, False, set[str]()
            for node in root.walk():
                inner = self._of_call(node) if isinstance(node, nodes.Call) else Outline(1, isinstance(node, _ROLLING))
                size, rolls = size + inner.size, rolls or inner.rolls
                parameters.update([node.name] if isinstance(node, nodes.Parameter) else inner.parameters)
            self.known[root] = Outline(size, rolls, frozenset(parameters))
        return self.known[root]

    def _of_call(self, call: nodes.Call) -> Outline:
        if call.name in self.question.games:
            return Outline(1, True, frozenset(self.question.parameters))
        return self.of(self.question.definitions[call.name].body)


def as_settled(term: Term) -> Term:
    """The term whose value says all about an argument."""
    return stat(SortedRoll(), term) if isinstance(term, Pool) else term


def from_settled(like: Meaning, value: Any) -> Meaning:
    return like._replace(term=pools.rolled_as(value) if isinstance(like.term, Pool) else Const(value))


class _Calling(Recipe):
    """A call that waits for the values of its arguments."""

    def __init__(
        self, bit: int, arguments: Sequence[Meaning], value: Callable[[int, list[Meaning]], Term], sorts: int
    ) -> None:
        self.bits, self.arguments, self.value, self.sorts = bit, arguments, value, sorts
        self.settings = tuple([as_settled(argument.term) for argument in arguments])

    def build(self, known: Known, *held: Term) -> Term:
        return self.value(
            self.bits, [from_settled(like, known[own]) for like, own in zip(self.arguments, self.settings)]
        )


class Calls:
    """The definitions of one question, with what has been worked out about them."""

    def __init__(self, lowering: "Lowering") -> None:
        self.top, self.question = lowering, lowering.question
        self.outlines = Outlines(self.question)
        self.bodies: dict[tuple[Any, ...], Meaning] = {}  # By a definition's name and its arguments.
        self.dice: dict[Term, Die | Endless] = {}
        has_tuples = any(
            isinstance(node, nodes.TupleOf | nodes.Pairs | nodes.Supplied)
            for root in (*self.question.roots, *self.question.definitions.values())
            for node in root.walk()
        )
        self.sorts = NUMBER  # Of a call whose body has not been lowered yet.
        if self.question.labels:
            self.sorts |= LABEL
        if has_tuples:
            self.sorts |= TUPLE

    def arguments(self, lowering: "Lowering", call: nodes.Call) -> list[Meaning]:
        meanings = map(lowering.meaning, call.arguments)
        return [meaning._replace(term=named(meaning.term)) for meaning in meanings]

    def meaning(self, lowering: "Lowering", call: nodes.Call, as_value: bool) -> Meaning:
        """If only its value is wanted, a pool stands for its total."""
        if call.name in self.question.games:
            return Meaning(lowering.played(call, as_value))
        arguments = self.arguments(lowering, call)
        outline = self.outlines.of(call)
        body = self.outlines.of(self.question.definitions[call.name].body)
        if not body.rolls:
            return self._body(call.name, arguments)
        known = not any(argument.term.rolls for argument in arguments)
        if self.top.has_free_parameters:
            return self._written_out(lowering, call.name, arguments)
        if known and (as_value or not isinstance(self._body(call.name, arguments).term, Pool)):
            return Meaning(self._fresh(call, lowering.bits.take(1), arguments))
        is_value = as_value or call.kind not in (Kind.POOL, Kind.ANY)
        if is_value and outline.size > costs.MOST_NODES_WRITTEN_OUT and all(own.term.safe for own in arguments):
            recipe = _Calling(lowering.bits.take(1), arguments, lambda *own: self._fresh(call, *own), self.sorts)
            return Meaning(total_of(deferred(recipe), self.question.place(call)))
        return self._written_out(lowering, call.name, arguments)

    def _written_out(self, lowering: "Lowering", name: str, arguments: Sequence[Meaning]) -> Meaning:
        definition = self.question.definitions[name]
        limits.spend(costs.LOWERED_NODE * min(self.outlines.of(definition.body).size, costs.MOST_NODES_WRITTEN_OUT))
        return lowering.within(dict(zip(definition.parameters, arguments))).meaning(definition.body)

    def _body(self, name: str, arguments: Sequence[Meaning]) -> Meaning:
        """A body whose own rolls, if it has any, meet no others."""
        key = name, *[(argument.term, argument.die and argument.die.signature) for argument in arguments]
        if key not in self.bodies:
            # Lowering tells the rolls that a part makes from those that it is handed by their bits, which are higher.
            handed = rolls_of([argument.term for argument in arguments])
            bits = Bits(1 << handed.bit_length())
            self.bodies[key] = self._written_out(self.top.within({}, bits), name, arguments)
        return self.bodies[key]

    def _fresh(self, call: nodes.Call, bit: int, arguments: Sequence[Meaning]) -> Term:
        body = total_of(self._body(call.name, arguments).term, self.question.place(call))
        return Fresh(bit, body) if body.rolls and not isinstance(body, Fail) else body

    def die_of(self, body: Term) -> Die | Endless:
        """The die whose faces are the outcomes of a term that shares no roll with another."""
        body = body.body if isinstance(body, Fresh) else body
        if body not in self.dice:
            self.dice[body] = as_die(self.top.law_of(body))
        return self.dice[body]

    def die_for(self, call: nodes.Call, arguments: Sequence[Meaning]) -> Die | Endless:
        """The die of a definition whose arguments are known."""
        body = self._body(call.name, arguments).term
        if isinstance(body, Dice) and body.count == 1:
            return body.die
        return self.die_of(total_of(body, self.question.place(call)))

    def faces_of(self, lowering: "Lowering", call: nodes.Call, may_wait: bool) -> Outcomes | None:
        """The faces of `3 red`. If they hang on named rolls, they are found only if they `may_wait` for those."""
        first = lowering.bits.next
        if call.name in self.question.games:
            # Its law is found only if a modifier needs it, since a game may have just a mean.
            game = lowering.value(call)
            return Outcomes.found_by(lambda: self.die_of(game)) if may_wait and not game.rolls % first else None
        arguments = self.arguments(lowering, call)
        terms = [argument.term for argument in arguments]
        rolls = rolls_of(terms)
        if any(term.free for term in terms) or (self.top.has_free_parameters and self._uses_free(call)):
            return None
        if not rolls:
            return Outcomes.found_by(lambda: self.die_for(call, arguments))
        if not rolls % first:
            # Dice in the arguments are rolled afresh for each die.
            body = total_of(self._written_out(lowering, call.name, arguments).term, self.question.place(call))
            return Outcomes.found_by(lambda: self.die_of(body))
        if rolls >= first or not may_wait:
            return None
        settled = tuple(map(as_settled, terms))

        def find(known: Known) -> Die | Endless:
            return self.die_for(call, [from_settled(like, known[own]) for like, own in zip(arguments, settled)])

        return Outcomes(settled, find, self.sorts, (call, *settled))

    def _uses_free(self, call: nodes.Call) -> bool:
        return not self.outlines.of(call).parameters <= self.top.values.keys()
