"""The planner: split a term into independent parts, pick the cheapest method for each, and join the results."""

from collections.abc import Sequence
from functools import partial
from math import inf
from typing import Any

from exactdice import limits
from exactdice.algebra import counts, endless
from exactdice.algebra.integers import whole_multiple
from exactdice.algebra.laws import Endless, Law
from exactdice.engine.planning import joins, leaves, on_demand, rewrites
from exactdice.engine.planning.methods import endless as endless_methods
from exactdice.engine.planning.methods.games import Playing
from exactdice.engine.planning.methods.partitions import ListedPatterns
from exactdice.engine.planning.plans import Case, Cuts, MomentRecord, Part, Plan, Record
from exactdice.engine.terms.functions import Absolute, Among, Apply, Floor, Product, Reciprocal, Remainder
from exactdice.engine.terms.graph import independent_groups, shared_rolls
from exactdice.engine.terms.played import Played, explored, rolls_of_start
from exactdice.engine.terms.pools import Dice, Tally
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Pattern
from exactdice.engine.terms.terms import Const, Extreme, Fail, Fresh, If, Linear, Named, Term, Test, extreme
from exactdice.errors import NoExactMethodError

# Prices, in seconds unless the name or the comment says otherwise.
_MOST_PARTIAL_DEFINITIONS = 2  # A definition that is asked for more sets of cuts is worked out whole.
_MOST_REMEMBERED_LAWS = 1000
_MOST_REMEMBERED_BITS = 1e6
_RECIPROCAL_OUTCOME = 4e-6
_PAIRS_PER_PRODUCT = 8  # About so many pairs of factors have the same product.


