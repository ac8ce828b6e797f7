"""The states that a game reaches: a stretch of sizes on which it moves alike, and a few others with turns of their own.

One argument of a state is its *size*, and the others make its *phase*, of which there are few. In gambler's ruin the
stretch is 1 <= x <= N - 1, and the other states are 0 and N. What must be assumed for that, N >= 1, narrows the range.
"""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from itertools import product

import sympy

from exactdice import limits
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.pieces import Piece, pieces, slices_of, specialised, valued_cells
from exactdice.formulas.games.moves import FAILURE, STATE, Move, Turns, moves_in
from exactdice.formulas.inequalities import EVERYWHERE, Region, essential, holds_throughout, ordered, possible, where
from exactdice.formulas.simplifying.functions import Expr, FiniteSum
from exactdice.formulas.simplifying.summation import Terms, gathered, with_values
from exactdice.formulas.simplifying.tidying import tidied

_MOST_EXTENSIONS = 3  # So many states next to the stretch may turn out to move as it does.


class States:
    """Without a `place` for the size among a state's arguments, every state has a turn of its own."""

    def __init__(self, turns: Turns, start: Expr, place: int | None, size: Expr) -> None:
        self.turns, self.start, self.place, self.size = turns, start, place, size
        self.assumed: Region = EVERYWHERE
        self.low = self.high = sympy.S.Zero  # The ends of the stretch.
        self.inside: dict[Expr, Expr] = {}  # The turn of each phase on the stretch. A phase is a state at `size`.
        self.apart: dict[Expr, Expr] = {}  # The turn of each other state.
        self.beyond: dict[Expr, tuple[Expr, Expr]] = {}  # By phase: a size from which on it has ended, and that turn.
        self.starts: list[tuple[Region, Expr | None]] = [(EVERYWHERE, start)]  # Where the start is which state apart.

    @property
    def known(self) -> Region:
        region = where(self.assumed, *self.turns.needs.sizes)
        if region is None or not possible(region):
            raise NoFormulaError("its game reaches states whose rolls cannot be made")
        return region

    @property
    def on_stretch(self) -> Region:
        region = where(self.known, self.size - self.low, self.high - self.size)
        if region is None or not possible(region):
            raise NoFormulaError("no states of its game move alike")
        return region

    def assume(self, *exprs: Expr) -> None:
        """That each is at least 0: throughout the stretch, if it has the size in it."""
        for expr in exprs:
            if holds_throughout(self.on_stretch if expr.has(self.size) else self.known, expr):
                continue
            ends = [expr.xreplace({self.size: end}) for end in (self.low, self.high)]
            region = where(self.assumed, *ends)
            if region is None or not sympy.Poly(expr, self.size).is_linear or not possible(region | self.known):
                raise NoFormulaError("its game does not move alike in the states that it reaches")
            self.assumed = region

    def size_of(self, state: Expr) -> Expr:
        """None for a state without one."""
        return state.args[self.place] if self.place and self.place < len(state.args) else None

    def at_size(self, state: Expr, size: Expr) -> Expr:
        return STATE(*[sympy.expand(size) if place == self.place else arg for place, arg in enumerate(state.args)])

    def phase_of(self, state: Expr) -> Expr:
        return self.at_size(state, self.size)

    def step_to(self, target: Expr) -> int | None:
        """By how much a move changes the size. None for a move to a fixed state."""
        size = self.size_of(target)
        if size is None or not size.has(self.size):
            return None
        if not sympy.expand(size - self.size).is_Integer:
            raise NoFormulaError("the state of its game changes by other steps than fixed whole numbers")
        return int(sympy.expand(size - self.size))

    def steps(self) -> set[tuple[Expr, int]]:
        """Each phase that a single move leads to, with the change in size."""
        moves = [move for turn in self.inside.values() for move in moves_in(turn) if not move.span]
        targets = [(target, self.step_to(target)) for move in moves for target in move.targets]
        return {(self.phase_of(target), step) for target, step in targets if step is not None}

    def reach(self, move: Move, target: Expr) -> tuple[Expr, Expr]:
        """The least and the greatest size to which a roll with a free number of values leads."""
        assert move.span
        index, *ends = move.span
        size = self.size_of(target)
        if size is None or size.diff(index) not in (1, -1) or self.phase_of(target).has(index):
            raise NoFormulaError("a roll whose size is free does more than add to the state of its game")
        if sympy.factor(move.chance).as_independent(index, as_Add=False)[1].has(self.size):
            raise NoFormulaError("a roll leads its game to any smaller state, with chances that depend on both states")
        least, greatest = [sympy.expand(size.xreplace({index: end})) for end in ends][:: size.diff(index)]
        return least, greatest

    def _general(self, terms: Terms, known: Region, may_assume: bool = True) -> Expr:
        """The turn for all but special values of the parameters."""
        *special, general = pieces([terms], sum, known, set(self.turns.needs.whole))
        is_wide = len(general.regions) == 1 and slices_of(general.regions[0], known) is None
        if special and may_assume and is_wide and not self._is_cut_short(special, general.value):
            self.assume(*[item.expr for item in ordered(general.regions[0])])
        elif special:
            raise NoFormulaError("which states its game reaches depends on the parameters in too many ways")
        if general.value.has(FAILURE):
            raise NoFormulaError("its game reaches a state in which a roll has no value")
        return general.value

    def _is_cut_short(self, special: list[Piece], turn: Expr) -> bool:
        """A parameter that says where the game ends must be met with a size, if the states have arguments."""
        if self.place or len(self.apart) < _MOST_EXTENSIONS or not turn.has(STATE):
            return False
        return any(not piece.value.has(STATE) for piece in special)

    def _turn_at(self, state: Expr) -> Expr:
        size = self.size_of(state)
        if size is None:
            return self._general(self.turns.at(state), self.known)
        terms = self.turns.at(self.phase_of(state), self.size)
        at_size = gathered(with_values(terms, {self.size: size}))
        return self._general({part: _written_out(expr) for part, expr in at_size.items()}, self.known)

    def include(self, state: Expr) -> None:
        """See that the state, and all that it leads to, is on the stretch or among those apart."""
        waiting = [state]
        while waiting:
            state = waiting.pop()
            if state in self.apart or self._lies_inside(state):
                continue
            if len(self.apart) >= limits.FORMULA_STATES * limits.factor():
                raise NoFormulaError(f"its game has more than {limits.FORMULA_STATES} states that follow no one rule")
            self.apart[state] = self._turn_at(state)
            for move in moves_in(self.apart[state]):
                if move.span and move.targets:
                    raise NoFormulaError("a roll whose size is free leads from one state of its game to many")
                waiting += [STATE(*map(sympy.expand, target.args)) for target in move.targets]

    def _lies_inside(self, state: Expr) -> bool:
        size = self.size_of(state)
        if size is None or self.phase_of(state) not in self.inside:
            return False
        gaps = [sympy.expand(size - self.low), sympy.expand(self.high - size)]
        if any(gap.is_negative for gap in gaps):
            return False
        # The general solution also holds at a state next to the stretch, if a move leads there.
        steps = [step for phase, step in self.steps() if phase == self.phase_of(state)]
        self.assume(gaps[0] + int(min(steps, default=0) < 0), gaps[1] + int(max(steps, default=0) > 0))
        return True

    def with_start(self) -> "States":
        self.include(self.start)
        return self

    def on(self, cell: Region, low: Expr | None, high: Expr | None) -> "States":
        """The same, with a stretch between these ends of a region in which the first phase has one turn."""
        states = copy(self)
        states.inside, states.apart, states.beyond = {}, {}, {}
        states._find_phases(cell, low, high)
        for way in (-1, 1):
            states._shrink(way)
            for _ in range(_MOST_EXTENSIONS):
                if not states._extend(way):
                    break
        states.assume(states.high - states.low + 1)
        states._include_targets()
        states._include_start()
        states._check_that_parameters_matter()
        return states

    def _check_that_parameters_matter(self) -> None:
        """A rule for the state k says nothing if k is assumed to lie where the game never comes."""
        turns = [*self.inside.values(), *self.apart, *self.apart.values(), *self.beyond.values()]
        used = sympy.Tuple(self.start, self.low, self.high, *turns).free_symbols
        for symbol in sympy.ordered({symbol for item in self.assumed for symbol in item.symbols} - used):
            raise NoFormulaError(f"its game moves differently at or past a state that `{symbol}` sets, and goes on")

    def is_usual(self) -> bool:
        """Whether each parameter can be a few steps above 0."""
        symbols = {symbol for item in self.assumed for symbol in item.symbols}
        return all(possible(where(self.known, symbol - _MOST_EXTENSIONS)) for symbol in symbols)

    def _find_phases(self, cell: Region, low: Expr | None, high: Expr | None) -> None:
        size, start = self.size, self.size_of(self.start)
        self.low, self.high = [start if end is None else end for end in (low, high)]
        self.assumed = frozenset(item for item in cell if size not in item.symbols)
        waiting, fixed = [self.phase_of(self.start)], []
        while waiting:
            phase = waiting.pop()
            if len(self.inside) >= limits.FORMULA_STATES or phase.count(size) > 1:
                raise NoFormulaError("two arguments of its game both run through many values")
            self.inside[phase] = self._general(self.turns.at(phase, size), cell | self.known, may_assume=False)
            for move in moves_in(self.inside[phase]):
                for target in move.targets:
                    if not move.span and self.step_to(target) is None:
                        fixed.append(target)
                    elif self.phase_of(target) not in [*self.inside, *waiting]:
                        waiting.append(self.phase_of(target))
        # Where the rule has no end, the stretch ends at the start, or at a state to which the game goes back.
        for back in filter(lambda one: one is not None, map(self.size_of, fixed)):
            if low is None and not holds_throughout(self.known, back - self.low):
                self.low = back
            elif high is None and not holds_throughout(self.known, self.high - back):
                self.high = back
        steps = [step for _, step in self.steps()]
        if (low is None and min(steps, default=0) < 0) or (high is None and max(steps, default=0) > 0):
            raise NoFormulaError("the states of its game have no end")
        self.assume(*[item.expr for item in ordered(cell) if size in item.symbols])

    def _is_blocked(self, size: Expr) -> bool:
        """Whether a move to another state has no chance at this size."""
        moves = [(phase, move) for phase, turn in self.inside.items() for move in moves_in(turn)]
        moving = [move.chance for phase, move in moves if move.targets and move.targets != [phase]]
        return any(sympy.factor(chance.xreplace({self.size: size})) == 0 for chance in moving)

    def _shrink(self, way: int) -> None:
        if way > 0 and self._is_blocked(self.high):
            self.high -= 1
        elif way < 0 and self._is_blocked(self.low):
            self.low += 1

    def _extend(self, way: int) -> bool:
        """The next state joins the stretch if its turn is the same, and has all the same moves to other states."""
        end, trial = (self.high + 1 if way > 0 else self.low - 1), copy(self)
        for phase, turn in self.inside.items():
            same = turn.xreplace({self.size: end})
            trial.assumed = where(self.assumed, self.high - self.low + 1) or EVERYWHERE
            before = trial.assumed
            try:
                own = trial._turn_at(self.at_size(phase, end))
            except NoFormulaError:
                return False
            if self._is_blocked(end) or trial.assumed != before or tidied(_written_out(same) - own) != 0:
                return False
        start = self.size_of(self.start)
        if start == (self.high if way > 0 else self.low) and not any(step * way > 0 for _, step in self.steps()):
            return False
        self.low, self.high = (self.low, end) if way > 0 else (end, self.high)
        return True

    def _include_targets(self) -> None:
        for phase, step in sorted(self.steps(), key=str):
            for size in [self.high + 1 + i for i in range(step)] + [self.low - 1 - i for i in range(-step)]:
                self.include(self.at_size(phase, size))
        for move in [move for turn in self.inside.values() for move in moves_in(turn)]:
            for target in move.targets:
                if move.span:
                    least, greatest = self.reach(move, target)
                    self._include_far_end(self.phase_of(target), least, -1)
                    self._include_far_end(self.phase_of(target), greatest, 1)
                elif self.step_to(target) is None:
                    self.include(target)

    def _include_far_end(self, phase: Expr, far: Expr, way: int) -> None:
        """The states past the stretch, as far as a roll with a free number of values reaches on one side."""
        end = self.high if way > 0 else self.low
        if sympy.expand((far - self.size) * way).is_nonpositive:
            return None
        if (past := sympy.expand((far - end) * way)).is_Integer and past >= 0:
            for step in range(1, past + 1):
                self.include(self.at_size(phase, end + way * step))
            return None
        for step in range(1, _MOST_EXTENSIONS + 1):
            first = end + way * step
            with suppress(NoFormulaError):
                outside = where(self.known, (self.size - first) * way) or EVERYWHERE
                turn = self._general(self.turns.at(phase, self.size), outside, may_assume=False)
                if not turn.has(STATE):
                    self.beyond[phase] = first, turn
                    return self.assume(sympy.expand((far - first) * way + 1))
            self.include(self.at_size(phase, first))
        raise NoFormulaError("a roll whose size is free leads past the states in which its game moves alike")

    def _include_start(self) -> None:
        """A start with a parameter in it may lie on the stretch or just beside it."""
        start = self.size_of(self.start)
        gaps = {self.low - 1: sympy.expand(start - self.low), self.high + 1: sympy.expand(self.high - start)}
        if any(gap.is_negative for gap in gaps.values()):
            self.include(self.start)
            return
        steps = [step for phase, step in self.steps() if phase == self.phase_of(self.start)]
        bounds, self.starts = [], []
        for (beside, gap), way in zip(gaps.items(), (-1, 1)):
            state = self.at_size(self.start, beside)
            if state not in self.apart and not holds_throughout(self.known, gap):
                self._include_if_an_end(state)
            self.assume(gap + int(state in self.apart))
            # The general solution holds beside the stretch too, if a move leads there.
            if state in self.apart and not any(step * way > 0 for step in steps):
                bounds.append(gap)
                self.starts += [(region, state) for region in [where(EVERYWHERE, -gap - 1)] if region is not None]
        self.starts.insert(0, (where(EVERYWHERE, *bounds) or EVERYWHERE, None))

    def _include_if_an_end(self, state: Expr) -> None:
        trial = copy(self)
        with suppress(NoFormulaError):
            turn = trial._turn_at(state)
            if not turn.has(STATE) and trial.assumed == self.assumed:
                self.apart[state] = turn

    def stretches(self) -> Iterator[tuple[Region, Expr | None, Expr | None]]:
        """Each region with more than a few sizes in which the first phase goes on alike, and its ends."""
        size = self.size
        terms = self.turns.at(self.phase_of(self.start), size)
        cells = [(cell.region, cell.value) for cell in valued_cells([terms], sum, self.known, set())]
        # Regions with the same turn may be one stretch, as those on both sides of 0 are for abs(x) < n.
        cells += [
            (region, piece.value) for piece in pieces([terms], sum, self.known, set()) for region in piece.regions
        ]
        going_on = [region for region, turn in cells if turn.has(STATE) and not turn.has(FAILURE)]
        choices: list[tuple[Region, Expr | None, Expr | None]] = []
        for region in dict.fromkeys(essential(region, self.known) for region in going_on):
            bounds = [(dict(item.terms).get(size), item.expr) for item in ordered(region) if size in item.symbols]
            lows = [size - expr for sign, expr in bounds if sign == 1]
            highs = [size + expr for sign, expr in bounds if sign == -1]
            is_special = slices_of(frozenset(item for item in region if size not in item.symbols), self.known)
            if is_special is None and len(lows) + len(highs) == len(bounds) and not set(lows) & set(highs):
                choices += product([region], lows or [None], highs or [None])
        yield from sorted(choices, key=self._unlikeliness)

    def _unlikeliness(self, choice: tuple[Region, Expr | None, Expr | None]) -> tuple[object, ...]:
        """The stretch is likely to have two ends, and to need nothing odd of the parameters."""
        region, *ends = choice
        return ends.count(None), len(region), str(ends)


def _written_out(turn: Expr) -> Expr:
    return specialised(turn, {}, EVERYWHERE) if turn.has(FiniteSum) else turn
