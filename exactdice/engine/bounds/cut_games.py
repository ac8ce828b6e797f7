"""One game from one state as a die: lower bounds on the chances of its outcomes, and how large they can be."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from math import inf
from typing import Any

from exactdice import limits
from exactdice.algebra import endless
from exactdice.algebra.counts import Counts, spacing
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.bounds.flows import SPARE_BITS, flowed, reach_of_walk
from exactdice.engine.bounds.reach import UNKNOWN, Reach, among, is_wrapper
from exactdice.engine.bounds.tails import without_tails
from exactdice.engine.counting.explosions import extra_dice
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.evaluation.rules import DefinitionRule, FormRule
from exactdice.engine.games.exploring import collector_paused, explore, prepare
from exactdice.engine.games.floors import proven_floor
from exactdice.engine.games.graph import FAILED, Graph
from exactdice.engine.games.growth import Watch, largest_number
from exactdice.engine.games.plays import Play
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.joining import is_numeric
from exactdice.engine.games.steps import Walk
from exactdice.engine.games.thresholds import Lows
from exactdice.errors import DiceError, EndlessRollError, LimitError, UndefinedError
from exactdice.language.core import forms

_PATIENCE = 0.03  # Seconds of exploring in lists, before a wide game is left to arrays.
_GLANCE = 0.002  # The same, where another source will explore it.
_EXACT_SECONDS = 0.3  # The share of the work for an exact law, and for the choices of a small game.
_FEW_NODES = 40  # With no more, a total in a loop has a short generating function.
_FEW_BITS = 10
_FAR_PAST = 4  # Arguments so many times the largest number in the rules are taken to grow for ever.

Method = Callable[[int], Counts]


def _first_look(games: Games, state: int, patience: float) -> Watch:
    """Explore a game until it shows to be small, wide or still growing. A failure that is met is raised."""
    graph, rule = games.graph, games.graph.rules[state]
    assert isinstance(rule, FormRule)
    watch = Watch(graph, largest_number(rule.form, games.rules.context.values), first_look=True, patience=patience)
    with collector_paused():
        undecided = explore(graph, state, watch)
    if not watch.gave_up and any(graph.kinds[node] == FAILED for node in undecided):
        prepare(graph, state)
    return watch


def _start_size(graph: Graph, node: int) -> Number:
    while not graph.is_named(node) and graph.targets_of(node):  # Every loop passes a named state.
        node = graph.targets_of(node)[-1]
    return max([magnitude(value) for value in graph.states[node] if isinstance(value, int | Fraction)], default=0)


def _outgrows_its_rules(watch: Watch, state: int) -> bool:
    """Whether the arguments still grow, far past those at the start and each number that they are compared with."""
    records = watch.records
    usual = max(records.bound, _start_size(watch.graph, state), 1)
    return watch.gave_up and records.goes_on and records.largest > _FAR_PAST * usual


def calls_endless_game(games: Games, values: Mapping[str, Number]) -> bool:
    """As far as the first call shows that needs nothing but its own rules."""
    for call in games.program.body.walk():
        if not isinstance(call, forms.Call) or is_wrapper(call.definition) or call.reads:
            continue
        chooses = any(isinstance(form, forms.Choice) for form in call.definition.body.form.walk())
        if chooses or any(argument.plays for argument in call.arguments):
            return False
        with suppress(DiceError):
            state = games.state_of(call, values)
            watch = _first_look(games, state, _GLANCE)
            return _outgrows_its_rules(watch, state) and not watch.is_wide
    return False


def _known_part(law: Law, bits: int) -> Counts:
    return law if isinstance(law, Counts) else without_tails(law, bits)


class CutGame:
    def __init__(self, games: Games, state: int) -> None:
        self.games, self.graph, self.state = games, games.graph, state
        self.play: Play | None = None  # If all its states are known, and its choices made.
        self.errors: list[DiceError] = []
        try:
            self.methods = self._methods()
        except EndlessRollError as error:
            self.errors, self.methods = [error], [self._with_cut_moves]

    def _methods(self) -> list[Method]:
        """The most promising first."""
        watch = _first_look(self.games, self.state, _PATIENCE)
        if _outgrows_its_rules(watch, self.state):
            return [self._flowed, self._in_floats] if watch.is_wide else [self._flowed]
        if watch.is_wide:
            return [self._in_floats, self._flowed]
        if watch.gave_up:
            return [self._flowed, self._in_floats]
        try:
            with limits.within(_EXACT_SECONDS * limits.factor()):
                self.play = Play(self.graph, self.state)
        except LimitError:
            return [self._in_floats, self._flowed]
        if self._adding_loops and self.play.order.size > _FEW_NODES:
            return [self._flowed, self._in_floats, self._exact]
        return [self._quickly_exact, self._flowed, self._in_floats, self._exact]

    @cached_property
    def _adding_loops(self) -> list[list[int]]:
        assert self.play
        return [loop for loop in self.play.order.loops if loops.sums_in(self.graph, loop)]

    def known_law(self, bits: int) -> Counts:
        """The ways fall short of the total, if possible by about 2**-bits. A method that has failed is dropped."""
        while self.methods:
            method = self.methods[0]
            try:
                with collector_paused():
                    return method(bits)
            except UndefinedError:
                raise
            except DiceError as error:
                del self.methods[0]
                if method == self._with_cut_moves:
                    self.errors = [error]
                elif isinstance(error, EndlessRollError):
                    self.errors, self.methods = [error], [self._with_cut_moves]
                elif method != self._quickly_exact:
                    self.errors.append(error)
        raise self.errors[0]

    def _exact(self, bits: int) -> Counts:
        assert self.play
        return _known_part(self.play.law(), bits)

    def _quickly_exact(self, bits: int) -> Counts:
        with limits.within(_EXACT_SECONDS * limits.factor()):
            return self._exact(bits)

    def _flowed(self, bits: int) -> Counts:
        return flowed(Walk(self.graph, self.state, partial(without_tails, bits=bits + SPARE_BITS // 2)), bits)

    def _in_floats(self, bits: int) -> Counts:
        return self.games.bounding.known_law(self.state, bits)

    def _with_cut_moves(self, bits: int) -> Counts:
        from exactdice.engine.bounds.cut_moves import CutWalk  # Few games need it.

        rule = self.graph.rules[self.state]
        if not isinstance(rule, DefinitionRule):
            raise self.errors[0]
        walk = CutWalk(self.games.rules, rule.definition, self.graph.states[self.state], bits + SPARE_BITS // 4)
        law = flowed(walk, bits)
        if (law.total - sum(law.ways.values())) << bits // 2 > law.total:
            raise self.errors[0]  # A choice, or a rule that needs the whole law of a call, has met what was cut off.
        return law

    @property
    def _is_in_arrays(self) -> bool:
        return self.methods[:1] == [self._in_floats]

    @cached_property
    def outcomes(self) -> set[Any] | None:
        """All that it can come to, and perhaps more. None unless those are seen to be finitely many."""
        if self.play and not self._adding_loops:
            order = self.play.order
            with suppress(LimitError), limits.within(_EXACT_SECONDS * limits.factor()):
                laws = [self.play.law()] if order.sums else [self.graph.laws[end] for end in order.ends]
                finite = [law for law in laws if isinstance(law, Counts)]
                return {outcome for law in finite for outcome in law.ways} if finite == laws else None
        if not self._is_in_arrays:
            return None
        from exactdice.engine.bounds import large_games  # It loads NumPy.

        return large_games.outcomes_of(self.games.bounding.rooted(self.state).chain)

    def possible_law(self) -> Law:
        """Some law that has all its outcomes: those that are known, or else every step from a proved floor up."""
        known = self.known_law(_FEW_BITS)
        outcomes = self.outcomes or known.ways
        if self.outcomes or sum(known.ways.values()) == known.total or not is_numeric(known):
            return Counts(dict.fromkeys(outcomes, 1), len(outcomes))
        rising = endless.scaled(extra_dice(1, Fraction(1, 2)), spacing([1, *outcomes]))
        low: Any = self.play.outlook.low if self.play else -inf
        if not self.play and (floor := proven_floor(self.games.rules, self.state)):
            low = Lows(self.graph, floor).after_one_move(self.state)
        return endless.convolve(rising, endless.scaled(rising, -1)) if low == -inf else endless.scaled(rising, 1, low)

    @cached_property
    def reach(self) -> Reach:
        """Its result passes the height of the level m with a chance of at most 2**-m."""
        if self.outcomes:
            return among(self.outcomes)
        if self._is_in_arrays:
            from exactdice.engine.bounds import large_games

            return large_games.reach_of(self.games.bounding.rooted(self.state).chain)
        if not self.play:
            return UNKNOWN
        if any(loops.branches(self.graph, loop) or loops.scales(self.graph, loop) for loop in self._adding_loops):
            return UNKNOWN
        return reach_of_walk(self.graph, self.state)
