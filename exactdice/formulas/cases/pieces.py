"""From terms in overlapping regions to the pieces of one formula, with like terms gathered."""

from collections.abc import Callable, Iterator, Sequence, Set
from itertools import chain, islice
from typing import NamedTuple

import sympy

from exactdice import limits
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
    where,
)
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power
from exactdice.formulas.simplifying.polishing import polished, vanishes
from exactdice.formulas.simplifying.summation import Terms
from exactdice.formulas.simplifying.tidying import tidied, without_floors

# Prices, in seconds unless the name or the comment says otherwise.
_FORMULA_COMPARE_ON_SLICE = 2e-3

Combine = Callable[[list[Expr]], Expr | None]  # A value from those of the sums, or None if there is none.
_THIN = 24  # A region of fewer slices than this is looked at slice by slice.
_LONG = 8  # Past so many terms, those with the same base are gathered.
_RIVALS = 3  # So many of the most general expressions are tried in place of a cell's own.


class Piece(NamedTuple):
    """An expression, and the regions in which it holds."""

    regions: list[Region]
    value: Expr


class Cell(NamedTuple):
    region: Region
    value: Expr
    thin: bool


def _cells(sums: Sequence[Terms], known: Region) -> list[tuple[Region, list[Expr]]]:
    """Regions in each of which every term either counts or does not, with the value of each sum there."""
    found = []
    waiting = [(EVERYWHERE, [list(terms.items()) for terms in sums])]
    while waiting:
        cell, live = waiting.pop()
        items = {item for terms in live for region, _ in terms for item in region}
        true = {item for item in items if implies(cell | known, item)}
        false = {item for item in items - true if implies(cell | known, item.opposite())}
        live = [[(region - true, expr) for region, expr in terms if not region & false] for terms in live]
        undecided = ordered({item for terms in live for region, _ in terms for item in region})
        if not undecided:
            found.append((cell, [sympy.Add(*(expr for _, expr in terms)) for terms in live]))
            limits.check(len(found), limits.FORMULA_CASES, "cases in a formula")
            continue
        # Bounds on one quantity are halved, which keeps the search shallow.
        one_quantity = len({item.terms for item in undecided}) <= 2
        split = undecided[len(undecided) // 2 if one_quantity else 0]
        waiting += [(side, live) for item in (split, split.opposite()) if (side := narrowed(cell, item)) is not None]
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


def _may_divide_by_zero(expr: Expr, region: Region) -> bool:
    """A slice may make the numerator 0, and so hide that what stands below it is 0 too."""
    bounded = {symbol for item in region for symbol in item.symbols}
    divisors = [part.base for part in expr.atoms(sympy.Pow) if part.exp.is_negative]
    linear = [
        own for own in divisors if own.free_symbols <= bounded and own.is_polynomial() and sympy.Poly(own).is_linear
    ]
    return any((zero := where(region, own, -own)) is not None and possible(zero) for own in linear)


def _agree(a: Expr, b: Expr, cell: Region, known: Region) -> bool:
    """Whether two expressions are surely the same throughout a region, and `b` never divides by 0 there."""
    if a == b:
        return True
    slices = _slices(cell, known)
    both_zero = a == 0 and vanishes(b, cell | known)
    if (slices is None and not both_zero) or _may_divide_by_zero(b, cell | known):
        return False
    if both_zero:
        return True
    for values in slices or ():
        limits.spend(_FORMULA_COMPARE_ON_SLICE)
        rest = put(cell | known, values) or EVERYWHERE
        for base, exponent in (power.args for power in b.atoms(Power)):
            above = sympy.numer(base).xreplace(values)
            if not above.is_nonzero and not implies(rest, at_least_zero(exponent.xreplace(values))):
                return False
        if b.xreplace(values).has(sympy.zoo, sympy.nan):
            return False
        left, right = specialised(a, values, rest), specialised(b, values, rest)
        if tidied(left - right) != 0 and not _agree(left, right, rest, EVERYWHERE):
            return False
    return True


def specialised(expr: Expr, values: dict[Expr, Expr], region: Region) -> Expr:
    """With values put in, sums added up, and 0 to a power that is positive throughout the region taken as 0."""
    expr = expr.xreplace(values).replace(lambda part: isinstance(part, FiniteSum), FiniteSum.doit)
    zeros = [p for p in expr.atoms(Power) if p.args[0] == 0 and implies(region, at_least_zero(p.args[1] - 1))]
    return tidied(expr.xreplace(dict.fromkeys(zeros, sympy.S.Zero)))


def pieces(sums: Sequence[Terms], combine: Combine, known: Region, whole: Set[Expr]) -> list[Piece]:
    """The formula's pieces, the most general last."""
    groups: dict[Expr, list[Region]] = {}
    for cell in sorted(valued(sums, combine, known, whole), key=_generality):
        rivals = chain(islice(groups, _RIVALS), _neighbours(cell, groups, known), [cell.value])
        value = next(rival for rival in rivals if _agree(cell.value, rival, cell.region, known))
        groups.setdefault(value, []).append(cell.region)
    found = []
    for value, regions in groups.items():
        others = [region for other, own in groups.items() if other != value for region in own]
        if len(sympy.Add.make_args(value)) > _LONG:
            value = tidied(value, compact=True)
        value = polished(value, known | (regions[0] if len(regions) == 1 else EVERYWHERE))
        found.append(Piece(_joined([essential(region, known) for region in regions], others, known), value))
    return [*sorted(found[1:], key=place_of), *found[:1]]


def _neighbours(cell: Cell, groups: dict[Expr, list[Region]], known: Region) -> Iterator[Expr]:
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


def valued(sums: Sequence[Terms], combine: Combine, known: Region, whole: Set[Expr]) -> Iterator[Cell]:
    """Regions that do not overlap, each with one tidy expression."""
    for region, parts in _cells(sums, known):
        slices = _slices(region, known)
        match slices:
            case [only] if not any(value.free_symbols for value in only.values()):
                # The region fixes a parameter, so its value is put in.
                parts = [specialised(part, only, put(region | known, only) or EVERYWHERE) for part in parts]
        value = combine([tidied(without_floors(part, whole)) for part in parts])
        if value is not None and not value.has(sympy.nan, sympy.zoo):
            yield Cell(region, value, slices is not None)


def _generality(cell: Cell) -> tuple[bool, int, str]:
    """Wide cells with long expressions come first, since theirs may hold in the thin cells too."""
    return cell.thin, -sympy.count_ops(cell.value), str(cell.value)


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
            mirror = item.reflected()
            if mirror not in region:
                yield item.relation()
            elif ordered([item, mirror])[0] == item:
                yield sympy.Eq(*item.relation().args)

    return sympy.Or(*(sympy.And(*relations(region)) for region in regions))
