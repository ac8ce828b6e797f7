"""The shortest way to write an expression's factorials, binomial coefficients and named numbers, within a region."""

from collections.abc import Iterator
from functools import partial

import sympy

from exactdice import limits
from exactdice.formulas.inequalities import Region, holds_throughout
from exactdice.formulas.simplifying import sequences
from exactdice.formulas.simplifying.factorial_terms import FactorialTerm, on_lowest_factorials
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.signs import divisors_in, is_never_zero
from exactdice.formulas.simplifying.tidying import tidied

_SECONDS_PER_OPERATION = 5e-4
_BITS_PER_SIGN = 32
_LONGEST = 200  # In operations. A longer expression is left as it is.


def length(expr: Expr) -> int:
    """About the number of signs that it takes. A named number counts as several, and so does a long one."""
    named = [part for part in sympy.preorder_traversal(expr) if isinstance(part, sympy.harmonic | sympy.fibonacci)]
    bits = [max(abs(number.p), number.q).bit_length() for number in expr.atoms(sympy.Rational)]
    return int(sympy.count_ops(expr)) + 3 * len(named) + sum(count // _BITS_PER_SIGN for count in bits)


def _exists(term: FactorialTerm, known: Region) -> bool:
    return all(holds_throughout(known, argument) for argument in term.factorials)


def _ways_to_write(term: FactorialTerm) -> Iterator[FactorialTerm]:
    """One factorial may have to move for a binomial coefficient to show."""
    for start in (term, term.absorbed()):
        yield start
        for argument in [argument for argument, times in start.factorials.items() if times and argument.free_symbols]:
            yield from (start.moved(argument, steps) for steps in (1, -1))


def _with_fewest_factorials(expr: Expr, known: Region) -> Expr:
    parts = {part: FactorialTerm.of(part) for part in sympy.Add.make_args(expr)}
    movable = {part: term for part, term in parts.items() if term.factorials and _exists(term, known)}
    groups: dict[Expr, FactorialTerm] = {}
    for term in on_lowest_factorials(list(movable.values())):
        key = term._replace(rest=sympy.S.One).expr
        groups[key] = term._replace(rest=sympy.factor(term.rest + groups[key].rest)) if key in groups else term
    shortest = [part for part in parts if part not in movable]
    for term in groups.values():
        shortest.append(min([way.with_binomials() for way in _ways_to_write(term) if _exists(way, known)], key=length))
    return tidied(sympy.Add(*shortest))


def _with_numbers_chosen_from(expr: Expr, known: Region) -> Expr:
    """1/(365 - n)! is n! C(365, n)/365!, and 365! may cancel a number that has been multiplied out."""
    rewritten = {}
    for part in expr.atoms(sympy.factorial):
        top, taken = part.args[0].as_coeff_Add()
        if top.is_Integer and holds_throughout(known, -taken) and holds_throughout(known, top + taken):
            rewritten[part] = sympy.factorial(top) / sympy.factorial(-taken) / sympy.binomial(top, -taken)
    return tidied(expr.xreplace(rewritten), compact=True) if rewritten else expr


def cancelled(expr: Expr, known: Region) -> Expr:
    """
    >>> from sympy.abc import N, n
    >>> from exactdice.formulas.inequalities import EVERYWHERE, where
    >>> cancelled(n * sympy.binomial(N + 1, n + 1) / sympy.binomial(N, n), where(EVERYWHERE, n, N - n))
    n*(N + 1)/(n + 1)
    """
    choices = [part for part in expr.atoms(sympy.binomial) if part.args[1].free_symbols]
    divides_by_choice = any(
        part.exp.is_negative and isinstance(part.base, sympy.binomial) for part in expr.atoms(sympy.Pow)
    )
    if (
        not (choices or divides_by_choice or expr.has(sympy.factorial, sympy.harmonic, sympy.fibonacci))
        or sympy.count_ops(expr) > _LONGEST
    ):
        return expr
    limits.spend(sympy.count_ops(expr) * _SECONDS_PER_OPERATION)
    aligned = tidied(sequences.aligned(expr))
    ways = [expr, aligned, *map(tidied, sequences.shifted(aligned, partial(holds_throughout, known)))]
    if divides_by_choice and not choices and expr.is_Add:
        ways.append(tidied(expr.replace(sympy.binomial, lambda *choice: sympy.expand_func(sympy.binomial(*choice)))))
    if choices or expr.has(sympy.factorial):
        ways.append(_with_fewest_factorials(min(ways, key=length), known))
        ways.append(_with_numbers_chosen_from(expr, known))
    divisors = divisors_in(expr)
    safe = [way for way in ways if all(is_never_zero(one, known, divisors) for one in divisors_in(way))]
    return min(safe, key=length)
