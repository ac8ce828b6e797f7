"""A question in which each endless roll and each game is a finite die: the known part of its law, scaled up to 1."""

from fractions import Fraction

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless
from exactdice.engine.bounds.growth import constant
from exactdice.engine.bounds.tails import without_tails
from exactdice.engine.counting.explosions import extra_dice
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Deferred, Known, Recipe, build_or_defer
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.terms import Fresh, Term
from exactdice.memo import Memo

_TERM_SECONDS = 1e-5


class Cutter:
    """Cuts off all but about 2**-bits of each roll. No roll has `lost` more than so much, or is `longer` than so."""

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.lost, self.longest = Fraction(0), 1
        self.has_cut_dice = False
        self.terms: Memo[Term, Term] = Memo(self._cut)
        self.dice: Memo[Endless, Die] = Memo(self._die)
        self.extras: Memo[tuple[int, Fraction], Endless] = Memo(lambda key: extra_dice(*key))
        self.recipes: Memo[Recipe, Recipe] = Memo(lambda recipe: _Cutting(recipe, self))

    def completed(self, known: Counts) -> Counts:
        """The law of a roll, given that it falls in its known part."""
        ways = sum(known.ways.values())
        self.lost = max(self.lost, 1 - Fraction(int(ways), int(known.total)))
        self.longest = max(self.longest, *[constant(outcome).factor for outcome in known.ways])
        return Counts(known.ways, ways)

    def _die(self, law: Endless) -> Die:
        self.has_cut_dice = True
        return weighted(self.completed(without_tails(law, self.bits)).ways)

    def _cut(self, term: Term) -> Term:
        limits.spend(_TERM_SECONDS)
        args = tuple([self.terms[arg] for arg in term.args])
        match term:
            case pools.Dice() if isinstance(term.die, Endless):
                return pools.Dice(term.rolls, term.count, self.dice[term.die])
            case pools.Rolled() if isinstance(term.die, Endless):
                return pools.rolled(term.bit, args[0], self.dice[term.die])
            case pools.Exploding() if term.endless:
                chance, stopping, exploding, _ = term.explosion
                extras = stat(TOTAL, pools.Dice(term.bit, 1, self.dice[self.extras[term.count, chance]]))
                stopped = pools.Dice(term.bit * 2, term.count, stopping)
                return pools.union([stopped, pools.rolled(term.bit * 4, extras, exploding)])
            case Fresh():
                body = self.terms[term.body]
                return Fresh(term.rolls, body) if body.rolls else body
            case Deferred() if term.recipe.bits and not isinstance(term.recipe, _Cutting):
                count = len(term.deciding)
                built = build_or_defer(self.recipes[term.recipe], args[:count], args[count:])
                return built if isinstance(built, pools.Pool) else pools.value(built)
        if args == term.args:
            return term
        return self.terms[term.rebuilt(args)]


class _Cutting(Recipe):
    """Dice that are not known yet are cut off as soon as they are."""

    def __init__(self, recipe: Recipe, cutter: Cutter) -> None:
        self.recipe, self.cutter = recipe, cutter
        self.settings, self.sorts, self.bits = recipe.settings, recipe.sorts, recipe.bits
        self.takes_failures = recipe.takes_failures

    def build(self, known: Known, *held: Term) -> Term:
        return self.cutter.terms[self.recipe.build(known, *held)]

    def build_early(self, deciding: tuple[Term, ...]) -> Term | None:
        early = self.recipe.build_early(deciding)
        return early and self.cutter.terms[early]

    def set_bounds(self, waiting: Deferred) -> None:
        self.recipe.set_bounds(waiting)
