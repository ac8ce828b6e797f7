"""One turn of a game, as an expression: the sum over its moves of each chance times STEP(result, 0).

A result holds CALL(tag, state) for each call, and a state is STATE(definition, *arguments). Where only moments are
wanted, the part R of a result that the turn's own dice add is averaged at once: E[R**k; this move] STEP(the rest, k).
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import sympy

from exactdice.algebra.ranges import compared
from exactdice.algebra.rationals import fraction, int_if_whole
from exactdice.engine.terms import pools
from exactdice.engine.terms.terms import Const, Parameter, Term
from exactdice.errors import NoFormulaError
from exactdice.formulas import requirements
from exactdice.formulas.averaging import Averager
from exactdice.formulas.cases.branches import Branches, event_in_ranges, everywhere, paired, within
from exactdice.formulas.failures import Failures
from exactdice.formulas.inequalities import EVERYWHERE, Region, put, where
from exactdice.formulas.lowering import GameCall, SymbolicLowering, takes_pools
from exactdice.formulas.nesting import OUTCOME, Nesting
from exactdice.formulas.requirements import Requirements
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, IsZero
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered
from exactdice.formulas.splitting import Splitter
from exactdice.language.core.forms import Definition

STEP, CALL, STATE = map(sympy.Function, ("step", "call", "state"))
FAILURE = STEP(sympy.Dummy("failure"), 0)  # The move of a roll that has no value.


class Move(NamedTuple):
    chance: Expr
    result: Expr
    span: tuple[Expr, Expr, Expr] | None = (
        None  # For one move for each value of an index: that, its first and its last.
    )

    @property
    def targets(self) -> list[Expr]:
        return [call.args[1] for call in sympy.ordered(self.result.atoms(CALL))]


def linear_in(expr: Expr, atoms: Sequence[Expr]) -> dict[Expr, Expr] | None:
    """The coefficient of each atom, and under 1 the rest. None unless the expression is linear in them."""
    stand_ins = [sympy.Dummy() for _ in atoms]
    polynomial = coefficients_in(expr.xreplace(dict(zip(atoms, stand_ins))), stand_ins)
    if polynomial is None or any(sum(exponents) > 1 for exponents in polynomial):
        return None
    return {atoms[powers.index(1)] if any(powers) else sympy.S.One: value for powers, value in polynomial.items()}


def outermost(expr: Expr, function: Expr) -> list[Expr]:
    """The uses of a function that stand in no sum, and the sums in which it stands."""
    if expr.func == function or (isinstance(expr, FiniteSum) and expr.has(function)):
        return [expr]
    return list(dict.fromkeys(part for arg in expr.args for part in outermost(arg, function)))


def moves_in(turn: Expr) -> list[Move]:
    """Those whose chance is not 0."""
    moves = []
    for atom, chance in (linear_in(turn, outermost(turn, STEP)) or {}).items():
        if isinstance(atom, FiniteSum):
            if len(atom.limits) > 1 or atom.function.has(FiniteSum):
                raise NoFormulaError("one turn of its game depends on several rolls whose sizes are free")
            moves += [Move(chance * move.chance, move.result, atom.limits[0]) for move in moves_in(atom.function)]
        elif atom != 1 and atom.args[1] == 0 and (chance := sympy.factor(chance)) != 0:
            moves.append(Move(chance, atom.args[0]))
    return moves


class _TurnSplitter(Splitter):
    """A call within the game's own circle stays a call."""

    turns: "Turns"
    events: list[Expr]

    def _among(self, item: Branches, choices: frozenset[Any]) -> Branches:
        if any(value.has(CALL) for _, value in item) and any(isinstance(choice, tuple) for choice in choices):
            raise NoFormulaError("its game tests the result of a call; hand the state to the call as an argument")
        return super()._among(item, choices)

    def _of_game(self, term: GameCall) -> Branches:
        definition = term.call.definition
        if not definition.traits.circle & self.turns.definitions[0].traits.circle:
            return super()._of_game(term)
        states = everywhere(STATE(self.turns.number_of(definition)))
        for is_pool, argument in zip(takes_pools(definition), term.args):
            values = self.outcomes(argument) if is_pool else self.branches(argument)
            states = paired(states, values, lambda state, value: everywhere(STATE(*state.args, value)))
        if any(state.has(CALL) for _, state in states):
            raise NoFormulaError("its game hands the result of one call to another")
        calls = [(region, CALL(term.rolls.bit_length(), state)) for region, state in states]
        self.events += [call for _, call in calls if term.call.is_event]
        return calls


