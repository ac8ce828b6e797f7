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
    takes_failures = False  # A setting that fails is known, as that failure, and does harm only where it is used.

    def build(self, known: Known, *held: Term) -> Term:
        """The term. The held terms need not be known: they are what the recipe works on."""
        raise NotImplementedError

    def sooner(self, deciding: tuple[Term, ...]) -> Term | None:
        """The term, if what is known of its settings is enough without their values."""
        return None

    def foretell(self, waiting: "Deferred") -> None:
        """Tell the waiting term what holds whatever the settings turn out to be."""


class Deferred(Pool):
    """A recipe that waits for its `deciding` terms. A number waits as the pool of its one value."""

    def __init__(self, recipe: Recipe, deciding: tuple[Term, ...], held: tuple[Term, ...]) -> None:
        self.depend_on(*deciding, *held)
        self.recipe, self.deciding, self.held = recipe, deciding, held
        self.safe = False
        self.sort = recipe.sorts | sorts_of(held) if held else recipe.sorts or NUMBER
        self.endless |= recipe.bits  # For all that is known so far.
        for term in held:
            if isinstance(term, Pool):
                self.own |= term.own
        self.rolling(recipe.bits)
        recipe.foretell(self)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        count = len(self.deciding)
        found = attempted(self.recipe, tuple(args[:count]), tuple(args[count:]))
        return found if isinstance(found, Pool) else value(found)


def deferred(recipe: Recipe, *held: Term) -> Term:
    """What the recipe builds, now or once its settings are known."""
    return attempted(recipe, recipe.settings, held)


def attempted(recipe: Recipe, deciding: tuple[Term, ...], held: tuple[Term, ...]) -> Term:
    """The same, where more is known of its settings."""
    if not recipe.takes_failures and (failure := failed(deciding)):
        return failure
    values = [term.value if type(term) is Const else term for term in deciding if type(term) in (Const, Fail)]
    if len(values) < len(deciding):
        return recipe.sooner(deciding) or Deferred(recipe, deciding, held)
    try:
        return recipe.build(dict(zip(recipe.settings, values)), *held)
    except UndefinedError as error:
        return Fail(str(error))
