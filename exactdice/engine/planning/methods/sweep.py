"""The sweep: the method for any statistics of finitely many dice, and for any rule over them."""

from collections.abc import Sequence

from exactdice.algebra.counts import Counts
from exactdice.engine.counting.sweep.running import Sweep
from exactdice.engine.planning.folding.arranging import schedule_for
from exactdice.engine.planning.folding.survey import ListedTerms
from exactdice.engine.planning.plans import Cuts, Plan, Solver
from exactdice.engine.terms.terms import Term

_MOST_SECONDS_FORESEEN = 0.05  # No more of a sweep's estimate is counted before it starts.


class Swept(Plan):
    """The law of a term, or the joint law of several, with the rule that makes them folded into the sweep."""

    method = "sweep"

    def __init__(self, terms: Sequence[Term], cuts: Sequence[Cuts], listed: Sequence[ListedTerms] = ()) -> None:
        self.schedule = schedule_for(terms, cuts, listed)
        # The estimate counts states from bounds. It ranks plans well, but can run far too high to refuse by.
        self.expected = self.schedule.seconds
        super().__init__(min(self.expected, _MOST_SECONDS_FORESEEN), 0, 1, self.schedule.program.bits)
        self.states: list[int] = []  # After each turn, once it has run.

    def run(self, solver: Solver) -> Counts:
        if self.schedule.program.sources:
            solver.use("sweep")
        sweep = Sweep(self.schedule)
        self.states = sweep.states_held
        return sweep.run()
