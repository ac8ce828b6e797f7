"""The recipes: each form of the notation that has settings, with what it builds once they are known."""

from collections.abc import Hashable
from typing import NamedTuple

from exactdice.algebra.die import Die
from exactdice.algebra.outcomes import NUMBER, sorts_among
from exactdice.algebra.ranges import EVERYTHING, compared
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Deferred, Known, Recipe, build_or_defer, deferred
from exactdice.engine.terms.modifiers import MODIFIER_BITS, ModifiedDie
from exactdice.engine.terms.pools import Dice, Exploding, Mode, Pool, Repeat
from exactdice.engine.terms.settings import (
    Condition,
    Explode,
    ListedFaces,
    Modifier,
    Outcomes,
    Reroll,
    Setting,
    Sides,
    faces_met,
    terms_of,
)
from exactdice.engine.terms.statistic_terms import stat
from exactdice.engine.terms.statistics import Count, SortedRoll, Statistic
from exactdice.engine.terms.terms import Const, Fail, Term, choice, test
from exactdice.engine.terms.totals import count_of, total_of
from exactdice.errors import UndefinedError
from exactdice.language.places import Place


class WrittenDie(NamedTuple):
    """One die with its rerolls and explosions, in the order written."""

    faces: Sides | ListedFaces | Outcomes
    modifiers: tuple[Modifier, ...]
    depth: int | None

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.faces.terms + terms_of(*self.modifiers) if self.modifiers else self.faces.terms

    @property
    def signature(self) -> Hashable:
        """It is equal for dice of one kind, wherever they are written."""
        return self.faces.signature, *[(modifier.word, modifier.condition) for modifier in self.modifiers]

    def settled(self, known: Known) -> ModifiedDie:
        """The die, once the values in its faces and conditions are known."""
        die = self.faces.die(known)
        modified = ModifiedDie(die, die.faces[-1] if isinstance(die, Die) else 0)
        for modifier in self.modifiers:
            ranges = faces_met(modifier, die, known)
            try:
                if isinstance(modifier, Reroll):
                    assert ranges
                    modified = modified.rerolled(ranges, modifier.once)
                else:
                    modified = modified.exploded(ranges, modifier.compound, self.depth)
            except UndefinedError as error:
                raise modifier.place.undefined(str(error)) from None
        return modified


class DiceRecipe(Recipe):
    """Written dice, such as `3d6`, `n d(s)!` or `(d4)d6ro1`."""

    def __init__(self, bit: int, count: Setting, die: WrittenDie) -> None:
        self.bit, self.count, self.die = bit, count, die
        self.bits = (bit << Exploding.BITS) - bit
        self.settings, self.sorts = (count.term, *die.terms), die.faces.sorts

    def build(self, known: Known, *held: Term) -> Term:
        count = self.count.whole(known, "the number of dice")
        return self.die.settled(known).pool(self.bit, count)

    def build_early(self, deciding: tuple[Term, ...]) -> Term | None:
        count = deciding[0]
        if count.rolls and count.whole and count.low >= 0:
            return build_or_defer(RollingSome(self), deciding[1:], (count,))
        return None


class RollingSome(Recipe):
    """Written dice whose number is rolled and cannot be wrong. The pool need not wait for it, so it is held."""

    def __init__(self, rolling: DiceRecipe) -> None:
        self.rolling, self.bits, self.settings = rolling, rolling.bits, rolling.die.terms
        self.sorts = rolling.sorts

    def build(self, known: Known, *held: Term) -> Term:
        (count,) = held
        return self.rolling.die.settled(known).rolled_pool(self.rolling.bit, count)


class Keeping(Recipe):
    """`kh`, `kl`, `dh` or `dl`, with its number."""

    def __init__(self, mode: Mode, amount: Setting) -> None:
        self.mode, self.amount, self.settings = mode, amount, (amount.term,)

    def build(self, known: Known, *held: Term) -> Term:
        (pool,) = held
        return pools.keep(pool, self.mode, self.amount.whole(known, "the number to keep or drop"))


class Repeating(Recipe):
    """`repeat(n, body)`.

    Until the number is known, the body waits in a repeat with no roll of its own, which hides its private rolls.
    """

    def __init__(self, bit: int, count: Setting) -> None:
        self.bits, self.count, self.settings = bit, count, (count.term,)

    def build(self, known: Known, *held: Term) -> Term:
        count = self.count.whole(known, "the number of repeats")
        (waiting,) = held
        if isinstance(waiting, Repeat):
            return pools.repeat(self.bits, waiting.private, count, waiting.body)
        body = Const(waiting.face) if isinstance(waiting, Dice) else waiting
        return pools.repeat(self.bits, 0, count, body)


