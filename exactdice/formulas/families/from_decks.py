"""The hands of the model's draws, with expressions in the parameters for their sizes and their decks."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sympy

from exactdice import limits
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.pool_recipes import Copying, Drawing, DrawingFromRoll
from exactdice.engine.terms.pools import Dice, Pool, as_pool, members_of
from exactdice.engine.terms.terms import Const, Term
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.hands import DrawnHand
from exactdice.formulas.simplifying.functions import Expr, number

ToExpression = Callable[[Term], Expr]  # A setting in terms of the parameters.


class _CardRun(NamedTuple):
    first: Any  # A face, or an expression.
    last: Any
    copies: Expr


def _deck_of(pool: Pool, to_expression: ToExpression) -> tuple[Expr, list[_CardRun]]:
    """The size of a hand, and the cards of its deck."""
    assert isinstance(pool, Deferred) and isinstance(pool.recipe, Drawing | DrawingFromRoll)
    if isinstance(pool.recipe, Drawing):
        deck, size = as_pool(*pool.held), to_expression(pool.recipe.count.term)
    else:
        deck, size = pool.recipe.pool, number(pool.recipe.count)
    runs = []
    for member in members_of(deck):
        match member:
            case Dice(rolls=0):
                runs.append(_CardRun(member.face, member.face, number(member.count)))
            case Deferred(recipe=Copying(face=face)):
                ends = [
                    end.value if isinstance(end, Const) else to_expression(end)
                    for end in (face.first, face.last or face.first)
                ]
                runs.append(_CardRun(ends[0], ends[1], to_expression(face.weight.term)))
            case _:
                raise NoFormulaError("it draws from a pool that is rolled, or was drawn from before")
    return size, runs


def _copies_in(runs: Sequence[_CardRun]) -> dict[Any, Expr] | None:
    """Of each face. None if a face is free."""
    copies: dict[Any, Expr] = {}
    for first, last, count in runs:
        if isinstance(first, sympy.Basic) or isinstance(last, sympy.Basic):
            return None
        if first != last:
            limits.check(int(last - first), limits.FORMULA_FACES, "faces in a formula")
        for card in [first] if first == last else range(first, last + 1):
            copies[card] = copies.get(card, 0) + count
    return copies


def hand_of(pool: Pool, to_expression: ToExpression) -> DrawnHand | None:
    """The hand of a `draw`, if the faces of its deck are known. Its size and the copies of each face may be free."""
    size, runs = _deck_of(pool, to_expression)
    copies = _copies_in(runs)
    return None if copies is None else DrawnHand(size, copies)


def ranked_hand_of(pool: Pool, to_expression: ToExpression) -> SymbolicDice:
    """From a deck with the same copies of each face."""
    size, runs = _deck_of(pool, to_expression)
    copies = _copies_in(runs)
    if copies is None and len(runs) == 1:
        [(first, last, each)] = runs
        hand = SymbolicDice(size, number(first), number(last), copies=each)
    elif copies and len(set(copies.values())) == 1:
        each, *_ = copies.values()
        is_run = all(type(face) is int for face in copies) and max(copies) - min(copies) < len(copies)
        low = sympy.Integer(min(copies) if is_run else 1)
        hand = SymbolicDice(size, low, low + len(copies) - 1, copies=each, faces=() if is_run else list(copies))
    else:
        raise NoFormulaError("it ranks or matches the cards of a deck whose faces do not all have the same copies")
    hand.sizes = [each - 1, sympy.expand(each * hand.sides - size)]
    return hand
