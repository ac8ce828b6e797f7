"""The plans that a question about one statistic of like dice never needs. The command loads them only on demand."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from exactdice.model.terms import Term
from exactdice.solver.plans import Cuts, Plan

if TYPE_CHECKING:
    from exactdice.solver.methods.sweep import Swept


def swept(terms: Sequence[Term], cuts: Sequence[Cuts]) -> "Swept":
    from exactdice.solver.methods.sweep import Swept

    return Swept(terms, cuts)


def cases(term: Term, cuts: Cuts, rolls: int) -> Plan:
    from exactdice.solver.conditioning import Cases

    return Cases(term, cuts, rolls)


def load_all() -> None:
    """For a program, which starts once and may then ask anything."""
    import exactdice.games.entrances
    import exactdice.model.loops
    import exactdice.model.pool_recipes
    import exactdice.solver.conditioning
    import exactdice.syntax.definitions
    import exactdice.syntax.labels  # noqa: F401
