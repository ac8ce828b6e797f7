"""What a game leaves to the planner: a form whose names have known values, lowered as it would be outside a game."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from math import comb, inf
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Law
from exactdice.engine.counting.sorted_rolls import number_of_rolls, sorted_rolls
from exactdice.engine.games.solving.joining import in_lowest_terms
from exactdice.engine.lowering.context import Bits, Context, Meaning
from exactdice.engine.lowering.operations import applied
from exactdice.engine.terms import pools
from exactdice.engine.terms.known_pools import KnownPool, cards_of, subsets_of
from exactdice.engine.terms.played import explored
from exactdice.engine.terms.recipes import DiceRecipe, WrittenDie
from exactdice.engine.terms.statistic_terms import stat
from exactdice.engine.terms.statistics import SortedRoll
from exactdice.engine.terms.terms import Const, Fail, Term
from exactdice.errors import NoExactMethodError, UndefinedError
from exactdice.language.core import forms
from exactdice.language.core.forms import Form, Variable
from exactdice.memo import Memo

_LEAF_SECONDS = 4e-5
_HAND_SECONDS = 3e-6  # To list one hand.

# The law of a term with free parameters, given the recipes of its written dice. Its ways may be expressions.
Weigh = Callable[[Term, Mapping[int, DiceRecipe]], Law]
Values = tuple[Any, ...]


class KnownDice(KnownPool):
    """A pool with the die that a reroll would roll."""

    die: WrittenDie

    def __eq__(self, other: object) -> bool:
        return isinstance(other, KnownDice) and self.kind == other.kind and tuple(self) == tuple(other)

    __hash__ = KnownPool.__hash__

    @property
    def kind(self) -> Hashable:
        return self.die.signature


def known_pool(faces: Sequence[Any], die: WrittenDie | None) -> KnownPool:
    if die is None:
        return KnownPool(faces)
    dice = KnownDice(faces)
    dice.die = die
    return dice


def meaning_of(value: Any) -> Meaning:
    if isinstance(value, KnownPool):
        return Meaning(pools.rolled_as(value), value.die if isinstance(value, KnownDice) else None)
    return Meaning(value if isinstance(value, Fail) else Const(value))


class Leaves:
    """A roll that can fail is taken to fail always. That changes no result, since its dice are seen only through it."""

    def __init__(self, context: Context, weigh: Weigh | None) -> None:
        self.context, self.weigh = context, weigh

    def value_of(self, form: forms.Operation, operands: Values) -> Any:
        limits.spend(_LEAF_SECONDS)
        law = self.law_of(applied(self.context, form, list(map(meaning_of, operands))), {}, form)
        assert isinstance(law, Counts)
        (value,) = law.ways
        return value

    def law_of(self, meaning: Meaning, written: Mapping[int, DiceRecipe], form: Form) -> Law:
        term, die = meaning
        if type(term) is Const:
            return certain(term.value)
        if term.free and self.weigh:
            return self.weigh(term, written)
        try:
            if not isinstance(term, pools.Pool):
                return in_lowest_terms(self.context.law_of(term))
            rolls = self._sorted_rolls(term)
        except UndefinedError as error:
            return certain(Fail(str(error)))
        except NoExactMethodError:
            raise self.context.place(form).endless_in_game() from None
        kept_die = die if self.context.program.rolls_again else None
        return rolls.mapped(lambda faces: known_pool(faces, kept_die))

    def _sorted_rolls(self, pool: pools.Pool) -> Counts:
        if pool.sweepable and not pool.rolls:
            return certain(tuple(pools.shown(pool)))
        if isinstance(pool, pools.Dice) and isinstance(pool.die, Die):
            listed = sorted_rolls(pool.count, pool.die, descending=False)
            return Counts(dict(listed), pool.die.total**pool.count)
        rolls = in_lowest_terms(self.context.law_of(stat(SortedRoll(), pool)))
        assert isinstance(rolls, Counts)
        return rolls


class Leaf:
    """A form that rolls, by the values of its variables: its `laws`, and the `sizes` that those have at most."""

    def __init__(self, leaves: Leaves, form: Form, variables: Sequence[Variable]) -> None:
        self.leaves, self.form, self.variables = leaves, form, variables
        self.laws: Memo[Values, Law] = Memo(self.law)
        self.sizes: Memo[Values, float] = Memo(self._size)

    def _lowered(self, values: Values) -> tuple[Meaning, Mapping[int, DiceRecipe]]:
        limits.spend(_LEAF_SECONDS)
        context = self.leaves.context.within(dict(zip(self.variables, map(meaning_of, values))), Bits())
        term, die = context.meaning(self.form)
        return Meaning(explored(term), die), context.written

    def _draw(self, values: Values) -> tuple[int, KnownPool] | None:
        """The number to draw and the pool, if this draws from a known pool that has enough."""
        if not isinstance(self.form, forms.Draw) or not isinstance(self.form.pool, forms.Read):
            return None
        known = dict(zip(self.variables, values))
        match self.form.count:
            case forms.Constant(count):
                pass
            case forms.Read(variable):
                count = known[variable]
            case _:
                return None
        pool = known[self.form.pool.variable]
        return (count, pool) if type(count) is int and isinstance(pool, KnownPool) and 0 <= count <= len(pool) else None

    def law(self, values: Values) -> Law:
        if draw := self._draw(values):
            count, pool = draw
            hands = subsets_of(cards_of(pool), count, _HAND_SECONDS)
            limits.spend(len(hands) * _HAND_SECONDS)
            return Counts(hands, comb(len(pool), count))
        return self.leaves.law_of(*self._lowered(values), self.form)

    def _size(self, values: Values) -> float:
        if draw := self._draw(values):
            count, pool = draw
            return number_of_rolls(count, max(len(set(pool)), 1))
        (term, _), _ = self._lowered(values)
        if isinstance(term, pools.Dice) and isinstance(term.die, Die):
            return number_of_rolls(term.count, term.die.sides)
        if isinstance(term, pools.Pool):
            return inf if term.rolls else 1
        if term.whole and not term.free:
            return float(min(term.high - term.low + 1, 10**100))
        law = self.laws[values]
        return len(law.ways) if isinstance(law, Counts) else inf
