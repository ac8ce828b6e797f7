"""Means and variances without the distribution, wherever linearity, independence or Wald's identities give them."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, power
from exactdice.algebra.rationals import fraction
from exactdice.engine.counting import binomial
from exactdice.engine.planning import rewrites
from exactdice.engine.planning.plans import GENERATING, Identity, MomentRecord, Record, Solver, finite
from exactdice.engine.terms import pools
from exactdice.engine.terms.functions import Product
from exactdice.engine.terms.graph import shared_rolls
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.played import Played
from exactdice.engine.terms.pools import Dice, Exploding, Pool, Repeat, Rolled
from exactdice.engine.terms.statistic_terms import TOTAL, Stat, scored, stat
from exactdice.engine.terms.statistics import Additive, Sets, Total
from exactdice.engine.terms.terms import Fresh, If, Linear, Named, Term
from exactdice.errors import NoExactMethodError

# Prices, in seconds unless the name or the comment says otherwise.
_RANK_BY_RANK_STEP = 1e-4  # The mean of n kept endless dice takes about n**3 of these.


class Moments(NamedTuple):
    mean: Fraction
    variance: Fraction = Fraction(0)  # It means nothing unless it was asked for.

    @property
    def mean_square(self) -> Fraction:
        return self.variance + self.mean**2


class _Rule(NamedTuple):
    """An identity that applies to a term, and the call that works it out."""

    identity: Identity
    apply: Callable[[], Moments]


def moments(solver: Solver, term: Term, spread: bool) -> Moments:
    """The mean and, if `spread`, the variance."""
    if solver.method in (None, GENERATING):
        if isinstance(term, Named):
            return moments(solver, term.inner, spread)
        if isinstance(term, Fresh):
            key = Moments, term.body, spread
            of_body: Moments = solver.known.get(key) or moments(solver, term.body, spread)
            solver.known[key] = of_body
            return of_body
        if isinstance(term, Stat) and isinstance(term.statistic, Additive) and (simpler := rewrites.simpler(term)):
            return moments(solver, simpler, spread)
        if rule := _rule_for(solver, term, spread):
            return _on_record(solver, term, spread, rule)
    try:
        return Moments(*solver.solve(term).moments())
    except NoExactMethodError:
        if spread or not isinstance(term, Stat) or not _is_total_of_several(term):
            raise
        return _on_record(solver, term, spread, _Rule("ranks", partial(_rank_by_rank, solver, term.pool)))


def _on_record(solver: Solver, term: Term, spread: bool, rule: _Rule) -> Moments:
    steps = solver.steps
    if steps is None:
        return rule.apply()
    parts: list[Record | MomentRecord] = []
    solver.steps = parts
    try:
        result = rule.apply()
    finally:
        solver.steps = steps
    variance = result.variance if spread else None
    steps.append(MomentRecord(term, rule.identity, result.mean, variance, parts))
    return result


def _rule_for(solver: Solver, term: Term, spread: bool) -> _Rule | None:
    if isinstance(term, Stat):
        return _rule_for_statistic(solver, term, spread)
    if isinstance(term, Played) and term.cap is None:
        return _Rule("game", lambda: Moments(*term.play.moments(spread)))
    if isinstance(term, Linear):
        # Means always add; variances add only between independent summands.
        summands = rewrites.independent_summands(term) if spread else list(map(rewrites.Summand._make, term.pairs))
        if len(summands) > 1 or len(term.args) == 1:
            return _Rule("sum", partial(_of_sum, solver, summands, Fraction(term.offset), spread))
    if isinstance(term, Product):
        if term.left is term.right and not spread:
            return _Rule("square", partial(_of_square, solver, term.left))
        if not shared_rolls(term.args):
            return _Rule("product", partial(_of_product, solver, term, spread))
    if isinstance(term, If) and not term.event.rolls & (term.yes.rolls | term.no.rolls):
        return _Rule("choice", partial(_of_choice, solver, term, spread))
    return None


def _rule_for_statistic(solver: Solver, term: Stat, spread: bool) -> _Rule | None:
    statistic, pool = term.statistic, term.pool
    if isinstance(statistic, Sets) and isinstance(pool, Dice) and isinstance(pool.die, Die):
        if spread or solver.method:
            return None
        return _Rule("faces", partial(_of_sets, solver, pool.count, pool.die, statistic.enough()))
    if not isinstance(statistic, Additive):
        return None
    # Repeats that share a named roll are not independent, which only their variance minds.
    if isinstance(pool, Repeat) and isinstance(statistic, Total) and not (spread and pool.outer):
        return _Rule("wald", partial(_of_repeats, solver, pool, spread))
    if isinstance(pool, Dice | Rolled):
        return _Rule("wald", partial(_of_like_dice, solver, statistic, pool, spread))
    if isinstance(pool, Hand):
        return _Rule("cards", partial(_of_hand, statistic, pool))
    if isinstance(pool, Exploding) and pool.explosion.depth is None:
        return _Rule("wald", partial(_of_exploding, solver, statistic, pool))
    return None


def _of_sum(solver: Solver, summands: list[rewrites.Summand], offset: Fraction, spread: bool) -> Moments:
    mean, variance = offset, Fraction(0)
    for factor, term in summands:
        of_summand = moments(solver, term, spread)
        mean += factor * of_summand.mean
        variance += factor * factor * of_summand.variance
    return Moments(mean, variance)


def _of_square(solver: Solver, root: Term) -> Moments:
    return Moments(moments(solver, root, True).mean_square)


def _of_product(solver: Solver, term: Product, spread: bool) -> Moments:
    left = moments(solver, term.left, spread)
    right = moments(solver, term.right, spread)
    mean = left.mean * right.mean
    if not spread:
        return Moments(mean)
    return Moments(mean, left.mean_square * right.mean_square - mean**2)


def _of_choice(solver: Solver, term: If, spread: bool) -> Moments:
    event = finite(solver.solve(term.event))
    mean = mean_square = Fraction(0)
    for holds, ways in event.ways.items():
        chance = fraction(ways, event.total)
        branch = moments(solver, term.yes if holds else term.no, spread)
        mean += chance * branch.mean
        mean_square += chance * branch.mean_square
    return Moments(mean, mean_square - mean**2)


def _of_sets(solver: Solver, count: int, die: Die, least: int) -> Moments:
    """Each face adds its chance to show at least so often."""
    solver.use("binomial")
    ways = 0
    for weight, faces in weight_classes(die):
        ways += faces * binomial.at_least(count, weight, die.total - weight, least)
    if not ways:
        return Moments(Fraction(0))  # No work was charged, so the number of rolls may be out of reach.
    return Moments(fraction(ways, power(big(die.total), count)))


def _wald(number: Moments, each: Moments) -> Moments:
    """Wald's identities, for the total of an independent number of like values."""
    return Moments(number.mean * each.mean, number.mean * each.variance + number.variance * each.mean**2)


