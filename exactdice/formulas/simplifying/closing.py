"""Sums in closed form: by Gosper's algorithm, by the binomial theorem or Vandermonde's identity, or by symmetry.

The sum of j C(j - 1, n - 1) for j from n to N is n C(N + 1, n + 1), where 1 <= n <= N. Each closed form comes with what
it needs of the parameters: no factorial of a negative number, and no division by 0.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import sympy
from sympy.concrete.gosper import gosper_normal

from exactdice import limits
from exactdice.formulas.inequalities import Region, holds_throughout, possible, where
from exactdice.formulas.simplifying.factorial_terms import FactorialTerm
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.sequences import harmonic
from exactdice.formulas.simplifying.tidying import tidied

_SECONDS_PER_ATTEMPT = 0.02
_MOST_END_TERMS = 4  # A sum may lack so many of the terms of an identity at each end.
_HIGHEST_DEGREE = 8  # Of the polynomial that Gosper's algorithm looks for.
_FAR = 12  # A bound that the parameters can pass by so much is more than a special case.


class Closed(NamedTuple):
    value: Expr
    needs: list[Expr]  # Each must be at least 0.


class _Sum(NamedTuple):
    term: FactorialTerm
    index: Expr
    first: Expr
    last: Expr
    known: Region

    def at(self, value: Expr, factor: Expr = 1) -> Expr:
        """One term, times a rational function that may cancel one of its factors."""
        return self.term._replace(rest=sympy.factor(self.term.rest * factor)).expr.xreplace({self.index: value})

    def terms_exist(self, first: Expr, last: Expr) -> list[Expr]:
        """The arguments are linear, so they are least at an end."""
        return [argument.xreplace({self.index: end}) for argument in self.term.factorials for end in (first, last)]

    def is_usual(self, bound: Expr) -> bool:
        """Whether `bound >= 0` fails in no more than a few special cases."""
        return not possible(where(self.known, -bound - _FAR))


def _by_harmonic_numbers(total: _Sum) -> Closed | None:
    """The partial fractions 1/(j + a)**m of a rational function add up to harmonic numbers."""
    term, j, first, last, _ = total
    constant, varying = term.expr.as_independent(j, as_Add=False)
    if varying.is_rational_function(j) is not True:
        return None
    value, needs = sympy.S.Zero, []
    for part in sympy.Add.make_args(sympy.apart(varying, j)):
        scale, fraction = sympy.factor(part).as_independent(j, as_Add=False)
        if fraction.is_polynomial(j):
            value += scale * sympy.expand(sympy.summation(fraction, (j, first, last)))
            continue
        below, power = fraction.as_base_exp()
        if below.diff(j) not in (1, -1) or not all(c.is_Integer for c in below.as_coefficients_dict().values()):
            return None
        ends = [below.xreplace({j: end}) for end in (first, last)]
        if not all(map(total.is_usual, ends)) or all(holds_throughout(total.known, -end) for end in ends):
            scale, below = scale * (-1) ** power, -below
        least, most = [sympy.expand(below.xreplace({j: end})) for end in (first, last)][:: below.diff(j)]
        value += scale * (harmonic(most, -power) - harmonic(least - 1, -power))
        needs.append(least - 1)
    return Closed(constant * value, needs)


def _by_parts(total: _Sum) -> Closed | None:
    """A harmonic number H(m) times a polynomial is summed by parts, and H(m)/m adds up to (H(m)**2 + H(m, 2))/2."""
    term, j, first, last, known = total
    numbers = [number for number in term.rest.atoms(harmonic) if number.has(j)]
    if len(numbers) != 1 or numbers[0].args[1:] or numbers[0].args[0].diff(j) != 1:
        return None
    (number,), place = numbers, numbers[0].args[0]
    constant, share = sympy.cancel(term.expr / number).as_independent(j, as_Add=False)
    if share.is_rational_function(j) is not True:
        return None
    value, rational = sympy.S.Zero, sympy.S.Zero
    whole: Expr
    for part in sympy.Add.make_args(sympy.apart(share, j)):
        if part.is_polynomial(j):
            so_far = sympy.S(sympy.summation(part, (j, 1, j)))
            whole, rational = so_far * number, rational - so_far.xreplace({j: j - 1}) / place
        elif steps := [step for step in range(_MOST_END_TERMS) if not sympy.cancel(part * (place + step)).has(j)]:
            later = place + steps[0]
            whole = sympy.cancel(part * later) * (harmonic(later) ** 2 + harmonic(later, 2)) / 2
            rational -= part * sympy.Add(*[1 / (later - step) for step in range(steps[0])])
        else:
            return None
        # The first term stands apart, since H may have no value before it.
        value += whole.xreplace({j: last}) - whole.xreplace({j: first}) + (part * number).xreplace({j: first})
    rest = _by_harmonic_numbers(_Sum(FactorialTerm.of(sympy.factor(rational)), j, first + 1, last, known))
    return rest and Closed(constant * (value + rest.value), [*rest.needs, last - first])


def _gosper_multiplier(term: FactorialTerm, j: Expr) -> Expr | None:
    """Gosper's algorithm finds a rational R, if there is one, with t(j) = R(j + 1) t(j + 1) - R(j) t(j)."""
    ratio = term.ratio(j)
    if ratio is None:
        return None
    # The ratio is above(j) shift(j + 1) / (below(j + 1) shift(j)), and no factor of `above` recurs later in `below`.
    above, below, shift = (part.as_expr() for part in gosper_normal(*sympy.fraction(ratio), j))
    below = below.xreplace({j: j - 1})
    degree = max(sympy.degree(shift, j) + 1, 1)
    if degree > _HIGHEST_DEGREE:
        return None
    unknowns = sympy.symbols(f"c:{degree + 1}", cls=sympy.Dummy)
    polynomial = sympy.Add(*[unknown * j**power for power, unknown in enumerate(unknowns)])
    equation = above * polynomial.xreplace({j: j + 1}) - below * polynomial - shift
    for solution in sympy.linsolve(sympy.Poly(equation, j).coeffs(), unknowns):
        found = polynomial.xreplace(dict(zip(unknowns, solution))).xreplace(dict.fromkeys(unknowns, sympy.S.Zero))
        return below * found / shift
    return None


