"""The law of a game, which the game's own solver finds."""

from exactdice.algebra.laws import Law
from exactdice.engine.planning.plans import Cuts, Plan, Solver
from exactdice.engine.terms.played import Played


class Playing(Plan):
    def __init__(self, term: Played, cuts: Cuts) -> None:
        super().__init__(*term.play.price())
        self.play = term.play
        self.cap = term.cap
        if self.cap is None and cuts:
            self.cap = cuts[-1]  # All results from the last cut up are alike.

    def run(self, solver: Solver) -> Law:
        return self.play.law(self.cap)
