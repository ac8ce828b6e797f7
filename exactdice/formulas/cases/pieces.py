"""From terms in overlapping regions to the pieces of one formula, with like terms gathered."""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.formulas.cases.branches import Branches
from exactdice.formulas.inequalities import (
    EVERYWHERE,
    Inequality,
    Region,
    at_least_zero,
    essential,
    holds_throughout,
    implies,
    narrowed,
    ordered,
    possible,
    put,
    where,
)
from exactdice.formulas.simplifying.cancelling import cancelled
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, IsZero, Power, base_of, exponent_of
from exactdice.formulas.simplifying.plain_sums import with_end_terms_taken_in
from exactdice.formulas.simplifying.polishing import polished, vanishes
from exactdice.formulas.simplifying.summation import UNROLLED, Terms, coefficients_in, total
from exactdice.formulas.simplifying.tidying import tidied, without_floors

_SECONDS_PER_SLICE_COMPARED = 2e-3

Combine = Callable[[list[Expr]], Expr | None]  # A value from those of the sums, or None if there is none.
_THIN = 24  # A region of fewer slices than this is looked at slice by slice.
_LONG = 8  # Past so many terms, those with the same base are gathered.
_RIVALS = 3  # So many of the most general expressions are tried in place of that of a cell.


class Piece(NamedTuple):
    """An expression, and the regions in which it holds."""

    regions: list[Region]
    value: Expr


class ValuedCell(NamedTuple):
    """A region in which one expression holds. It is thin if a few substitutions cover it, as they do 0 <= n <= 2."""

    region: Region
    value: Expr
    thin: bool


