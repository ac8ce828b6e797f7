"""The result of a game with free parameters, as a random variable of the question around it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain
from typing import NamedTuple

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches
from exactdice.formulas.cases.pieces import agree
from exactdice.formulas.families.mass_functions import MassFunction, expectation_over
from exactdice.formulas.families.rational_series import SeriesVariable
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.games import payoffs
from exactdice.formulas.games.ending import Chances, check_that_it_ends
from exactdice.formulas.games.equations import Equations, Payoff
from exactdice.formulas.games.moves import CALL, STATE, Turns, linear_in, moves_in, outermost
from exactdice.formulas.games.states import States
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, ordered, possible, solved, where
from exactdice.formulas.lowering import SymbolicLowering
from exactdice.formulas.nesting import OUTCOME, Nesting
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, IsZero
from exactdice.formulas.simplifying.signs import divisors_in, may_be_zero
from exactdice.formulas.simplifying.special import SeriesTerm
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered, with_values
from exactdice.language.core import forms

WORTH = sympy.Function("worth")  # What the question makes of a result.
_ONE = sympy.S.One

Solve = Callable[[Mapping[Expr, Expr]], list[Equations]]  # With some parameters fixed.


class Solved(NamedTuple):
    """For the working: the quantity, as "mean", "chance", "series" or "central moment 2", and its equations."""

    quantity: str
    equations: Equations


class SolvedGame(RandomVariable):
    """If its results are not all numbers, its symbol stands for their place among the `ends`."""

    is_game = True
    is_asked_a_chance = False

    def __init__(
        self, lowering: SymbolicLowering, nesting: Nesting, call: forms.Call, arguments: Sequence[Expr]
    ) -> None:
        self.lowering, self.nesting, self.call, self.start = lowering, nesting, call, STATE(0, *arguments)
        self.symbols, self.subject, self.ideas = [sympy.Dummy("roll")], f"the game {call.definition.name}", []
        self.sizes, self.integers, self.weights, self.divisors = [], [], [], []
        self.solved: dict[object, Solved] = {}
        self._chances: dict[int, Chances] = {}
        self._moments: dict[int, list[Terms]] = {}
        self.ends: list[Expr] | None = None

    def as_outcomes(self) -> Branches:
        self.ends, (symbol,) = self._ends(), self.symbols
        if not self._only_passes_results_on() or any(end.free_symbols for end in self.ends):
            raise NoFormulaError("its game builds labels or tuples from the results of its calls, or from its state")
        return [
            (where(EVERYWHERE, symbol - place, place - symbol) or EVERYWHERE, end)
            for place, end in enumerate(self.ends)
        ]

    def _candidates(self, turns: Turns) -> Iterator[States]:
        """With each argument that is a number as the size, and with none. The likelier come first."""
        taken = {*self.lowering.program.parameters, *map(str, self.start.free_symbols)}
        variables, sized = self.call.definition.body.parameters, []
        for place, (variable, argument) in enumerate(zip(variables, self.start.args[1:]), 1):
            name = next(
                name for name in [variable.name, *"jimxy", f"{variable.name}_1", "the size"] if name not in taken
            )
            if not argument.has(OUTCOME) and (argument.is_Integer or argument.free_symbols):
                sized.append(States(turns, self.start, place, sympy.Symbol(name)))
        sized.sort(key=lambda states: not self.start.args[states.place].free_symbols)
        finite = States(turns, self.start, None, sympy.Dummy())
        yield from [*sized, finite] if self.start.free_symbols else [finite, *sized]

    def _explored(self, order: int) -> Chances:
        """The first way to describe the states, unless it leaves a parameter no usual value and a later one does."""
        if order not in self._chances:
            ways = self._ways(order)
            first = next(ways)
            self._chances[order] = first
            with suppress(NoFormulaError):
                self._chances[order] = next((way for way in chain([first], ways) if way.states.is_usual()), first)
        return self._chances[order]

    def _ways(self, order: int) -> Iterator[Chances]:
        """After the last, the most telling refusal is raised."""
        refusals = [(False, NoFormulaError("no states of its game move alike"))]
        for blank in self._candidates(Turns(self.lowering, self.nesting, self.call.definition, order)):
            blank.turns = Turns(self.lowering, self.nesting, self.call.definition, order)
            try:
                stretches = list(blank.stretches()) if blank.place else [None]
            except NoFormulaError as refusal:
                refusals.insert(-1, (bool(blank.place), refusal))
                continue
            for stretch in stretches:
                try:
                    states = blank.on(*stretch) if stretch else blank.with_start()
                    check_that_it_ends(chances := Chances(states))
                except NoFormulaError as refusal:
                    refusals.insert(-1, (bool(blank.place), refusal))
                else:
                    yield chances
        raise max(refusals, key=lambda pair: pair[0])[1]

    def _results(self) -> list[Expr]:
        states = self._explored(0).states
        turns = [*states.inside.values(), *states.apart.values(), *[turn for _, turn in states.beyond.values()]]
        return list(dict.fromkeys(move.result for turn in turns for move in moves_in(turn)))

    def _ends(self) -> list[Expr]:
        return [result for result in self._results() if not result.has(CALL)]

    def _only_passes_results_on(self) -> bool:
        return all(result.func == CALL or not result.has(CALL) for result in self._results())

    def _by_case(self, chances: Chances, solve: Solve, fixing: Mapping[Expr, Expr]) -> list[tuple[Region, list[Terms]]]:
        """Where the general solution divides by 0, as for a fair coin, the equations are solved anew."""
        solutions = solve(fixing)
        known, needs = chances.states.known, chances.states.turns.needs
        general = sympy.Tuple(*[value for one in solutions for value in one.general.values.values()])
        weights = [weight.xreplace(fixing) for weight in needs.weights]
        risks = [risk for risk in divisors_in(general) if not any(symbol.is_Dummy for symbol in risk.free_symbols)]
        region, cases = EVERYWHERE, []
        for risk in [risk for risk in risks if may_be_zero(risk, known, chances.divisors, weights)]:
            symbol, value = solved(risk)
            special = None
            if symbol.is_Symbol and not sympy.Tuple(chances.states.low, chances.states.high, self.start).has(symbol):
                with suppress(NoFormulaError):
                    more = {**{key: one.xreplace({symbol: value}) for key, one in fixing.items()}, symbol: value}
                    special = self._by_case(chances, solve, more)
            if special is None:
                chances.divisors.append(risk)
                continue
            cases += [(where(region | part, IsZero(risk) - 1) or EVERYWHERE, terms) for part, terms in special]
            region = where(region, -IsZero(risk)) or EVERYWHERE
        return [(region, _raw_moments(solutions)), *cases]

    def _solutions(self, quantity: str, payoff: Payoff, order: int = 0) -> list[Terms]:
        """The value of a payoff at the start; for the mean, also the higher moments up to an order."""
        chances = self._explored(order)

        def solve(fixing: Mapping[Expr, Expr]) -> list[Equations]:
            solutions = [Equations(chances, payoff, fixing)]
            while len(solutions) < order:
                solutions.append(Equations(chances, partial(payoffs.higher_moment, tuple(solutions)), fixing))
            for place, equations in enumerate(solutions):
                name = f"{'central ' * payoffs.is_centred(solutions[0])}moment {place + 1}" if place else quantity
                self.solved[name, str(equations.apart), str(fixing)] = Solved(name, equations)
            return solutions

        cases = self._by_case(chances, solve, {})
        self._note_needs(chances)
        each = [
            [(narrowed(case, *part), value) for case, terms in cases for part, value in terms[place].items()]
            for place in range(max(order, 1))
        ]
        return list(map(gathered, each))

    def _note_needs(self, chances: Chances) -> None:
        states, needs = chances.states, chances.states.turns.needs
        bounds = [*needs.sizes, *[item.expr for item in ordered(states.assumed)]]
        ends = [states.low, states.high, states.size_of(self.start)] if states.inside else []
        rolled = [symbol for symbol in sympy.Tuple(*bounds, *ends).free_symbols if symbol.is_Dummy]
        if rolled:
            raise NoFormulaError("its game starts from a roll; put the roll into the game's first turn")
        self.sizes = list(dict.fromkeys([*self.sizes, *bounds]))
        self.integers = list(dict.fromkeys([*self.integers, *needs.integers, *ends]))
        self.weights = list(dict.fromkeys([*self.weights, *needs.weights]))
        self.divisors = list(dict.fromkeys([*self.divisors, *chances.divisors]))

    def _moment(self, order: int, highest: int) -> Terms:
        """E[X**order]."""
        if highest not in self._moments:
            self._moments[highest] = [{EVERYWHERE: _ONE}, *self._solutions("mean", payoffs.mean, highest)]
        return self._moments[highest][order]

    def generating_function(self, x: Expr) -> Expr:
        """The sum of P(result = k) x**k."""
        [terms] = self._solutions("series", partial(payoffs.series, x))
        known = where(EVERYWHERE, *self.sizes) or EVERYWHERE
        cases = [(region, value) for region, value in terms.items() if possible(region | known)]
        (_, function), *others = cases or [(EVERYWHERE, sympy.S.Zero)]
        for region, value in others:
            if not agree(value, function, region, known):
                self.sizes = [*self.sizes, *[item.expr for item in ordered(cases[0][0])]]
        if function.has(FiniteSum, SeriesTerm, sympy.factorial, IsZero) or any(
            item.expr.has(IsZero) for region, _ in cases for item in region
        ):
            raise NoFormulaError("the generating function of its game is no quotient of polynomials and their powers")
        return function

    def _by_ends(self, terms: Terms, known: Region) -> Terms:
        """The result is that of the last turn, so each state is worth the mean of what its moves lead to."""
        (symbol,) = self.symbols

        self.is_asked_a_chance = set(terms.values()) == {1}

        def worth(end: Expr) -> Terms:
            return gathered(with_values(terms, {symbol: sympy.Integer(self.ends.index(end)) if self.ends else end}))

        def payoff(state: Expr, result: Expr, order: int) -> Expr:
            if result.has(CALL):
                return payoffs.with_states(result)
            is_plain = all(not end.free_symbols and worth(end).keys() <= {EVERYWHERE} for end in self._ends())
            return worth(result).get(EVERYWHERE, sympy.S.Zero) if is_plain else WORTH(result)

        [solution] = self._solutions("chance", payoff)
        averaged: list[tuple[Region | None, Expr]] = []
        for region, value in solution.items():
            shares = linear_in(value, outermost(value, WORTH))
            if shares is None:
                raise NoFormulaError("the chances of its game's results have no general form")
            for atom, share in shares.items():
                if isinstance(atom, FiniteSum):
                    parts = _over_results(atom, symbol, terms, region | known)
                else:
                    parts = {EVERYWHERE: _ONE} if atom == 1 else worth(*atom.args)
                averaged += _times({region: share}, parts).items()
        return gathered(averaged)

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,) = self.symbols
        if self.call.is_event:
            chance = self._moment(1, 1)
            yes, no = (gathered(with_values(terms, {symbol: sympy.Integer(value)})) for value in (1, 0))
            gain = gathered([*yes.items(), *[(region, -value) for region, value in no.items()]])
            return gathered([*no.items(), *_times(gain, chance).items()])
        polynomials = {region: coefficients_in(expr, [symbol]) for region, expr in terms.items()}
        if not self.ends and symbol not in compared_in(terms) and None not in polynomials.values():
            shares = [
                (region, power, share) for region, one in polynomials.items() for (power,), share in (one or {}).items()
            ]
            highest = max(1, *[power for _, power, _ in shares])
            parts = [_times({region: share}, self._moment(power, highest)) for region, power, share in shares]
            return gathered(pair for part in parts for pair in part.items())
        if self._only_passes_results_on():
            return self._by_ends(terms, known)
        x = sympy.Dummy("x")
        series = self.series = SeriesVariable(self.generating_function(x), x, symbol, self.weights)
        averaged = series.averaged(terms, where(known, *self.sizes) or known)
        self.divisors = [*self.divisors, *[one for one in self.series.divisors if one not in self.divisors]]
        return averaged


def _raw_moments(solutions: Sequence[Equations]) -> list[Terms]:
    """At the start. The k-th follows from those about the mean by the binomial theorem."""
    mean, *higher = [one.at_start for one in solutions]
    if not higher or not payoffs.is_centred(solutions[0]):
        return [mean, *higher]
    central: list[Terms] = [{EVERYWHERE: _ONE}, {}, *higher]
    powers = list(accumulate([mean] * len(solutions), _times, initial=central[0]))
    raw = []
    for order in range(1, len(powers)):
        parts = [(sympy.binomial(order, i), _times(central[i], powers[order - i])) for i in range(order + 1)]
        raw.append(gathered((region, count * value) for count, terms in parts for region, value in terms.items()))
    return raw


def _times(left: Terms, right: Terms) -> Terms:
    return gathered((narrowed(one, *other), a * b) for one, a in left.items() for other, b in right.items())


def _over_results(total: Expr, symbol: Expr, terms: Terms, known: Region) -> Terms:
    """A sum of chance(j) WORTH(j + c) is an expectation over the values j + c."""
    index, first, last = total.limits[-1]
    functions = []
    for atom, chance in (linear_in(total.function, outermost(total.function, WORTH)) or {}).items():
        if atom == 1 and chance == 0:
            continue
        if atom.func != WORTH or (slope := atom.args[0].diff(index)) not in (1, -1):
            raise NoFormulaError("the result of its game does not rise in steps of 1 with its state")
        (result,) = atom.args
        low, high = [sympy.expand(result.xreplace({index: end})) for end in (first, last)][::slope]
        at = sympy.Lambda(symbol, chance.xreplace({index: (symbol - result.xreplace({index: 0})) * slope}))
        functions.append(MassFunction(EVERYWHERE, low, high, at, whole=False))
    return expectation_over(functions, symbol, terms, known)
