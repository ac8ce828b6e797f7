"""A plan is data: what will be done, and what that will cost, known before any of it is done."""

from fractions import Fraction
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.engine.terms.terms import Term

GENERATING = "generating-function"
GAME = "states"  # What answers a game. It cannot be asked for.
METHODS = ("enumerate", "binomial", "partitions", "recursion", GENERATING, "sweep")  # The most general is last.

# With cuts, only the classes between them are asked for, and any member of a class may stand for it.
Cuts = tuple[int, ...] | None

# One value of some shared rolls: what each of them showed, the ways of that, and the law that is then left.
Case = tuple[dict[Term, object], int, Law]


class Plan:
    """One way to find a law. The law will have at least about `size` outcomes, over a total of about `bits` bits."""

    method: ClassVar[str | None] = None  # None for a plan that counts nothing itself.
    has_cases: ClassVar[bool] = False  # It leaves its cases with the solver.

    def __init__(self, seconds: float = 0.0, memory: float = 0.0, size: float = 1, bits: float = 1) -> None:
        self.seconds = seconds
        self.memory = memory
        self.size = size
        self.bits = bits

    def run(self, solver: "Solver") -> Law:
        raise NotImplementedError


class Part(Plan):
    """A term with the plan that was chosen for it. The solver remembers its law, and records it for the working."""

    def __init__(self, term: Term, cuts: Cuts, plan: Plan) -> None:
        super().__init__(plan.seconds, plan.memory, plan.size, plan.bits)
        self.term = term
        self.cuts = cuts
        self.plan = plan

    def run(self, solver: "Solver") -> Law:
        return solver.run(self)


class Record(NamedTuple):
    """A plan that ran, with its result and the records of the parts that it ran."""

    term: Term
    cuts: Cuts
    plan: Plan
    law: Law
    parts: "list[Record | MomentRecord]"
    cases: list[Case]


# The rules that give moments without a law.
Identity = Literal["sum", "product", "square", "choice", "wald", "faces", "ranks", "cards", "game"]


class MomentRecord(NamedTuple):
    """Moments that were found without the law."""

    term: Term
    identity: Identity
    mean: Fraction
    variance: Fraction | None
    parts: "list[Record | MomentRecord]"


class Solver(Protocol):
    """The planner, as plans see it."""

    method: str | None  # The method that the user named.
    steps: list[Record | MomentRecord] | None  # None unless the working is wanted.
    cases: list[Case]  # A plan that settles shared rolls leaves its cases here, for its record.
    known: dict[object, Any]
    lists_fractions: bool  # The answer is a whole distribution whose outcomes may be fractions.

    def plan(self, term: Term, cuts: Cuts) -> Part: ...
    def run(self, part: Part) -> Law: ...
    def carry_out(self, part: Part) -> Law: ...
    def solve(self, term: Term, cuts: Cuts = None) -> Law: ...
    def use(self, method: str) -> None: ...


def finite(law: Law) -> Counts:
    assert isinstance(law, Counts)
    return law
