"""Games in a formula. With a fixed set of states and free weights, every chance is a rational function of them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.outcomes import NUMBER, sorts_among
from exactdice.algebra.rationals import Number
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.evaluation.rules import ExactRules
from exactdice.engine.games.graph import CHOICE, END, FAILED, SUM, Graph
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.generating import equations_of
from exactdice.engine.lowering.context import Context
from exactdice.engine.lowering.expressions import Lowered, Lowering
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.played import explored
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.recipes import DiceRecipe
from exactdice.engine.terms.terms import Const, Term
from exactdice.errors import NoFormulaError, UndefinedError
from exactdice.formulas.families.rational_series import SeriesVariable
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered, with_values
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Program

_SECONDS_PER_ELIMINATION_STEP = 2e-4  # Solving the equations takes the cube of the number of states.


class SymbolicChances(NamedTuple):
    """The chance of each value of a roll, and the weights that it uses."""

    chances: dict[Any, Expr]
    weights: list[Expr]


ChancesOfRoll = Callable[[Lowered], SymbolicChances]
_NOT_A_WEIGHT = "a parameter has another part in its game than the weight of a face; give it a value with --set"


class FreeGame(Term):
    """The term that stands for the result of a game with free weights."""

    free = True

    def __init__(self, bit: int, game: "SolvedGame") -> None:
        self.rolls, self.game = bit, game
        self.sort = sorts_among(game.ends)
        self.whole = self.sort == NUMBER


class _SymbolicWeights:
    """Generating functions as expressions in x and the free weights."""

    zero, one = sympy.Integer(0), sympy.Integer(1)

    def __init__(self, game: "SolvedGame", x: Expr) -> None:
        self.game, self.x = game, x

    def known(self, node: int) -> Expr:
        graph, x = self.game.graph, self.x
        if graph.kinds[node] == END:
            chances = _chances(graph, node)
            return sympy.Add(*[chance * x ** self.game.value_of(value) for value, chance in chances.items()])
        ends = [target for target in graph.targets_of(node) if graph.kinds[target] == END]
        return x ** graph.offsets[node] * sympy.Mul(*map(self.known, ends))

    def share(self, weight: Expr, ways: Any, total: Any) -> Expr:
        return weight * _expression(ways) / _expression(total)


class SolvedGame(RandomVariable):
    """The result of a Markov chain whose transition chances are expressions.

    If its outcomes are not numbers, its symbol stands for their place among the `ends`.
    """

    def __init__(self, graph: Graph, root: int, weights: list[Expr]) -> None:
        self.graph, self.root, self.symbols = graph, root, [sympy.Dummy("roll")]
        nodes = _reachable_nodes(graph, root)
        self.inside = [node for node in nodes if graph.kinds[node] != END]
        # Where a weight is 0 the game has other states, and may not end.
        self.weights = self.divisors = list(dict.fromkeys(weights))
        outcomes = [outcome for node in nodes if graph.kinds[node] == END for outcome in _chances(graph, node)]
        self.ends = list(dict.fromkeys(outcomes))
        offsets = [graph.offsets[node] for node in loops.sums_in(graph, self.inside)]
        self.adds = bool(offsets)
        is_natural = all(type(value) is int and value >= 0 for value in (*self.ends, *offsets))
        if len(loops.ways_out(graph, self.inside)) < len(self.inside):
            raise NoFormulaError("its game may never end")
        if not is_natural and (self.adds or any(not isinstance(end, int | tuple) for end in self.ends)):
            raise NoFormulaError("its game has free weights, and results that are negative or not whole")
        self.ideas = ["Each state has one linear equation, and they are solved together with the weights as symbols."]

    def value_of(self, outcome: Any) -> int:
        return outcome if sorts_among(self.ends) == NUMBER else self.ends.index(outcome)

    def generating_function(self, x: Expr) -> Expr:
        """The sum of P(result = k) x**k. Each state has one linear equation in the functions of the states."""
        graph = self.graph
        if loops.branches(graph, self.inside):
            raise NoFormulaError("its game has free weights, and adds up several calls")
        states = [node for node in self.inside if graph.is_named(node)]
        limits.spend(len(states) ** 3 * _SECONDS_PER_ELIMINATION_STEP)
        rows = []
        for place, (row, constant) in enumerate(
            equations_of(graph, states, set(self.inside), _SymbolicWeights(self, x))
        ):
            coefficients = [int(used == place) - row.get(used, 0) for used in range(len(states))]
            rows.append([sympy.expand(entry) for entry in (*coefficients, constant)])
        solved, _ = sympy.Matrix(rows).to_DM(field=True).rref()
        return sympy.factor(solved.to_Matrix()[states.index(self.root), -1])

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,) = self.symbols
        x = sympy.Dummy("x")
        function = self.generating_function(x)
        numerator, denominator = sympy.fraction(function)
        averaged = []
        if not denominator.has(x) or not self.adds:
            # There are finitely many results, and each is one term of the function.
            for monomial, chance in sympy.collect(sympy.expand(numerator), x, evaluate=False).items():
                value = sympy.degree(monomial, x) - sympy.degree(denominator, x)
                share = sympy.factor(chance / denominator.subs(x, 1))
                averaged += [(region, expr * share) for region, expr in with_values(terms, {symbol: value})]
            return gathered(averaged)
        polynomials = {region: coefficients_in(expr, [symbol]) for region, expr in terms.items()}
        if symbol in compared_in(terms) or None in polynomials.values():
            (low,) = min(sympy.Poly(numerator, x).monoms())
            return SeriesVariable(function, x, low, symbol).averaged(terms, known)
        # E[X**k] is the function at x = 1, after x d/dx has been applied k times.
        for region, polynomial in polynomials.items():
            for (order,), coefficient in (polynomial or {}).items():
                moment = function
                for _ in range(order):
                    moment = sympy.cancel(x * moment.diff(x))
                averaged.append((region, coefficient * sympy.factor(moment.subs(x, 1))))
        return gathered(averaged)


def _expression(ways: Any) -> Expr:
    return ways if isinstance(ways, sympy.Expr) else number(ways)


def _chances(graph: Graph, end: int) -> dict[Any, Expr]:
    law = graph.laws[end]
    if not isinstance(law, Counts):
        raise NoFormulaError("its game has free weights and an endless roll")
    return {value: _expression(ways) / _expression(law.total) for value, ways in law.ways.items()}


def _reachable_nodes(graph: Graph, root: int) -> list[int]:
    nodes = [root]
    for node in nodes:
        graph.expand(node)
        if graph.kinds[node] == FAILED:
            raise UndefinedError(graph.failures[node].message)
        if graph.kinds[node] >= CHOICE:
            raise NoFormulaError("its game has free weights, and a choice or a call that it does more with than add")
        if graph.kinds[node] == SUM and any(factor != 1 for _, factor in graph.moves_of(node)):
            raise NoFormulaError("its game has free weights, and subtracts or multiplies a result")
        nodes += [target for target in dict.fromkeys(graph.targets_of(node)) if target not in nodes]
        if sum(map(graph.is_named, nodes)) > limits.FORMULA_STATES * limits.factor():
            raise NoFormulaError(f"its game has free weights and more than {limits.FORMULA_STATES} states")
    return nodes


class SymbolicEntrance:
    """A game that no free parameter touches is left to the engine. In any other, the ways of a roll are expressions."""

    def __init__(
        self, program: Program, values: Mapping[str, Number], depth: int | None, chances_of_roll: ChancesOfRoll
    ) -> None:
        self.values, self.chances_of_roll = values, chances_of_roll
        self.weights: list[Expr] = []
        self.games = Games(program, values, depth, Planner().solve)
        self.rules = ExactRules(Lowering(program, values, depth, Planner().solve), lambda *_: self, self._law_of)

    def _law_of(self, term: Term, written: Mapping[int, DiceRecipe]) -> Counts:
        if not term.rolls:
            raise NoFormulaError(_NOT_A_WEIGHT)
        if isinstance(term, Pool):
            raise NoFormulaError("its game has free weights, and names a pool of such dice")
        chances, weights = self.chances_of_roll(Lowered(term, None, written))
        self.weights += weights
        return Counts(chances, 1)

    def entered(self, lowering: Context, game: forms.Call | forms.Choice) -> Term:
        if game.parameters <= self.values.keys():
            return explored(self.games.entrance.entered(lowering, game))
        if isinstance(game, forms.Choice):
            raise NoFormulaError("a parameter has a part in a choice")
        arguments = [lowering.term(building.total(argument)) for argument in game.arguments]
        if any(argument.free for argument in arguments):
            raise NoFormulaError(_NOT_A_WEIGHT)
        known = [argument.value for argument in arguments if isinstance(argument, Const)]
        if len(known) < len(arguments) or game.is_pool:
            raise NoFormulaError("its game has free weights and starts from a roll; put the roll into a definition")
        root = self.rules.of_definition(game.definition)[tuple(known)]
        return FreeGame(lowering.bits.take(1), SolvedGame(self.rules.graph, root, self.weights))
