"""A game whose moves roll endless dice that it cannot follow exactly. What is cut off from a roll becomes a failure.

A failure does harm only where its value is used. So a play that meets none has its true result, and at most its chance.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from math import ceil, inf
from typing import Any

from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.ranges import Bound
from exactdice.engine.bounds.cut_rolls import Cutter
from exactdice.engine.bounds.tails import without_tails
from exactdice.engine.games.evaluation.continuations import ExactMoves
from exactdice.engine.games.evaluation.leaves import Leaves
from exactdice.engine.games.evaluation.moves import Ends
from exactdice.engine.games.evaluation.rules import ExactRules
from exactdice.engine.games.graph import Graph, State
from exactdice.engine.games.steps import Part, Walk
from exactdice.engine.lowering.context import Context, Meaning
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.graph import parents_in
from exactdice.engine.terms.recipes import DiceRecipe
from exactdice.engine.terms.terms import Fail, Fresh, Term
from exactdice.errors import EndlessRollError, UndefinedError
from exactdice.language.core.forms import Definition, Form

_CUT_OFF = Fail("this roll was cut off")


def _with_rest(known: Counts) -> Counts:
    rest = known.total - sum(known.ways.values())
    return Counts(known.ways | {_CUT_OFF: rest}, known.total) if rest else known


def _cut_rolls(term: Term, cutter: Cutter) -> Bound:
    """At most so many rolls of a term are cut off."""
    rolls: Bound = 0
    for part in parents_in(term):
        match part:
            case pools.Dice() | pools.Rolled() if isinstance(part.die, Endless):
                rolls += pools.as_pool(cutter.terms[part]).most
            case pools.Exploding():
                rolls += 1
            case pools.Repeat():
                rolls += part.count * _cut_rolls(part.body, cutter)
            case Fresh():
                rolls += _cut_rolls(part.body, cutter)
            case Deferred() if part.recipe.bits or any(isinstance(held, pools.Repeat) for held in part.held):
                return inf
    return rolls


class _CutLeaves(Leaves):
    def __init__(self, context: Context, bits: int) -> None:
        super().__init__(context, None)
        self.bits = bits

    def law_of(self, meaning: Meaning, written: Mapping[int, DiceRecipe], form: Form) -> Law:
        try:
            law = super().law_of(meaning, written, form)
        except EndlessRollError:
            cutter = Cutter(self.bits)
            rolls = _cut_rolls(meaning.term, cutter)
            if rolls == inf:
                raise
            law = super().law_of(meaning._replace(term=cutter.terms[meaning.term]), written, form)
            assert isinstance(law, Counts)
            scale = 4**self.bits
            share = scale - ceil(Fraction(rolls) * cutter.lost * scale)
            if share <= 0:
                raise
            return _with_rest(Counts({value: ways * share for value, ways in law.ways.items()}, law.total * scale))
        return law if isinstance(law, Counts) else _with_rest(without_tails(law, self.bits))


class _CutEnds(Ends):
    """Only the part of an end that was cut off fails."""

    graph: Graph

    def _new(self, law: Law) -> int:
        if not isinstance(law, Counts) or _CUT_OFF not in law.ways or len(law.ways) == 1:
            return super()._new(law)
        ways = dict(law.ways)
        rest = ways.pop(_CUT_OFF)
        known = Counts(ways, law.total - rest)
        (node,) = self.graph.new_nodes(1)
        self.graph.set_chance(node, {super()._new(known): known.total, self.of_value[_CUT_OFF]: rest}, law.total)
        return node


class _CutRules(ExactRules):
    def __init__(self, rules: ExactRules, bits: int) -> None:
        super().__init__(rules.context, rules.entrance_for, None)
        self.ends, self.bits = _CutEnds(self.graph), bits

    def _moves(self, circle: int) -> ExactMoves:
        return ExactMoves(self, self.ends, self.values, _CutLeaves(self.context.within({}), self.bits), circle, [])


class CutWalk(Walk):
    """The walk from a state of a definition, in a graph of its own. Each roll loses about 2**-bits."""

    def __init__(self, rules: ExactRules, definition: Definition, state: State, bits: int) -> None:
        cut = _CutRules(rules, bits)
        super().__init__(cut.graph, cut.of_definition(definition)[state], partial(without_tails, bits=bits))

    def _moves(self, first: Part, *others: Part) -> tuple[list[tuple[Any, list[Part], int]], int]:
        try:
            return super()._moves(first, *others)
        except UndefinedError as error:
            if str(error) != _CUT_OFF.message:
                raise
            return [], 1
