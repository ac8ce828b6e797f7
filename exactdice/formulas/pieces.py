"""From terms in overlapping regions to the pieces of one formula, with like terms gathered."""

from collections.abc import Callable, Iterator, Sequence

import sympy

from exactdice import limits
from exactdice.formulas.functions import Coefficient, Expr, FiniteSum, Power
from exactdice.formulas.inequalities import (
    EVERYWHERE,
    Inequality,
    Region,
    at_least_zero,
    essential,
    implies,
    narrowed,
    ordered,
    possible,
    put,
)
from exactdice.formulas.summation import Terms, coefficients_in

Piece = tuple[list[Region], Expr]  # An expression, and the regions in which it holds.
_KEPT = (Power, FiniteSum, Coefficient, sympy.binomial, sympy.factorial, sympy.floor)
_THIN = 24  # A region of fewer slices than this is looked at slice by slice.
_LONG = 8  # Past so many terms, those with the same base are gathered.


def _kept_in(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, _KEPT):
        yield expr
    elif not (expr.is_Pow and expr.exp.is_negative):
        for arg in expr.args:
            yield from _kept_in(arg)


def _one_power(powers: list[tuple[Expr, int]], compact: bool) -> tuple[Expr, Expr]:
    """A product of powers as a number and as few powers as will do."""
    if len(powers) == 1 and powers[0][1] == 1 and not compact:
        return sympy.S.One, powers[0][0]
    scale, bases = sympy.S.One, {}  # type: ignore[var-annotated]
    for power, times in powers:
        base, exponent = power.args
        if base.is_Rational and base != 0:
            shift, exponent = exponent.as_coeff_Add()
            scale *= base ** (shift * times)
        bases[exponent] = bases.get(exponent, 1) * base**times
    return scale, sympy.Mul(*(Power(sympy.factor(base), exponent) for exponent, base in bases.items()))


def _is_polynomial(part: Expr) -> bool:
    return isinstance(part, sympy.binomial) and bool(part.args[1].is_Integer)


def _factored(expr: Expr) -> Expr:
    """A quotient of polynomials in lowest terms, and in factors unless it is long."""
    if expr.is_Rational:
        return expr
    limits.spend(2e-3 + sympy.count_ops(expr) * 2e-4)
    try:
        lowest = sympy.QQ.frac_field(*sorted(expr.free_symbols, key=str)).from_sympy(expr)
    except (ValueError, ZeroDivisionError, sympy.polys.polyerrors.BasePolynomialError):
        return sympy.factor(sympy.cancel(expr))
    above, below = lowest.numer.as_expr(), lowest.denom.as_expr()
    limits.spend(len(lowest.numer) * 5e-4)
    return sympy.factor(above / below) if len(lowest.numer) <= _THIN else above / sympy.factor(below)


def tidied(expr: Expr, compact: bool = False) -> Expr:
    """A sum with one term for each product of powers, binomial coefficients and sums; its coefficient is factored."""
    kept = list(dict.fromkeys(_kept_in(expr)))
    limits.spend(len(kept) * 3e-4 + len(kept) ** 2 * 5e-7)
    stand_ins = [sympy.Dummy() for _ in kept]
    shape = coefficients_in(expr.xreplace(dict(zip(kept, stand_ins))), stand_ins)
    if shape is None:
        return expr
    groups: dict[Expr, list[Expr]] = {}
    for exponents, coefficient in shape.items():
        present = [(part, e) for part, e in zip(kept, exponents) if e]
        scale, power = _one_power([(part, e) for part, e in present if isinstance(part, Power)], compact)
        rest = sympy.Mul(*(part**e for part, e in present if not isinstance(part, Power)))
        if (compact or power == 1) and all(_is_polynomial(part) for part, _ in present if not isinstance(part, Power)):
            # Beside no power, a binomial coefficient reads better as part of one polynomial.
            scale, rest = scale * sympy.expand_func(rest), sympy.S.One
        groups.setdefault(power * rest, []).append(coefficient * scale)
    found = []
    for key, coefficients in groups.items():
        found.append(_factored(sympy.Add(*coefficients)) * key)
    return sympy.Add(*found)


def _without_floors(expr: Expr) -> Expr:
    """Roundings of one parameter often cancel: then the expression is the same for each of its remainders."""
    floors = expr.atoms(sympy.floor)
    symbols = {symbol for part in floors for symbol in part.free_symbols}
    if len(symbols) != 1 or expr.has(FiniteSum, Power) or any(part.args[0].has(sympy.floor) for part in floors):
        return expr
    (symbol,) = symbols
    slopes = [part.args[0].diff(symbol) for part in floors]
    if not all(slope.is_Rational for slope in slopes) or (period := sympy.ilcm(1, *(s.q for s in slopes))) > _THIN:
        return expr
    forms = {
        tidied(expr.xreplace({part: part.args[0] - part.args[0].xreplace({symbol: r}) % 1 for part in floors}))
        for r in map(sympy.Integer, range(period))
    }
    return forms.pop() if len(forms) == 1 else expr


