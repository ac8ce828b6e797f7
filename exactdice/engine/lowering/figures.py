"""The terms of what is worked out apart, once its operands are known: figures, long runs and streaks."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import NUMBER, TUPLE, Tuple
from exactdice.engine.counting import streaks
from exactdice.engine.lowering.calls import as_settled
from exactdice.engine.lowering.context import Context, Meaning
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Known, Recipe, deferred
from exactdice.engine.terms.pools import Dice, Pool, Repeat
from exactdice.engine.terms.settings import Outcomes
from exactdice.engine.terms.terms import Const, Fail, Term
from exactdice.engine.terms.totals import total_of
from exactdice.language.core import forms
from exactdice.language.figures import Inquiry
from exactdice.memo import Memo


def _known(like: Meaning, value: Any) -> Meaning:
    if isinstance(value, Fail):
        return Meaning(value)
    if not isinstance(like.term, Pool):
        return Meaning(Const(value))
    # A die whose settings are rolled outside cannot be rolled again.
    is_steady = like.die and not any(setting.rolls for setting in like.die.terms)
    return Meaning(pools.rolled_as(value), like.die if is_steady else None)


class Figuring(Recipe):
    """A figure that waits for the values that it is handed."""

    takes_failures = True

    def __init__(self, context: Context, inquiry: Inquiry, operands: Sequence[Meaning]) -> None:
        self.figures, self.inquiry, self.operands = context.program.figures, inquiry, operands
        self.settings = tuple([as_settled(operand.term) for operand in operands])

    def build(self, known: Known, *held: Term) -> Term:
        operands = [_known(like, known[setting]) for like, setting in zip(self.operands, self.settings)]
        return Const(self.figures.value(self.inquiry, operands))


def figure(context: Context, form: forms.Figure, operands: Sequence[Meaning]) -> Term:
    return total_of(deferred(Figuring(context, form.setting, operands)), context.place(form))


def computed_faces(context: Context, die: forms.Computed) -> Outcomes:
    first_bit, setting = context.bits.next, die.setting
    terms = list(map(context.term, die.operands))
    find: Callable[..., Die | Endless]
    sorts = context.program.sorts
    if isinstance(setting, Inquiry):
        find = partial(_long_run, context, setting)
    elif isinstance(setting, str):
        find = _with_faces
    elif setting == 1 and (fresh := _fresh_streak(context, *terms, first_bit=first_bit)):
        return Outcomes.computed_by(fresh)
    else:
        find, sorts = partial(_streaks, setting, Memo(_of_single_faces)), NUMBER if setting == 1 else TUPLE
    settled = tuple(map(as_settled, terms))
    if all(type(term) is Const for term in settled):
        return Outcomes.computed_by(lambda: find(*[term.value for term in settled if isinstance(term, Const)]))
    return Outcomes(settled, lambda known: find(*[known[term] for term in settled]), sorts, (die, *settled))


def _long_run(context: Context, inquiry: Inquiry, *operands: Any) -> Die:
    return weighted(context.program.figures.value(inquiry, [Meaning(Const(value)) for value in operands]).ways)


def _with_faces(faces: Tuple) -> Die:
    return weighted(Counter(faces.members))


def _of_single_faces(counts: tuple[int, ...]) -> dict[tuple[int, ...], int]:
    """For so many dice that meet no condition, and so many that meet each alone."""
    marks = [1 << place >> 1 for place, count in enumerate(counts) for _ in range(count)]
    return streaks.of_marked_dice(marks, len(counts) - 1)


def _streaks(
    conditions: int, of_single_faces: Memo[tuple[int, ...], dict[tuple[int, ...], int]], marks: Sequence[int]
) -> Die:
    if conditions == 1:
        return weighted(streaks.of_known_hits(len(marks), sum(marks)))
    if any(mark & (mark - 1) for mark in marks):
        return weighted(
            {Tuple.of(lengths): ways for lengths, ways in streaks.of_marked_dice(marks, conditions).items()}
        )
    # Rolls that differ only in which condition has which number of dice share their counting.
    order = sorted(range(conditions), key=lambda place: marks.count(1 << place))
    ranks = [order.index(place) for place in range(conditions)]
    table = of_single_faces[marks.count(0), *[marks.count(1 << place) for place in order]]
    return weighted({Tuple.of([lengths[rank] for rank in ranks]): ways for lengths, ways in table.items()})


def _fresh_streak(context: Context, marks: Term, *, first_bit: int) -> Callable[[], Die] | None:
    """For independent dice that nothing else sees, whose hits need not be counted first."""
    if marks.free or marks.rolls % first_bit or not isinstance(marks, Dice | Repeat):
        return None
    if isinstance(marks, Repeat) and marks.outer:
        return None

    def find() -> Die:
        die = marks.die if isinstance(marks, Dice) else context.die_of(marks.body)
        assert isinstance(die, Die)
        ways = die.table()
        return weighted(streaks.of_like_dice(marks.count, ways.get(1, 0), ways.get(0, 0)))

    return find
