"""Endless rolls, split exactly into finitely many cases and a tail that the question treats in one way.

A horizon is found by putting in a value of which only a bound is known, and seeing what the bound decides.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, inf

from exactdice import limits
from exactdice.algebra import counts, endless
from exactdice.algebra.endless import Endless
from exactdice.algebra.quantiles import least_from
from exactdice.algebra.ranges import compared
from exactdice.algebra.rationals import Number, fraction
from exactdice.model import pools
from exactdice.model.deferred import Deferred
from exactdice.model.die_arithmetic import as_die
from exactdice.model.graph import parents_in, substituted
from exactdice.model.pools import Dice, Keep, Pool, Value
from exactdice.model.stats import TOTAL, Stat, stat
from exactdice.model.terms import Const, Linear, Named, Term, Unknown, extreme, linear
from exactdice.solver.plans import Cuts, Solver
from exactdice.statistics import Count, Total

_FAR = 1 << 64


def clamped(root: Term, cuts: Cuts) -> Term:
    """A term in the same class as the root, which stops at the outermost cuts."""
    if not cuts:
        return root
    return extreme([extreme([root, Const(cuts[-1])], False), Const(cuts[0] - 1)], True)


def _entanglement(root: Term, target: Term) -> int:
    """0 if the root does not depend on the target, 1 if it just adds it in, and more for each further use."""
    weights: dict[Term, int] = {target: 1}

    def weight(term: Term) -> int:
        if not term.rolls & target.rolls:
            return 0
        if term not in weights:
            weights[term] = sum(map(weight, term.args)) * (1 if isinstance(term, Linear | Named) else 2)
        return weights[term]

    return weight(root)


def horizon(root: Term, target: Term, sign: int, start: int, vanishing: bool = False) -> int | None:
    """Where the root gets as simple as it will, as the target grows (sign 1) or falls; None if it never does."""

    def beyond(bound: int) -> int:
        low, high = (bound, inf) if sign > 0 else (-inf, -bound)
        stand_in = Unknown(target.rolls, low, high, target.whole)
        return _entanglement(substituted(root, {target: stand_in}), stand_in)

    best = beyond(sign * start + _FAR - 1)
    if best and (vanishing or best >= _entanglement(root, target)):
        return None
    return sign * least_from(sign * start, lambda bound: beyond(bound) <= best)


def drawn(like: Term, law: endless.Law) -> Term:
    """A term with this law, on a roll of `like`."""
    return stat(TOTAL, Dice(like.rolls & -like.rolls, 1, as_die(law)))


def split(root: Term, target: Term, law: Endless) -> list[tuple[int, Term]] | None:
    """The cases of an endless value with their ways: each value within the horizons, and each tail as one term."""
    anchor = floor(law.low) if law.low > -inf else ceil(law.high) if law.high < inf else 0
    top = horizon(root, target, 1, anchor + 1) if law.high == inf else floor(law.high) + 1
    bottom = horizon(root, target, -1, anchor - 1) if law.low == -inf else ceil(law.low) - 1
    if top is None or bottom is None:
        return None
    limits.foresee((top - bottom) * 2e-5)
    cases: dict[Term, Number] = {Const(v): fraction(p) for v, p in law.window(bottom, top) if bottom < v < top}
    for tail in (compared(">=", top), compared("<=", bottom)):
        if chance := law.chance(tail):
            cases[drawn(target, endless.restricted(law, tail))] = chance
    return [(ways, case) for case, ways in counts.from_weights(cases).ways.items()]


def with_one_difference(solver: Solver, root: Term, nodes: Sequence[Term]) -> Term | None:
    """The root in terms of one sum of endless rolls, if it uses them in no other way: `if a > b then a - b else 0`."""
    for node in nodes:
        if node is not root and isinstance(node, Linear) and len(node.args) > 1 and node.endless and node.factors[0]:
            stand_in = Unknown(1 << root.rolls.bit_length(), node.low, node.high, node.whole)
            scale = 1 / Fraction(node.factors[0])
            first = linear([(scale, stand_in), (-scale, node), (1, node.args[0])])
            changed = substituted(root, {node.args[0]: first})
            if not changed.rolls & node.rolls:
                return substituted(changed, {stand_in: drawn(node, solver.solve(node))})
    return None


def _cap_for(root: Term, term: Stat) -> int | None:
    """A face that may stand for all higher ones in this statistic, without changing the root."""
    statistic, pool = term.statistic, term.pool
    if pool.low == -inf or pool.most == inf:
        return None
    if isinstance(statistic, Count):
        return max(statistic.setting.cuts(), default=0) + 1
    top = horizon(root, term, 1, floor(term.low), vanishing=True) if isinstance(statistic, Total) else None
    # One kept die at the cap lifts the total to the horizon, however low the others are.
    return None if top is None else ceil(top - (pool.fewest - 1 if pool.low > 0 else pool.most - 1) * pool.low)


def capped(root: Term, cuts: Cuts) -> Term | None:
    """The root with endless dice in kept pools stopped at a face past which it cannot tell the difference."""
    nodes = parents_in(root)
    users: dict[Pool, list[Stat]] = {}
    for node in nodes:
        if isinstance(node, Stat) and node.endless:
            for part, _ in pools.parts_of(node.pool):
                if isinstance(part, Dice | Value) and part.high == inf and not part.rolls & ~root.rolls:
                    users.setdefault(part, []).append(node)
    changes: dict[Term, Term] = {}
    for part, stats in users.items():
        alone = len(stats) == 1 and (
            stats[0].pool is part or (isinstance(part, Value) and not isinstance(stats[0].pool, Keep))
        )
        if alone or any(isinstance(user, Deferred) for user in nodes):
            continue
        caps = [_cap_for(clamped(root, cuts), user) for user in stats]
        if None not in caps:
            cap = max(ceil(part.low), *filter(None, caps), 0)
            changes[part] = _stopped(part, cap)
    return substituted(root, changes) if changes else None


def _stopped(part: Pool, cap: int) -> Term:
    if not isinstance(part, Dice):
        return pools.value(extreme([part.args[0], Const(cap)], False))
    assert isinstance(part.die, Endless) and not isinstance(part.low, float)
    chances: dict[Number, Number] = {v: fraction(p) for v, p in part.die.window(part.low, cap) if v < cap}
    chances[cap] = part.die.beyond(cap, False)
    return Dice(part.rolls, part.count, as_die(counts.from_weights(chances)))
