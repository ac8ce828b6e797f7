"""The nodes of a form that adds up calls, or multiplies one: `1 + f(n)`, `2 * f(n)`, `sum(f(x) for x in p)`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from exactdice import limits
from exactdice.engine.games.evaluation.arithmetic import NUMBER_TYPES
from exactdice.engine.games.evaluation.columns import (
    ROW_SECONDS,
    Branch,
    Column,
    Evaluator,
    Key,
    Rows,
    evaluated,
    is_failure,
    lazily,
    naming,
    tidy,
)
from exactdice.engine.games.evaluation.moves import Moves
from exactdice.engine.games.evaluation.positions import NODE, Position
from exactdice.engine.games.evaluation.values import Loop, Turns
from exactdice.engine.terms.terms import Fail
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Form, Let, Read, Variable
from exactdice.language.places import Place
from exactdice.language.words import Scaling


class LinearMoves(Moves):
    def linear(self, form: Form, position: Position) -> Evaluator | None:
        match form:
            case forms.Sum():
                return _added(self, form, position)
            case forms.Product():
                return _multiplied(self, form, position)
            case forms.Total((pool,)):
                return _total(self, form, pool, position)
        return super().linear(form, position)


def _is_number(value: Any) -> bool:
    return type(value) in NUMBER_TYPES


def _sum_nodes(
    moves: Moves, form: Form, offsets: Evaluator, parts: Sequence[Evaluator], factors: Sequence[Evaluator]
) -> Evaluator:
    """Make each row's node its offset, plus each part times its factor."""
    columns, place, counts = moves.columns, moves.place(form), moves.columns.constant(len(parts))

    def evaluate(rows: Rows, size: int) -> Column:
        targets = columns.interleaved(evaluated(parts, rows, size))
        weights = columns.interleaved(evaluated(factors, rows, size))
        moves.graph.set_sums(rows[NODE], counts(rows, size), targets, weights, offsets(rows, size), place)
        return rows[NODE]

    return evaluate


def _by_sort(moves: Moves, variable: Variable, number: Branch, other: Branch) -> Evaluator:
    """The first branch where the variable is a number, and the second where it is symbols or a failure."""
    columns, are_numbers = moves.columns, moves.columns.mapping(_is_number)

    def evaluate(rows: Rows, size: int) -> Column:
        if columns.are_numbers(rows[variable]):
            return number.evaluate(rows, size)
        return columns.split(are_numbers(rows[variable]), number, other, rows, size)

    return evaluate


def _added(moves: Moves, form: forms.Sum, position: Position) -> Evaluator:
    constant, signed = moves.columns.constant, list(zip(form.operands, form.setting))
    steady = building.signed_sum([(term, sign) for term, sign in signed if not term.rolls], form.at)
    parts = [moves.of(term, position.inside()) for term, _ in signed if term.rolls]
    signs = [constant(sign) for term, sign in signed if term.rolls]
    offset = Read(Variable("offset", False), form.at)
    with_offset = _sum_nodes(moves, form, moves.values.of(offset), parts, signs)
    # Symbols are added as a part of their own, and a failure is reached through one.
    with_part = lazily(lambda: _sum_nodes(moves, form, constant(0), [moves.end(offset), *parts], [constant(1), *signs]))
    reads = [*form.reads, offset.variable, NODE]
    by_sort = _by_sort(moves, offset.variable, Branch(with_offset, reads), Branch(with_part, reads))
    return moves.on_own_nodes(naming(offset.variable, moves.values.of(steady), by_sort), position)


def _multiplied(moves: Moves, form: forms.Product, position: Position) -> Evaluator | None:
    """A product is linear in one factor, if the others do not lead back here."""
    scalings = dict(zip(form.operands, [Scaling.TIMES, *form.setting]))
    games = list(filter(moves.recurs, form.operands)) or [factor for factor in form.operands if factor.plays][-1:]
    game = games[0]
    if games[1:] or scalings[game] is not Scaling.TIMES or not {Scaling.TIMES, Scaling.DIVIDE} >= {*form.setting}:
        return None
    factor = building.replaced(form, {game: Constant(1, game.at)})
    name = Read(Variable("factor", False), form.at)
    scaled = forms.Product((name, game), (Scaling.TIMES,), form.at)
    if not factor.rolls:
        return naming(name.variable, moves.values.of(factor), _scaled(moves, form, name, game, position))
    if factor.endless and not moves.recurs(form):
        return None
    return moves.bound(Let(name.variable, factor, scaled, form.at), position)


