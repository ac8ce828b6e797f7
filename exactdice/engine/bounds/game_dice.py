"""The way from a question into its games, where each game stands for a finite die."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any

from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.engine.bounds.cut_games import CutGame
from exactdice.engine.bounds.growth import UNBOUNDED, UNIT
from exactdice.engine.bounds.induction import reach_by_rules
from exactdice.engine.bounds.reach import UNKNOWN, Reach, either, is_wrapper
from exactdice.engine.games.entrances import Entrance, Games
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.plays import Play
from exactdice.engine.lowering.calls import as_settled
from exactdice.engine.lowering.context import Bits, Context
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.terms import Term
from exactdice.errors import DiceError
from exactdice.language.core import building, forms
from exactdice.memo import Memo

_MOST_STARTS = 2_000


class _Dice(Games):
    """Only the question sees these. Inside a game, another one is played as it is."""

    def __init__(self, games: Games, law_of: Callable[[int], Law]) -> None:
        self.__dict__.update(games.__dict__, plays={})
        self.law_of = law_of

    def _new_play(self, state: int) -> Play:
        return Play(self.graph, self.graph.new_end(self.law_of(state)))


class GameDice(Entrance):
    """For all the rounds of one question. `roll_as` says which law a game has in the next."""

    def __init__(self, games: Games) -> None:
        super().__init__(games, 0, [])
        self.cut_games: Memo[int, CutGame] = Memo(lambda state: CutGame(games, state))
        self.exact_games = games
        self.calls: list[tuple[forms.Call | forms.Choice, list[Term]]] = []

    def roll_as(self, law_of: Callable[[CutGame], Law]) -> None:
        self.games, self.calls = _Dice(self.exact_games, lambda state: law_of(self.cut_games[state])), []

    def entered(self, lowering: Context, game: forms.Call | forms.Choice) -> Term:
        pool_uses = self.games.rules.values.pool_uses
        if isinstance(game, forms.Choice):
            needed, seen = pool_uses.needed_by(game), [forms.Read(variable, game.at) for variable in game.reads]
            handed = [name if name.variable in needed else building.total(name) for name in seen]
        elif is_wrapper(game.definition):
            return lowering.term(rewriting.written_out(game))
        else:
            handed = list(pool_uses.arguments(game))
        spare = lowering.within(lowering.scope, Bits(lowering.bits.next))
        self.calls.append((game, list(map(spare.term, handed))))
        return super().entered(lowering, game)

    def _with_endless_knowledge(self, lowering: Context, choice: forms.Choice) -> None:
        """What the player has seen is cut off too, so each state that is left can be played."""

    def _values_of(self, argument: Term) -> list[Any]:
        law = self.games.rules.context.law_of(as_settled(argument))
        assert isinstance(law, Counts)
        return list(map(KnownPool, law.ways) if isinstance(argument, Pool) else law.ways)

    def _starts(self, game: forms.Call | forms.Choice, arguments: Sequence[Term]) -> list[int] | None:
        """Each state from which a call can start, also on the rolls that are cut off. None if that is not known."""
        if self.games.program.rolls_again or any(term.endless or term.unexplored for term in arguments):
            return None
        values = list(map(self._values_of, arguments))
        if prod(map(len, values)) > _MOST_STARTS:
            return None
        return [self.rule_for(game)[state] for state in product(*values)]

    def _reach_of_all(self) -> Reach:
        """It holds for each game that the question has called, whatever was rolled before."""
        reaches = [Reach()]
        try:
            for game, arguments in self.calls:
                starts = [] if game.is_event else self._starts(game, arguments)
                reaches += [UNKNOWN] if starts is None else [self.cut_games[state].reach for state in starts]
        except DiceError:
            return UNKNOWN  # Such a state may be one that no roll leads to.
        return either(reaches)

    def reach_of(self, game: forms.Call | forms.Choice, arguments: Sequence[Reach], are_all_met: bool) -> Reach:
        """By its states if the calls that the question can make `are_all_met`, and otherwise by its rules."""
        if game.is_event:
            return Reach()
        if game.is_pool:
            return UNKNOWN._replace(dice=UNBOUNDED)
        by_states = self._reach_of_all() if are_all_met else UNKNOWN
        if by_states.height.is_bounded or isinstance(game, forms.Choice):
            return by_states._replace(rolls=UNIT)
        return reach_by_rules(game, arguments, self.games.rules.context)
