"""Means and variances without the distribution, wherever linearity, independence or Wald's identities give them."""

from fractions import Fraction

from exactdice import limits
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, power
from exactdice.algebra.rationals import fraction
from exactdice.counting import binomial
from exactdice.errors import NoExactMethodError
from exactdice.model import pools
from exactdice.model.functions import Product
from exactdice.model.graph import independent_groups, shared_rolls
from exactdice.model.pools import Dice, Exploding, Repeat, Rolled
from exactdice.model.stats import TOTAL, Stat, scored, stat
from exactdice.model.terms import If, Linear, Named, Term, linear
from exactdice.solver import rewrites
from exactdice.solver.plans import GENERATING, MomentRecord, Solver, finite
from exactdice.statistics import Additive, Sets, Total

Moments = tuple[Fraction, Fraction]
_NOT_ASKED = Fraction(0)


def moments(solver: Solver, term: Term, spread: bool) -> Moments:
    """The mean and, if `spread`, the variance."""
    outer = solver.steps
    solver.steps = None if outer is None else []
    try:
        found = _by_rule(solver, term, spread) if solver.method in (None, GENERATING) else None
    finally:
        parts, solver.steps = solver.steps, outer
    if found:
        if outer is not None:
            outer.append(MomentRecord(term, found[0], found[1] if spread else None, parts or []))
        return found
    try:
        return solver.solve(term).moments()
    except NoExactMethodError:
        ranks = [] if spread else _ranks(term)
        if not ranks:
            raise
        return sum((solver.solve(rank).moments()[0] for rank in ranks), Fraction(0)), _NOT_ASKED


def _ranks(term: Term) -> list[Term]:
    """The kept dice of a total, one by one."""
    if (
        not isinstance(term, Stat)
        or not isinstance(term.statistic, Total)
        or not 1 < term.pool.fewest == term.pool.most
    ):
        return []
    limits.foresee(term.pool.fewest**3 * 1e-4)
    return [stat(TOTAL, pools.keep(pools.keep(term.pool, "kh", i + 1), "kl", 1)) for i in range(term.pool.fewest)]


def _of_sum(number: Moments, each: Moments) -> Moments:
    """Wald's identities, for the total of an independent number of like values."""
    return number[0] * each[0], number[0] * each[1] + number[1] * each[0] ** 2


def _by_rule(solver: Solver, term: Term, spread: bool) -> Moments | None:
    if isinstance(term, Named):
        return moments(solver, term.args[0], spread)
    if isinstance(term, Stat):
        return _of_statistic(solver, term, spread)
    if isinstance(term, Linear):
        pairs = list(zip(term.factors, term.args))
        if spread:
            groups = independent_groups(term.args)
            if len(groups) == 1 and len(pairs) > 1:
                return None
            pairs = [pairs[group[0]] if len(group) == 1 else (1, linear(pairs[i] for i in group)) for group in groups]
        mean, variance = Fraction(term.offset), Fraction(0)
        for factor, part in pairs:
            own = moments(solver, part, spread)
            mean, variance = mean + factor * own[0], variance + factor * factor * own[1]
        return mean, variance
    if isinstance(term, Product):
        if term.args[0] == term.args[1] and not spread:
            mean, variance = moments(solver, term.args[0], True)
            return variance + mean * mean, _NOT_ASKED
        if not shared_rolls(term.args):
            (a, a_variance), (b, b_variance) = (moments(solver, arg, spread) for arg in term.args)
            return a * b, a_variance * b_variance + a_variance * b * b + b_variance * a * a
    if isinstance(term, If) and not term.args[0].rolls & (term.args[1].rolls | term.args[2].rolls):
        event, mean, square = finite(solver.solve(term.args[0])), Fraction(0), Fraction(0)
        for holds, ways in event.ways.items():
            share, own = fraction(ways, event.total), moments(solver, term.args[1 if holds else 2], spread)
            mean, square = mean + share * own[0], square + share * (own[1] + own[0] ** 2)
        return mean, square - mean * mean
    return None


def _of_statistic(solver: Solver, term: Stat, spread: bool) -> Moments | None:
    statistic, pool = term.statistic, term.pool
    if isinstance(statistic, Sets) and isinstance(pool, Dice) and isinstance(pool.die, Die) and not spread:
        if solver.method:
            return None
        solver.use("binomial")
        total, size = pool.die.total, statistic.enough()
        ways = sum(n * binomial.at_least(pool.count, w, total - w, size) for w, n in weight_classes(pool.die))
        return fraction(ways, power(big(total), pool.count)) if ways else Fraction(0), _NOT_ASKED
    if not isinstance(statistic, Additive):
        return None
    if simpler := rewrites.simpler(term):
        return moments(solver, simpler, spread)
    fixed = Fraction(pool.fewest), Fraction(0)
    if isinstance(pool, Repeat) and isinstance(statistic, Total) and not (spread and pool.outer):
        return _of_sum(fixed, moments(solver, pool.args[0], spread))
    if isinstance(pool, Dice | Rolled):
        solver.use(GENERATING)
        number = moments(solver, pool.args[0], spread) if pool.args else fixed
        return _of_sum(number, scored(statistic, pool.die).moments())
    if isinstance(pool, Exploding) and pool.explosion.depth is None:
        solver.use(GENERATING)
        chance, stopping, exploding, _ = pool.explosion
        extras = _of_sum((chance / (1 - chance), chance / (1 - chance) ** 2), scored(statistic, exploding).moments())
        last = scored(statistic, stopping).moments()
        return _of_sum(fixed, (extras[0] + last[0], extras[1] + last[1]))
    return None