def _scaled(moves: Moves, form: Form, factor: Read, game: Form, position: Position) -> Evaluator:
    columns, both = moves.columns, building.added([factor, form], form.at)
    by_number = _sum_nodes(
        moves, form, columns.constant(0), [moves.of(game, position.inside())], [moves.values.of(factor)]
    )

    def by_symbols() -> Evaluator:
        return moves.rolled_first(form, game, position) if moves.recurs(game) else moves.end(form)

    numeric = position.branch(moves.on_own_nodes(by_number, position), both)
    played = position.branch(_by_sort(moves, factor.variable, numeric, position.branch(lazily(by_symbols), form)), both)
    # A game that counts for nothing is not played.
    unplayed, are_zero = Branch(moves.end(Constant(0, form.at)), ()), columns.mapping(lambda value: value == 0)
    return lambda rows, size: columns.split(are_zero(rows[factor.variable]), unplayed, played, rows, size)


def _total(moves: Moves, form: Form, pool: Form, position: Position) -> Evaluator | None:
    """The total of a pool of games is a sum."""
    match pool:
        case forms.PoolFunction((only,), "pool"):
            return moves.of(building.total(only), position)
        case forms.PoolFunction(members, "pool"):
            return moves.of(building.added(list(map(building.total, members)), form.at), position)
        case forms.For(variable, _, source, body):
            for part in source.operands if isinstance(source, forms.Items) else [source]:
                if part.rolls:
                    return moves.rolled_first(form, part, position) if body.plays else None
            loop = moves.values.loop([pool], body, each_once=False)
            return _sum_over(moves, form, loop, moves.of(building.total(body), position.inside(variable)), position)
        case forms.Dice(count, forms.Defined() as die) if die.plays:
            return _copies(moves, form, count, building.total(die.call), position)
        case forms.Repeat(count, body) if body.plays:
            return _copies(moves, form, count, body, position)
    return None


def _copy_marks(place: Place, key: Key) -> Sequence[Any]:
    """An item for each copy, or a failure."""
    count = tidy(*key)
    if is_failure(count):
        return [count]
    if type(count) is not int or count < 0:
        return [Fail(str(place.not_whole(count, "the number of dice", 0)))]
    limits.check(count, limits.TERMS, "parts in a pool")
    return [0] * count


def _copies(moves: Moves, form: Form, count: Form, body: Form, position: Position) -> Evaluator | None:
    if count.rolls:
        return None if count.endless and not moves.recurs(form) else moves.rolled_first(form, count, position)
    counts_of, copy = moves.values.of(count), Variable("copy", False)
    marks_of = moves.columns.listing(partial(_copy_marks, moves.place(count)), ROW_SECONDS)

    def loop(rows: Rows, size: int) -> Turns:
        outer = Turns({name: rows[name] for name in body.reads}, moves.columns.counting(size), [])
        return moves.values.for_each(copy, lambda *_: marks_of([counts_of(rows, size)], size), outer)

    # The copies of one row agree in everything, so they share their nodes.
    return _sum_over(moves, form, loop, moves.of(body, position.inside(copy)), position)


def _sum_over(moves: Moves, form: Form, loop: Loop, parts_of: Evaluator, position: Position) -> Evaluator:
    zeros, ones, place = moves.columns.constant(0), moves.columns.constant(1), moves.place(form)

    def evaluate(rows: Rows, size: int) -> Column:
        counts, targets, parts = moves.by_owner(moves.nodes_in(loop(rows, size), parts_of), size, lambda: 0)
        moves.graph.set_sums(rows[NODE], counts, targets, ones({}, parts), zeros(rows, size), place)
        return rows[NODE]

    return moves.on_own_nodes(evaluate, position)
