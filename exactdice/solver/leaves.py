"""Plans for one statistic of one pool."""

from functools import partial

from exactdice.algebra import endless
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die
from exactdice.algebra.endless import Endless, Law
from exactdice.counting import explosions
from exactdice.errors import DiceError, NoExactMethodError
from exactdice.model import pools
from exactdice.model.die_arithmetic import as_die, as_law, exploded_total
from exactdice.model.graph import independent_groups
from exactdice.model.pools import Dice, Exploding, Pool, Repeat, Rolled, Union, Value, window
from exactdice.model.stats import TOTAL, Stat, scored, stat
from exactdice.model.terms import Term, extreme, linear, test
from exactdice.solver import methods
from exactdice.solver.joint import joint
from exactdice.solver.methods import GENERATING
from exactdice.solver.plans import Cuts, Plan, Solver, finite
from exactdice.statistics import Additive, Count, Kind, Sets, Total

_SCOPES = {
    "binomial": "it counts dice that meet a condition, ranked dice, and k of a kind for k above half the dice",
    "partitions": "it covers totals with whole faces, counts and matching sets, of like dice that are all kept",
    "recursion": "it covers totals, counts and matching sets of like dice that are all kept",
    GENERATING: "it covers one total, count, kept total, straight or matching set of like dice at a time",
    "sweep": "it covers pools of finitely many dice",
}


def inapplicable(method: str, subject: str) -> DiceError:
    return DiceError(f"the {method} method does not apply to {subject}: {_SCOPES[method]}")


def simpler(term: Stat) -> Term | None:
    """The statistic in terms of statistics of the members of its pool, where it can be."""
    statistic, pool = term.statistic, term.pool
    if isinstance(statistic, Additive) and isinstance(pool, Union):
        return linear([(1, stat(statistic, member)) for member in pool.members])
    if isinstance(statistic, Count) and isinstance(pool, Value):
        return test(pool.args[0], statistic.setting)
    if isinstance(statistic, Count) and isinstance(pool, Repeat):
        return stat(TOTAL, pools.repeat(pool.bit, pool.private, pool.count, test(pool.args[0], statistic.setting)))
    if pool.fewest != pool.most or not all(part.fewest == part.most for part, _ in pools.parts_of(pool)):
        return None
    base, skip, stop = window(pool)
    if not isinstance(base, Union) or len(independent_groups(base.members)) < len(base.members):
        return None
    if isinstance(statistic, Total) and stop - skip == 1 and (skip == 0 or stop == base.fewest):
        mode: pools.Mode = "kh" if skip == 0 else "kl"
        return extreme([stat(TOTAL, pools.keep(member, mode, 1)) for member in base.members], skip == 0)
    like: dict[object, list[Pool]] = {}
    for member in base.members:
        like.setdefault(member.die if isinstance(member, Dice) else id(member), []).append(member)
    if len(like) == len(base.members):
        return None
    merged = [
        Dice(max(m.rolls for m in group), sum(m.fewest for m in group), group[0].die)
        if isinstance(group[0], Dice)
        else group[0]
        for group in like.values()
    ]
    return stat(statistic, pools.keep(pools.keep(pools.union(merged), "kh", stop), "dh", skip))


def plain_plan(solver: Solver, term: Stat, cuts: Cuts) -> Plan:
    """The cheapest plan for a statistic of a known number of finite dice."""
    statistic, asked = term.statistic, solver.method
    base, skip, stop = window(term.pool)
    options: list[Plan] = []
    swept = float("inf")
    if isinstance(base, Dice) and isinstance(base.die, Die):
        if asked != "sweep":
            found = methods.plans_for(statistic, base.count, base.die, skip, stop, cuts, asked)
            options = [plan for plan in found if plan.how == asked] if asked else list(found)
        if not options and base.count == 1 and asked != "sweep":
            one = base.die
            return Plan(lambda: one.counts().mapped(lambda face: statistic.of([face])), "listing", size=one.sides)
        if isinstance(statistic, Sets):
            swept = methods.sweep_seconds(statistic, base.count, base.die, stop - skip, cuts)
        elif len(options) == 1:
            return options[0]
    best = min(options, key=lambda plan: plan.seconds + plan.memory * 2e-8, default=None)
    if best and (asked or best.seconds <= swept):
        return best
    if asked == "binomial" and isinstance(statistic, Kind) and base is term.pool:
        raise DiceError(
            f"the binomial method needs k of a kind with k above half the {base.fewest} dice: for smaller k two sets "
            "can show at once, and it would count two pairs twice; use partitions or generating-function"
        )
    if asked not in (None, "sweep"):
        raise inapplicable(str(asked), f"this `{statistic.name}`")
    return Plan(lambda: joint([term], [cuts]).single(), "sweep")


