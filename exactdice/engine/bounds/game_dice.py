"""The way from a question into its games, where each game stands for a finite die."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any

from exactdice.algebra.counts import Counts
from exactdice.engine.bounds.cut_games import CutGame
from exactdice.engine.bounds.reach import UNKNOWN, Reach, either, is_wrapper
from exactdice.engine.games.entrances import Entrance, Games
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.plays import Play
from exactdice.engine.lowering.context import Context
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.terms import Term
from exactdice.errors import DiceError
from exactdice.language.core import forms
from exactdice.memo import Memo

_MOST_STARTS = 2_000


class _Dice(Games):
    """Only the question sees these. Inside a game, another one is played as it is."""

    def __init__(self, games: Games, law_of: Callable[[int], Counts]) -> None:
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

    def roll_as(self, law_of: Callable[[CutGame], Counts]) -> None:
        self.games, self.calls = _Dice(self.exact_games, lambda state: law_of(self.cut_games[state])), []

    def entered(self, lowering: Context, game: forms.Call | forms.Choice) -> Term:
        if isinstance(game, forms.Choice):
            self.calls.append((game, [lowering.scope[variable].term for variable in game.reads]))
        elif is_wrapper(game.definition):
            return lowering.term(rewriting.written_out(game))
        else:
            spare = lowering.within(lowering.scope, type(lowering.bits)(lowering.bits.next))
            self.calls.append((game, list(map(spare.term, self.games.rules.values.pool_uses.arguments(game)))))
        return super().entered(lowering, game)

    def _with_endless_knowledge(self, lowering: Context, choice: forms.Choice) -> None:
        """What the player has seen is cut off too, so each state that is left can be played."""

    def _starts(
        self, game: forms.Call | forms.Choice, arguments: Sequence[Term], lowering: Context
    ) -> list[int] | None:
        """Each state from which a call can start, also on the rolls that are cut off. None if that is not known."""
        if any(term.endless or term.unexplored or isinstance(term, Pool) for term in arguments):
            return None
        values: list[Any] = []
        for term in arguments:
            law = lowering.law_of(term)
            assert isinstance(law, Counts)
            values.append(law.ways)
        if prod(map(len, values)) > _MOST_STARTS:
            return None
        return [self.rule_for(game)[state] for state in product(*values)]

    def reach(self) -> Reach:
        """It holds for each game that the question has called, whatever was rolled before."""
        reaches = [Reach()]
        try:
            for game, arguments in self.calls:
                if game.is_event:
                    continue
                starts = self._starts(game, arguments, self.games.rules.context)
                reaches += [UNKNOWN] if starts is None else [self.cut_games[state].reach for state in starts]
        except DiceError:
            return UNKNOWN  # Such a state may be one that no roll leads to.
        return either(reaches)