def _by_gosper(total: _Sum) -> Closed | None:
    term, j, first, last, _ = total
    multiplier = _gosper_multiplier(term, j)
    if multiplier is None:
        return None
    value = total.at(last, multiplier + 1) - total.at(first, multiplier)
    return Closed(value, [last - first, *total.terms_exist(first, last)])


def endless_sum(summand: Expr, index: Expr, first: Expr) -> Expr | None:
    """The sum from `first` on of polynomials times powers that fall. A base with a parameter must be a chance below 1.

    >>> from sympy.abc import j
    >>> endless_sum(j * Power(sympy.S.Half, j), j, sympy.S.One)
    2
    """
    value = sympy.S.Zero
    for term in map(FactorialTerm.of, sympy.Add.make_args(tidied(summand))):
        ratio = term._replace(rest=sympy.S.One).ratio(index)
        if ratio is None or ratio.has(index) or not term.rest.is_polynomial(index):
            return None
        if (
            abs(ratio) >= 1
            if ratio.is_Rational
            else any(base.is_Rational and abs(base) > 1 for base, _ in term.each_power())
        ):
            return None
        if (multiplier := _gosper_multiplier(term, index)) is None:
            return None
        value -= _Sum(term, index, first, first, frozenset()).at(first, multiplier)
    return value


def _natural_ends(total: _Sum) -> Iterator[tuple[Expr, Expr]]:
    """Each a and b for which the terms have 1/((j - a)! (b - j)!), and the sum lacks only a few from a to b."""
    term, j, first, last, _ = total
    divisors = [argument for argument, times in term.factorials.items() if times < 0]
    starts = [sympy.expand(j - argument) for argument in divisors if argument.diff(j) == 1]
    stops = [sympy.expand(j + argument) for argument in divisors if argument.diff(j) == -1]
    for start, stop in product(starts, stops):
        if all(sympy.expand(gap) in range(_MOST_END_TERMS + 1) for gap in (first - start, stop - last)):
            yield start, stop


