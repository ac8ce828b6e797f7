"""Whether a game is sure to end. Its equations then have one solution, and that is its answer."""

from collections.abc import Callable, Collection
from graphlib import CycleError, TopologicalSorter

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.games.moves import CALL, Move, linear_in, moves_in
from exactdice.formulas.games.states import States
from exactdice.formulas.inequalities import holds_throughout
from exactdice.formulas.simplifying.functions import Expr, Power, base_of, exponent_of
from exactdice.formulas.simplifying.signs import factors_of, is_never_zero


def _node_of(states: States, target: Expr) -> Expr:
    """A state apart stands for itself, and a phase for all its states on the stretch."""
    target = target.func(*map(sympy.expand, target.args))
    return target if target in states.apart else states.phase_of(target)


def _steps_of(states: States, move: Move, target: Expr) -> list[Expr]:
    """The least and the greatest change in size; none for a move to a fixed state."""
    if move.span:
        return [sympy.expand(end - states.size) for end in states.reach(move, target)]
    step = states.step_to(target)
    return [] if step is None else [sympy.Integer(step)] * 2


def _advance(states: States, move: Move, target: Expr, way: int) -> int:
    """1 if the move surely goes this way, 0 if it may also stay, and -1 otherwise."""
    for least in (1, 0):
        steps = _steps_of(states, move, target)
        if steps and holds_throughout(states.on_stretch, steps[way < 0] * way - least):
            return least
    return -1


def _exits(states: States, way: int) -> list[Expr]:
    """The states apart at which the stretch may be left on one side."""
    end = states.high if way > 0 else states.low
    sized = [(state, states.size_of(state)) for state in states.apart if states.phase_of(state) in states.inside]
    return [state for state, size in sized if size is not None and sympy.expand((size - end) * way).is_positive]


def _has_no_loop(states: States, way: int) -> bool:
    after: dict[Expr, set[Expr]] = {}
    for node, turn in [*states.apart.items(), *states.inside.items()]:
        after[node] = set(_exits(states, way)) if node in states.inside else set()
        for move in moves_in(turn):
            for target in move.targets:
                advance = _advance(states, move, target, way) if node in states.inside else 0
                if advance < 0 and _steps_of(states, move, target):
                    return False
                if advance < 1:
                    after[node].add(_node_of(states, target))
    try:
        TopologicalSorter(after).prepare()
    except CycleError:
        return False
    return True


def _finds_an_end(states: States, happens: Callable[[Move], bool]) -> bool:
    """Every state has a way to an end. The states are finitely many, so one such way is taken sooner or later."""
    ending: set[Expr] = set()

    def leads_to_end(move: Move) -> bool:
        return all(_node_of(states, target) in ending for target in move.targets) and happens(move)

    def can_leave(way: int) -> bool:
        """Each phase has a move that ends, that goes this way, or that stays and leads to a phase which has."""
        leaving: set[Expr] = set()

        def helps(move: Move) -> bool:
            if not move.targets or not _steps_of(states, move, move.targets[0]):
                return leads_to_end(move)
            [target] = move.targets
            advance = _advance(states, move, target, way)
            stays = advance == 0 and (bool(move.span) or states.phase_of(target) in leaving)
            return (advance > 0 or stays) and ending.issuperset(_exits(states, way)) and happens(move)

        for _ in states.inside:
            leaving |= {phase for phase, turn in states.inside.items() if any(map(helps, moves_in(turn)))}
        return len(leaving) == len(states.inside)

    moves = {state: sorted(moves_in(turn), key=lambda move: len(move.targets)) for state, turn in states.apart.items()}
    count = -1
    while count < len(ending):
        count = len(ending)
        ending |= {state for state in moves if state not in ending and any(map(leads_to_end, moves[state]))}
        if not ending.issuperset(states.inside) and (can_leave(-1) or can_leave(1)):
            ending.update(states.inside)
    return len(ending) == len(states.apart) + len(states.inside)


class Chances:
    """It tells which chances of a game are not 0, and narrows the range where that is needed."""

    def __init__(self, states: States) -> None:
        self.states, needs = states, states.turns.needs
        # Where a weight is 0 the game has other states, and may not end.
        self.divisors = [weight for weight in needs.weights if weight.free_symbols] + needs.divisors

    def doubtful(self, chance: Expr, indices: Collection[Expr] = ()) -> list[Expr]:
        """The factors that may be 0. With all weights above 0, no chance is 0 for their sake."""
        states = self.states
        whole = {*states.turns.needs.whole, states.size, *indices}
        known = states.on_stretch if chance.has(states.size) else states.known
        factors = [factor for factor in factors_of(chance) if factor.free_symbols & whole]
        return [factor for factor in factors if not is_never_zero(factor, known, self.divisors)]

    def is_sure(self, move: Move) -> bool:
        return not self.doubtful(move.chance, move.span[:1] if move.span else ())

    def make_sure(self, move: Move) -> bool:
        states = self.states
        for factor in self.doubtful(move.chance):
            if move.span and factor.has(move.span[0]):
                return False
            power = next(iter(factor.atoms(Power)), None)
            if power and base_of(power).is_Rational and abs(base_of(power)) != 1 and factor in (power - 1, 1 - power):
                factor = exponent_of(power)
            known = states.on_stretch if factor.has(states.size) else states.known
            if sides := [side for side in (factor, -factor) if holds_throughout(known, side)]:
                states.assume(sides[0] - 1)
            elif factor.has(states.size):
                return False
            else:
                self.divisors.append(factor)
        return True


def _only_passes_on(move: Move) -> bool:
    """It has at most one call, whose result it does not magnify."""
    shares = linear_in(move.result, list(move.result.atoms(CALL)))
    if shares is None:
        raise NoFormulaError("its game multiplies calls, or does more with one than add it or scale it")
    factors = [share for call, share in shares.items() if call != 1]
    return len(factors) <= 1 and all(factor.is_Rational and abs(factor) <= 1 for factor in factors)


def check_that_it_ends(chances: Chances) -> None:
    states = chances.states
    moves = [move for turn in [*states.apart.values(), *states.inside.values()] for move in moves_in(turn)]
    passing = list(map(_only_passes_on, moves))
    if _has_no_loop(states, -1) or _has_no_loop(states, 1):
        return
    if not all(passing):
        raise NoFormulaError("its game can return to a state, and also adds up several calls or multiplies one")
    if not _finds_an_end(states, chances.is_sure) and not _finds_an_end(states, chances.make_sure):
        raise NoFormulaError("it could not be shown that its game always ends")
