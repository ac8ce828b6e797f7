"""The working of the binomial method."""

from collections.abc import Sequence

from exactdice.algebra.die import weight_classes
from exactdice.algebra.integers import big, power
from exactdice.engine.counting import binomial
from exactdice.engine.planning.methods.binomial import BinomialTails, BinomialTerms, Majority, RankedDie
from exactdice.engine.planning.methods.like_dice import LikeDice
from exactdice.output.document import with_mathematics
from exactdice.output.working import arguments
from exactdice.output.working.context import StepContext, add_up
from exactdice.output.working.page import Page


def _list_terms(page: Page, count: int, hit: int, miss: int, spans: Sequence[range]) -> int:
    """List the terms for these numbers of hits, and give their sum."""
    hits, misses = page.number(hit), page.number(miss)

    def cells(k: int) -> list[object]:
        ways = next(binomial.terms(count, hit, miss, k))
        return [k, with_mathematics(f"$C({count}, {k}) * {hits}^{k} * {misses}^{count - k}$"), ways]

    ways = 0
    for span in spans:
        page.table(["k", "term", "ways"], span, cells)
        ways += binomial.at_least(count, hit, miss, span.start) - binomial.at_least(count, hit, miss, span.stop)
    return ways


def hits(page: Page, plan: BinomialTerms | BinomialTails, context: StepContext) -> None:
    count, die = plan.dice.count, plan.dice.die
    # The plan has the ways of one die in lowest terms; the reader counts the faces of the die as it was written.
    hit = plan.hit * die.total // (plan.hit + plan.miss)
    side = context.shorter_side(0, count)
    page.say(f"One die hits in {page.number(hit)} of {page.number(die.total)} ways. For exactly k hits:")
    ways = _list_terms(page, count, hit, die.total - hit, side.spans)
    add_up(page, ways, power(big(die.total), count), side.failing)


def ranked_die(page: Page, plan: RankedDie, context: StepContext) -> None:
    dice, rank = plan.dice, plan.dice.stop
    if rank in (1, dice.count) and dice.cuts and len(plan.cuts) == 1:
        (face,) = plan.cuts
        arguments.extreme_die(page, dice.count, rank == 1, face, plan.ways_for_one_die(face), dice.die.total)
        return
    page.say(f"Die number {rank} from the top reaches a face when at least {rank} of the {dice.count} dice do.")
    page.table(
        ["face", "ways for one die", f"ways for {rank} or more"],
        plan.cuts,
        lambda face: [face, plan.ways_for_one_die(face), plan.ways_to_reach(face)],
    )
    if dice.cuts and len(dice.cuts) == 1:
        hit = plan.ways_for_one_die(dice.cuts[0])
        page.say("The terms of that sum, for k dice that reach it:")
        _list_terms(page, dice.count, hit, dice.die.total - hit, [range(rank, dice.count + 1)])


def majorities(page: Page, plan: Majority, context: StepContext) -> None:
    dice = plan.dice
    for size in dice.cuts or range(dice.count // 2 + 1, dice.count + 1):
        if size <= dice.count:
            majority(page, dice, size)


def majority(page: Page, dice: LikeDice, size: int) -> None:
    page.say(f"Only one face can show {size} or more times among {dice.count} dice, so the faces' ways add up.")
    for weight, faces in weight_classes(dice.die):
        ways = _list_terms(page, dice.count, weight, dice.die.total - weight, [range(size, dice.count + 1)])
        page.say(f"That is {page.number(ways)} for one face, and {page.number(ways * faces)} for {faces}.")
