"""The plans that a question about one statistic of like dice never needs. The command loads them only on demand."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from exactdice.engine.planning.plans import Cuts, Plan, Solver
from exactdice.engine.terms.terms import Linear, Term

if TYPE_CHECKING:
    from exactdice.engine.planning.methods.sweep import Swept

_ON_DEMAND = (
    "engine.games.entrances",
    "engine.lowering.loops",
    "engine.planning.methods.matched_totals",
    "engine.planning.moments",
    "engine.planning.shared_rolls",
    "engine.terms.pool_recipes",
    "language.hints.labels",
    "language.kinds",
    "language.syntax.for_clauses",
)


def swept(terms: Sequence[Term], cuts: Sequence[Cuts]) -> "Swept":
    from exactdice.engine.planning.methods.sweep import Swept

    return Swept(terms, cuts)


def shared(solver: Solver, term: Term, cuts: Cuts, rolls: int) -> Plan:
    from exactdice.engine.planning.methods import matched_totals
    from exactdice.engine.planning.shared_rolls import plan_for

    # The sweep gains from cuts, and its turns make the plainer working.
    is_plain = solver.method is None and solver.steps is None and not cuts
    if is_plain and isinstance(term, Linear) and (matched := matched_totals.offer(term)):
        return matched
    return plan_for(solver, term, cuts, rolls)


def capped(term: Term, cuts: Cuts) -> Term | None:
    from exactdice.engine.planning import horizon

    return horizon.capped(term, cuts)


def load_all() -> None:
    """For a program, which starts once and may then ask anything."""
    for module in _ON_DEMAND:
        import_module(f"exactdice.{module}")