def _rising_factorial(total: _Sum, start: Expr, count: Expr) -> Closed:
    """start (start + 1) ... with `count` factors, which are all positive or all negative."""
    if total.is_usual(start - 1):
        return Closed(sympy.factorial(sympy.expand(start + count - 1)) / sympy.factorial(start - 1), [start - 1])
    rest = sympy.expand(-start - count)
    return Closed(Power(-1, count) * sympy.factorial(-start) / sympy.factorial(rest), [rest, -start])


def _whole_series(total: _Sum) -> Closed | None:
    """The sum between its natural ends, if the terms have no polynomial factor."""
    term, j, first, last, _ = total
    count, ratio = sympy.expand(last - first), term.ratio(j)
    if ratio is None:
        return None
    # What is left of the ratio after that of a binomial coefficient.
    left = sympy.factor(ratio * (j - first + 1) / (last - j))
    if not left.has(j):
        return Closed(_by_binomial_theorem(total), [])
    above, below = (sympy.Poly(side.xreplace({j: j + first}), j) for side in sympy.fraction(left))
    if above.degree() != 1 or below.degree() != 1 or sympy.cancel(above.LC() / below.LC()) != -1:
        return None
    # Chu and Vandermonde: the terms C(m, i) (-1)**i (b)_i / (c)_i add up to (c - b)_m / (c)_m.
    b, c = (sympy.expand(sympy.cancel(side.TC() / side.LC())) for side in (above, below))
    top, bottom = _rising_factorial(total, c - b, count), _rising_factorial(total, c, count)
    return Closed(total.at(first) * top.value / bottom.value, top.needs + bottom.needs)


def _by_binomial_theorem(total: _Sum) -> Expr:
    """Each base keeps the power that it is sure to have, so that a base of 0 does no harm."""
    term, j, first, last, _ = total
    up = down = sure = sympy.S.One
    for base, exponent in term.each_power():
        slope = exponent.diff(j)
        sure *= Power(base, sympy.expand(exponent.xreplace({j: first if slope > 0 else last})))
        up *= base ** max(slope, 0)
        down *= base ** max(-slope, 0)
    scale = total._replace(term=term._replace(powers=sympy.S.One)).at(first)
    return scale * sure * Power(sympy.factor(up + down), sympy.expand(last - first))


def _by_identity(total: _Sum) -> Closed | None:
    """A polynomial factor is a sum of falling powers of j - a, each of which shortens the factorial of j - a."""
    if not total.term.rest.is_polynomial(total.index):
        total = total._replace(term=total.term.absorbed())
    term, j, first, last, _ = total
    if not term.rest.is_polynomial(j):
        return None
    for start, stop in _natural_ends(total):
        missing = [start + step for step in range(sympy.expand(first - start))]
        missing += [stop - step for step in range(sympy.expand(stop - last))]
        value, needs = -sum(map(total.at, missing)), [last - first + 1, *total.terms_exist(start, stop)]
        rest, order = sympy.expand(term.rest), 0
        while rest != 0:
            share = sympy.factor(rest.xreplace({j: start + order}))
            rest = sympy.cancel((rest - share) / (j - start - order))
            if share != 0:
                shorter = _times_falling(term._replace(rest=share), sympy.expand(j - start), order)
                part = _whole_series(_Sum(shorter, j, start + order, stop, total.known))
                if part is None:
                    break
                value, needs = value + part.value, [*needs, *part.needs, stop - start - order]
            order += 1
        else:
            return Closed(value, needs)
    return None


def _times_falling(term: FactorialTerm, argument: Expr, order: int) -> FactorialTerm:
    """The falling power of the argument cancels against one of its factorials below the line."""
    factorials = dict(term.factorials)
    factorials[argument] += 1
    factorials[argument - order] = factorials.get(argument - order, 0) - 1
    return term._replace(factorials=factorials)


