"""Games in a formula. With a fixed set of states and free weights, every chance is a rational function of them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.outcomes import NUMBER, sorts_among
from exactdice.algebra.rationals import Number
from exactdice.engine.games.compiling.code import Style
from exactdice.engine.games.compiling.leaves import Leaf, Values, meaning_of
from exactdice.engine.games.compiling.rules import Rules
from exactdice.engine.games.endings import ways_out
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.graph import Chance, End, Known, Node, Roll, State, Total
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.lowering import Lowered, Lowering
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.scopes import Bits
from exactdice.engine.terms.terms import Const, Term
from exactdice.errors import NoFormulaError
from exactdice.formulas.functions import Expr, number
from exactdice.formulas.inequalities import Region
from exactdice.formulas.summation import Terms, coefficients_in, compared_in, gathered, with_values
from exactdice.formulas.variables import Generated, Variable
from exactdice.language.question import Question
from exactdice.language.syntax import nodes


class Weighed(NamedTuple):
    """The chance of each value of a roll, and the weights that it uses."""

    chances: dict[Any, Expr]
    weights: list[Expr]


Weigh = Callable[[Lowered], Weighed]
_NOT_A_WEIGHT = "a parameter has another part in its game than the weight of a face; give it a value with --set"


class FreeGame(Term):
    free = True

    def __init__(self, bit: int, game: "SolvedGame") -> None:
        self.rolls, self.game = bit, game
        self.sort = sorts_among(game.ends)
        self.whole = self.sort == NUMBER


class SolvedGame(Variable):
    """If its outcomes are not numbers, its symbol stands for their place among the `ends`."""

    def __init__(self, root: State, weights: list[Expr]) -> None:
        self.root, self.symbols = root, [sympy.Dummy("roll")]
        self.nodes = _explored(root)
        self.states = [node for node in self.nodes if isinstance(node, State)]
        # Where a weight is 0 the game has other states, and may not end.
        self.weights = self.divisors = list(dict.fromkeys(weights))
        values = [
            [node.value] if isinstance(node, End) else list(_chances(node)) for node in self.nodes if not node.targets
        ]
        self.ends = list(dict.fromkeys([value for own in values for value in own]))
        self.adds = any(isinstance(node, Total) for node in self.nodes)
        offsets = [node.offset for node in self.nodes if isinstance(node, Total)]
        self.is_counted = all(type(own) is int and own >= 0 for own in (*self.ends, *offsets))
        if len(ways_out([node for node in self.nodes if node.targets])) < sum(
            bool(node.targets) for node in self.nodes
        ):
            raise NoFormulaError("its game may never end")
        if not self.is_counted and (self.adds or any(not isinstance(own, int | tuple) for own in self.ends)):
            raise NoFormulaError("its game has free weights, and results that are negative or not whole")
        self.ideas = ["Each state has one linear equation, and they are solved together with the weights as symbols."]

    def value_of(self, outcome: Any) -> int:
        return outcome if sorts_among(self.ends) == NUMBER else self.ends.index(outcome)

    def generating_function(self, x: Expr) -> Expr:
        unknowns = {state: sympy.Dummy() for state in self.states}

        def of(node: Node, is_own: bool = False) -> Expr:
            if isinstance(node, State) and not is_own:
                return unknowns[node]
            if isinstance(node, End):
                return x ** self.value_of(node.value)
            if isinstance(node, Total):
                return x**node.offset * sympy.Mul(*map(of, node.targets))
            if isinstance(node, Chance):
                return sympy.Add(*(ways * of(target) for ways, target in zip(node.ways, node.targets))) / node.total
            return sympy.Add(*(chance * x ** self.value_of(value) for value, chance in _chances(node).items()))

        limits.spend(len(unknowns) ** 3 * costs.FORMULA_GAME_STEP)
        equations = [sympy.expand(unknown - of(state, True)) for state, unknown in unknowns.items()]
        try:
            matrix, right = sympy.linear_eq_to_matrix(equations, list(unknowns.values()))
        except ValueError:
            raise NoFormulaError("its game has free weights, and adds up several calls") from None
        system = matrix.row_join(right).to_DM(field=True)
        solved, _ = system.rref()
        return sympy.factor(solved.to_Matrix()[self.states.index(self.root), -1])

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,), x = self.symbols, sympy.Dummy("x")
        function = self.generating_function(x)
        if not sympy.denom(function).has(x) or not self.adds:
            found = []
            for monomial, chance in sympy.collect(sympy.expand(sympy.numer(function)), x, evaluate=False).items():
                value = sympy.degree(monomial, x) - sympy.degree(sympy.denom(function), x)
                share = sympy.factor(chance / sympy.denom(function).subs(x, 1))
                found += [(region, expr * share) for region, expr in with_values(terms, {symbol: value})]
            return gathered(found)
        polynomials = {region: coefficients_in(expr, [symbol]) for region, expr in terms.items()}
        if symbol in compared_in(terms) or None in polynomials.values():
            low = min(sympy.Poly(sympy.numer(function), x).monoms())[0]
            return Generated(function, x, low, symbol).averaged(terms, known)
        found = []
        for region, polynomial in polynomials.items():
            for (order,), coefficient in (polynomial or {}).items():
                moment = function
                for _ in range(order):
                    moment = sympy.cancel(x * moment.diff(x))
                found.append((region, coefficient * sympy.factor(moment.subs(x, 1))))
        return gathered(found)


def _chances(node: Node) -> dict[Any, Expr]:
    assert isinstance(node, Known)
    if not isinstance(node.law, Counts):
        raise NoFormulaError("its game has free weights and an endless roll")
    return {value: number(ways) / number(node.law.total) for value, ways in node.law.ways.items()}


def _explored(root: State) -> list[Node]:
    found: list[Node] = [root]
    for node in found:
        if node.undecided:
            raise NoFormulaError("its game has free weights, and a choice or a call that it does more with than add")
        if isinstance(node, Total) and set(node.factors) != {1}:
            raise NoFormulaError("its game has free weights, and subtracts or multiplies a result")
        if isinstance(node, State) and node.pending:
            try:
                node.expand()
            except KeyError:
                raise NoFormulaError(_NOT_A_WEIGHT) from None
        found += [target for target in dict.fromkeys(node.targets) if target not in found]
        if sum([isinstance(own, State) for own in found]) > limits.FORMULA_STATES * limits.factor():
            raise NoFormulaError(f"its game has free weights and more than {limits.FORMULA_STATES} states")
    return found


class _Rules(Rules):
    """Its leaves have expressions for their ways."""

    weigh: Weigh
    weights: list[Expr]

    def leaf(self, *arguments: Any) -> Leaf:
        found = super().leaf(*arguments)
        plainly = found.found.make
        found.found.make = lambda values: self._weighed(found, values) or plainly(values)
        found.rolls.make = lambda values: _as_roll(found.nodes[values])
        return found

    def _weighed(self, leaf: Leaf, values: Values) -> Counts | None:
        lowering = leaf.top.within(dict(zip(leaf.names, map(meaning_of, values))), Bits())
        term, _ = leaf.lower(lowering)
        if not term.free:
            return None
        if isinstance(term, Pool):
            raise NoFormulaError("its game has free weights, and names a pool of such dice")
        chances, weights = self.weigh(Lowered(term, None, lowering.written))
        self.weights += weights
        return Counts(chances, 1)


def _as_roll(node: Known) -> Roll:
    chances = _chances(node)
    return list(chances), list(chances.values()), 1


class Entrance:
    """A game that no free parameter touches is left to the engine."""

    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None, weigh: Weigh) -> None:
        self.question, self.values = question, values
        self.games = Games(question, values, depth, Planner().solve, False)
        self.rules = _Rules(question, values, depth, Planner().solve, lambda _: self)
        self.rules.styles, self.rules.weigh, self.rules.weights = [Style.DIRECT], weigh, []

    def _is_free(self, root: nodes.Node) -> bool:
        roots = [root]
        for own in roots:
            for node in own.walk():
                if isinstance(node, nodes.Parameter) and node.name not in self.values:
                    return True
                if isinstance(node, nodes.Call) and self.question.definitions[node.name] not in roots:
                    roots.append(self.question.definitions[node.name])
        return False

    def entered(self, lowering: Lowering, node: nodes.Call | nodes.Choice, as_value: bool) -> Term:
        if not self._is_free(node):
            return self.games.entrance().entered(lowering, node, as_value)
        if isinstance(node, nodes.Choice):
            raise NoFormulaError("a parameter has a part in a choice")
        arguments = [lowering.value(argument) for argument in node.arguments]
        if any(argument.free for argument in arguments):
            raise NoFormulaError(_NOT_A_WEIGHT)
        known = [argument.value for argument in arguments if isinstance(argument, Const)]
        if len(known) < len(arguments):
            raise NoFormulaError("its game has free weights and starts from a roll; put the roll into a definition")
        root = self.rules.definition(node.name, False).states[tuple(known)]
        _explored(root)
        return FreeGame(lowering.bits.take(1), SolvedGame(root, self.rules.weights))