def _total_of(solver: Solver, count: int, die: Die | Endless, cuts: Cuts = None) -> Law:
    if isinstance(die, Endless):
        solver.use(GENERATING)
        return endless.repeated(die, count)
    return solver.solve(stat(TOTAL, pools.dice(1, count, die)), cuts)


def open_plan(solver: Solver, term: Stat, cuts: Cuts) -> Plan | None:
    """A plan for a statistic of endless dice, or of endlessly many, where a generating function gives it."""
    statistic, pool = term.statistic, term.pool
    if isinstance(statistic, Additive):
        if isinstance(pool, Dice):
            return Plan(lambda: _total_of(solver, pool.count, scored(statistic, pool.die), cuts), "parts")
        if isinstance(pool, Exploding):
            return Plan(partial(_exploded, solver, statistic, pool, cuts), GENERATING)
        if isinstance(pool, Rolled) and pool.most == float("inf") and isinstance(pool.die, Die) and not cuts:
            return Plan(partial(_rolled_total, solver, statistic, pool), GENERATING)
    parts = [part for part, _ in pools.parts_of(pool)]
    if not all(isinstance(part, Dice) for part in parts):
        return None
    base, skip, stop = window(pool)
    members = [m for m in (base.members if isinstance(base, Union) else (base,)) if isinstance(m, Dice)]
    if not isinstance(statistic, Total) or len(members) != len(parts) or len(independent_groups(parts)) < len(parts):
        return None
    if stop - skip == 1:
        return Plan(lambda: endless.ranked([(m.count, as_law(m.die)) for m in members], stop), GENERATING)
    return Plan(partial(_kept_compounding, solver, members[0], skip, stop), GENERATING) if len(members) == 1 else None


def _exploded(solver: Solver, statistic: Additive, pool: Exploding, cuts: Cuts) -> Law:
    stopping, exploding = scored(statistic, pool.explosion.stopping), scored(statistic, pool.explosion.exploding)
    assert isinstance(stopping, Die) and isinstance(exploding, Die)
    explosion = pool.explosion._replace(stopping=stopping, exploding=exploding)
    wanted = None if explosion.depth is None else cuts
    return exploded_total(pool.count, explosion, partial(_total_of, solver, cuts=wanted))


def _rolled_total(solver: Solver, statistic: Additive, pool: Rolled) -> Law:
    number, die = solver.solve(pool.args[0]), scored(statistic, pool.die)
    assert isinstance(die, Die)
    if isinstance(number, Endless):
        return explosions.rolled_total(number, die)
    return solver.solve(stat(TOTAL, Rolled(1, stat(TOTAL, Dice(2, 1, as_die(number))), die)))


def _kept_compounding(solver: Solver, dice: Dice, skip: int, stop: int) -> Law:
    def kept_finite(count: int, die: Die, first: int, last: int) -> Counts:
        pool = pools.keep(pools.keep(pools.dice(1, count, die), "kh", last), "dh", first)
        return finite(solver.solve(stat(TOTAL, pool)))

    assert isinstance(dice.die, Endless)
    steps, solver.steps = solver.steps, None
    try:
        found = explosions.kept_compounding(dice.die, dice.count, skip, stop, kept_finite)
    finally:
        solver.steps = steps
    if found is None:
        raise NoExactMethodError(
            "the whole distribution of these kept endless dice (a threshold such as `>= 20` has one)"
        )
    return found