class CountRecipe(Recipe):
    """A statistic whose second argument is a condition."""

    def __init__(self, statistic: type[Statistic], condition: Condition) -> None:
        self.statistic, self.condition, self.settings = statistic, condition, condition.terms

    def build(self, known: Known, *held: Term) -> Term:
        (pool,) = held
        if not isinstance(pool, Pool) or (pool.sort == NUMBER and sorts_among(known.values()) == NUMBER):
            return stat(self.statistic(self.condition.ranges(known)), pool)
        wanted = self.condition.wanted(known)
        if pool.sort == NUMBER:
            return stat(self.statistic(wanted.ranges.among_numbers()), pool)
        return count_of(pool, wanted)

    def set_bounds(self, waiting: Deferred) -> None:
        (pool,) = waiting.held
        waiting.sort = NUMBER
        if self.statistic is Count and isinstance(pool, Pool) and pool.sort == NUMBER:
            waiting.fewest = waiting.most = 1
            waiting.low, waiting.high, waiting.whole = 0, pool.most, True
            waiting.safe = all(arg.safe for arg in waiting.args)


class Matching(Recipe):
    """A statistic whose second argument is the size of a set."""

    def __init__(self, statistic: type[Statistic], size: Setting) -> None:
        self.statistic, self.size, self.settings = statistic, size, (size.term,)

    def build(self, known: Known, *held: Term) -> Term:
        (pool,) = held
        return stat(self.statistic(self.size.whole(known, "the size of a set", 1)), pool)

    def set_bounds(self, waiting: Deferred) -> None:
        waiting.sort = NUMBER


class Ranking(Recipe):
    """The die of some rank, from the highest or the lowest."""

    def __init__(self, highest: bool, rank: Setting, place: Place) -> None:
        self.highest, self.rank, self.place, self.settings = highest, rank, place, (rank.term,)
        self.end = "highest" if highest else "lowest"

    def build(self, known: Known, *held: Term) -> Term:
        rank = self.rank.whole(known, f"the rank in `{self.end}`", 1)
        (pool,) = held
        if self.highest:
            die = pools.keep(pools.keep(pool, "kh", rank), "kl", 1)
        else:
            die = pools.keep(pools.keep(pool, "kl", rank), "kh", 1)
        face = total_of(die, self.place)
        if not isinstance(pool, Pool) or pool.fewest >= rank:
            return face
        enough = test(stat(Count(EVERYTHING), pool), compared(">=", rank))
        return choice(enough, face, Fail(str(self.place.too_few(self.end, rank))))


class Modifying(Recipe):
    """A reroll or explosion of dice that a keep or a name has already rolled."""

    def __init__(self, bit: int, die: WrittenDie, modifier: Modifier) -> None:
        self.bit, self.die, self.modifier = bit, die, modifier
        self.bits = (bit << MODIFIER_BITS) - bit
        self.settings, self.sorts = (*terms_of(modifier), *die.terms), die.faces.sorts
        self.only_rerolls = isinstance(modifier, Reroll)

    def build(self, known: Known, *held: Term) -> Term:
        (pool,) = held
        if not isinstance(pool, Pool):
            return pool
        modifier = self.modifier
        compounds = isinstance(modifier, Explode) and modifier.compound
        if not pool.sweepable and not pool.endless and (settings := _unsettled_in(pool)):
            return deferred(_ModifyingLater(self, known, settings), pool)
        if not pool.sweepable or (compounds and pool.rolls):
            return deferred(_ModifyingRoll(self, known, stat(SortedRoll(), pool)))
        die = self.die.settled(known)
        ranges = faces_met(modifier, self.die.faces.die(known), known)
        if isinstance(modifier, Reroll):
            assert ranges
            return die.reroll_pool(self.bit, pool, ranges, modifier.once)
        return die.explode_pool(self.bit, pool, ranges, modifier.compound, self.die.depth)


def _unsettled_in(pool: Term) -> tuple[Term, ...]:
    """The rolled numbers that say how many dice a pool has, or keeps."""
    if isinstance(pool, Deferred):
        return pool.deciding
    if isinstance(pool, pools.Rolled):
        return (pool.number,)
    return tuple([setting for part in pool.args if isinstance(part, Pool) for setting in _unsettled_in(part)])


class _ModifyingLater(Recipe):
    """A modifier that waits for the make-up of its pool, as in `(6d6 dl(d3))ro1`."""

    def __init__(self, modifying: Modifying, known: Known, settings: tuple[Term, ...]) -> None:
        self.modifying, self.known = modifying, known
        self.bits, self.sorts, self.settings = modifying.bits, modifying.sorts, settings
        self.only_rerolls = modifying.only_rerolls

    def build(self, known: Known, *held: Term) -> Term:
        return self.modifying.build(self.known, *held)


class _ModifyingRoll(Recipe):
    """A modifier that must wait until every face of the pool is known."""

    def __init__(self, modifying: Modifying, known: Known, roll: Term) -> None:
        self.modifying, self.known, self.roll = modifying, known, roll
        self.bits, self.sorts, self.settings = modifying.bits, modifying.sorts, (roll,)

    def build(self, known: Known, *held: Term) -> Term:
        return self.modifying.build(self.known, pools.rolled_as(known[self.roll]))


def number_from(recipe: Recipe, pool: Term, place: Place) -> Term:
    """The value that a recipe takes from a pool, now or once its settings are known."""
    term = deferred(recipe, pool)
    return total_of(term, place) if isinstance(term, Deferred) else term
