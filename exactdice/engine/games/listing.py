"""The law of a rule by listing its rolls as rows. It is the last resort for a rule that cannot be swept.

The rule becomes a game of one move for each roll: `r = 8d6; max(size(s) for s in subsets(r) if ...)` has a row for each
of the 1,287 sorted rolls, and its `for` has one for each subset of each. Equal subsets are then worked out only once.
"""

from collections.abc import Callable, Mapping

from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.evaluation.columns import Evaluator
from exactdice.engine.games.evaluation.continuations import ExactMoves
from exactdice.engine.games.evaluation.positions import Position
from exactdice.engine.games.evaluation.rules import MoveRule
from exactdice.engine.games.exploring import collector_paused
from exactdice.engine.games.plays import Play
from exactdice.engine.lowering.operations import KEEPS
from exactdice.engine.terms.terms import Term
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Form, Let, Program, Read, Variable
from exactdice.language.words import Relation


def has_loop(root: Form) -> bool:
    """Whether it holds a `for` or plays a game, itself or in a definition."""
    if root.plays:
        return True
    parts = list(root.walk())
    called = {part.definition for part in parts if isinstance(part, forms.Call)}
    return any(isinstance(part, forms.For) for part in parts) or any(has_loop(one.body.form) for one in called)


def _is_one_roll(form: Form) -> bool:
    """Whether the planner is quick to find its law, for each value of what it reads."""
    if isinstance(form, forms.Roll | forms.Choice):
        return True
    is_joined = isinstance(form, forms.PoolFunction) and len(form.operands) > 1 and form.setting == "pool"
    return not has_loop(form) and not is_joined and (not form.reads or rewriting.is_of_one_roll(form))


def _first_roll(form: Form) -> Form | None:
    """The first of the smallest parts with dice that are sure to be rolled, if there is one inside the form."""
    for part in () if _is_one_roll(form) else form.settings:
        if isinstance(part, Let) and part.rolls and not _is_one_roll(part):
            return part  # Its names are moved out in their turn.
        if part.rolls:
            return _first_roll(part) or (None if isinstance(part, forms.Items) else part)
    return None


def _written_dice(pool: Form) -> forms.Dice | None:
    """The plain dice that some keeps and drops take from."""
    while isinstance(pool, forms.PoolFunction) and pool.setting in KEEPS:
        pool, _ = pool.operands
    is_plain = isinstance(pool, forms.Dice) and not isinstance(pool.die, forms.Defined)
    return (
        pool if isinstance(pool, forms.Dice) and is_plain and not any(part.rolls for part in pool.die.parts) else None
    )


def _with_rerolls_as_new_dice(form: Form) -> Form:
    """`(6d6 dl1)ro1` is the kept dice that are no 1, and a new d6 for each that is. Those are two small rolls."""
    if not isinstance(form, forms.RollAgain):
        return form.with_parts(_with_rerolls_as_new_dice)
    if not form.condition or form.endless or isinstance(form.pool, forms.Dice):
        return form
    dice, at = _written_dice(form.pool), form.at
    if not dice or any(bound.rolls for bound in form.bounds):
        return form
    kept, staying, number, die = (
        Variable("kept", True),
        Variable("staying", True),
        Variable("number", False),
        Variable("die", False),
    )
    alone = forms.PoolFunction((Read(die, at),), "pool", at)
    stays = forms.Compare(
        (forms.Count((alone, *form.bounds), form.condition, at), forms.Constant(0, at)), (Relation.EQUAL,), at
    )
    new: Form = forms.Dice(Read(number, at), dice.die, at)
    if form.word == "rr":
        new = forms.RollAgain(new, form.word, form.condition, form.bounds, at)
    names = [
        (kept, form.pool),
        (staying, forms.For(die, [die.name], Read(kept, at), forms.Guard(stays, Read(die, at), at), at)),
        (number, forms.Count((Read(kept, at), *form.bounds), form.condition, at)),
    ]
    return building.named(names, forms.PoolFunction((Read(staying, at), new), "pool", at))


def _prepared(form: Form, program: Program) -> Form:
    """Dice that are rolled again under a name must stay written dice."""
    return form if program.rolls_again else _with_rerolls_as_new_dice(form)


class _ListingMoves(ExactMoves):
    def of(self, form: Form, position: Position) -> Evaluator:
        if not form.rolls or _is_one_roll(form):
            return super().of(form, position)
        if isinstance(form, Let):
            if isinstance(inner := form.value, Let):
                return self.of(
                    Let(inner.variable, inner.value, Let(form.variable, inner.body, form.body, form.at), form.at),
                    position,
                )
            if roll := _first_roll(form.value):
                return self.of(rewriting.named_first(form, roll), position)
            return self.bound(form, position)
        if roll := _first_roll(form):
            return self.of(rewriting.named_first(form, roll), position)
        if isinstance(form, forms.Call) and not form.definition.is_game:
            return self.of(_prepared(rewriting.written_out(form), self.leaves.context.program), position)
        return (self.linear(form, position) if isinstance(form, forms.If) else None) or super().of(form, position)


class ListedGames(Games):
    """The games of a question whose own rolls are all listed."""

    def __init__(
        self, program: Program, values: Mapping[str, Number], depth: int | None, law_of: Callable[[Term], Law]
    ) -> None:
        super().__init__(program, values, depth, law_of)
        usual = self.rules.moves[0]
        self.rules.moves[0] = _ListingMoves(self.rules, usual.ends, usual.values, usual.leaves, 0, usual.needs)

    def rule_of(self, form: Form, circle: int) -> MoveRule:
        return super().rule_of(form if isinstance(form, forms.Choice) else _prepared(form, self.program), circle)

    def law_from(self, state: int) -> Law:
        with collector_paused():
            return Play(self.graph, state).law()
