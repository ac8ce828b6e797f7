"""The term of each operation, from the terms of its operands. This is the one place that says what they mean."""

from collections.abc import Callable, Sequence

from exactdice.algebra.outcomes import LABEL, NUMBER
from exactdice.algebra.ranges import compared
from exactdice.engine.lowering.context import Context, Meaning
from exactdice.engine.terms import functions, pools, terms, values
from exactdice.engine.terms.deferred import deferred
from exactdice.engine.terms.operations import different, without
from exactdice.engine.terms.pools import Mode, Pool
from exactdice.engine.terms.recipes import CountRecipe, Keeping, Matching, Ranking, number_from
from exactdice.engine.terms.settings import Comparing, Condition, Face, Setting, Within
from exactdice.engine.terms.statistic_terms import size_of, stat
from exactdice.engine.terms.statistics import STATISTICS, Count
from exactdice.engine.terms.terms import ONE, ZERO, Const, Term, linear
from exactdice.engine.terms.totals import each_event, of_numbers, total_of, with_order
from exactdice.language.core import forms
from exactdice.language.places import Place
from exactdice.language.words import EQUALITIES, Scaling

KEEPS: dict[str, Mode] = {"kh": "kh", "kl": "kl", "dh": "dh", "dl": "dl"}


def applied(context: Context, form: forms.Operation, operands: Sequence[Meaning]) -> Meaning:
    if type(form) is forms.Figure:
        from exactdice.engine.lowering import figures  # Most questions have none.

        return Meaning(figures.figure(context, form, operands))
    parts = [operand.term for operand in operands]
    if not isinstance(form, forms.PoolFunction):
        return Meaning(_VALUES[type(form)](context, form, parts))
    if form.setting == "pool":
        return together(operands)
    pool = _pool_function(context, form, parts)
    # A keep leaves dice that can be rolled again.
    return Meaning(pool, operands[0].die if form.setting in KEEPS else None)


def together(members: Sequence[Meaning]) -> Meaning:
    """All the dice of some pools, with one die for each value among them."""
    pool = pools.union([as_pool(member.term) for member in members])
    kinds = {member.die and member.die.signature for member in members}
    return Meaning(pool, members[0].die if len(kinds) == 1 else None)


def as_pool(term: Term) -> Term:
    return term if isinstance(term, Pool) else pools.value(term)


def condition_of(shape: forms.Condition, bounds: Sequence[Term]) -> Condition:
    if shape.relation:
        return Comparing(shape.relation, bounds[0])
    remaining = iter(bounds)
    spans = []
    for single in shape.singles:
        low = next(remaining)
        spans.append((low, low if single else next(remaining)))
    return Within(tuple(spans))


def face_of(context: Context, face: Sequence[forms.Form], parts: Sequence[Term]) -> Face:
    """From a value or the two ends of a range, and then a weight."""
    first, *last, weight = parts
    return Face(first, last[0] if last else None, Setting(weight, context.place(face[-1])), context.place(face[0]))


def _places(context: Context, form: forms.Operation) -> list[Place]:
    return list(map(context.place, form.operands))


# Values.


def _total(context: Context, form: forms.Total, parts: Sequence[Term]) -> Term:
    return total_of(parts[0], context.place(form))


def _as_number(context: Context, form: forms.AsNumber, parts: Sequence[Term]) -> Term:
    return values.numeric(parts[0], context.place(form), form.setting)


def _as_event(context: Context, form: forms.AsEvent, parts: Sequence[Term]) -> Term:
    return values.eventful(parts[0], context.place(form), form.setting)


def _member(context: Context, form: forms.Member, parts: Sequence[Term]) -> Term:
    return values.member_of(parts[0], *form.setting, context.place(form))


def _sum(context: Context, form: forms.Sum, parts: Sequence[Term]) -> Term:
    if all([part.sort == NUMBER for part in parts]):  # noqa: C419
        return linear(zip(form.setting, parts))
    so_far: Term = ZERO
    start = context.place(form)
    for number, (sign, part, place) in enumerate(zip(form.setting, parts, _places(context, form))):
        if sign < 0:
            so_far = terms.difference(values.numeric(so_far, start, "`-`"), values.numeric(part, place, "`-`"))
        elif number == 0 and len(parts) > 1:
            so_far = part
        else:
            so_far = values.Added((start, place), so_far, part).folded()
    return so_far


def _product(context: Context, form: forms.Product, parts: Sequence[Term]) -> Term:
    start, *places = _places(context, form)
    factors = [parts[0]]
    for scaling, factor, place in zip(form.setting, parts[1:], places):
        if scaling is Scaling.TIMES and factor.sort == factors[0].sort == NUMBER:
            factors.append(factor)
            continue
        if scaling is Scaling.TIMES:
            factors = [values.Multiplied((start, place), functions.product(factors), factor).folded()]
            continue
        factors[0] = values.numeric(factors[0], start, f"`{scaling}`")
        divisor = values.numeric(factor, place, f"`{scaling}`")
        if scaling is Scaling.REMAINDER:
            factors = [functions.remainder(functions.product(factors), divisor, place)]
            continue
        factors.append(functions.reciprocal(divisor, place))
        if scaling is Scaling.FLOOR_DIVIDE:
            factors = [functions.floored(functions.product(factors))]
    return functions.product(factors)