class Planner:
    def __init__(self, method: str | None = None, explaining: bool = False) -> None:
        self.method = method
        self.used: set[str] = set()
        self.known: dict[object, Any] = {}  # Laws of terms, and joint laws of statistics.
        self.steps: list[Record | MomentRecord] | None = [] if explaining else None
        self.cases: list[Case] = []
        self.lists_fractions = False
        self.definitions: dict[Term, dict[Cuts, joins.Reused]] = {}  # The plans for each body of a definition.
        self.hopeless: dict[tuple[Term, Cuts], tuple[str, str]] = {}

    def use(self, method: str) -> None:
        """Note that a method is about to run, and refuse it if the user named another."""
        if self.method is not None and self.method != method:
            subject = "several statistics of one roll" if method == "sweep" else "exploding dice"
            raise leaves.inapplicable(self.method, subject)
        self.used.add(method)

    def solve(self, term: Term, cuts: Cuts = None) -> Law:
        return self.carry_out(self.plan(term, cuts))

    def carry_out(self, part: Part) -> Law:
        """Run a plan, unless its price is past the limits."""
        # Each roll of a nested term leads back to the same parts, so one without a method is tried only once.
        key = part.term, part.cuts
        if key in self.hopeless:
            raise NoExactMethodError(*self.hopeless[key])
        limits.foresee(part.seconds, part.memory)
        try:
            return self.run(part)
        except NoExactMethodError as error:
            self.hopeless[key] = error.subject, error.advice
            raise

    def plan(self, term: Term, cuts: Cuts) -> Part:
        if term.unexplored:
            term = explored(term)  # The price of a game shows only in its states.
        if cuts and not term.whole:
            cuts = None
        return Part(term, cuts, self._choose(term, cuts))

    def run(self, part: Part) -> Law:
        plan = part.plan
        if plan.method:
            self.use(plan.method)
        if self.steps is not None:
            return self._run_on_record(part, self.steps)
        key = part.term, part.cuts
        law: Law | None = self.known.get(key)
        if law is None:
            law = _in_classes(plan.run(self), part.cuts)
            small = plan.size * plan.bits < _MOST_REMEMBERED_BITS
            if plan.method and small and len(self.known) < _MOST_REMEMBERED_LAWS:
                self.known[key] = law
        return law

    def _run_on_record(self, part: Part, steps: list[Record | MomentRecord]) -> Law:
        inner: list[Record | MomentRecord] = []
        self.steps = inner
        try:
            law = _in_classes(part.plan.run(self), part.cuts)
        finally:
            self.steps = steps
        cases = self.cases if part.plan.has_cases else []
        steps.append(Record(part.term, part.cuts, part.plan, law, inner, cases))
        self.cases = []
        return law

    def _choose(self, term: Term, cuts: Cuts) -> Plan:
        # A name and a comparison first hand their cuts inwards, where they may give endless dice a cap.
        if term.endless and not isinstance(term, Named | Test | Fresh) and (capped := on_demand.capped(term, cuts)):
            return self.plan(capped, cuts)
        match term:
            case Stat():
                return self._statistic(term, cuts)
            case Test() if start := rolls_of_start(term.item):
                # Once its start is known, the game may be cut off at the threshold.
                return on_demand.shared(self, term, cuts, start)
            case Test():
                return joins.Comparison(self.plan(term.item, term.ranges.cuts() or (0,)), term.ranges)
            case Linear():
                return self._sum(term, cuts)
            case Const():
                return joins.Constant(term.value)
            case Fail():
                return joins.Failure(term.message)
            case Named():
                return self.plan(term.inner, cuts)
            case Fresh():
                return self._defined(term.body, cuts)
            case Tally():
                return endless_methods.offer_for_tallies([(1, term)], 0) or on_demand.shared(
                    self, Named(term), cuts, term.rolls
                )
            case If():
                return self._choice(term, cuts)
            case Extreme():
                return self._extreme(term, cuts)
            case Played():
                return Playing(term, cuts)
            case Apply():
                return self._applied(term, cuts)
        raise AssertionError(f"a {type(term).__name__} has no law")

    def _defined(self, body: Term, cuts: Cuts) -> Plan:
        """A definition is worked out once. Only its first few uses get just the classes that they ask for."""
        plans = self.definitions.setdefault(body, {})
        if cuts not in plans and not body.endless and (None in plans or len(plans) >= _MOST_PARTIAL_DEFINITIONS):
            cuts = None
        if cuts not in plans:
            plans[cuts] = joins.Reused(self.plan(body, cuts))
            return plans[cuts]
        return joins.Reused(plans[cuts], paid=True)

    def _statistic(self, term: Stat, cuts: Cuts) -> Plan:
        if rewritten := rewrites.simpler(term):
            return self.plan(rewritten, cuts)
        if term.pool.sweepable:
            return leaves.cheapest(term, cuts, self.method)
        if rewritten := rewrites.hits_as_total(term) or self._die_by_die(term):
            return self.plan(rewritten, cuts)
        return endless_methods.offer(term, cuts) or on_demand.shared(self, term, cuts, term.rolls)

    def _sum(self, term: Linear, cuts: Cuts) -> Plan:
        summands = rewrites.independent_summands(term)
        if len(summands) == 1 and len(term.args) > 1:
            if rewritten := self._die_by_die(term):
                return self.plan(rewritten, cuts)
            tallies = endless_methods.offer_for_tallies(term.pairs, term.offset)
            return tallies or on_demand.shared(self, term, cuts, shared_rolls(term.args))
        summands, offset = rewrites.like_dice_merged(summands, term.offset)
        return joins.sum_plan(self, summands, offset, cuts)

    def _die_by_die(self, term: Term) -> Term | None:
        return rewrites.die_by_die(term) if self.method is None else None

    def _extreme(self, term: Extreme, cuts: Cuts) -> Plan:
        groups = independent_groups(term.args)
        if len(groups) == 1:
            return on_demand.shared(self, term, cuts, shared_rolls(term.args))
        parts = [extreme([term.args[place] for place in group], term.highest) for group in groups]
        return joins.Extremum([self.plan(part, cuts) for part in parts], term.highest)

    def _choice(self, term: If, cuts: Cuts) -> Plan:
        event, yes, no = term.event, term.yes, term.no
        if shared := event.rolls & (yes.rolls | no.rolls):
            return on_demand.shared(self, term, cuts, shared)
        return joins.Choice(self.plan(event, None), self.plan(yes, cuts), self.plan(no, cuts))

    def _applied(self, term: Apply, cuts: Cuts) -> Plan:
        if shared := shared_rolls(term.args):
            return on_demand.shared(self, term, cuts, shared)
        if isinstance(term, Among) and (listed := self._listed_patterns(term.item, term.choices)):
            return listed
        if isinstance(term, Remainder) and isinstance(term.divisor, Const) and term.divisor.value:
            divisor = term.divisor.value
            of_endless = partial(endless.remainder, divisor=divisor)
            return joins.Mapped(
                self.plan(term.dividend, None), lambda value: term.of(value, divisor), 2, of_endless=of_endless
            )
        if term.endless and not isinstance(term, Floor | Absolute) and not _are_bounded(term.args):
            return on_demand.shared(self, term, cuts, term.rolls)
        parts, function = [self.plan(arg, None) for arg in term.args], term.of
        if len(parts) > 2:
            return joins.combination(parts, function)
        if len(parts) == 2:
            left, right = parts
            size = left.size * right.size / _PAIRS_PER_PRODUCT if isinstance(term, Product) else 2
            return joins.Combined(left, right, function, size)
        (part,) = parts
        if isinstance(term, Floor):
            return joins.Mapped(part, function, 1, of_endless=endless.floored)
        if isinstance(term, Absolute):
            return joins.Mapped(part, function, part.size / 2, of_endless=endless.absolute)
        if isinstance(term, Reciprocal):
            return joins.Mapped(part, function, part.size / 2, _RECIPROCAL_OUTCOME)
        return joins.Mapped(part, function, 1)

    def _listed_patterns(self, term: Term, patterns: frozenset[tuple[int, ...]]) -> Plan | None:
        if self.method not in (None, "partitions") or not isinstance(term, Stat):
            return None
        if not isinstance(term.statistic, Pattern) or not isinstance(term.pool, Dice):
            return None
        dice = leaves.like_dice(term, None)
        return ListedPatterns(dice, patterns) if dice else None


def _are_bounded(terms: Sequence[Term]) -> bool:
    """Whether each has only finitely many values, though its dice may be endless."""
    return all(not term.endless or (term.whole and term.high - term.low < inf) for term in terms)


def _in_classes(law: Law, cuts: Cuts) -> Law:
    """With cuts, an endless law has only finitely many classes."""
    if not cuts or not isinstance(law, Endless):
        return law
    tails, total = whole_multiple([law.beyond(cut, False) for cut in cuts])
    return counts.from_tails(cuts, tails, total)
