"""A plan: what finding a distribution will cost, known before any of it is done, and the way to do it."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from exactdice.algebra.counts import Counts
from exactdice.algebra.endless import Law
from exactdice.model.terms import Term

METHODS = ("enumerate", "binomial", "partitions", "recursion", "generating-function", "sweep")

# With cuts, only the classes between them are asked for, and any member of a class may stand for it.
Cuts = tuple[int, ...] | None


class Plan(NamedTuple):
    run: Callable[[], Law]
    how: str  # A method, or the way in which parts are joined.
    seconds: float = 0.0
    memory: float = 0.0
    size: float = 1  # At least about so many outcomes,
    bits: float = 1  # over a total of so many bits.


class Step(NamedTuple):
    """A finished plan, as an explanation shows it."""

    term: Term
    cuts: Cuts
    how: str
    law: Law | None  # None where only the moments were needed.
    parts: "list[Step]"
    cases: "list[tuple[dict[Term, object], int, Law]]"  # For each value of the shared rolls: its ways, and the result.
    moments: tuple[Fraction, Fraction | None] = (Fraction(0), None)


class Solver(Protocol):
    """The planner, as its parts see it."""

    method: str | None
    steps: list[Step] | None
    cases: list[tuple[dict[Term, object], int, Law]]
    known: dict[object, Any]

    def plan(self, term: Term, cuts: Cuts) -> Plan: ...
    def solve(self, term: Term, cuts: Cuts = None) -> Law: ...
    def use(self, method: str) -> None: ...


def finite(law: Law) -> Counts:
    assert isinstance(law, Counts)
    return law
