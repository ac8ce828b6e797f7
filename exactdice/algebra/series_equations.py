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

_PRODUCTS_PER_MODULAR_STEP = 2  # To multiply, and to reduce by the modulus.
_MODULAR_STEPS_PER_UNKNOWN = 20  # An inverse costs about so many.

Row = dict[int, Series]  # No coefficient has a negative power of x.


def _denominator(parts: Sequence[Series]) -> Series:
    """1 over a common denominator."""
    return Series(0, [1], lcm(*[part.scale for part in parts]), common_multiple(*[part.factors for part in parts]))


def _numerator(part: Series, over: Series, low: int) -> list[int]:
    """The numerator of a series over a common denominator, from x**low on."""
    return part.numerator_over(low, over.scale, over.factors) if part.top else []


def _norm(coefficients: Polynomial) -> int:
    return sum(map(abs, coefficients))


def _coefficients(residue: int, modulus: int, width: int, length: int) -> list[int]:
    """The polynomial, with coefficients of either sign, whose value at 2**width has this residue."""
    # Half the range in every slot keeps negative coefficients from borrowing.
    half = big(1) << (width - 1)
    return [c - half for c in unpack((residue + pack([half] * length, width)) % modulus, width)]


def _cramer(matrix: Sequence[dict[int, list[int]]], right: Sequence[list[int]]) -> list[list[int]]:
    """The determinant, and then the numerator of each unknown.

    >>> determinant, first, second = _cramer([{0: [2], 1: [0, -1]}, {0: [-1], 1: [1]}], [[1], [0]])
    >>> (determinant, first, second) == ([2, -1], [1, 0], [1, 0])  # 2 a - x b = 1 and b = a.
    True
    """
    # No coefficient of a determinant exceeds the product of its rows' norms, nor its degree the sum of their degrees.
    row_norms = [sum(map(_norm, row.values())) for row in matrix]
    width = sum(norm.bit_length() for norm in row_norms) + sum(map(_norm, right)).bit_length() + 2
    length = sum(max(map(len, row.values())) - 1 for row in matrix) + max(1, *map(len, right))
    bits = width * length
    step_seconds = _PRODUCTS_PER_MODULAR_STEP * limits.multiplying(bits, bits)
    limits.foresee(len(matrix) * _MODULAR_STEPS_PER_UNKNOWN * step_seconds, limits.storing(8 * len(matrix), bits))
    prime = next_prime(big(1) << costs.LIFTING_PRIME_BITS)
    modulus = power(prime, bits // costs.LIFTING_PRIME_BITS + 1)
    numbers = [{used: polynomial.at_power_of_two(entry, width) for used, entry in row.items()} for row in matrix]
    factored = Factored(numbers, modulus, step_seconds)
    solution = factored.solve([polynomial.at_power_of_two(constant, width) for constant in right])
    return [_coefficients(factored.determinant * value, modulus, width, length) for value in (1, *solution)]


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
        # A row of (I - C) G = B, multiplied by its denominator so that the entries are polynomials.
        left = {used: ZERO - share for used, share in row.items()}
        left[unknown] = left.get(unknown, ZERO) + ONE
        row_denominator = _denominator(list(left.values()))
        matrix.append({used: _numerator(share, row_denominator, 0) for used, share in left.items()})
        cleared = [row_denominator.scale * c for c in expanded(row_denominator.factors)]
        right.append(polynomial.multiply(_numerator(constant, shared, low), cleared))
    if len(rows) == 1:
        (only_row,) = matrix
        determinant, numerators = only_row[0], right
    else:
        determinant, *numerators = _cramer(matrix, right)
    return [Series(low, top, shared.scale, shared.factors).over(determinant).reduced() for top in numerators]
