"""Endless rolls, split exactly into finitely many cases and a tail that the question treats in one way.

A horizon is found by putting in a value of which only a bound is known, and seeing what the bound decides.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, inf

from exactdice import limits
from exactdice.algebra import counts, endless
from exactdice.algebra.laws import Endless
from exactdice.algebra.quantiles import least_from
from exactdice.algebra.ranges import compared
from exactdice.algebra.rationals import Number, fraction
from exactdice.engine.planning.plans import Cuts, Solver
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.die_arithmetic import as_die
from exactdice.engine.terms.graph import parents_in, substituted
from exactdice.engine.terms.played import Played
from exactdice.engine.terms.pools import Dice, Keep, Operation, Union, Value
from exactdice.engine.terms.statistic_terms import TOTAL, Stat, stat
from exactdice.engine.terms.statistics import Count, Total
from exactdice.engine.terms.terms import Const, Fresh, Linear, Named, Term, Unknown, extreme, linear

# Prices, in seconds unless the name or the comment says otherwise.
_VALUE_WITHIN_HORIZON = 2e-5

_FAR = 1 << 64  # No horizon is looked for further out than this.


def clamped(root: Term, cuts: Cuts) -> Term:
    """A term in the same class as the root, which stops at the outermost cuts."""
    if not cuts:
        return root
    up_to_last_cut = extreme([root, Const(cuts[-1])], highest=False)
    return extreme([up_to_last_cut, Const(cuts[0] - 1)], highest=True)


def _entanglement(root: Term, target: Term) -> int:
    """0 if the root does not depend on the target, 1 if it just adds it in, and more for each further use."""
    weights: dict[Term, int] = {target: 1}

    def weight(term: Term) -> int:
        if not term.rolls & target.rolls:
            return 0
        if term not in weights:
            uses = sum(map(weight, term.args))
            weights[term] = uses if isinstance(term, Linear | Named) else 2 * uses
        return weights[term]

    return weight(root)


def horizon(root: Term, target: Term, sign: int, start: int, vanishing: bool = False) -> int | None:
    """Where the root gets as simple as it will, as the target grows (sign 1) or falls (-1) from `start`.

    None if it gets no simpler; or, if `vanishing`, unless the target drops out of it altogether.
    """

    def entanglement_from(distance: int) -> int:
        low, high = (distance, inf) if sign > 0 else (-inf, -distance)
        stand_in = Unknown(target.rolls, low, high, target.whole)
        return _entanglement(substituted(root, {target: stand_in}), stand_in)

    least = entanglement_from(sign * start + _FAR - 1)
    if least and (vanishing or least >= _entanglement(root, target)):
        return None
    return sign * least_from(sign * start, lambda distance: entanglement_from(distance) <= least)


def drawn(like: Term, law: endless.Law) -> Term:
    """A term with this law, on a roll of `like`."""
    first_roll = like.rolls & -like.rolls
    return stat(TOTAL, Dice(first_roll, 1, as_die(law)))


def _anchor(law: Endless) -> int:
    """The whole number from which to look for horizons."""
    if law.low > -inf:
        return floor(law.low)
    if law.high < inf:
        return ceil(law.high)
    return 0


def split(root: Term, target: Term, law: Endless) -> list[tuple[int, Term]] | None:
    """The cases of an endless value with their ways: each value within the horizons, and each tail as one term."""
    anchor = _anchor(law)
    upper = horizon(root, target, 1, anchor + 1) if law.high == inf else floor(law.high) + 1
    lower = horizon(root, target, -1, anchor - 1) if law.low == -inf else ceil(law.low) - 1
    if upper is None or lower is None:
        return None
    limits.foresee((upper - lower) * _VALUE_WITHIN_HORIZON)
    chances: dict[Term, Number] = {}
    for value, chance in law.window(lower, upper):
        if lower < value < upper:
            chances[Const(value)] = fraction(chance)
    for tail in (compared(">=", upper), compared("<=", lower)):
        if chance := law.chance(tail):
            chances[drawn(target, endless.restricted(law, tail))] = chance
    return [(ways, case) for case, ways in counts.from_chances(chances).ways.items()]


def with_one_difference(solver: Solver, root: Term, nodes: Sequence[Term]) -> Term | None:
    """The root in terms of one sum of endless rolls, if it uses them in no other way: `if a > b then a - b else 0`."""
    for node in nodes:
        if node is root or not isinstance(node, Linear) or len(node.args) < 2 or not node.endless:
            continue
        factor, first = node.pairs[0]
        if not factor:
            continue
        # Write the first summand in terms of the sum and the others. If the others then cancel, only the sum is left.
        new_roll = 1 << root.rolls.bit_length()
        stand_in = Unknown(new_roll, node.low, node.high, node.whole)
        scale = 1 / Fraction(factor)
        changed = substituted(root, {first: linear([(scale, stand_in), (-scale, node), (1, first)])})
        if not changed.rolls & node.rolls:
            return substituted(changed, {stand_in: drawn(node, solver.solve(node))})
    return None


def _with_a_game_capped(root: Term, cuts: Cuts, nodes: Sequence[Term]) -> Term | None:
    """The root with a game stopped at a result past which it cannot tell the difference."""
    for node in nodes:
        if isinstance(node, Fresh) and isinstance(node.body, Played) and node.endless & root.rolls and node.low > -inf:
            cap = horizon(clamped(root, cuts), node, 1, floor(node.low), vanishing=True)
            if cap is not None and node.body.play.needs_cap(cap):
                return substituted(root, {node: Fresh(node.rolls, Played(node.body.play, cap))})
    return None


def capped(root: Term, cuts: Cuts) -> Term | None:
    """The root with endless dice in kept pools stopped at a face past which it cannot tell the difference."""
    nodes = list(parents_in(root))
    if changed := _with_a_game_capped(root, cuts, nodes):
        return changed
    # These can tell any two faces apart, however high.
    if any(node.endless and isinstance(node, Operation) and not isinstance(node, Keep | Union) for node in nodes):
        return None
    if any(isinstance(node, Deferred) for node in nodes):
        return None
    changes: dict[Term, Term] = {}
    for part, statistics in _statistics_by_endless_part(root, nodes).items():
        if _needs_no_cap(part, statistics):
            continue
        caps = [_cap_for(clamped(root, cuts), statistic) for statistic in statistics]
        known_caps = [cap for cap in caps if cap is not None]
        if len(known_caps) == len(caps):
            changes[part] = _stopped(part, max(ceil(part.low), 0, *known_caps))
    return substituted(root, changes) if changes else None


def _statistics_by_endless_part(root: Term, nodes: Sequence[Term]) -> dict[Dice | Value, list[Stat]]:
    """The parts of pools that have no highest face, apart from those that a repeat rolls afresh."""
    users: dict[Dice | Value, list[Stat]] = {}
    for node in nodes:
        if not isinstance(node, Stat) or not node.endless:
            continue
        for part, _ in pools.parts_of(node.pool):
            if isinstance(part, Dice | Value) and part.endless and part.high == inf and not part.rolls & ~root.rolls:
                users.setdefault(part, []).append(node)
    return users


def _needs_no_cap(part: Dice | Value, statistics: Sequence[Stat]) -> bool:
    """Whether only one statistic sees the part, and through no keep."""
    if len(statistics) > 1:
        return False
    pool = statistics[0].pool
    return pool is part or (isinstance(part, Value) and not isinstance(pool, Keep))


def _cap_for(root: Term, term: Stat) -> int | None:
    """A face that may stand for all higher ones in this statistic, without changing the root."""
    statistic, pool = term.statistic, term.pool
    if pool.low == -inf or pool.most == inf:
        return None
    if isinstance(statistic, Count):
        return max(statistic.setting.cuts(), default=0) + 1
    if not isinstance(statistic, Total):
        return None
    enough = horizon(root, term, 1, floor(term.low), vanishing=True)
    if enough is None:
        return None
    # One kept die at the cap lifts the total to the horizon, however low the others are.
    others = pool.fewest - 1 if pool.low > 0 else pool.most - 1
    return ceil(enough - others * pool.low)


def _stopped(part: Dice | Value, cap: int) -> Term:
    if isinstance(part, Value):
        return pools.value(extreme([part.inner, Const(cap)], highest=False))
    assert isinstance(part.die, Endless) and not isinstance(part.low, float)
    chances: dict[Number, Number] = {
        face: fraction(chance) for face, chance in part.die.window(part.low, cap) if face < cap
    }
    chances[cap] = part.die.beyond(cap, False)
    return Dice(part.rolls, part.count, as_die(counts.from_chances(chances)))
