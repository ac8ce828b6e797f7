"""Choosing the method for one statistic of a known number of finite dice."""

from collections.abc import Iterable

from exactdice import costs
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, run
from exactdice.engine.planning import on_demand
from exactdice.engine.planning.methods import binomial, generating, partitions
from exactdice.engine.planning.methods.like_dice import LikeDice
from exactdice.engine.planning.plans import GENERATING, Cuts, Plan, Solver
from exactdice.engine.terms.graph import shared_rolls
from exactdice.engine.terms.pool_views import window
from exactdice.engine.terms.pools import Dice, Union
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Kind, Statistic, Total
from exactdice.errors import DiceError

# Prices, in seconds unless the name or the comment says otherwise.
_SWEEP_PRICING_FACE = 2e-4
_SWEEP_PRICING_WORTH = 10  # A kernel must cost so many pricings of the sweep, for the sweep to be priced,
_SWEEP_PRICING_MOST = 0.1  # and the pricing must cost less than this.

_SCOPES = {
    "binomial": "it counts dice that meet a condition, ranked dice, and k of a kind for k above half the dice",
    "partitions": "it covers totals with whole faces, counts and matching sets, of like dice that are all kept",
    "recursion": "it covers totals, counts and matching sets of like dice that are all kept",
    GENERATING: "it covers one total, count, kept total, straight or matching set of like dice at a time",
    "sweep": "it covers pools of finitely many dice",
}
_OFFERS = {"binomial": binomial.offers, GENERATING: generating.offers, "partitions": partitions.offers}


class Listing(Plan):
    """A statistic of one die, face by face. Any method may do this."""

    def __init__(self, statistic: Statistic, die: Die) -> None:
        super().__init__(size=die.sides)
        self.statistic = statistic
        self.die = die

    def run(self, solver: Solver) -> Counts:
        return self.die.counts().mapped(lambda face: self.statistic.of([face]))


def inapplicable(method: str, subject: str) -> DiceError:
    return DiceError(f"the {method} method does not apply to {subject}: {_SCOPES[method]}")


def like_dice(term: Stat, cuts: Cuts) -> LikeDice | None:
    """The statistic as the methods take it, if its dice are all alike."""
    base, skip, stop = window(term.pool)
    if isinstance(base, Dice) and isinstance(base.die, Die):
        return LikeDice(term.statistic, base.count, base.die, skip, stop, cuts)
    return None


def _offers(dice: LikeDice, method: str | None) -> Iterable[Plan]:
    if method is None:
        return [*binomial.offers(dice, False), *generating.offers(dice, False), *partitions.offers(dice, False)]
    if method == "recursion":
        from exactdice.engine.planning.methods import recursion  # No other question needs it at start-up.

        return recursion.offers(dice)
    return _OFFERS[method](dice, True)


def _price(plan: Plan) -> float:
    return plan.seconds + plan.memory * costs.SECONDS_PER_BYTE


def _or_swept(best: Plan, term: Stat, dice: LikeDice) -> Plan:
    """Pricing a sweep takes some work for each face, so it is priced only against a plan that costs far more."""
    pricing = dice.die.sides * _SWEEP_PRICING_FACE
    if best.seconds < pricing * _SWEEP_PRICING_WORTH or pricing > _SWEEP_PRICING_MOST:
        return best
    swept = on_demand.swept([term], [dice.cuts])
    return swept if swept.expected + swept.schedule.memory * costs.SECONDS_PER_BYTE < _price(best) else best


def _highest_of_mixed(term: Stat, cuts: Cuts) -> Plan | None:
    """A plan for a total such as `pool(2d6, 3d8)kh2`, if it costs less than even the pricing of a sweep."""
    base, skip, stop = window(term.pool)
    if skip or stop == base.fewest or not isinstance(term.statistic, Total) or not isinstance(base, Union):
        return None
    dice_by_sides: dict[int, int] = {}
    for member in base.members:
        if not (isinstance(member, Dice) and isinstance(member.die, Die) and member.die.is_run):
            return None
        if member.low != base.low:
            return None
        dice_by_sides[member.die.sides] = dice_by_sides.get(member.die.sides, 0) + member.count
    sides, lowest = max(dice_by_sides), int(base.low)
    if sides > _SWEEP_PRICING_MOST / _SWEEP_PRICING_FACE or shared_rolls(base.members):
        return None
    dice = LikeDice(term.statistic, base.fewest, run(lowest, lowest + sides - 1), skip, stop, cuts)
    plan = generating.KeepHighest(dice, dice_by_sides)
    return plan if plan.seconds < sides * _SWEEP_PRICING_FACE else None


def cheapest(term: Stat, cuts: Cuts, method: str | None) -> Plan:
    """The cheapest plan of the named method, or of any."""
    if method == "sweep":
        return on_demand.swept([term], [cuts])
    dice = like_dice(term, cuts)
    if dice:
        best = min(_offers(dice, method), key=_price, default=None)
        if best:
            return best if method else _or_swept(best, term, dice)
        if not best and dice.count == 1:
            return Listing(dice.statistic, dice.die)
    if method is None:
        return partitions.offer_for_hand(term) or _highest_of_mixed(term, cuts) or on_demand.swept([term], [cuts])
    base, _, _ = window(term.pool)
    if method == "binomial" and isinstance(term.statistic, Kind) and base is term.pool:
        raise DiceError(
            f"the binomial method needs k of a kind with k above half the {base.fewest} dice: for smaller k two sets "
            "can show at once, and it would count two pairs twice; use partitions or generating-function"
        )
    raise inapplicable(method, f"this `{term.statistic.name}`")
