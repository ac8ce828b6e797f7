"""The plans that a question about one statistic of like dice never needs. The command loads them only on demand."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from exactdice.engine.planning.plans import Cuts, Plan
from exactdice.engine.terms.terms import Term

if TYPE_CHECKING:
    from exactdice.engine.planning.methods.sweep import Swept

_ON_DEMAND = (
    "engine.games.entrances",
    "engine.lowering.loops",
    "engine.planning.conditioning",
    "engine.terms.pool_recipes",
    "language.hints.labels",
    "language.kinds",
)


def swept(terms: Sequence[Term], cuts: Sequence[Cuts]) -> "Swept":
    from exactdice.engine.planning.methods.sweep import Swept

    return Swept(terms, cuts)


def cases(term: Term, cuts: Cuts, rolls: int) -> Plan:
    from exactdice.engine.planning.conditioning import Cases

    return Cases(term, cuts, rolls)


def load_all() -> None:
    """For a program, which starts once and may then ask anything."""
    for module in _ON_DEMAND:
        import_module(f"exactdice.{module}")
