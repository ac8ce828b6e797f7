"""Equations G = C(x) G + B(x) between generating functions.

By Cramer's rule each G is a ratio of two determinants, which are polynomials with whole coefficients. At x = 2**width
a polynomial is one integer from which its coefficients can be read, so a single elimination finds them all. It runs
modulo a number that is larger than any of those integers.
"""

from collections.abc import Sequence

from exactdice import costs, limits
from exactdice.algebra import polynomial
from exactdice.algebra.integers import big, lcm, next_prime, pack, power, unpack
from exactdice.algebra.linear_systems import Factored
from exactdice.algebra.polynomial import Polynomial
from exactdice.algebra.series import ONE, ZERO, Series, common_multiple, expanded

_PRODUCTS_PER_MODULAR_STEP = 2
_MODULAR_STEPS_PER_UNKNOWN = 20  # An inverse costs about so many.

Row = dict[int, Series]  # No coefficient has a negative power of x.


def _denominator(parts: Sequence[Series]) -> Series:
    """1 over a common denominator."""
    return Series(0, [1], lcm(*[part.scale for part in parts]), common_multiple(*[part.factors for part in parts]))


def _numerator(part: Series, over: Series, low: int) -> list[int]:
    return part.numerator_over(low, over.scale, over.factors) if part.top else []


def _norm(coefficients: Polynomial) -> int:
    return sum(map(abs, coefficients))


def _coefficients(residue: int, modulus: int, width: int, length: int) -> list[int]:
    # Half the range in every slot keeps negative coefficients from borrowing.
    half = big(1) << (width - 1)
    return [c - half for c in unpack((residue + pack([half] * length, width)) % modulus, width)]


def _cramer(matrix: Sequence[dict[int, list[int]]], right: Sequence[list[int]]) -> list[list[int]]:
    """The determinant, and then the numerator of each unknown."""
    width = sum(sum(map(_norm, row.values())).bit_length() for row in matrix) + sum(map(_norm, right)).bit_length() + 2
    length = sum(max(map(len, row.values())) - 1 for row in matrix) + max(1, *map(len, right))
    bits = width * length
    each = _PRODUCTS_PER_MODULAR_STEP * limits.multiplying(bits, bits)
    limits.foresee(len(matrix) * _MODULAR_STEPS_PER_UNKNOWN * each, limits.storing(8 * len(matrix), bits))
    prime = next_prime(big(1) << costs.LIFTING_PRIME_BITS)
    modulus = power(prime, bits // costs.LIFTING_PRIME_BITS + 1)
    numbers = [{used: polynomial.at_power_of_two(own, width) for used, own in row.items()} for row in matrix]
    factored = Factored(numbers, modulus, each)
    solution = factored.solve([polynomial.at_power_of_two(own, width) for own in right])
    determinant = factored.determinant
    return [_coefficients(determinant * own, modulus, width, length) for own in (1, *solution)]


def fixed_point(rows: Sequence[Row], constants: Sequence[Series]) -> list[Series]:
    """The G with G = C G + B. The powers of C(1) must shrink, and its series have no negative coefficient.

    >>> half = Series(1, [1], 2)  # Tosses until the first head: G = x/2 G + x/2.
    >>> print(fixed_point([{0: half}], [half])[0].coefficient(3))
    1/8
    """
    shared = _denominator(constants)
    low = min([constant.low for constant in constants if constant.top])
    matrix, right = [], []
    for unknown, (row, constant) in enumerate(zip(rows, constants)):
        left = {used: ZERO - share for used, share in row.items()}
        left[unknown] = left.get(unknown, ZERO) + ONE
        own = _denominator(list(left.values()))
        matrix.append({used: _numerator(share, own, 0) for used, share in left.items()})
        cleared = [own.scale * c for c in expanded(own.factors)]
        right.append(polynomial.multiply(_numerator(constant, shared, low), cleared))
    determinant, *numerators = [matrix[0][0], *right] if len(rows) == 1 else _cramer(matrix, right)
    return [Series(low, top, shared.scale, shared.factors).over(determinant).reduced() for top in numerators]
