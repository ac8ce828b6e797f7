"""Listing every roll of a question, where that is cheaper than what the planner is about to do."""

from math import inf, prod

from exactdice import limits
from exactdice.algebra.die import Die
from exactdice.engine.counting.sorted_rolls import number_of_rolls
from exactdice.engine.games.listing import has_loop
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.graph import parents_in
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.played import Played
from exactdice.engine.terms.pools import Dice, Exploding, Repeat, Rolled
from exactdice.engine.terms.statistic_terms import TOTAL, Stat
from exactdice.engine.terms.terms import Fresh, Term
from exactdice.language.core import forms
from exactdice.language.core.forms import Program

_ROLL_SECONDS = 6e-6
_FORM_SECONDS = 1e-7
_ROLL_BYTES = 600
_PLANNED_ROW = 30  # A `for` with dice of its own is planned for each roll, which takes as long as so many rows.
_SUBSETS = 8  # A roll whose subsets are listed takes about so many times as long.


def _cases_of(node: Term, users: list[Term]) -> float:
    """By how much one part of a term multiplies the rolls."""
    match node:
        case Dice(die=Die() as die):
            rolls = number_of_rolls(node.count, die.sides)
            if all(isinstance(user, Stat) and user.statistic == TOTAL and user.whole for user in users):
                return min([rolls, *[float(min(user.high - user.low + 1, rolls)) for user in users]])
            return rolls
        case Hand():
            return number_of_rolls(node.count, len(node.cards))
        case Fresh(body=body):
            return inf if isinstance(body, Played) else rolls_in(body)
        case Rolled(die=Die() as die) if node.most < inf:
            return number_of_rolls(int(node.most), die.sides + 1)
        case Deferred(recipe=recipe) if recipe.is_loop and recipe.bits:
            return _PLANNED_ROW
        case Deferred(recipe=recipe):
            # A reroll leaves about as many sorted rolls as there were.
            is_listed = recipe.only_rerolls or (recipe.is_game and not recipe.is_endless_game)
            return 1 if is_listed or not recipe.bits else inf
        case Dice() | Exploding() | Repeat() | Rolled():
            return inf
    return 1


def rolls_in(term: Term) -> float:
    """About so many rows list all its rolls."""
    return prod([float(min(_cases_of(node, users), 1e30)) for node, users in parents_in(term).items()])


def price(program: Program, terms: list[Term]) -> float:
    """The seconds to list the rolls of a question with these terms; infinity where that is no way to answer it."""
    roots = program.roots
    if program.body.is_pool or not any(map(has_loop, roots)):
        return inf
    rolls = sum(map(rolls_in, terms))
    if rolls * _ROLL_BYTES > limits.MEMORY * limits.factor():
        return inf
    has_subsets = any(
        isinstance(form, forms.Items) and form.setting == "subsets" for root in roots for form in root.walk()
    )
    each = _ROLL_SECONDS + min(sum([root.size for root in roots]), 100) * _FORM_SECONDS
    return rolls * each * (_SUBSETS if has_subsets else 1)