def _exactly(count: int) -> Moments:
    return Moments(Fraction(count), Fraction(0))


def _of_repeats(solver: Solver, pool: Repeat, spread: bool) -> Moments:
    return _wald(_exactly(pool.count), moments(solver, pool.body, spread))


def _of_like_dice(solver: Solver, statistic: Additive, pool: Dice | Rolled, spread: bool) -> Moments:
    solver.use(GENERATING)
    number = moments(solver, pool.number, spread) if isinstance(pool, Rolled) else _exactly(pool.count)
    return _wald(number, Moments(*scored(statistic, pool.die).moments()))


def _of_hand(statistic: Additive, hand: Hand) -> Moments:
    """Each card is any card of the deck. Two of them cannot be the same card, which shrinks the variance."""
    cards = sum(copies for _, copies in hand.cards)
    mean, variance = Counts(dict(hand.cards), cards).mapped(statistic.score).moments()
    return Moments(hand.count * mean, hand.count * variance * Fraction(cards - hand.count, max(cards - 1, 1)))


def _of_exploding(solver: Solver, statistic: Additive, pool: Exploding) -> Moments:
    """Each die is a geometric number of faces that explode, and then one that stops."""
    solver.use(GENERATING)
    chance = pool.explosion.chance
    explosions = Moments(chance / (1 - chance), chance / (1 - chance) ** 2)
    exploded = _wald(explosions, Moments(*scored(statistic, pool.explosion.exploding).moments()))
    last = Moments(*scored(statistic, pool.explosion.stopping).moments())
    return _wald(_exactly(pool.count), Moments(exploded.mean + last.mean, exploded.variance + last.variance))


def _is_total_of_several(term: Stat) -> bool:
    return isinstance(term.statistic, Total) and 1 < term.pool.fewest == term.pool.most


def _rank_by_rank(solver: Solver, pool: Pool) -> Moments:
    """The mean of a total as the sum of the means of its highest die, its second highest, and so on."""
    limits.foresee(pool.fewest**3 * _RANK_BY_RANK_STEP)
    mean = Fraction(0)
    for rank in range(1, pool.fewest + 1):
        die = pools.keep(pools.keep(pool, "kh", rank), "kl", 1)
        mean_of_die, _ = solver.solve(stat(TOTAL, die)).moments()
        mean += mean_of_die
    return Moments(mean)
