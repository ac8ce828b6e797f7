"""What is read off the terms before they are split: ranked dice, choices of pools, and the rolls that vary."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdice.algebra.ranges import EVERYTHING
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.graph import parents_in
from exactdice.engine.terms.pool_recipes import Drawing
from exactdice.engine.terms.pools import Operation, Pool, Repeat, Rolled
from exactdice.engine.terms.recipes import RollingSome
from exactdice.engine.terms.statistic_terms import Stat, stat
from exactdice.engine.terms.statistics import Count
from exactdice.engine.terms.terms import Fail, If, Term, Test, choice
from exactdice.engine.terms.totals import Choosing


class RankLookup(NamedTuple):
    """A die that is picked by its rank from a pool that may be too small for that."""

    pool: Pool
    needs: int
    value: Stat


def rank_in(term: Term) -> RankLookup | None:
    """The model states such a die as: if the pool has enough dice, then the total of what is kept, else a failure."""
    match term:
        case If(event=Test(item=Stat() as size, ranges=ranges), yes=Stat() as value, no=Fail()):
            needs = ranges.cuts()[0]
        case If(event=Stat() as size, yes=Stat() as value, no=Fail()):
            needs = 1
        case _:
            return None
    if isinstance(size.statistic, Count) and size.statistic.setting == EVERYTHING:
        return RankLookup(size.pool, needs, value)
    return None


def with_choice_outside(term: Term) -> Term:
    """A statistic of one of two pools is one of two statistics."""
    match term:
        case Stat(pool=Deferred(recipe=Choosing(), deciding=[event], held=[yes, no])):
            return choice(event, stat(term.statistic, yes), stat(term.statistic, no))
    return term


def varying_rolls(roots: Sequence[Term]) -> int:
    """The bits of the rolls that a parameter sets up, directly or through another such roll."""
    # A pool, and the terms that make all of its dice varying if one of them is.
    links: list[tuple[Pool, Sequence[Term]]] = []
    for term in {term for root in roots for term in parents_in(root)}:
        if isinstance(term, Operation | Rolled | Repeat):
            links.append((term, term.args))
        elif isinstance(term, Deferred) and isinstance(term.recipe, RollingSome | Drawing):
            links.append((term, (*term.deciding, *term.held)))
        elif isinstance(term, Deferred) and not isinstance(term.recipe, Choosing):
            links.append((term, term.deciding))
    before, varying = -1, 0
    while varying != before:
        before = varying
        for pool, causes in links:
            if any(cause.free or cause.rolls & varying for cause in causes):
                varying |= pool.dice_rolls
    return varying