def _cells(terms: Sequence[Terms], known: Region) -> list[tuple[Region, list[Expr]]]:
    """Regions in each of which every term either counts or does not, with the sum of each set of terms there."""
    found = []
    waiting = [(EVERYWHERE, [(place, region, expr) for place, own in enumerate(terms) for region, expr in own.items()])]
    while waiting:
        cell, live = waiting.pop()
        verdicts: dict[Inequality, bool | None] = {}
        for item in {item for _, region, _ in live for item in region}:
            verdicts[item] = (
                True if implies(cell | known, item) else False if implies(cell | known, item.opposite()) else None
            )
        live = [
            (place, frozenset(item for item in region if verdicts[item] is None), expr)
            for place, region, expr in live
            if all(verdicts[item] is not False for item in region)
        ]
        undecided = ordered({item for _, region, _ in live for item in region})
        if not undecided:
            found.append((cell, [sympy.Add(*(e for own, _, e in live if own == place)) for place in range(len(terms))]))
            limits.check(len(found), limits.FORMULA_CASES, "cases in a formula")
            continue
        item = undecided[len(undecided) // 2] if len({i.terms for i in undecided}) <= 2 else undecided[0]
        waiting += [(side, live) for i in (item, item.opposite()) if (side := narrowed(cell, i)) is not None]
    return found


def _slices(cell: Region, known: Region) -> list[dict[Expr, Expr]] | None:
    """If a region is thin, the few substitutions that cover it."""
    whole = cell | known
    for item in ordered(whole):
        symbol, sign = min(((a, c) for a, c in item.terms if a.is_Symbol and abs(c) == 1), key=str, default=(None, 0))
        if symbol is None or (item.expr - sign * symbol).has(symbol):
            continue
        if implies(whole, Inequality(item.terms, item.constant - _THIN).opposite()):
            values = [{symbol: sign * (gap - item.expr) + symbol} for gap in range(_THIN)]
            return [value for value in values if possible(put(whole, value))]
    return None


def _agree(a: Expr, b: Expr, cell: Region, known: Region) -> bool:
    """Whether two expressions are surely the same throughout a region, and `b` never divides by 0 there."""
    if a == b:
        return True
    slices = _slices(cell, known)
    for values in slices or ():
        limits.spend(2e-3)
        rest = put(cell | known, values) or EVERYWHERE
        for base, exponent in (power.args for power in b.atoms(Power)):
            above = sympy.numer(base).xreplace(values)
            if not above.is_nonzero and not implies(rest, at_least_zero(exponent.xreplace(values))):
                return False
        if b.xreplace(values).has(sympy.zoo, sympy.nan):
            return False
        left, right = _within(a, values, rest), _within(b, values, rest)
        if tidied(left - right) != 0 and not _agree(left, right, rest, EVERYWHERE):
            return False
    return slices is not None


def _within(expr: Expr, values: dict[Expr, Expr], region: Region) -> Expr:
    """With values put in, sums added up, and 0 to a power that is positive throughout the region taken as 0."""
    expr = expr.xreplace(values).replace(lambda part: isinstance(part, FiniteSum), FiniteSum.doit)
    zeros = [p for p in expr.atoms(Power) if p.args[0] == 0 and implies(region, at_least_zero(p.args[1] - 1))]
    return tidied(expr.xreplace(dict.fromkeys(zeros, sympy.S.Zero)))


def pieces(terms: Sequence[Terms], combine: Callable[[list[Expr]], Expr | None], known: Region) -> list[Piece]:
    """The formula's pieces, the most general last. `combine` gives its value from the sums, or None if it has none."""
    cells = []
    for cell, sums in _cells(terms, known):
        slices = _slices(cell, known)
        if slices and len(slices) == 1 and not any(value.free_symbols for value in slices[0].values()):
            sums = [_within(part, slices[0], put(cell | known, slices[0]) or EVERYWHERE) for part in sums]
        value = combine([tidied(_without_floors(part)) for part in sums])
        if value is not None and not value.has(sympy.nan, sympy.zoo):
            cells.append((cell, value, slices is not None))
    cells.sort(key=lambda cell: (cell[2], -sympy.count_ops(cell[1]), str(cell[1])))
    groups: dict[Expr, list[Region]] = {}
    for cell, value, _ in cells:
        rivals = [value] if value in groups and len(groups) == 1 else [*list(groups)[:3], value]
        groups.setdefault(next(rival for rival in rivals if _agree(value, rival, cell, known)), []).append(cell)
    found = []
    for value, regions in groups.items():
        others = [cell for other, own in groups.items() if other != value for cell in own]
        value = tidied(value, compact=True) if len(sympy.Add.make_args(value)) > _LONG else value
        found.append((_joined([essential(cell, known) for cell in regions], others, known), value))
    return [*sorted(found[1:], key=place_of), *found[:1]]


def place_of(piece: Piece) -> list[tuple[int, list[str], int]]:
    items = ordered(piece[0][0])
    return [
        (
            len(i.terms),
            sorted(str(a) for a, _ in i.terms),
            -i.constant if min(c for _, c in i.terms) > 0 else i.constant,
        )
        for i in items
    ]


def _joined(regions: list[Region], others: list[Region], known: Region) -> list[Region]:
    """As few and as simple regions as will cover these and meet none of the others."""
    found: list[Region] = []
    for region in regions:
        if any(all(implies(region | known, item) for item in wider) for wider in found):
            continue
        for item in reversed(ordered(region)):
            if not any(possible((region - {item}) | other | known) for other in others):
                region -= {item}
        for i, earlier in enumerate(found):
            hull = frozenset(
                item
                for own, other in ((region, earlier), (earlier, region))
                for item in own
                if implies(other | known, item)
            )
            if not any(possible(hull | other | known) for other in others):
                found[i] = essential(hull, known)
                break
        else:
            found.append(region)
    return found


def condition(regions: Sequence[Region]) -> Expr:
    """The regions as a SymPy condition."""

    def relations(region: Region) -> Iterator[Expr]:
        for item in ordered(region):
            mirror = Inequality(item.opposite().terms, -item.constant)
            if mirror not in region:
                yield item.relation()
            elif ordered([item, mirror])[0] == item:
                yield sympy.Eq(*item.relation().args)

    return sympy.Or(*(sympy.And(*relations(region)) for region in regions))