def _by_symmetry(total: _Sum) -> Closed | None:
    """A row of binomial coefficients from one end to near its middle is half of the row, less a few terms."""
    term, j, first, last, _ = total
    ratio = term.ratio(j)
    if ratio is None:
        return None
    above, below = (sympy.Poly(side, j) for side in sympy.fraction(ratio))
    if above.degree() != 1 or below.degree() != 1 or sympy.cancel(above.LC() / below.LC()) != -1:
        return None
    start, stop = sympy.expand(1 - below.TC() / below.LC()), sympy.expand(-above.TC() / above.LC())
    if sympy.expand(first - start) == 0:
        gap, beyond = sympy.expand(start + stop - 2 * last - 1), last + 1
    elif sympy.expand(stop - last) == 0:
        gap, beyond = sympy.expand(2 * first - start - stop - 1), start + stop - first + 1
    else:
        return None
    if not gap.is_Integer or abs(gap) > _MOST_END_TERMS:
        return None
    # So many terms lie between the sum and its mirror image, or in both if the gap is negative.
    middle = sum(total.at(sympy.expand(beyond + step)) for step in range(min(gap, 0), max(gap, 0)))
    whole = _by_binomial_theorem(total._replace(first=start, last=stop))
    return Closed((whole - sympy.sign(gap) * middle) / 2, [last - first, *total.terms_exist(start, stop)])


def _at_zero_power(total: _Sum) -> Closed | None:
    """With a power of 0 whose exponent is 0 at one end, only that term is left."""
    term, j, first, last, known = total
    for (base, exponent), end in product(term.each_power(), (first, last)):
        if base == 0 and sympy.expand(exponent.xreplace({j: end})) == 0 and holds_throughout(known, last - first):
            return Closed(term.expr.xreplace({j: end}), [])
    return None


def _closed_term(term: Expr, index: Expr, first: Expr, last: Expr, known: Region) -> Closed | None:
    total = _Sum(FactorialTerm.of(term), index, first, last, known)
    if any(index in part.free_symbols for part in total.term.rest.atoms(sympy.Sum, sympy.Function)):
        return _if_usual(total, _by_parts(total))
    if any(base == 0 and exponent.has(index) for base, exponent in total.term.each_power()):
        return _at_zero_power(total)
    for method in (_by_harmonic_numbers, _by_identity, _by_symmetry, _by_gosper):
        limits.spend(_SECONDS_PER_ATTEMPT)
        if closed := _if_usual(total, method(total)):
            return closed
    return None


def _if_usual(total: _Sum, closed: Closed | None) -> Closed | None:
    """With only the needs that may fail; None if one of them fails in more than a few special cases."""
    if not closed or closed.value.has(sympy.nan, sympy.zoo):
        return None
    needs = [need for need in map(sympy.expand, closed.needs) if not holds_throughout(total.known, need)]
    is_usual = all(need.is_polynomial() and need.free_symbols and total.is_usual(need) for need in needs)
    return Closed(closed.value, needs) if is_usual else None


def closed_sum(summand: Expr, index: Expr, first: Expr, last: Expr, known: Region) -> Closed | None:
    """The sum from first to last, which may be first - 1. The caller must see that its divisors are not 0.

    >>> from sympy.abc import j, n
    >>> from exactdice.formulas.inequalities import EVERYWHERE
    >>> closed_sum(n / (n - j), j, sympy.S.Zero, n - 1, where(EVERYWHERE, n))
    Closed(value=n*harmonic(n), needs=[])
    """
    if sympy.Tuple(first, last).has(sympy.floor):
        return None
    value, needs = sympy.S.Zero, list[Expr]()
    for term in sympy.Add.make_args(summand):
        closed = _closed_term(term, index, first, last, known)
        if closed is None:
            return None
        value, needs = value + closed.value, needs + closed.needs
    return Closed(value, list(dict.fromkeys(needs)))
