"""The planner: split a term into independent parts, pick the cheapest method for each, and join the results."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import inf
from typing import Any

from exactdice import limits
from exactdice.algebra import counts, endless, polynomial
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.rationals import Number, magnitude
from exactdice.algebra.series import whole_multiple
from exactdice.counting import explosions
from exactdice.errors import UndefinedError
from exactdice.model.functions import Among, Apply
from exactdice.model.graph import independent_groups, shared_rolls
from exactdice.model.pools import Dice, Tally
from exactdice.model.stats import TOTAL, Stat
from exactdice.model.terms import Const, Extreme, Fail, If, Linear, Named, Term, Test, extreme, linear
from exactdice.solver import horizon, leaves, methods
from exactdice.solver.conditioning import Conditioning
from exactdice.solver.methods import GENERATING
from exactdice.solver.plans import METHODS, Cuts, Plan, Step, finite
from exactdice.statistics import Pattern, Total


class Planner:
    def __init__(self, method: str | None = None, explaining: bool = False) -> None:
        self.method = method
        self.used: set[str] = set()
        self.known: dict[object, Any] = {}  # Laws of terms, and joint laws of statistics.
        self.steps: list[Step] | None = [] if explaining else None
        self.cases: list[tuple[dict[Term, object], int, Law]] = []

    def use(self, method: str) -> None:
        if self.method not in (None, method):
            subject = "several statistics of one roll" if method == "sweep" else "exploding dice"
            raise leaves.inapplicable(str(self.method), subject)
        self.used.add(method)

    def solve(self, term: Term, cuts: Cuts = None) -> Law:
        plan = self.plan(term, cuts)
        limits.foresee(plan.seconds, plan.memory)
        return plan.run()

    def plan(self, term: Term, cuts: Cuts) -> Plan:
        if cuts and not term.whole:
            cuts = None
        plan = self._plan(term, cuts)
        return Plan(partial(self._run, plan, term, cuts), "parts", *plan[2:])

    def _run(self, plan: Plan, term: Term, cuts: Cuts) -> Law:
        if plan.how in METHODS:
            self.use(plan.how)
        outer = self.steps
        if outer is not None:
            self.steps = []
        try:
            law = self.known.get((term, cuts)) if outer is None else None
            law = law or plan.run()
        finally:
            parts, self.steps = self.steps, outer
        if cuts and isinstance(law, Endless):
            reached = {cut: law.beyond(cut, False) for cut in cuts}
            tails, total = whole_multiple(reached.values())
            law = counts.from_tails(cuts, tails, total)
        if outer is not None:
            outer.append(Step(term, cuts, plan.how, law, parts or [], self.cases if plan.how == "cases" else []))
            self.cases = []
        elif plan.how in METHODS and plan.size * plan.bits < 1e6 and len(self.known) < 1000:
            self.known[term, cuts] = law
        return law

    def _plan(self, term: Term, cuts: Cuts) -> Plan:
        if isinstance(term, Stat) and term.pool.plain:
            simpler = None if isinstance(term.pool, Dice) else leaves.simpler(term)
            return self.plan(simpler, cuts) if simpler else leaves.plain_plan(self, term, cuts)
        if isinstance(term, Const):
            return Plan(partial(certain, term.value), "constant")
        if isinstance(term, Fail):
            return Plan(partial(_fail, term.message), "constant")
        if isinstance(term, Named):
            return self.plan(term.args[0], cuts)
        if isinstance(term, Test):
            inner = self.plan(term.args[0], term.ranges.cuts() or (0,))
            return Plan(lambda: _tested(inner.run(), term), "test", inner.seconds, inner.memory, 2, inner.bits)
        if term.endless and (capped := horizon.capped(term, cuts)):
            return self.plan(capped, cuts)
        if isinstance(term, Stat):
            if simpler := leaves.simpler(term):
                return self.plan(simpler, cuts)
            return leaves.open_plan(self, term, cuts) or self._conditioned(term, cuts, term.rolls)
        if isinstance(term, Tally):
            return self._tallies([(1, term)], 0) or self._conditioned(Named(term), cuts, term.rolls)
        if isinstance(term, If):
            return self._choice(term, cuts)
        if isinstance(term, Apply):
            return self._applied(term, cuts)
        groups = independent_groups(term.args)
        if len(groups) == 1 and len(term.args) > 1:
            tallied = isinstance(term, Linear) and self._tallies(list(zip(term.factors, term.args)), term.offset)
            return tallied or self._conditioned(term, cuts, shared_rolls(term.args))
        if isinstance(term, Extreme):
            return self._extreme(
                [extreme([term.args[i] for i in group], term.highest) for group in groups], term.highest, cuts
            )
        assert isinstance(term, Linear)
        pairs = list(zip(term.factors, term.args))
        parts = [pairs[group[0]] if len(group) == 1 else (1, linear(pairs[i] for i in group)) for group in groups]
        return self._sum(*_like_dice_merged(parts, term.offset), cuts)

    def _conditioned(self, term: Term, cuts: Cuts, rolls: int) -> Plan:
        return Plan(lambda: Conditioning(self, term, cuts).run(rolls), "cases")

    def _tallies(self, pairs: Sequence[tuple[Number, Term]], offset: Number) -> Plan | None:
        """A sum over the extra dice of one exploding pool."""
        scores = {tally.index: factor for factor, tally in pairs if isinstance(tally, Tally) and tally.endless}
        first = pairs[0][1]
        if len(scores) < len(pairs) or not isinstance(first, Tally):
            return None
        chance, _, exploding, _ = first.source.explosion
        die = weighted(counts.gather((scores.get(i, 0), w) for i, w in enumerate(exploding.table().values())))

        def run() -> Law:
            return endless.scaled(
                explosions.rolled_total(explosions.extra_dice(first.source.count, chance), die), 1, offset
            )

        return Plan(run, GENERATING)

    def _scaled(self, factor: Number, term: Term, offset: Number, cuts: Cuts) -> Plan:
        if factor == 1 and not offset:
            return self.plan(term, cuts)
        own = None
        if cuts and factor:
            # factor * x + offset >= cut, solved for a whole x.
            own = tuple(sorted({-((offset - c) // factor) if factor > 0 else (c - offset) // factor + 1 for c in cuts}))
        inner = self.plan(term, own)
        return Plan(lambda: endless.scaled(inner.run(), factor, offset), "scale", *inner[2:])

    def _sum(self, parts: list[tuple[Number, Term]], offset: Number, cuts: Cuts) -> Plan:
        if len(parts) == 1:
            return self._scaled(*parts[0], offset, cuts)
        plans = [self._scaled(factor, term, 0, None) for factor, term in parts]
        order = sorted(range(len(parts)), key=lambda i: (bool(parts[i][1].endless), plans[i].size))
        small, large = _added([plans[i] for i in order[:-1]]), plans[order[-1]]
        if not cuts:
            both = _added([small, large])
            return Plan(lambda: endless.scaled(both.run(), 1, offset), "sum", *both[2:])
        factor, term = parts[order[-1]]
        # Against a few values, a few tails of the largest part can be cheaper than all of it.
        tails = len(cuts) * small.size
        if tails <= 200 and large.seconds > 1e-3 and not term.endless:
            probe = self._scaled(factor, term, 0, ((int(factor * (term.low + term.high)) // 2),))
            large = large._replace(seconds=min(large.seconds, probe.seconds * tails), memory=0)

        def run() -> Law:
            first = endless.scaled(small.run(), 1, offset)
            if isinstance(first, Endless) or term.endless:
                return endless.convolve(first, large.run())
            wanted = None
            if len(cuts) * len(first.ways) <= 1000:
                wanted = tuple(sorted({int(cut - value) for cut in cuts for value in first.ways}))
            second = self._scaled(factor, term, 0, wanted)
            limits.foresee(second.seconds, second.memory)
            law = second.run()
            if isinstance(law, Endless) or len(cuts) > 20:
                return endless.convolve(first, law)
            return counts.tails_of_sum(first, law, cuts)

        seconds = small.seconds + large.seconds
        return Plan(run, "sum", seconds, max(small.memory, large.memory), len(cuts) + 1, small.bits + large.bits)

    def _extreme(self, parts: list[Term], highest: bool, cuts: Cuts) -> Plan:
        plans = [self.plan(part, cuts) for part in parts]

        def run() -> Law:
            laws = [plan.run() for plan in plans]
            if all(isinstance(law, Counts) for law in laws):
                return reduce(partial(counts.extreme, highest=highest), map(finite, laws))
            return endless.ranked([(1, law) for law in laws], 1 if highest else len(laws))

        return _joining(run, "highest" if highest else "lowest", plans, min(plan.size for plan in plans))

    def _choice(self, term: If, cuts: Cuts) -> Plan:
        event, yes, no = term.args
        if shared := event.rolls & (yes.rolls | no.rolls):
            return self._conditioned(term, cuts, shared)
        deciding, branches = self.plan(event, None), {1: self.plan(yes, cuts), 0: self.plan(no, cuts)}

        def run() -> Law:
            cases = sorted(finite(deciding.run()).ways.items(), reverse=True)
            return endless.mixture([(ways, branches[holds].run()) for holds, ways in cases])

        return _joining(run, "choice", [deciding, *branches.values()], 1)

    def _applied(self, term: Apply, cuts: Cuts) -> Plan:
        name = type(term).__name__.lower()
        first = term.args[0]
        if shared := shared_rolls(term.args):
            return self._conditioned(term, cuts, shared)
        if isinstance(term, Among) and self.method in (None, "partitions") and isinstance(first, Stat):
            pool = first.pool
            if isinstance(first.statistic, Pattern) and isinstance(pool, Dice) and isinstance(pool.die, Die):
                return methods.among(pool.count, pool.die, term.choices)
        if term.endless and name in ("product", "reciprocal"):
            return self._conditioned(term, cuts, term.rolls)
        plans, function = [self.plan(arg, None) for arg in term.args], term.of

        def run() -> Law:
            laws = [plan.run() for plan in plans]
            if len(laws) == 2:
                return counts.combine(finite(laws[0]), finite(laws[1]), function, 6e-7)
            if isinstance(laws[0], Endless):
                return endless.floored(laws[0]) if name == "floor" else endless.absolute(laws[0])
            return laws[0].mapped(function, 4e-6 if name == "reciprocal" else 8e-7)

        if len(plans) == 1:
            return _joining(run, name, plans, 1 if name in ("floor", "among") else plans[0].size / 2)
        pairs = plans[0].size * plans[1].size
        joined = _joining(run, name, plans, pairs / 8 if name == "product" else 2)
        return joined._replace(seconds=joined.seconds + counts.pairs_cost(pairs, plans[0].bits, plans[1].bits, 6e-7))


def _fail(message: str) -> Law:
    raise UndefinedError(message)


def _tested(law: Law, term: Test) -> Counts:
    if isinstance(law, Endless):
        chance = law.chance(term.ranges)
        return counts.from_tails((1,), [chance.numerator], chance.denominator)
    holds = term.ranges.holds
    limits.spend(len(law.ways) * (3e-7 + limits.adding(law.bits)))
    return counts.from_tails((1,), [sum([ways for value, ways in law.ways.items() if holds(value)])], law.total)


def _joining(run: Callable[[], Law], how: str, plans: Sequence[Plan], size: float) -> Plan:
    seconds, memory = sum(plan.seconds for plan in plans), max(plan.memory for plan in plans)
    return Plan(run, how, seconds, memory, size, sum(plan.bits for plan in plans))


def _added(plans: list[Plan]) -> Plan:
    """The sum of independent parts, by halves, so that the factors of each product are alike in size."""
    if len(plans) == 1:
        return plans[0]
    left, right = _added(plans[: len(plans) // 2]), _added(plans[len(plans) // 2 :])
    joined = _joining(
        lambda: endless.convolve(left.run(), right.run()), "sum", [left, right], left.size + right.size - 1
    )
    seconds, memory = polynomial.product_cost(left.size, right.size, joined.bits)
    if min(left.size, right.size) <= 3 or seconds == inf:
        return joined
    return joined._replace(seconds=joined.seconds + seconds, memory=max(joined.memory, memory))


def _like_dice_merged(parts: list[tuple[Number, Term]], offset: Number) -> tuple[list[tuple[Number, Term]], Number]:
    """3d6 + 2d6 as 5d6. A fair die that is subtracted is the same die added, less a constant."""
    like: dict[tuple[Number, Die], list[tuple[Number, Dice]]] = {}
    merged = []
    for factor, term in parts:
        pool = term.pool if isinstance(term, Stat) and isinstance(term.statistic, Total) else None
        if isinstance(pool, Dice) and isinstance(pool.die, Die):
            like.setdefault((magnitude(factor) if pool.die.is_run else factor, pool.die), []).append((factor, pool))
        else:
            merged.append((factor, term))
    for (factor, die), group in like.items():
        if len(group) == 1:
            merged.append((group[0][0], Stat(TOTAL, group[0][1])))
            continue
        offset -= sum(factor * pool.count * (die.faces[0] + die.faces[-1]) for own, pool in group if own != factor)
        merged.append((factor, Stat(TOTAL, Dice(group[0][1].rolls, sum(pool.count for _, pool in group), die))))
    return merged, offset