def _compare(context: Context, form: forms.Compare, sides: Sequence[Term]) -> Term:
    events = []
    for number, relation in enumerate(form.setting):
        left, right = sides[number : number + 2]
        if left.sort == right.sort == NUMBER:
            events.append(terms.comparison(left, relation, right))
        else:
            left_place, right_place = map(context.place, form.operands[number : number + 2])
            events.append(values.related(left, relation, right, left_place, right_place))
    return terms.all_of(events)


def _within(context: Context, form: forms.Within, parts: Sequence[Term]) -> Term:
    item, *bounds = parts
    condition = condition_of(form.setting, bounds)
    if all(part.sort == NUMBER for part in parts):
        return condition.met_by(item)
    assert isinstance(condition, Within)
    number = values.numeric(item, context.place(form), "`in`")
    events = []
    for single, (low, high) in zip(form.setting.singles, condition.spans):
        if single:
            events.append(values.equal(item, low))
        else:
            is_number = values.OfSort(NUMBER, item).folded()
            events.append(terms.choice(is_number, Within(((low, high),)).met_by(number), ZERO))
    return terms.test(linear([(1, event) for event in events]), compared(">=", 1))


def _statistic(context: Context, form: forms.Statistic, parts: Sequence[Term]) -> Term:
    name, (pool, *sizes), place = form.setting, parts, context.place(form.operands[0])
    if name == "size":
        return size_of(pool)
    definition = STATISTICS[name]
    if definition.needs_numbers:
        pool = of_numbers(pool, place, f"`{name}`")
    if not sizes:
        return stat(definition(), pool)
    return number_from(Matching(definition, Setting(sizes[0], context.place(form.operands[1]))), pool, place)


def _count(context: Context, form: forms.Count, parts: Sequence[Term]) -> Term:
    (pool, *bounds), place, relation = parts, context.place(form.operands[0]), form.setting.relation
    if relation and relation not in EQUALITIES:
        pool = of_numbers(pool, place, f"`{relation}`")
    return number_from(CountRecipe(Count, condition_of(form.setting, bounds)), pool, place)


def _function(context: Context, form: forms.Function, parts: Sequence[Term]) -> Term:
    name, place = form.setting, context.place(form)
    match name:
        case "max" | "min":
            if all(rival.sort == NUMBER for rival in parts):
                return terms.extreme(parts, name == "max")
            return _ranked(pools.union(list(map(pools.value, parts))), name == "max", Setting(ONE, place), place, place)
        case "highest" | "lowest":
            pool_place, rank_place = _places(context, form)
            return _ranked(parts[0], name == "highest", Setting(parts[1], rank_place), pool_place, place)
        case "tuple" | "record":
            return values.tupled(parts)
        case "unmet":
            return values.Unmet(place, *parts).folded()
        case "floor":
            return functions.floored(*parts)
        case "abs":
            return functions.absolute(*parts)
        case "round":
            return functions.rounded(*parts)
        case "^":
            base_place, exponent_place = _places(context, form)
            return functions.power(parts[0], parts[1], base_place, exponent_place)
        case "among":
            patterns = [pattern.value for pattern in parts[1:] if isinstance(pattern, Const)]
            return functions.among(parts[0], frozenset(patterns))
        case "all" | "any":
            events = each_event(parts[0], context.place(form.operands[0]), name)
            if name == "all":
                return terms.negation(stat(Count(compared("==", 0)), events))
            return terms.test(stat(Count(compared("==", 1)), events), compared(">=", 1))
    raise AssertionError(f"there is no primitive `{name}`")


def _ranked(pool: Term, highest: bool, rank: Setting, pool_place: Place, place: Place) -> Term:
    pool = with_order(pool, pool_place, "the highest die" if highest else "the lowest die")
    return number_from(Ranking(highest, rank, place), pool, place)


_VALUES: dict[type, Callable[..., Term]] = {
    forms.Total: _total,
    forms.AsNumber: _as_number,
    forms.AsEvent: _as_event,
    forms.Member: _member,
    forms.Sum: _sum,
    forms.Product: _product,
    forms.Compare: _compare,
    forms.Within: _within,
    forms.Statistic: _statistic,
    forms.Count: _count,
    forms.Function: _function,
}


# Pools.


def _pool_function(context: Context, form: forms.PoolFunction, parts: Sequence[Term]) -> Term:
    name = form.setting
    if name in KEEPS:
        (pool, amount), (pool_place, amount_place) = parts, _places(context, form)
        if pool.sort & LABEL:
            pool = with_order(pool, pool_place, f"`{name}`")
        return deferred(Keeping(KEEPS[name], Setting(amount, amount_place)), pool)
    if name == "faces":
        return different(*parts)
    if name == "without":
        return without(*parts)
    from exactdice.engine.terms import pool_recipes  # Most questions need none.

    if name == "pairs":
        place = context.place(form)
        left, right = [with_order(side, place, "`pairs`") for side in parts]
        return pool_recipes.paired(left, right, place)
    assert name == "copies"
    face = face_of(context, form.operands, parts)
    # A single value is held, and need not be known. The ends of a range are settings.
    held = [face.first] if face.last is None else []
    return deferred(pool_recipes.Copying(face), *held)
