"""The terms of the forms that roll: dice with their rerolls and explosions, repeats and draws."""

from collections.abc import Callable, Sequence

from exactdice.algebra import endless
from exactdice.algebra.die import weighted
from exactdice.algebra.laws import Endless
from exactdice.engine.lowering import calls
from exactdice.engine.lowering.context import Context, Meaning
from exactdice.engine.lowering.operations import condition_of, face_of, together
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import deferred
from exactdice.engine.terms.die_arithmetic import as_die
from exactdice.engine.terms.modifiers import MODIFIER_BITS
from exactdice.engine.terms.pools import Exploding
from exactdice.engine.terms.recipes import DiceRecipe, Modifying, Repeating, WrittenDie
from exactdice.engine.terms.settings import Explode, ListedFaces, Modifier, Outcomes, Reroll, Setting, Sides
from exactdice.engine.terms.terms import ONE, Term
from exactdice.engine.terms.totals import total_of
from exactdice.language.core import forms
from exactdice.language.core.forms import Form


def rolled(context: Context, form: forms.Roll) -> Meaning:
    match form:
        case forms.Dice():
            return _dice(context, form, [])
        case forms.Repeat(count, body):
            return Meaning(_repeat(context, context.setting(count), lambda: context.term(body)))
        case forms.Draw():
            return Meaning(_drawn(context, form))
        case forms.Given():
            return Meaning(_given(context, form))
    return _rolled_again(context, form, [])


def _given(context: Context, form: forms.Given) -> Term:
    chance, _ = context.law_of(context.term(form.event)).moments()
    if not chance:
        return pools.EMPTY  # No move leads here.
    law = endless.without_excluded(context.law_of(context.term(form.value)), chance)
    return pools.Dice(context.bits.take(1), 1, as_die(law))


def _dice(context: Context, form: forms.Dice, modifiers: Sequence[Modifier]) -> Meaning:
    count = context.setting(form.count)
    if not isinstance(form.die, forms.Defined):
        return _like_dice(context, count, WrittenDie(_faces(context, form.die), tuple(modifiers), context.depth))
    # Where the die of `3 red` cannot be known beforehand, it is a repeat, which no modifier can roll again.
    call = form.die.call
    if faces := calls.faces_of(context, call, bool(modifiers)):
        return _like_dice(context, count, WrittenDie(faces, tuple(modifiers), context.depth))
    if modifiers:
        raise context.place(call).not_like_dice(modifiers[-1].word)
    return Meaning(_repeat(context, count, lambda: total_of(context.term(call), context.place(call))))


def _faces(context: Context, die: forms.Die) -> Sides | ListedFaces | Outcomes:
    match die:
        case forms.Sides(number):
            return Sides(context.setting(number))
        case forms.Faces(faces):
            listed = [face_of(context, face, list(map(context.term, face))) for face in faces]
            return ListedFaces(tuple(listed), context.place(die))
        case forms.Computed():
            from exactdice.engine.lowering.figures import computed_faces  # Most questions have none.

            return computed_faces(context, die)
        case forms.Supplied(None, Endless() as law):
            return Outcomes.known(law)
        case forms.Supplied(weights) if weights:
            return Outcomes.known(weighted(weights))
    raise AssertionError(f"a {type(die).__name__} has no faces of its own")


def _like_dice(context: Context, count: Setting, die: WrittenDie) -> Meaning:
    bit = context.bits.take(Exploding.BITS)
    rolling = context.written[bit] = DiceRecipe(bit, count, die)
    return Meaning(deferred(rolling), die)


def _repeat(context: Context, count: Setting, body: Callable[[], Term]) -> Term:
    first = context.bits.next
    value = body()
    bit = context.bits.take(1)
    return deferred(Repeating(bit, count), pools.repeat(0, bit - first, 1, value))


def for_each_die(context: Context, written: Form, body: Callable[[Term], Term]) -> Term | None:
    """A value for each of some written dice, as a repeat on one die at a time. None if dice may be added."""
    modifiers = []
    while isinstance(written, forms.RollAgain) and written.word != "!":
        modifiers.append(written)
        written = written.pool
    if not isinstance(written, forms.Dice) or isinstance(written.die, forms.Defined):
        return None
    count, place = context.setting(written.count), context.place(written)
    in_order = tuple([_modifier(context, modifier) for modifier in reversed(modifiers)])
    die = WrittenDie(_faces(context, written.die), in_order, context.depth)
    one = Setting(ONE, count.place)
    return _repeat(context, count, lambda: body(total_of(_like_dice(context, one, die).term, place)))


def _modifier(context: Context, form: forms.RollAgain) -> Modifier:
    condition = form.condition and condition_of(form.condition, list(map(context.term, form.bounds)))
    if form.word in ("!", "!!"):
        return Explode(condition, form.word == "!!", context.place(form))
    assert condition
    return Reroll(condition, form.word == "ro", context.place(form))


def _is_pool_of_pools(form: Form) -> bool:
    if not isinstance(form, forms.PoolFunction) or form.setting != "pool" or not form.operands:
        return False
    return all(member.is_pool and not isinstance(member, forms.For) for member in form.operands)


def _rolled_again(context: Context, form: Form, later: Sequence[Modifier]) -> Meaning:
    """A pool with its own rerolls and explosions, and then those of any `pool(...)` around it."""
    written = []
    while isinstance(form, forms.RollAgain):
        written.append(form)
        form = form.pool
    modifiers = [*[_modifier(context, modifier) for modifier in reversed(written)], *later]
    if later:
        modifiers = [modifier._replace(place=context.place(form)) for modifier in modifiers]
    if isinstance(form, forms.Dice):
        return _dice(context, form, modifiers)
    if _is_pool_of_pools(form):
        return together([_rolled_again(context, member, modifiers) for member in form.parts])
    # The dice already lie on the table. What is rolled again is the written die, as it has become by then.
    pool, die = context.meaning(form)
    if not die:
        raise context.place(form).not_like_dice(modifiers[-1].word)
    for modifier in modifiers:
        pool = deferred(Modifying(context.bits.take(MODIFIER_BITS), die, modifier), pool)
        die = die._replace(modifiers=(*die.modifiers, modifier))
    return Meaning(pool, die)


def _drawn(context: Context, form: forms.Draw) -> Term:
    from exactdice.engine.terms.pool_recipes import Drawing  # Most questions draw nothing.

    count, first = context.setting(form.count), context.bits.next
    pool = context.term(form.pool)
    unseen = not pool.rolls % first and not context.has_free_parameters
    return deferred(Drawing(context.bits.take(1), count, unseen), pool)
