"""The equations for one quantity of a game, such as its mean, and their solution in every state."""

from collections.abc import Callable, Mapping
from functools import cached_property

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.games.ending import Chances
from exactdice.formulas.games.moves import STATE, STEP, Move, linear_in, outermost
from exactdice.formulas.games.recurrences import GeneralSolution, Recurrence, Stretch, added, general_solution
from exactdice.formulas.inequalities import Region, where
from exactdice.formulas.simplifying.functions import Expr, FiniteSum
from exactdice.formulas.simplifying.linear_systems import solution_of
from exactdice.formulas.simplifying.quotients import in_lowest_terms
from exactdice.formulas.simplifying.signs import factors_of, is_never_zero
from exactdice.formulas.simplifying.summation import Terms, gathered
from exactdice.formulas.simplifying.tidying import tidied

# What a move brings, from the state that it leaves, its result and the order of its STEP. It is linear in STATEs.
Payoff = Callable[[Expr, Expr, int], Expr]


def _shares_in(expr: Expr) -> dict[Expr, Expr]:
    shares = linear_in(expr, outermost(expr, STATE))
    if shares is None:
        raise NoFormulaError("the equations of its game are not linear")
    return shares


class Equations:
    """`fixing` has values for some parameters, in a special case."""

    def __init__(self, chances: Chances, payoff: Payoff, fixing: Mapping[Expr, Expr]) -> None:
        self.chances, self.states, self.payoff, self.fixing = chances, chances.states, payoff, fixing
        states = self.states
        self.apart = {state: self._right_side(state, turn, states.known) for state, turn in states.apart.items()}
        self.inside = {phase: self._right_side(phase, turn, states.on_stretch) for phase, turn in states.inside.items()}
        self.beyond = {phase: self._right_side(phase, turn, states.known) for phase, (_, turn) in states.beyond.items()}
        self._values: dict[Expr, Expr] = {}
        self.unknowns: dict[Expr, Expr] = {}
        steps = [step for _, step in states.steps()]
        # The distance counts away from the side towards which the game moves.
        self.way = 1 if min(steps, default=0) < 0 or not (max(steps, default=0) > 0 or self._sums_upwards()) else -1
        self.first = max([0, *[-self.way * step for step in steps]])
        self.origin = (states.low if self.way > 0 else states.high) - self.way * self.first
        self.y = sympy.Dummy("y")
        self.general = self._general_solution() if states.inside else GeneralSolution("finite", {})
        self.constants = self._fitted()

    def _right_side(self, state: Expr, turn: Expr, known: Region) -> Expr:
        """With each sum over moves as a sum over the sizes that they lead to, and a closed part without them."""
        expr = turn.replace(STEP, lambda result, order: self.payoff(state, result, int(order))).xreplace(self.fixing)
        expr = expr.replace(STATE, lambda *args: STATE(*map(sympy.expand, args)))
        sums = [part for part in outermost(turn, STEP) if isinstance(part, FiniteSum)]
        indices = {part.limits[0][0] for part in sums}
        own = [part for part in expr.atoms(FiniteSum) if part.limits[0][0] in indices]
        return tidied(expr.xreplace({part: self._by_size(part, known) for part in own}))

    def _by_size(self, total: Expr, known: Region) -> Expr:
        states, size, value = self.states, sympy.Symbol("size reached"), sympy.S.Zero
        [(index, first, last)] = total.limits
        for target, share in _shares_in(total.function).items():
            if target == 1 or not target.has(index):
                value += target * added(share, index, first, last, known)
                continue
            reached = states.size_of(target)
            at_size = {index: (size - reached.xreplace({index: 0})) * reached.diff(index)}
            ends = states.reach(Move(share, target, (index, first, last)), target)
            value += FiniteSum(sympy.factor(share.xreplace(at_size)) * states.at_size(target, size), (size, *ends))
        return value

    def _sums_upwards(self) -> bool:
        sums = [part for side in self.inside.values() for part in _shares_in(side) if isinstance(part, FiniteSum)]
        return any(sympy.expand(part.limits[0][1] - self.states.size).is_nonnegative for part in sums)

    def distance(self, size: Expr) -> Expr:
        return sympy.expand(self.way * (size - self.origin))

    def _value_or_unknown(self, state: Expr) -> Expr:
        """The value of one state, if it is an end, and otherwise an unknown that stands for it."""
        if state in self.apart and not self.apart[state].has(STATE):
            return self.apart[state]
        return self.unknowns.setdefault(state, sympy.Dummy("unknown"))

    def _initial(self, phase: Expr, distance: int) -> Expr:
        state = self.states.at_size(phase, self.origin + self.way * distance)
        return self._value_or_unknown(state) if state in self.apart else sympy.S.Zero

    def _recurrence(self, side: Expr) -> Recurrence:
        states, x = self.states, self.states.size
        forcing, factor, weights = sympy.S.Zero, sympy.S.Zero, set[Expr]()
        shares: dict[tuple[Expr, int], Expr] = {}
        for target, share in _shares_in(side).items():
            if isinstance(target, FiniteSum):
                scale, weight, phase, own, rest = self._parts_of_sum(target)
                shares[phase, 0] = shares.get((phase, 0), 0) + share * own
                forcing, factor, weights = forcing + share * rest, factor + share * scale, weights | {weight}
            elif target == 1:
                forcing += share
            elif (step := states.step_to(target)) is None:
                forcing += share * self._value_or_unknown(target)
            else:
                key = states.phase_of(target), self.way * step
                shares[key] = shares.get(key, 0) + share
        if len(weights) > 1:
            raise NoFormulaError("its game has several rolls that lead to any smaller state, with unlike chances")
        in_distance = {x: self.origin + self.way * self.y}
        shares = {key: sympy.factor(share.xreplace(in_distance)) for key, share in shares.items()}
        forcing, factor, weight = (
            part.xreplace(in_distance) for part in (forcing, factor, *(weights or [sympy.S.One]))
        )
        return Recurrence(forcing, shares, sympy.factor(factor), sympy.factor(weight))

    def _parts_of_sum(self, total: Expr) -> tuple[Expr, Expr, Expr, Expr, Expr]:
        """A sum over sizes: its factor, the weight of a size, its phase, the share of this very state, and the rest."""
        states, x, way = self.states, self.states.size, self.way
        [(size, *ends)] = total.limits
        [(target, share)] = [pair for pair in _shares_in(total.function).items() if pair[0] != 1]
        scale, weight = sympy.factor(share).as_independent(size, as_Add=False)
        far, near = ends[::way]
        if weight.has(x) or sympy.expand(way * (x - near)) not in (0, 1):
            raise NoFormulaError("the chance of each smaller state of its game depends on the state that it leaves")
        phase, rest = states.phase_of(target), sympy.S.Zero
        first = states.beyond[phase][0] if phase in states.beyond else far - way
        for step in range(1, sympy.expand(way * (self.origin - first))):
            outside = self.origin - way * step
            rest += share.xreplace({size: outside}) * self._value_or_unknown(states.at_size(phase, outside))
        ended = self.beyond.get(phase, sympy.S.Zero).xreplace({x: size})
        least, greatest = [far, first][::way]
        rest += added(share * ended, size, least, greatest, states.on_stretch)
        return scale, weight.xreplace({size: x}), phase, share.xreplace({size: x}) * int(near == x), rest

    def _general_solution(self) -> GeneralSolution:
        states, in_size = self.states, {self.y: self.distance(self.states.size)}

        def make_sure(chance: Expr) -> None:
            if not self.chances.make_sure(Move(chance.xreplace(in_size), sympy.S.Zero)):
                raise NoFormulaError("a chance in its game may be 0 in some of its states")

        last = sympy.expand(self.first + states.high - states.low)
        stretch = Stretch(
            self.y,
            self.first,
            last,
            states.known,
            self._initial,
            lambda expr: states.assume(expr.xreplace(in_size)),
            make_sure,
        )
        return general_solution({phase: self._recurrence(side) for phase, side in self.inside.items()}, stretch)

    def _generally(self, state: Expr) -> Expr:
        """The general solution at a state on the stretch, or at one that a move from there reaches."""
        phase, size = self.states.phase_of(state), self.states.size_of(state)
        distance, early = self.distance(size), self.general.early.get(phase, [])
        if distance.is_Integer and 0 <= distance < len(early):
            return early[distance]
        if early:
            self.states.assume(distance - len(early))
        return _at(self.general.values[phase], self.y, distance)

    def _fitted(self) -> dict[Expr, Expr]:
        """Each state apart has its own equation, and the general solution must agree with it where both hold."""
        states, zeros = self.states, []
        for state, side in self.apart.items():
            if side.has(STATE):
                values = {target: self._value_or_unknown(target) for target in side.atoms(STATE)}
                zeros.append(self._value_or_unknown(state) - side.xreplace(values))
        ahead = max([0, *[self.way * step for _, step in states.steps()]])
        for phase in self.inside:
            past = [states.at_size(phase, states.high + 1 + step) for step in range(ahead)]
            zeros += [self._value_or_unknown(state) - self._generally(state) for state in past]
        zeros += [
            unknown - self._generally(state) for state, unknown in self.unknowns.items() if state not in self.apart
        ]
        return solution_of(zeros, [*self.general.constants, *self.unknowns.values()])

    def at(self, state: Expr) -> Expr:
        state = STATE(*map(sympy.expand, state.args))
        if state not in self._values:
            if any(symbol.is_Dummy for symbol in state.free_symbols):
                self._check_that_it_holds_past_the_stretch()
            value = self._value_or_unknown(state) if state in self.apart else self._generally(state)
            self._values[state] = self._with_constants(value)
        return self._values[state]

    def _check_that_it_holds_past_the_stretch(self) -> None:
        """A sum over the sizes that a roll leads to takes the general solution for all of them."""
        reached = [state for state in self.apart if self.states.phase_of(state) in self.inside]
        misses = [self.at(state) - self._with_constants(self._generally(state)) for state in reached]
        if self.beyond or any(miss.has(sympy.nan, sympy.zoo) or tidied(miss, compact=True) != 0 for miss in misses):
            raise NoFormulaError("it needs more than the mean of a game in which a roll of free size can pass the end")

    def _with_constants(self, value: Expr) -> Expr:
        known, divisors = self.states.known, self.chances.divisors

        def is_not_zero(base: Expr) -> bool:
            return base != 0 and all(is_never_zero(factor, known, divisors) for factor in factors_of(base))

        return in_lowest_terms(value.xreplace(self.constants), is_not_zero)

    @cached_property
    def at_start(self) -> Terms:
        states, cases = self.states, list[tuple[Region | None, Expr]]()
        for region, state in states.starts:
            if state is not None:
                cases.append((region, self.at(state)))
                continue
            phase, distance = states.phase_of(states.start), self.distance(states.size_of(states.start))
            early = self.general.early.get(phase, [])
            cases += [(where(region, distance - y, y - distance), value) for y, value in enumerate(early)]
            cases.append(
                (
                    where(region, *[distance - len(early)] * bool(early)),
                    _at(self.general.values[phase], self.y, distance),
                )
            )
        return gathered((region, self._with_constants(value)) for region, value in cases)


def _at(value: Expr, y: Expr, distance: Expr) -> Expr:
    """With the sums that have only a few terms there written out."""
    value = value.xreplace({y: distance})
    return value.replace(lambda part: isinstance(part, FiniteSum), FiniteSum.doit)