def _cells(sums: Sequence[Terms], known: Region) -> list[tuple[Region, list[Expr]]]:
    """Regions in each of which every term either counts or does not, with the value of each sum there."""
    cells = []
    waiting = [(EVERYWHERE, [list(terms.items()) for terms in sums])]
    while waiting:
        cell, live = waiting.pop()
        items = {item for terms in live for region, _ in terms for item in region}
        true = {item for item in items if implies(cell | known, item)}
        false = {item for item in items - true if implies(cell | known, item.opposite())}
        live = [[(region - true, expr) for region, expr in terms if not region & false] for terms in live]
        undecided = ordered({item for terms in live for region, _ in terms for item in region})
        if not undecided:
            cells.append((cell, [sympy.Add(*(expr for _, expr in terms)) for terms in live]))
            limits.check(len(cells), limits.FORMULA_CASES, "cases in a formula")
            continue
        # Bounds on one quantity are halved, which keeps the search shallow.
        one_quantity = len({item.terms for item in undecided}) <= 2
        split = undecided[len(undecided) // 2 if one_quantity else 0]
        waiting += [(side, live) for item in (split, split.opposite()) if (side := narrowed(cell, item)) is not None]
    return cells


def slices_of(cell: Region, known: Region) -> list[dict[Expr, Expr]] | None:
    """If a region is thin, the few substitutions that cover it.

    >>> n = sympy.Symbol("n")
    >>> slices_of(where(EVERYWHERE, n, 2 - n), EVERYWHERE)
    [{n: 0}, {n: 1}, {n: 2}]
    """
    region = cell | known
    for item in ordered(region):
        solvable = [(atom, c) for atom, c in item.terms if atom.is_Symbol and abs(c) == 1]
        if not solvable:
            continue
        symbol, sign = min(solvable, key=str)
        if (item.expr - sign * symbol).has(symbol):
            continue
        # If the left side of the inequality stays small, each value of it is one slice.
        if implies(region, Inequality(item.terms, item.constant - _THIN).opposite()):
            values = [{symbol: sign * (gap - item.expr) + symbol} for gap in range(_THIN)]
            return [value for value in values if possible(put(region, value))]
    return None


def _may_divide_by_zero(expr: Expr, region: Region) -> bool:
    """A slice may make the numerator 0, and so hide that what stands below it is 0 too."""
    bounded = {symbol for item in region for symbol in item.symbols}
    divisors = [part.base for part in expr.atoms(sympy.Pow) if part.exp.is_negative]
    for divisor in divisors:
        if divisor.free_symbols <= bounded and divisor.is_polynomial() and sympy.Poly(divisor).is_linear:
            zero = where(region, divisor, -divisor)
            if zero is not None and possible(zero):
                return True
    return False


def agree(a: Expr, b: Expr, cell: Region, known: Region) -> bool:
    """Whether two expressions are surely the same throughout a region, and `b` never divides by 0 there."""
    if a == b:
        return True
    slices = slices_of(cell, known)
    both_zero = a == 0 and vanishes(b, cell | known)
    if (slices is None and not both_zero) or _may_divide_by_zero(b, cell | known):
        return False
    if both_zero:
        return True
    for values in slices or ():
        limits.spend(_SECONDS_PER_SLICE_COMPARED)
        rest = put(cell | known, values) or EVERYWHERE
        for base, exponent in (power.args for power in b.atoms(Power)):
            above = sympy.numer(base).xreplace(values)
            if not above.is_nonzero and not implies(rest, at_least_zero(exponent.xreplace(values))):
                return False
        if b.xreplace(values).has(sympy.zoo, sympy.nan):
            return False
        left, right = specialised(a, values, rest), specialised(b, values, rest)
        if tidied(left - right, compact=True) != 0 and not agree(left, right, rest, EVERYWHERE):
            return False
    return True


def _added_up(region: Region, added: Expr) -> Expr:
    index, first, last = added.limits[0]
    if len(added.limits) > 1 or (first.is_Integer and last.is_Integer) or type(added) is not FiniteSum:
        return added.doit()
    if (length := sympy.expand(last - first)).is_Integer and length < UNROLLED:
        return sympy.Add(*[added.function.xreplace({index: first + step}) for step in range(length + 1)])
    is_polynomial = coefficients_in(added.function, [index]) is not None
    return (
        total(added.function, index, first, last) if is_polynomial and holds_throughout(region, length + 1) else added
    )


def specialised(expr: Expr, values: dict[Expr, Expr], region: Region) -> Expr:
    """With values put in, sums added up, and 0 to a power that is positive throughout the region taken as 0."""
    expr = expr.xreplace(values).replace(lambda part: isinstance(part, FiniteSum), partial(_added_up, region))
    zeros = [p for p in expr.atoms(Power) if base_of(p) == 0 and implies(region, at_least_zero(exponent_of(p) - 1))]
    return tidied(expr.xreplace(dict.fromkeys(zeros, sympy.S.Zero)))


def pieces(sums: Sequence[Terms], combine: Combine, known: Region, whole: Set[Expr]) -> list[Piece]:
    """The formula's pieces, the most general last. A cell joins another's piece if that expression holds in it too.

    Here a case for n = 0 is not needed, since the general expression is 0 there as well:

    >>> n = sympy.Symbol("n")
    >>> terms = {where(EVERYWHERE, n - 1): 3 * n}
    >>> pieces([terms], sum, where(EVERYWHERE, n), {n})
    [Piece(regions=[frozenset()], value=3*n)]
    """
    groups: dict[Expr, list[Region]] = {}
    zeros = []
    for cell in sorted(valued_cells(sums, combine, known, whole), key=_generality):
        nothing = [sympy.S.Zero] * cell.thin
        rivals = chain(islice(groups, _RIVALS), _neighbours(cell, groups, known), nothing, [cell.value])
        value = next(rival for rival in rivals if agree(cell.value, rival, cell.region, known))
        groups.setdefault(value, []).append(cell.region)
        if cell.value == 0:
            zeros.append(cell.region)
    groupings = [groups]
    if 0 in groups and len(groups) > 1 and not set(zeros) <= set(groups[0]):
        # With a case for 0 in any event, the others may be plainer without the regions in which they happen to be 0.
        others = {value: [region for region in regions if region not in zeros] for value, regions in groups.items()}
        groupings.insert(0, others | {sympy.S.Zero: others[0] + zeros})
    merged = min([list(_merged(grouping, known)) for grouping in groupings], key=_alternatives_in)
    return [*sorted(merged[1:], key=place_of), *merged[:1]]


def _alternatives_in(merged: list[Piece]) -> int:
    return sum(len(piece.regions) for piece in merged if piece.value != 0)


def _merged(groups: dict[Expr, list[Region]], known: Region) -> Iterator[Piece]:
    for value, regions in groups.items():
        others = [region for other, cells in groups.items() if other != value for region in cells]
        value = _gathered_by_base(value)
        value = polished(value, known | regions[0] if len(regions) == 1 else known)
        yield Piece(_joined([essential(region, known) for region in regions], others, known), value)


def _gathered_by_base(value: Expr) -> Expr:
    """Powers such as r**n and r**(n - 1) stay apart, as they were derived, unless much is saved."""
    if not value.is_Add:
        return value
    compact = tidied(value, compact=True)
    return compact if len(value.args) > _LONG or 2 * sympy.count_ops(compact) <= sympy.count_ops(value) else value


def _neighbours(cell: ValuedCell, groups: dict[Expr, list[Region]], known: Region) -> Iterator[Expr]:
    """For a thin cell, the less general expressions whose regions would meet it if one of their bounds were gone."""
    if not cell.thin:
        return
    for value, regions in islice(groups.items(), _RIVALS, None):
        # Only powers make a rival likely: 1 - (1/2)**n holds at n = 0 too.
        if not value.has(Power):
            continue
        for region in regions:
            bounds = essential(region, known)
            if any(possible((bounds - {item}) | cell.region | known) for item in bounds):
                yield value
                break


def valued_cells(sums: Sequence[Terms], combine: Combine, known: Region, whole: Set[Expr]) -> Iterator[ValuedCell]:
    """Regions that do not overlap, each with one tidy expression."""
    for region, parts in _cells(sums, known):
        slices = slices_of(region, known)
        parts = [_with_equations_put_in(part, region | known) for part in parts] if slices else parts
        value = combine([tidied(without_floors(part, whole)) for part in parts])
        if value is not None and not value.has(sympy.nan, sympy.zoo):
            yield ValuedCell(region, _shortest(value, region | known), slices is not None)


def _with_equations_put_in(expr: Expr, region: Region) -> Expr:
    """If the region fixes a parameter, its value is put in; if it ties one to others, only where that is shorter."""
    match slices_of(region, EVERYWHERE):
        case [only] if (rest := put(region, only)) is not None:
            special = specialised(expr, only, rest)
            is_fixed = not any(value.free_symbols for value in only.values())
            return _with_equations_put_in(special if is_fixed or _is_plainer(special, expr) else expr, rest)
    return expr


def _is_plainer(special: Expr, expr: Expr) -> bool:
    return not special.has(sympy.nan, sympy.zoo) and (
        special.is_Rational or 2 * sympy.count_ops(special) < sympy.count_ops(expr)
    )


def _shortest(value: Expr, region: Region) -> Expr:
    if value.has(sympy.binomial):
        value = sympy.Add(*[term for term in sympy.Add.make_args(value) if not vanishes(term, region)])
    return cancelled(with_end_terms_taken_in(value, region), region)


def _generality(cell: ValuedCell) -> tuple[bool, int, int, str]:
    """Wide cells with long expressions come first, since theirs may hold in the thin cells too."""
    return cell.thin, -len(cell.value.free_symbols) * cell.thin, -sympy.count_ops(cell.value), str(cell.value)


def place_of(piece: Piece) -> list[tuple[int, list[str], int]]:
    """A key that sorts pieces by rising values of the parameters."""
    key = []
    for item in ordered(piece.regions[0]):
        is_lower_bound = all(coefficient > 0 for _, coefficient in item.terms)
        atoms = sorted(str(atom) for atom, _ in item.terms)
        key.append((len(atoms), atoms, -item.constant if is_lower_bound else item.constant))
    return key


def _joined(regions: list[Region], others: list[Region], known: Region) -> list[Region]:
    """As few and as simple regions as will cover these and meet none of the others."""
    joined: list[Region] = []
    for region in regions:
        if any(all(implies(region | known, item) for item in wider) for wider in joined):
            continue
        for item in reversed(ordered(region)):
            if not any(possible((region - {item}) | other | known) for other in others):
                region -= {item}
        for i, earlier in enumerate(joined):
            hull = _bounds_that_hold(region, earlier | known) | _bounds_that_hold(earlier, region | known)
            if not any(possible(hull | other | known) for other in others):
                joined[i] = essential(hull, known)
                break
        else:
            joined.append(region)
    return joined


def _bounds_that_hold(bounds: Region, region: Region) -> Region:
    return frozenset(item for item in bounds if implies(region, item))


def without_overlaps(pieces: Sequence[Piece], known: Region) -> Branches:
    """A piece holds only where no earlier one does, and the last holds wherever that is."""
    branches: Branches = []
    left: list[Region] = [EVERYWHERE]
    for piece in pieces[:-1]:
        for region in piece.regions:
            outside: list[Region | None] = []
            for rest in left:
                inside: Region | None = rest
                for bound in ordered(region):
                    outside.append(narrowed(inside, bound.opposite()))
                    inside = narrowed(inside, bound)
                branches += [] if inside is None else [(inside, piece.value)]
            left = [rest for rest in outside if rest is not None and possible(rest | known)]
    return [*branches, *[(rest, pieces[-1].value) for rest in left]]


def relations_of(region: Region) -> Iterator[Expr]:
    """Its inequalities as SymPy states them, with an equation for two that leave one value."""
    for item in ordered(region):
        mirror = item.reflected()
        if mirror not in region or item.expr.has(IsZero):
            yield item.relation()
        elif ordered([item, mirror])[0] == item:
            yield sympy.Eq(*item.relation().args)


def condition(regions: Sequence[Region]) -> Expr:
    """The regions as a SymPy condition."""
    return sympy.Or(*(sympy.And(*relations_of(region)) for region in regions))
