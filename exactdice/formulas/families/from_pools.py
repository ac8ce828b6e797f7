"""The dice of the model's pools as sources, with expressions in the parameters for their settings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, assert_never

import sympy

from exactdice import limits
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import NUMBER
from exactdice.algebra.ranges import Ranges
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms import settings
from exactdice.engine.terms.deferred import Deferred, deferred
from exactdice.engine.terms.die_arithmetic import as_die
from exactdice.engine.terms.pool_recipes import Copying, Drawing, DrawingFromRoll
from exactdice.engine.terms.pools import Dice, Exploding, Operation, Pool, Repeat, Rolled
from exactdice.engine.terms.recipes import DiceRecipe, Modifying, Repeating, RollingSome, WrittenDie
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.statistics import Count
from exactdice.engine.terms.terms import ONE, Const, Term
from exactdice.engine.terms.totals import Choosing
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches
from exactdice.formulas.families.faces import ExplosionRule, RerollRule, SymbolicDice
from exactdice.formulas.families.from_decks import ToExpression, ranked_hand_of
from exactdice.formulas.families.measures import FaceCondition, FaceSpan
from exactdice.formulas.families.residues import Residue
from exactdice.formulas.inequalities import EVERYWHERE
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.language.core import forms


def source_of(pool: Pool, written: Mapping[int, DiceRecipe], to_expression: ToExpression) -> SymbolicDice:
    """The source of a pool of like dice or of like values."""
    match pool:
        case Dice() | Exploding() if (bit := pool.dice_rolls & -pool.dice_rolls) in written:
            return _of_rolling(written[bit], to_expression)
        case Deferred(recipe=DiceRecipe() as rolling):
            return _of_rolling(rolling, to_expression)
        case Dice():
            return _of_die(number(pool.count), pool.die)
        case Repeat():
            return _repeated(number(pool.count), pool)
        case Deferred(recipe=Repeating() as repeating, held=[waiting]):
            return _repeated(to_expression(repeating.count.term), waiting)
        case Rolled() if (bit := pool.bit) in written:
            return _of_rolling(written[bit], to_expression)
        case Deferred(recipe=RollingSome() as some):
            return _of_rolling(some.rolling, to_expression)
        case Rolled():
            raise NoFormulaError("a roll decides the number of dice of another")
        case Deferred(recipe=Drawing() | DrawingFromRoll()):
            return ranked_hand_of(pool, to_expression)
    raise NoFormulaError(f"a parameter has a part in {_described(pool)}")


def _described(pool: Pool) -> str:
    match pool.recipe if isinstance(pool, Deferred) else pool:
        case Modifying():
            return "dice that are rolled again after a keep or a name"
        case Copying():
            return "a pool whose faces are listed"
        case Choosing():
            return "a choice between two pools"
        case Operation():
            return "a pool that is made from others, by `without`, `faces` or a `for`"
    return "`pairs`, or in a `for` that does more than add up one value for each die or for each number of a range"


def repeated_in(pool: Pool, written: Mapping[int, DiceRecipe], to_expression: ToExpression) -> tuple[Expr, Term] | None:
    """The count and the term, if a pool repeats a term that is no die: one with a parameter, or with no end."""
    match pool:
        case Repeat():
            count, repeat = number(pool.count), pool
        case Deferred(recipe=Repeating() as repeating, held=[Repeat() as repeat]):
            count = to_expression(repeating.count.term)
        case Deferred(recipe=DiceRecipe(die=WrittenDie(settings.Outcomes(()) as faces, ())) as rolling):
            die = faces.die({})
            if not isinstance(die, Endless):
                return None
            return to_expression(rolling.count.term), stat(TOTAL, Dice(rolling.bit, 1, die))
        case _:
            return None
    return (count, repeat.body) if not repeat.outer and (repeat.body.free or repeat.body.endless) else None


def _repeated(count: Expr, repeat: Term) -> SymbolicDice:
    if repeat.free or (isinstance(repeat, Repeat) and repeat.outer):
        raise NoFormulaError("it repeats something with a named roll in it")
    one_value = repeat.body if isinstance(repeat, Repeat) else stat(TOTAL, repeat)
    return _of_die(count, as_die(Planner().solve(one_value)))


def _of_die(count: Expr, die: Die | Endless) -> SymbolicDice:
    if not isinstance(die, Die):
        raise NoFormulaError("it repeats something endless")
    if isinstance(die.faces[-1], tuple):
        return _labelled(count, {face: number(ways) for face, ways in die.table().items()})
    if not die.whole:
        raise NoFormulaError("its faces are not whole numbers")
    limits.check(die.sides, limits.FORMULA_FACES, "faces in a formula")
    return _weighted(count, {number(face): number(ways) for face, ways in die.table().items()})


def _labelled(count: Expr, weights: Mapping[Any, Expr]) -> SymbolicDice:
    places = {sympy.Integer(place): weight for place, weight in enumerate(weights.values(), 1)}
    return replace(_weighted(count, places), faces=list(weights))


def places_of(source: SymbolicDice, holds: Callable[[Any], object]) -> FaceCondition:
    """For a die with labels, the condition that some of its faces meet."""
    places = [sympy.Integer(place) for place, face in enumerate(source.faces, 1) if holds(face)]
    return tuple(FaceSpan(place, place) for place in places)


def _weighted(count: Expr, weights: Mapping[Expr, Expr]) -> SymbolicDice:
    shown = {face: weight for face, weight in weights.items() if weight != 0} or dict(weights)
    if not all(face.is_Integer for face in shown):
        raise NoFormulaError("its faces are not whole numbers")
    return SymbolicDice(count, min(shown), max(shown), shown)


def _of_rolling(rolling: DiceRecipe, to_expression: ToExpression) -> SymbolicDice:
    """The source of dice as they were written, with their rerolls and their explosion."""
    count, die = to_expression(rolling.count.term), rolling.die
    match die.faces:
        case settings.Sides(sides):
            source = SymbolicDice(count, sympy.S.One, to_expression(sides.term))
        case settings.ListedFaces():
            source = _listed(count, die.faces, to_expression)
        case settings.Outcomes(()):
            source = _of_die(count, die.faces.die({}))
        case settings.Outcomes(signature=(forms.Computed(), *_)):
            raise NoFormulaError("a parameter has a part in a `streak` or a `longrun`")
        case settings.Outcomes():
            raise NoFormulaError("its dice are a definition that can fail, or that a named roll sets up")
        case _:
            assert_never(die.faces)
    for modifier in die.modifiers:
        if source.explosion:
            raise NoFormulaError("its dice are rolled again after they explode")
        source = _modified(source, modifier, to_expression)
    if source.explosion and die.depth is not None:
        raise NoFormulaError("its dice explode to a depth")
    if source.explosion and not any(term.free for term in die.terms):
        source.one_die = deferred(DiceRecipe(rolling.bit, rolling.count._replace(term=ONE), die))
    return source


def _listed(count: Expr, listed: settings.ListedFaces, to_expression: ToExpression) -> SymbolicDice:
    """The source of dice such as d{1:p, 2..4}."""
    weights = tuple(to_expression(face.weight.term) for face in listed.faces)
    if listed.sorts == NUMBER:
        spans = [(to_expression(face.first), to_expression(face.last or face.first)) for face in listed.faces]
        source = _of_spans(count, spans, weights)
    else:
        by_label: dict[Any, Expr] = {}
        for face, weight in zip(listed.faces, weights):
            if not isinstance(face.first, Const) or face.last:
                raise NoFormulaError("a die with labels has a range or a parameter for a face")
            by_label[face.first.value] = by_label.get(face.first.value, 0) + weight
        source = _labelled(count, by_label)
    needed = (sum(weights),) if _may_all_be_zero(weights) else ()
    return replace(source, written_weights=weights, needed_weights=needed)


def _of_spans(count: Expr, spans: Sequence[tuple[Expr, Expr]], weights: Sequence[Expr]) -> SymbolicDice:
    (low, high), *others = spans
    if low != high and not others:
        return SymbolicDice(count, low, high)
    by_face: dict[Expr, Expr] = {}
    for (low, high), weight in zip(spans, weights):
        if not (low.is_Rational and high.is_Rational):
            raise NoFormulaError("a listed face is a parameter")
        if not (low.is_Integer and high.is_Integer and low <= high):
            raise NoFormulaError("its faces are not whole numbers, or a range of them is empty")
        limits.check(int(high - low), limits.FORMULA_FACES, "faces in a formula")
        for face in map(sympy.Integer, range(low, high + 1)):
            by_face[face] = by_face.get(face, 0) + weight
    return _weighted(count, by_face)


def _may_all_be_zero(weights: Sequence[Expr]) -> bool:
    """False if they surely cannot, as p and 1 - p cannot."""
    if any(weight.is_positive for weight in weights):
        return False
    symbols = sympy.Tuple(*weights).free_symbols
    if not symbols or not all(weight.is_polynomial() for weight in weights):
        return True
    # Polynomials have no common root just if their Groebner basis is 1.
    return bool(sympy.groebner(weights, *symbols).exprs != [1])


def _modified(source: SymbolicDice, modifier: settings.Modifier, to_expression: ToExpression) -> SymbolicDice:
    if source.faces:
        condition = modifier.condition
        known: dict[Term, Any] = {term: term.value for term in settings.terms_of(modifier) if isinstance(term, Const)}
        if condition is None or len(known) < len(set(condition.terms)) or modifier.word == "!!":
            raise NoFormulaError("its dice have labels, and are rolled again on faces that are not written out")
        faces = places_of(source, condition.wanted(known).score)
        if isinstance(modifier, settings.Reroll):
            return replace(source, rerolls=(*source.rerolls, RerollRule(faces, modifier.once)))
        return replace(source, explosion=ExplosionRule(faces, False))
    match modifier:
        case settings.Reroll(condition, once):
            return replace(source, rerolls=(*source.rerolls, RerollRule(spans_of(condition, to_expression), once)))
        case settings.Explode(condition, compound):
            if condition is not None:
                return replace(source, explosion=ExplosionRule(spans_of(condition, to_expression), compound))
            # A face without weight is not the top face; the one below it would explode.
            needed = (*source.needed_weights, source.weights.get(source.high, sympy.S.One))
            top_face = (FaceSpan(source.high, source.high),)
            return replace(source, explosion=ExplosionRule(top_face, compound), needed_weights=needed)
        case _:
            assert_never(modifier)


def spans_of(condition: settings.Condition, to_expression: ToExpression) -> FaceCondition:
    """The whole faces that meet a condition."""
    match condition:
        case settings.Within(spans):
            return tuple(
                FaceSpan(_rounded_up(to_expression(low)), _rounded_down(to_expression(high))) for low, high in spans
            )
        case settings.Comparing(sign, bound):
            up, down = _rounded_up(to_expression(bound)), _rounded_down(to_expression(bound))
            under, over = FaceSpan(None, up - 1), FaceSpan(down + 1, None)
            by_sign = {
                "==": (FaceSpan(up, down),),
                "!=": (under, over),
                "<": (under,),
                ">": (over,),
                "<=": (FaceSpan(None, down),),
                ">=": (FaceSpan(up, None),),
            }
            return by_sign[sign]
        case _:
            assert_never(condition)


def spans_in(ranges: Ranges) -> FaceCondition:
    """The whole faces in some ranges."""
    spans, low, inside = [], None, ranges.below
    for value, above in ranges.edges:
        cut = sympy.floor(number(value)) + 1 if above else sympy.ceiling(number(value))
        if inside:
            spans.append(FaceSpan(low, cut - 1))
        low, inside = cut, not inside
    if inside:
        spans.append(FaceSpan(low, None))
    return tuple(spans)


def is_whole(expr: Expr) -> bool:
    """Whether an expression is whole wherever its parameters are, as far as its form shows."""
    if expr.is_Add or expr.is_Mul:
        return all(map(is_whole, expr.args))
    if expr.is_Pow:
        return bool(expr.exp.is_positive) and is_whole(expr.base)
    return bool(expr.is_Integer or not expr.is_Rational)


def _rounded_down(expr: Expr) -> Expr:
    return expr if is_whole(expr) else sympy.floor(expr)


def _rounded_up(expr: Expr) -> Expr:
    return -_rounded_down(-expr)


def residue_of(dividend: Branches, sources: Sequence[SymbolicDice], modulus: int) -> Residue:
    """For a whole multiple of a total or a count of like dice, plus a whole number."""
    problem = NoFormulaError("it takes a remainder of something other than one total or count of like dice")
    if len(dividend) != 1 or len(sources) != 1:
        raise problem
    [(_, value)], (source,) = dividend, sources
    symbol, measure = source.only
    factor, offset = value.diff(symbol), value.xreplace({symbol: sympy.S.Zero})
    cases = list(source.classes(measure.statistic is not Count, EVERYWHERE)) if measure.additive else []
    is_simple_pool = source.is_dice and not (
        measure.selections or source.explosion or source.is_rolled or source.needed_weights
    )
    if not (is_simple_pool and len(cases) == 1 and factor.is_Integer and offset.is_Integer):
        raise problem
    [(region, classes)] = cases
    if region != EVERYWHERE:
        raise problem
    chances: dict[int, Expr] = {}
    for faces in classes:
        score = int(factor) * int(measure.setting in faces.meets if measure.statistic is Count else faces.first)
        chances[score] = chances.get(score, 0) + faces.moment(0)
    residue = Residue(source.count, chances, modulus, int(offset))
    residue.weights = source.written_weights
    return residue
