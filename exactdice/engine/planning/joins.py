"""The plans that join the laws of independent parts."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import inf
from typing import Any

from exactdice import costs, limits
from exactdice.algebra import counts, endless
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import Number
from exactdice.engine.planning.plans import Cuts, Plan, Solver, finite
from exactdice.engine.planning.rewrites import Summand
from exactdice.errors import UndefinedError

# Prices, in seconds unless the name or the comment says otherwise.
_COMPARED_OUTCOME = 3e-7
_APPLIED_OUTCOME = 8e-7
_COMBINED_PAIR = 6e-7
_FREE_SUMMAND_SIZE = 3  # Adding a part with so few outcomes is not priced.
_TAILS_WORTH_PRICING = 200  # So many tails of a part may be cheaper than all of it,
_SUMMAND_WORTH_TAILS = 1e-3  # if all of it takes this long.
_MOST_TAILS_OF_SUMMAND = 1000
_MOST_TAILS_OF_SUM = 20  # Past so many cuts, one convolution beats a pass for each.


class Constant(Plan):
    def __init__(self, value: object) -> None:
        super().__init__()
        self.value = value

    def run(self, solver: Solver) -> Law:
        return certain(self.value)


class Failure(Plan):
    """An error, which counts only if the plan has to run."""

    def __init__(self, message: str) -> None:
        super().__init__()
        self.message = message

    def run(self, solver: Solver) -> Law:
        raise UndefinedError(self.message)


class Reused(Plan):
    """A plan that runs at most once. If it is `paid`, another use has already been charged for that."""

    def __init__(self, plan: Plan, paid: bool = False) -> None:
        super().__init__(0.0 if paid else plan.seconds, plan.memory, plan.size, plan.bits)
        self.plan = plan
        self.law: Law | None = None

    def run(self, solver: Solver) -> Law:
        if self.law is None:
            self.law = self.plan.run(solver)
        return self.law


class Join(Plan):
    """A plan that runs its parts one after another, and then joins their laws."""

    def __init__(self, parts: Sequence[Plan], size: float) -> None:
        super().__init__(0.0, 0.0, size, 0)
        for part in parts:
            self.seconds += part.seconds
            self.memory = max(self.memory, part.memory)
            self.bits += part.bits


class Comparison(Join):
    """1 if the part lies in the ranges, else 0."""

    def __init__(self, part: Plan, ranges: Ranges) -> None:
        super().__init__([part], 2)
        self.part = part
        self.ranges = ranges

    def run(self, solver: Solver) -> Counts:
        law = self.part.run(solver)
        if isinstance(law, Endless):
            chance = law.chance(self.ranges)
            return counts.from_tails((1,), [chance.numerator], chance.denominator)
        limits.spend(len(law.ways) * (_COMPARED_OUTCOME + limits.adding(law.bits)))
        holds = self.ranges.holds
        meeting = sum([ways for value, ways in law.ways.items() if holds(value)])
        return counts.from_tails((1,), [meeting], law.total)


class Scale(Join):
    """factor * part + offset."""

    def __init__(self, part: Plan, factor: Number, offset: Number) -> None:
        super().__init__([part], part.size)
        self.part = part
        self.factor = factor
        self.offset = offset

    def run(self, solver: Solver) -> Law:
        return endless.scaled(self.part.run(solver), self.factor, self.offset)


class Sum(Join):
    """left + right + offset, by one convolution."""

    def __init__(self, left: Plan, right: Plan, offset: Number = 0) -> None:
        super().__init__([left, right], left.size + right.size - 1)
        self.left = left
        self.right = right
        self.offset = offset
        seconds, memory = costs.packed_product(left.size, right.size, self.bits)
        if min(left.size, right.size) > _FREE_SUMMAND_SIZE and seconds != inf:
            self.seconds += seconds
            self.memory = max(self.memory, memory)

    def run(self, solver: Solver) -> Law:
        law = endless.convolve(self.left.run(solver), self.right.run(solver))
        return endless.scaled(law, 1, self.offset) if self.offset else law


class SumTails(Join):
    """The classes of rest + largest + offset between cuts.

    Each value of the rest moves the cuts, and the largest summand is then asked only for those tails.
    """

    def __init__(self, rest: Plan, largest: Summand, whole: Plan, offset: Number, cuts: tuple[int, ...]) -> None:
        super().__init__([rest, whole], len(cuts) + 1)
        self.rest = rest
        self.largest = largest
        self.whole = whole  # The plan for the whole law of the largest summand.
        self.offset = offset
        self.cuts = cuts

    def price_by_tails(self, one_tail: Plan) -> None:
        """Take the price of the tails, where they are cheaper than the whole of the largest summand."""
        tails = len(self.cuts) * self.rest.size
        self.seconds = self.rest.seconds + min(self.whole.seconds, one_tail.seconds * tails)
        self.memory = self.rest.memory

    def run(self, solver: Solver) -> Law:
        rest = endless.scaled(self.rest.run(solver), 1, self.offset)
        if isinstance(rest, Endless) or self.largest.term.endless:
            return endless.convolve(rest, self.whole.run(solver))
        moved_cuts = None
        if len(self.cuts) * len(rest.ways) <= _MOST_TAILS_OF_SUMMAND:
            moved_cuts = tuple(sorted({int(cut - value) for cut in self.cuts for value in rest.ways}))
        plan = scaled_plan(solver, self.largest, 0, moved_cuts)
        limits.foresee(plan.seconds, plan.memory)
        largest = plan.run(solver)
        if isinstance(largest, Endless) or len(self.cuts) > _MOST_TAILS_OF_SUM:
            return endless.convolve(rest, largest)
        return counts.tails_of_sum(rest, largest, self.cuts)


class Extremum(Join):
    """The highest or the lowest of the parts."""

    def __init__(self, parts: Sequence[Plan], highest: bool) -> None:
        super().__init__(parts, min(part.size for part in parts))
        self.parts = parts
        self.highest = highest

    def run(self, solver: Solver) -> Law:
        laws = [part.run(solver) for part in self.parts]
        if all(isinstance(law, Counts) for law in laws):
            return reduce(partial(counts.extreme, highest=self.highest), map(finite, laws))
        rank = 1 if self.highest else len(laws)
        return endless.ranked([(1, law) for law in laws], rank)


class Choice(Join):
    """One of two branches, by an event that is independent of both. A branch that cannot be reached does not run."""

    def __init__(self, event: Plan, yes: Plan, no: Plan) -> None:
        super().__init__([event, yes, no], 1)
        self.event = event
        self.yes = yes
        self.no = no

    def run(self, solver: Solver) -> Law:
        ways = finite(self.event.run(solver)).ways
        branches = []
        for holds, branch in ((1, self.yes), (0, self.no)):
            if holds in ways:
                branches.append((ways[holds], branch.run(solver)))
        return endless.mixture(branches)


class Mapped(Join):
    """A function of one part, outcome by outcome. `of_endless` is the same function of a whole endless law."""

    def __init__(
        self,
        part: Plan,
        function: Callable[[Any], Any],
        size: float,
        seconds_each: float = _APPLIED_OUTCOME,
        of_endless: Callable[[Endless], Law] | None = None,
    ) -> None:
        super().__init__([part], size)
        self.part = part
        self.function = function
        self.seconds_each = seconds_each
        self.of_endless = of_endless

    def run(self, solver: Solver) -> Law:
        law = self.part.run(solver)
        if isinstance(law, Endless) and self.of_endless:
            return self.of_endless(law)
        return finite(law).mapped(self.function, self.seconds_each)


class Combined(Join):
    """A function of two finite parts, pair by pair."""

    def __init__(self, left: Plan, right: Plan, function: Callable[[Any, Any], Any], size: float) -> None:
        super().__init__([left, right], size)
        self.seconds += costs.outcome_pairs(left.size * right.size, left.bits, right.bits, _COMBINED_PAIR)
        self.left = left
        self.right = right
        self.function = function

    def run(self, solver: Solver) -> Law:
        left = finite(self.left.run(solver))
        right = finite(self.right.run(solver))
        return counts.combine(left, right, self.function, _COMBINED_PAIR, listed=solver.lists_fractions)


def combination(parts: Sequence[Plan], function: Callable[..., Any]) -> Plan:
    """A function of any number of finite parts, from the joint law of them all."""
    first, *others = parts
    joint: Plan = Mapped(first, lambda value: (value,), first.size)
    for part in others:
        joint = Combined(joint, part, lambda values, value: (*values, value), joint.size * part.size)
    return Mapped(joint, lambda values: function(*values), 2)


def scaled_plan(solver: Solver, summand: Summand, offset: Number, cuts: Cuts) -> Plan:
    factor, term = summand
    if factor == 1 and not offset:
        return solver.plan(term, cuts)
    unscaled_cuts = None
    if cuts and factor:
        unscaled_cuts = tuple(sorted({_cut_before_scaling(cut, factor, offset) for cut in cuts}))
    return Scale(solver.plan(term, unscaled_cuts), factor, offset)


def _cut_before_scaling(cut: int, factor: Number, offset: Number) -> int:
    """The least whole x past the point where factor * x + offset crosses the cut."""
    if factor > 0:
        return -((offset - cut) // factor)
    return (cut - offset) // factor + 1


def sum_plan(solver: Solver, summands: Sequence[Summand], offset: Number, cuts: Cuts) -> Plan:
    """The plan for independent summands and an offset."""
    if len(summands) == 1:
        return scaled_plan(solver, summands[0], offset, cuts)
    plans = [scaled_plan(solver, summand, 0, None) for summand in summands]
    *smaller, last = sorted(range(len(plans)), key=lambda i: (bool(summands[i].term.endless), plans[i].size))
    rest, whole = _by_halves([plans[i] for i in smaller]), plans[last]
    if not cuts:
        return Sum(rest, whole, offset)
    largest = summands[last]
    plan = SumTails(rest, largest, whole, offset, cuts)
    few_tails = len(cuts) * rest.size <= _TAILS_WORTH_PRICING
    if few_tails and whole.seconds > _SUMMAND_WORTH_TAILS and not largest.term.endless:
        middle = int(largest.factor * (largest.term.low + largest.term.high)) // 2
        plan.price_by_tails(scaled_plan(solver, largest, 0, (middle,)))
    return plan


def _by_halves(plans: Sequence[Plan]) -> Plan:
    """A sum in which the factors of each convolution are alike in size."""
    if len(plans) == 1:
        return plans[0]
    half = len(plans) // 2
    return Sum(_by_halves(plans[:half]), _by_halves(plans[half:]))
