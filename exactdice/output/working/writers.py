"""For each class of plan, the function that sets out its working."""

from collections.abc import Callable
from typing import Any

from exactdice.algebra.counts import Counts
from exactdice.engine.planning import joins, leaves
from exactdice.engine.planning.methods import binomial as binomial_plans
from exactdice.engine.planning.methods import endless as endless_plans
from exactdice.engine.planning.methods import generating as generating_plans
from exactdice.engine.planning.methods import partitions as partition_plans
from exactdice.engine.planning.methods import recursion as recursion_plans
from exactdice.engine.planning.methods.games import Playing
from exactdice.engine.planning.methods.pairs import PairByPair
from exactdice.engine.planning.methods.sweep import Swept
from exactdice.engine.planning.plans import Part, Plan
from exactdice.engine.planning.shared_rolls import AsDice, Cases
from exactdice.output.answers import is_numeric
from exactdice.output.working import binomial, games, generating, partitions, recursion, sweep
from exactdice.output.working.context import StepContext
from exactdice.output.working.outcomes import list_cases
from exactdice.output.working.page import Page, literal

StepWriter = Callable[[Page, Any, StepContext], None]


def _saying(sentence: str) -> StepWriter:
    """Working of one sentence, in which {} stands for the earlier steps."""
    return lambda page, plan, context: page.say(sentence.format(context.earlier))


def _extremum(page: Page, plan: joins.Extremum, context: StepContext) -> None:
    verb = "stay at or below" if plan.highest else "reach"
    page.say(f"The parts are independent ({context.earlier}), so their chances to {verb} a value multiply.")


def _cases(page: Page, plan: Cases, context: StepContext) -> None:
    if plan.swept:
        page.say("Its parts share a roll, so the whole rule is followed in one sweep.")
        sweep.turns(page, plan.swept, context)
        return
    page.say("Its parts share a roll, so the ways of each case of that roll are counted, and the cases are added up.")
    list_cases(page, context.record)


def _as_dice(page: Page, plan: AsDice, context: StepContext) -> None:
    page.say(f"Each independent value in a pool counts as one die with that value's distribution ({context.earlier}).")
    list_cases(page, context.record)


_BY_OUTCOME = _saying("It follows outcome by outcome from {}.")


def _sum(page: Page, plan: joins.Sum, context: StepContext) -> None:
    law = context.record.law
    page.say(f"The parts are independent ({context.earlier}), so their generating functions multiply.")
    if isinstance(law, Counts) and not context.record.cuts and is_numeric(law):
        page.math(literal("G(x) ="), *page.polynomial(sorted(law.ways.items())))


def _ratio(page: Page, plan: Plan, context: StepContext) -> None:
    if isinstance(context.record.law, Counts):
        page.say("Only finitely many ways to explode stay below the values that are asked about, and those are added.")
    else:
        page.say("Its generating function is a ratio of polynomials, built from that of one die.")


WRITERS: dict[type[Plan], StepWriter] = {
    binomial_plans.BinomialTerms: binomial.hits,
    binomial_plans.BinomialTails: binomial.hits,
    binomial_plans.RankedDie: binomial.ranked_die,
    binomial_plans.RankedHugeDie: binomial.ranked_die,
    binomial_plans.Majority: binomial.majorities,
    partition_plans.PartitionedTotals: partitions.totals,
    partition_plans.PartitionedPatterns: partitions.every_pattern,
    partition_plans.ListedPatterns: partitions.listed_patterns,
    partition_plans.HandPatterns: _saying(
        "For each pattern, give a face to each matching set, and choose the set's cards among the copies of that face."
    ),
    recursion_plans.TotalsTable: recursion.totals,
    recursion_plans.PatternsTable: recursion.patterns,
    generating_plans.FairTotal: generating.total,
    generating_plans.FairTails: generating.fair_tails,
    generating_plans.PolynomialPower: generating.total,
    generating_plans.KeepHighest: generating.keep_highest,
    generating_plans.DropLowest: generating.drop_lowest,
    generating_plans.EveryKind: generating.kinds,
    generating_plans.KindTails: generating.kinds,
    generating_plans.MarkedSets: generating.markers,
    generating_plans.MarkedPatterns: generating.markers,
    generating_plans.Surjections: generating.faces_shown,
    generating_plans.DistinctTails: generating.distinct_tails,
    generating_plans.Straights: generating.straights,
    endless_plans.EndlessTotal: _ratio,
    endless_plans.ExplodedTotal: _ratio,
    endless_plans.RolledTotal: _ratio,
    endless_plans.ExtraDiceTotal: _ratio,
    endless_plans.EndlessRanked: _ratio,
    endless_plans.KeptCompounding: _ratio,
    Playing: games.law,
    Swept: sweep.turns,
    PairByPair: _saying(
        "Go through the faces from the top down, and branch on how many dice of each pool show each. "
        "Of the two dice of a pair, the one that shows first is the higher, so only those numbers are remembered."
    ),
    Cases: _cases,
    AsDice: _as_dice,
    leaves.Listing: _saying("One die is listed face by face."),
    joins.Comparison: _saying("The ways of the outcomes that meet the comparison are added ({})."),
    joins.Scale: _saying("Each outcome of {} is scaled and shifted."),
    joins.Sum: _sum,
    joins.SumTails: _saying("The parts are independent ({}), so each value of one moves the threshold for the other."),
    joins.Extremum: _extremum,
    joins.Choice: _saying(
        "The condition is independent of the branches ({}), so each branch counts in proportion to its chance."
    ),
    joins.Mapped: _BY_OUTCOME,
    joins.Combined: _BY_OUTCOME,
    joins.Reused: _saying("It is a definition, rolled afresh, whose distribution is worked out once ({})."),
    Part: _BY_OUTCOME,
}
