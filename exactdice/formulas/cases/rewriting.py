"""Terms that read better as cases: a sum that closes except at an end of the range, 0**n, and a test of a remainder."""

from collections.abc import Iterator, Sequence

import sympy

from exactdice.formulas.cases.branches import Branches
from exactdice.formulas.cases.domain import Domain
from exactdice.formulas.cases.pieces import slices_of, specialised
from exactdice.formulas.inequalities import Region, holds_throughout, possible, put, remainder, solved, where
from exactdice.formulas.simplifying.closing import Closed, closed_sum
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, IsZero, Power, base_of, exponent_of
from exactdice.formulas.simplifying.signs import divisors_in, is_never_zero, may_be_zero
from exactdice.formulas.simplifying.summation import Terms, gathered
from exactdice.formulas.simplifying.tidying import tidied

_LONGEST_SUMMAND = 120  # In operations. No closed form is sought for a longer one.


def rewritten(terms: Terms, domain: Domain) -> Terms:
    """
    >>> from sympy.abc import n
    >>> from exactdice.formulas.inequalities import EVERYWHERE
    >>> terms = rewritten({EVERYWHERE: Power(0, n)}, Domain([n], {n}, where(EVERYWHERE, n)))
    >>> terms == {where(EVERYWHERE, n, -n): 1}
    True
    """
    done: Branches = []
    waiting: Branches = list(terms.items())
    while waiting:
        region, expr = waiting.pop()
        for rewrite in (_by_settled_test, _by_zero_power, _by_choice_of_nothing, _by_divisibility, _by_closed_sum):
            if cases := list(rewrite(region, expr, domain)):
                waiting += [
                    (part, value) for part, value in cases if part is not None and possible(part | domain.region)
                ]
                break
        else:
            done.append((region, expr))
    return gathered(done)


Cases = Iterator[tuple[Region | None, Expr]]


def _by_settled_test(region: Region, expr: Expr, domain: Domain) -> Cases:
    """A case such as p = 1/2 is gone if the range leaves it out."""
    for test in {atom for item in region for atom, _ in item.terms if isinstance(atom, IsZero)}:
        weights = [weight for weight in domain.weights if weight in domain.divisors]
        if not may_be_zero(test.args[0], domain.region, domain.divisors, weights) or _is_outside(test, domain):
            yield put(region, {test: sympy.S.Zero}), expr
            return


def _is_outside(test: Expr, domain: Domain) -> bool:
    symbol, value = solved(*test.args)
    weights = [weight.xreplace({symbol: value}) for weight in domain.weights]
    return any(weight.is_negative for weight in weights)


def _by_zero_power(region: Region, expr: Expr, domain: Domain) -> Cases:
    for power in sympy.ordered(expr.atoms(Power)):
        exponent = exponent_of(power)
        if base_of(power) == 0 and exponent.free_symbols <= domain.whole:
            yield where(region, exponent, -exponent), expr.xreplace({power: sympy.S.One})
            yield where(region, exponent - 1), expr.xreplace({power: sympy.S.Zero})
            return


def _by_choice_of_nothing(region: Region, expr: Expr, domain: Domain) -> Cases:
    """C(0, k) is 1 for k = 0, and otherwise 0."""
    for choice in sympy.ordered(expr.atoms(sympy.binomial)):
        top, bottom = choice.args
        if top == 0 and bottom.free_symbols <= domain.whole:
            yield where(region, bottom, -bottom), expr.xreplace({choice: sympy.S.One})
            yield from ((where(region, side - 1), expr.xreplace({choice: sympy.S.Zero})) for side in (bottom, -bottom))
            return


def _by_divisibility(region: Region, expr: Expr, domain: Domain) -> Cases:
    """The floor of k/6 equals its ceiling if 6 divides k, and is otherwise one less."""
    floors = expr.atoms(sympy.floor)
    for floor in sympy.ordered(floors):
        above, below = floor.args[0].as_numer_denom()
        mirror = sympy.floor(-floor.args[0])
        is_plain = below.is_Integer and above.free_symbols <= domain.whole and not above.has(sympy.floor)
        if mirror in floors and is_plain and not above.could_extract_minus_sign():
            left = remainder(above, int(below))
            yield where(region, -left), expr.xreplace({floor: -mirror})
            yield where(region, left - 1), expr.xreplace({floor: -mirror - 1})
            return


def _by_closed_sum(region: Region, expr: Expr, domain: Domain) -> Cases:
    known = region | domain.region
    match slices_of(region, domain.region) if expr.has(FiniteSum) else None:
        case [only] if expr.has(*only) and not any(value.free_symbols for value in only.values()):
            yield region, specialised(expr, only, put(known, only) or region)
            return
    for total, ranges in _innermost_first(expr, []):
        within = where(known, *ranges)
        if within is None or not (closed := _closed(total, within)):
            continue
        doubtful = [one for one in divisors_in(closed.value) if not is_never_zero(one, within, domain.divisors)]
        if any(not part.free_symbols <= set(domain.symbols) for part in [*closed.needs, *doubtful]):
            continue
        needs = [*closed.needs, *[_not_zero(divisor, within, domain) for divisor in doubtful]]
        exceptions = list(_exceptions(needs, region, domain))
        if None not in exceptions:
            yield where(region, *needs), expr.xreplace({total: closed.value})
            for part, values in filter(None, exceptions):
                yield part, specialised(expr, values, put(part | domain.region, values) or part)
            return


def _innermost_first(expr: Expr, ranges: Sequence[Expr]) -> Iterator[tuple[Expr, Sequence[Expr]]]:
    """Each sum with one index, and the bounds on the indices of the sums around it."""
    if type(expr) is not FiniteSum:
        for arg in expr.args if expr.has(FiniteSum) and not isinstance(expr, FiniteSum) else ():
            yield from _innermost_first(arg, ranges)
    elif len(expr.limits) == 1 and all(end.is_polynomial() for end in expr.limits[0]):
        [(index, first, last)] = expr.limits
        yield from _innermost_first(expr.function, [*ranges, index - first, last - index])
        yield expr, ranges


def _closed(total: Expr, known: Region) -> Closed | None:
    [(index, first, last)] = total.limits
    if sympy.count_ops(total.function) > _LONGEST_SUMMAND or not holds_throughout(known, last - first + 1):
        return None
    return closed_sum(tidied(total.function), index, first, last, known)


def _not_zero(divisor: Expr, known: Region, domain: Domain) -> Expr:
    """What is at least 0 just where the divisor is not 0."""
    for side in (divisor, -divisor) if divisor.free_symbols <= domain.whole else ():
        if holds_throughout(known, side):
            return side - 1
    return -IsZero(divisor)


def _exceptions(
    needs: Sequence[Expr], region: Region | None, domain: Domain
) -> Iterator[tuple[Region, dict[Expr, Expr]] | None]:
    """The slices of a region in which some need is not met, each with its values. None stands for a wider part."""
    for need in needs:
        unmet, region = where(region, -need - 1), where(region, need)
        if unmet is None or not possible(unmet | domain.region):
            continue
        if isinstance(-need, IsZero):
            symbol, value = solved(*(-need).args)
            yield (unmet, {symbol: value}) if symbol.is_Symbol else None
            continue
        slices = slices_of(unmet, domain.region)
        if slices is None:
            yield None
        for values in slices or ():
            [gap] = [symbol - value for symbol, value in values.items()]
            if (part := where(unmet, gap, -gap)) is not None:
                yield part, values
