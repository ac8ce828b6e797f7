"""The law of a game, which the game's own solver finds."""

from exactdice.algebra.laws import Law
from exactdice.engine.planning.plans import Cuts, Plan, Solver
from exactdice.engine.terms.played import Played


class Playing(Plan):
    def __init__(self, term: Played, cuts: Cuts) -> None:
        super().__init__(*term.play.price())
        self.play = term.play
        self.cap = cuts[-1] if cuts and term.cap is None else term.cap

    def run(self, solver: Solver) -> Law:
        return self.play.law(self.cap)
