"""The sums that stay in a formula, with the plainest terms and limits."""

from itertools import permutations

import sympy

from exactdice.formulas.inequalities import Region, holds_throughout
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power
from exactdice.formulas.simplifying.tidying import tidied

_FEW_TERMS = 8


def with_end_terms_taken_in(expr: Expr, region: Region) -> Expr:
    """A term that continues a sum beside it becomes one of its terms.

    >>> from sympy.abc import j, n
    >>> with_end_terms_taken_in(1 + FiniteSum(1 / j**j, (j, 2, 9)), frozenset())
    Sum(j**(-j), (j, 1, 9))
    """
    terms = sympy.Add.make_args(expr)
    for term, other in permutations(terms, 2) if len(terms) <= _FEW_TERMS else ():
        for total in [part for part in sympy.Mul.make_args(term) if type(part) is FiniteSum and len(part.limits) == 1]:
            [(index, first, last)] = total.limits
            for end, ends in ((first - 1, (first - 1, last)), (last + 1, (first, last + 1))):
                next_term = term / total * total.function.xreplace({index: end})
                if holds_throughout(region, last - first + 1) and _is_same(next_term, other):
                    longer = term / total * FiniteSum(total.function, (index, *ends))
                    return with_end_terms_taken_in(expr - term - other + longer, region)
    return expr


def _is_same(one: Expr, other: Expr) -> bool:
    return not one.has(sympy.zoo, sympy.nan) and bool(tidied(one - other, compact=True) == 0)


def with_plain_index(total: Expr) -> Expr:
    """The index moves by one or runs backwards, if that makes the sum shorter. A constant factor goes outside."""
    if type(total) is not FiniteSum or len(total.limits) > 1 or total.function.has(FiniteSum):
        return total
    [(j, first, last)] = total.limits
    constant, varying = total.function.as_independent(j, as_Add=False)
    if constant != 1 and (
        constant.is_Rational or not varying.has(Power) or (total.function.is_Mul and not constant.has(Power))
    ):
        return constant * with_plain_index(FiniteSum(varying, (j, first, last)))
    ways = [total]
    for value, ends in ((j + 1, (first - 1, last - 1)), (j - 1, (first + 1, last + 1)), (last - j, (0, last - first))):
        moved = total.function.xreplace({j: value})
        ways.append(FiniteSum(moved.replace(Power, lambda base, to: Power(sympy.factor(base), to)), (j, *ends)))
    return min(ways, key=lambda way: 2 * sympy.count_ops(way.function) + sympy.count_ops(way.limits[0]))
