"""Pools and numbers whose make-up depends on values that are not known yet, as in `3d6kh(d2)` or `n d6`."""

from collections.abc import Mapping, Sequence
from typing import Any

from exactdice.algebra.outcomes import NUMBER
from exactdice.engine.terms.pools import Pool, value
from exactdice.engine.terms.terms import Const, Fail, Term, failed, sorts_of
from exactdice.errors import UndefinedError

Known = Mapping[Term, Any]  # The value of each of a recipe's settings.


class Recipe:
    """How to build a term once the values of its settings are known."""

    settings: tuple[Term, ...]
    sorts = 0  # Of the faces that it brings, beside those of the held terms.
    bits = 0  # The rolls that the term will make.
    is_game = is_loop = only_rerolls = False
    is_endless_game = False  # It calls a game whose results may have no end.
    takes_failures = False  # A setting that fails is known, as that failure, and does harm only where it is used.

    def build(self, known: Known, *held: Term) -> Term:
        """The term. The held terms need not be known: they are what the recipe works on."""
        raise NotImplementedError

    def build_early(self, deciding: tuple[Term, ...]) -> Term | None:
        """The term, if what is known of its settings is enough without their values."""
        return None

    def set_bounds(self, waiting: "Deferred") -> None:
        """Tell the waiting term what holds whatever the settings turn out to be."""


class Deferred(Pool):
    """A recipe that waits for its `deciding` terms. A number waits as the pool of its one value."""

    def __init__(self, recipe: Recipe, deciding: tuple[Term, ...], held: tuple[Term, ...]) -> None:
        self.depend_on(*deciding, *held)
        self.recipe, self.deciding, self.held = recipe, deciding, held
        self.safe = False
        if held:
            self.sort = recipe.sorts | sorts_of(held)
        else:
            self.sort = recipe.sorts or NUMBER
        self.endless |= recipe.bits  # For all that is known so far.
        for term in held:
            if isinstance(term, Pool):
                self.dice_rolls |= term.dice_rolls
        self.add_rolls(recipe.bits)
        recipe.set_bounds(self)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        count = len(self.deciding)
        term = build_or_defer(self.recipe, tuple(args[:count]), tuple(args[count:]))
        return term if isinstance(term, Pool) else value(term)


def deferred(recipe: Recipe, *held: Term) -> Term:
    """What the recipe builds, now or once its settings are known.

    >>> from exactdice.engine.terms.graph import substituted
    >>> from exactdice.engine.terms.terms import ONE, Unknown
    >>> from exactdice.engine.terms.totals import Choosing
    >>> coin, heads, tails = Unknown(1, 0, 1, True), value(Const(7)), value(Const(2))
    >>> waiting = deferred(Choosing(coin), heads, tails)
    >>> type(waiting) is Deferred, substituted(waiting, {coin: ONE}) is heads
    (True, True)
    """
    return build_or_defer(recipe, recipe.settings, held)


def build_or_defer(recipe: Recipe, deciding: tuple[Term, ...], held: tuple[Term, ...]) -> Term:
    """Like `deferred`, where `deciding` is the recipe's settings with all that is known by now put in."""
    if not recipe.takes_failures and (failure := failed(deciding)):
        return failure
    values: list[Any] = []
    for term in deciding:
        if type(term) is Const:
            values.append(term.value)
        elif type(term) is Fail:
            values.append(term)
        else:
            return recipe.build_early(deciding) or Deferred(recipe, deciding, held)
    try:
        return recipe.build(dict(zip(recipe.settings, values)), *held)
    except UndefinedError as error:
        return Fail(str(error))