class Turns:
    """The turns of one game. `needs` gathers what their dice need of the parameters, in whichever state."""

    def __init__(self, lowering: SymbolicLowering, nesting: Nesting, definition: Definition, order: int) -> None:
        self.lowering, self.nesting, self.definitions, self.order = lowering, nesting, [definition], order
        self.needs = requirements.joined([])
        self._known: dict[Expr, Terms] = {}

    def number_of(self, definition: Definition) -> int:
        for number, other in enumerate(self.definitions):
            if (other.name, takes_pools(other)) == (definition.name, takes_pools(definition)):
                return number
        self.definitions.append(definition)
        return len(self.definitions) - 1

    def at(self, state: Expr, size: Expr | None = None) -> Terms:
        """`size` is the symbol in the state that stands for any whole number."""
        if state not in self._known:
            self._known[state] = self._averaged(self._split(state), size)
        return self._known[state]

    def _split(self, state: Expr) -> tuple[_TurnSplitter, Term]:
        number, *arguments = state.args
        definition = self.definitions[number]
        standing = {f"argument {place}": argument for place, argument in enumerate(arguments)}
        terms: list[Term] = []
        for is_pool, (name, argument) in zip(takes_pools(definition), standing.items()):
            if argument.func == OUTCOME:
                outcome = self.nesting.outcome_of(argument)
                terms.append(pools.rolled_as(outcome) if is_pool else Const(outcome))
            elif argument.is_Rational:
                terms.append(Const(int_if_whole(fraction(argument.p, argument.q))))
            else:
                terms.append(Parameter(name))
        body, _, written = self.lowering.of_game(definition, terms)
        splitter = _TurnSplitter([body], written, False, self.nesting, standing)
        splitter.turns, splitter.events = self, []
        return splitter, body

    def _averaged(self, split: tuple[_TurnSplitter, Term], size: Expr | None) -> Terms:
        splitter, body = split
        branches = list(_without_tested_calls(splitter.branches(body), splitter.events))
        steps = gathered((region, self._step(result, splitter.roll_symbols)) for region, result in branches)
        if any(atom.has(CALL) for region in steps for item in region for atom, _ in item.terms):
            raise NoFormulaError("its game compares the result of a call, or takes the higher or lower of it")
        needs = requirements.of_rolls(splitter)
        whole = needs.whole | compared_in(steps) | splitter.roll_symbols
        failures = [*Failures(splitter, whole).of(body), *_impossible_rolls(splitter, steps, size)]
        # All the weights of a game are above 0, so they do not add up to 0.
        totals = [sympy.Add(*source.written_weights) for source in splitter.sources.values() if source.written_weights]
        nothing = {IsZero(total): 0 for total in totals if total.free_symbols - {size}}
        failures = [(region, sympy.S(chance.xreplace(nothing))) for region, chance in failures]
        terms = gathered([*steps.items(), *[(region, chance * FAILURE) for region, chance in failures]])
        turn = Averager(splitter, where(EVERYWHERE, *_free_of(needs.sizes, size)) or EVERYWHERE).expectation(terms)
        needs = requirements.of_rolls(splitter)
        counted = [*sympy.ordered((needs.whole | compared_in(turn)) - splitter.roll_symbols - {size})]
        own = Requirements(*[_free_of(kind, size) for kind in needs])
        self.needs = requirements.joined([self.needs, own, Requirements([], counted, [], [], [])])
        return turn

    def _step(self, result: Expr, rolls: set[Expr]) -> Expr:
        parts = sympy.Add.make_args(result)
        added = sympy.Add(*[part for part in parts if part.free_symbols & rolls and not part.has(CALL)])
        if not self.order or added == 0:
            return STEP(result, 0)
        return sum(added**power * STEP(result - added, power) for power in range(self.order + 1))


def _free_of(exprs: Sequence[Expr], size: Expr | None) -> list[Expr]:
    return [expr for expr in exprs if size not in expr.free_symbols]


def _without_tested_calls(branches: Branches, events: Sequence[Expr]) -> Iterator[tuple[Region | None, Expr]]:
    """`if e then a else b` has the mean of e a + (1 - e) b. Only the mean is asked of a game that gives 1 or 0."""
    for region, result in branches:
        tested = [call for call in dict.fromkeys(events) if any(item.expr.has(call) for item in region)]
        for values in product((0, 1), repeat=len(tested)):
            chosen = dict(zip(tested, map(sympy.Integer, values)))
            weight = sympy.Mul(*[call if value else 1 - call for call, value in chosen.items()])
            if (rest := put(region, chosen)) is not None:
                yield rest, sympy.expand(weight * result.xreplace(chosen)) if tested else result


def _impossible_rolls(splitter: Splitter, steps: Terms, size: Expr | None) -> Iterator[tuple[Region, Expr]]:
    """Where the state asks for a roll that cannot be made, such as d(j) at j = 0."""
    rolls = [(requirements.of_roll(source), set(source.measures)) for source in splitter.sources.values()]
    rolls += [(requirements.of_roll(variable), set(variable.symbols)) for variable in splitter.variables.values()]
    for needs, symbols in rolls:
        bounded = [*needs.sizes, *needs.weights]
        tests = [(expr, "<") for expr in bounded] + [(expr, "==") for expr in needs.divisors]
        for (expr, sign), (region, step) in product(tests, steps.items()):
            if size in expr.free_symbols and symbols & (step.free_symbols | compared_in({region: step})):
                before = frozenset(item for item in region if item.symbols.isdisjoint(splitter.roll_symbols))
                unmet = within(before, event_in_ranges(everywhere(expr), compared(sign, 0)))
                yield from ((part, holds) for part, holds in unmet if holds)
