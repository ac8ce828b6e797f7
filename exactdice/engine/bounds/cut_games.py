"""One game from one state as a die: lower bounds on the chances of its outcomes, and how large they can be."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from math import log2
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Endless
from exactdice.engine.bounds.growth import LEVEL, constant
from exactdice.engine.bounds.reach import UNKNOWN, Reach, among
from exactdice.engine.bounds.tails import without_tails
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.evaluation.rules import FormRule
from exactdice.engine.games.exploring import collector_paused, explore, prepare
from exactdice.engine.games.graph import FAILED, SUM
from exactdice.engine.games.growth import Watch, largest_number
from exactdice.engine.games.plays import Play
from exactdice.engine.games.problems import NoLawError, UnprovedError
from exactdice.engine.games.solving import loops
from exactdice.engine.games.steps import Walk, Ways
from exactdice.errors import DiceError, LimitError, NoExactMethodError, UndefinedError

_PATIENCE = 0.03  # Seconds of exploring in lists, before a wide game is left to arrays.
_EXACT_SECONDS = 0.3  # The share of the work for an exact law, and for the choices of a small game.
_STALLED_SECONDS = 1.0  # After so much work, what is still in play must shrink by...
_LEAST_GAIN = 2  # ...so many bits each time the work doubles.
_SPARE_BITS = 24  # For the ways that are lost by rounding down.
_FEW_NODES = 40
_FAR_PAST = 4  # Times the largest number in the rules.
_SURVIVAL_MOVE_SECONDS = 1.5e-7
_SURE = 1 << 30


def flowed(walk: Walk, bits: int) -> Counts:
    """Let the chance flow until at most 2**-bits of it is in play. Each way that ends is one that the game has."""
    total = 1 << (bits + _SPARE_BITS)
    now: Ways = {0: {0: total}}
    ended: dict[Any, int] = {}
    start, next_look, in_play, before = limits.spent(), _STALLED_SECONDS * limits.factor() / 2, total, total << bits
    while in_play << bits > total:
        now = walk.stepped(now, ended, bits + _SPARE_BITS + walk[0].total.bit_length())
        in_play = sum([sum(ways.values()) for ways in now.values()])
        if limits.spent() - start < next_look:
            continue
        unknown = total - sum(ended.values())
        if log2(before) - log2(unknown + 1) < _LEAST_GAIN:
            raise UnprovedError(
                f"with a chance of {unknown / total:.2g}, {walk.graph.described(walk.root)} has not ended where the "
                "work stops, and that chance hardly shrinks; it may go on for very long, or for ever"
            )
        limits.report(f"a chance of {unknown / total:.2g} is still in play")
        next_look, before = 2 * next_look, unknown
    return Counts(ended, total)


def _half_life(walk: Walk) -> int:
    """So many steps end at least half the plays, from any position. The chances to survive are rounded up."""
    steps = walk.all_steps()
    moves = [([move for _, targets in step.onwards for move in targets], step.total) for step in steps]
    surviving, count = [_SURE] * len(moves), 0
    while 2 * max(surviving) > _SURE:
        limits.spend((walk.moves + 4 * len(moves)) * _SURVIVAL_MOVE_SECONDS)
        surviving = [-(-sum([surviving[at] * ways for at, ways in row]) // total) for row, total in moves]
        count += 1
    return count


def _refuse_endless(law: Endless) -> Counts:
    raise NoExactMethodError("the size of an endless roll inside a game")


class CutGame:
    def __init__(self, games: Games, state: int) -> None:
        self.games, self.graph, self.state = games, games.graph, state
        self.play: Play | None = None  # If all its states are known, and its choices made.
        rule = self.graph.rules[state]
        assert isinstance(rule, FormRule)
        bound = largest_number(rule.form, games.rules.context.values)
        watch = Watch(self.graph, bound, first_look=True, patience=_PATIENCE)
        with collector_paused():
            undecided = explore(self.graph, state, watch)
        if any(self.graph.kinds[node] == FAILED for node in undecided) and not watch.gave_up:
            prepare(self.graph, state)
        if not watch.gave_up:
            with suppress(LimitError), limits.within(_EXACT_SECONDS * limits.factor()):
                self.play = Play(self.graph, state)
        self.methods: list[Callable[[int], Counts]] = [self._flowed, self._in_floats]
        if watch.gave_up and watch.growth.goes_on and watch.growth.largest > _FAR_PAST * max(bound, _FEW_NODES):
            del self.methods[1]  # Nothing in its rules stops the states, so they are not worth listing.
        elif watch.is_wide or not (watch.gave_up or self.play):
            self.methods.reverse()
        elif self.play and (not self._adding_loops or self.play.order.size <= _FEW_NODES):
            self.methods.insert(0, self._exact)
        self.methods.append(self._played_out)
        self.used = self.methods[0]
        self.errors: list[DiceError] = []

    @cached_property
    def _adding_loops(self) -> list[list[int]]:
        assert self.play
        return [loop for loop in self.play.order.loops if loops.sums_in(self.graph, loop)]

    def known_law(self, bits: int) -> Counts:
        """The ways fall short of the total, if possible by about 2**-bits. A method that has failed is dropped."""
        while self.methods:
            self.used = self.methods[0]
            try:
                with collector_paused():
                    return self.used(bits)
            except UndefinedError:
                raise
            except DiceError as error:
                self.errors += [error] * (self.used != self._exact)
                del self.methods[0]
        raise self.errors[0]

    def _exact(self, bits: int) -> Counts:
        assert self.play
        with limits.within(_EXACT_SECONDS * limits.factor()):
            law = self.play.law()
            return law if isinstance(law, Counts) else without_tails(law, bits)

    def _flowed(self, bits: int) -> Counts:
        return flowed(Walk(self.graph, self.state, partial(without_tails, bits=bits + _SPARE_BITS // 2)), bits)

    def _in_floats(self, bits: int) -> Counts:
        return self.games.bounding.known_law(self.state, bits)

    def _played_out(self, bits: int) -> Counts:
        """The last resort, for a game that has finitely many states and needs the laws of its own calls."""
        if not self.graph.ready[self.state]:
            raise NoLawError("its states are not known")
        law = self.games.play(self.state).law()
        return law if isinstance(law, Counts) else without_tails(law, bits)

    @cached_property
    def outcomes(self) -> set[Any] | None:
        """All that it can come to, and perhaps more. None unless those are seen to be finitely many."""
        if self.play and not self._adding_loops:
            with suppress(LimitError), limits.within(_EXACT_SECONDS * limits.factor()):
                law = self.play.law()
                return set(law.ways) if isinstance(law, Counts) else None
        if self.used != self._in_floats:
            return None
        chain, _ = self.games.bounding.rooted(self.state)
        ends = [law for law in chain.laws.values() if isinstance(law, Counts)]
        if (chain.kinds == SUM).any() or len(ends) < len(chain.laws):
            return None
        return {outcome for law in ends for outcome in law.ways}

    @cached_property
    def reach(self) -> Reach:
        """Its result passes the height of the level m with a chance of at most 2**-m."""
        if self.outcomes:
            return among(self.outcomes)
        if not self.play:
            return UNKNOWN
        if any(loops.branches(self.graph, loop) or loops.scales(self.graph, loop) for loop in self._adding_loops):
            return UNKNOWN
        walk = Walk(self.graph, self.state, _refuse_endless)
        try:
            with limits.within(_STALLED_SECONDS * limits.factor()):
                half_life = _half_life(walk)
        except (LimitError, NoExactMethodError, NoLawError):
            return UNKNOWN
        each = among({amount for step in walk.values() for amount, _ in [*step.onwards, *step.ends]})
        return each._replace(height=each.height.times(constant(half_life)).times(LEVEL))
